import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { forkedClone } from "../support/forkedHistory.js"
import { long } from "../support/matrix.js"
import { real } from "../support/repos.js"
import { hasTools, projectRoot } from "../support/tools.js"
import { installedExample } from "./installed.js"

it("the manual shows the program as it is", () => {
  const [program, page] = ["examples/changed-packages.mjs", "docs/releasing.md"].map((path) =>
    readFileSync(join(projectRoot, path), "utf8"),
  )
  expect(page).toContain(program)
})

for (const kind of ["branch", "detached", ...(hasTools ? ["colocated jj"] : [])]) {
  real(long(`names the packages that changed, in a shallow clone: ${kind}`, kind === "colocated jj"), function* () {
    const { box } = yield* forkedClone(kind)
    const printed = yield* box.run(process.execPath, installedExample("changed-packages.mjs"))
    expect(printed.split("\n")).toEqual(["packages/a-b", "packages/from", "packages/gone", "packages/to"])
    expect(yield* box.git("rev-parse", "--is-shallow-repository")).toBe("true")
  })
}
