import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { long, matrix } from "../support/matrix.js"
import { real } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { exists } from "../support/writes.js"
import { cloned, subjects } from "./support.js"

// Each side marks the same lines. The conflicts in the tail of `f` are two of those above it, and that in `other` is new.
const HISTORY = String.raw`(seq 30; printf '%s\n' a b 3 c d e f g 13 h) >f; seq 40 50 >other; echo base | tee gone yarn.lock kept
  printf '\0base' >bin; git add -A; git commit -qm files
  mark() { sed -i -E "$4s/^($2)$/$1&/" $3; }
  git switch -qc topic; mark t '3|13|23' f 1,30; git commit -qam one; mark t '3|13' f 31,40; git commit -qam two
  mark t 45 other; git commit -qam three
  git switch -qc whole main; echo t | tee gone yarn.lock; printf '\0t' >bin; mark t 45 other; git commit -qam whole
  git switch -q main; mark m '3|13|23' f 1,30; mark m '3|13' f 31,40; mark m 45 other
  git rm -q gone; echo m >yarn.lock; printf '\0m' >bin; git commit -qam main`

// git's markers leave out the brace of `trimmed`, take in the middle of `joined`, and cut `split` in two.
const SHAPES = String.raw`put() { printf '%s\n' top "$1() {" "do-$1" '}' >trimmed; printf '%s\n' $1 k1 k2 $1$1 >joined
    printf '%s\n' top $1 1 2 3 4 $1$1 end >split; git commit -qam $1; }
  echo top | tee trimmed >split; printf '%s\n' x k1 k2 y >joined; git add -A; git commit -qm files
  git switch -qc topic; put b; git switch -q main; put a`

const TWINS = String.raw`put() { for f in $2; do printf '%s\n' $f version=$1 $f >$f; done; git add -A; git commit -qm "set $2"; }
  put 1 'x y'; git switch -qc topic; put 3 x; put 3 y; git switch -q main; put 2 'x y'`

const numbered = (changes) => Array.from({ length: 30 }, (_, n) => `${changes[n + 1] ?? n + 1}\n`).join("")
const tail = (first, second) => `a\nb\n${first}\nc\nd\ne\nf\ng\n${second}\nh\n`
const refusal = (call) => Effect.map(Effect.flip(call), ({ message }) => message)
const numbers = (repo, path) => Effect.map(repo.conflictRegions(path), (it) => it.regions.map(({ region }) => region))
const editRegion = (box, path, lines) =>
  Effect.flatMap(box.read(path), (text) => box.write(path, text.replace(/^<{7}.*?^>{7}[^\n]*\n/ms, lines)))

