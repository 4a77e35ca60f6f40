import { renameSync, rmSync, symlinkSync } from "node:fs"
import { pathToFileURL } from "node:url"
import { expect } from "@effect/vitest"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { Effect } from "effect"
import { describe, onTestFinished, vi } from "vitest"
import { makeMcpServerWith } from "../../src/mcp/index.js"
import { resolveForge } from "../../src/operations/forge/target.js"
import { makeSession } from "../../src/operations/session.js"
import * as Runner from "../../src/process/Runner.js"
import { Sandbox } from "../../src/testing/index.js"
import { gitWith, live } from "../support/layouts.js"
import { connectTo } from "../support/mcp.js"
import { hasTools } from "../support/tools.js"

const serve = (box, settings = {}, client = undefined) =>
  Effect.flatMap(Effect.provide(makeMcpServerWith({}, { repo: box.dir, ...settings }), box.layer), (server) =>
    connectTo(server, client),
  )

const text = (client, path) =>
  Effect.promise(async () => (await client.callTool({ name: "repo_show_file", arguments: { path } })).content[0].text)

describe("a running server", () => {
  live("follows a new clone at its path, and a repository that goes and comes", function* () {
    const [box, other] = [yield* gitWith({ f: "old" }), yield* gitWith({ f: "new" })]
    const { client } = yield* serve(box)
    // Twice, so that the long-lived `git cat-file` has started.
    expect([yield* text(client, "f"), yield* text(client, "f")]).toEqual(["old", "old"])

    rmSync(box.dir, { recursive: true })
    yield* other.git("clone", "-q", ".", box.dir)
    expect(yield* text(client, "f")).toBe("new")

    renameSync(box.at(".git").dir, box.at("../away").dir)
    expect(yield* text(client, "f")).toContain("is not in a git or jj repository")
    renameSync(box.at("../away").dir, box.at(".git").dir)
    expect(yield* text(client, "f")).toBe("new")
  })

  if (!hasTools) return
  live("follows jj into the repository and out again", function* () {
    const box = yield* gitWith({ f: "1" })
    const { call } = yield* serve(box)
    const backend = Effect.map(call("repo_snapshot"), (snapshot) => snapshot.backend)
    expect(yield* backend).toBe("git")
    yield* box.jj("git", "init", "--colocate")
    expect(yield* backend).toBe("jj")
    rmSync(box.at(".jj").dir, { recursive: true })
    expect(yield* backend).toBe("git")
  })
})

live("a leading ~ in the repository's path, or a worktree's, is the home directory", function* () {
  const box = yield* gitWith({ f: "1" })
  renameSync(box.dir, `${box.home}/project`)
  vi.stubEnv("HOME", box.home)
  onTestFinished(() => vi.unstubAllEnvs())
  const { call } = yield* serve(box, { repo: "~/project", allowWrite: true })
  expect((yield* call("repo_info")).root).toBe(`${box.home}/project`)
  expect((yield* call("repo_create_worktree", { path: "~/next", branch: "next" })).path).toBe(`${box.home}/next`)
  expect(yield* call("repo_current_branch", { worktree: "~/next" })).toEqual({ branch: "next" })
})

const addSubmodule = (box, from, path) =>
  box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", from.dir, path)

describe("worktree", () => {
  live("picks any served repository, its worktrees and submodules, and nothing else", function* () {
    const [first, second, stranger] = [yield* gitWith({ a: "" }), yield* gitWith({ b: "" }), yield* gitWith({ c: "" })]
    yield* second.git("worktree", "add", "-q", "../linked")
    yield* addSubmodule(second, stranger, "libs/sub")
    yield* addSubmodule(second.at("libs/sub"), first, "inner")
    for (const name of ["empty", "redirected", "link"]) yield* addSubmodule(second, first, name)
    yield* second.git("submodule", "deinit", "-f", "empty")
    yield* second.write("redirected/.git", `gitdir: ${stranger.dir}/.git\n`)
    rmSync(second.at("link").dir, { recursive: true })
    symlinkSync(stranger.dir, second.at("link").dir)
    yield* second.git("clone", "-q", stranger.dir, "nested")

    const { call } = yield* serve(first, { otherRepos: [second.dir, first.dir], allowWrite: true })
    const rootOf = (worktree) => Effect.map(call("repo_info", { worktree }), ({ root, error }) => root ?? error)
    expect((yield* call("repo_info")).repositories).toEqual(
      [first, second].map(({ dir }) => ({ root: dir, backend: "git" })),
    )
    expect(yield* rootOf(".")).toBe(first.dir)
    for (const path of [".", "../linked", "libs/sub", "libs/sub/inner"]) {
      expect(yield* rootOf(`${second.dir}/${path}/`)).toBe(second.at(path).dir)
    }
    for (const path of [stranger.dir, "..", "libs", "nested", "redirected", "link", ".git/modules/libs/sub", "a\0"]) {
      expect(yield* rootOf(second.at(path).dir), path).toMatch(/is not a served repository|NUL/)
    }
    expect(yield* rootOf(second.at("empty").dir)).toContain("is not checked out")

    yield* call("repo_create_branch", { name: "there", worktree: second.at("libs/sub").dir })
    expect(yield* second.at("libs/sub").git("branch", "--list", "there")).toContain("there")

    rmSync(first.dir, { recursive: true })
    expect(yield* call("repo_list_files", { worktree: second.dir })).toMatchObject({
      items: ["b"],
      notices: [expect.stringContaining(first.dir)],
    })
  })

  if (!hasTools) return
  live("picks a submodule of a repository that jj manages", function* () {
    const box = yield* gitWith({ a: "" })
    yield* addSubmodule(box, yield* gitWith({ b: "" }), "sub")
    yield* box.git("commit", "-qm", "Add sub")
    yield* box.jj("git", "init", "--colocate")
    const { call } = yield* serve(box)
    expect((yield* call("repo_list_files", { worktree: "sub" })).items).toEqual(["b"])
    expect(yield* call("repo_info")).not.toHaveProperty("repositories")
  })
})

