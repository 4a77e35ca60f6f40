import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { expect } from "vitest"
import { Sandbox } from "../src/testing/index.js"
import { live } from "./support/layouts.js"
import { projectRoot } from "./support/tools.js"

live(
  "the layer check names each import that points up or sideways, each cycle, and each write outside a transaction",
  function* () {
    const box = yield* Sandbox.empty()
    const files = {
      "cli/down.ts": 'import { a } from "../process/a.js"\nimport "../version.js"',
      "repo/branches/down.ts": 'import { a } from "../git/context.js"\nimport "../compare/graph.js"\nimport "./git.js"',
      "repo/git/backend.ts": 'import { a } from "../pull/git.js"',
      "repo/git/up.ts": 'import { a } from "../tags/git.js"',
      "repo/remotes/up.ts": 'import type { A } from "../pull/pull.js"',
      "repo/remotes/sideways.ts": 'import { a } from "../stack/read.js"',
      "repo/pull/barrel.ts": 'import type * as Model from "../model.js"',
      "repo/unknown/a.ts": "",
      "git/up.ts": 'import type {\n  Repo,\n} from "../repo/Repo.js"',
      "git/lazy.ts": 'const load = () => import("../jj/Jj.js")',
      "git/plumbing/up.ts": 'import { log } from "../client/log.js"',
      "mcp/spawn.ts": 'import { spawn } from "node:child_process"',
      "forge/sideways.ts": 'export * from "../repo/Repo.js"',
      "cli/sdk.ts": 'import { Server } from "@modelcontextprotocol/sdk/server/index.js"',
      "diff/a.ts": 'import "./b.js"',
      "diff/b.ts": 'import "./a.js"',
      "unknown/a.ts": "",
      "repo/tags/reads.ts": "tx.run({}, fs.readFile(a), fs.lstatSync(b))",
      "repo/tags/disk.ts":
        'import {\n  statSync,\n  rmSync,\n} from "node:fs"\nfs.writeFileString(a, b)\nfs.mkdirSync(c)',
      "repo/tags/argv.ts": 'import { writableFolder } from "../folder.js"\ngit.run({ args: ["tag", "-d", name] })',
      "repo/transaction/apply.ts": "fs.rmSync(a)",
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
      "git/plumbing/up.ts imports git/client/log.ts: the client stands on the plumbing.",
      "git/up.ts imports repo/Repo.ts, which is not below git/.",
      "mcp/spawn.ts imports node:child_process; use the Runner service.",
      "repo/git/up.ts imports repo/tags/git.ts: tags is not below shared.",
      "repo/pull/barrel.ts imports repo/model.ts: assembly is not below pull.",
      "repo/remotes/sideways.ts imports repo/stack/read.ts: stack is not below remotes.",
      "repo/remotes/up.ts imports repo/pull/pull.ts: pull is not below remotes.",
      "repo/tags/argv.ts uses git.run outside a transaction.",
      "repo/tags/argv.ts uses writableFolder outside a transaction.",
      "repo/tags/disk.ts imports node:fs; use the Files service.",
      "repo/tags/disk.ts uses fs.mkdirSync outside a transaction.",
      "repo/tags/disk.ts uses fs.writeFileString outside a transaction.",
      "repo/unknown/a.ts is in no row of topics; add unknown to scripts/layers.mjs.",
      "unknown/a.ts is in no layer; add unknown to scripts/layers.mjs.",
    ])
  },
)
