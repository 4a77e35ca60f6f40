import { chmodSync, existsSync, rmSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { NodeContext } from "@effect/platform-node"
import { it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Hardened from "../../src/hardened/Hardened.js"
import * as Feedback from "../../src/process/Feedback.js"
import * as Runner from "../../src/process/Runner.js"
import { Sandbox } from "../../src/testing/index.js"

export const real = (name, body) =>
  it.scopedLive(name, () =>
    Effect.gen(body).pipe(
      Feedback.onNotice(() => Effect.void),
      Effect.provide(NodeContext.layer),
    ),
  )

export const sh = (box, script) => box.run("sh", "-ec", script)

/** Writes a program that leaves the sandbox's marker, a harmless empty file, and then runs `tail`. */
export const plant = (box, path, tail = "") =>
  Effect.gen(function* () {
    const file = box.at(path).dir
    yield* box.write(file, `#!/bin/sh\n: >> '${marker(box)}'\n${tail}\n`)
    chmodSync(file, 0o755)
    return file
  })

/** Lays hooks out as husky does: an ignored stub for each event, which runs the script above it, if there is one. */
export const husky = (box) =>
  sh(
    box,
    `mkdir -p .husky/_; git config core.hooksPath .husky/_; cd .husky/_; echo '*' > .gitignore
     echo 'own="\${0%/*}/../\${0##*/}"; [ ! -f "$own" ] || sh -e "$own" "$@"' > h
     for event in pre-commit commit-msg pre-push post-checkout; do
       printf '%s\\n' '#!/usr/bin/env sh' '. "$(dirname "$0")/h"' > $event; chmod +x $event
     done`,
  )

export const marker = (box) => join(box.home, "../marker")

/** Whether a planted program has run since the last look. */
export const fired = (box) => {
  const found = existsSync(marker(box))
  rmSync(marker(box), { force: true })
  return found
}

/** A repository with one commit of `a.txt`. */
export const repository = (options) =>
  Effect.tap(Sandbox.git(options), (box) => sh(box, "seq 9 > a.txt; git add a.txt; git commit -qm first"))

/** The sandbox's programs behind the profile. `started` lists each invocation that the plain runner completed. */
export const harden = (box, trust) =>
  Effect.gen(function* () {
    const plain = yield* Effect.provide(Runner.Runner, box.layer)
    const started = []
    const run = (invocation) => Effect.tap(plain.run(invocation), () => void started.push(invocation))
    const runner = yield* Hardened.wrap({ ...plain, run }, trust)
    const call =
      (program) =>
      (...args) =>
        Effect.map(runner.run({ program, args, cwd: box.dir }), ({ stdout }) => stdout.replace(/\n$/, ""))
    return { runner, started, git: call("git"), jj: call("jj"), layer: Layer.succeed(Runner.Runner, runner) }
  })

export const noticesOf = (effect) => Effect.map(Feedback.collectNotices(effect), ({ notices }) => notices)

/** A loopback server that asks for a password and accepts none. `seen` collects what it was offered. */
export const challenger = Effect.acquireRelease(
  Effect.async((resume) => {
    const seen = []
    const server = createServer((request, response) => {
      const offered = request.headers.authorization?.replace("Basic ", "")
      if (offered) seen.push(atob(offered))
      response.writeHead(401, { "WWW-Authenticate": "Basic", Connection: "close" }).end()
    })
    server.listen(0, "127.0.0.1", () =>
      resume(Effect.succeed({ server, seen, host: `127.0.0.1:${server.address().port}` })),
    )
  }),
  ({ server }) => Effect.sync(() => server.close()),
)

/** A scan is not kept when it falls in the same clock tick as a write to one of its files. */
export const settle = Effect.sleep("30 millis")
