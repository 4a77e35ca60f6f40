import type { Answer } from "../answer.js"
import type { Listing } from "../listing.js"

/** The files of a commit, read without a clone. `rev` defaults to the default branch. */
export interface Files {
  /** A file's exact bytes. */
  readonly view: (path: string, options?: { readonly rev?: string | undefined }) => Answer<Uint8Array>
  /** The paths of all files, or of those at or under `paths`. */
  readonly list: (options?: {
    readonly rev?: string | undefined
    readonly paths?: ReadonlyArray<string> | undefined
  }) => Listing<string>
}
