// Create and edit issues and pull requests. Names are looked up before anything is written, and what was written is
// compared with what was asked, since forges ignore fields silently. Each platform adds its requests.

import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { ignoredAssignment, type Lookups, type ResolvedAssignment, resolveAssignment } from "../common/assignments.js"
import { replacementList } from "../common/names.js"
import { type ForgeEffect, orNotice, refuse } from "../ForgeEffect.js"
import type { Edit, Issue, Issues, NewIssue, NewPullRequest, PullEdit, PullRequest, Pulls } from "../model.js"
import { type PullReader, requireRetargetable, requireRetargeted } from "./branches.js"
import { ignoredReviewers, type Reviewers } from "./reviewers.js"

const requireTitle = (title: string | undefined): ForgeEffect<void> =>
  title?.trim() === "" ? refuse("Invalid", "A title cannot be blank; give one.") : Effect.void

/** Fails if the forge ignored a close or a reopen. */
export const requireState = ({ number, state }: Issue | PullRequest, wanted: Issue["state"]): ForgeEffect<void> =>
  state === wanted ? Effect.void : refuse("Conflict", `The forge left #${number} ${state}; look at its present state.`)

// A creation must not look failed, or the caller would repeat it. An edit can be repeated safely.
const noticeIgnored = (sentence: string | null) => (sentence === null ? Effect.void : Feedback.notice(sentence))
const failIfIgnored = (sentence: string | null) => (sentence === null ? Effect.void : refuse("Forbidden", sentence))

/** A platform's requests for writing an issue. */
export interface IssueAdapter {
  readonly lookups: Lookups
  readonly create: (issue: NewIssue, assigned: ResolvedAssignment) => ForgeEffect<Issue>
  readonly save: (number: number, change: Edit, assigned: ResolvedAssignment) => ForgeEffect<Issue>
  readonly setState: (number: number, state: Issue["state"]) => ForgeEffect<Issue>
}

type IssueEdits = Pick<Issues, "create" | "edit" | "close" | "reopen">

export const issueEdits = ({ lookups, create, save, setState }: IssueAdapter): IssueEdits => ({
  close: (number) => Effect.tap(setState(number, "closed"), (issue) => requireState(issue, "closed")),
  reopen: (number) => Effect.tap(setState(number, "open"), (issue) => requireState(issue, "open")),
  create: (wanted) =>
    Effect.gen(function* () {
      yield* requireTitle(wanted.title)
      const assigned = yield* resolveAssignment(lookups, wanted)
      return yield* Effect.tap(create(wanted, assigned), (issue) => noticeIgnored(ignoredAssignment(assigned, issue)))
    }),
  edit: (number, change) =>
    Effect.gen(function* () {
      yield* requireTitle(change.title)
      const assigned = yield* resolveAssignment(lookups, change)
      return yield* Effect.tap(save(number, change, assigned), (issue) =>
        failIfIgnored(ignoredAssignment(assigned, issue)),
      )
    }),
})

/** A pull request that was just created, and the requests still to send for what its creation could not carry. */
export interface CreatedPull {
  readonly pull: PullRequest
  readonly assign?: ForgeEffect<unknown> | undefined
  readonly requestReviews?: ForgeEffect<unknown> | undefined
}

/** A platform's requests for writing a pull request. */
export interface EditAdapter<Json> {
  readonly lookups: Lookups
  readonly findReviewers: (typed: ReadonlyArray<string>) => ForgeEffect<Reviewers>
  readonly create: (
    wanted: NewPullRequest,
    assigned: ResolvedAssignment,
    reviewers: Reviewers,
  ) => ForgeEffect<CreatedPull>
  readonly save: (
    json: Json,
    change: PullEdit,
    assigned: ResolvedAssignment,
    reviewers: Reviewers | undefined,
  ) => ForgeEffect<Json>
  /** Called only for a draft. */
  readonly markReady: (json: Json) => ForgeEffect<Json>
}

export const pullEdits = <Json>(
  { branches, read, toPullRequest, withDetails }: PullReader<Json>,
  { lookups, findReviewers, create, save, markReady }: EditAdapter<Json>,
): Pick<Pulls, "create" | "edit" | "markReady"> => ({
  create: (wanted) =>
    Effect.gen(function* () {
      yield* requireTitle(wanted.title)
      const reviewers = yield* findReviewers(wanted.reviewers ?? [])
      const assigned = yield* resolveAssignment(lookups, wanted)
      const { pull: created, assign, requestReviews } = yield* create(wanted, assigned, reviewers)
      const { number } = created
      const succeeds = (what: string, step: ForgeEffect<unknown> = Effect.void) =>
        Effect.as(step, true).pipe(orNotice(`Pull request #${number} was opened without ${what}`, false))
      const isAssigned = yield* succeeds("its assignees or milestone", assign)
      const isRequested = yield* succeeds("all of its reviewers", requestReviews)
      const readBack = Effect.flatMap(read(number), withDetails).pipe(
        orNotice(`#${number} was opened, but not read back`, created),
      )
      const pull = (assign ?? requestReviews) === undefined ? created : yield* readBack
      if (isAssigned) yield* noticeIgnored(ignoredAssignment(assigned, pull))
      if (isRequested) yield* noticeIgnored(ignoredReviewers(reviewers, pull))
      return pull
    }),

  edit: (number, change) =>
    Effect.gen(function* () {
      yield* requireTitle(change.title)
      const [replacing, added = []] = [replacementList(change.reviewers), replacementList(change.addReviewers)]
      const replaces = replacing !== undefined
      const reviewers =
        replaces || added.length > 0
          ? { ...(yield* findReviewers([...(replacing ?? []), ...added])), replaces }
          : undefined
      const assigned = yield* resolveAssignment(lookups, change)
      // This read also keeps the `issues` routes of GitHub and Gitea from reaching an issue.
      const json = yield* read(number)
      if (change.target !== undefined) yield* requireRetargetable(branches, toPullRequest(json), change.target)
      const pull = yield* withDetails(yield* save(json, change, assigned, reviewers))
      yield* requireRetargeted(pull, change.target)
      yield* failIfIgnored(ignoredAssignment(assigned, pull))
      if (reviewers) yield* failIfIgnored(ignoredReviewers(reviewers, pull))
      return pull
    }),

  markReady: (number) =>
    read(number).pipe(
      Effect.flatMap((json) => (toPullRequest(json).draft ? markReady(json) : Effect.succeed(json))),
      Effect.flatMap((json) =>
        toPullRequest(json).draft
          ? refuse("Conflict", `The title still marks #${number} as a draft; give it another.`)
          : withDetails(json),
      ),
    ),
})