describe.skipIf(!hasTools).each(["git", "colocated jj", "plain jj"])("conflicts on %s", (layout) => {
  const repeated = (name) => (layout === "plain jj" ? long(name) : matrix(name, layout !== "git"))

  real(long("a dirty branch is rebased by what its stops show", layout === "plain jj"), function* () {
    const { repo, box } = yield* cloned(layout, HISTORY)
    yield* repo.checkout("topic")
    yield* Effect.all([box.write("kept", "edit\n"), box.write("new", "new\n")])
    const { value: first } = yield* Feedback.collectNotices(repo.rebase("main"))
    expect(first.conflicts).toEqual([{ path: "f", kind: "bothModified" }])
    const sides = [
      { label: "ours", text: "m13\n" },
      { label: "theirs", text: "t13\n" },
    ]
    expect(first.stop).toMatchObject({
      ...{ operation: "rebase", step: 1, steps: 3 },
      ...{ ours: "main (also origin/main), which the rebase goes onto", theirs: 'your commit "one"' },
      files: [{ regions: [{}, { region: 1, before: "11\n12\n", sides, base: "13\n", after: "14\n15\n" }, {}] }],
    })

    expect(yield* refusal(repo.resolveConflict("f", { text: "x" }))).toContain("has 3 regions")
    yield* editRegion(box, "f", "edited\n")
    const settled = yield* repo.resolveConflict("f", { text: "last" }, { region: 2 })
    expect(settled).toEqual({ path: "f", openRegions: [1], remaining: ["f"] })
    expect(yield* refusal(repo.resolveConflict("f", "ours", { region: 0 }))).toContain("settled already; still open: 1")
    yield* repo.resolveConflict("f", "both", { region: 1 })

    const second = yield* Feedback.collectNotices(repo.continueInProgress)
    expect(second.value.stop).toMatchObject({ step: 3, theirs: 'your commit "three"', files: [{ path: "other" }] })
    expect(second.notices).toContain('The same conflict came again in "f", at "two", and was resolved as before.')
    yield* editRegion(box, "other", "by hand\n")
    const last = yield* Feedback.collectNotices(repo.continueInProgress)
    expect(last).toMatchObject({
      value: { outcome: "completed" },
      notices: [expect.stringContaining("edits are back")],
    })

    expect(yield* subjects(repo, { limit: 4 })).toEqual(["three", "two", "one", "main"])
    expect(yield* Effect.forEach(["f", "kept", "new"], (path) => box.read(path))).toEqual([
      numbered({ 3: "edited", 13: "m13\nt13", 23: "last" }) + tail("edited", "m13\nt13"),
      "edit\n",
      "new\n",
    ])
    expect((yield* repo.status()).map(({ path }) => path)).toEqual(["kept", "new"])
    expect(exists(box, ".git/rr-cache")).toBe(false)
  })

  for (const style of layout === "git" ? ["merge", "zdiff3"] : ["jj"]) {
    const name = `both takes whole conflicts in the ${style} style`
    real(style === "merge" ? name : long(name), function* () {
      const { repo, box } = yield* cloned(layout, SHAPES)
      if (layout === "git") yield* box.git("config", "merge.conflictStyle", style)
      yield* repo.merge("origin/topic")
      yield* box.write("trimmed", `${(yield* box.read("trimmed")).replace("top", "edited")}below\n`)
      yield* repo.resolveConflict(["trimmed", "joined"], "both")
      const { value } = yield* Feedback.collectNotices(repo.resolveConflict("split", "both", { region: 0 }))
      expect(value.remaining).toEqual([])
      const files = yield* Effect.forEach(["trimmed", "joined", "split"], (path) => box.read(path))
      expect(files.map((text) => text.replaceAll("\n", " "))).toEqual([
        "edited a() { do-a } b() { do-b } below ",
        "a b k1 k2 aa bb ",
        "top a 1 2 3 4 aa end b 1 2 3 4 bb end ",
      ])
    })
  }

  if (layout !== "git") {
    real(repeated("a stop leaves git's markers, unless the user has chosen a style"), function* () {
      const { repo, box } = yield* cloned(layout, SHAPES)
      yield* repo.checkout("topic")
      yield* repo.rebase("main")
      expect(yield* box.read("joined")).toMatch(/^<{7}.*\na\n\|{7}.*\nx\n={7}\nb\n>{7}/)
      yield* repo.abortInProgress
      yield* box.jj("config", "set", "--repo", "ui.conflict-marker-style", "diff")
      yield* repo.rebase("main")
      expect(yield* box.read("joined")).toContain("%%%%%%%")
    })
  }

  real(repeated("a continue takes a later edit of this stop's files, and not of an earlier one's"), function* () {
    const { repo, box } = yield* cloned(layout, HISTORY)
    yield* repo.checkout("topic")
    yield* repo.rebase("main", { from: "topic~2" })
    const [{ path }] = yield* repo.conflicts
    const marked = yield* box.read(path)
    yield* repo.resolveConflict(path, "theirs")
    yield* box.write(path, marked)
    expect(yield* refusal(repo.continueInProgress)).toContain("still has a conflict marker")
    yield* box.write(path, "a\n=======\nb\n")
    expect(yield* refusal(repo.continueInProgress)).toContain("looks like a conflict marker")
    yield* box.write(path, "fixed\n")
    yield* repo.continueInProgress
    yield* Effect.all([repo.resolveConflict("other", "theirs"), box.write(path, "draft\n")])
    yield* Feedback.collectNotices(repo.continueInProgress)
    expect([`${yield* repo.readFile(path, { rev: "topic" })}`, yield* box.read(path)]).toEqual(["fixed\n", "draft\n"])
  })

  real(repeated("a resolution stays with its file, and a commit that it empties is named"), function* () {
    const { repo } = yield* cloned(layout, TWINS)
    yield* repo.checkout("topic")
    yield* repo.rebase("main")
    yield* repo.resolveConflict("x", "ours")
    expect((yield* repo.continueInProgress).conflicts).toMatchObject([{ path: "y" }])
    yield* repo.resolveConflict("y", "theirs")
    const { notices } = yield* Feedback.collectNotices(repo.continueInProgress)
    expect(notices).toEqual([expect.stringMatching(/^The rebase dropped .*: \w{10} "set x"\.$/)])
  })

  real(repeated("a continue takes no file that nobody decided on, and paths go all or none"), function* () {
    const { repo, box } = yield* cloned(layout, HISTORY)
    const { stop } = yield* repo.merge("origin/whole")
    expect(stop).toMatchObject({ ours: "your branch main", theirs: "origin/whole, which is being merged in" })
    expect(stop.files.map(({ path, regions, note }) => [path, regions.length, note])).toEqual([
      ["bin", 0, expect.stringContaining("binary")],
      ["gone", 0, expect.stringContaining("Ours deleted it")],
      ["other", 1, undefined],
      ["yarn.lock", 0, expect.stringContaining("regenerate")],
    ])
    yield* editRegion(box, "other", "m45\n=======\nt45\n")
    expect(yield* refusal(repo.continueInProgress)).toContain('remain in "bin", "gone", "yarn.lock";')
    expect(yield* refusal(repo.resolveConflict(["yarn.lock", "bin"], "both"))).toContain('"bin" has no regions')
    expect(yield* repo.conflicts).toHaveLength(4)
    expect((yield* repo.resolveConflict(["bin", "gone", "./yarn.lock"], "ours")).remaining).toEqual(["other"])
    expect(yield* refusal(repo.continueInProgress)).toContain('Line 7 of "other"')
    yield* Effect.all([
      box.write("other", "merged\n"),
      box.write("yarn.lock", "regenerated\n"),
      box.write("bin", "text\n"),
    ])
    expect((yield* repo.continueInProgress).outcome).toBe("completed")
    expect(yield* repo.status()).toEqual([])
    expect(`${yield* Effect.forEach(["other", "yarn.lock", "bin"], (path) => repo.readFile(path))}`).toBe(
      "merged\n,regenerated\n,text\n",
    )
  })

  real(long("what a rebase remembers follows an undo, and ends with an abort", layout !== "git"), function* () {
    const { repo, box } = yield* cloned(layout, HISTORY)
    yield* repo.checkout("topic")
    yield* repo.rebase("main")
    yield* repo.resolveConflict("f", "theirs")
    yield* Feedback.collectNotices(repo.continueInProgress)
    yield* repo.undo()
    yield* repo.undo()
    yield* repo.resolveConflict("f", "base", { region: 0 })
    expect(yield* numbers(repo, "f")).toEqual([1, 2])
    yield* repo.resolveConflict("f", "both")
    expect((yield* Feedback.collectNotices(repo.continueInProgress)).value.conflicts).toMatchObject([{ path: "other" }])
    expect(yield* box.read("f")).toBe(numbered({ 13: "m13\nt13", 23: "m23\nt23" }) + tail(3, "m13\nt13"))
    yield* repo.abortInProgress
    expect((yield* repo.rebase("main", { from: "topic~2" })).conflicts).toMatchObject([{ path: "f" }])
  })

  real(repeated("a stash's regions keep their numbers, and the file stays conflicted"), function* () {
    const { repo, box } = yield* cloned(layout, HISTORY)
    yield* repo.checkout("whole")
    yield* box.write("f", numbered({ 3: "s3", 13: "s13", 23: "s23" }) + tail(3, 13))
    yield* repo.stash()
    yield* repo.checkout("main")
    expect((yield* repo.unstash()).stop).toMatchObject({ operation: null, ours: "what is committed on main" })
    expect((yield* repo.resolveConflict("f", "ours", { region: 0 })).remaining).toEqual(["f"])
    yield* repo.resolveConflict("f", "theirs", { region: 1 })
    expect(yield* numbers(repo, "f")).toEqual([2])
    expect((yield* repo.resolveConflict("f", "both", { region: 2 })).remaining).toEqual([])
    expect(yield* box.read("f")).toBe(numbered({ 3: "m3", 13: "s13", 23: "m23\ns23" }) + tail("m3", "m13"))
    expect(yield* repo.stashes).toHaveLength(1)
  })
})
