// What git's settings say about a new branch's upstream. The jj backend obeys the same ones.
import * as Effect from "effect/Effect"
import { isEnabled, switchOf } from "../../git/config.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"

/** Of the remotes' branches of one name, the only one, or the one that `checkout.defaultRemote` picks. */
export const pickNamesake = <A extends { readonly remote: string | null }>(
  { client }: Context,
  namesakes: ReadonlyArray<A>,
): Answer<A | undefined> =>
  namesakes.length < 2
    ? Effect.succeed(namesakes[0])
    : Effect.map(client.getConfig("checkout.defaultRemote"), (preferred) =>
        namesakes.find(({ remote }) => remote === preferred),
      )

/** Whether a checkout may make a branch of a remote's. */
export const mayGuess = ({ git }: Context): Answer<boolean> => isEnabled(git, "checkout.guess", true)

/**
 * Whether a branch that starts at a revision may follow it. Unless `branch.autoSetupMerge` is set, only a namesake
 * does: a topic that followed `origin/main` would go on pulling that after its first push.
 */
export const mayTrack = ({ client }: Context, name: string, rev: string): Answer<boolean> =>
  Effect.map(client.listConfig, (settings) => switchOf(settings, "branch.autosetupmerge") ?? rev.endsWith(`/${name}`))
