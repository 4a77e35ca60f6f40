import { inspect, types } from "node:util"
import { describe, expect } from "@effect/vitest"
import { Cause, Effect, Logger, LogLevel, Option, Redacted, Stream, Tracer } from "effect"
import * as Forge from "../../src/forge/Forge.js"
import { issueServer } from "../faults/forge.js"
import { commitFiles, layouts, live } from "../support/layouts.js"
import { all, open } from "../support/repos.js"

/** `record` gives the spans that an effect opens, each with the name of its parent. */
const record = (effect) =>
  Effect.gen(function* () {
    const spans = []
    const tracer = yield* Effect.tracer
    const span = (...args) => spans[spans.push(tracer.span(...args)) - 1]
    yield* Effect.withTracer(Effect.exit(effect), Tracer.make({ span, context: (run) => run() }))
    expect(spans.filter(({ status }) => status._tag !== "Ended").map(({ name }) => name)).toEqual([])
    return spans.map(({ name, parent, attributes, status, events }) => ({
      name,
      ...(events.length > 0 && { events }),
      parent: Option.getOrNull(parent)?.name ?? null,
      attributes: Object.fromEntries(attributes),
      failed: status.exit._tag === "Failure",
    }))
  })

/** The span of a call, which must be the parent of all the others, and these. */
const family = (name, effect) =>
  Effect.map(record(effect), ([call, ...children]) => {
    expect(call).toMatchObject({ name, parent: null })
    expect(children.filter(({ parent }) => parent !== name)).toEqual([])
    return { ...call, children: children.map((child) => child.name) }
  })

describe.each(layouts.slice(0, 2))("on $name", ({ make, backend }) => {
  live("each kind of member is a span, and the parent of its commands", function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "a\n" })
    // What is opened under one span must not keep it as the parent of later commands.
    const repo = yield* Effect.withSpan(open(box), "opening")
    const where = { "vcs.backend": backend, "vcs.root": box.dir }
    const command = expect.arrayContaining([expect.stringMatching(/^(git|jj) \w/)])

    expect(yield* family("Repo.snapshot", repo.snapshot)).toMatchObject({ attributes: where, children: command })
    const log = yield* family("Repo.log", Stream.runHead(repo.log({ rev: "main", limit: 5, files: true })))
    expect(log.attributes).toEqual({ ...where, "vcs.rev": "main", "vcs.limit": 5, "vcs.files": true })
    expect(log).toMatchObject({ children: command, failed: false })
    // The second read finds git's reader running.
    for (const _ of [1, 2]) {
      const read = yield* family("Repo.readFile", repo.readFile("a", { rev: "main" }))
      expect(read).toMatchObject({ attributes: { "vcs.path": "a" }, children: command })
    }
    const { diff } = yield* repo.showCommit({ rev: "main" })
    expect((yield* family("Repo.showCommit.diff", all(diff))).children).toEqual(command)
    expect((yield* family("Repo.createTag", repo.createTag("v1", { rev: "main" }))).children).toEqual(command)
    expect(yield* family("Repo.resolve", repo.resolve("nothing"))).toMatchObject({ failed: true })

    const { path } = yield* repo.createWorktree(box.at("../side").dir, { branch: "side" })
    const side = yield* repo.worktree(path)
    const status = yield* family("Repo.status", side.status())
    expect(status).toMatchObject({ attributes: { "vcs.root": path }, children: command })
    expect(yield* record(repo.exclusive(repo.currentBranch))).toContainEqual(
      expect.objectContaining({ name: "Repo.currentBranch", parent: "Repo.exclusive" }),
    )
  })
})

live("a failure is the error itself, and names its span only for a caller that has one", function* () {
  const repo = yield* open(yield* layouts[0].make)
  const own = new Error("Mine.")
  expect((yield* Effect.flip(repo.exclusive(Effect.fail(own)))) === own).toBe(true)
  const log = all(repo.log({ rev: "nothing" }))
  expect(types.isNativeError(yield* Effect.flip(log))).toBe(true)
  const cause = yield* Effect.flip(Effect.sandbox(Effect.withSpan(log, "mine")))
  expect(Cause.pretty(cause)).toMatch(/at Repo\.log\n +at mine/)
})

