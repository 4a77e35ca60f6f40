import { expect } from "@effect/vitest"
import { Sandbox } from "../../../src/testing/index.js"
import { gitWith, live } from "../../support/layouts.js"
import { ok } from "../support.js"

live("git's spellings of the stash, picks and pushes", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const remote = yield* Sandbox.remote(box)
  yield* ok(box, "push")
  yield* ok(box, "switch -c topic")
  yield* box.write("b", "b\n")
  expect(yield* ok(box, "stash -u -m half")).toMatch(/^Put aside \w+ {2}On topic: half\n {2}b/)
  expect(yield* ok(box, "stash list")).toContain("On topic: half")
  expect(yield* ok(box, "stash pop")).toContain("Brought back")
  for (const line of ["commit -m b b", "push", "revert --no-edit HEAD", "cherry-pick HEAD~1", "pull --rebase"]) {
    yield* ok(box, line)
  }
  yield* ok(box, "commit --amend -m again")
  yield* ok(box, "push")
  yield* ok(box, "commit --amend -m last")
  expect(yield* ok(box, "push --force-with-lease origin topic")).toMatch(
    /^origin\/topic {2}\w+ {2}forced {2}\(was \w+\)/,
  )
  yield* ok(box, "tag create v1")
  expect(yield* ok(box, "push --tags origin")).toMatch(/^v1 +\w+ +created on origin/)
  expect(yield* ok(box, "push origin --delete topic")).toContain("deleted")
  expect(yield* remote.git("for-each-ref", "--format=%(refname:short) %(subject)")).toBe("main base\nv1 last")
})
