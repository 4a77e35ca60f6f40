import * as Schema from "effect/Schema"
import type { FileDiff, FileStat } from "../../diff/model.js"
import { named } from "../../named.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import type { Checks } from "./ci.js"
import { Flag, item, MaybeCount, MaybeText, Text, Texts } from "./fields.js"
import { type Assignment, Comment, type Conversations, type Edit, type ItemFilter } from "./issues.js"

/** A pull or merge request in a list. `closed` means closed without merging. A search may not know the branches. */
export const PullRequestSummary = Schema.Struct({
  ...item,
  state: Schema.Literal("open", "closed", "merged"),
  draft: Flag,
  sourceBranch: MaybeText,
  targetBranch: MaybeText,
})
export interface PullRequestSummary extends Schema.Schema.Type<typeof PullRequestSummary> {}

/** A pull or merge request. */
export const PullRequest = Schema.Struct({
  ...PullRequestSummary.fields,
  body: Text,
  /** The id of the source branch's commit. Once merged or closed, the one that it had then. */
  head: MaybeText,
  /** Whether the source branch lives in another repository. */
  fromFork: Flag,
  /** The full name of that other repository, unless it is gone or hidden. */
  fork: MaybeText,
  /** `blocked` is by a rule of the forge, and `unknown` is while the forge works it out, or once closed. */
  mergeability: Schema.Literal("mergeable", "conflicting", "behind", "blocked", "unknown"),
  /** The platform's own word for that, such as `ci_must_pass`. */
  mergeDetail: MaybeText,
  /** Where the target branch went, when `view` finds that its own pull request has merged. */
  retargetTo: MaybeText,
  mergeCommit: MaybeText,
  assignees: Texts,
  /** The users, and teams as `org/team`, whose review is awaited. */
  requestedReviewers: Texts,
  milestone: MaybeText,
})
export interface PullRequest extends Schema.Schema.Type<typeof PullRequest> {}

/** The result of a merge. `scheduled` is an auto-merge that waits for checks. */
export const Merged = Schema.Struct({
  number: Schema.Int,
  outcome: Schema.Literal("merged", "scheduled"),
  mergeCommit: MaybeText,
  /** The source branch's commit, which brings a deleted branch back. */
  head: MaybeText,
  url: Text,
})
export interface Merged extends Schema.Schema.Type<typeof Merged> {}

/** A pull request's place in a merge queue or train. `state` is the platform's own word, and the front is 1. */
export const QueueEntry = Schema.Struct({ state: Text, position: MaybeCount })
export interface QueueEntry extends Schema.Schema.Type<typeof QueueEntry> {}

/** What to change in a pull request. */
export interface PullEdit extends Edit {
  /** Users, `@me`, or teams as `org/team`. They replace those whose review is awaited. */
  readonly reviewers?: ReadonlyArray<string> | undefined
  /** Asks these, or asks them again after their review, and withdraws nobody. */
  readonly addReviewers?: ReadonlyArray<string> | undefined
  /** The branch to merge into. */
  readonly target?: string | undefined
}

/** A pull request to open. */
export interface NewPullRequest extends Assignment {
  readonly title: string
  readonly body?: string | undefined
  /** A branch, or a fork's as `owner:branch` or `owner/name:branch`. */
  readonly source: string
  /** Default: the repository's default branch. */
  readonly target?: string | undefined
  readonly draft?: boolean | undefined
  readonly labels?: ReadonlyArray<string> | undefined
  /** Users, or teams as `org/team`. */
  readonly reviewers?: ReadonlyArray<string> | undefined
}

/** Which pull requests to list. */
export interface PullFilter extends ItemFilter {
  /** Default: open. `closed` leaves the merged ones out. */
  readonly state?: "open" | "closed" | "merged" | "all" | undefined
  /** The user, or `org/team`, whose review is awaited. */
  readonly reviewer?: string | undefined
}

/** A blocker that a merge can be told to pass. */
export const Acceptable = Schema.Literal("failingCheck", "pendingCheck", "changesRequested")
export type Acceptable = typeof Acceptable.Type

/** How to merge. */
export interface MergeOptions {
  readonly strategy: "merge" | "squash" | "rebase"
  /** Merge once the checks pass. Refused where the forge would not wait for them. */
  readonly auto?: boolean | undefined
  /** Merge in spite of these, where the forge's own rules allow. Default: each of them stops the merge. */
  readonly accept?: ReadonlyArray<Acceptable> | undefined
  readonly deleteBranch?: boolean | undefined
  /** Merge only if the head is this commit: its whole id, or at least its first 7 digits. */
  readonly expectedHead?: string | undefined
  /** The subject of the merge or squash commit. Default: the forge's own. */
  readonly title?: string | undefined
  /** The rest of that commit's message. */
  readonly message?: string | undefined
  /** Merge now, past the checks and reviews, and every rule and queue that the account may bypass. */
  readonly bypass?: boolean | undefined
}

