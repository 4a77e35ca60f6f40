import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "@effect/vitest"
import { Sandbox } from "../../src/testing/index.js"
import { gitWith, live } from "../support/layouts.js"
import { projectRoot } from "../support/tools.js"
import { split, vcs } from "./support.js"

const skill = readFileSync(join(projectRoot, "skills/vcs/SKILL.md"), "utf8")

live("every command in the agent skill runs, or stops only for want of a forge or a conflict", function* () {
  const box = yield* gitWith({ "src/parser.ts": "", "notes.md": "" })
  yield* Sandbox.remote(box)
  yield* box.write("src/parser.ts", "edited\n")
  yield* box.write("test/parser.test.ts", "new\n")
  const lines = skill.match(/(?<=^vcs )[^#\n]+/gm)
  expect(lines.length).toBeGreaterThan(15)
  for (const line of lines) {
    const { code, stderr } = yield* vcs(box, ...split(line))
    if (/^(pr|ci|thread) /.test(line)) expect(stderr, line).toContain("No remote is on a known forge")
    else if (/^(conflict show|continue)/.test(line)) expect(stderr, line).toMatch(/is not conflicted|in progress/)
    else expect(code, `${line}: ${stderr}`).toBe(0)
  }
})
