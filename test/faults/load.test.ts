import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Option } from "effect"
import { overMcp } from "../support/commands.js"
import { commitFiles, eventually, layouts, live } from "../support/layouts.js"
import { matrix } from "../support/matrix.js"
import { issueServer, project } from "./forge.js"
import { childrenOf, commandOf, full, hasProc, litter, processesIn, random } from "./support.js"

const AT_ONCE = 32
// The 16 reads that run at once, the commands of the runner's 16 slots beside their streams, and git's kept reader.
const MOST_CHILDREN = 34
const sizes = full ? { git: 10_000, jj: 10_000 } : { git: 200, jj: 64 }
const WRITE_SHARE = full ? 0.02 : 0.1
const FILES = 20
const textOf = (n) => `file ${n}\n`.repeat(n + 1)

/** Each kind of call checks its own answer. `n` is the call's number, and `k` picks one of the fixed files. */
const calls = ({ answer, call }, box, base, made) => [
  function* (_, k) {
    expect(yield* answer("repo_show_file", { path: `fixed/${k}` })).toEqual({ text: textOf(k), isError: false })
  },
  function* (n) {
    const missing = yield* answer("repo_show_file", { path: `missing-${n}` })
    expect(missing).toEqual({ isError: true, text: expect.stringContaining(`missing-${n}`) })
  },
  function* (_, k) {
    expect((yield* call("repo_log", { paths: [`fixed/${k}`] })).items).toMatchObject([{ subject: "base" }])
  },
  function* (_, k) {
    const { items } = yield* call("repo_annotate", { path: `fixed/${k}`, rev: base })
    expect(items).toHaveLength(1)
    expect(JSON.stringify(items)).toContain(`file ${k}`)
  },
  function* () {
    const { items } = yield* call("repo_status", { paths: ["edited", "fixed"] })
    expect(items).toMatchObject([{ path: "edited", kind: "modified" }])
  },
  function* () {
    const { items } = yield* call("repo_diff", { paths: ["edited", "untracked"] })
    expect(items.map(({ patch }) => patch.split("\n").at(-2))).toEqual(["+after", "+new"])
  },
  function* () {
    expect(yield* call("repo_snapshot")).toMatchObject({ branch: "main", dirty: true, operation: null })
  },
  function* (n) {
    const issue = yield* call("forge_issue_view", { ...project, number: n + 1 })
    expect(issue).toMatchObject({ number: n + 1, body: `Body ${n + 1}` })
  },
  function* (_, k) {
    const { items } = yield* call("forge_issue_list", { ...project, offset: k * 10, limit: 2 })
    expect(items.map(({ number }) => number)).toEqual([1500 - k * 10, 1499 - k * 10])
  },
  function* (n, k) {
    if (k % 2 === 0) {
      expect(yield* call("repo_create_branch", { name: `b${n}`, rev: base })).toMatchObject({ name: `b${n}`, id: base })
      return void made.branches.push(`b${n}`)
    }
    const path = `made/${n}`
    yield* Effect.uninterruptible(Effect.map(box.write(path, `${n}\n`), () => made.files.push(n)))
    expect(yield* call("repo_commit", { paths: [path], message: path })).toMatchObject({ paths: [path] })
    made.commits.push(path)
  },
]

/** On a busy machine a write can queue for minutes, which is no fault. */
const patient = (server) => {
  const answer = (tool, args) => server.answer(tool, args, { timeout: 3_600_000 })
  const parse = ({ text, isError }) => (isError ? Effect.dieMessage(text) : Effect.succeed(JSON.parse(text)))
  return { answer, call: (tool, args) => Effect.flatMap(answer(tool, args), parse) }
}

const residentMb = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024
const descriptors = (pid) => readdirSync(`/proc/${pid}/fd`).length
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

