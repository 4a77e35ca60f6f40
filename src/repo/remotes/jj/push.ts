// jj pushes a bookmark only under its own name, never atomically and never a tag. It runs no `pre-push` hook, and
// uploads no LFS content. Such pushes are git's to make.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { PushDestination, PushOutcome } from "../../../git/client/push.js"
import { usesLfs } from "../../../git/plumbing/attributes.js"
import { isOn, type Settings } from "../../../git/plumbing/config.js"
import type { Ref } from "../../../jj/Jj.js"
import { commitId, exact, union } from "../../../jj/quote.js"
import { configuredPushRemotes, importKeepingCommits } from "../../../jj/remotes.js"
import * as Feedback from "../../../process/Feedback.js"
import { localTips } from "../../branches/jj/list.js"
import type { RepoEffect } from "../../common.js"
import { mapGitErrors } from "../../git/errors.js"
import { bookmarkIn } from "../../jj/bookmarks.js"
import { type JjContext, type JjWriter, resolveInGit } from "../../jj/context.js"
import { notFound } from "../../jj/errors.js"
import { checkWorkingCopy, gitWorktree } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { isAncestor } from "../../jj/revisions.js"
import { keepBranch, requireIdle } from "../../jj/steps.js"
import { writeRemote } from "../../jj/transaction/transaction.js"
import { listed, repoError } from "../../RepoError.js"
import { dryRunPush, lfsUploads, type Pusher, type Router, tipsOf, type Update, withSource } from "../push.js"
import { pushDestination, remoteLabel, sendOptions } from "../target.js"
import { jjLineage } from "./lineage.js"

const onRemote = (refs: ReadonlyArray<Ref>, to: PushDestination, target: string) =>
  refs.find(({ name, remote }) => remote === to && `refs/heads/${name}` === target)

/** The git repository behind jj, reading a remote's relative URL from the workspace, as jj does. */
const storeFromWorkspace = ({ jj, store }: JjWriter): JjWriter["store"] =>
  Effect.map(store, (context) => {
    const { bare, pushRefs, remoteState } = context.client
    const cwd = bare ? jj.root : undefined
    const client: typeof context.client = {
      ...context.client,
      pushRefs: (to, updates, options) => pushRefs(to, updates, { cwd, ...options }),
      remoteState: (to, refs, options) => remoteState(to, refs, { ...options, cwd }),
    }
    return { ...context, client }
  })

/** Refuses what `jj git push` would. */
const requirePushable = ({ view }: JjContext, to: PushDestination, ids: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const known = typeof to === "string" ? `remote_bookmarks(remote=${exact(to)})` : "remote_bookmarks()"
    const [hidden, signs] = yield* Effect.forEach(["git.private-commits", "git.sign-on-push"], view.config.get)
    const checks = [
      ["conflicts()", "Conflicted", "has conflicts; resolve them first"],
      ['description(exact:"")', "Rejected", "has no description; amend it first"],
      [hidden ?? "none()", "Rejected", "is private by git.private-commits; drop or amend it first"],
      [signs === "true" ? "mine() ~ signed()" : "none()", "Rejected", "is unsigned; run `jj sign` on it first"],
    ] as const
    const unpushed = `((${known} | immutable_heads())..${union(ids.map(commitId))})`
    for (const [revset, reason, problem] of checks) {
      const [commit] = revset === "none()" ? [] : yield* view.commits({ revset: `${unpushed} & (${revset})`, limit: 1 })
      if (commit !== undefined) return yield* repoError(reason, `The commit ${commit.id.slice(0, 12)} ${problem}.`)
    }
  })

/** Whether the commits can hold LFS pointers. */
const mayHoldLfs = ({ store, fs, layout }: JjContext, ids: ReadonlyArray<string>): RepoEffect<boolean> =>
  Effect.gen(function* () {
    if (ids.length === 0) return false
    if (yield* Effect.isSuccess(fs.access(join(layout.gitDir, "lfs")))) return true
    return yield* mapGitErrors(usesLfs((yield* store).git, ids))
  })

/** One push, with the bookmarks as they were before it. */
interface Push {
  readonly refs: ReadonlyArray<Ref>
  readonly settings: Settings
  readonly to: PushDestination
  readonly updates: ReadonlyArray<Update>
}

const sendWithGit = (writer: JjWriter, position: Position, { refs, settings, to, updates }: Push) =>
  Effect.gen(function* () {
    const { jj } = writer
    const { client, git } = yield* storeFromWorkspace(writer)
    const tips = tipsOf(updates)
    yield* requirePushable(writer, to, tips)
    for (const { source, target } of updates) {
      const theirs = onRemote(refs, to, target)
      // jj would delete the local bookmark along with the remote one.
      if (source === null && theirs?.tracked) yield* jj.bookmarks.untrack(theirs.name, remoteLabel(to))
    }
    const uploadLfs = (yield* mayHoldLfs(writer, tips)) ? yield* mapGitErrors(lfsUploads(git, to, tips)) : []
    const outcomes = yield* Effect.gen(function* () {
      const hasHook = yield* writer.hasHook("pre-push")
      if (hasHook && !writer.layout.colocated) yield* jj.git.export
      const place = hasHook ? (yield* gitWorktree(writer, position)).place : {}
      const sent = yield* Effect.forEach(updates, (update) => withSource((ref) => resolveInGit(writer, ref), update))
      const options = { ...place, ...(yield* sendOptions(settings)), uploadLfs }
      return yield* mapGitErrors(client.pushRefs(to, sent, options))
    }).pipe(Effect.scoped)
    yield* importKeepingCommits(jj)
    for (const { branch, target } of updates) {
      if (typeof to !== "string" || target !== `refs/heads/${branch?.name}` || branch === undefined) continue
      if (onRemote(refs, to, target)?.tracked !== true) yield* jj.bookmarks.track(branch.name, to)
    }
    return outcomes
  })

