// What both backends say when they will not rewrite.
import { shortId } from "../compare/commits.js"
import { listed, quoted, type RepoError, repoError } from "../RepoError.js"

/** A commit, as far as a message names it. */
export interface NamedCommit {
  readonly id: string
  readonly description: string
}

export const subjectOf = (description: string): string => description.trim().split("\n", 1)[0] ?? ""

export const wouldConflict = ({ id, description }: NamedCommit, paths: ReadonlyArray<string>): RepoError =>
  repoError(
    "Conflicted",
    `The commit ${shortId(id)} (${quoted(subjectOf(description))}) would conflict${paths.length === 0 ? "" : ` in ${listed(paths)}`}, so nothing was changed; pick another commit, or make the change in a new one.`,
  )

export const wouldBeUndone = (paths: ReadonlyArray<string>): RepoError =>
  repoError(
    "Conflicted",
    `A later commit would undo the changes to ${listed(paths)}, so nothing was changed; amend the commit that last changed those lines.`,
  )

export const wouldChangeTree = (paths: ReadonlyArray<string>): RepoError =>
  repoError(
    "Conflicted",
    `In that order the commits would leave other content in ${listed(paths)}, so nothing was changed; squash those that take each other back first.`,
  )

export const changedByHook = (): RepoError =>
  repoError("Rejected", "The pre-commit hook changed the files; look at them, and absorb again.")

export const noCommitLeft = (branch: string): RepoError =>
  repoError("Invalid", `That would leave ${quoted(branch)} without a commit; amend its first commit instead.`)

export const notCurrent = (id: string): RepoError =>
  repoError(
    "Invalid",
    `No local branch holds the commit ${shortId(id)}, which may have been rewritten already; take its id from the log.`,
  )
