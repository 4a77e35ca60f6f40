// Puts a branch's state together from what a backend knows. jj's commits are in a git store too.
import * as Effect from "effect/Effect"
import { splitMessage } from "../../diff/text.js"
import { decodeCommitText, readCommit } from "../../git/plumbing/commitObjects.js"
import type { InProgress, RepoEffect } from "../common.js"
import { shortId } from "../compare/commits.js"
import type { StatusEntry } from "../status/status.js"
import type { UserContext } from "./attributes.js"
import { commitFiles } from "./commitFiles.js"
import type { BranchCommit, BranchState } from "./overview.js"
import { type Branches, ownCommits } from "./ownCommits.js"

/** Where a working copy stands. */
export interface Standing extends Branches {
  readonly context: UserContext
  readonly operation: InProgress | null
  readonly autostash?: string | undefined
  readonly status: RepoEffect<ReadonlyArray<Pick<StatusEntry, "path" | "oldPath" | "kind">>>
}

/** How many of each thing a state holds. */
export interface Limits {
  readonly own: number
  readonly latest: number
  /** The commits share these, but each may have `FILES_OF_COMMIT`. */
  readonly files: number
  readonly uncommitted: number
}

const AFTER_WRITE: Limits = { own: 10, latest: 5, files: 0, uncommitted: 20 }

const FILES_OF_COMMIT = 8

const LONG_SUBJECT = /^(.{200}).+/su

const commitsOf = ({ context, ...branches }: Standing, limits: Limits) =>
  Effect.gen(function* () {
    const { base, commits, more } = yield* ownCommits(context, branches, limits)
    const files = yield* commitFiles(
      context,
      commits,
      Math.max(FILES_OF_COMMIT, Math.floor(limits.files / commits.length)),
    )
    const described = yield* Effect.forEach(commits, ({ id, parents }, index) =>
      Effect.map(readCommit(context.store, id), (commit): BranchCommit => {
        const { subject } = splitMessage(decodeCommitText(commit, commit.message))
        return {
          id: shortId(id),
          subject: subject.replace(LONG_SUBJECT, "$1…"),
          files: [],
          ...files[index],
          ...(parents.length > 1 ? { merge: true } : {}),
          ...(commit.headers.some((header) => header.startsWith("jj:trees ")) ? { conflicted: true } : {}),
        }
      }),
    )
    return { base, commits: described, more }
  })

const rank = ({ kind }: Pick<StatusEntry, "kind">): number => (kind === "conflicted" ? 0 : kind === "untracked" ? 2 : 1)

/** The state, and the commit that its base is at. */
export const readState = (standing: Standing, limits: Limits) =>
  Effect.zipWith(
    standing.status,
    commitsOf(standing, limits),
    (entries, { base, commits, more }) => {
      const state: BranchState = {
        branch: standing.branch,
        operation: standing.operation,
        ...(standing.autostash !== undefined && { autostash: standing.autostash }),
        base: base?.name ?? null,
        commits,
        moreCommits: more,
        uncommitted: entries
          .toSorted((a, b) => rank(a) - rank(b))
          .slice(0, limits.uncommitted)
          .map(({ path, oldPath, kind }) => ({ path, ...(oldPath === null ? {} : { oldPath }), kind })),
        moreUncommitted: Math.max(0, entries.length - limits.uncommitted),
      }
      return { state, baseId: base?.id ?? null }
    },
    { concurrent: true },
  )

/** The state that a write answers with. */
export const branchState = (standing: Standing): RepoEffect<BranchState> =>
  Effect.map(readState(standing, AFTER_WRITE), ({ state }) => state)
