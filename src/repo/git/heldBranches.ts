import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Answer } from "../common.js"
import type { Context } from "./context.js"

/**
 * The refs that other worktrees hold: each with the path where it is checked out, or with null where it is being
 * rebased. The worktrees at the `leaving` paths hold none.
 */
export const heldBranches = (
  { client, fs }: Pick<Context, "client" | "fs">,
  leaving: ReadonlyArray<string> = [],
): Answer<ReadonlyMap<string, string | null>> =>
  Effect.gen(function* () {
    const held = new Map<string, string | null>()
    const linked = join(client.commonDir, "worktrees")
    const names = yield* Effect.orElseSucceed(fs.readDirectory(linked), () => [])
    if (names.length === 0) return held
    for (const { path, branch, bare } of yield* client.worktrees) {
      if (branch !== null && !bare && path !== client.root && !leaving.includes(path)) {
        held.set(`refs/heads/${branch}`, path)
      }
    }
    const dirs = [client.commonDir, ...names.map((name) => join(linked, name))]
    for (const dir of dirs.filter((dir) => dir !== client.gitDir)) {
      for (const file of ["rebase-merge/head-name", "rebase-apply/head-name"]) {
        const ref = (yield* Effect.orElseSucceed(fs.readFileString(join(dir, file)), () => "")).trim()
        if (ref !== "") held.set(ref, null)
      }
    }
    return held
  })
