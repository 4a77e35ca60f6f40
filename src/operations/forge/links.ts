// The web address of an issue or a pull request, given in place of its number.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import type { Operation } from "../Operation.js"
import { invalid, type OperationError } from "../OperationError.js"

/** The URL of the repository that the call's link is in. */
export class LinkedRepository extends Context.Reference<LinkedRepository>()("vcs-toolkit/LinkedRepository", {
  defaultValue: (): string | null => null,
}) {}

const LINK =
  /^(https?:\/\/[^/\s]+(?:\/[^/\s?#]+){2,}?)(?:\/-)?\/(issues|work_items|pulls?|merge_requests)\/(\d+)(?:[/?#.]\S*)?$/i

interface ParsedLink {
  readonly args: unknown
  readonly repository: string | null
}

/** A call's arguments with a number in place of a link, and the repository of that link. */
export const parseLink = ({ toolset }: Operation, args: unknown): Effect.Effect<ParsedLink, OperationError> => {
  const typed = Predicate.isRecord(args) && typeof args.number === "string" ? args.number.trim() : ""
  const [, repository, list = "", number] = LINK.exec(typed.slice(0, 4096)) ?? []
  if (!Predicate.isRecord(args) || repository === undefined) return Effect.succeed({ args, repository: null })
  // GitLab numbers the two kinds separately, so the number alone would name something else.
  const isIssue = /^(issues|work_items)$/i.test(list)
  if (isIssue !== (toolset === "issues" && (args.kind ?? "issue") === "issue")) {
    return invalid(`That is the address of ${isIssue ? "an issue" : "a pull request"}; use the operations for those.`)
  }
  return Effect.succeed({ args: { ...args, number }, repository })
}

/** Lets an operation take a link as its `number`. */
export const acceptLinks = (operation: Operation): Operation => {
  const { decode } = operation
  const decodeLink: Operation["decode"] = (typed) =>
    Effect.flatMap(parseLink(operation, typed), ({ args, repository }) =>
      Effect.map(decode(args), (call) => ({
        ...call,
        run: (session) => Effect.provideService(call.run(session), LinkedRepository, repository),
      })),
    )
  // Spreading would build its Schema, which is put off until it is used.
  return Object.assign(operation, { decode: decodeLink })
}
