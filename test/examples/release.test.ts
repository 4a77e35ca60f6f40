import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { committed } from "../promises/support.js"
import { hasTools, projectRoot } from "../support/tools.js"
import { installedExample } from "./installed.js"

it("the release script is short, and the manual shows it as it is", () => {
  const text = readFileSync(join(projectRoot, "examples/release.mjs"), "utf8")
  expect(text.trimEnd().split("\n").length).toBeLessThanOrEqual(15)
  expect(readFileSync(join(projectRoot, "docs/promises.md"), "utf8")).toContain(text)
})

it.each(hasTools ? ["git", "jj"] : ["git"])("it releases what follows the latest version, on %s", async (backend) => {
  const { box, repo } = await committed(backend)
  const remote = await box.remote()
  await repo.createTag("v1.9.0")
  await box.commit({ "CHANGELOG.md": "## v1.10.0\n" }, "Release v1.10.0")
  await repo.createTag("v1.10.0")
  await box.commit({ b: "" }, "Add b")
  await box.commit({ c: "" }, "Add c")

  await box.run(process.execPath, installedExample("release.mjs"), "v1.11.0")
  expect(await remote.git("show", "v1.11.0:CHANGELOG.md")).toBe("## v1.11.0\n\n- Add c\n- Add b\n\n## v1.10.0")
  expect(await remote.git("for-each-ref", "--format=%(refname) %(subject)")).toBe(
    "refs/heads/main Release v1.11.0\nrefs/tags/v1.11.0 Release v1.11.0",
  )
})
