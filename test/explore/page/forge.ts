import { randomUUID } from "node:crypto"
import { Effect } from "effect"
import { expect, vi } from "vitest"
import { cloneAs } from "../../support/forgeClone.js"
import { failOneJob, workflow } from "../../support/giteaActions.js"
import { real } from "../../support/repos.js"
import { sharedGitea } from "../../support/sharedGitea.js"
import { screenshot } from "../support.js"
import { expectFitsNarrow, expectInert, follow, HTML, parser, see } from "./scene.js"

const body = [
  "## What happens\nFiles saved on **Windows** keep a `\\r` &amp; fail.",
  "- [x] reproduce\n- [ ] fix",
  "| ending | works |\n|---|---|\n| LF | yes |\n| CRLF | no |",
  HTML,
  "<!-- Only a model would read this. -->",
  "[a script](javascript:window.ran=1), [a page](http://other.test/page), ![a pixel](http://other.test/pixel.png)",
].join("\n\n")

const seed = async (gitea, name) => {
  const post = (path, fields, user) => gitea.api("POST", `repos/owner/${name}/${path}`, fields, user)
  const file = (path, text) => ({ operation: "create", path, content: btoa(text) })
  const { cloneUrl } = await gitea.createRepository(name)
  await post("issues", { title: "CRLF breaks the parser", body })
  await post("issues/1/comments", { body: `${"A long comment.\n".repeat(13)}Its last line.` }, "reviewer")
  await post("issues/1/comments", { body: `${">".repeat(3900)} Deep` }, "reviewer")
  const files = [
    file("src/parser.ts", parser("  const lines = text.split(/\\r?\\n/)")),
    file(".gitea/workflows/ci.yml", workflow(["build"])),
  ]
  await post("contents", { new_branch: "fix-parser", message: "Accept CRLF", files })
  await post("pulls", { title: "Accept CRLF", body: "Splits on **both** endings.", head: "fix-parser", base: "main" })
  const comments = [{ path: "src/parser.ts", new_position: 3, body: "What about a lone CR?" }]
  await post("pulls/2/reviews", { event: "REQUEST_CHANGES", body: "One question.", comments }, "reviewer")
  await post("releases", { tag_name: "v1.0", name: "First release", body: "It *parses*." })
  const hasRun = async () => (await gitea.api("GET", `repos/owner/${name}/actions/jobs`)).total_count > 0
  await vi.waitUntil(hasRun, { timeout: 90_000, interval: 200 })
  return cloneUrl
}

export const forgeSuite = (visit) =>
  real("shows pull requests, issues, CI and releases of a real Gitea", function* () {
    const gitea = yield* Effect.promise(() => sharedGitea())
    const name = `parser-${randomUUID().slice(0, 8)}`
    const cloneUrl = yield* Effect.promise(() => seed(gitea, name))
    const api = (...args) => Effect.promise(() => gitea.api(...args))
    yield* failOneJob({ url: gitea.url, api }, name, ["$ make test", "error: expected 2 records", "exit 2"])
    yield* api("POST", "user/repos", { name: `${name}-other` })
    yield* api("POST", `repos/owner/${name}-other/issues`, { title: "In another repository" })

    yield* visit(yield* cloneAs(gitea, "owner", cloneUrl), async ({ page, main }) => {
      const answers = []
      page.on("requestfinished", (request) => answers.push(request.response().then((response) => response.text())))
      await follow(page, "Forge")
      await see(main, "Accept CRLF")
      await screenshot(page, "pulls")
      await follow(main, /Accept CRLF/)
      await see(main, "reviewer asked for changes.")
      await see(main.locator("strong"), "both")
      await expectFitsNarrow(page)
      await screenshot(page, "pull")
      for (const [tab, text] of [
        ["Checks", "error: expected 2 records"],
        ["Threads", "What about a lone CR?"],
        ["Files", "Splits a text into records"],
      ]) {
        await follow(main.getByRole("navigation", { name: "Pull request" }), tab)
        await see(main, text)
        await screenshot(page, `pull-${tab}`)
      }

      await follow(main, /^CI$/)
      await follow(main, /ci\.yml/)
      await see(main, "Where build failed")
      await screenshot(page, "run")
      await follow(main, "Log")
      await see(main, "Log of job")
      await see(main, "$ make test")

      await follow(main, "Releases")
      await follow(main, /First release/)
      await see(main.locator("em"), "parses")
      await screenshot(page, "release")

      await follow(main, "Files")
      await main.getByLabel("Revision").fill("fix-parser")
      await page.keyboard.press("Enter")
      await follow(main, "src/parser.ts")
      await see(main, "Splits a text into records")

      await follow(main, "Issues")
      await follow(main, /CRLF breaks/)
      await expectInert(page)
      await see(main, "Only a model would read this.")
      await see(main, "& fail.")
      await see(main.getByRole("cell"), "CRLF")
      const links = await main.locator(".markdown a").evaluateAll((all) => all.map(({ href }) => href))
      expect(links).toEqual(["http://other.test/page", "http://other.test/pixel.png"])
      await main.getByText("Deep").waitFor({ state: "attached" })
      await screenshot(page, "issue")
      await main.getByRole("button", { name: "Read it whole" }).click()
      await see(main, "Its last line.")

      await main.getByLabel("Another owner/name").fill(`owner/${name}-other`)
      await page.keyboard.press("Enter")
      await see(main, "In another repository")
      await follow(main, "Releases")
      await see(main, "No releases yet")

      const received = (await Promise.all(answers)).join()
      expect(received).toContain("What about a lone CR?")
      expect(received).not.toContain(gitea.tokens.owner)
    })
  })
