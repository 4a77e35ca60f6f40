import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect } from "vitest"
import { Sandbox } from "../src/testing/index.js"
import { live } from "./support/layouts.js"
import { projectRoot } from "./support/tools.js"

live("the layer check names each import that points up or sideways, and each cycle", function* () {
  const box = yield* Sandbox.empty()
  const files = {
    "cli/down.ts": 'import { a } from "../process/a.js"\nimport "../version.js"',
    "repo/branches/down.ts": 'import { a } from "../git/backend.js"',
    "git/up.ts": 'import type {\n  Repo,\n} from "../repo/Repo.js"',
    "git/lazy.ts": 'const load = () => import("../jj/Jj.js")',
    "forge/sideways.ts": 'export * from "../repo/Repo.js"',
    "cli/sdk.ts": 'import { Server } from "@modelcontextprotocol/sdk/server/index.js"',
    "diff/a.ts": 'import "./b.js"',
    "diff/b.ts": 'import "./a.js"',
    "unknown/a.ts": "",
  }
  for (const [path, source] of Object.entries(files)) yield* box.write(path, source)
  const script = join(projectRoot, "scripts/layers.mjs")
  const { status, stderr } = spawnSync(process.execPath, [script, box.dir], { encoding: "utf8" })
  expect(status).toBe(1)
  expect(stderr.trimEnd().split("\n").sort()).toEqual([
    "A cycle: diff/a.ts > diff/b.ts > diff/a.ts.",
    "cli/sdk.ts imports @modelcontextprotocol/sdk/server/index.js, which only mcp/ may.",
    "forge/sideways.ts imports repo/Repo.ts, which is not below forge/.",
    "git/lazy.ts imports jj/Jj.ts, which is not below git/.",
    "git/up.ts imports repo/Repo.ts, which is not below git/.",
    "unknown/a.ts is in no layer; add unknown to scripts/layers.mjs.",
  ])
})
