// GitHub's own stacks, which a repository may not have.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, orNotice, orNullIfMissing } from "../ForgeEffect.js"
import type { RepoApi } from "../transport/api.js"

const Stacks = Schema.Array(
  Schema.Struct({
    number: Schema.Int,
    pull_requests: Schema.Array(Schema.Struct({ number: Schema.Int, state: Schema.String })),
  }),
)

/** The stacks that hold these pull requests, each with its open ones. Null if the repository has no such feature. */
const stacksOf = ({ api, path }: RepoApi, numbers: ReadonlyArray<number>) =>
  Effect.gen(function* () {
    const found = new Map<number, ReadonlyArray<number>>()
    for (const number of numbers) {
      if ([...found.values()].flat().includes(number)) continue
      for (const stack of yield* api.get(Stacks, path("stacks"), { pull_request: number })) {
        const open = stack.pull_requests.filter(({ state }) => state === "open").map(({ number }) => number)
        if (open.includes(number)) found.set(stack.number, open)
      }
    }
    return [...found]
  }).pipe(orNullIfMissing)

const post = ({ api, path }: RepoApi, route: ReadonlyArray<string | number>, pulls?: ReadonlyArray<number>) =>
  api.send({ method: "POST", path: path("stacks", ...route), body: pulls && { pull_requests: pulls } })

export const linkStack = (repo: RepoApi, numbers: ReadonlyArray<number>): ForgeEffect<boolean> =>
  Effect.gen(function* () {
    const stacks = yield* stacksOf(repo, numbers)
    if (stacks === null) return false
    const [[stack, open = []] = [], ...others] = stacks
    if (stack !== undefined && others.length === 0 && numbers.length > 1 && open.every((n, at) => n === numbers[at])) {
      if (open.length < numbers.length) yield* post(repo, [stack, "add"], numbers.slice(open.length))
      return true
    }
    // A stack only grows at its top.
    for (const [number] of stacks) yield* post(repo, [number, "unstack"])
    if (numbers.length > 1) yield* post(repo, [], numbers)
    return true
  })

/** GitHub retargets no pull request of a stack. So the stack is split below it, or put back if the step fails. */
export const splittingStack = <A>(repo: RepoApi, number: number, retarget: ForgeEffect<A>): ForgeEffect<A> =>
  Effect.gen(function* () {
    const [[stack, open = []] = []] = (yield* stacksOf(repo, [number])) ?? []
    if (stack === undefined) return yield* retarget
    const link = (pulls: ReadonlyArray<number>) =>
      pulls.length < 2
        ? Effect.void
        : Effect.asVoid(post(repo, [], pulls)).pipe(
            orNotice<void>(`#${pulls.join(", #")} are no longer a stack`, undefined),
          )
    yield* post(repo, [stack, "unstack"])
    const result = yield* Effect.onError(retarget, () => link(open))
    const [below, rest] = [open.slice(0, open.indexOf(number)), open.slice(open.indexOf(number))]
    yield* Effect.forEach([below, rest], link)
    if (below.length > 0) yield* Feedback.notice(`#${number} has left the stack of #${below.join(", #")}.`)
    return result
  })
