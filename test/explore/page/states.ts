import { expect } from "vitest"
import { Sandbox } from "../../../src/testing/index.js"
import { finish } from "../../support/commands.js"
import { matrix } from "../../support/matrix.js"
import { real } from "../../support/repos.js"
import { screenshot } from "../support.js"
import { follow, see } from "./scene.js"

const data = (text) => `data ${text.length}\n${text}\n`

const commit = (n, changes = "") =>
  `commit refs/heads/main\ncommitter A <a@example.com> ${1_700_000_000 + n} +0000\n${data(`Commit ${n}`)}${changes}`

export const statesSuite = (visit) => {
  real("says what to do with no commits, no forge, no token and no server", function* () {
    yield* visit(yield* Sandbox.git(), async ({ page, main, open, server }) => {
      await see(main, "No commits yet")
      await see(main, "Edits appear here")
      await screenshot(page, "empty")
      await follow(page, "History")
      await see(main, "vcs commit makes the first")
      await follow(page, "Forge")
      await see(main.getByRole("alert"), "No remote is on a known forge")
      await screenshot(page, "no-forge")
      await open("/nowhere")
      await see(main, "There is no such view")

      await page.goto(server.origin)
      await see(page.getByRole("alert"), "open the one that vcs explore printed")
      expect(await main.innerText()).toBe("")

      await open("/")
      await see(main, "No commits yet")
      await server.stop()
      await see(page.getByRole("alert"), "The server does not answer")
    })
  })

  real(matrix("shows a cut patch with its mark, and goes on in a file after a cut"), function* () {
    const box = yield* Sandbox.git()
    const text = Array.from({ length: 400 }, (_, n) => `line ${n + 1} ${"x".repeat(200)}\r\n`).join("")
    yield* Sandbox.commit(box, { "wide.txt": text }, "Wide")
    yield* visit(box, async ({ main, open }) => {
      await open("/history/commit")
      await see(main, "[truncated: showing")
      await see(main.locator(".notice"), "patch was cut")
      await open("/history/file?path=wide.txt")
      await see(main, "[truncated: showing")
      const next = /\d+/.exec(await main.getByText("From line").innerText())[0]
      expect(
        await main
          .locator(".line")
          .nth(next - 2)
          .innerText(),
      ).toContain("x".repeat(200))
      await follow(main, "From line")
      await see(main, "line 400 ")
      expect(await main.locator(".line").first().innerText()).toMatch(new RegExp(`^${next}\\s+line ${next} `))
    })
  })

  real(matrix("follows the chosen worktree from link to link"), function* () {
    const box = yield* Sandbox.git()
    yield* Sandbox.commit(box, { "a.txt": "a\n" }, "First")
    yield* box.git("worktree", "add", "-q", "-b", "agent", "../other")
    yield* Sandbox.commit(box.at("../other"), { "b.txt": "b\n" }, "Made by the agent")
    yield* visit(box, async ({ page, main }) => {
      await page.getByLabel("Worktree").selectOption({ label: "other (agent)" })
      await see(main, "agent")
      await follow(page, "History")
      await follow(main, /Made by the agent/)
      await page.reload()
      await see(main, "b.txt")
      await see(page.getByRole("complementary"), /"worktree":".*other"/)
    })
  })

  real(matrix("reads a log of 50,000 commits and a diff of 1,000 files a page at a time"), function* () {
    const box = yield* Sandbox.git()
    const code = (n) => `export const value = ${n}\n`.repeat(20)
    const files = Array.from(
      { length: 1000 },
      (_, n) => `M 100644 inline f${String(n).padStart(3, "0")}.ts\n${data(code(n))}`,
    )
    const commits = Array.from({ length: 49_999 }, (_, n) => commit(n + 1))
    yield* finish(box, "git", ["fast-import", "--quiet"], [...commits, commit(50_000, files.join(""))].join(""))
    yield* box.git("reset", "-q", "--hard")

    yield* visit(box, async ({ page, main, open }) => {
      const more = () => main.getByRole("button", { name: "Show more" }).click()
      await open("/history")
      await more()
      await follow(main, /Commit 49850/)
      await see(main, "The commit changes no file")
      await page.goBack()
      await see(main, "Commit 49801")
      expect(await main.locator("a.commit").count()).toBe(200)
      expect(await page.evaluate(() => scrollY)).toBeGreaterThan(1000)

      await follow(main, /Commit 50000/)
      await see(main, "1,000 files")
      await more()
      await see(main, "f079.ts")
      expect(await main.locator("details").count()).toBe(80)
      await main.getByLabel("File or directory").fill("f999.ts")
      await page.keyboard.press("Enter")
      await see(main, "value = 999")
    })
  })
}
