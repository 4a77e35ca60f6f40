import * as Effect from "effect/Effect"
import type { Answer } from "../../common.js"
import { type Context, currentBranch } from "../../git/context.js"
import { explained } from "../../git/errors.js"
import { gitDefaultBranch } from "../../status/git.js"
import { type Source, stackRemote } from "../source.js"
import type { StackOptions } from "../stack.js"
import { reflogVisits } from "./reflogs.js"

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
