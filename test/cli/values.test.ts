import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { gitWith, live } from "../support/layouts.js"
import { vcs } from "./support.js"

live("takes paths from the root or from the current directory, and refuses one that could be either", function* () {
  const box = yield* gitWith({ both: "root\n", top: "top\n", "d/both": "d\n", "d/only": "only\n" })
  const show = (path) => vcs(box.at("d"), "show", path)
  const shown = yield* Effect.forEach(["top", "only", "d/only", "./both", "../both"], show, { concurrency: 2 })
  expect(shown.map(({ stdout }) => stdout)).toEqual(["top\n", "only\n", "only\n", "d\n", "root\n"])
  expect(yield* show("both")).toMatchObject({ code: 2, stderr: expect.stringContaining("./both") })
  yield* box.run("rm", "d/both", "d/only")
  expect([(yield* show("both")).code, (yield* show("only")).stdout]).toEqual([2, "only\n"])
})
