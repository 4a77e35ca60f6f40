// Patches land where their diff says, however little context they have.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { random } from "../faults/support.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"
import { all, open, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"

const text = (lines) => lines.map((line) => `${line}\n`).join("")
const thirty = Array.from({ length: 30 }, (_, at) => String(at + 1))
const patchOf = (repo, options) => Effect.map(all(repo.diff(options)), (files) => files.map((it) => it.patch).join(""))
const writeAll = (box, files) => Effect.forEach(Object.entries(files), ([path, content]) => box.write(path, content))
const readAll = (box, files) => Effect.all(Object.fromEntries(Object.keys(files).map((path) => [path, box.read(path)])))

/** Files of few distinct lines, so that a hunk in the wrong place still fits, before and after random edits. */
const versions = (seed) => {
  const next = random(seed)
  const below = (n) => Math.floor(next() * n)
  const lines = (most) => Array.from({ length: below(most + 1) }, () => ["a", "b", "", "-- x", "++ y\r"][below(5)])
  const content = (lines) => text(lines).slice(0, below(5) === 0 ? -1 : undefined)
  const [before, after] = [{}, {}]
  for (let at = 0; at < 40; at++) {
    const [path, edited] = [`d/${at} é"`, lines(at)]
    before[path] = content(edited)
    for (let edits = 1 + below(4); edits > 0; edits--) edited.splice(below(edited.length + 1), below(3), ...lines(2))
    after[path] = content(edited)
  }
  return { before, after }
}

describe.each(layouts)("on $name", ({ name, backend, make }) => {
  live(long("a diff applies, and applies in reverse, at every context", name === "colocated jj"), function* () {
    const { before, after } = versions(name.length)
    const box = yield* make
    yield* commitFiles(box, backend, before)
    yield* writeAll(box, after)
    const repo = yield* open(box)
    for (const context of [0, 1, 3]) {
      const patch = yield* patchOf(repo, { context })
      yield* repo.applyPatch(patch, { reverse: true })
      expect(yield* readAll(box, before), `back at ${context}`).toEqual(before)
      yield* repo.applyPatch(patch)
      expect(yield* readAll(box, after), `at ${context}`).toEqual(after)
    }
  })

  live(long("a hunk without context follows its place in a changed file", name === "jj alone"), function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { f: text(thirty) })
    const repo = yield* open(box)
    const edited = thirty.toSpliced(24, 1).toSpliced(15, 0, "new")
    yield* box.write("f", text(edited))
    const patch = yield* patchOf(repo, { context: 0 })

    yield* box.write("f", text(["25", "top", ...thirty.with(14, "fifteen").with(15, "sixteen")]))
    expect(yield* repo.applyPatch(patch, { dryRun: true })).toEqual({ paths: ["f"] })
    yield* repo.applyPatch(patch)
    expect(yield* box.read("f")).toBe(text(["25", "top", ...edited.with(14, "fifteen").with(16, "sixteen")]))

    for (const lines of [thirty.toSpliced(13, 4), [...thirty.with(24, "other"), "25"], edited]) {
      yield* box.write("f", text(lines))
      expect(yield* reason(repo.applyPatch(patch))).toBe("Conflicted")
      expect(yield* box.read("f")).toBe(text(lines))
    }
  })
})

