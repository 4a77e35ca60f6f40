import { NodeFileSystem } from "@effect/platform-node"
import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { Forge } from "../../src/forge/Forge.js"
import { makeMcpServerWith, OperationError } from "../../src/mcp/index.js"
import { Repo } from "../../src/repo/Repo.js"
import { ScriptedExecutor } from "../../src/testing/index.js"
import { connectTo } from "../support/mcp.js"

// With an empty script, starting any process is a defect.
const noProcesses = Layer.merge(ScriptedExecutor.layer([]), NodeFileSystem.layer)

// Only what a test calls, so that a new member of the service needs nothing here.
const standInRepo = (members) =>
  Layer.succeed(Repo, { backend: "git", root: "/nowhere", supports: () => false, ...members })

it.scoped("serves a program's own Repo, behind the write gate, with no process started", () =>
  Effect.gen(function* () {
    const created = []
    const repo = standInRepo({
      currentBranch: Effect.succeed("trunk"),
      worktree: (path) => Effect.succeed({ currentBranch: Effect.succeed(`in ${path}`) }),
      createBranch: (name) => Effect.sync(() => ({ name, id: String(created.push(name)) })),
    })
    const { client, call } = yield* connectTo(
      yield* makeMcpServerWith({ repo }, { allowTools: ["repo_create_branch"] }),
    )

    expect(yield* call("repo_current_branch")).toEqual({ branch: "trunk" })
    expect(yield* call("repo_current_branch", { worktree: "other" })).toEqual({ branch: "in other" })
    expect(yield* call("repo_create_branch", { name: " fix " })).toMatchObject({ name: "fix", id: "1" })
    expect(created).toEqual(["fix"])
    const { tools } = yield* Effect.promise(() => client.listTools())
    expect(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual([
      "repo_create_branch",
    ])
    expect(yield* ScriptedExecutor.calls).toEqual([])
  }).pipe(Effect.provide(noProcesses)),
)

it.scoped("serves a program's own Forge, and keeps writes to its repository", () =>
  Effect.gen(function* () {
    const at = (repository) => {
      const answer = (number) => Effect.succeed({ number, title: `${repository.owner}/${repository.name}` })
      return { platform: "gitea", repository, at, issues: { view: answer, close: answer } }
    }
    const forge = Layer.succeed(Forge, at({ owner: "us", name: "ours" }))
    const repo = standInRepo({
      info: Effect.succeed({}),
      configuredUrl: () => Effect.succeed(null),
      remotes: Effect.succeed([
        { name: "origin", url: "git@git.example.com:not-us/ours.git" },
        { name: "mirror", url: "git@git.example.com:Us/ours.git/" },
      ]),
    })
    const { call } = yield* connectTo(yield* makeMcpServerWith({ repo, forge }, { allowWrite: true }))

    expect(yield* call("forge_issue_close", { number: 7 })).toEqual({ number: 7, title: "us/ours" })
    expect(yield* call("forge_issue_view", { number: 7, repo: "other" })).toEqual({ number: 7, title: "us/other" })
    expect((yield* call("forge_issue_close", { number: 7, repo: "other" })).error).toContain("are not allowed")
    expect((yield* call("forge_issue_view", { number: 7, platform: "github" })).error).toContain("Only gitea")
    expect(yield* call("repo_info")).toMatchObject({ forge: { remote: "mirror" }, hardened: false })
    expect(yield* ScriptedExecutor.calls).toEqual([])
  }).pipe(Effect.provide(noProcesses)),
)

it.scoped("fails with a Layer's own error, or an OperationError, and takes no Repo that it was not given", () =>
  Effect.gen(function* () {
    expect(yield* Effect.flip(makeMcpServerWith({ repo: Layer.fail("broken") }))).toBe("broken")
    expect(yield* Effect.flip(makeMcpServerWith({}, { toolsets: ["nothing"] }))).toBeInstanceOf(OperationError)
    const { call } = yield* connectTo(yield* makeMcpServerWith({}, { repo: "/no/such/place" }))
    expect((yield* call("repo_current_branch")).error).toContain("/no/such/place is not a directory")
  }).pipe(Effect.provide(Layer.merge(noProcesses, standInRepo({ currentBranch: Effect.succeed("ambient") })))),
)
