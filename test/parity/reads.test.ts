import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { jjBackend } from "../../src/repo/jj/backend.js"
import { real } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { cloned, layouts, lines, outcome, portable } from "./support.js"

// With its dates fixed, the history has the same ids in each sandbox.
const history = `
  n=0; tick() { n=$((n+1)); export GIT_AUTHOR_DATE="2020-01-0$n 12:00 $1" GIT_COMMITTER_DATE="2020-01-0$n 12:00 +0000"; }
  tick +0000; git commit -q --amend --reset-author -m base; git tag v0
  git switch -qc 'fix(x)'; sed -i s/^1$/side/ f; tick -0330; git commit -qam side
  git switch -qc clean main; mkdir d; printf 'caf\\351\\r\\nend' >d/l; git add .; tick +0900; git commit -qm clean
  git switch -q main; sed -i s/^1$/main/ f; seq 100 120 >old; seq 50 >gone; printf '\\0\\1' >bin; git add .
  tick +0100; git commit -qam 'a wrapped
subject

A "body" with \\ and é.

  Indented.'
  git tag -am release v1; tick +0000; git merge -q --no-edit clean; git tag 'a@b' HEAD~1
  git switch -q --orphan lone; tick +0000; git commit -q --allow-empty -m lone; git switch -q main`

const revisions = [
  ...["HEAD", "HEAD~1", "HEAD^", "HEAD^2", "HEAD^2~1", "HEAD^0", "HEAD~9", "HEAD^3", "main", "main~2", "heads/main"],
  ...["refs/heads/main", "origin/main", "origin/fix(x)", "refs/remotes/origin/clean", "v1", "v1^{commit}", "tags/v0"],
  ...["a@b", "z", "k", "nope", "ma*", "0".repeat(40), "f".repeat(40), "-x", " ", "a b(("],
]

// Untracked files come last, and jj has none.
const withSortedFiles = (state) => ({
  ...state,
  uncommitted: state.uncommitted.toSorted((a, b) => a.path.localeCompare(b.path)),
})

