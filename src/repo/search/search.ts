import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import type { SearchOptions } from "../../git/search.js"
import { Text } from "../common.js"
import type { Guard, Unchecked } from "../guard.js"
import type { Failure } from "../RepoError.js"

export type { SearchOptions }

/** A line that matches, or one beside it. */
export const Match = Schema.Struct({
  path: Text,
  line: Schema.Int,
  /** Without its line ending. */
  text: Text,
  /** Set on a line that is shown only because it is near a match. */
  context: Schema.optional(Schema.Literal(true)),
  /** Set when `text` is a part of the line. */
  truncated: Schema.optional(Schema.Literal(true)),
})
export type Match = typeof Match.Type

/** Searches of text files. */
export interface SearchReads {
  /** File by file. The search stops when the consumer does. */
  readonly search: (options: SearchOptions) => Stream.Stream<Match, Failure>
}

/** A backend's methods, behind their guards. */
export const guardSearch = (backend: Unchecked<SearchReads>, { check, stream }: Guard): SearchReads => ({
  search: (options) => stream(check.options(options), (checked) => backend.search(checked ?? options)),
})
