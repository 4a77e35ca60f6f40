// GitLab has no review object. A review is an approval or a reviewer's state, a note, and a thread for each comment.
// A thread is a discussion whose notes can be resolved.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type ForgeEffect, onStatus, refuse } from "../ForgeEffect.js"
import { ForgeError } from "../ForgeError.js"
import * as Listing from "../listing.js"
import type { NewReview, Review, Thread, Threads } from "../model.js"
import { rangeStart, validateReview } from "../review/pulls.js"
import { maybe } from "../transport/api.js"
import { changesOf, isCollapsed, oldLineOf, rangeEnd, readWithDiff } from "./diffs.js"
import { postNote, toComment } from "./issues.js"
import { readMergeRequest } from "./pull.js"
import { escapeBody } from "./quickActions.js"
import { orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

const Approvals = Schema.Struct({
  approved_by: maybe(Schema.Array(Schema.Struct({ user: Wire.Person, approved_at: Wire.MaybeText }))),
})
const Reviewers = Schema.Array(Schema.Struct({ user: Wire.Person, state: Wire.Text }))

const approvers = ({ api, path }: ProjectApi, number: number) =>
  Effect.map(api.get(Approvals, path("merge_requests", number, "approvals")), ({ approved_by }) => approved_by ?? [])

const reviewers = ({ api, path }: ProjectApi, number: number) =>
  Listing.all(api.list(Reviewers, path("merge_requests", number, "reviewers")))

const reviewWithoutBody = (
  author: string | null,
  state: Review["state"],
  submittedAt: string | null = null,
): Review => ({
  id: null,
  author,
  state,
  body: "",
  submittedAt,
  url: null,
})

const verdicts = new Map<string, Review["state"]>([
  ["requested_changes", "changesRequested"],
  ["reviewed", "commented"],
  ["unapproved", "dismissed"],
])

/** Each person's present verdict. Only approvals are dated, so they come last. */
export const listReviews = (project: ProjectApi, number: number): ForgeEffect<ReadonlyArray<Review>> =>
  Effect.zipWith(
    approvers(project, number),
    reviewers(project, number),
    (given, assigned) => {
      // To approve sets a reviewer's state, so a request for changes beside an approval is the later one.
      const objectors = assigned.filter(({ state }) => state === "requested_changes").map(({ user }) => user.username)
      const approvals = given.filter(({ user }) => !objectors.includes(user.username))
      return [
        ...assigned.flatMap(({ user: { username }, state }) => {
          const verdict = verdicts.get(state)
          const approved = approvals.some(({ user }) => user.username === username)
          return verdict === undefined || approved ? [] : [reviewWithoutBody(username, verdict)]
        }),
        ...approvals
          .toSorted((a, b) => (a.approved_at ?? "").localeCompare(b.approved_at ?? ""))
          .map(({ user, approved_at }) => reviewWithoutBody(user.username, "approved", approved_at)),
      ]
    },
    { concurrent: true },
  )

/** `reviewers` also holds those who have reviewed. Where their states are withheld, all count as awaited. */
export const awaitedReviewers = (
  project: ProjectApi,
  request: Wire.MergeRequest,
): ForgeEffect<ReadonlyArray<string>> => {
  const assigned = Wire.usernames(request.reviewers)
  if (assigned.length === 0) return Effect.succeed([])
  return Effect.map(orNullIfDenied(reviewers(project, request.iid)), (states) => {
    const done = (states ?? []).filter(({ state }) => ["reviewed", "approved", "requested_changes"].includes(state))
    return assigned.filter((name) => !done.some(({ user }) => user.username === name))
  })
}

export const revokeApproval = (project: ProjectApi, number: number): ForgeEffect<void> =>
  project.api.send({ method: "POST", path: project.path("merge_requests", number, "unapprove") }).pipe(
    // Having nothing to revoke is a 404 too.
    onStatus([404], () =>
      Effect.zipRight(
        readMergeRequest(project, number),
        refuse("Conflict", "The account has not approved this merge request, so there is nothing to revoke."),
      ),
    ),
    Effect.asVoid,
  )

/** The requests that start each comment's thread, all checked before the first is sent. */
const placeComments = (project: ProjectApi, request: Wire.MergeRequest, comments: NonNullable<NewReview["comments"]>) =>
  Effect.gen(function* () {
    yield* project.requireFeature("pulls.diff", "comment on the merge request as a whole")
    const changes = yield* Listing.all(changesOf(project, request.iid))
    return yield* Effect.forEach(comments, (comment) => {
      const { path, line, body } = comment
      const change = changes.find(({ new_path, deleted_file }) => new_path === path && !deleted_file)
      if (change === undefined) {
        return refuse("Invalid", `The merge request has no new version of ${path}; comment on a file that it changes.`)
      }
      // A new file has only added lines, so its text is not needed.
      if (!change.new_file && (isCollapsed(change) || change.diff.startsWith("Binary files "))) {
        return refuse("Invalid", `GitLab shows no lines of ${path}; put that comment in the review's body.`)
      }
      // An unchanged line must be named on both sides, and an added line only on the new one.
      const old_line = (change.new_file ? null : oldLineOf(change, line)) ?? undefined
      const { old_path, new_path } = change
      const start = rangeStart(comment)
      const line_range =
        start === undefined ? undefined : { start: rangeEnd(change, start), end: rangeEnd(change, line) }
      const position = {
        position_type: "text",
        ...request.diff_refs,
        old_path,
        new_path,
        old_line,
        new_line: line,
        line_range,
      }
      return Effect.map(escapeBody(body), (body) => ({ body, position }))
    })
  })

// With `sha`, a merge request whose target branch was changed could not be approved until its next commit.
const approve = (project: ProjectApi, number: number, viewer: string): ForgeEffect<unknown> =>
  project.api.send({ method: "POST", path: project.path("merge_requests", number, "approve") }).pipe(
    // 401 stands both for "approved already" and for "may not approve".
    onStatus([401], ({ status }) =>
      Effect.flatMap(approvers(project, number), (approvals) => {
        const message = "GitLab answered 401: the account may not approve this merge request; check its approval rules."
        return approvals.some(({ user }) => user.username === viewer)
          ? Effect.void
          : new ForgeError({ reason: "Forbidden", message, status })
      }),
    ),
  )

// The quick action is the one way that every version since 17.0 has. It reports no failure, so the state is read back.
const requestChanges = (project: ProjectApi, request: Wire.MergeRequest, viewer: string, body: string) =>
  Effect.gen(function* () {
    const { api } = project
    const path = project.path("merge_requests", request.iid)
    if (!Wire.usernames(request.reviewers).includes(viewer)) {
      return yield* refuse("Forbidden", `On GitLab only a reviewer can request changes; add ${viewer} as one first.`)
    }
    if ((yield* api.get(Schema.Array(Schema.Unknown), [...path, "draft_notes"])).length > 0) {
      return yield* refuse(
        "Conflict",
        "This would publish the account's pending review too; submit or discard it first.",
      )
    }
    const note = yield* api.json(Wire.Note, {
      method: "POST",
      path: [...path, "notes"],
      body: { body: `/submit_review requested_changes\n\n${yield* escapeBody(body)}` },
    })
    const own = (yield* reviewers(project, request.iid)).find(({ user }) => user.username === viewer)
    if (own?.state === "requested_changes") return note
    return yield* refuse(
      "Forbidden",
      "GitLab posted the body but recorded no request for changes; check the account's role.",
    )
  })

export const review = (
  project: ProjectApi,
  number: number,
  { kind, body = "", comments = [] }: NewReview,
): ForgeEffect<Review> =>
  Effect.gen(function* () {
    const hasBody = body.trim() !== ""
    if (kind === "request_changes") yield* project.requireFeature("pulls.review:requestChanges", "comment instead")
    yield* validateReview({ kind, body, comments })
    if (!hasBody && kind === "request_changes") {
      return yield* refuse("Invalid", "On GitLab a request for changes needs a body; give it one.")
    }
    const viewer = yield* project.viewer
    const request = yield* (comments.length > 0 ? readWithDiff : readMergeRequest)(project, number)
    const threads = comments.length > 0 ? yield* placeComments(project, request, comments) : []
    const path = project.path("merge_requests", number)

    // The verdict goes first: it is the part most likely to be refused, and then nothing has changed.
    const posted: Array<string> = []
    const step = <A>(name: string, write: ForgeEffect<A>) =>
      write.pipe(
        Effect.tap(() => posted.push(name)),
        Effect.mapError((error) => {
          if (error._tag !== "ForgeError" || posted.length === 0) return error
          const message = `Only part of the review was posted (${posted.join(", ")}), and then ${error.message}`
          return new ForgeError({ ...error, message })
        }),
      )
    if (kind === "approve") yield* step("the approval", approve(project, number, viewer))
    const summary =
      kind === "request_changes" ? requestChanges(project, request, viewer, body) : postNote(project, path, body)
    const note = hasBody ? yield* step("the body", summary) : null
    for (const [index, thread] of threads.entries()) {
      yield* step(
        `comment ${index + 1}`,
        project.api.send({ method: "POST", path: [...path, "discussions"], body: thread }),
      )
    }

    const state = kind === "approve" ? "approved" : kind === "comment" ? "commented" : "changesRequested"
    if (note === null) return { ...reviewWithoutBody(viewer, state), url: request.web_url }
    const { createdAt, ...comment } = toComment(note, request.web_url)
    return { ...comment, state, submittedAt: createdAt }
  })

const Discussion = Schema.Struct({ id: Wire.Text, notes: Schema.Array(Wire.Note) })
type Discussion = typeof Discussion.Type

const isThread = ({ notes }: Discussion): boolean => notes.some((note) => note.resolvable)

const toThread = ({ id, notes }: Discussion, request: Wire.MergeRequest): Thread => {
  const position = notes[0]?.position
  const head = request.diff_refs?.head_sha ?? request.sha
  return {
    id,
    path: position?.new_path ?? position?.old_path ?? null,
    line: position?.new_line ?? position?.old_line ?? null,
    resolved: notes.every((note) => !note.resolvable || note.resolved),
    // GitLab moves a position along with each push, until the push that changes its line.
    outdated: position?.head_sha && head ? position.head_sha !== head : null,
    comments: notes.filter((note) => !note.system).map((note) => toComment(note, request.web_url)),
  }
}

export const threads = (project: ProjectApi): Threads => {
  const { api } = project
  const path = (number: number, ...id: ReadonlyArray<string>) =>
    project.path("merge_requests", number, "discussions", ...id)
  const one = (number: number, discussion: ForgeEffect<Discussion>) =>
    Effect.gen(function* () {
      const request = yield* readMergeRequest(project, number)
      const found = yield* discussion
      if (isThread(found)) return toThread(found, request)
      return yield* refuse("NotFound", "That discussion is not a review thread; take an id from the list of threads.")
    })
  const setResolved = (resolved: boolean) => (number: number, id: string) =>
    one(number, api.json(Discussion, { method: "PUT", path: path(number, id), body: { resolved } }))

  return {
    list: (number, { state = "all" } = {}) =>
      Listing.unwrap(
        Effect.map(readMergeRequest(project, number), (request) => {
          const discussions = Listing.filter(api.list(Schema.Array(Discussion), path(number)), isThread, "threads")
          const threads = Listing.map(discussions, (discussion) => toThread(discussion, request))
          return Listing.filter(
            threads,
            ({ resolved }) => state === "all" || resolved === (state === "resolved"),
            state,
          )
        }),
      ),
    view: (number, id) => one(number, api.get(Discussion, path(number, id))),
    reply: (number, id, body) =>
      Effect.zipWith(readMergeRequest(project, number), postNote(project, path(number, id), body), (request, note) =>
        toComment(note, request.web_url),
      ),
    resolve: setResolved(true),
    unresolve: setResolved(false),
  }
}
