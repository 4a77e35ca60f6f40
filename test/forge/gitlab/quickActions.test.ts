import { HtmlRenderer, Parser } from "commonmark"
import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import { escapeQuickActions } from "../../../src/forge/gitlab/quickActions.js"
import {
  change,
  diffRefs,
  diffs,
  issue,
  MR,
  mergeRequest,
  note,
  play,
  post,
  pushed,
  put,
  readMr,
  readProject,
  version,
  viewer,
} from "./script.js"

// Two models of lib/gitlab/quick_actions/extractor.rb, which has changed its way of finding code.
const COMMAND = /^\/(merge|close|label)( [^\n]*|\s*)$/im
const byMarkdown = (text) => {
  const lines = text.split("\n")
  const found = []
  for (let block = new Parser().parse(text).firstChild; block !== null; block = block.next) {
    const [[from], [to]] = block.sourcepos
    if (block.type === "paragraph") found.push(...lines.slice(from - 1, to).filter((line) => COMMAND.test(line)))
  }
  return found
}
const byPattern = (text) => {
  const skipped = [/^```.+?\n```$/, /`.+?`/, /^<[^>]+>\n.+?\n<\/[^>]+>$/, /^>>>.+?\n>>>$/]
  const pattern = new RegExp([...skipped, COMMAND].map(({ source }) => source).join("|"), "gims")
  return (text.match(pattern) ?? []).filter((match) => match.startsWith("/"))
}
const commands = (text) => [byMarkdown, byPattern].flatMap((find) => find(text.replaceAll("\r", "").trim()))
const render = (text) => new HtmlRenderer().render(new Parser().parse(text))

const actions = ["/merge", "/CLOSE", "/label ~bug", "/merge\t"]
const markdown = [
  "",
  "text",
  "`code`",
  "`",
  "a `` b",
  "```",
  "```sh",
  "````",
  "~~~",
  " ```",
  "   ```",
  "\tx",
  "# h",
  "> q",
  "- item",
  "1. item",
  "- ```",
  "  ```",
]
const treacherous = [
  "\r/merge",
  "/mer\rge",
  "```\r",
  "``` `",
  "    ```",
  "> ```",
  "<div>",
  "</div>",
  "<!--",
  "-->",
  ">>>",
  "---",
  "$$",
]
const bodies = (lines) =>
  fc
    .array(fc.constantFrom(...actions, "```", ...lines), { maxLength: 14, size: "max" })
    .map((lines) => lines.join("\n"))
const seeded = { seed: 17, numRuns: 5000 }

describe("escaping quick actions", () => {
  it.each([
    ["/merge", "\\/merge"],
    ["Done.\r\n/Close now\r\n", "Done.\r\n /Close now\r\n"],
    ["a\n\r/mer\rge", "a\n \r/mer\rge"],
    ["~~~\n/merge\n\tx\n~~~", " ~~~\n /merge\n \tx\n~~~"],
    ["<div>\n```\n\n/merge\n```", "<div>\n ```\n\n /merge\n```"],
    ["- a\n  ```\n/merge", "- a\n  ```\n /merge"],
  ])("sends %j as %j", (body, sent) => {
    expect(commands(body)).not.toEqual([])
    expect(escapeQuickActions(body)).toBe(sent)
  })

  it.each([
    "Use `/merge`, or a /close.\n/usr/bin/env\n// note\n/* c */\n> /merge\n    /merge",
    "Run `it`:\n```sh\n/merge\n```\nand\n```\n/close\n```",
    "```\r\n/merge\r\n```\r\n",
  ])("leaves %j as it is", (body) => expect(escapeQuickActions(body)).toBe(body))

  it("leaves no command for either kind of extractor, and is idempotent", () => {
    fc.assert(
      fc.property(bodies([...markdown, ...treacherous]), (body) => {
        const sent = escapeQuickActions(body)
        expect(commands(sent)).toEqual([])
        expect(escapeQuickActions(sent)).toBe(sent)
      }),
      seeded,
    )
  })

  it("renders as it did, code blocks included", () => {
    fc.assert(
      fc.property(bodies(markdown), (body) => {
        expect(render(escapeQuickActions(body))).toBe(render(body))
      }),
      seeded,
    )
  })

  const [body, sent] = ["ok\n/merge", "ok\n /merge"]
  const position = { position_type: "text", ...diffRefs, old_path: "a.txt", new_path: "a.txt", new_line: 5 }
  it.each([
    [
      "issues.create",
      (forge) => forge.issues.create({ title: "x", body }),
      [post("~/issues", { title: "x", description: sent }, issue())],
    ],
    ["issues.edit", (forge) => forge.issues.edit(7, { body }), [put("~/issues/7", { description: sent }, issue())]],
    [
      "issues.comment",
      (forge) => forge.issues.comment(7, body),
      [readProject(), post("~/issues/7/notes", { body: sent }, note())],
    ],
    [
      "pulls.create",
      (forge) => forge.pulls.create({ title: "x", body, source: "fix/it" }),
      [
        readProject(),
        pushed,
        post(
          "~/merge_requests",
          { title: "x", description: sent, source_branch: "fix/it", target_branch: "main", target_project_id: 5 },
          mergeRequest(),
        ),
      ],
    ],
    [
      "pulls.edit",
      (forge) => forge.pulls.edit(7, { body }),
      [readMr(), put(MR, { description: sent }, mergeRequest())],
    ],
    [
      "pulls.comment",
      (forge) => forge.pulls.comment(7, body),
      [readProject(), post(`${MR}/notes`, { body: sent }, note())],
    ],
    [
      "pulls.review",
      (forge) => forge.pulls.review(7, { kind: "comment", body, comments: [{ path: "a.txt", line: 5, body }] }),
      [
        viewer,
        readMr(),
        version(),
        diffs([change()]),
        post(`${MR}/notes`, { body: sent }, note()),
        post(`${MR}/discussions`, { body: sent, position }),
      ],
    ],
    [
      "threads.reply",
      (forge) => forge.threads.reply(7, "d1", body),
      [readMr(), post(`${MR}/discussions/d1/notes`, { body: sent }, note())],
    ],
  ])("%s escapes its body and says so", async (_, call, script) => {
    expect(await play(script, call)).toMatchObject({ value: {}, notices: [expect.stringContaining("quick action")] })
  })
})
