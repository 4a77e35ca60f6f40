import { expect } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { execute } from "../../src/operations/execute.js"
import { operationsOn, value } from "../../src/operations/Operation.js"
import { explain, invalid } from "../../src/operations/OperationError.js"
import { makeSession } from "../../src/operations/session.js"
import * as Feedback from "../../src/process/Feedback.js"
import { live } from "../support/layouts.js"

const none = Schema.Struct({})
const define = operationsOn("repo", none, () => Effect.void)
const told = (run, access = "read") =>
  Effect.gen(function* () {
    const operation = define({ name: "x", access, input: none, output: value(none), run: () => run })
    const cause = yield* Effect.flip(Effect.sandbox(execute(yield* makeSession({ allowWrite: true }), operation, {})))
    return explain(cause, 1000)
  })

live("a failed write keeps its notices, and a defect is one sentence", function* () {
  const failing = Effect.zipRight(Feedback.notice("It could not be taken back."), invalid("No."))
  expect(yield* told(failing, "localWrite")).toBe("No.\n[notice: It could not be taken back.]")
  expect(yield* told(failing)).toBe("No.")
  expect(yield* told(Effect.dieMessage("Oops"))).toBe("Something unexpected went wrong (Oops); please report this.")
})
