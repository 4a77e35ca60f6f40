// What merges, rebases and picks share, on git.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { revision } from "../../../git/arguments.js"
import { onIndex } from "../../../git/command.js"
import { writeTree } from "../../../git/indexFile.js"
import { isObjectId } from "../../../git/records.js"
import { readHead, readRef } from "../../../git/refUpdates.js"
import { changedEntries } from "../../../git/treeChanges.js"
import { privateIndex } from "../../../git/untracked.js"
import * as Feedback from "../../../process/Feedback.js"
import { branchId } from "../../branches/git.js"
import type { Answer } from "../../common.js"
import { type Context, position, requireReady } from "../../git/context.js"
import { commonAncestor, resolveQuickly } from "../../git/revisions.js"
import { copyOfIndex } from "../../git/scratchIndex.js"
import { quoted } from "../../messages.js"
import { type RepoError, repoError } from "../../RepoError.js"
import type { Footprint } from "../../transaction/plan.js"
import type { Integration } from "../integrate.js"

/** Checks that a merge or rebase can start, and gives the revision's commit, the head and their merge base. */
export const endsToJoin = (context: Context, rev: string) =>
  Effect.gen(function* () {
    const { client } = context
    yield* Effect.zipRight(revision(rev), requireReady(context))
    const [id, head] = [yield* resolveQuickly(context, rev), (yield* readHead(context)).id]
    const branch = yield* Effect.orElseSucceed(branchId(context, rev), () => null)
    if (branch !== null && branch !== id) {
      yield* Feedback.notice(`${quoted(rev)} was read as the tag; write heads/${rev} for the branch.`)
    }
    return { id, head, base: head === null ? null : yield* commonAncestor(client, "HEAD", rev) }
  })

/** The result of an operation that has ended or stopped. */
export const report = (
  context: Context,
  previousHead: string | null,
  outcome: Integration["outcome"],
): Answer<Integration> =>
  Effect.gen(function* () {
    const now = yield* position(context)
    const conflicts = outcome === "conflicts" ? yield* context.client.unmerged : []
    if (outcome === "conflicts" && conflicts.length === 0) {
      yield* Feedback.notice(
        "git resolved the conflicts as they were resolved before; look at the changes, and continue.",
      )
    }
    return { outcome, ...now, previousHead, conflicts }
  })

/** The same for one that began in this call, and so may have had nothing to do. */
export const reportStarted = (context: Context, previousHead: string | null, outcome: Integration["outcome"]) =>
  Effect.map(
    report(context, previousHead, outcome),
    (result): Integration =>
      outcome === "completed" && result.head === previousHead ? { ...result, outcome: "upToDate" } : result,
  )

/** One of the files in which git keeps an operation's state, or null. */
export const stateFile = ({ client, fs }: Context, path: string): Effect.Effect<string | null> =>
  Effect.match(fs.readFileString(join(client.gitDir, path)), {
    onFailure: () => null,
    onSuccess: (text) => text.trim(),
  })

/** The head commit from before the rebase that is in progress. */
export const startOfRebase = (context: Context): Effect.Effect<string | null> =>
  Effect.flatMap(stateFile(context, "rebase-merge/orig-head"), (id) =>
    id === null ? stateFile(context, "rebase-apply/orig-head") : Effect.succeed(id),
  )

/** The head before the cherry-pick or revert sequence in progress: null if unborn, and undefined without a sequence. */
export const startOfSeries = (context: Context): Effect.Effect<string | null | undefined> =>
  Effect.map(stateFile(context, "sequencer/head"), (id) => (id === null ? undefined : /^0+$/.test(id) ? null : id))

/** The tree of an index without conflicts. */
export const stagedTree = (context: Context): Answer<string> =>
  Effect.scoped(
    Effect.flatMap(copyOfIndex(context), (file) => writeTree(onIndex(context.git, file, { config: privateIndex }))),
  )

/** The files that git's own autostash restores at the end of an operation that plain git began. */
export const autostashed = (context: Context): Answer<Pick<Footprint, "unknownFiles" | "index">> =>
  Effect.gen(function* () {
    const files = yield* Effect.forEach(["rebase-merge", "rebase-apply"], (dir) =>
      stateFile(context, `${dir}/autostash`),
    )
    const id = [...files, yield* readRef(context, "MERGE_AUTOSTASH")].find((id) => id !== null && isObjectId(id))
    // git gc may have deleted it.
    const changed = id ? yield* Effect.orElseSucceed(changedEntries(context.git, `${id}^`, id), () => []) : []
    const paths = changed.map(({ path }) => path)
    return { unknownFiles: paths, index: paths }
  })

export const stagedInTheWay = (): RepoError =>
  repoError("Dirty", "Staged changes would end up in the new commit; commit or stash them first.")
