import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { ForgeError } from "../ForgeError.js"
import * as Listing from "../listing.js"
import type { Label } from "../model.js"
import { maybe } from "../transport/api.js"
import { matchName, nonBlank } from "./names.js"

/** Finds each wanted label among a repository's. `a,b` is two, unless a label has that name. */
export const matchLabels = <L extends { readonly name: string }>(
  known: ReadonlyArray<L>,
  wanted: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<L>, ForgeError> => {
  const find = (typed: string) => matchName("label", known, typed)
  const oneOrSeveral = (typed: string) =>
    Effect.catchAll(Effect.forEach([typed], find), (error) =>
      Effect.mapError(Effect.forEach(nonBlank(typed.split(",")), find), () => error),
    )
  return Effect.map(Effect.forEach(nonBlank(wanted), oneOrSeveral), (found) => found.flat())
}

/** A page of labels, which is alike on every platform. */
export const LabelPage = Schema.Array(Schema.Struct({ name: Schema.String, description: maybe(Schema.String) }))

export const toLabel = ({ name, description }: Label): Label => ({ name, description: description || null })

/** The repository's own spelling of each wanted label, once. GitHub and GitLab would create an unknown one. */
export const resolveLabelNames = (
  known: Listing.Listing<Label>,
  wanted: ReadonlyArray<string>,
): ForgeEffect<ReadonlyArray<string>> =>
  nonBlank(wanted).length === 0
    ? Effect.succeed([])
    : Listing.all(known).pipe(
        Effect.flatMap((labels) => matchLabels(labels, wanted)),
        Effect.map((labels) => [...new Set(labels.map(({ name }) => name))]),
      )
