import { readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import { hasTools, projectRoot } from "../support/tools.js"
import { entryPoint, live, Sandbox } from "./package.js"
import release from "./release.json"
import { accepted, listTools, readHelp, required } from "./surface.mjs"

const missing = (wanted, present) => wanted.filter((each) => !present.includes(each))

it.each(Object.entries(release.modules))("%s keeps its exports", async (subpath, { values }) => {
  expect(missing(values.split(" "), Object.keys(await entryPoint(subpath)))).toEqual([])
})

it("the package keeps its commands and its extension", () => {
  expect(JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"))).toMatchObject({
    bin: { vcs: "dist/bin/vcs.js", "vcs-mcp": "dist/bin/vcs-mcp.js" },
    pi: { extensions: ["./dist/extension/index.js"] },
    omp: { extensions: ["./dist/extension/index.js"] },
  })
})

// Only a jj repository is offered every tool.
describe.skipIf(!hasTools)("the server", () => {
  const lister = Effect.gen(function* () {
    const { dir } = yield* Sandbox.jj()
    const { createMcpServer } = yield* Effect.promise(() => entryPoint("./mcp"))
    return (settings) => Effect.promise(() => listTools(createMcpServer, { repo: dir, ...settings }))
  })
  const names = (tools) => tools.map(({ name }) => name)

  live("keeps each tool, its arguments and its power", function* () {
    const list = yield* lister
    const tools = yield* list({ allowWrite: true })
    const ungated = names(yield* list({}))
    expect(missing(Object.keys(release.tools), names(tools))).toEqual([])
    for (const [name, before] of Object.entries(release.tools)) {
      const { inputSchema, annotations } = tools.find((tool) => tool.name === name)
      // What a new, optional argument requires of its own fields binds no earlier caller.
      const binds = (path) => before.accepts.includes(`${path.replace(/\.[^.]+$/, "")}: object`) || !/.\./.test(path)
      expect.soft(missing(before.accepts, accepted(inputSchema)), `${name} lost`).toEqual([])
      expect.soft(missing(required(inputSchema).filter(binds), before.required), `${name} requires`).toEqual([])
      const access = annotations.readOnlyHint ? "read" : annotations.destructiveHint === false ? "write" : "destructive"
      // A stricter hint gives a write no new power.
      expect.soft(before.access === "write" ? ["write", "destructive"] : [before.access], name).toContain(access)
      expect.soft(ungated.includes(name), name).toBe(before.access === "read")
    }
  })

  live("keeps each toolset's tools, and lists the released core first and in its order", function* () {
    const list = yield* lister
    for (const [toolset, before] of Object.entries(release.toolsets)) {
      const now = names(yield* list({ allowWrite: true, toolsets: [toolset] }))
      expect.soft(missing(before, now), toolset).toEqual([])
      if (toolset === "core") expect(now.slice(0, before.length)).toEqual(before)
    }
  })
})

it.concurrent.each(Object.entries(release.commands))("%s keeps its arguments and flags", async (command, before) => {
  const { usage, flags } = await readHelp(projectRoot, command)
  expect(missing([...before.flags, ...(before.common ? release.commonFlags : [])], flags)).toEqual([])
  const isFlag = (slot) => slot.startsWith("--")
  const isRequired = (slot) => !slot.startsWith("[")
  const positionals = (slots) => slots.filter((slot) => !isFlag(slot)).map((slot) => slot.replace(/[[\]]/g, ""))
  const released = positionals(before.usage)
  expect(positionals(usage).slice(0, released.length)).toEqual(released)
  expect(missing(usage.filter(isRequired), before.usage)).toEqual([])
})
