// A small project with a merge, a tag, a topic branch and uncommitted edits, and what the suites ask of a page.
import { Effect } from "effect"
import { expect } from "vitest"
import { Sandbox } from "../../../src/testing/index.js"
import { template } from "../../support/template.js"

export const HTML = `<img src="/missing" onerror="window.ran=1"><script>window.ran=1</script><style>*{display:none}</style>`

export const parser = (...middle) =>
  [
    "// Splits a text into records.",
    "export const parse = (text: string): Array<string> => {",
    ...middle,
    '  return lines.filter((line) => line !== "")',
    "}",
    "",
  ].join("\n")

export const project = template((backend) =>
  Effect.gen(function* () {
    const box = yield* Sandbox.git()
    const commit = (message, path, text) =>
      Effect.all([box.write(path, text), box.git("add", "."), box.git("commit", "-qm", message)])
    yield* commit("Add the parser", "src/parser.ts", parser('  const lines = text.split("\\n")'))
    yield* box.git("tag", "v1.0")
    yield* box.git("checkout", "-qb", "docs")
    yield* commit(`Describe ${HTML}\n\nThe body has it too: ${HTML}`, "<b>notes.md", `# Notes\n\n${HTML}\n`)
    yield* box.git("checkout", "-q", "main")
    yield* commit(
      "Count to a thousand",
      "numbers.txt",
      Array.from({ length: 1000 }, (_, n) => `number ${n + 1}\n`).join(""),
    )
    yield* box.git("merge", "-q", "--no-edit", "docs")
    yield* box.git("checkout", "-qb", "fix-parser")
    yield* commit("Accept CRLF", "src/parser.ts", parser("  const lines = text.split(/\\r?\\n/)"))
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    yield* box.write("src/limits.ts", "export const MAX_RECORDS = 10_000\n")
    return box
  }),
)

/** Waits until the text is on show. */
export const see = (where, text) => where.getByText(text).first().waitFor()

export const follow = (where, name) => where.getByRole("link", { name }).first().click()

export const copied = async (page, button) => {
  await page.evaluate(() => navigator.clipboard.writeText(""))
  await button.click()
  const read = () => page.evaluate(() => navigator.clipboard.readText())
  await expect.poll(read, { timeout: 90_000 }).not.toBe("")
  return read()
}

/** The text of `HTML` is on the page, and none of it has become an element or run. */
export const expectInert = async (page) => {
  await see(page.getByRole("main"), HTML)
  expect(await page.locator("body :is(main, aside) :is(img, script, style, iframe, b)").count()).toBe(0)
  expect(await page.evaluate(() => window.ran)).toBeUndefined()
}

export const expectFitsNarrow = async (page) => {
  const size = page.viewportSize()
  await page.setViewportSize({ width: 400, height: 800 })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(400)
  await page.setViewportSize(size)
}
