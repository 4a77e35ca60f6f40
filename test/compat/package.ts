// The built package, reached only as its users reach it.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createRequire } from "node:module"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { NodeContext } from "@effect/platform-node"
import { it } from "@effect/vitest"
import { Effect } from "effect"
import { projectRoot } from "../support/tools.js"

export const entryPoint = (subpath) => import(createRequire(import.meta.url).resolve(`vcs-toolkit${subpath.slice(1)}`))

export const { Sandbox } = await entryPoint("./testing")

export const live = (name, body) => it.scopedLive(name, () => Effect.provide(Effect.gen(body), NodeContext.layer))

const start = ({ dir, env }, line) =>
  spawn(process.execPath, [join(projectRoot, "dist/bin/vcs.js"), ...line.split(" ")], { cwd: dir, env })

export const vcs = (box, line) =>
  Effect.promise(async () => {
    const child = start(box, line)
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")])
    return { stdout, stderr, code }
  })
