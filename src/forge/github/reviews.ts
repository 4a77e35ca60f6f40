// Reviews, and their threads, which only GraphQL has.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Account, MaybeText, Comment as RestComment, toComment } from "../common/wire.js"
import { type ForgeEffect, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type * as Model from "../model.js"
import { rangeStart, validateReview } from "../review/pulls.js"
import { maybe, type RepoApi } from "../transport/api.js"
import { requireUnmoved } from "./server.js"

const Review = Schema.Struct({
  id: Schema.Int,
  user: maybe(Account),
  state: Schema.String,
  body: MaybeText,
  submitted_at: MaybeText,
  html_url: MaybeText,
})

const reviewStates: Readonly<Record<string, Model.Review["state"]>> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changesRequested",
  DISMISSED: "dismissed",
}

const toReview = (review: typeof Review.Type): Model.Review => ({
  id: String(review.id),
  author: review.user?.login ?? null,
  state: reviewStates[review.state] ?? "commented",
  body: review.body ?? "",
  submittedAt: review.submitted_at,
  url: review.html_url,
})

export const reviews = ({ api, path }: RepoApi, number: number): ForgeEffect<ReadonlyArray<Model.Review>> =>
  Effect.map(Listing.all(api.list(Schema.Array(Review), path("pulls", number, "reviews"))), (reviews) =>
    reviews.filter(({ state }) => state !== "PENDING").map(toReview),
  )

export const review = ({ api, path }: RepoApi, number: number, submitted: Model.NewReview): ForgeEffect<Model.Review> =>
  Effect.gen(function* () {
    yield* validateReview(submitted)
    const comments = (submitted.comments ?? []).map((comment) => {
      const { path, line, body } = comment
      const start_line = rangeStart(comment)
      return { path, line, body, side: "RIGHT", ...(start_line !== undefined && { start_line, start_side: "RIGHT" }) }
    })
    const body = { event: submitted.kind.toUpperCase(), body: submitted.body, comments }
    return toReview(yield* api.json(Review, { method: "POST", path: path("pulls", number, "reviews"), body }))
  })

const connection = <A, I>(node: Schema.Schema<A, I>) =>
  Schema.Struct({
    nodes: Schema.Array(node),
    pageInfo: Schema.Struct({ hasNextPage: Schema.Boolean, endCursor: MaybeText }),
  })
const pageInfo = "pageInfo { hasNextPage endCursor }"

// `databaseId` has 32 bits, which comment ids have outgrown.
const commentPage = `nodes { fullDatabaseId state author { __typename login } body createdAt url } ${pageInfo}`
const Comments = connection(
  Schema.Struct({
    fullDatabaseId: Schema.String,
    state: Schema.String,
    author: maybe(Schema.Struct({ __typename: Schema.String, ...Account.fields })),
    body: Schema.String,
    createdAt: Schema.String,
    url: Schema.String,
  }),
)

const threadFields = `id path line originalLine isResolved isOutdated comments(first: 100) { ${commentPage} }`
const Thread = Schema.Struct({
  id: Schema.String,
  path: Schema.String,
  line: maybe(Schema.Int),
  originalLine: maybe(Schema.Int),
  isResolved: Schema.Boolean,
  isOutdated: Schema.Boolean,
  comments: Comments,
})

const listQuery = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 50, after: $after) { nodes { ${threadFields} } ${pageInfo} }
  } }
}`
const ThreadList = Schema.Struct({
  repository: Schema.Struct({ pullRequest: Schema.Struct({ reviewThreads: connection(Thread) }) }),
})

const viewQuery = `query($owner: String!, $name: String!, $number: Int!, $id: ID!) {
  repository(owner: $owner, name: $name) { nameWithOwner pullRequest(number: $number) { id } }
  node(id: $id) { ... on PullRequestReviewThread { pullRequest { id } ${threadFields} } }
}`
const OfPull = Schema.Struct({ pullRequest: Schema.Struct({ id: Schema.String }) })
const ThreadView = Schema.Struct({
  repository: Schema.Struct({ ...OfPull.fields, nameWithOwner: Schema.String }),
  // A node of another type has none of the fields.
  node: Schema.Union(
    Schema.Struct({ ...OfPull.fields, ...Thread.fields }),
    Schema.Struct({ pullRequest: Schema.optional(Schema.Never) }),
  ),
})

const moreQuery = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${commentPage} } } }
}`
const MoreComments = Schema.Struct({ node: Schema.Struct({ comments: Comments }) })