live("attributes hold no message, content or credential, and are bounded", function* () {
  const box = yield* layouts[0].make
  yield* box.write("a", "SECRET\n")
  const repo = yield* open(box)
  const spans = yield* record(
    Effect.all(
      [
        repo.commit({ paths: ["a"], message: "SECRET", author: "SECRET <a@example.com>" }),
        repo.applyPatch("SECRET"),
        repo.applyPatch(Buffer.from("SECRET")),
        all(repo.search({ pattern: "SECRET" })),
        repo.addRemote("origin", "http://user:SECRET@127.0.0.1/a.git"),
        repo.configuredUrl("http://127.0.0.1/a.git?token=SECRET"),
        repo.configuredUrl("user:SECRET@127.0.0.1:a.git"),
        repo.ignored(Array.from({ length: 50 }, (_, index) => `${"d/".repeat(150)}${index}`)),
      ],
      { mode: "either" },
    ),
  )
  expect(spans.filter(({ parent }) => parent === null)).toHaveLength(8)
  expect(JSON.stringify(spans)).not.toContain("SECRET")
  expect(spans.find(({ name }) => name === "Repo.ignored").attributes).toMatchObject({
    "vcs.paths": Array(10).fill(`${"d/".repeat(100)}…`),
    "vcs.paths.count": 50,
  })
  expect(spans.find(({ name }) => name === "git commit").attributes).toEqual({ "process.exit.code": 0 })
})

live("a forge's methods, lists and pages are spans, and the parents of their requests", function* () {
  const { url } = yield* issueServer()
  const host = yield* Forge.connect({ platform: "gitea", baseUrl: url, token: Redacted.make("SECRET") })
  const forge = host.at({ owner: "other", name: "one" }).at({ owner: "owner", name: "project" })
  const where = { "vcs.platform": "gitea", "vcs.repository": "owner/project" }
  const request = expect.arrayContaining(["gitea GET"])

  const viewed = yield* family("Forge.issues.view", forge.issues.view(7))
  expect([viewed.attributes, viewed.children]).toEqual([{ ...where, "vcs.number": 7 }, request])
  const issues = forge.issues.list({ state: "open" })
  const page = yield* family("Forge.issues.list", issues.page({ limit: 2 }))
  expect([page.attributes, page.children]).toEqual([{ ...where, "vcs.state": "open", "vcs.limit": 2 }, request])
  const { read } = yield* issues.pages
  expect((yield* family("Forge.issues.list", read({ page: 2 }))).children).toEqual(request)
  expect((yield* family("Forge.issues.list", Stream.runHead(issues.stream))).children).toEqual(request)
  expect((yield* family("Forge.labels.list", forge.labels.list.page())).children).toEqual(request)
  expect((yield* family("Forge.auth.status", host.auth.status)).attributes).toEqual({ "vcs.platform": "gitea" })
  expect((yield* record(Forge.overview(forge, 1))).slice(0, 2)).toMatchObject([
    { name: "Forge.overview", attributes: { ...where, "vcs.number": 1 } },
    { name: "Forge.pulls.view", parent: "Forge.overview" },
  ])

  const writes = [
    forge.issues.comment(7, "SECRET"),
    forge.pulls.create({ title: "SECRET", body: "SECRET", source: "a", target: "b" }),
    forge.code.search("SECRET").page(),
    forge.auth.token,
  ]
  const spans = yield* record(Effect.all(writes, { mode: "either" }))
  expect(spans.filter(({ parent }) => parent === null)).toHaveLength(4)
  expect(JSON.stringify(spans)).not.toContain("SECRET")
})

live("the command log stays out of the spans", function* () {
  const repo = yield* open(yield* layouts[0].make)
  const lines = []
  const spans = yield* record(all(repo.search({ pattern: "SEKRET" }))).pipe(
    Logger.withMinimumLogLevel(LogLevel.Debug),
    Effect.provide(
      Logger.replace(
        Logger.defaultLogger,
        Logger.make(({ message }) => lines.push(message)),
      ),
    ),
  )
  expect(lines.join()).toContain("SEKRET")
  expect(inspect(spans, { depth: null })).not.toContain("SEKRET")
})

live("a URL that is given for a remote's name leaves its secret in no error", function* () {
  const box = yield* layouts[0].make
  yield* commitFiles(box, "git", { a: "a\n" })
  const repo = yield* open(box)
  for (const remote of ["http://me:SEKRET@127.0.0.1/r", "http://127.0.0.1/r?access_token=SEKRET"]) {
    for (const call of [repo.fetch({ remote }), repo.push({ remote }), repo.pull({ remote })]) {
      const shown = inspect(yield* Effect.flip(call))
      expect(shown).toContain("127.0.0.1")
      expect(shown).not.toContain("SEKRET")
    }
  }
})
