// Checks and helpers for pull requests that are the same on every platform.

import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { refuse } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import type { LineComment, NewReview, PullRequest, PullRequestSummary } from "../model.js"

type Guard = Effect.Effect<void, ForgeError>

/** The whole id of the head, if it is the expected commit, for the server to enforce in its turn. */
export const requireHead = (head: string | null, expected: string): Effect.Effect<string, ForgeError> => {
  const prefix = expected.trim().toLowerCase()
  if (!/^[0-9a-f]{7,64}$/.test(prefix)) {
    return new ForgeError({ reason: "Invalid", message: "The expected head must be a commit id of 7 digits or more." })
  }
  if (head?.startsWith(prefix)) return Effect.succeed(head)
  const message = `The pull request's head is ${head ?? "unknown"}, not ${prefix}; review the new commits first.`
  return new ForgeError({ reason: "Conflict", message })
}

/** Open ones first, then newest first. */
export const openFirst = (pulls: ReadonlyArray<PullRequestSummary>): ReadonlyArray<PullRequestSummary> =>
  pulls.toSorted((a, b) => Number(b.state === "open") - Number(a.state === "open") || b.number - a.number)

/** Splits `owner:branch` or `owner/name:branch`. A branch name cannot hold a colon. */
export const splitSource = (typed: string): { readonly qualifier: string | null; readonly branch: string } => {
  const source = typed.trim()
  const colon = source.indexOf(":")
  return { qualifier: colon === -1 ? null : source.slice(0, colon), branch: source.slice(colon + 1) }
}

/**
 * Whether a source's qualifier means the repository `fullName`, seen from the repository `home`. Home's owner alone
 * means home itself, and never that owner's fork of it.
 */
export const matchesQualifier = (qualifier: string | null, fullName: string, home: string): boolean => {
  const ownerOf = (name: string) => name.slice(0, name.lastIndexOf("/"))
  const [wanted, it, here] = [(qualifier ?? home).toLowerCase(), fullName.toLowerCase(), home.toLowerCase()]
  return wanted === ownerOf(here) ? it === here : wanted === it || wanted === ownerOf(it)
}

export const alreadyOpen = (source: string, target: string): Effect.Effect<never, ForgeError> =>
  refuse("Conflict", `A pull request from ${source} to ${target} is already open; edit that one.`)

export const requireOpen = ({ number, state }: PullRequest, toDo: string): Guard =>
  state === "open" ? Effect.void : refuse("Conflict", `#${number} is already ${state}; only an open one can ${toDo}.`)

export const updateConflict = ({ number, targetBranch }: PullRequest): Effect.Effect<never, ForgeError> =>
  refuse("Conflict", `#${number} conflicts with ${targetBranch}; check it out, merge or rebase there, and push.`)

export const noticeStillUpdating: Effect.Effect<void> = Feedback.notice(
  "The forge has not finished updating the branch; view the pull request later.",
)

/** A fork's branch is not ours to delete, and a branch of that name here is another branch. */
export const requireDeletable = ({ fromFork, sourceBranch }: PullRequest, defaultBranch: string | null): Guard => {
  if (!fromFork && sourceBranch !== defaultBranch) return Effect.void
  const cause = fromFork ? "is in a fork, not in this repository" : "is the default branch"
  return refuse("Invalid", `${sourceBranch} ${cause}, so nothing was changed; ask again without deleting the branch.`)
}

export const validateReview = ({ kind, body = "", comments = [] }: NewReview): Guard => {
  const blank = comments.find(({ body, line }) => body.trim() === "" || !Number.isInteger(line) || line < 1)
  if (blank !== undefined) return refuse("Invalid", `The comment on ${blank.path} needs a body and a line from 1 up.`)
  const reversed = comments.find(
    ({ line, startLine = line }) => !Number.isInteger(startLine) || startLine < 1 || startLine > line,
  )
  if (reversed !== undefined) {
    return refuse("Invalid", `The comment on ${reversed.path} must start at a line from 1 to ${reversed.line}.`)
  }
  return kind === "approve" || body.trim() !== "" || comments.length > 0
    ? Effect.void
    : refuse("Invalid", "A review that does not approve must say something; give a body or comments.")
}

/** The first line of a comment that spans several. */
export const rangeStart = ({ line, startLine }: LineComment): number | undefined =>
  startLine === line ? undefined : startLine

/** How GitLab and Gitea mark a draft: by the start of its title. */
export interface DraftPrefix {
  readonly pattern: RegExp
  readonly prefix: string
}

/** The title that makes a pull request a draft, or not one. Where `draft` is left open, the title decides. */
export const titleFor = (
  { pattern, prefix }: DraftPrefix,
  typed: string,
  draft: boolean | undefined,
): Effect.Effect<string, ForgeError> => {
  const title = typed.trim()
  if (!pattern.test(title)) return Effect.succeed(draft ? prefix + title : title)
  if (draft === false) return refuse("Invalid", "This title would make the pull request a draft; reword its start.")
  return Effect.as(draft ? Effect.void : Feedback.notice("The title makes the pull request a draft."), title)
}
