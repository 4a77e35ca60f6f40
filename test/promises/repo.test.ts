import { chmodSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Duration, Redacted } from "effect"
import { describe, expect, it, vi } from "vitest"
import { alive } from "../support/processes.js"
import { hasTools } from "../support/tools.js"
import { api, closing, committed } from "./support.js"

const names = (refs) => refs.map(({ name }) => name)
const patiently = { timeout: 120_000 }

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  it("reads and writes, and throws the error itself", async () => {
    const { box, repo, first } = await committed(backend)
    expect(repo).toMatchObject({ backend, root: box.dir })
    expect(await repo.createTag("v9")).toEqual({ name: "v9", id: first })
    expect(names(await repo.listTags())).toEqual(["v9"])
    expect((await repo[backend].run(["--version"])).split(" ")[0]).toBe(backend)
    expect(repo[backend === "git" ? "jj" : "git"]).toBe(null)

    await box.commit({ b: "b\n" }, "Second")
    expect((await repo.log()).map(({ subject }) => subject)).toEqual(["Second", "First"])
    const subjects = []
    for await (const { subject } of repo.log()) subjects.push(subject)
    expect(subjects).toEqual(["Second", "First"])

    const error = await repo.createTag("v9").catch((thrown) => thrown)
    expect(error).toBeInstanceOf(api.RepoError)
    expect(error).toBeInstanceOf(Error)
    expect(error).toMatchObject({ name: "RepoError", reason: "AlreadyExists" })
    expect(error.stack).toContain("repo.test.ts")
    await expect(repo.log({ rev: "nothing" })).rejects.toMatchObject({ reason: "UnknownRevision" })
  })
})

it("takes every option that the types allow: a callback, a duration, a secret, a Set and a Map", async () => {
  const { box, repo } = await committed()
  const lines = []
  const speak = ["-c", "alias.speak=!printf 'one\\n%s' $WORD >&2", "speak"]
  const options = { onStderr: (line) => lines.push(line), env: { WORD: Redacted.make("hidden") } }
  for (const timeout of ["2 minutes", Duration.minutes(2)]) await repo.git.run(speak, { ...options, timeout })
  expect(lines).toEqual(["one", "<redacted>", "one", "<redacted>"])

  await repo.createBranch("topic", { checkout: true })
  const head = await box.commit({ b: "b\n" })
  const hints = { remote: "origin", trunk: "main", parents: new Map([["topic", "main"]]), merged: new Set([head]) }
  expect(await repo.stack({ hints })).toMatchObject([{ name: "topic", parent: "main", merged: true }])
})

it("refuses what the types would, by name, and changes nothing", async () => {
  const { box, repo } = await committed()
  const refusals = [
    [() => repo.push({ tags: true }), 'push: there is no option "tags"; use '],
    [() => repo.push("origin", "main"), "push: options must be { "],
    [() => repo.fetch({ signal: AbortSignal.abort() }), "give it to .with({ signal })"],
    [() => repo.createTag("v1", { message: 7 }), "createTag: options.message must be a string."],
    [() => repo.commit({ paths: ["a"], message: 7 }), "commit: options.message must be a string."],
    [() => repo.createTag(), "createTag: name must be a string."],
    [() => repo.deleteTag("a", "b"), "deleteTag: it takes only name."],
    [() => repo.remotes(true), "remotes: it takes no arguments."],
    [() => repo.status({ paths: "a" }), "options.paths must be an array"],
    [() => repo.log({ maxCount: 1 }), 'no option "maxCount"'],
    [
      () =>
        repo
          .log({ paths: [1] })
          [Symbol.asyncIterator]()
          .next(),
      "options.paths[0] must be a string",
    ],
    [() => repo.git.run(["status"], { onStderr: "log" }), "options.onStderr must be a function."],
    [() => repo.git.run(["status"], { timeout: "soon" }), "options.timeout must be milliseconds or a duration"],
    [
      () => repo.stack({ hints: { remote: "origin", trunk: null, merged: new Set([1]), parents: new Map() } }),
      "hints.merged[0] must be a string",
    ],
    [() => repo.git.status({ short: true }), 'no option "short"'],
    [() => api.openRepo(box.dir, { baseDir: "x" }), 'openRepo: there is no option "baseDir"'],
    [() => api.openRepo({ baseDir: "x" }), "openRepo: dir must be a string."],
    [() => api.initRepo(join(box.dir, "new"), { backend: "hg" }), 'must be "git" or "jj"'],
  ]
  for (const [call, text] of refusals) {
    await expect(call()).rejects.toMatchObject({ reason: "Invalid", message: expect.stringContaining(text) })
  }
  expect(() => repo.with({ timout: 1 })).toThrow('no option "timout"')
  expect([await repo.listTags(), await repo.status()]).toEqual([[], []])
})

it("leaves no Effect or Stream anywhere in a handle", async () => {
  const leftovers = []
  const visit = (value, path) => {
    if (typeof value !== "object" || value === null || path.length > 3) return
    if ("pipe" in value) leftovers.push(path.join("."))
    else for (const [name, member] of Object.entries(value)) visit(member, [...path, name])
  }
  const box = closing(await api.openSandbox())
  const forge = closing(await api.openForge({ platform: "gitea", baseUrl: "http://127.0.0.1", owner: "o", name: "n" }))
  visit({ box, forge, git: await box.open(), jj: hasTools && (await (await committed("jj")).repo) }, [])
  expect(leftovers).toEqual([])
})