const Changed = Schema.Struct({ change: Schema.Struct({ thread: Schema.Struct({ isResolved: Schema.Boolean }) }) })

export const threads = (repo: RepoApi): Model.Threads => {
  const { api, path } = repo
  const { owner, name } = repo.repository

  const complete = (thread: typeof Thread.Type): ForgeEffect<Model.Thread> =>
    Effect.gen(function* () {
      let page = thread.comments
      const comments = [...page.nodes]
      while (page.pageInfo.hasNextPage) {
        const variables = { id: thread.id, after: page.pageInfo.endCursor }
        page = (yield* api.graphql(MoreComments, { graphql: moreQuery, variables })).node.comments
        comments.push(...page.nodes)
      }
      return {
        id: thread.id,
        path: thread.path,
        line: thread.line ?? thread.originalLine,
        resolved: thread.isResolved,
        outdated: thread.isOutdated,
        comments: comments
          // The viewer's own review, not yet submitted.
          .filter(({ state }) => state !== "PENDING")
          .map(({ fullDatabaseId, author, body, createdAt, url }) => ({
            id: fullDatabaseId,
            // As REST names an app.
            author: author && (author.__typename === "Bot" ? `${author.login}[bot]` : author.login),
            body,
            createdAt,
            url,
          })),
      }
    })

  // A thread's id is global: a mutation would reach it in any repository. So every use of one starts here.
  const read = (number: number, threadId: string) =>
    Effect.gen(function* () {
      const variables = { owner, name, number, id: threadId.trim() }
      const { repository, node } = yield* api.graphql(ThreadView, { graphql: viewQuery, variables })
      if (node.pullRequest === undefined || node.pullRequest.id !== repository.pullRequest.id) {
        return yield* refuse("NotFound", `#${number} has no such thread; take the id from the list of its threads.`)
      }
      return { thread: yield* complete(node), fullName: repository.nameWithOwner }
    })
  const view: Model.Threads["view"] = (number, threadId) => Effect.map(read(number, threadId), ({ thread }) => thread)

  const setResolved =
    (resolved: boolean): Model.Threads["resolve"] =>
    (number, threadId) =>
      Effect.gen(function* () {
        const { thread, fullName } = yield* read(number, threadId)
        if (thread.resolved === resolved) return thread
        yield* requireUnmoved(repo, fullName)
        const mutation = resolved ? "resolveReviewThread" : "unresolveReviewThread"
        const { change } = yield* api.graphql(Changed, {
          graphql: `mutation($id: ID!) { change: ${mutation}(input: { threadId: $id }) { thread { isResolved } } }`,
          variables: { id: thread.id },
        })
        return { ...thread, resolved: change.thread.isResolved }
      })

  return {
    list: (number, { state = "all" } = {}) =>
      Listing.resumable({
        bookmarks: api.bookmarks(["threads", owner, name, number, state]),
        read: ({ page, after = null }) =>
          Effect.gen(function* () {
            const data = yield* api.graphql(ThreadList, {
              graphql: listQuery,
              variables: { owner, name, number, after },
            })
            const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads
            const wanted = nodes.filter(({ isResolved }) => state === "all" || isResolved === (state === "resolved"))
            return {
              items: (yield* Effect.forEach(wanted, complete)).filter(({ comments }) => comments.length > 0),
              next: pageInfo.hasNextPage ? { page: page + 1, after: pageInfo.endCursor ?? undefined } : null,
            }
          }),
      }),
    view,
    // Over REST, because GraphQL would put the reply, unseen by others, into the viewer's pending review.
    reply: (number, threadId, body) =>
      Effect.gen(function* () {
        const [first] = (yield* view(number, threadId)).comments
        if (first === undefined) return yield* refuse("Conflict", "The thread's review is pending; submit it first.")
        const replies = path("pulls", number, "comments", first.id, "replies")
        return toComment(yield* api.json(RestComment, { method: "POST", path: replies, body: { body } }))
      }),
    resolve: setResolved(true),
    unresolve: setResolved(false),
  }
}
