import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { list, optional, path, shared, usual, word } from "../arguments.js"
import { family } from "../Operation.js"
import { openRepo } from "../services/Repositories.js"

const define = family(Schema.Struct(shared.repo), Schema.Struct(shared.window), (_, { worktree }) => openRepo(worktree))

// Loaded on demand, so that other commands do not pay for it at start-up.
const loadToken = Effect.promise(() => import("../forge/token.js"))

/** Defines an operation on the served repository, or on the worktree that the call names. */
export const onRepo: typeof define = (definition) =>
  definition.access === "remoteWrite"
    ? define({
        ...definition,
        run: (repo, input, session) =>
          Effect.flatMap(loadToken, ({ withForgeToken }) =>
            withForgeToken(session.settings, definition.run(repo, input, session)),
          ),
      })
    : define(definition)

export const none = Schema.Struct({})
export const paths = optional(list(path(), usual.paths))
export const rev = optional(word(usual.rev))
export const globs = optional(list(word(), usual.globs))

/** The options of a result that can stop on conflicts. */
export const mayConflict = {
  verdict: ({ outcome }: { readonly outcome: string }) => (outcome === "conflicts" ? outcome : undefined),
}