it("starts and clones repositories, with progress, and reaches their worktrees", async () => {
  const { box, first } = await committed()
  const steps = []
  const options = { env: box.env, onProgress: ({ message }) => steps.push(message) }
  const clone = closing(await api.cloneRepo(`file://${box.dir}`, join(box.dir, "../clone"), options))
  expect(steps).not.toEqual([])
  await clone.git.run(["worktree", "add", "-b", "side", "../side"])
  const side = await clone.worktree(join(box.dir, "../side"))
  expect(await side.snapshot()).toMatchObject({ branch: "side", head: first })

  const started = closing(await api.initRepo(join(box.dir, "../new"), { env: box.env, branch: "trunk" }))
  expect(await started.snapshot()).toMatchObject({ branch: "trunk", head: null })
  await expect(api.openRepo(box.home, { env: box.env })).rejects.toMatchObject({ reason: "NotARepository" })
})

/** Gives the repository a pre-commit hook that writes its process id and waits. */
const stuck = async () => {
  const { box, repo } = await committed()
  const pidFile = join(box.home, "pid")
  await box.write(
    ".git/hooks/pre-commit",
    `#!/bin/sh\necho $$ > "${pidFile}~"; mv "${pidFile}~" "${pidFile}"\nexec sleep 600\n`,
  )
  chmodSync(join(box.dir, ".git/hooks/pre-commit"), 0o755)
  await box.write("a", "edited\n")
  const hook = () => vi.waitFor(() => Number(readFileSync(pidFile, "utf8")), patiently)
  return { box, repo, hook, commit: (handle) => handle.commit({ paths: ["a"], message: "Edit" }) }
}

it("a signal ends the call and its processes, and refuses later calls", async () => {
  const { repo, hook, commit } = await stuck()
  const controller = new AbortController()
  const abortable = repo.with({ signal: controller.signal }).with({ timeout: 600_000 })
  const outcome = abortable.exclusive(() => commit(repo)).catch((error) => error)
  const pid = await hook()
  controller.abort("enough")
  expect(await outcome).toBe("enough")
  expect(alive(pid)).toBe(false)
  await expect(abortable.createTag("late")).rejects.toBe("enough")
  await repo.createTag("v1")
  expect(names(await repo.listTags())).toEqual(["v1"])
})

it("a timeout and closing end a call too, and a hardened repository says that it skipped the hook", async () => {
  const { box, repo, hook, commit } = await stuck()
  const other = await api.openRepo(box.dir, { env: box.env })
  const outcome = commit(other).catch((error) => error)
  const pid = await hook()
  await other[Symbol.asyncDispose]()
  expect(await outcome).toMatchObject({ message: expect.stringContaining("closed") })
  expect(alive(pid)).toBe(false)
  await expect(other.createTag("late")).rejects.toThrow("closed")
  await expect(commit(repo.with({ timeout: 50 }))).rejects.toMatchObject({ reason: "Timeout" })

  const notices = []
  const options = { env: box.env, hardened: true, onNotice: (sentence) => notices.push(sentence) }
  expect(await commit(closing(await api.openRepo(box.dir, options)))).toMatchObject({ paths: ["a"] })
  expect(notices.join()).toContain("pre-commit")
  expect(await repo.listTags()).toEqual([])
})

it("exclusive keeps other writes out until its task ends, and passes on the task's own error", async () => {
  const { repo } = await committed()
  const order = []
  const tag = (name) => repo.createTag(name).then(() => order.push(name))
  let entered = () => {}
  const outside = new Promise((resolve) => {
    entered = resolve
  }).then(() => tag("outside"))
  const inside = repo.exclusive(async () => {
    entered()
    await tag("one")
    await tag("two")
    return "done"
  })
  expect([await inside, await outside, order]).toEqual(["done", 3, ["one", "two", "outside"]])
  const mine = new TypeError("mine")
  await expect(repo.exclusive(() => Promise.reject(mine))).rejects.toBe(mine)
})

it.skipIf(!hasTools)("a jj transaction takes back what its task did", async () => {
  const { repo } = await committed("jj")
  const task = async () => {
    await repo.jj.run(["bookmark", "create", "mistake", "-r", "@-"])
    throw new Error("no")
  }
  await expect(repo.jj.transaction(task)).rejects.toThrow("no")
  expect(names(await repo.listBranches())).not.toContain("mistake")
})

it("watching gives changes until the signal, and closing a sandbox deletes it", async () => {
  const { box, repo } = await committed()
  const controller = new AbortController()
  const changes = []
  const watching = (async () => {
    for await (const change of repo.with({ signal: controller.signal }).watch({ poll: 20 })) changes.push(change)
  })().catch((error) => error)
  for (let n = 0; changes.length === 0; n++) await repo.createBranch(`b${n}`)
  controller.abort()
  expect(await watching).toMatchObject({ name: "AbortError" })
  await box.close()
  expect(existsSync(box.dir)).toBe(false)
})
