import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Git } from "../../git/service.js"
import type { RepoBackend } from "../backend.js"
import { gitBranches } from "../branches/git.js"
import { gitCommit } from "../commit/git.js"
import { gitConflicts } from "../conflicts/git.js"
import { gitDiff } from "../diff/git.js"
import { gitFiles } from "../files/git.js"
import { gitHistory } from "../history/git.js"
import { gitHunks } from "../hunks/git.js"
import { gitIntegrate } from "../integrate/git.js"
import { gitLog } from "../log/git.js"
import { gitPatch } from "../patch/git.js"
import { gitReflog } from "../reflog/git.js"
import { gitRemotes } from "../remotes/git.js"
import { gitRestore } from "../restore/git.js"
import { gitSearch } from "../search/git.js"
import { gitStack } from "../stack/git.js"
import { gitStash } from "../stash/git.js"
import { gitStatus } from "../status/git.js"
import { gitTags } from "../tags/git.js"
import { gitUndo } from "../undo/git.js"
import { journaled } from "../undo/journal/record.js"
import { gitWorktrees } from "../worktrees/git.js"
import { makeContext } from "./context.js"
import { explained } from "./errors.js"

/** git as the backend of a `Repo`. */
export const gitBackend = (git: Git, fs: FileSystem): RepoBackend => {
  const context = makeContext(git, fs)
  const methods = {
    ...gitBranches(context),
    ...gitCommit(context),
    ...gitConflicts(context),
    ...gitDiff(context),
    ...gitFiles(context),
    ...gitHistory(context),
    ...gitHunks(context),
    ...gitIntegrate(context),
    ...gitLog(context),
    ...gitPatch(context),
    ...gitReflog(context),
    ...gitRemotes(context),
    ...gitSearch(context),
    ...gitRestore(context),
    ...gitStash(context),
    ...gitStack(context),
    ...gitStatus(context),
    ...gitTags(context),
    ...gitUndo(context),
    ...gitWorktrees(context),
  }
  return {
    backend: "git",
    root: git.root,
    client: { git, jj: null },
    storeDir: git.commonDir,
    watchDirs: [git.commonDir],
    features: { opLog: true, undo: true, tagMessage: true },
    methods,
    quietReads: Effect.succeed(methods),
    aroundWrite: journaled(context),
    at: (root) => Effect.map(explained(git.at(root)), (other) => gitBackend(other, fs)),
  }
}