/** The calls that stand for each read. */
const scenarios = {
  info: (repo) => [Effect.map(repo.info, ({ root, versions, ...rest }) => [root === repo.root, versions.git, rest])],
  snapshot: (repo) => [repo.snapshot],
  position: (repo) => [repo.position],
  branchState: (repo) => [Effect.map(repo.branchState, withSortedFiles)],
  overview: (repo) => [Effect.map(repo.overview, withSortedFiles)],
  conflictSides: (repo) => [repo.conflictSides],
  resolvedPaths: (repo) => [repo.resolvedPaths],
  status: (repo) => [repo.status(), repo.status({ paths: ["d"] }), repo.status({ paths: ["[id].ts", "nope"] })],
  diff: (repo) => [
    repo.diff(),
    repo.diff({ paths: ["f"], context: 0 }),
    repo.diff({ maxPatchBytes: 80 }),
    repo.diff({ from: "v0", to: "HEAD" }),
    repo.diff({ from: "origin/fix(x)", mergeBase: true }),
    repo.diff({ to: "origin/fix(x)", mergeBase: true }),
    repo.diff({ from: "nope" }),
    repo.diff({ from: "HEAD..origin/clean" }),
    repo.diff({ from: "origin/lone", mergeBase: true }),
  ],
  ignored: (repo) => [repo.ignored(["f", "nope"]), repo.ignored(["../outside"])],
  describe: (repo) => [undefined, "v1", "v0", "origin/lone", "nope"].map((rev) => repo.describe({ rev })),
  diffStat: (repo) => [repo.diffStat(), repo.diffStat({ from: "v0" }), repo.diffStat({ to: "v0", paths: ["."] })],
  log: (repo) => [
    ...[undefined, "v1", "v0..HEAD", "HEAD..v0", "origin/fix(x)..", "v1...origin/clean", "nope", "v0..nope"].map(
      (rev) =>
        Effect.map(
          outcome(repo.log({ rev, refs: true })),
          (log) => log.toSorted?.((a, b) => a.date.localeCompare(b.date)) ?? log,
        ),
    ),
    repo.log({ rev: "v1", skip: 1, limit: 1 }),
    repo.log({ limit: 1, shortIds: true }),
    repo.log({ limit: 0 }),
    repo.log({ limit: -1 }),
    repo.log({ paths: ["d"] }),
    repo.log({ paths: ["nope"] }),
  ],
  shortId: (repo) => [undefined, "v1", "nope", "v0..v1"].map((rev) => repo.shortId(rev)),
  filteredLog: (repo) =>
    [
      { content: "main", files: true, refs: true },
      { message: 'A "BODY" with \\ and É', author: "@" },
      { since: "2020-01-03T12:00Z", until: "2020-01-04T12:00Z" },
      { firstParent: true, files: true, skip: 1, limit: 1 },
      { rev: "v0..HEAD", globs: ["l"] },
      { paths: ["f"], follow: true },
      { paths: ["f"], startLine: 1, endLine: 1 },
      { paths: ["nope"], startLine: 1 },
      { follow: true },
      { since: "soonish" },
    ].map(repo.log),
  search: (repo) =>
    [
      { pattern: "edited", context: 1 },
      { pattern: "^\\w\\.TS", regex: true, ignoreCase: true },
      { pattern: ".ts", globs: ["*.ts", "!i.*"] },
      { pattern: "n", paths: ["d"] },
      { pattern: "side", rev: "origin/fix(x)" },
      { pattern: "(", regex: true },
      { pattern: "x", rev: "nope" },
    ].map(repo.search),
  showCommit: (repo) =>
    [{}, { rev: "v0" }, { rev: "v1", paths: ["f"] }, { rev: "v0..v1" }].map((options) =>
      Effect.flatMap(repo.showCommit(options), ({ commit, diff }) =>
        Effect.all([Effect.succeed(commit), outcome(diff)]),
      ),
    ),
  readFile: (repo) => ["f", "bin", "d/l", "d", "i.ts"].map((path) => repo.readFile(path)),
  streamFile: (repo) =>
    ["v0", "nope"].map((rev) => Effect.map(outcome(repo.streamFile("f", { rev })), (it) => `${it.failed ?? it}`)),
  annotate: (repo) => [
    repo.annotate("f"),
    repo.annotate("d/l"),
    repo.annotate("f", { rev: "v0", startLine: 2, endLine: 3 }),
    repo.annotate("nope"),
  ],
  listFiles: (repo) => [repo.listFiles(), repo.listFiles({ rev: "v0" }), repo.listFiles({ paths: ["d", "b*"] })],
  resolve: (repo) => [
    ...revisions.map(repo.resolve),
    Effect.flatMap(repo.resolve("v1"), (id) => repo.resolve(`${id.slice(0, 8).toUpperCase()}~1`)),
  ],
  matchingFiles: (repo) => [["*"], ["?", "!/f"], ["{bin,d}"], [""]].map((globs) => repo.listFiles({ globs })),
  changedFiles: (repo) =>
    [{}, { from: "v0", to: "HEAD" }, { globs: ["*.ts"] }, { ignoreWhitespace: true }, { paths: ["*.ts"] }].map(
      (options) => repo.diffStat({ ...options, namesOnly: true }),
    ),
  listBranches: (repo) =>
    [
      {},
      { remote: true },
      { remote: true, pattern: "*(x)" },
      { remote: true, contains: "origin/clean" },
      { contains: "origin/lone" },
      { contains: "nope" },
    ].map(repo.listBranches),
  listTags: (repo) =>
    [
      {},
      { sort: "date" },
      { sort: "version", pattern: "v?", reverse: true },
      { contains: "v1" },
      { merged: "v0" },
      { merged: "nope" },
    ].map(repo.listTags),
  // The entries are git's moves of the branch, and jj's versions of its commit.
  reflog: (repo) =>
    ["main", "nope"].map((ref) => Effect.map(outcome(repo.reflog({ ref })), (log) => log[0]?.id ?? log)),
  currentBranch: (repo) => [repo.currentBranch],
  configuredUrl: (repo) =>
    ["origin", "absent"].map((name) => Effect.map(repo.configuredUrl(name), (url) => url?.split("/").at(-1))),
  remotes: (repo) => [Effect.map(repo.remotes, (all) => all.map(({ name, url }) => [name, url.split("/").at(-1)]))],
  addRemote: (repo) => [repo.addRemote("origin", "../x"), repo.addRemote("-x", "../x")],
  worktrees: (repo) => [Effect.map(repo.worktrees, (all) => all.map((it) => ({ ...it, path: it.path === repo.root })))],
  mergeBase: (repo) => ["origin/fix(x)", "origin/lone", "v1", "nope"].map((rev) => repo.mergeBase("HEAD", rev)),
  tryMerge: (repo) => ["origin/fix(x)", "origin/clean", "origin/lone", "nope"].map(repo.tryMerge),
  conflicts: (repo) => [repo.conflicts],
  conflictRegions: (repo) => [repo.conflictRegions("f")],
  opLog: (repo) => [Effect.map(outcome(repo.opLog), (log) => log.failed === undefined)],
}

const answersOn = (layout) =>
  Effect.gen(function* () {
    const { box, repo, jj } = yield* cloned(layout, history)
    yield* box.write("f", lines({ 1: "main", 9: "edited" }))
    for (const path of ["[id].ts", "i.ts", "d/n\nl"]) yield* box.write(path, `${path}\n`)
    yield* box.run("rm", "gone")
    yield* box.run(...(jj ? ["mv"] : ["git", "mv"]), "old", "new")
    const answers = {}
    for (const [read, calls] of Object.entries(scenarios)) answers[read] = yield* Effect.forEach(calls(repo), outcome)
    return portable(answers)
  })

describe.skipIf(!hasTools)("reads", () => {
  real("answer the same on git and on both jj layouts", function* () {
    const [git, ...others] = yield* Effect.forEach(Object.keys(layouts), answersOn, { concurrency: 3 })
    expect(git.snapshot).toMatchObject([{ branch: "main", upstream: "origin/main", changeCount: 6 }])
    expect(git.tryMerge[0]).toEqual({ clean: false, conflicts: ["f"] })
    for (const answers of others) expect(answers).toEqual(git)
  })

  real("every method has a scenario in this folder", function* () {
    const { repo } = yield* cloned("plain jj")
    const tests = readdirSync(import.meta.dirname).map((name) => readFileSync(join(import.meta.dirname, name), "utf8"))
    const isCalled = (name) => tests.some((text) => new RegExp(`\\brepo\\.${name}\\b`).test(text))
    const { methods } = yield* jjBackend(repo.jj)
    expect(Object.keys(methods).filter((name) => name in repo && !(name in scenarios) && !isCalled(name))).toEqual([])
  })
})