const send = (writer: JjWriter, position: Position, push: Push) =>
  Effect.gen(function* () {
    const { jj } = writer
    const { refs, settings, to, updates } = push
    const [only, second] = updates
    const withGit = sendWithGit(writer, position, push)
    if (only?.branch === undefined || second !== undefined || typeof to !== "string") return yield* withGit
    const { name, id } = only.branch
    const theirs = onRemote(refs, to, only.target)
    const known = theirs?.targets[0]
    // jj forces any push while the remote is where it was last seen, and skips the push if that is the local commit.
    const jjCanPush =
      only.target === `refs/heads/${name}` &&
      known !== id &&
      !isOn(settings, `remote.${to}.mirror`) &&
      bookmarkIn(refs, name)?.conflict === false &&
      (only.forceIfAt === undefined
        ? known === undefined || (yield* isAncestor(writer, known, id))
        : only.forceIfAt === known && theirs?.tracked === true)
    if (!jjCanPush || Object.values(yield* sendOptions(settings)).includes(true)) return yield* withGit
    if ((yield* writer.hasHook("pre-push")) || (yield* mayHoldLfs(writer, [id]))) return yield* withGit
    if (theirs?.tracked !== true) yield* jj.bookmarks.track(name, to)
    yield* jj.git.push({ remote: to, bookmark: name })
    const isForced = known !== undefined && only.forceIfAt !== undefined && !(yield* isAncestor(writer, known, id))
    const outcome: PushOutcome = known === undefined ? "created" : isForced ? "forced" : "updated"
    return [outcome]
  })

const noticeUnpushed = (context: JjContext, { branch, head }: Position, updates: ReadonlyArray<Update>) =>
  Effect.gen(function* () {
    const id = updates.find((update) => update.branch?.name === branch)?.branch?.id
    if (id === undefined || head === null || (yield* isAncestor(context, head, id))) return
    yield* Feedback.notice(
      `The commits made with jj after ${branch} were not pushed; \`jj bookmark advance --to @-\` takes them in.`,
    )
  })

const router = (context: JjContext, position: Position, refs: ReadonlyArray<Ref>): Omit<Router, "store"> => ({
  current: Effect.as(requireIdle(position), position.branch),
  destination: (settings, names, branch) =>
    Effect.gen(function* () {
      const [own, ...others] = yield* configuredPushRemotes(context.view, names)
      if (own !== undefined && others.length > 0) {
        return yield* repoError("Invalid", `git.push names several remotes; name one of ${listed([own, ...others])}.`)
      }
      if (own !== undefined && !names.includes(own)) return yield* notFound("remote", own)
      const tracked = branch === null ? null : bookmarkIn(refs, branch)?.upstream?.remote
      return yield* pushDestination(settings, names, branch, { own, tracked })
    }),
})

export const makeRouter = (context: JjContext, position: Position): RepoEffect<Router> =>
  Effect.zipWith(context.view.bookmarks.list, context.store, (refs, store) => ({
    ...router(context, position, refs),
    store,
  }))

const idIn = (refs: ReadonlyArray<Ref>, kind: string, name: string) =>
  Effect.mapError(Effect.fromNullable(bookmarkIn(refs, name)?.id), () => notFound(kind, name))

const makePusher = (writer: JjWriter, position: Position): RepoEffect<Pusher> =>
  Effect.gen(function* () {
    const refs = yield* writer.view.bookmarks.list
    const tags = yield* Effect.cached(Effect.zipRight(writer.jj.git.export, writer.view.tags.list))
    const store = yield* storeFromWorkspace(writer)
    return {
      store,
      ...router(writer, position, refs),
      branches: Effect.succeed(localTips(refs)),
      branchId: (name) => idIn(refs, "branch", name),
      tagId: (name) => Effect.flatMap(tags, (all) => idIn(all, "tag", name)),
      lineage: (branch) => jjLineage(writer, position, branch),
      send: (settings, to, updates) =>
        checkWorkingCopy(writer, position, tipsOf(updates)).pipe(
          Effect.zipRight(keepBranch(writer, position)),
          Effect.zipRight(send(writer, position, { refs, settings, to, updates })),
          Effect.tap(() => noticeUnpushed(writer, position, updates)),
        ),
      dryRun: (settings, to, update) =>
        Effect.zipRight(requirePushable(writer, to, tipsOf([update])), dryRunPush(store.client, settings, to, update)),
    }
  })

/** Runs a push as one transaction. */
export const pushing = <A, E extends { readonly _tag: string }>(
  context: JjContext,
  body: (pusher: Pusher) => Effect.Effect<A, E>,
) => writeRemote(context, (writer, position) => Effect.flatMap(makePusher(writer, position), body))
