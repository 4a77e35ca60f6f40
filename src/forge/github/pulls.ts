// Lists, opens and edits pull requests. Labels, assignees and reviewers each have a route of their own.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { matchesFilter, type ResolvedAssignment, resolveFilter } from "../common/assignments.js"
import { nonBlank } from "../common/names.js"
import { type Issue, logins, names, toItem } from "../common/wire.js"
import { type ForgeEffect, onStatus, orNotice, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { NewPullRequest, PullFilter, PullRequestSummary, Pulls } from "../model.js"
import { blockIfTargetMerged, type PullReader } from "../review/branches.js"
import { type EditAdapter, pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { alreadyOpen, splitSource } from "../review/pulls.js"
import { namesOf, type Reviewers, requestReviews, resolveReviewers } from "../review/reviewers.js"
import type { RepoApi } from "../transport/api.js"
import { branches, listPulls } from "./branches.js"
import { checks } from "./checks.js"
import { FILE_CAP, File, noticeFileCap, noticeNoWholeDiff, toFileDiff, toFileStat, wholeDiff } from "./diffs.js"
import { conversations } from "./issues.js"
import { mergeAdapter, readQueue } from "./merge.js"
import { applyLabels, assignmentFields, labelsForNew, lookups, resolveLabels } from "./metadata.js"
import { Pull, patchPull, readPull, readWithMergeability, toPullRequest, toSummary } from "./pull.js"
import { viewRepository } from "./repositories.js"
import { review, reviews } from "./reviews.js"
import { searchItems } from "./search.js"
import { requireUnmoved } from "./server.js"
import { linkStack, splittingStack } from "./stacks.js"

const reviewersFor = (repo: RepoApi, typed: ReadonlyArray<string>): ForgeEffect<Reviewers> =>
  resolveReviewers(lookups(repo).account, repo.repository.owner, typed)

/** Undefined when there is nothing to assign. */
const assign = (
  { api, path }: RepoApi,
  number: number,
  assigned: ResolvedAssignment,
): ForgeEffect<unknown> | undefined =>
  assigned.assignees === undefined && assigned.milestone === undefined
    ? undefined
    : api.send({ method: "PATCH", path: path("issues", number), body: assignmentFields(assigned) })

const open = (repo: RepoApi, { title, body, source, target: into, draft }: NewPullRequest): ForgeEffect<Pull> =>
  Effect.gen(function* () {
    const base = into ?? (yield* viewRepository(repo)).defaultBranch
    const { qualifier, branch } = splitSource(source)
    // Only its full name tells a fork apart from this repository when one organisation owns both.
    const from = qualifier?.includes("/")
      ? { head: `${qualifier.split("/")[0]}:${branch}`, head_repo: qualifier }
      : { head: source.trim() }
    return yield* repo.api
      .json(Pull, { method: "POST", path: repo.path("pulls"), body: { title, body, ...from, base, draft } })
      .pipe(
        onStatus([422], (error) => {
          if (/already exists/.test(error.message)) return alreadyOpen(source, base)
          const missing = /field (head|base); code invalid/.exec(error.message)?.[1]
          if (missing === undefined) return error
          return refuse("NotFound", `GitHub has no branch ${missing === "head" ? source : base}; push it first.`)
        }),
      )
  })

const Ready = Schema.Struct({
  markPullRequestReadyForReview: Schema.Struct({ pullRequest: Schema.Struct({ isDraft: Schema.Literal(false) }) }),
})

const editAdapter = (repo: RepoApi): EditAdapter<Pull> => ({
  lookups: lookups(repo),
  findReviewers: (typed) => reviewersFor(repo, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const labels = yield* labelsForNew(repo, wanted.labels)
      const opened = yield* open(repo, wanted)
      const { number } = opened
      const applied = yield* applyLabels(repo, opened, labels).pipe(
        orNotice(`Pull request #${number} was opened without its labels`, names(opened.labels)),
      )
      return {
        pull: { ...toPullRequest(opened), labels: applied },
        assign: assign(repo, number, assigned),
        requestReviews: namesOf(reviewers).length === 0 ? undefined : requestReviews(repo, number, [], reviewers),
      }
    }),

  save: (pull, { title, body, target: base }, assigned, reviewers) =>
    Effect.gen(function* () {
      const { number } = pull
      if (reviewers) yield* requestReviews(repo, number, toPullRequest(pull).requestedReviewers, reviewers)
      yield* assign(repo, number, assigned) ?? Effect.void
      const fields = { title, body, base: base === pull.base.ref ? undefined : base }
      const hasFields = Object.values(fields).some((value) => value !== undefined)
      const last = hasFields ? patchPull(repo, number, fields) : readPull(repo, number)
      const leavesStack = pull.stack !== null && fields.base !== undefined
      return yield* leavesStack ? splittingStack(repo, number, last) : last
    }),

  markReady: (pull) =>
    Effect.gen(function* () {
      yield* requireUnmoved(repo, pull.base.repo?.full_name)
      yield* repo.api.graphql(Ready, {
        graphql: `mutation($id: ID!) {
            markPullRequestReadyForReview(input: { pullRequestId: $id }) { pullRequest { isDraft } }
          }`,
        variables: { id: pull.node_id },
      })
      // The mutation has confirmed it, and the read may lag.
      return { ...(yield* readPull(repo, pull.number)), draft: false }
    }),
})

const states = { open: ["is:open"], closed: ["is:closed", "is:unmerged"], merged: ["is:merged"], all: [] }

/** A search cannot quote these, or reads them in its own way. */
const isUnsearchable = (name: string): boolean => /["\\*]|^none$/i.test(name)

/** A filter as a search. Its names are looked up, since a search answers an unknown one with nothing. */
const matching = (
  repo: RepoApi,
  { state = "open", reviewer, ...filter }: PullFilter,
): ForgeEffect<Listing.Listing<Issue>> =>
  Effect.gen(function* () {
    const labels = yield* resolveLabels(repo, filter.labels ?? [])
    const wanted = yield* resolveFilter(lookups(repo), filter)
    const { author, assignee, milestone } = wanted
    const { users, teams } = yield* reviewersFor(repo, reviewer === undefined ? [] : [reviewer])
    const query = [
      ...states[state],
      ...labels.filter((name) => !isUnsearchable(name)).map((name) => `label:"${name}"`),
      ...(milestone === null ? ["no:milestone"] : []),
      ...(milestone && !isUnsearchable(milestone.name) ? [`milestone:"${milestone.name}"`] : []),
      ...(author ? [`author:${author.username}`] : []),
      ...(assignee === null ? ["no:assignee"] : []),
      ...(assignee && !isUnsearchable(assignee.username) ? [`assignee:${assignee.username}`] : []),
      ...users.map(({ username }) => `review-requested:${username}`),
      ...teams.map((team) => `team-review-requested:${team}`),
      "sort:created-desc",
    ]
    const found = searchItems(repo, "pr", query.join(" "))
    const hasAll = (pull: Issue) =>
      labels.every((name) => names(pull.labels).includes(name)) &&
      matchesFilter(wanted, logins(pull.assignees), pull.milestone)
    return [...labels, milestone?.name ?? "", assignee?.username ?? ""].some(isUnsearchable)
      ? Listing.filter(found, hasAll)
      : found
  })

const fromSearch = (found: Issue): PullRequestSummary => ({
  ...toItem(found),
  ...(found.pull_request?.merged_at && { state: "merged" }),
  draft: found.draft ?? false,
  sourceBranch: null,
  targetBranch: null,
})

export const pulls = (repo: RepoApi): Pulls => {
  const { api, path } = repo
  const read = (number: number) => readPull(repo, number)
  const reader: PullReader<Pull> = {
    branches: branches(repo),
    read,
    toPullRequest,
    withDetails: (pull) => Effect.succeed(toPullRequest(pull)),
  }

  const diff: Pulls["diff"] = (number) =>
    Listing.unwrap(
      Effect.gen(function* () {
        const files = yield* wholeDiff(api, path("pulls", number))
        if (files !== null) return Listing.fromAll(Effect.succeed(files))
        yield* noticeNoWholeDiff
        if (((yield* read(number)).changed_files ?? 0) > FILE_CAP) yield* noticeFileCap
        return Listing.map(api.list(Schema.Array(File), path("pulls", number, "files")), toFileDiff)
      }),
    )

  return {
    ...conversations(repo, { read, readForWrite: read, hasReviewComments: true }),
    ...pullEdits(reader, editAdapter(repo)),
    ...pullMerges(reader, mergeAdapter(repo)),
    view: (number) =>
      Effect.flatMap(readWithMergeability(repo, number), (pull) =>
        blockIfTargetMerged(reader.branches, toPullRequest(pull), pull.base.repo?.default_branch ?? null),
      ),
    diff,
    files: (number) => Listing.map(diff(number), toFileStat),
    headRef: (number) => `refs/pull/${number}/head`,
    checks: (number) => Effect.flatMap(read(number), (pull) => checks(repo, pull)),
    queueEntry: (number) => Effect.map(readQueue(repo, number), ({ entry }) => entry),
    list: (filter = {}) => {
      const { state = "open", labels = [], author, assignee, milestone, reviewer } = filter
      // The list takes no filter but the state, and to it merged ones are closed.
      if ((author ?? assignee ?? milestone ?? reviewer ?? nonBlank(labels)[0]) !== undefined) {
        return Listing.map(Listing.unwrap(matching(repo, filter)), fromSearch)
      }
      return state === "open" || state === "all"
        ? Listing.map(listPulls(repo, { state }), toSummary)
        : Listing.filter(
            Listing.map(listPulls(repo, { state: "closed" }), toSummary),
            (pull) => pull.state === state,
            state,
          )
    },
    search: (query) => Listing.map(searchItems(repo, "pr", query), fromSearch),
    forBranch: branches(repo).pullsFrom,
    intoBranch: branches(repo).openInto,
    linkStack: (numbers) => linkStack(repo, numbers),
    reviews: (number) => reviews(repo, number),
    review: (number, submitted) => review(repo, number, submitted),
  }
}
