// Status from git's file monitor, against a git that looks at every file.
import * as fs from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Repo from "../../../src/repo/Repo.js"
import { commandOf, full, hasProc, processesIn, random } from "../../faults/support.js"
import { harden, real, repository, sh } from "../../hardened/support.js"
import { hasTools, toolsPath } from "../../support/tools.js"

const setUp = (script) =>
  Effect.gen(function* () {
    const box = yield* repository({ env: { PATH: toolsPath } })
    yield* sh(
      box,
      "for d in a b a/c; do mkdir $d; echo 1 >$d/x; echo 2 >$d/y.log; done; git add .; git commit -qm more",
    )
    yield* sh(box, script)
    const { layer, started } = yield* harden(box)
    const usedMonitor = () =>
      started.findLast(({ args }) => args.includes("status")).args.includes("core.fsmonitor=true")
    return { box, usedMonitor, open: Effect.provide(Repo.make(box.dir), layer) }
  })

const plainGit = (box, ...args) => box.git("-c", "core.fsmonitor=false", "--no-optional-locks", ...args)
const pathsOf = (repo) => Effect.map(repo.status(), (entries) => entries.map(({ path }) => path))
const daemons = (box) => processesIn(box).filter((pid) => commandOf(pid).includes("fsmonitor--daemon"))

describe.skipIf(!hasTools || !hasProc)("the file monitor", () => {
  real("has each finished edit in the next answer, and leaves the index, the config and no process", function* () {
    const { box, open, usedMonitor } = yield* setUp("git config core.fsmonitor true")
    const next = random()
    const pick = (list) => list[Math.floor(next() * list.length)]
    const dir = () => join(box.dir, pick([".", "a", "b", "a/c", "new", "new/deep/er"]))
    const file = () => join(dir(), pick(["x", "y.log", "z"]))
    const write = (path, text) => {
      fs.mkdirSync(dirname(path), { recursive: true })
      fs.writeFileSync(path, text)
    }
    const rule = () => pick(["", "*.log\n", "z\n", "new/\n", "*.log\n!y.log\n", "deep\n"])
    const edits = [
      () => write(file(), pick(["1\n", "2\n", "3\n"])),
      () => write(file(), pick(["1\n", "2\n", "3\n"])),
      () => fs.rmSync(file(), { force: true }),
      () => fs.rmSync(join(dir(), "c"), { force: true, recursive: true }),
      () => fs.renameSync(file(), file()),
      () => fs.renameSync(join(dir(), pick(["a", "b", "new"])), join(dir(), pick(["a", "b", "new", "c"]))),
      () => fs.chmodSync(file(), pick([0o644, 0o755])),
      () => write(join(dir(), ".gitignore"), rule()),
      () => write(join(box.dir, ".git/info/exclude"), rule()),
      () => write(join(box.home, ".config/git/ignore"), rule()),
    ]
    const stored = () => ["index", "config"].map((name) => fs.readFileSync(join(box.dir, ".git", name)))

    let monitored = 0
    const rounds = full ? 3000 : 120
    yield* Effect.gen(function* () {
      const repo = yield* open
      for (let round = 0; round < rounds; round++) {
        if (round % 40 === 39) yield* plainGit(box, "add", "--all")
        // An edit of something that is not there fails, and changes nothing.
        for (let n = pick([1, 1, 4]); n > 0; n--) yield* Effect.ignore(Effect.try(pick(edits)))
        const before = stored()
        const { entries } = yield* repo.git.status({ monitor: true })
        monitored += Number(usedMonitor())
        expect(stored()).toEqual(before)
        expect(entries, `round ${round}`).toEqual((yield* repo.git.status()).entries)
      }
      expect(daemons(box)).toHaveLength(1)
    }).pipe(Effect.scoped)
    expect(monitored).toBeGreaterThan(rounds * 0.9)
    expect(daemons(box)).toEqual([])
  })

  real("starts no daemon that outlives us when ours has ended", function* () {
    const { box, open, usedMonitor } = yield* setUp("git config core.fsmonitor true")
    const repo = yield* open
    yield* Effect.repeatN(repo.snapshot, 1)
    yield* box.git("fsmonitor--daemon", "stop")
    yield* box.write("a/x", "edited\n")
    expect([yield* pathsOf(repo), usedMonitor(), daemons(box)]).toEqual([["a/x"], true, []])
  })

  real("stays off unless asked for, since it would miss an edit through a hard link", function* () {
    const { box, open, usedMonitor } = yield* setUp("ln a/x ../link")
    const repo = yield* open
    yield* Effect.repeatN(repo.snapshot, 2)
    yield* sh(box, "echo edited >>../link")
    expect([yield* pathsOf(repo), usedMonitor(), daemons(box)]).toEqual([["a/x"], false, []])
  })
})
