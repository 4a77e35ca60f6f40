// Lists, opens and edits merge requests.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { parseQuery } from "../common/query.js"
import { type ForgeEffect, onStatus, refuse } from "../ForgeEffect.js"
import * as Listing from "../listing.js"
import type { PullFilter, PullRequest, Pulls } from "../model.js"
import { blockIfTargetMerged, type PullReader } from "../review/branches.js"
import { type EditAdapter, pullEdits } from "../review/edit.js"
import { pullMerges } from "../review/merge.js"
import { type DraftPrefix, titleFor } from "../review/pulls.js"
import { isTeam, missingFrom, namesOf, type Reviewers, resolveReviewers } from "../review/reviewers.js"
import { sanitize } from "../transport/status.js"
import { branches, forkName, parseSource } from "./branches.js"
import { checks } from "./checks.js"
import { listChanges, toFileDiff, toFileStat } from "./diffs.js"
import { conversations } from "./issues.js"
import { mergeAdapter, queueEntry } from "./merge.js"
import { assignmentFields, joinLabels, lookups, noticeDroppedLabels, resolveLabels } from "./metadata.js"
import { isDraft, isFromFork, readMergeRequest, toPullRequest, toSummary, updateMergeRequest } from "./pull.js"
import { escapeOptionalBody } from "./quickActions.js"
import { findAccount } from "./repositories.js"
import { awaitedReviewers, listReviews, review } from "./reviews.js"
import { listItems } from "./search.js"
import { defaultBranch, orNullIfDenied, type ProjectApi } from "./server.js"
import * as Wire from "./wire.js"

/**
 * Those who have reviewed. GitLab keeps them in one list with the awaited reviewers: removing one drops their verdict,
 * and adding one again requests nothing.
 */
const pastReviewers = (project: ProjectApi, request: Wire.MergeRequest): ForgeEffect<ReadonlyArray<string>> =>
  Effect.map(awaitedReviewers(project, request), (awaited) => missingFrom(Wire.usernames(request.reviewers), awaited))

/** The whole list after an edit. An id of 0 clears it. */
const reviewerIds = (
  project: ProjectApi,
  request: Wire.MergeRequest,
  wanted: Reviewers,
): ForgeEffect<ReadonlyArray<number>> =>
  Effect.gen(function* () {
    const staying = wanted.replaces
      ? missingFrom(yield* pastReviewers(project, request), namesOf(wanted))
      : Wire.usernames(request.reviewers)
    const kept = yield* Effect.forEach(
      (request.reviewers ?? []).filter(({ username }) => staying.includes(username)),
      ({ id, username }) =>
        id === null ? Effect.map(findAccount(project)(username), (found) => found.id) : Effect.succeed(id),
    )
    const asked = wanted.users.map(({ id }) => id)
    // An edition that allows one reviewer takes the first.
    const ids = new Set(wanted.replaces ? [...asked, ...kept] : [...kept, ...asked])
    return ids.size === 0 ? [0] : [...ids]
  })

const Asked = Schema.Struct({ mergeRequestReviewerRereview: Schema.Struct({ errors: Schema.Array(Wire.Text) }) })

/** Asks those of the wanted who have already reviewed, which only GraphQL can. */
const requestReviewsAgain = (project: ProjectApi, request: Wire.MergeRequest, wanted: Reviewers): ForgeEffect<void> =>
  Effect.gen(function* () {
    if (wanted.users.length === 0) return
    const reviewed = yield* pastReviewers(project, request)
    const { owner, name } = project.repository
    for (const { id, username } of wanted.users.filter(({ username }) => reviewed.includes(username))) {
      const { mergeRequestReviewerRereview: asked } = yield* project.api.graphql(Asked, {
        graphql:
          "mutation($input: MergeRequestReviewerRereviewInput!) { mergeRequestReviewerRereview(input: $input) { errors } }",
        variables: {
          input: { projectPath: `${owner}/${name}`, iid: String(request.iid), userId: `gid://gitlab/User/${id}` },
        },
      })
      if (asked.errors.length > 0) {
        return yield* refuse(
          "Forbidden",
          `GitLab did not ask ${username} again (${sanitize(asked.errors.join("; "))}); check the account's role.`,
        )
      }
    }
  })

// A draft is nothing but a title that starts like this.
const DRAFT: DraftPrefix = { pattern: /^\s*(?:(?:\[draft\]|\(draft\)|draft:)\s*)+/i, prefix: "Draft: " }

const reviewersFor = (project: ProjectApi, typed: ReadonlyArray<string>): ForgeEffect<Reviewers> =>
  typed.some(isTeam)
    ? project.api.unsupported("pulls.edit:teamReviewers", "name users")
    : resolveReviewers(lookups(project).account, project.repository.owner, typed)

// A fork need not keep the name, and only its members can open a merge request from it.
const findFork = ({ api, path }: ProjectApi, qualifier: string | null, isFork: (fullName: string) => boolean) =>
  Effect.gen(function* () {
    const forks = yield* Listing.all(api.list(Schema.Array(Wire.Project), path("forks"), { membership: true }))
    const message = `The account is a member of no fork that ${qualifier} owns; check the owner's name.`
    return forks.find((fork) => isFork(fork.path_with_namespace)) ?? (yield* refuse("NotFound", message))
  })

// GitLab would open a merge request for a branch that does not exist.
const requireBranch = ({ api }: ProjectApi, { id, path_with_namespace }: Wire.Project, branch: string) =>
  api
    .send({ method: "GET", path: ["projects", id, "repository", "branches", branch] })
    .pipe(onStatus([404], () => refuse("NotFound", `${path_with_namespace} has no branch ${branch}; push it first.`)))

