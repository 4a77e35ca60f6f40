import { FileSystem } from "@effect/platform"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Layer, Stream } from "effect"
import { gitReads } from "../../src/git/client/reads.js"
import * as Git from "../../src/git/Git.js"
import * as Repo from "../../src/repo/Repo.js"
import { ScriptedExecutor } from "../../src/testing/index.js"
import { all, reason } from "../support/repos.js"

const A = "a".repeat(40)
const step = (line, reply = {}) => ({ argv: ["git", ...line.split(" ")], ...reply })
const locate =
  "rev-parse --path-format=absolute --is-bare-repository --show-object-format --git-dir --git-common-dir --show-toplevel"
const located = step(locate, { stdout: "false\nsha1\n/r/.git\n/r/.git\n/r\n" })
const version = (number) => step("--version", { stdout: `git version ${number}\n` })
const files = {
  readDirectory: () => Effect.succeed([]),
  makeTempDirectoryScoped: () => Effect.succeed("/scratch"),
}
const played = (script) => Layer.merge(ScriptedExecutor.layer(script), FileSystem.layerNoop(files))
const scripted = (name, script, body) =>
  it.live(name, () =>
    Effect.flatMap(Git.make("/r/sub"), (git) => Effect.gen(() => body(git))).pipe(
      Effect.scoped,
      Effect.provide(played([version("2.38.0"), located, ...script])),
    ),
  )

const log =
  "-c diff.orderFile=/dev/null log -z --format=%H%x00%P%x00%aN%x00%aE%x00%aI%x00%B%x00%an%x00%ae%x00%cN%x00%cE%x00%cI%x00%cn%x00%ce --encoding=UTF-8 --no-color --no-notes --no-show-signature --no-decorate --no-follow"
const diff = (flags, rest) =>
  `-c core.quotePath=false -c core.bigFileThreshold=512m -c diff.suppressBlankEmpty=false -c diff.autoRefreshIndex=false -c diff.orderFile=/dev/null diff --no-ext-diff --no-textconv --no-color --no-relative --submodule=short ${flags}--patch --abbrev=10 --src-prefix=a/ --dst-prefix=b/ ${rest}`
const status = "-c diff.orderFile=/dev/null status --porcelain=v2 -z --branch --ahead-behind --untracked-files=all --"
const samples = {
  status: `# branch.oid ${A}\0# branch.head m\0# branch.upstream o/m\0# branch.ab +1 -2\0? u\x002 R. N... 1 1 1 a a R100 b\0a\0`,
  log: `${A}\0\0n\0e\x002020-01-01T00:00:00+00:00\0s\n\0n\0e\0c\0e\x002021-01-01T00:00:00Z\0c\0e\0`,
  blame: `${A} 1 2 1\nauthor n\nauthor-mail <e>\nauthor-time 0\nauthor-tz +0100\nsummary s\n\tx\n`,
  patch: "diff --git a/f b/f\n@@ -0,0 +1 @@\n+x\n",
}

it.live.each([
  ["UnsupportedVersion", [version("2.30.1"), step(locate, { exitCode: 129 })]],
  ["ProcessExit", [version("2.38.0"), step(locate, { exitCode: 128, stderr: "fatal: not a git repository" })]],
  ["UnparsableOutput", [version("2.38.0"), step(locate, { stdout: "what\n" })]],
])("fails to open with %s", ([tag, script]) =>
  Effect.map(Effect.provide(reason(Git.make("/r").pipe(Effect.scoped)), played(script)), (got) =>
    expect(got).toBe(tag),
  ),
)

scripted(
  "probes the version once, and names a bare repository",
  [step(locate, { exitCode: 128, stdout: "true\nsha1\n/b\n/b\n" }), step("--git-dir=/b gc", { stdout: "done\n" })],
  function* (git) {
    expect(yield* (yield* git.at("../b")).run(["gc"])).toBe("done")
  },
)

