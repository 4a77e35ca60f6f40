// Lines that git would take and `vcs` has no command for. Those that run are compared with git's own.
import { readdirSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"
import { json, ok, split, vcs } from "./support.js"

const filesOf = ({ dir }) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
      .filter((path) => !/^\.(git|jj)\b/.test(path))
      .map((path) => [path, readFileSync(join(dir, path), "utf8")]),
  )

const tipsOf = (box) => box.git("for-each-ref", "--format=%(refname) %(subject)", "refs/heads")

/** The calls that a line's error names. It must have changed nothing. */
const callsFor = (box, line) =>
  Effect.gen(function* () {
    const before = filesOf(box)
    const { code, stderr } = yield* vcs(box, ...split(line))
    expect({ code, files: filesOf(box) }, line).toEqual({ code: 2, files: before })
    return stderr.match(/(?<=`vcs )[^`]+/g)
  })

// `bak` is at the head too. There are edits, a deletion and new files, at the root and in `d`.
const edited = ({ backend, make }) =>
  Effect.gen(function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "1\n", e: "1\n", gone: "1\n", "d/e": "1\n", "d/x y": "1\n" }, "one")
    yield* commitFiles(box, backend, { a: "2\n", "d/later": "2\n" }, "two")
    yield* ok(box, "branch bak")
    for (const path of ["e", "d/e", "d/x y", "new", "d/new"]) yield* box.write(path, "edited\n")
    yield* box.run("rm", "gone")
    return box
  })

describe.each(layouts.slice(0, 2))("on $name", (layout) => {
  const { backend, make } = layout
  for (const [index, [directory, line]] of [
    ["d", "checkout ."],
    [".", "reset --hard HEAD~1"],
    [".", "reset --soft HEAD~1"],
    [".", "checkout HEAD~1 -- ."],
    ["d", "checkout -- e"],
    [".", "checkout 'd/x y' gone"],
    [".", "reset -q --hard"],
    [".", "restore --staged --worktree d"],
  ].entries()) {
    const name = `${line} in ${directory} leaves the files and branches that git does, as one undo`
    live(backend === "git" && index < 4 ? name : long(name), function* () {
      const [ours, theirs] = [yield* edited(layout), yield* edited(layouts[0])]
      const before = filesOf(ours)
      yield* ok(ours.at(directory), line)
      yield* theirs.at(directory).git(...split(line))
      expect(filesOf(ours)).toEqual(filesOf(theirs))
      expect(yield* tipsOf(ours)).toBe(yield* tipsOf(theirs))
      yield* ok(ours, "undo")
      expect(filesOf(ours)).toEqual(before)
    })
  }

  const conflict = "add resolves a conflict, and a deleted branch's reflog names the call that brings it back"
  live(backend === "git" ? conflict : long(conflict), function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "1\n", b: "1\n", o: "1\n" }, "one")
    yield* ok(box, "branch topic")
    yield* commitFiles(box, backend, { a: "main\n", b: "main\n" }, "two")
    yield* ok(box, "switch topic")
    yield* Effect.all([box.write("a", "topic\n"), box.write("b", "topic\n")])
    yield* ok(box, "commit -qam three")
    expect((yield* vcs(box, "rebase", "--onto", "main", "HEAD~1")).code).toBe(9)
    expect(yield* callsFor(box, "reset --hard")).toEqual(["abort"])
    expect((yield* vcs(box, "add", "a")).stderr).toContain("marker")
    yield* Effect.all([box.write("a", "both\n"), box.write("b", "both\n")])
    yield* box.write("o", "fix\n")
    expect((yield* vcs(box, "add", "-A")).stderr).toContain("leaves out o;")
    expect(yield* callsFor(box, "add o")).toContain("amend --rev REV o")
    yield* box.write("b", "again\n")
    expect(yield* ok(box, "add b")).toContain("Resolved")
    expect(yield* ok(box, "add a")).toContain("`vcs continue`")
    yield* ok(box, "rebase --continue")
    expect(yield* ok(box, "show topic:b")).toBe("again\n")

    const id = yield* ok(box, "rev-parse topic")
    yield* ok(box, "switch main")
    yield* ok(box, "branch -D topic")
    yield* ok(box, /`vcs (.*)`/.exec((yield* vcs(box, "reflog", "topic")).stderr)[1])
    expect(yield* ok(box, "rev-parse topic")).toBe(id)
    expect((yield* vcs(box, "reflog", "never")).code).toBe(3)
  })
})

