import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Checks, PullRequest } from "../forge/model.js"
import { latestVerdicts } from "../forge/review/gate.js"
import { ifReadable } from "../forge/review/overview.js"
import type { Forge } from "../forge/service.js"
import { named } from "../named.js"
import { inSpanOf } from "../process/spans.js"
import { StackBranch } from "../repo/model.js"
import type { Repo } from "../repo/service.js"
import { loadStack, makeContext, type Options, type StackEffect } from "./state.js"

/** The pull request of a branch in a stack. */
export const PullState = Schema.Struct({
  ...PullRequest.pick("number", "title", "url", "state", "draft", "targetBranch").fields,
  /** Null once it has merged, or if they cannot be read. So is `review`. */
  checks: Schema.NullOr(Checks.fields.state),
  review: Schema.NullOr(Schema.Literal("changesRequested", "awaited", "approved", "none")),
})
export interface PullState extends Schema.Schema.Type<typeof PullState> {}

/** A branch of a stack, with its pull request if it has one. */
export const ViewedBranch = Schema.Struct({ ...StackBranch.fields, pull: Schema.NullOr(named<PullState>(PullState)) })
export interface ViewedBranch extends Schema.Schema.Type<typeof ViewedBranch> {}

/** A stack's branches, bottom first, with their pull requests. */
export const StackView = Schema.Struct({
  current: Schema.NullOr(Schema.String),
  branches: Schema.Array(named<ViewedBranch>(ViewedBranch)),
})
export interface StackView extends Schema.Schema.Type<typeof StackView> {}

const stateOf = ({ pulls }: Forge, pull: PullRequest): StackEffect<PullState> =>
  Effect.gen(function* () {
    const { number, title, url, state, draft, targetBranch, requestedReviewers } = pull
    const shown = { number, title, url, state, draft, targetBranch }
    if (state !== "open") return { ...shown, checks: null, review: null }
    const [checks, reviews] = yield* Effect.all(
      [ifReadable("checks", pulls.checks(number)), ifReadable("reviews", pulls.reviews(number))],
      { concurrency: 2 },
    )
    const verdicts = [
      ...latestVerdicts(reviews ?? []).map(({ state }) => state),
      requestedReviewers.length > 0 && "awaited",
    ]
    const review = (["changesRequested", "awaited", "approved"] as const).find((it) => verdicts.includes(it)) ?? "none"
    return { ...shown, checks: checks?.state ?? null, review: reviews && review }
  })

/** A stack with each branch's pull request, checks and reviews. Without a forge, its branches alone. It does not fetch. */
export const view = (repo: Repo, forge: Forge | null, options: Options = {}): StackEffect<StackView> =>
  Effect.gen(function* () {
    const current = yield* repo.currentBranch
    const branch = options.branch ?? current
    const local = yield* repo.stack({ branch: options.branch })
    if (forge === null || branch === null || local.length === 0) {
      return { current, branches: local.map((entry) => ({ ...entry, pull: null })) }
    }
    const { entries } = yield* loadStack(yield* makeContext(repo, forge, options), branch)
    const branches = yield* Effect.forEach(
      entries,
      (entry) =>
        Effect.map(entry.pull ? stateOf(forge, entry.pull) : Effect.succeed(null), (pull) => ({ ...entry, pull })),
      { concurrency: 4 },
    )
    return { current, branches }
  }).pipe(inSpanOf("Stack.view", options))
