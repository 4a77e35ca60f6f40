import * as Cause from "effect/Cause"
import * as Option from "effect/Option"
import { withoutCredentials } from "../process/invocation.js"
import { cutText } from "./cut.js"
import { type Failure, OperationError } from "./OperationError.js"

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
