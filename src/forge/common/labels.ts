import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Answer } from "../answer.js"
import type { ForgeError } from "../ForgeError.js"
import * as Listing from "../listing.js"
import type { Label } from "../model.js"
import { maybe } from "../transport/wire.js"
import { matchName } from "./names.js"

/** Finds each wanted label among a repository's. */
export const matchLabels = <L extends { readonly name: string }>(
  known: ReadonlyArray<L>,
  wanted: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<L>, ForgeError> => Effect.forEach(wanted, (typed) => matchName("label", known, typed))

/** A page of labels, which is alike on every platform. */
export const LabelPage = Schema.Array(Schema.Struct({ name: Schema.String, description: maybe(Schema.String) }))

export const toLabel = ({ name, description }: Label): Label => ({ name, description: description || null })

/** The repository's own spelling of each wanted label, once. GitHub and GitLab would create an unknown one. */
export const spellLabels = (
  known: Listing.Listing<Label>,
  wanted: ReadonlyArray<string>,
): Answer<ReadonlyArray<string>> =>
  wanted.length === 0
    ? Effect.succeed([])
    : Listing.all(known).pipe(
        Effect.flatMap((labels) => matchLabels(labels, wanted)),
        Effect.map((labels) => [...new Set(labels.map(({ name }) => name))]),
      )
