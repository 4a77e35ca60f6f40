import { randomBytes } from "node:crypto"
import { mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Effect } from "effect"
import { expect } from "vitest"
import * as Feedback from "../../../src/process/Feedback.js"
import { all, type Cases, eventually, fails, pluck } from "./harness.js"

/** Writes files into a folder that lives for the scope, and gives their paths. */
export const onDisk = (files: Record<string, string | Buffer>) =>
  Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), "vcs-assets-"))),
    (dir) => Effect.sync(() => rmSync(dir, { recursive: true })),
  ).pipe(
    Effect.map((dir) =>
      Object.entries(files).map(([name, content]) => {
        writeFileSync(join(dir, name), content)
        return join(dir, name)
      }),
    ),
  )

export const contentCases = {
  *"contents: reads files, branches and labels without a clone"({ forge, push, createLabels }) {
    const text = "\ufeffone\r\n\x1b[0m\0é"
    const id = yield* push({ branch: "topic/x", files: { "src/a b#?.txt": text, "src/deep/empty": "", srcs: "x" } })
    const rev = "topic/x"
    const read = (path) => Effect.map(forge.files.view(path, { rev }), (bytes) => Buffer.from(bytes).toString())
    expect([yield* read("./src/a b#?.txt"), yield* read("src/deep/empty")]).toEqual([text, ""])
    yield* fails(read("src/"), "Invalid")
    yield* fails(forge.files.view("srcs"), "NotFound")
    expect(yield* all(forge.files.list())).toEqual(["README.md"])
    expect(yield* all(forge.files.list({ rev, paths: ["src/", "README.md"] }))).toEqual([
      "README.md",
      "src/a b#?.txt",
      "src/deep/empty",
    ])
    yield* fails(all(forge.files.list({ rev: "no-such-branch" })), "NotFound")
    yield* eventually(all(forge.refs.list("branch")), (refs) =>
      expect(refs).toContainEqual({ name: rev, id, protected: false }),
    )
    yield* createLabels("triage")
    expect(yield* all(forge.labels.list)).toContainEqual({ name: "triage", description: null })
  },

  *"contents: compares from the merge base"({ forge, push }) {
    yield* push(
      { branch: "topic", files: { "new.txt": "a\n" }, message: "First" },
      { branch: "topic", files: { "README.md": "b\n" }, message: "Second" },
    )
    yield* push({ branch: "main", files: { "later.txt": "c\n" } })
    const { value, notices } = yield* Feedback.collectNotices(forge.commits.compare("main", "topic"))
    expect(value).toMatchObject({
      commits: [{ subject: "Second" }, { subject: "First" }],
      totalCommits: 2,
      files: [
        { path: "README.md", kind: "modified" },
        { path: "new.txt", kind: "added" },
      ],
    })
    expect(notices).toHaveLength((yield* forge.supports("commits.compare:patches")) ? 0 : 1)
    expect(yield* forge.commits.compare("topic", "topic")).toEqual({ commits: [], totalCommits: 0, files: [] })
    yield* fails(forge.commits.compare("main", "no-such-branch"), "NotFound")
  },

  *"releases: a draft at a target gets files, and is edited and published"({ forge, push }) {
    const id = yield* push({ branch: "stable", files: { "fix.txt": "x" } })
    yield* fails(forge.releases.create("v1", { target: "no-such-branch" }), "NotFound")
    const draft = yield* forge.releases.create("v1", { title: "One", notes: "Old", draft: true, target: "stable" })
    expect(draft.target).toBe(id)

    const bytes = randomBytes(2_500_000)
    const [binary, other] = yield* onDisk({ "app 1.bin": bytes, "sums.txt": "s" })
    const steps = []
    const listening = Feedback.onProgress(({ current }) => Effect.sync(() => steps.push(current)))
    yield* listening(forge.releases.upload("v1", [binary]))
    expect(steps).toEqual([0, 2 ** 20, 2 ** 21, bytes.length])
    yield* fails(forge.releases.upload("v1", [other, binary]), "Conflict")
    yield* fails(forge.releases.upload("v1", [other, `${other}.absent`]), "Invalid")

    const published = yield* forge.releases.edit("v1", { notes: "", draft: false })
    expect(published).toMatchObject({ title: "One", notes: "", draft: false, assets: [{ name: "app 1.bin" }] })
    const download = yield* Effect.promise(async () => (await fetch(published.assets[0].url)).arrayBuffer())
    expect(bytes.equals(Buffer.from(download))).toBe(true)
    expect(yield* all(forge.refs.list("tag"))).toMatchObject([{ name: "v1", id }])

    yield* forge.releases.delete("v1")
    expect(yield* fails(forge.releases.create("v1", { target: "main" }), "Conflict")).toContain(id.slice(0, 12))
    expect(yield* pluck(forge.releases.list, "tag")).toEqual([])
  },

  *"repositories: forks once"({ forge, as, repository, createOrganisation }) {
    yield* fails(forge.repositories.fork(), "Invalid")
    const into = yield* createOrganisation()
    const fork = yield* forge.repositories.fork({ into })
    expect(fork).toMatchObject({
      fullName: `${into}/${repository.name}`,
      fork: true,
      parent: `owner/${repository.name}`,
    })
    expect(yield* Feedback.collectNotices(forge.repositories.fork({ into }))).toMatchObject({
      value: { fullName: fork.fullName },
      notices: [expect.stringContaining("already")],
    })
    const other = forge.at({ owner: into, name: repository.name })
    expect(yield* fails(other.repositories.fork(), "Conflict")).toContain("is no fork of it")
    yield* fails((yield* as("anonymous")).repositories.fork(), "Unauthenticated")
  },
} satisfies Cases
