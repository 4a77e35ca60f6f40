import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { numbers, sh } from "../support/situations.js"
import { exists, hook, onEachGit, short, state } from "../support/writes.js"

const refusal = (effect) => Effect.map(Effect.flip(effect), ({ message }) => message)
const tree = "mkdir d; echo x >d/x; echo s >'*'; echo c >:c; echo m >-m; git add .; git commit -qm tree"

onEachGit("the client's work on files", (given) => {
  given("move", `${tree}; mkdir ../out; ln -s ../out link; echo u >u`, function* ({ git }, box) {
    const before = yield* state(box)
    expect(yield* refusal(git.move("f", "u"))).toContain("destination exists")
    expect(yield* refusal(git.move("u", "new/deep/u"))).toContain("not under version control")
    expect(yield* refusal(git.move("f", "link/f"))).toContain("symlink")
    expect(yield* refusal(git.move("f", "../out/f"))).toContain("outside the repository")
    expect(yield* refusal(git.move("f", ".git/f"))).toContain("metadata")
    expect(yield* refusal(git.move([], "d"))).toContain("is empty")
    expect([yield* state(box), exists(box, "new"), exists(box, "../out/f")]).toEqual([before, false, false])

    yield* git.move("f", "new/deep/g")
    yield* git.move(["*", ":c"], "many")
    yield* git.move("-m", "into/")
    yield* git.move("d", "e")
    yield* git.move("e/x", ".")
    expect(yield* box.git("ls-files")).toBe("into/-m\nmany/*\nmany/:c\nnew/deep/g\nx")
    expect(yield* box.git("diff")).toBe("")
  })

  given("remove", `${tree}; echo edit >>f`, function* ({ git }, box) {
    expect(yield* refusal(git.remove(["d", "f"]))).toContain("local modifications")
    expect(yield* short(box)).toBe(" M f")
    yield* git.remove(["*", "d"])
    yield* git.remove([":c"], { keepFiles: true })
    yield* git.remove(["f"], { force: true })
    expect(yield* short(box)).toBe("D  *\nD  :c\nD  d/x\nD  f\n?? :c")
  })

  given("applyPatch", "git config apply.whitespace fix; echo 'ten ' >>f", function* ({ git }, box) {
    // Without its last newline.
    const patch = yield* git.run(["diff"])
    const applied = { paths: ["f"], conflicts: [] }
    expect(yield* git.applyPatch(patch, { reverse: true })).toEqual(applied)
    expect(yield* git.applyPatch(patch, { dryRun: true })).toEqual(applied)
    expect(yield* short(box)).toBe("")
    for (const [to, status] of Object.entries({ files: " M f", index: "MM f", both: "M  f" })) {
      yield* git.applyPatch(patch, { to })
      expect(yield* short(box)).toBe(status)
      yield* box.git("reset", "--hard")
    }
    yield* git.applyPatch(patch.replace(/ [ab]\/f/g, " f"), { strip: 0 })
    expect(yield* sh(box, "cat f; echo .")).toBe(`${numbers(9)}ten \n.`)

    yield* sh(box, "git checkout -q f; echo other >>f; git commit -qam other")
    expect(yield* refusal(git.applyPatch(patch))).toContain("does not apply")
    expect(yield* refusal(git.applyPatch(patch, { threeWay: true, to: "files" }))).toContain('use "both"')
    const absent = "diff --git a/g b/g\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n"
    expect(yield* refusal(git.applyPatch(`${patch}\n${absent}`, { threeWay: true }))).toContain("g: does not exist")
    const conflicted = { paths: ["f"], conflicts: ["f"] }
    expect(yield* git.applyPatch(patch, { threeWay: true, dryRun: true })).toEqual(conflicted)
    expect(yield* short(box)).toBe("")
    expect(yield* git.applyPatch(patch, { threeWay: true })).toEqual(conflicted)
    expect(yield* short(box)).toBe("UU f")
  })

  given("ignored and describe change nothing", "echo '*.log' >.git/info/exclude; git tag v1", function* ({ git }, box) {
    const index = yield* sh(box, "touch -t 200101010000 f; cksum .git/index")
    expect(yield* git.ignored([`${box.dir}/a.log`, "f", ":b.log"])).toEqual([`${box.dir}/a.log`, ":b.log"])
    expect(yield* git.describe()).toEqual({ tag: "v1", distance: 0, text: "v1" })
    expect(yield* refusal(git.describe({ rev: "HEAD:f" }))).toContain("names no commit")
    expect(yield* sh(box, "cksum .git/index")).toBe(index)
  })

  given("a commit's author, date, sign-off and hooks", hook("pre-commit", "exit 1"), function* ({ git }, box) {
    const head = () => box.git("log", "-1", "--format=%an %ai %(trailers:keyonly,separator=%x2C)")
    const commit = { message: "one", allowEmpty: true }
    expect((yield* Effect.flip(git.commit(commit)))._tag).toBe("ProcessExit")
    expect(yield* refusal(git.commit({ ...commit, date: "soon" }))).toContain('The date "soon"')
    const by = { author: "Author <author@example.com>", date: "2020-02-03T04:05:06+02:00" }
    yield* git.commit({ ...commit, ...by, skipHooks: true })
    expect(yield* head()).toBe("Author 2020-02-03 04:05:06 +0200 ")
    yield* git.amend({ date: "2021-01-01T00:00Z", signOff: true, skipHooks: true })
    expect(yield* head()).toBe("Author 2021-01-01 00:00:00 +0000 Signed-off-by")
  })
})
