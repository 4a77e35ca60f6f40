import { lstatSync, writeFileSync } from "node:fs"
import { expect } from "@effect/vitest"
import { changedSince, stampOf } from "../../../src/files/stamps.js"
import { Sandbox } from "../../../src/testing/index.js"
import { real } from "../../support/repos.js"

real("finds the changed ones among paths enough for two threads, at both ends and in any encoding", function* () {
  const { dir } = yield* Sandbox.git()
  const paths = Array.from({ length: 60_001 }, (_, at) => (at % 999 === 0 ? `caf\xe9 ${at}` : `f${at}`))
  const write = (at) => {
    const file = Buffer.concat([Buffer.from(`${dir}/`), Buffer.from(paths[at], "latin1")])
    writeFileSync(file, "x")
    return stampOf(lstatSync(file))
  }
  const recorded = new Float64Array(paths.length).fill(stampOf(undefined))
  for (const at of [1, 999, 59_999]) recorded[at] = write(at)
  const added = [0, 499, 500, 30_000, 59_940, 60_000]
  added.forEach(write)
  expect(yield* changedSince(dir, paths.join("\0"), recorded)).toEqual(added.map((at) => paths[at]))
})