live("a hunk without context is never guessed into place", function* () {
  const box = yield* gitWith({ f: text(["A", "log", "B", "C", "D", "E"]) })
  const repo = yield* open(box)
  const write = (words) => box.write("f", text(words.split(" ")))
  const outcome = (words, patch, options) =>
    write(words).pipe(
      Effect.zipRight(repo.applyPatch(patch, options)),
      Effect.match({ onFailure: (error) => error.reason, onSuccess: () => null }),
      Effect.zipWith(box.read("f"), (refusal, content) => refusal ?? content.trim().replaceAll("\n", " ")),
    )
  const reverse = { reverse: true }

  // The version with two of them is stored nowhere.
  yield* write("A log B log C D E")
  const added = yield* patchOf(repo, { context: 0 })
  expect(yield* outcome("1 2 A log B log C D E", added, reverse)).toBe("1 2 A log B C D E")
  for (const index of ["index 1234567..7654321\n", ""]) {
    expect(yield* outcome("1 A log B log C D E", added.replace(/index .*\n/, index), reverse)).toBe("Conflicted")
  }

  // Nor is the one in the middle of this series.
  yield* write("A log B C D new E")
  const first = yield* patchOf(repo, { context: 0 })
  const [middle] = /(?<=\.\.)\w+/.exec(first)
  const second = `diff --git a/f b/f\nindex ${middle}..1234567 100644\n--- a/f\n+++ b/f\n@@ -1,0 +2 @@\n+two\n`
  expect(yield* outcome("top A log B C D E", first + second)).toBe("top A two log B C D new E")
  expect(yield* outcome("A log B C D E", added + first)).toBe("A log B log C D new E")
  expect(yield* outcome("A log B C D E", added + added)).toBe("Conflicted")
  const series =
    first +
    second.replace("1234567", yield* Effect.zipRight(write("A two log B C D new E"), box.git("hash-object", "f")))
  expect(yield* outcome("top A two log B C D new E", series, reverse)).toBe("top A log B C D E")

  // Only git's own rules tell which file these names mean.
  const plain = "--- f.orig\n+++ f\n@@ -2 +1,0 @@\n-log\n"
  expect(yield* outcome("A log B", plain)).toBe("A B")
  expect(yield* outcome("A B log", plain)).toBe("Conflicted")

  const odd = String.raw`"$(printf 'n\377')"`
  yield* sh(box, `seq 3 >${odd}; git add -A; sed -i '1a new' ${odd}; git diff -U0 >.git/p; sed -i '1i top' ${odd}`)
  yield* repo.applyPatch(yield* box.read(".git/p"), reverse)
  expect(yield* sh(box, `xargs <${odd}`)).toContain("top 1 2 3")
})

live("hunks with context stay at the ends of their files, beside hunks without", function* () {
  const before = { bare: text(thirty), ends: text(thirty), whole: "1\n" }
  const after = { bare: text(thirty.toSpliced(15, 0, "new")), ends: text(["0", ...thirty, "31"]), whole: "2\n" }
  const box = yield* gitWith(before)
  const repo = yield* open(box)
  yield* writeAll(box, after)
  const patch =
    (yield* patchOf(repo, { paths: ["bare"], context: 0 })) + (yield* patchOf(repo, { paths: ["ends", "whole"] }))
  for (const change of [{ ends: `${before.ends}x\n` }, { ends: `x\n${before.ends}` }, { whole: "1\nx\n" }]) {
    yield* writeAll(box, { ...before, ...change })
    expect(yield* reason(repo.applyPatch(patch))).toBe("Conflicted")
    expect(yield* readAll(box, before)).toEqual({ ...before, ...change })
  }
  yield* writeAll(box, before)
  yield* repo.applyPatch(patch)
  expect(yield* readAll(box, after)).toEqual(after)
})

live("Git places such hunks in the index, in a merge, alone and in a series", function* () {
  const box = yield* gitWith({ f: text(thirty) })
  const repo = yield* open(box)
  const { git } = repo
  const edited = thirty.toSpliced(15, 0, "new")
  yield* box.write("f", text(["first", ...edited]))
  const both = yield* patchOf(repo, { context: 0 })
  const patch = both.replace(/@@ -0,0 .*\n\+first\n/, "")
  yield* git.applyPatch(patch, { to: "index" })
  expect(`${yield* box.git("show", ":f")}\n`).toBe(text(edited))

  yield* box.write("f", text(["x", "y", ...thirty]))
  yield* box.git("add", "f")
  yield* git.applyPatch(patch, { threeWay: true })
  expect(yield* box.read("f")).toBe(text(["x", "y", ...edited]))

  // Nothing tells where an insertion goes in a file that differs from an unknown one.
  const foreign = patch.replace(/index \w+/, "index 1234567890")
  expect((yield* Effect.flip(git.applyPatch(foreign))).message).toContain('"f" has no certain place')

  yield* box.git("reset", "--hard")
  yield* box.write("f", text(edited.with(17, "near")))
  const joined = yield* box.git("diff", "-U0", "--inter-hunk-context=2")
  yield* git.applyPatch(joined, { reverse: true })
  expect(yield* box.read("f")).toBe(text(thirty))

  const step = (from, hunk) => `--- ${from}\n+++ b/g\n${hunk}`
  yield* git.applyPatch(
    step("/dev/null", "@@ -0,0 +1,2 @@\n+1\n+2\n") +
      step("a/g", "@@ -1,0 +2 @@\n+between\n") +
      step("a/g", "@@ -3 +3,2 @@\n 2\n+3\n"),
  )
  expect(yield* box.read("g")).toBe("1\nbetween\n2\n3\n")
})
