import * as Schema from "effect/Schema"
import type * as Stream from "effect/Stream"
import { Text } from "../common.js"
import { type Guard, noPaths, type Unchecked } from "../guard.js"
import type { Failure } from "../RepoError.js"

/** A commit that a ref or a change has been at, when it came there, and how. */
export const ReflogEntry = Schema.Struct({ id: Text, date: Text, description: Text })
export type ReflogEntry = typeof ReflogEntry.Type

/** Questions about commits that may no longer be in any history. */
export interface ReflogReads {
  /** Newest first: where a branch or the head has been. On jj, the versions of a change, by default of `@`. */
  readonly reflog: (options?: { readonly ref?: string | undefined }) => Stream.Stream<ReflogEntry, Failure>
}

/** A backend's methods, behind their guards. */
export const guardReflog = (backend: Unchecked<ReflogReads>, { stream }: Guard): ReflogReads => ({
  reflog: (options) => stream(noPaths, () => backend.reflog(options)),
})
