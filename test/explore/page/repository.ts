import { Effect } from "effect"
import { split } from "shlex"
import { expect } from "vitest"
import { vcs } from "../../support/commands.js"
import { matrix } from "../../support/matrix.js"
import { real } from "../../support/repos.js"
import { screenshot } from "../support.js"
import { copied, expectFitsNarrow, expectInert, follow, parser, project, see } from "./scene.js"

const activity = (visit, backend) =>
  function* () {
    const box = yield* project(backend)
    const run = async (...args) => expect(await Effect.runPromise(vcs(box, ...args))).toMatchObject({ code: 0 })
    yield* visit(box, async ({ page, main }) => {
      await see(main, "fix-parser")
      await main.getByText("src/limits.ts").click()
      await see(main, "MAX_RECORDS = 10_000")
      await Effect.runPromise(box.write("src/limits.ts", "export const MAX_RECORDS = 50_000\n"))
      await see(main, "MAX_RECORDS = 50_000")

      await Effect.runPromise(box.write("src/parser.ts", parser("  const lines = text.split(/\\r?\\n/, MAX_RECORDS)")))
      await run("commit", "-m", "Limit the records", "src/parser.ts")
      await run("branch", "create", "kept")
      await follow(main, /^create branch kept/)
      const entry = main.locator(".entry")
      await see(entry, "added")
      await run(...split(await copied(page, entry.getByRole("button", { name: "Copy" }))).slice(1))
      await see(main.locator(".timeline"), /^undone$/)
      expect(await Effect.runPromise(box.git("branch", "--list", "kept"))).toBe("")

      await follow(main, /^commit/)
      await page.reload()
      await see(entry.locator(".added"), "MAX_RECORDS)")
      await see(entry, "HEAD")
      await expectFitsNarrow(page)
      await screenshot(page, `activity-${backend}`)

      await run("checkpoint")
      await Effect.runPromise(box.run("rm", "src/limits.ts"))
      await run("checkpoint", "-m", "tidy up")
      await follow(main, /^tidy up/)
      await see(entry, "MAX_RECORDS = 50_000")
      await see(main.locator(".timeline"), "lost work")
    })
  }

const history = (visit, backend) =>
  function* () {
    yield* visit(yield* project(backend), async ({ page, main, open }) => {
      await see(main, "fix-parser")
      await page.keyboard.press("2")
      const rows = main.locator("a.commit")
      await see(rows, "Add the parser")
      expect(await rows.count()).toBe(5)
      expect(await rows.last().innerText()).toContain("v1.0")
      const lanes = await rows.locator("circle").evaluateAll((all) => all.map((dot) => dot.getAttribute("cx")))
      expect(new Set(lanes).size).toBe(2)
      await see(main.getByRole("region", { name: "Stack" }).getByRole("link", { name: "fix-parser" }), "1 commit")
      await expectInert(page)
      await expectFitsNarrow(page)
      await screenshot(page, `log-${backend}`)

      for (const key of ["j", "j", "k", "Enter"]) await page.keyboard.press(key)
      await see(main.locator(".added"), "split(/\\r?\\n/)")
      await page.reload()
      await see(main.locator(".removed"), 'split("\\n")')
      await screenshot(page, `commit-${backend}`)
      await follow(main, "View")
      await follow(main, "Blame")
      await see(main.locator(".blame").filter({ hasText: "split(" }), "Accept CRLF")
      await screenshot(page, `blame-${backend}`)
      for (const _ of [1, 2, 3]) await page.goBack()

      await follow(main, /Describe/)
      await see(main, "The body has it too")
      await see(main, "<b>notes.md")
      await expectInert(page)

      await open("/history/search")
      await see(main, "Type a text")
      await page.keyboard.press("/")
      await page.keyboard.type("number 77\n")
      await see(main, "number 779")
      await screenshot(page, `search-${backend}`)
      await follow(main, /number 777/)
      await see(main.locator(".marked"), "number 777")

      await open("/history/files")
      await see(main, "numbers.txt")
      await screenshot(page, `files-${backend}`)
      await follow(main, "numbers.txt")
      await follow(main, "From line 501")
      await see(main, "number 1000")
      expect(await main.locator(".line").count()).toBe(500)
      expect(await main.getByText("From line").count()).toBe(0)
    })
  }

function* tools(visit) {
  const box = yield* project("git")
  yield* visit(box, async ({ page, main, open }) => {
    await open("/tools")
    await see(main, "repo_merge_base")
    await screenshot(page, "tools")
    await follow(main, /^repo_log/)
    await main.getByLabel("limit").fill("1")
    await main.getByLabel("paths").fill("src\n<b>notes.md")
    await main.getByRole("button", { name: "Run" }).click()
    await see(main, "Accept CRLF")

    const call = page.getByRole("complementary").locator("details[open]")
    const copy = (name) => copied(page, call.getByRole("button", { name }))
    const toolCall = await copy("tool call")
    expect(JSON.parse(toolCall)).toEqual({ name: "repo_log", arguments: { limit: 1, paths: ["src", "<b>notes.md"] } })
    const { stdout } = await Effect.runPromise(vcs(box, ...split(await copy("command")).slice(1), "--json"))
    await page.getByLabel("Indent").uncheck()
    expect(`${await call.locator("pre").textContent()}\n`).toBe(stdout)
    await see(call, `${Buffer.byteLength(stdout) - 1} bytes`)

    for (const subject of ["Describe", "Add the parser"]) {
      await main.getByRole("button", { name: "Show more" }).click()
      await see(main, subject)
    }
    await expectInert(page)
    await expectFitsNarrow(page)
    await screenshot(page, "tool")

    const paste = async (text) => {
      await open("/")
      await see(main, "Uncommitted changes")
      await page.evaluate((text) => navigator.clipboard.writeText(text), text)
      await page.keyboard.press("ControlOrMeta+v")
    }
    await paste('{"type":"tool_use","name":"mcp__vcs__repo_show_file","input":{"path":"src/parser.ts"}}')
    await see(main, "Splits a text into records")
    await paste('repo_tag_delete {"name":"v1.0"}')
    await see(main.getByRole("alert"), "this page only reads")
    await paste('repo_log {"rev":"nowhere"}')
    await see(main.getByRole("alert"), "nowhere")
  })
}

export const repositorySuite = (visit) => {
  for (const backend of ["git", "jj"]) {
    real(`follows an agent's work as it happens, on ${backend}`, activity(visit, backend))
    real(matrix(`shows history, files and search, on ${backend}`, backend === "jj"), history(visit, backend))
  }
  real("runs any read from a form or a pasted call, and shows what a model gets", () => tools(visit))
}