live("the client's roots are served, but only outside any repository and with none named", function* () {
  const [outside, one, two] = [yield* Sandbox.empty(), yield* gitWith({ a: "" }), yield* gitWith({ b: "" })]
  let roots = [outside.dir, one.dir, two.dir]
  let asked = 0
  const startedIn = (box, repo) => {
    const client = new Client({ name: "test", version: "0" }, { capabilities: { roots: { listChanged: true } } })
    client.setRequestHandler(ListRootsRequestSchema, () => {
      asked++
      return { roots: [{ uri: "file://elsewhere/x" }, ...roots.map((dir) => ({ uri: pathToFileURL(dir).href }))] }
    })
    vi.spyOn(process, "cwd").mockReturnValue(box.dir)
    return serve(box, { repo }, client)
  }
  onTestFinished(() => vi.restoreAllMocks())

  expect((yield* (yield* startedIn(two)).call("repo_info")).root).toBe(two.dir)
  expect((yield* (yield* startedIn(outside, ".")).call("repo_info")).error).toContain("is not in a git or jj")
  expect(asked).toBe(0)

  const { client, call } = yield* startedIn(outside)
  const info = yield* call("repo_info")
  expect(info).toMatchObject({ root: one.dir, repositories: [{ root: one.dir }, { root: two.dir }] })
  expect(info).not.toHaveProperty("notices")
  expect((yield* call("repo_list_files", { worktree: two.dir })).items).toEqual(["b"])
  expect(asked).toBe(1)

  roots = [two.dir]
  yield* Effect.promise(() => client.sendRootsListChanged())
  expect((yield* call("repo_info")).root).toBe(two.dir)
  expect((yield* call("repo_info", { worktree: one.dir })).error).toContain("is not a worktree")
})

live("a forge repository's name picks its clone, and a submodule's remote is not open to writes", function* () {
  const [first, second] = [yield* gitWith({ a: "" }), yield* gitWith({ b: "" })]
  yield* addSubmodule(first, second, "sub")
  // Resolving a target sends no request, and a server that the environment names needs no login looked up.
  const server = "http://127.0.0.1:1"
  for (const [box, name] of [
    [first, "first"],
    [second, "second"],
    [first.at("sub"), "sub"],
  ]) {
    yield* box.git("config", "remote.origin.url", `${server}/us/${name}.git`)
  }
  const session = yield* Effect.provide(
    makeSession({ repo: first.dir, otherRepos: [second.dir] }),
    Runner.layer({ env: { ...first.env, FORGES_GITEA_BASE_URL: server } }),
  )
  const reach = (target, writes = true) =>
    resolveForge(session, target, writes).pipe(
      Effect.match({ onSuccess: ({ local }) => local.root, onFailure: ({ reason }) => reason }),
      Effect.provide(session.services),
    )
  expect(yield* reach({})).toBe(first.dir)
  expect(yield* reach({ repo: "US/second" })).toBe(second.dir)
  expect(yield* reach({ worktree: second.dir })).toBe(second.dir)
  expect(yield* reach({ repo: "us/third" })).toBe("Forbidden")
  expect(yield* reach({ worktree: "sub" })).toBe("Forbidden")
  expect(yield* reach({ worktree: "sub" }, false)).toBe(first.at("sub").dir)
})
