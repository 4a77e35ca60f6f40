import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { gitWith, live } from "../../support/layouts.js"
import { hasTools } from "../../support/tools.js"
import { json, ok, vcs } from "../support.js"

const subjects = (box) => Effect.map(json(box, "log"), ({ items }) => items.map(({ subject }) => subject))

const commit = (box, name, text = name) =>
  Effect.zipRight(box.write(name, `${text}\n`), ok(box, `commit -m ${text} ${name}`))

describe.each(hasTools ? ["git", "jj"] : ["git"])("pull on %s", (backend) => {
  live("fast-forwards, rebases, merges, and stops on conflicts", function* () {
    const origin = yield* gitWith({ a: "a\n" })
    const box = origin.at("../copy")
    yield* ok(origin, `clone ${origin.dir} ${box.dir} --backend ${backend}`)
    expect(yield* json(box, "pull")).toMatchObject({ outcome: "upToDate" })
    yield* commit(origin, "theirs1")
    yield* box.write("a", "edited\n")
    yield* ok(box, "pull --ff-only")
    expect([yield* box.read("a"), yield* box.read("theirs1")]).toEqual(["edited\n", "theirs1\n"])

    yield* commit(box, "a", "ours")
    yield* commit(origin, "theirs2")
    expect(yield* vcs(box, "pull", "--ff-only")).toMatchObject({ code: 5, stderr: expect.stringContaining("diverged") })
    expect(yield* json(box, "pull --rebase")).toMatchObject({ outcome: "completed", branch: "main" })
    expect(yield* subjects(box)).toEqual(["ours", "theirs2", "theirs1", "base"])

    yield* commit(origin, "theirs3")
    yield* ok(box, "pull")
    expect((yield* json(box, "log -1")).items).toMatchObject([
      { parents: { length: 2 }, subject: expect.stringContaining("origin/main") },
    ])

    yield* ok(box, "switch -c topic")
    expect(yield* vcs(box, "pull")).toMatchObject({ code: 5, stderr: expect.stringContaining("no upstream") })
    yield* commit(origin, "a", "clash")
    yield* ok(box, "tag create origin/main")
    expect((yield* vcs(box, "pull", "origin", "main")).code).toBe(9)
  })

  live("fills a new repository", function* () {
    const origin = yield* gitWith({ a: "a\n" })
    const box = origin.at("../new")
    yield* ok(origin, `init ${box.dir} -b main --backend ${backend}`)
    yield* ok(box, `remote add origin ${origin.dir}`)
    expect(yield* json(box, "pull --rebase origin main")).toMatchObject({ branch: "main" })
    expect(yield* box.read("a")).toBe("a\n")
  })
})

live("pull follows git's settings, unless a flag says otherwise", function* () {
  const origin = yield* gitWith({ a: "a\n" })
  const box = origin.at("../copy")
  yield* origin.git("clone", "-q", ".", box.dir)
  yield* commit(box, "ours")
  yield* commit(origin, "theirs")
  yield* box.git("config", "pull.ff", "only")
  expect((yield* vcs(box, "pull")).code).toBe(5)
  yield* box.git("config", "--unset", "pull.ff")
  yield* box.git("config", "pull.rebase", "true")
  yield* ok(box, "pull")
  expect(yield* subjects(box)).toEqual(["ours", "theirs", "base"])
  yield* commit(origin, "more")
  yield* ok(box, "pull --no-rebase")
  expect((yield* subjects(box))[0]).toMatch(/^Merge/)
  yield* commit(origin, "last")
  yield* ok(box, "pull --rebase=merges")
  expect(yield* box.git("log", "-1", "--format=%s", "HEAD^2")).toBe("last")
  yield* ok(box, "revert -m 1 HEAD")
  yield* ok(box, "cherry-pick -x -m 1 HEAD~1")
  expect(yield* box.git("log", "-1", "--format=%b")).toContain("(cherry picked from commit ")
})
