import * as Cause from "effect/Cause"
import * as Data from "effect/Data"
import * as Option from "effect/Option"
import type { Failure as ForgeFailure } from "../forge/service.js"
import { withoutCredentials } from "../process/invocation.js"
import type { Failure as RepoFailure } from "../repo/RepoError.js"
import { cutText } from "./cut.js"

/** A call was refused or given up above the repository and the forge. */
export class OperationError extends Data.TaggedError("OperationError")<{
  readonly reason: "Invalid" | "NotFound" | "Disabled" | "Forbidden" | "Timeout" | "TooLarge"
  readonly message: string
}> {}

export const invalid = (message: string): OperationError => new OperationError({ reason: "Invalid", message })

/** How any operation can fail. */
export type Failure = OperationError | RepoFailure | ForgeFailure

class NoticeError extends OperationError {}

/** Puts notices after a failure, which stays the one that a handler sees, for `explain` to add to its sentence. */
export const appendNotices = (cause: Cause.Cause<Failure>, notices: ReadonlyArray<string>): Cause.Cause<Failure> =>
  (Cause.isFailure(cause) ? notices : [])
    .map((notice) => Cause.fail(new NoticeError({ reason: "Invalid", message: `[notice: ${notice}]` })))
    .reduce<Cause.Cause<Failure>>((all, next) => Cause.sequential(all, next), cause)

/** The sentence that a failed call answers with, within `budget` bytes. Never a stack trace. */
export const explain = (cause: Cause.Cause<Failure>, budget: number): string => {
  const sentence = Option.match(Cause.failureOption(cause), {
    onSome: ({ message }) => message,
    onNone: () => {
      if (Cause.isInterruptedOnly(cause)) return "The call was cancelled."
      const defect = Cause.squash(cause)
      return `Something unexpected went wrong (${defect instanceof Error ? defect.message : defect}); please report this.`
    },
  })
  const notices = [...Cause.failures(cause)].filter((failure) => failure instanceof NoticeError)
  return cutText(withoutCredentials([sentence, ...notices.map(({ message }) => message)].join("\n")), budget)
}
