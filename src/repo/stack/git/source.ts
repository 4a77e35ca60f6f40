import * as Effect from "effect/Effect"
import { type BranchMove, branchReflogs } from "../../../git/plumbing/reflogs.js"
import type { RepoEffect } from "../../common.js"
import { currentBranch, type GitContext } from "../../git/context.js"
import { mapGitErrors } from "../../git/errors.js"
import { gitDefaultBranch } from "../../status/git.js"
import type { TipUpdate } from "../branchLog.js"
import { type StackSource, stackRemote } from "../source.js"
import type { StackOptions } from "../stack.js"

const MAX_ENTRIES = 10_000
const MAX_FIRST_TIPS = 200
// A smaller number would count entries, and not seconds.
const LONG_AGO = "@{100000000}"

const KINDS: ReadonlyArray<readonly [RegExp, TipUpdate["kind"]]> = [
  [/^vcs (undo|redo)/, "undo"],
  [/^(reset:|branch: Reset)/, "reset"],
  [/^(branch:|Branch:|clone:|fetch|update by push|export from jj|$)|Fast-forward$/, "pointing"],
  [/^(commit \(amend\)|vcs rewrite: (amend|absorb))/, "amend"],
  [/^(commit|cherry-pick|revert|merge|am)\b/, "commit"],
]

const kindOf = (message: string): TipUpdate["kind"] =>
  KINDS.find(([pattern]) => pattern.test(message))?.[1] ?? "rewrite"

const remoteKindOf: typeof kindOf = (message) => (message === "update by push" ? "push" : "pointing")

/** A clone writes no reflog for remote branches, so the first tip shows only as the old value of the first entry. */
const firstTips = ({ client }: GitContext, prefix: string, entries: ReadonlyArray<BranchMove>) =>
  Effect.forEach(
    [...new Map(entries.map((entry) => [entry.branch, entry])).values()]
      .filter(({ branch, message }) => branch !== "HEAD" && !message.endsWith("storing head"))
      .slice(0, MAX_FIRST_TIPS),
    (oldest) =>
      Effect.map(client.objectInfo(prefix + oldest.branch + LONG_AGO), (info) => ({
        ...oldest,
        id: info?.id ?? oldest.id,
      })),
  )

/** The reflog entries of the local branches and of one remote's, oldest first. */
export const readReflogs = (context: GitContext, remote: string | undefined): RepoEffect<ReadonlyArray<TipUpdate>> =>
  Effect.gen(function* () {
    const prefix = `refs/remotes/${remote}/`
    const [here, there] = yield* Effect.all(
      [
        branchReflogs(context.git, "refs/heads/", MAX_ENTRIES),
        remote === undefined ? Effect.succeed([]) : branchReflogs(context.git, prefix, MAX_ENTRIES),
      ],
      { concurrency: 2 },
    )
    const fetched = [...there.filter(({ branch }) => branch !== "HEAD"), ...(yield* firstTips(context, prefix, there))]
    const updates = (entries: ReadonlyArray<BranchMove>, remote: boolean, kind: typeof kindOf) =>
      entries.map(({ message, ...entry }) => ({ ...entry, remote, kind: kind(message) }))
    return [...updates(here, false, kindOf), ...updates(fetched, true, remoteKindOf)].reverse()
  })

/** What git knows of its branches. */
export const gitSource = (context: GitContext, options: StackOptions): RepoEffect<StackSource> =>
  Effect.gen(function* () {
    const { client } = context
    const [current, locals, remotes, all] = yield* Effect.all(
      [currentBranch(context), client.branches, client.remotes, client.remoteBranches],
      { concurrency: 4 },
    )
    const names = remotes.map(({ name }) => name)
    const remote = stackRemote(names, options)
    const entries = yield* Effect.cached(readReflogs(context, remote))
    return {
      store: context,
      current,
      locals,
      remote,
      remoteBranches: all.flatMap(({ name, id }) =>
        name.startsWith(`${remote}/`) ? [{ name: name.slice(`${remote}/`.length), id }] : [],
      ),
      defaultBranch: options.hints?.trunk ?? (yield* gitDefaultBranch(context)),
      history: () => Effect.map(entries, (log) => ({ logs: [log], conflicted: new Set() })),
    } satisfies StackSource
  }).pipe(mapGitErrors)
