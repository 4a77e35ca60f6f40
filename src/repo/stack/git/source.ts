import * as Effect from "effect/Effect"
import { branchReflogs, type ReflogEntry } from "../../../git/stack.js"
import type { Answer } from "../../common.js"
import { type Context, currentBranch } from "../../git/context.js"
import { explained } from "../../git/errors.js"
import { gitDefaultBranch } from "../../status/git.js"
import type { PastTip } from "../parents.js"
import { type Source, stackRemote } from "../read.js"
import type { StackOptions } from "../stack.js"

const POINTS = /^(branch:|Branch:|reset:|clone:|fetch|update by push|vcs (undo|redo)|$)|Fast-forward$/

const toPast = (entries: ReadonlyArray<ReflogEntry>): ReadonlyArray<PastTip> => {
  const later = new Map<string, string>()
  return entries.map(({ branch, id, message }) => {
    const amended = /^(commit \(amend\)|vcs rewrite: (amend|absorb))/.test(later.get(branch) ?? "")
    later.set(branch, message)
    return { branch, id, made: !POINTS.test(message), amended }
  })
}

/** What git knows of its branches. */
export const gitSource = (context: Context, options: StackOptions): Answer<Source> =>
  Effect.gen(function* () {
    const { client, git } = context
    const [current, locals, remotes, all] = yield* Effect.all(
      [currentBranch(context), client.branches, client.remotes, client.remoteBranches],
      { concurrency: 4 },
    )
    const remote = stackRemote(
      remotes.map(({ name }) => name),
      options,
    )
    return {
      store: context,
      current,
      locals,
      remote,
      remoteBranches: all.flatMap(({ name, id }) =>
        name.startsWith(`${remote}/`) ? [{ name: name.slice(`${remote}/`.length), id }] : [],
      ),
      defaultBranch: options.hints?.trunk ?? (yield* gitDefaultBranch(context)),
      history: () => Effect.map(branchReflogs(git), (entries) => ({ past: toPast(entries), conflicted: new Set() })),
    } satisfies Source
  }).pipe(explained)
