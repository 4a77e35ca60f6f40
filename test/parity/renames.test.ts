import { describe, expect } from "@effect/vitest"
import * as Feedback from "../../src/process/Feedback.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { parity } from "./support.js"

describe.skipIf(!hasTools)("a commit of one name of a rename", () => {
  parity("takes both for the new name, and says so for the old", ":", function* ({ repo, box, jj, see }) {
    const move = (from, to) => sh(box, `${jj ? "mv" : "git mv"} ${from} ${to}`)
    yield* move("f", "g")
    expect((yield* see(repo.commit({ paths: ["g"], message: "m" }))).paths).toEqual(["f", "g"])
    yield* move("g", "h")
    const { value, notices } = yield* Feedback.collectNotices(repo.commit({ paths: ["g"], message: "m" }))
    expect([value.paths, notices]).toEqual([["g"], [expect.stringContaining('"h" stayed uncommitted')]])
    yield* see(repo.status())
  })
})
