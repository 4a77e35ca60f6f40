import * as Data from "effect/Data"
import type { Failure as ForgeFailure } from "../forge/service.js"
import type { Failure as RepoFailure } from "../repo/RepoError.js"

/** A call was refused or given up above the repository and the forge. */
export class OperationError extends Data.TaggedError("OperationError")<{
  readonly reason: "Invalid" | "NotFound" | "Disabled" | "Forbidden" | "Timeout" | "TooLarge"
  readonly message: string
}> {}

export const invalid = (message: string): OperationError => new OperationError({ reason: "Invalid", message })

/** How any operation can fail. */
export type Failure = OperationError | RepoFailure | ForgeFailure
