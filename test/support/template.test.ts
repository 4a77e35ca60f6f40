import { Effect } from "effect"
import { expect } from "vitest"
import { Sandbox } from "../../src/testing/index.js"
import { commitFiles, layouts, live } from "./layouts.js"
import { template } from "./template.js"

for (const { name, backend, make } of layouts) {
  live(`a template of ${name} is built once, and its copies share nothing`, function* () {
    let builds = 0
    const copy = template(() =>
      Effect.gen(function* () {
        builds++
        const box = yield* make
        yield* commitFiles(box, backend, { a: "a\n" })
        if (backend === "jj") yield* box.jj("config", "set", "--repo", "user.name", "Kept")
        return { box, origin: yield* Sandbox.remote(box) }
      }),
    )
    const [first, second] = [yield* copy(), yield* copy()]
    yield* backend === "git" ? first.box.git("push", "origin", "main") : first.box.jj("git", "push", "-b", "main")
    expect([builds, yield* first.origin.git("branch"), yield* second.origin.git("branch")]).toEqual([1, "* main", ""])
    const status = backend === "git" ? "git status --short" : "jj diff --summary && jj config get user.name"
    expect(yield* second.box.run("sh", "-c", `(${status}) 2>&1`)).toBe(backend === "git" ? "" : "Kept")
  })
}
