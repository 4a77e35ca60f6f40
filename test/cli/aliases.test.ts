// The spellings that git and gh have taught people, against real repositories.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { json, ok, split, valuesOf, vcs } from "./support.js"

const subjects = (box, line) => Effect.map(json(box, line), ({ items }) => items.map(({ subject }) => subject))
const paths = (box, line) => Effect.map(json(box, line), ({ items }) => items.map(({ path }) => path))

describe.each(layouts.slice(0, 2))("on $name", ({ backend, make }) => {
  // main has `one` and `two`; topic leaves it after `one`, and is checked out.
  const forked = Effect.gen(function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "1\n2\n3\n", "d/e": "e\n" }, "one")
    yield* ok(box, "branch create topic")
    yield* commitFiles(box, backend, { b: "b\n" }, "two")
    yield* ok(box, "switch topic")
    yield* box.write("c", "c\n")
    yield* ok(box, "commit -m three c")
    return box
  })

  live("revisions stand where git takes them", function* () {
    const box = yield* forked
    yield* box.write("a", "changed\n")
    expect(yield* subjects(box, "log main..topic")).toEqual(["three"])
    expect(yield* subjects(box, "log -1 main")).toEqual(["two"])
    expect(yield* subjects(box, "log -10 main -- a")).toEqual(["one"])
    expect(yield* paths(box, "diff main")).toEqual(["a", "b", "c"])
    expect(yield* paths(box, "diff main topic")).toEqual(["b", "c"])
    expect(yield* paths(box, "diff main.. b")).toEqual(["b"])
    expect(yield* paths(box.at("d"), "diff main...topic")).toEqual(["c"])
    expect(yield* json(box, "diff main topic --stat")).toMatchObject({
      totals: { files: 2, additions: 1, deletions: 1 },
    })
    expect(yield* ok(box, "show main:b")).toBe("b\n")
    expect(yield* ok(box, "show main")).toMatch(/^\w{40} .*\n\n {4}two\n\ndiff --git a\/b /s)
    expect((yield* json(box, "blame -L 2,3 main a")).items).toMatchObject([{ subject: "one", lines: ["2", "3"] }])
    expect(yield* vcs(box, "log", "main..typo")).toMatchObject({ code: 3, stderr: expect.stringContaining("typo") })
    if (backend === "jj") expect(yield* subjects(box, "log 'main | topic' -2")).toEqual(["three", "two"])
  })

  live("branches, tags and commits take git's flags", function* () {
    const box = yield* forked
    const names = (line) => Effect.map(json(box, line), ({ items }) => items.map(({ name }) => name))
    yield* ok(box, "checkout -b list main")
    expect(yield* ok(box, "branch --show-current")).toBe("list\n")
    yield* ok(box, "switch -c next")
    yield* ok(box, "branch -d list")
    expect((yield* vcs(box, "branch", "-d", "topic")).code).toBe(5)
    yield* ok(box, "branch -D topic")
    yield* ok(box, "branch -m next last")
    expect(yield* names("branch")).toEqual(["last", "main"])
    yield* ok(box, "tag create v1")
    expect(yield* names("tag")).toEqual(["v1"])
    yield* ok(box, "tag -d v1")
    expect(yield* names("tag")).toEqual([])

    expect((yield* vcs(box, "commit", "-am", "nothing")).code).toBe(5)
    yield* box.run("mv", "b", "d/b")
    if (backend === "git") yield* box.git("add", "b", "d/b")
    yield* box.write("a", "changed\n")
    yield* box.write("new", "new\n")
    expect((yield* vcs(box, "commit", "-am", "both", "a")).code).toBe(2)
    yield* ok(box.at("d"), "commit -am tracked")
    // jj tracks a file as soon as it sees it.
    expect(yield* paths(box, "status")).toEqual(backend === "git" ? ["new"] : [])
  })

  live("a stopped rebase or merge goes on, or is given up, under its own name", function* () {
    const box = yield* forked
    yield* box.write("b", "ours\n")
    yield* ok(box, "commit -m four b")
    expect((yield* vcs(box, "merge", "main")).code).toBe(9)
    expect(yield* json(box, "merge --abort")).toMatchObject({ aborted: "merge" })
    expect((yield* vcs(box, "rebase", "main")).code).toBe(9)
    yield* ok(box, "conflict resolve b theirs")
    yield* ok(box, "rebase --continue")
    expect(yield* subjects(box, "log")).toEqual(["four", "three", "two", "one"])

    const origin = yield* Sandbox.remote(box)
    yield* ok(box, "push -u origin topic")
    expect(yield* origin.git("log", "-1", "--format=%s", "topic")).toBe("four")
    expect(yield* json(box, "snapshot")).toMatchObject({ upstream: "origin/topic" })
    expect(yield* ok(box, "remote -v")).toContain(origin.dir)
  })
})

