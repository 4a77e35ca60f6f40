import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { NodeFileSystem } from "@effect/platform-node"
import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import { ScriptedExecutor } from "../../src/testing/index.js"
import { projectRoot } from "../support/tools.js"

const writes = catalogue.filter(({ access }) => access !== "read")
const noProcesses = Layer.merge(ScriptedExecutor.layer([]), NodeFileSystem.layer)

it.scoped("with no write flag, every write is refused before its arguments are read or a process starts", () =>
  Effect.gen(function* () {
    const session = yield* makeSession({})
    for (const operation of writes) {
      expect(yield* Effect.flip(execute(session, operation, { nonsense: true }))).toMatchObject({
        reason: "Disabled",
        message: `${operation.name} is disabled; start the server with --allow-write or --allow-tools ${operation.name}.`,
      })
    }
    expect(yield* ScriptedExecutor.calls).toEqual([])
  }).pipe(Effect.provide(noProcesses)),
)

it.scoped("--allow-tools opens the named write and no other", () =>
  Effect.gen(function* () {
    const session = yield* makeSession({ allowTools: ["repo_commit"] })
    const open = yield* Effect.filter(writes, (operation) =>
      Effect.map(Effect.flip(execute(session, operation, { nonsense: true })), ({ reason }) => reason !== "Disabled"),
    )
    expect(open.map(({ name }) => name)).toEqual(["repo_commit"])
  }).pipe(Effect.provide(noProcesses)),
)

it("counts as a write each operation whose name says so", () => {
  const verbs =
    /(?<!_show)_(commit|batch|checkout|new_child|create|delete|rename|fetch|push|rebase|resolve|unresolve|continue|abort|remove|undo|redo|edit|comment|close|reopen|add|mark|review|reply|rerun|reload|fork|upload|amend|absorb|squash|split|reorder|restack|submit|drop|restore|update|move|cherry_pick|revert|stash|unstash)(_(branch|worktree|conflict|in_progress|labels|ready))?$|^(repo|forge_pr|forge_stack)_merge$/
  expect(writes.map(({ name }) => name)).toEqual(catalogue.map(({ name }) => name).filter((name) => verbs.test(name)))
})

it("compiles neither an operation that omits its access nor a method that skips its guard", () => {
  const options = [
    "--ignoreConfig",
    "--noEmit",
    "--strict",
    "--noUncheckedIndexedAccess",
    "--skipLibCheck",
    "--module",
    "NodeNext",
    "--types",
    "node",
  ]
  const tsc = join(projectRoot, "node_modules/.bin/tsc")
  const { stdout, status } = spawnSync(tsc, [...options, join(import.meta.dirname, "access.types.ts")], {
    cwd: projectRoot,
    encoding: "utf8",
  })
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 })
})
