// Brings a pull request's branch up to date.
import * as Effect from "effect/Effect"
import { type Answer, onStatus } from "../answer.js"
import type { PullRequest } from "../model.js"
import { alreadyCurrent, cannotUpdate, requireOpen } from "../review/pulls.js"
import { isBehind } from "./branches.js"
import { readPull } from "./pull.js"
import type { Target } from "./server.js"
import { completed } from "./view.js"

export const updateBranch = (target: Target, number: number, rebase: boolean): Answer<PullRequest> =>
  Effect.gen(function* () {
    const pull = yield* readPull(target, number)
    const before = yield* completed(target, pull)
    yield* requireOpen(before, "be updated")
    // Gitea answers 500 when there is nothing to do.
    if (!(yield* isBehind(target, pull))) return yield* alreadyCurrent(before)
    yield* target.api
      .send({
        method: "POST",
        path: target.path("pulls", number, "update"),
        query: { style: rebase ? "rebase" : "merge" },
      })
      .pipe(onStatus([409], () => cannotUpdate(before)))
    return yield* completed(target, yield* readPull(target, number))
  })
