import { describe, expect } from "@effect/vitest"
import { Effect, Stream } from "effect"
import * as Git from "../../src/git/Git.js"
import * as Hardened from "../../src/hardened/Hardened.js"
import * as Runner from "../../src/process/Runner.js"
import { all, real } from "../support/repos.js"
import { base, sh } from "../support/situations.js"
import { gits } from "../support/tools.js"

const history = `
  mkdir -p a/b; echo one >a/b/g; git add a; git commit -qm one; git tag one
  echo two >>a/b/g; git commit -qam two --author 'Author <author@example.com>'
  echo three >>a/b/g; git commit -qam three`
const rename = "echo 'Renamed <author@example.com>' >.mailmap"

const blame = (git) => git.blame("a/b/g", { rev: "main" })
const diff = (git) => all(git.diff({ from: "one", to: "main" }))

/** A client that counts the blames and diffs that reach git. */
const counted = (box, wrap = Effect.succeed) =>
  Effect.gen(function* () {
    const runner = yield* Runner.Runner
    const count = { runs: 0 }
    const counting = (start) => (invocation) => {
      if (invocation.args.some((arg) => arg === "blame" || arg === "--patch")) count.runs++
      return start(invocation)
    }
    const spy = yield* wrap({ ...runner, run: counting(runner.run), stream: counting(runner.stream) })
    return { count, git: yield* Effect.provideService(Git.make(box.dir), Runner.Runner, spy) }
  }).pipe(Effect.provide(box.layer))

/** Asks until the answer comes from memory. Files that have only just been written are not relied on. */
const learn = ({ git, count }, read) =>
  Effect.gen(function* () {
    for (let tries = 0; tries < 40; tries++) {
      const before = count.runs
      const answer = yield* read(git)
      if (count.runs === before) return answer
      yield* Effect.sleep(15)
    }
    throw new Error("the answer was never kept")
  })

// biome-ignore format: one row for each change
const changes = [
  ["a moved branch", blame, "", "git update-ref refs/heads/main main~"],
  ["a moved branch", diff, "", "git update-ref refs/heads/main main~"],
  ["a replace ref", blame, "", "git replace --graft main one"],
  ["a second replace ref", diff, "git replace --graft one", "git replace main main~"],
  ["a packed replace ref that is deleted", blame, "git replace --graft main one; git pack-refs --all", "git replace -d main"],
  ["grafts", blame, "", "git rev-parse main >.git/info/grafts"],
  ["a deepened clone", blame, "git clone -q --bare . ../full; git fetch -q --depth 1 ../full main", "git fetch -q --deepen 2 ../full main"],
  ["a mailmap on disk", blame, "", rename],
  ["a mailmap that config names", blame, "git config mailmap.file ../map", `${rename}; mv .mailmap ../map`],
  ["attributes beside the file", diff, "", "echo 'g -diff' >a/b/.gitattributes"],
  ["attributes edited in place", diff, "echo 'h -diff' >a/.gitattributes", "echo 'g -diff' >a/.gitattributes"],
  ["a setting of diffs", diff, "", "git config diff.context 0"],
  ["info/attributes", diff, "", "echo 'g -diff' >.git/info/attributes"],
  ["the user's attributes", diff, "", "mkdir -p ~/.config/git; echo 'g -diff' >~/.config/git/attributes"],
  ["attributes that config names", diff, "git config core.attributesFile '~/named'", "echo 'g -diff' >~/named"],
  ["config", diff, "echo 'g diff=own' >.gitattributes", "git config diff.own.binary true"],
  ["an included config", diff, "echo 'g diff=own' >.gitattributes; git config --global include.path ~/more", "git config -f ~/more diff.own.binary true"],
]

describe.each(gits)("remembered answers on $name", ({ env }) => {
  for (const [name, read, before, change] of changes) {
    real(`a ${read.name} follows ${name}`, function* () {
      const box = yield* base({ env })
      yield* sh(box, `${history}\n${before}`)
      const client = yield* counted(box)
      const kept = yield* learn(client, read)
      yield* sh(box, change)
      const answer = yield* read(client.git)
      expect(answer).not.toEqual(kept)
      expect(answer).toEqual(yield* read((yield* counted(box)).git))
    })
  }
})

real("each question has its own answer, under the hardened profile too", function* () {
  const box = yield* base()
  yield* sh(box, history)
  const client = yield* counted(box, Hardened.wrap)
  const between = (options) => (git) => all(git.diff({ from: "one~", to: "main", ...options }))
  const lines = (options) => (git) => git.blame("a/b/g", options)
  const reads = [
    ...[{}, { from: "one" }, { from: "one", context: 0 }, { paths: ["f"] }, { maxPatchBytes: 9 }].map(between),
    ...[{}, { startLine: 2 }, { endLine: 2 }, { rev: "one" }].map(lines),
    (git) => git.blame("f"),
  ]
  for (const read of reads) expect(yield* learn(client, read)).toEqual(yield* read((yield* counted(box)).git))
})

real("the start of a diff is kept, and a reader that wants more gets the rest from git", function* () {
  const box = yield* base()
  yield* sh(box, "for n in 1 2 3 4; do seq 60000 | sed s/^/$n/ >big$n; done; git add .; git commit -qm big")
  const client = yield* counted(box)
  const files = (git) => git.diff({ from: "main~", to: "main" })
  const whole = yield* all(files((yield* counted(box)).git))
  expect(yield* learn(client, (git) => all(Stream.take(files(git), 1)))).toEqual(whole.slice(0, 1))
  const { runs } = client.count
  expect(yield* all(files(client.git))).toEqual(whole)
  expect(yield* all(files(client.git))).toEqual(whole)
  expect([whole.length, client.count.runs]).toEqual([4, runs + 1])
})

real("a diff that is too large or involves the working tree is not kept", function* () {
  const box = yield* base()
  yield* sh(box, `${history}; seq 400000 >big; echo x >z; git add .; git commit -qm big`)
  const { git, count } = yield* counted(box)
  yield* Effect.sleep(30)
  for (let round = 0; round < 3; round++) {
    yield* diff(git)
    yield* all(git.diff({ from: "one", untracked: false, maxPatchBytes: 9 }))
  }
  expect(count.runs).toBe(6)
})

real("the least recently used answers make room for new ones", function* () {
  const box = yield* base()
  yield* sh(box, "seq 200000 >big; git add .; git commit -qm big")
  const client = yield* counted(box)
  // Each of these weighs 3 MB.
  const read = (context) => (git) => all(git.diff({ from: "main~", to: "main", context }))
  for (const context of [0, 1, 2, 3, 4, 0, 5]) yield* learn(client, read(context))
  const { runs } = client.count
  yield* read(0)(client.git)
  expect(client.count.runs).toBe(runs)
  yield* read(1)(client.git)
  expect(client.count.runs).toBe(runs + 1)
})