live("reset --soft and checkout do not run where they would lose what the index holds", function* () {
  const box = yield* gitWith({ ".gitignore": ".env\n" })
  yield* Effect.all([box.write(".env", "1\n"), box.write("b", "1\n")])
  yield* box.git("add", "-f", ".env", "b")
  yield* box.git("commit", "-qm", "two")
  expect((yield* vcs(box, "reset", "--soft", "HEAD~1")).stderr).toContain("leave .env on disk as ignored")
  yield* box.write("b", "staged\n")
  yield* box.git("add", "b")
  yield* box.run("rm", "b")
  expect((yield* vcs(box, "reset", "--soft", "HEAD~1")).stderr).toContain("discard the staged version of b")
  const [call] = yield* callsFor(box, "checkout -- b")
  expect(yield* ok(box, call)).toContain("+staged")
  yield* box.write("n", "new\n")
  expect(yield* ok(box, "restore .")).toMatch(/^Restored 1 file.\n {2}b\nRemoved 1 file.\n {2}n\n/)
})

live(long("reset --soft on jj leaves a child without a bookmark as it is"), function* () {
  const box = yield* layouts[1].make
  yield* commitFiles(box, "jj", { a: "1\n" }, "one")
  yield* commitFiles(box, "jj", { b: "1\n" }, "two")
  yield* box.write("c", "1\n")
  yield* box.jj("commit", "-m", "child")
  yield* box.jj("new", "main")
  const child = box.jj("log", "--no-graph", "-T", "commit_id", "-r", 'subject("child")')
  const before = yield* child
  expect(yield* ok(box, "reset --soft HEAD~1")).toContain("added: b")
  expect(yield* child).toBe(before)
})

live("a branch that git deleted is found where it was last, by HEAD's reflog or a checkpoint", function* () {
  const box = yield* gitWith({ a: "1\n" })
  yield* box.git("branch", "unvisited")
  yield* box.git("switch", "-qc", "topic")
  yield* ok(box, "checkpoint")
  yield* box.git("commit", "-q", "--allow-empty", "-m", "later")
  const ids = { topic: yield* box.git("rev-parse", "topic"), unvisited: yield* box.git("rev-parse", "main") }
  yield* box.git("switch", "-q", "main")
  yield* box.git("branch", "-D", "topic", "unvisited")
  yield* ok(box, "checkpoint")
  for (const [name, id] of Object.entries(ids)) expect((yield* json(box, `reflog ${name}`)).items[0].id).toBe(id)
})

live("a line with no equal changes nothing, and names calls with its arguments", function* () {
  const box = yield* gitWith({ a: "1\n", "d/e": "1\n" })
  yield* box.write("a", "staged\n")
  yield* box.git("add", "a")
  yield* Effect.all([box.write("a", "edited\n"), box.write("d/n w", "new\n")])
  for (const [line, call] of [
    ["add a 'd/n w'", "commit -m MESSAGE a 'd/n w'"],
    ["add -p a", "hunks a"],
    ["commit -pm 'A fix'", "commit -m 'A fix' --hunk ID"],
    ["checkout -- a", "restore a"],
    ["checkout HEAD a typo", "files --rev HEAD"],
    ["checkout -- a 'd/n w'", "restore PATH"],
    ["add --help", "commit -m MESSAGE PATH..."],
    ["checkout --theirs a", "conflict resolve a theirs"],
    ["reset HEAD a", "commit -m MESSAGE PATH..."],
    ["rebase -i HEAD~3", "drop REV"],
    ["rm --cached a", "commit -m MESSAGE --untrack a"],
    ["-C d clean -fd", "restore './n w'"],
    ["describe -m Text", "amend -m Text"],
    ["tag lst", "tag list"],
  ]) {
    expect(yield* callsFor(box, line), line).toContain(call)
  }
  expect((yield* vcs(box, "log", "--no-merges")).stderr).toMatch(/no flag --no-merges, but .*--first-parent/)

  yield* ok(box, "commit -m two d")
  yield* ok(box, "commit --fixup HEAD a")
  for (const call of yield* callsFor(box, "rebase -i --autosquash HEAD~2")) yield* ok(box, call)
  expect(yield* ok(box, "log --oneline --decorate -10")).toMatch(/^\w+ two\n\w+ base\n$/)
  expect(yield* ok(box, "show --stat")).toMatch(/two.*\n.* a\n.*d\/n w\n2 files/)
  expect(yield* ok(box, "log -p -2 -- a")).toMatch(/two.*\+edited.*base.*\+1/s)
  yield* ok(box, "reset HEAD~1")
  expect(yield* box.git("status", "--porcelain", "-uall")).toMatch(/M a\n\?\? "d\/n w"/)
})
