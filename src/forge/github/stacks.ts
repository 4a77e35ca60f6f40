// GitHub's own stacks, which a repository may not have.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Answer, orNullIfMissing } from "../answer.js"
import type { Target } from "./server.js"

const Stacks = Schema.Array(
  Schema.Struct({
    number: Schema.Int,
    pull_requests: Schema.Array(Schema.Struct({ number: Schema.Int, state: Schema.String })),
  }),
)

/** The stacks that hold these pull requests, each with its open ones. Null if the repository has no such feature. */
const stacksOf = ({ api, path }: Target, numbers: ReadonlyArray<number>) =>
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

export const linkStack = (target: Target, numbers: ReadonlyArray<number>): Answer<boolean> =>
  Effect.gen(function* () {
    const post = (route: ReadonlyArray<string | number>, pulls?: ReadonlyArray<number>) =>
      target.api.send({
        method: "POST",
        path: target.path("stacks", ...route),
        body: pulls && { pull_requests: pulls },
      })
    const stacks = yield* stacksOf(target, numbers)
    if (stacks === null) return false
    const [[stack, open = []] = [], ...others] = stacks
    if (stack !== undefined && others.length === 0 && numbers.length > 1 && open.every((n, at) => n === numbers[at])) {
      if (open.length < numbers.length) yield* post([stack, "add"], numbers.slice(open.length))
      return true
    }
    // A stack only grows at its top.
    for (const [number] of stacks) yield* post([number, "unstack"])
    if (numbers.length > 1) yield* post([], numbers)
    return true
  })
