// GIT_DIR and GIT_WORK_TREE are an instruction when the user sets them, and an accident when git does for a hook.
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { directoriesOf, type Settings } from "../operations/settings.js"
import { within } from "../process/paths.js"
import { detect } from "../repo/detect.js"
import { Process } from "./terminal.js"

/** What the two variables add to the settings. `named` is the directory that a flag gave, if one did. */
export const gitVariables = (
  named: string | undefined,
): Effect.Effect<Pick<Settings, "gitDir" | "workTree">, never, FileSystem> =>
  Effect.gen(function* () {
    const { env, cwd } = yield* Process
    if (!env.GIT_DIR && !env.GIT_WORK_TREE) return {}
    const [gitDir, workTree] = [env.GIT_DIR, env.GIT_WORK_TREE].map((path) =>
      path ? directoriesOf({ repo: path }, cwd())[0] : undefined,
    )
    // git sets GIT_EXEC_PATH for every program that it starts.
    if (named === undefined && !env.GIT_EXEC_PATH) return { gitDir, workTree }

    // Otherwise the directory decides, and the variables only explain one that has no repository of its own.
    if (workTree === undefined) return {}
    const [dir] = directoriesOf({ repo: named }, cwd())
    return within(workTree, dir) !== null && (yield* Effect.isFailure(detect(dir))) ? { gitDir, workTree } : {}
  })