scripted("takes a snapshot with one process, at the root", [step(status, { stdout: samples.status })], function* (git) {
  const snapshot = Effect.flatMap(Repo.Repo, (repo) => repo.snapshot)
  expect(yield* snapshot.pipe(Effect.provide(Repo.layerGit), Effect.provideService(Git.Git, git))).toEqual({
    ...{ backend: "git", branch: "m", head: A, upstream: "o/m", ahead: 1, behind: 2 },
    ...{ dirty: true, changeCount: 2, conflicted: false, operation: null },
  })
  expect((yield* ScriptedExecutor.calls)[2]).toMatchObject({ cwd: "/r", env: { GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C" } })
})

scripted(
  "stops git when the consumer has enough",
  [
    step(`${log} --ignore-missing HEAD --`, { stdout: samples.log, hang: true }),
    step(diff("", "a b -- :(top,literal)"), { stdout: samples.patch.repeat(2), hang: true }),
  ],
  function* (git) {
    expect(yield* all(Stream.take(git.log(), 1))).toMatchObject([{ id: A, date: "2020-01-01T00:00:00Z" }])
    expect(yield* all(Stream.take(git.diff({ from: "a", to: "b" }), 1))).toMatchObject([{ path: "f" }])
    expect((yield* ScriptedExecutor.calls).slice(2).map((call) => call.signals)).toEqual([["SIGTERM"], ["SIGTERM"]])
  },
)

scripted(
  "passes options and literal paths",
  [
    step(`${log} --skip=1 --max-count=2 a..b -- :(top,literal)-*`),
    step(diff("--cached ", "--unified=0 HEAD -- :(top,literal)p")),
    step("ls-tree -r -z --full-tree --name-only v1 -- :(top,literal)", { stdout: "f\0" }),
    step(`blame --porcelain --encoding=UTF-8 --no-textconv --no-ignore-revs-file -L2, HEAD -- -f`, {
      stdout: samples.blame,
    }),
  ],
  function* (git) {
    expect(yield* all(git.log({ rev: "a..b", skip: 1, limit: 2, paths: ["-*"] }))).toEqual([])
    expect(yield* all(git.diff({ staged: true, context: 0, paths: ["p"] }))).toEqual([])
    expect(yield* git.listFiles({ rev: "v1", paths: ["."] })).toEqual(["f"])
    expect(yield* git.blame("-f", { startLine: 2 })).toMatchObject([
      { startLine: 2, date: "1970-01-01T01:00:00+01:00" },
    ])
  },
)

const answers = [
  ["merge-base a b", (git) => git.mergeBase("a", "b"), null],
  ["merge-base --is-ancestor refs/heads/a HEAD", (git) => git.isMerged("a"), false],
  ["rev-parse --verify --quiet a^{commit}", (git) => git.resolveCommit("a"), null],
  ["rev-parse --verify --quiet HEAD", (git) => git.isUnborn, true],
  ["show-ref --verify --quiet refs/heads/a", (git) => git.branchExists("a"), false],
  ["show-ref --tags --dereference", (git) => git.tags, []],
  ["symbolic-ref --quiet HEAD", (git) => git.currentBranch, null],
  ["config -z --get a.b", (git) => git.getConfig("a.b"), null],
]
scripted(
  "takes exit code 1 for an answer and 128 for a failure",
  answers.flatMap(([line]) => [step(line, { exitCode: 1 }), step(line, { exitCode: 128 })]),
  function* (git) {
    for (const [, ask, answer] of answers) {
      expect(yield* ask(git)).toEqual(answer)
      expect(yield* reason(ask(git))).toBe("ProcessExit")
    }
  },
)

scripted("refuses bad values before any process starts", [], function* (git) {
  const takingOne = (rev) => [
    ...[git.revParse(rev), git.resolveCommit(rev), git.mergeBase("a", rev), git.isAncestor(rev, "a")],
    ...[git.aheadBehind("a", rev), git.blob("f", { rev }), git.blame("f", { rev }), git.listFiles({ rev })],
    ...[git.listTree({ rev }), git.diffStat({ from: rev }), git.diffStat({ to: rev }), git.tryMerge(rev)],
    ...[git.branchExists(rev), git.isMerged(rev), git.isMerged("a", { into: rev })],
  ]
  const takingAny = (rev) => [...takingOne(rev), all(git.log({ rev })), git.countCommits(rev), git.getConfig(rev)]
  const takingPath = (path) => [
    ...[git.blob(path), git.objectInfo(path), git.blame(path), git.status({ paths: [path] })],
    ...[all(git.log({ paths: [path] })), git.diffStat({ paths: [path] }), git.listFiles({ paths: [path] })],
  ]
  for (const read of [
    ...["--output=x", " ", "a\0b"].flatMap(takingAny),
    ...["a..b", "^a", "a^!"].flatMap(takingOne),
    ...["", "a\0b"].flatMap(takingPath),
    ...[all(git.log({ limit: -1 })), all(git.log({ skip: 0.5 })), all(git.diff({ context: Number.NaN }))],
    ...[git.blame("f", { startLine: 0 }), git.blame("f", { startLine: 2, endLine: 1 })],
    git.diffStat({ to: "a", staged: true }),
  ]) {
    expect(yield* reason(read)).toBe("ArgumentRefused")
  }
})

const piece = fc.oneof(
  fc.constantFrom(...Object.values(samples).flatMap((text) => text.split(/(?<=[\0\n ])/))),
  fc.string(),
)
const noise = fc.array(
  fc.oneof(piece.map(Buffer.from), fc.uint8Array(), fc.constantFrom(...Object.values(samples)).map(Buffer.from)),
)
it.scoped.prop(
  "answers any output with a value or a typed error",
  [noise],
  ([pieces]) =>
    Effect.gen(function* () {
      const bytes = Buffer.concat(pieces)
      const replies = [bytes][Symbol.iterator]()
      const read = Effect.suspend(() => Effect.fromNullable(replies.next().value))
      const commands = {
        run: () => Effect.succeed({ exitCode: 0, bytes, stdout: bytes.toString(), stderr: "" }),
        stream: () => Stream.fromIterable(pieces),
        open: () => Effect.succeed({ write: () => Effect.void, read }),
      }
      const git = yield* gitReads({ git: commands, fs: FileSystem.makeNoop(files), gitDir: "/r", commonDir: "/r" })
      for (const ask of [
        ...[git.status(), git.unmerged, all(git.log()), git.diffStat({ to: "a" }), git.blame("f"), git.listTree()],
        ...[git.branches, git.remoteBranches, git.tags, git.remotes, git.worktrees, git.listConfig, git.blob("f")],
        ...[git.submodules, git.submoduleStatus, git.tryMerge("a"), git.aheadBehind("a", "b"), git.revParse("a")],
      ]) {
        const outcome = yield* Effect.match(ask, { onSuccess: () => "value", onFailure: (error) => error._tag })
        expect(["value", "UnparsableOutput", "ProcessExit", "NoSuchElementException"]).toContain(outcome)
      }
    }),
  { fastCheck: { seed: 1, numRuns: 200 } },
)