const editAdapter = (project: ProjectApi): EditAdapter<Wire.MergeRequest> => ({
  lookups: lookups(project),
  findReviewers: (typed) => reviewersFor(project, typed),

  create: (wanted, assigned, reviewers) =>
    Effect.gen(function* () {
      const title = yield* titleFor(DRAFT, wanted.title, wanted.draft)
      const labels = yield* resolveLabels(project, wanted.labels)
      const { qualifier, branch, isFork } = parseSource(project, wanted.source)
      const target = yield* project.details
      const source = isFork === null ? target : yield* findFork(project, qualifier, isFork)
      yield* requireBranch(project, source, branch)
      if (wanted.target !== undefined) yield* requireBranch(project, target, wanted.target)
      const created = yield* project.api.json(Wire.MergeRequest, {
        method: "POST",
        path: isFork === null ? project.path("merge_requests") : ["projects", source.id, "merge_requests"],
        body: {
          title,
          description: yield* escapeOptionalBody(wanted.body),
          source_branch: branch,
          target_branch: wanted.target ?? (yield* defaultBranch(target)),
          target_project_id: target.id,
          labels: joinLabels(labels),
          reviewer_ids: reviewers.users.length === 0 ? undefined : reviewers.users.map(({ id }) => id),
          ...assignmentFields(assigned),
        },
      })
      yield* noticeDroppedLabels(created, labels)
      // Nobody has reviewed it yet, so all of its reviewers are awaited.
      return { pull: { ...toPullRequest(created), fork: isFork === null ? null : source.path_with_namespace } }
    }),

  save: (before, change, assigned, reviewers) =>
    Effect.gen(function* () {
      const fields = {
        title: change.title === undefined ? undefined : yield* titleFor(DRAFT, change.title, isDraft(before)),
        description: yield* escapeOptionalBody(change.body),
        target_branch: change.target,
        reviewer_ids: reviewers && (yield* reviewerIds(project, before, reviewers)),
        ...assignmentFields(assigned),
      }
      // GitLab refuses an update without fields.
      const isEmpty = Object.values(fields).every((value) => value === undefined)
      const after = isEmpty ? before : yield* updateMergeRequest(project, before.iid, fields)
      if (reviewers) yield* requestReviewsAgain(project, after, reviewers)
      return after
    }),

  markReady: (request) => {
    const title = request.title.replace(DRAFT.pattern, "")
    return title === "" ? Effect.succeed(request) : updateMergeRequest(project, request.iid, { title })
  },
})

const matching = (
  project: ProjectApi,
  { state = "open", reviewer, ...filter }: PullFilter,
): ForgeEffect<Listing.Listing<Wire.MergeRequest>> =>
  Effect.map(reviewersFor(project, reviewer === undefined ? [] : [reviewer]), (reviewers) => {
    const listed = listItems(
      project,
      "merge_requests",
      Wire.MergeRequest,
      { ...filter, state },
      { reviewer_id: reviewers.users[0]?.id },
    )
    if (reviewers.users.length === 0) return listed
    // GitLab's filter keeps those who have reviewed.
    const awaits = (request: Wire.MergeRequest) =>
      Effect.map(awaitedReviewers(project, request), (awaited) => missingFrom(namesOf(reviewers), awaited).length === 0)
    return Listing.filterEffect(listed, awaits, namesOf(reviewers))
  })

/** A merge request with its fork's name and its awaited reviewers. */
const withDetails = (project: ProjectApi, request: Wire.MergeRequest): ForgeEffect<PullRequest> =>
  Effect.zipWith(
    forkName(project, isFromFork(request) ? request.source_project_id : null),
    awaitedReviewers(project, request),
    (fork, requestedReviewers) => ({ ...toPullRequest(request), fork, requestedReviewers }),
    { concurrent: true },
  )

const view = (project: ProjectApi, number: number): ForgeEffect<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* withDetails(project, yield* readMergeRequest(project, number))
    // An account that may not read branches cannot merge either.
    return (yield* orNullIfDenied(blockIfTargetMerged(branches(project), pull, null))) ?? pull
  })

const reader = (project: ProjectApi): PullReader<Wire.MergeRequest> => ({
  branches: branches(project),
  read: (number) => readMergeRequest(project, number),
  toPullRequest,
  withDetails: (request) => withDetails(project, request),
})

export const pulls = (project: ProjectApi): Pulls => ({
  ...conversations(project, "merge_requests"),
  ...pullEdits(reader(project), editAdapter(project)),
  ...pullMerges(reader(project), mergeAdapter(project)),
  list: (filter = {}) => Listing.map(Listing.unwrap(matching(project, filter)), toSummary),
  search: (query) =>
    Listing.unwrap(
      Effect.map(parseQuery(query), (parsed) =>
        Listing.map(listItems(project, "merge_requests", Wire.MergeRequest, parsed), toSummary),
      ),
    ),
  forBranch: branches(project).pullsFrom,
  intoBranch: branches(project).openInto,
  linkStack: () => project.api.unsupported("pulls.linkStack", "target each pull request at the branch below it"),
  view: (number) => view(project, number),
  files: (number) => Listing.map(listChanges(project, number, "pulls.files"), toFileStat),
  diff: (number) => Listing.map(listChanges(project, number, "pulls.diff"), toFileDiff),
  reviews: (number) => listReviews(project, number),
  checks: (number) => Effect.flatMap(readMergeRequest(project, number), (request) => checks(project, request)),
  review: (number, options) => review(project, number, options),
  queueEntry: (number) => queueEntry(project, number),
  headRef: (number) => `refs/merge-requests/${number}/head`,
})