describe.skipIf(!hasProc).each(layouts.slice(0, 2))(matrix("a server on $name"), ({ backend, make }) => {
  live(
    `answers ${sizes[backend]} mixed calls rightly, some of them cancelled, and leaves nothing behind`,
    function* () {
      const [box, forge] = [yield* make, yield* issueServer()]
      const fixed = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`fixed/${n}`, textOf(n)]))
      yield* commitFiles(box, backend, { ...fixed, edited: "before\n" })
      yield* Effect.all([box.write("edited", "after\n"), box.write("untracked", "new\n")])
      const base = yield* box.git("rev-parse", "main")
      const TMPDIR = join(box.dir, "../tmp")
      mkdirSync(TMPDIR)
      const server = yield* overMcp(
        { ...box, env: { ...box.env, ...forge.env, TMPDIR } },
        "--allow-write",
        "--timeout",
        "0",
      )
      const made = { branches: [], files: [], commits: [] }
      const kinds = calls(patient(server), box, base, made)

      const quiet = Effect.gen(function* () {
        // A write queues behind those that are still being taken back.
        yield* server.answer("repo_delete_branch", { name: "none" })
        const isKept = (pid) => pid === server.pid || /cat-file/.test(commandOf(pid))
        yield* Effect.ignore(eventually(() => processesIn(box).every(isKept) && litter(box).length === 0))
        expect(
          processesIn(box)
            .filter((pid) => !isKept(pid))
            .map(commandOf),
        ).toEqual([])
        expect(litter(box)).toEqual([])
        forge.server.closeAllConnections()
      })
      for (const [index, kind] of kinds.entries()) yield* Effect.gen(() => kind(sizes[backend] + index, 1))
      const atRest = descriptors(server.pid)

      const [memory, seen] = [[], { children: 0, cancelled: 0, typicalMillis: 50 }]
      const watching = Effect.sync(() => {
        seen.children = Math.max(seen.children, childrenOf(server.pid).length)
      })
      yield* Effect.forkScoped(Effect.forever(Effect.delay(watching, "10 millis")))
      const next = random()
      const plan = Array.from({ length: sizes[backend] }, () => ({
        // Writes run one at a time. With more of them, all 32 calls would soon be writes that wait.
        kind: next() < WRITE_SHARE ? kinds.at(-1) : kinds[Math.floor(next() * (kinds.length - 1))],
        k: Math.floor(next() * FILES),
        // As a share of a call's usual time, so that it falls at any stage on a machine of any speed.
        cancelAt: next() < 0.25 ? next() ** 2 : Number.POSITIVE_INFINITY,
      }))
      yield* Effect.forEach(
        plan,
        ({ kind, k, cancelAt }, n) =>
          Effect.gen(function* () {
            const started = performance.now()
            const ended = yield* Effect.timeoutOption(
              Effect.gen(() => kind(n, k)),
              cancelAt * seen.typicalMillis,
            )
            if (Option.isNone(ended)) seen.cancelled++
            else seen.typicalMillis += (performance.now() - started - seen.typicalMillis) / 10
            memory.push(residentMb(server.pid))
          }),
        { concurrency: AT_ONCE, discard: true },
      )

      yield* quiet
      yield* Effect.ignore(eventually(() => descriptors(server.pid) <= atRest))
      expect(descriptors(server.pid)).toBeLessThanOrEqual(atRest)
      expect(seen.cancelled).toBeGreaterThan(0)
      expect(seen.children).toBeGreaterThan(1)
      expect(seen.children).toBeLessThanOrEqual(MOST_CHILDREN)
      expect(server.stderr()).toBe("")

      yield* box.git("fsck", "--no-dangling")
      const lines = (...args) => Effect.map(box.git(...args), (text) => text.split("\n"))
      expect(yield* lines("log", "--format=%s", "main")).toEqual(expect.arrayContaining(made.commits))
      expect(yield* lines("branch", "--format=%(refname:short)")).toEqual(expect.arrayContaining(made.branches))
      for (const n of made.files) expect(yield* box.read(`made/${n}`)).toBe(`${n}\n`)

      yield* Effect.promise(() => server.client.close())
      yield* eventually(() => processesIn(box).length === 0)
      if (!full) return
      const fifths = [0, 1, 2, 3, 4].map((n) =>
        Math.round(median(memory.slice((n * memory.length) / 5, ((n + 1) * memory.length) / 5))),
      )
      console.log(backend, { cancelled: seen.cancelled, children: seen.children, residentMbByFifth: fifths })
      expect(fifths[4]).toBeLessThan(fifths[2] * 1.2)
    },
    3_600_000,
  )
})
