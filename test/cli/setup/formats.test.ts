// A removal gives back the very text from before the insertions, however that was laid out.
import { describe, expect, it } from "@effect/vitest"
import { valueAt } from "../../../src/cli/setup/format.js"
import { jsonc } from "../../../src/cli/setup/jsonc.js"
import { toml } from "../../../src/cli/setup/toml.js"

const value = { command: "vcs-mcp", args: ["a", "b"] }
const withEndings = (texts) => [...texts, ...texts.map((text) => text.replaceAll("\n", "\r\n"))]

describe("JSON with comments", () => {
  // Whatever may stand between two tokens, in every place.
  const gaps = ["", " ", "\n", "\n\n\t", " // a, }\n  ", "/* b, ] */", "\n  /* c */ "]
  const skeletons = [
    "~{~}~",
    '{~"x":1~}',
    '{~"x":1~,~}',
    '{~"a":{~}~}',
    '{"a":{~"b":[~]~}}',
    '{"a":{"b":[~"http://x"~,~]}}',
    '{"a":{"b":[~{}~]},~"x":1}',
    '{"a":1,~"a":{~}~}',
  ]
  const fill = (text) => (text.includes("~") ? gaps.flatMap((gap) => fill(text.replace("~", gap))) : [text])

  it("inserts and removes without a trace", () => {
    for (const before of withEndings([...gaps, "// only this", ...skeletons.flatMap(fill)])) {
      const list = valueAt(jsonc.parse(before), ["a", "b"]) ?? []
      const path = ["a", "b", list.length]
      const { text, shape } = jsonc.insert(before, path, value)
      expect(valueAt(jsonc.parse(text), ["a", "b"]), before).toEqual([...list, value])
      if (before.includes("\r")) expect(text).not.toMatch(/(?<!\r)\n/)
      expect(jsonc.remove(text, path, shape), text).toBe(before)
    }
  })

  it("removes a member from among the user's, and keeps their comments", () => {
    for (const text of ['{"x":1,~"a":2~,~"y":3}', '{~"a":2~,~"y":3}', '{"x":1~,~"a":2~}'].flatMap(fill)) {
      const { a: _, ...others } = jsonc.parse(text)
      const after = jsonc.remove(text, ["a"], { depth: 1 })
      expect({ ...jsonc.parse(after) }, text).toEqual(others)
      expect(after.match(/\/[/*] \w/g)).toEqual(text.match(/\/[/*] \w/g))
    }
  })

  it("indents as the file does", () => {
    expect(jsonc.insert('{\n\t"x": 1 // one\n}\n', ["a", "b"], [1]).text).toBe(
      '{\n\t"x": 1, // one\n\t"a": {\n\t\t"b": [\n\t\t\t1\n\t\t]\n\t}\n}\n',
    )
  })
})

describe("TOML", () => {
  const path = ["mcp_servers", "vcs"]

  it.each(
    withEndings([
      "",
      "\n",
      "# a comment",
      'model = "m"\n\n\n',
      '[mcp_servers]\n[mcp_servers.other]\ncommand = "o" # mine\n',
      'mcp_servers.other.command = "o"\n',
      "mcp_servers = {}\n",
      'mcp_servers = { other = { command = "o" } }\n',
      'text = """\n[mcp_servers.vcs]\n"""\n',
    ]),
  )("inserts and removes without a trace in %j", (before) => {
    const { text, shape } = toml.insert(before, path, value)
    const { mcp_servers, ...others } = toml.parse(before)
    expect(toml.parse(text)).toEqual({ ...others, mcp_servers: { ...mcp_servers, vcs: value } })
    expect(toml.remove(text, path, shape)).toBe(before)
  })

  it("keeps what the user has added after the table", () => {
    const { text, shape } = toml.insert("a = 1\n", path, value)
    expect(toml.remove(`${text}\n# mine\n[b]\nc = 2\n`, path, shape)).toBe("a = 1\n\n# mine\n[b]\nc = 2\n")
  })
})
