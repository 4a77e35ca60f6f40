import * as Effect from "effect/Effect"
import type { Files } from "../../files/Files.js"
import type { Git } from "../../git/service.js"
import type { RepoBackend } from "../assemble.js"
import { gitBranches } from "../branches/git.js"
import { makeCheckpoints } from "../checkpoint/checkpoints.js"
import { gitSource } from "../checkpoint/git.js"
import { checkpointDirectory } from "../checkpoint/store.js"
import { gitCommit } from "../commit/git.js"
import { gitConflicts } from "../conflicts/git.js"
import { gitDiff } from "../diff/git.js"
import { gitFiles } from "../files/git.js"
import { gitHistory } from "../history/git.js"
import { gitHunks } from "../hunks/git.js"
import { gitIntegrate } from "../integrate/git.js"
import { makeCopies } from "../journal/copies.js"
import { makeTimeline } from "../journal/timeline.js"
import { gitLog } from "../log/git.js"
import { gitOverview } from "../overview/git.js"
import { gitPatch } from "../patch/git.js"
import { gitPull } from "../pull/git.js"
import { gitRemotes } from "../remotes/git.js"
import { gitRestore } from "../restore/git.js"
import { gitStack } from "../stack/git.js"
import { gitStash } from "../stash/git.js"
import { gitStatus, snapshotWithPaths } from "../status/git.js"
import { gitTags } from "../tags/git.js"
import { afterRecovery, transactions } from "../transaction/transaction.js"
import { gitSavepoint } from "../undo/git/reverse.js"
import { gitUndo } from "../undo/git.js"
import { gitWorktrees } from "../worktrees/git.js"
import { type GitContext, makeWriter } from "./context.js"
import { mapGitErrors } from "./errors.js"

/** git as the backend of a `Repo`. */
export const gitBackend = (git: Git, fs: Files, environment: NodeJS.ProcessEnv): RepoBackend => {
  const dir = checkpointDirectory(git.gitDir)
  const writer = { ...makeWriter(git, fs), copies: makeCopies(fs, dir, environment) }
  const context: GitContext = writer
  const checkpoints = makeCheckpoints(gitSource(context, { dir, copies: writer.copies }, environment))
  const transact = transactions(writer, checkpoints)
  const remotes = gitRemotes(context, transact)
  const sources = { ...gitConflicts(context, transact), ...gitHunks(context), ...gitStatus(context) }
  const methods = {
    ...sources,
    ...gitBranches(context, transact),
    ...gitCommit(transact),
    ...gitDiff(context),
    ...gitFiles(context),
    ...gitHistory(transact),
    ...gitIntegrate(context, transact),
    ...gitLog(context),
    ...gitOverview(context, sources, environment),
    ...gitPatch(transact),
    ...remotes,
    ...gitPull(context, transact, remotes),
    ...gitRestore(transact),
    ...gitStash(context, transact),
    ...gitStack(context, transact),
    ...gitTags(context, transact),
    ...gitUndo(context, checkpoints, transact, afterRecovery(writer)),
    ...gitWorktrees(context, transact),
  }
  return {
    backend: "git",
    root: git.root,
    client: { git, jj: null },
    storeDir: git.commonDir,
    watchDirs: [git.commonDir],
    features: { tagMessage: true },
    methods,
    timeline: makeTimeline(checkpoints),
    store: Effect.succeed(context),
    quietReads: Effect.succeed({ ...methods, look: snapshotWithPaths(context) }),
    savepoint: gitSavepoint(checkpoints, transact),
    aroundWrite: (_, write) => write,
    at: (root) => Effect.map(mapGitErrors(git.at(root)), (other) => gitBackend(other, fs, environment)),
  }
}
