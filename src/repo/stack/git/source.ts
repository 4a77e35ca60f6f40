import * as Effect from "effect/Effect"
import { branchReflogs, type ReflogEntry } from "../../../git/stack.js"
import type { Answer } from "../../common.js"
import { type Context, currentBranch } from "../../git/context.js"
import { explained } from "../../git/errors.js"
import { gitDefaultBranch } from "../../status/git.js"
import type { Visit } from "../branchLog.js"
import { type Source, stackRemote } from "../source.js"
import type { StackOptions } from "../stack.js"

const MOST_ENTRIES = 10_000
const MOST_FIRST_TIPS = 200
// A smaller number would count entries, and not seconds.
const LONG_AGO = "@{100000000}"

const KINDS: ReadonlyArray<readonly [RegExp, Visit["by"]]> = [
  [/^vcs (undo|redo)/, "undo"],
  [/^(reset:|branch: Reset)/, "reset"],
  [/^(branch:|Branch:|clone:|fetch|update by push|export from jj|$)|Fast-forward$/, "pointing"],
  [/^(commit \(amend\)|vcs rewrite: (amend|absorb))/, "amend"],
  [/^(commit|cherry-pick|revert|merge|am)\b/, "commit"],
]

const kindOf = (message: string): Visit["by"] => KINDS.find(([pattern]) => pattern.test(message))?.[1] ?? "rewrite"

/** A clone writes no reflog for remote branches, so the first tip shows only as the old value of the first entry. */
const firstTips = ({ client }: Context, prefix: string, entries: ReadonlyArray<ReflogEntry>) =>
  Effect.forEach(
    [...new Map(entries.map((entry) => [entry.branch, entry])).values()]
      .filter(({ branch, message }) => branch !== "HEAD" && !message.endsWith("storing head"))
      .slice(0, MOST_FIRST_TIPS),
    (oldest) =>
      Effect.map(client.objectInfo(prefix + oldest.branch + LONG_AGO), (info) => ({
        ...oldest,
        id: info?.id ?? oldest.id,
      })),
  )

/** The reflog entries of the local branches and of one remote's, oldest first. */
export const reflogVisits = (context: Context, remote: string | undefined): Answer<ReadonlyArray<Visit>> =>
  Effect.gen(function* () {
    const prefix = `refs/remotes/${remote}/`
    const [here, there] = yield* Effect.all(
      [
        branchReflogs(context.git, "refs/heads/", MOST_ENTRIES),
        remote === undefined ? Effect.succeed([]) : branchReflogs(context.git, prefix, MOST_ENTRIES),
      ],
      { concurrency: 2 },
    )
    const fetched = [...there.filter(({ branch }) => branch !== "HEAD"), ...(yield* firstTips(context, prefix, there))]
    return [
      ...here.map(({ message, ...entry }): Visit => ({ ...entry, remote: false, by: kindOf(message) })),
      ...fetched.map(
        ({ message, ...entry }): Visit => ({
          ...entry,
          remote: true,
          by: message === "update by push" ? "push" : "pointing",
        }),
      ),
    ].reverse()
  })

/** What git knows of its branches. */
export const gitSource = (context: Context, options: StackOptions): Answer<Source> =>
  Effect.gen(function* () {
    const { client } = context
    const [current, locals, remotes, all] = yield* Effect.all(
      [currentBranch(context), client.branches, client.remotes, client.remoteBranches],
      { concurrency: 4 },
    )
    const remote = stackRemote(
      remotes.map(({ name }) => name),
      options,
    )
    const visits = yield* Effect.cached(reflogVisits(context, remote))
    return {
      store: context,
      current,
      locals,
      remote,
      remoteBranches: all.flatMap(({ name, id }) =>
        name.startsWith(`${remote}/`) ? [{ name: name.slice(`${remote}/`.length), id }] : [],
      ),
      defaultBranch: options.hints?.trunk ?? (yield* gitDefaultBranch(context)),
      history: () => Effect.map(visits, (log) => ({ logs: [log], conflicted: new Set() })),
    } satisfies Source
  }).pipe(explained)
