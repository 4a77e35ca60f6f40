import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Aliases } from "../aliases.js"
import { choice, commonDescriptions, list, optional, path, shared, word } from "../arguments.js"
import { operationsOn } from "../Operation.js"
import { openRepo } from "../services/Repositories.js"

// Loaded on demand, so that other commands do not pay for it at start-up.
const loadToken = Effect.promise(() => import("../forge/token.js"))

/** Defines an operation on the served repository, or on the worktree that the call names. */
export const onRepo = operationsOn(
  "repo",
  Schema.Struct(shared.repo),
  (_, { worktree }) => openRepo(worktree),
  (run, { settings }, { access }) =>
    access === "remoteWrite" ? Effect.flatMap(loadToken, ({ withForgeToken }) => withForgeToken(settings, run)) : run,
)

export const none = Schema.Struct({})
export const paths = optional(list(path(), commonDescriptions.paths))
export const rev = optional(word(commonDescriptions.rev))
export const globs = optional(list(word(), commonDescriptions.globs))

/** The options of a result that can stop on conflicts. */
export const mayConflict = {
  verdict: ({ outcome }: { readonly outcome: string }) => (outcome === "conflicts" ? outcome : undefined),
}

export const syntax = optional(choice(["fixed", "basic", "extended", "perl"], "How git reads its expressions"))

export const syntaxAliases: Aliases<{ syntax: Schema.Schema.Type<typeof syntax> }> = [
  { flag: ["F", "fixed-strings"], sets: { syntax: "fixed" } },
  { flag: ["E", "extended-regexp"], sets: { syntax: "extended" } },
  { flag: ["P", "perl-regexp"], sets: { syntax: "perl" } },
]

export const sortKeys = (description: string) => optional(list(word(), description))
