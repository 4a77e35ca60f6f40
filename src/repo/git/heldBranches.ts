import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Answer } from "../common.js"
import type { Context } from "./context.js"

// A rebase names the branch that it will move, and the others that it moves with it.
const REBASE_FILES = ["rebase-merge/head-name", "rebase-apply/head-name", "rebase-merge/update-refs"]

/**
 * The refs that worktrees hold: each with the path of the other worktree where it is checked out, or with null where it
 * is being rebased. The worktrees at the `leaving` paths hold none, and with `exceptHere` neither does a rebase here.
 */
export const heldBranches = (
  { client, fs }: Context,
  { leaving = [], exceptHere = false }: { readonly leaving?: ReadonlyArray<string>; readonly exceptHere?: boolean },
): Answer<ReadonlyMap<string, string | null>> =>
  Effect.gen(function* () {
    const held = new Map<string, string | null>()
    const linked = join(client.commonDir, "worktrees")
    const names = yield* Effect.orElseSucceed(fs.readDirectory(linked), () => [])
    for (const { path, branch, bare } of names.length === 0 ? [] : yield* client.worktrees) {
      if (branch !== null && !bare && path !== client.root && !leaving.includes(path)) {
        held.set(`refs/heads/${branch}`, path)
      }
    }
    const dirs = [client.commonDir, ...names.map((name) => join(linked, name))]
    for (const dir of dirs.filter((dir) => !exceptHere || dir !== client.gitDir)) {
      for (const file of REBASE_FILES) {
        const text = yield* Effect.orElseSucceed(fs.readFileString(join(dir, file)), () => "")
        for (const ref of text.split("\n")) if (ref.startsWith("refs/")) held.set(ref, null)
      }
    }
    return held
  })
