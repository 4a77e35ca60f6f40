// The library against other libraries, and against the programs that it runs.
import assert from "node:assert/strict"
import fs from "node:fs"
import { join } from "node:path"
import { NodeContext } from "@effect/platform-node"
import { Effect, Exit, Scope, Stream } from "effect"
import * as Repo from "vcs-toolkit/Repo"
import * as Runner from "vcs-toolkit/Runner"
import { faster, race, within } from "./measure.mjs"
import * as repositories from "./repositories.mjs"
import { bare, peer } from "./setup.mjs"

const { BLAMED, contentOf, DIFF_FILES, EDITED, pathOf, subjectOf, UNTRACKED } = repositories
const CHANGED = EDITED + UNTRACKED

export const open = (dir, wrap = (runner) => runner) =>
  Effect.gen(function* () {
    const scope = yield* Scope.make()
    const runner = wrap(yield* Runner.make())
    const repo = yield* Repo.make(dir).pipe(Effect.provideService(Runner.Runner, runner), Scope.extend(scope))
    return { repo, close: () => Effect.runPromise(Scope.close(scope, Exit.void)) }
  }).pipe(Effect.provide(NodeContext.layer), Effect.runPromise)

/** Opens the repository anew for each round, so that no kept process helps. */
const ours = (dir, work, check) => {
  let opened
  return {
    before: async () => {
      opened = await open(dir)
    },
    run: () => Effect.runPromise(work(opened.repo)),
    check,
    after: () => opened.close(),
  }
}

export const all = (stream) => Effect.map(Stream.runCollect(stream), (chunk) => [...chunk])
const count = (pattern, expected) => (output) => assert.equal(String(output).match(pattern).length, expected)

export const reads = async () => {
  const dir = repositories.usual()
  const rev = String(await bare("git", ["rev-parse", "HEAD~2500"], { cwd: dir })).trim()
  const files = Array.from({ length: 200 }, (_, n) => 1 + n * 25)
  const expected = files.map((file) => contentOf(file, file < 2500))
  const check = (contents) =>
    assert.deepEqual(
      contents.map((content) => Buffer.from(content).toString()),
      expected,
    )
  const inTurn = async (read) => {
    const contents = []
    for (const file of files) contents.push(await read(pathOf(file)))
    return contents
  }
  const [simple, isomorphic] = [peer("simple-git").simpleGit(dir), peer("isomorphic-git")]
  const times = await race(
    {
      ours: ours(dir, (repo) => Effect.forEach(files, (file) => repo.readFile(pathOf(file), { rev })), check),
      simple: { run: () => inTurn((path) => simple.show([`${rev}:${path}`])), check },
      isomorphic: {
        before: () => ({}),
        run: (cache) =>
          inTurn(async (filepath) => (await isomorphic.readBlob({ fs, dir, oid: rev, filepath, cache })).blob),
        check,
      },
    },
    { rounds: 7 },
  )
  return [
    faster("200 file reads at a revision", times.ours, "simple-git", times.simple, 15),
    faster("the same", times.ours, "isomorphic-git, with its cache", times.isomorphic, 3),
  ]
}

export const log = async () => {
  const dir = repositories.usual()
  const expected = Array.from({ length: 5000 }, (_, n) => subjectOf(4999 - n))
  const subjects = (field) => (commits) =>
    assert.deepEqual(
      commits.map((commit) => commit[field]),
      expected,
    )
  const work = (repo) => all(repo.log())
  const simple = peer("simple-git").simpleGit(dir)
  const times = await race(
    {
      ours: ours(dir, work, subjects("subject")),
      simple: { run: async () => (await simple.log()).all, check: subjects("message") },
      same: await sameArgv(dir, work),
    },
    { rounds: 21 },
  )
  return [
    faster("log of 5,000 commits, parsed", times.ours, "simple-git", times.simple, 1.7),
    within("the same", times.ours, "bare git, same argv", times.same),
  ]
}

/** The process that `work` starts for its answer, with its output unparsed. */
const sameArgv = async (dir, work) => {
  const started = []
  const recording = (start) => (invocation) => {
    started.push(invocation)
    return start(invocation)
  }
  const { repo, close } = await open(dir, (runner) => ({
    ...runner,
    run: recording(runner.run),
    stream: recording(runner.stream),
    open: recording(runner.open),
  }))
  started.length = 0
  await Effect.runPromise(work(repo))
  await close()
  // Running several in turn here would flatter the side that overlaps them, so git is spared the look-ups.
  const main = started.filter(({ args }) => !["config", "ls-files"].includes(args[0]))
  assert.equal(main.length, 1)
  const [{ program, args, cwd, env }] = main
  const run = () => bare(program, args, { cwd, env: { ...process.env, ...env } })
  const first = await run()
  return { run, check: (output) => assert(output.equals(first)) }
}

const againstGit = async (label, work, check, plain, checkPlain, rounds) => {
  const dir = repositories.large()
  const times = await race(
    {
      ours: ours(dir, work, check),
      same: await sameArgv(dir, work),
      // Without the variable git would write the index, and so change the repository under the other sides.
      plain: {
        run: () => bare("git", plain, { cwd: dir, env: { ...process.env, GIT_OPTIONAL_LOCKS: "0" } }),
        check: checkPlain,
      },
    },
    { rounds },
  )
  return [
    within(`${label}, large repository`, times.ours, "bare git, same argv", times.same, 1.15),
    within("the same", times.ours, `\`git ${plain.join(" ")}\``, times.plain),
  ]
}

