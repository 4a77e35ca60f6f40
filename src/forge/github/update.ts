// Brings a pull request's branch up to date. REST merges, only GraphQL rebases, and both work in the background.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { type Answer, failedAs, said } from "../answer.js"
import type { PullRequest } from "../model.js"
import { poll } from "../poll.js"
import { alreadyCurrent, cannotUpdate, requireOpen, stillUpdating } from "../review/pulls.js"
import { type Pull, readPull, toPullRequest } from "./pull.js"
import { requireUnmoved, type Target } from "./server.js"

const Comparison = Schema.Struct({ behind_by: Schema.Int })

const sendMerge = ({ api, path }: Target, { number, head }: Pull): Answer<unknown> =>
  api.send({ method: "PUT", path: path("pulls", number, "update-branch"), body: { expected_head_sha: head.sha } })

const sendRebase = (target: Target, { node_id, head, base }: Pull): Answer<unknown> =>
  Effect.zipRight(
    requireUnmoved(target, base.repo?.full_name),
    target.api.graphql(Schema.Unknown, {
      graphql: `mutation($input: UpdatePullRequestBranchInput!) {
        updatePullRequestBranch(input: $input) { clientMutationId }
      }`,
      variables: { input: { pullRequestId: node_id, expectedHeadOid: head.sha, updateMethod: "REBASE" } },
    }),
  )

// Other refusals quote the repository's name, which may hold the word.
const isConflict = Predicate.and(failedAs("Invalid", "Conflict"), said(/conflict/i))

export const updateBranch = (target: Target, number: number, rebase: boolean): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* readPull(target, number)
    const before = toPullRequest(pull)
    yield* requireOpen(before, "be updated")
    const comparison = target.path("compare", `${pull.base.ref}...${pull.head.sha}`)
    const { behind_by } = yield* target.api.get(Comparison, comparison, { per_page: 1 })
    if (behind_by === 0) return yield* alreadyCurrent(before)
    yield* (rebase ? sendRebase : sendMerge)(target, pull).pipe(Effect.catchIf(isConflict, () => cannotUpdate(before)))
    const unmoved = ({ head }: Pull) => head.sha === pull.head.sha
    const after = yield* poll(readPull(target, number), { while: unmoved, seconds: 15 })
    if (unmoved(after)) yield* stillUpdating
    return toPullRequest(after)
  })