/** Pull requests, which GitLab calls merge requests. */
export interface Pulls extends Conversations<PullRequestSummary, PullRequest> {
  /** Newest first. */
  readonly list: (filter?: PullFilter) => Listing<PullRequestSummary>
  /** Those from a branch (or `owner:branch`), open ones first, then newest first. Default: in any state. */
  readonly forBranch: (
    sourceBranch: string,
    options?: { readonly state?: "open" | "all" | undefined },
  ) => ForgeEffect<ReadonlyArray<PullRequestSummary>>
  /** The numbers of the open ones that target a branch. */
  readonly intoBranch: (targetBranch: string) => ForgeEffect<ReadonlyArray<number>>
  /** The changed files with their line counts. */
  readonly files: (number: number) => Listing<FileStat>
  /** The changed files with their patches. */
  readonly diff: (number: number) => Listing<FileDiff>
  /** Oldest first, without pending ones. */
  readonly reviews: (number: number) => ForgeEffect<ReadonlyArray<Review>>
  /** The checks of its head commit, and their overall state. */
  readonly checks: (number: number) => ForgeEffect<Checks>
  /** Opens a pull request from a branch that has been pushed. */
  readonly create: (pullRequest: NewPullRequest) => ForgeEffect<PullRequest>
  /** Changes the given fields. */
  readonly edit: (number: number, edit: PullEdit) => ForgeEffect<PullRequest>
  /** Turns a draft into a pull request that is ready for review. */
  readonly markReady: (number: number) => ForgeEffect<PullRequest>
  /** Approves, asks for changes or comments, with any comments on lines. */
  readonly review: (number: number, review: NewReview) => ForgeEffect<Review>
  /** Merges it. A failing or pending check, or a request for changes, stops that unless it is accepted. */
  readonly merge: (number: number, options: MergeOptions) => ForgeEffect<Merged>
  /** Closes it without merging. */
  readonly close: (
    number: number,
    options?: { readonly deleteBranch?: boolean | undefined },
  ) => ForgeEffect<PullRequest>
  /** Opens a closed one again. Refused when a branch is gone, or another is open between the same branches. */
  readonly reopen: (number: number) => ForgeEffect<PullRequest>
  /** Brings the target's new commits into the source branch, by a merge unless `rebase` is set. */
  readonly updateBranch: (
    number: number,
    options?: { readonly rebase?: boolean | undefined },
  ) => ForgeEffect<PullRequest>
  /** Null unless it waits in a merge queue or train. */
  readonly queueEntry: (number: number) => ForgeEffect<QueueEntry | null>
  /**
   * Makes these, bottom first, one of the forge's own stacks, and dissolves any other that they are in. A single one
   * only leaves its stack. False if the repository has no such stacks.
   */
  readonly linkStack: (numbers: ReadonlyArray<number>) => ForgeEffect<boolean>
  /** The ref of this repository that holds a pull request's head, also when it comes from a fork. */
  readonly headRef: (number: number) => string
}

/** A submitted review. */
export const Review = Schema.Struct({
  id: MaybeText,
  author: MaybeText,
  state: Schema.Literal("approved", "changesRequested", "commented", "dismissed"),
  body: Text,
  submittedAt: MaybeText,
  url: MaybeText,
})
export interface Review extends Schema.Schema.Type<typeof Review> {}

/** A comment on a line of a file's new version, or on the lines from `startLine` to it. */
export interface LineComment {
  readonly path: string
  readonly line: number
  readonly startLine?: number | undefined
  readonly body: string
}

/** A review to submit. */
export interface NewReview {
  readonly kind: "approve" | "request_changes" | "comment"
  readonly body?: string | undefined
  readonly comments?: ReadonlyArray<LineComment> | undefined
}

/** A review conversation, with every comment in it. */
export const Thread = Schema.Struct({
  id: Text,
  path: MaybeText,
  line: MaybeCount,
  resolved: Flag,
  outdated: Schema.NullOr(Flag),
  comments: Schema.Array(named<Comment>(Comment)),
})
export interface Thread extends Schema.Schema.Type<typeof Thread> {}

/** The review threads of pull requests. */
export interface Threads {
  /** Default: all. */
  readonly list: (
    number: number,
    options?: { readonly state?: "unresolved" | "resolved" | "all" | undefined },
  ) => Listing<Thread>
  /** One thread, with all of its comments. */
  readonly view: (number: number, threadId: string) => ForgeEffect<Thread>
  /** Adds a comment to a thread. */
  readonly reply: (number: number, threadId: string, body: string) => ForgeEffect<Comment>
  /** Marks a thread as resolved. */
  readonly resolve: (number: number, threadId: string) => ForgeEffect<Thread>
  /** Marks a thread as open again. */
  readonly unresolve: (number: number, threadId: string) => ForgeEffect<Thread>
}
