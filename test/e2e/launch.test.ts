import { spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { version } from "../../src/version.js"
import { finish, vcsBin } from "../support/commands.js"
import { real } from "../support/repos.js"

const install = (box, name) => {
  const dir = join(box.dir, name)
  cpSync(dirname(vcsBin), dir, { recursive: true, filter: (path) => !path.endsWith("/bin/cache") })
  return {
    dir,
    cache: join(dir, "cache"),
    run: (...args) => finish(box, process.execPath, [join(dir, "vcs.js"), ...args]),
  }
}

real("vcs keeps its compiled code, replaces what is damaged, and runs where it can keep none", function* () {
  const box = yield* Sandbox.empty()
  const works = { code: 0, stdout: `${version}\n`, stderr: "" }

  const { cache, run } = install(box, "usual")
  expect(yield* run("--version")).toMatchObject(works)
  const kept = join(cache, readdirSync(cache)[0])
  const { mtimeMs } = statSync(kept)
  expect(yield* run("--version")).toMatchObject(works)
  expect(statSync(kept).mtimeMs).toBe(mtimeMs)

  const whole = readFileSync(kept)
  const overwritten = (byte, start) => Buffer.from(whole).fill(byte, start, start + 4096)
  for (const damaged of [
    Buffer.from("damaged"),
    Buffer.alloc(whole.length),
    whole.subarray(0, whole.length - 4096),
    // The header, which is all that V8 checks, stays intact.
    overwritten(0, 4096),
    overwritten(0xff, 100_000),
  ]) {
    writeFileSync(kept, damaged)
    expect(yield* run("--version")).toMatchObject(works)
    expect(readFileSync(kept).equals(damaged)).toBe(false)
  }

  const blocked = install(box, "blocked")
  writeFileSync(blocked.cache, "")
  expect(yield* blocked.run("--version")).toMatchObject(works)
})

real(
  "the compiled code is one file for all words, and four files whatever builds and versions of Node ran",
  function* () {
    const box = yield* Sandbox.empty()
    const { cache, run } = install(box, "bounded")
    const lines = [["--version"], ["help"], ["log", "-h"], ["nonsense"], ["completions", "zsh"]]
    const runAll = Effect.forEach(lines, (line) => run(...line))
    yield* runAll
    const [own, ...others] = readdirSync(cache)
    expect(others).toEqual([])
    const { mtimeMs } = statSync(join(cache, own))
    yield* runAll
    expect(statSync(join(cache, own)).mtimeMs).toBe(mtimeMs)

    // The last is what a killed run leaves.
    const old = ["vcs-a-v20", "vcs-a-v22", "vcs-b-v20", "vcs-mcp-a-v20", "vcs-mcp-b-v24", `${own}.123`]
    for (const [age, name] of old.entries()) {
      writeFileSync(join(cache, name), "")
      utimesSync(join(cache, name), 1000 - age, 1000 - age)
    }
    const beingWritten = `${own}.456`
    writeFileSync(join(cache, beingWritten), "")
    yield* run("status", "-h")
    expect(readdirSync(cache).sort()).toEqual([own, beingWritten, ...old.slice(0, 3)].sort())
  },
)

real("a server that has warmed up leaves compiled code that the next one accepts", function* () {
  const box = yield* Sandbox.empty()
  const { cache, dir } = install(box, "server")
  const keptAt = Effect.gen(function* () {
    const server = spawn(process.execPath, [join(dir, "vcs-mcp.js")], { cwd: box.dir, env: box.env })
    const closed = once(server, "close")
    yield* Effect.sleep("1500 millis")
    server.stdin.end()
    expect(yield* Effect.promise(() => closed)).toEqual([0, null])
    return statSync(join(cache, readdirSync(cache)[0])).mtimeMs
  })
  expect(yield* keptAt).toBe(yield* keptAt)
})