export const snapshot = () =>
  againstGit(
    "snapshot",
    (repo) => repo.snapshot,
    ({ branch, changeCount }) => assert.deepEqual([branch, changeCount], ["main", CHANGED]),
    ["status"],
    count(/^\t/gm, CHANGED),
    21,
  )

export const status = () =>
  againstGit(
    "status",
    (repo) => repo.status(),
    (entries) => assert.equal(entries.length, CHANGED),
    ["status", "--short"],
    count(/^.+$/gm, CHANGED),
    21,
  )

/** Shows the setting to `git config` alone, so that no other command leaves a daemon of git's own behind. */
const withMonitor = (runner) => ({
  ...runner,
  run: (call) =>
    runner.run(call.args[0] === "config" ? { ...call, args: ["-c", "core.fsmonitor=true", ...call.args] } : call),
})

/** A kept repository with one edit between calls, where the user has turned git's file monitor on. */
export const monitor = async () => {
  const dir = repositories.large()
  const file = join(dir, pathOf(40_000))
  const original = fs.readFileSync(file)
  const plain = { cwd: dir, env: { ...process.env, GIT_OPTIONAL_LOCKS: "0" } }
  let isEdited = false
  const before = () => {
    isEdited = !isEdited
    fs.writeFileSync(file, isEdited ? "edited\n" : original)
  }
  const check = (found) => assert.equal(found, CHANGED + Number(isEdited))
  const [off, on] = [await open(dir), await open(dir, withMonitor)]
  const side = (work) => ({ before, run: () => Effect.runPromise(work), check })
  const statusOf = ({ repo }) => Effect.map(repo.status(), (entries) => entries.length)
  const times = await race(
    {
      status: side(statusOf(on)),
      snapshot: side(Effect.map(on.repo.snapshot, ({ changeCount }) => changeCount)),
      off: side(statusOf(off)),
      git: {
        before,
        run: async () => String(await bare("git", ["status", "-s"], plain)).split("\n").length - 1,
        check,
      },
    },
    { rounds: 21 },
  )
  await Promise.all([off.close(), on.close()])
  fs.writeFileSync(file, original)
  await bare("git", ["update-index", "-q", "--refresh"], { cwd: dir })
  return [
    faster("status of a kept large repository, one edit between calls", times.off, "`git status`", times.git, 4),
    faster("the same, with `core.fsmonitor` on", times.status, "`git status`", times.git, 4),
    faster("snapshot, with `core.fsmonitor` on", times.snapshot, "`git status`", times.git, 4),
  ]
}

export const blame = () =>
  againstGit(
    "blame of 1,000 lines",
    (repo) => repo.annotate(BLAMED.path),
    (runs) => assert.equal(new Set(runs.map(({ id }) => id)).size, BLAMED.lines),
    ["blame", BLAMED.path],
    count(/ Entry /g, BLAMED.lines),
    7,
  )

export const diff = () =>
  againstGit(
    "diff of 1,000 files",
    (repo) => all(repo.diff({ from: `HEAD~${DIFF_FILES}`, to: "HEAD" })),
    (files) => assert.equal(files.filter(({ patch }) => patch.includes("+// edited")).length, DIFF_FILES),
    ["diff", `HEAD~${DIFF_FILES}`, "HEAD"],
    count(/^diff --git/gm, DIFF_FILES),
    31,
  )

export const search = () =>
  againstGit(
    "search of 50,000 files",
    (repo) => all(repo.search({ pattern: "edited in commit 49" })),
    (matches) => assert.equal(matches.length, 1111),
    ["grep", "--untracked", "-nF", "edited in commit 49"],
    count(/^src/gm, 1111),
    11,
  )

export const content = () =>
  againstGit(
    "the commit that added a text, among 10,000",
    (repo) => all(repo.log({ rev: "HEAD~10000..HEAD", content: "edited in commit 45678" })),
    (commits) =>
      assert.deepEqual(
        commits.map(({ subject }) => subject),
        [subjectOf(45678)],
      ),
    ["log", "-Sedited in commit 45678", "HEAD~10000..HEAD"],
    count(/^commit /gm, 1),
    5,
  )

export const names = () =>
  againstGit(
    "names of 5,001 changed files",
    (repo) => repo.diffStat({ from: "HEAD~5000", to: "HEAD", namesOnly: true }),
    (files) => assert.equal(files.length, 5001),
    ["diff", "--name-status", "HEAD~5000", "HEAD"],
    count(/^M/gm, 5001),
    31,
  )

export const jj = async () => {
  const dir = repositories.usualOnJj()
  const check = ({ backend, changeCount }) => assert.deepEqual([backend, changeCount], ["jj", CHANGED])
  const times = await race(
    {
      ours: ours(dir, (repo) => repo.snapshot, check),
      jj: { run: () => bare("jj", ["status"], { cwd: dir }), check: count(/^[AM] /gm, CHANGED) },
    },
    { rounds: 21 },
  )
  return [within("snapshot on jj", times.ours, "`jj status`", times.jj, 1.3)]
}