live("a word that names a file stays a path, and so does any word after --", function* () {
  const box = yield* gitWith({ main: "1\n", "main:a": "colon\n", a: "a\n", gone: "gone\n", "d/e": "" })
  yield* box.git("rm", "-q", "gone")
  yield* box.git("commit", "-qm", "removed")
  yield* box.write("main", "2\n")
  yield* box.write("a", "b\n")
  expect(yield* paths(box, "diff main")).toEqual(["main"])
  expect(yield* paths(box.at("d"), "diff main")).toEqual(["main"])
  expect(yield* ok(box, "show main:a")).toBe("colon\n")
  expect(yield* subjects(box, "log gone")).toEqual(["removed", "base"])
  yield* box.git("branch", "gone", "HEAD~")
  expect(yield* subjects(box, "log gone")).toEqual(["base"])
  expect(yield* subjects(box, "log -- gone")).toEqual(["removed", "base"])
})

live("an alias's flag counts only as a flag, and one that contradicts another is refused", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.write("a", "b\n")
  yield* ok(box, "commit -m -a a")
  expect(yield* subjects(box, "log -1")).toEqual(["-a"])
  for (const [line, problem] of [
    ["log -1 -n 2", /--limit was given twice/],
    ["log -L 7", /-L takes RANGE:FILE/],
    ["pr merge 6 --squash --rebase", /--strategy was given twice/],
    ["pr merge 6 merge --squash", /"merge" is one too many/],
    ["tag show", /no command "tag show"; after "tag" use list, create/],
    ["blme a", /the nearest is `vcs blame`/],
  ]) {
    expect(yield* vcs(box, ...split(line)), line).toMatchObject({ code: 2, stderr: expect.stringMatching(problem) })
  }
})

live("gh's flags stand for the forge commands' own", function* () {
  for (const [words, line, meant] of [
    ["pr merge", "6 --squash", { number: "6", strategy: "squash" }],
    ["pr merge", "--squash", { strategy: "squash" }],
    ["pr merge", "Squash", { strategy: "squash" }],
    ["pr review", "approve", { kind: "approve" }],
    ["pr create", "Fix --base dev -H fix", { title: "Fix", target: "dev", source: "fix" }],
    ["pr review", "--request-changes 6", { number: "6", kind: "request_changes" }],
    ["pr edit", "6 --no-assignees", { number: "6", assignees: [] }],
    ["release edit", "v1 --publish", { tag: "v1", draft: false }],
    ["pr checks", "--wait", { wait_seconds: 3600 }],
    ["pr checks", "--wait --wait-seconds 5", { wait_seconds: 5 }],
  ]) {
    expect(yield* valuesOf(words, split(line))).toEqual(meant)
  }
})

live("an alias reads the submodule that --worktree names", function* () {
  const inner = yield* gitWith({ a: "a\n" })
  const box = yield* gitWith({ b: "b\n" })
  yield* box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.dir, "sub")
  yield* box.write("sub/a", "changed\n")
  yield* ok(box, "commit -a -m inside --worktree sub")
  expect(yield* subjects(box, "log -1 HEAD --worktree sub")).toEqual(["inside"])
  expect(yield* ok(box, "show HEAD~1:a --worktree sub")).toBe("a\n")
})
