import { chmodSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { Sandbox } from "../../src/testing/index.js"
import { overMcp } from "../support/commands.js"
import { overExtension } from "../support/extension.js"
import { eventually, gitWith, layouts, live } from "../support/layouts.js"
import { serve } from "../support/loopback.js"
import { alive } from "../support/processes.js"

/** A user who gives the same reply to everything, and the questions that they were asked. */
const user = (reply) => {
  const asked = []
  return { asked, confirm: async (title, message) => asked.push(`${title}\n${message}`) && reply }
}
const branches = (box) => box.git("branch", "--format=%(refname:short)")

describe.each(layouts)("on $name", ({ make }) => {
  live("the tools are those of MCP", function* () {
    const box = yield* make
    const listed = yield* (yield* overMcp(box, "--allow-write")).tools
    const { tools } = yield* overExtension(box)
    expect(
      Object.fromEntries(
        [...tools].map(([name, tool]) => [name, [tool.description, tool.parameters, tool.annotations]]),
      ),
    ).toEqual(
      Object.fromEntries(listed.map((tool) => [tool.name, [tool.description, tool.inputSchema, tool.annotations]])),
    )
    expect(tools.has("repo_undo")).toBe(true)
  })
})

describe("a write", () => {
  live("is shown as it will run: decoded, whole, and unable to disguise itself", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const { asked, confirm } = user(false)
    const { answer } = yield* overExtension(box, { confirm })
    yield* answer("repo_commit", { paths: "a", message: 'Fix\x1b[2J\u202e\npaths: ["b"]', worktree: null })
    yield* answer("repo_delete_branch", { name: " old ", force: "TRUE" })
    expect(asked[0].split("\n").slice(2)).toEqual([
      `Repository: ${box.dir}, on the branch main`,
      "",
      'paths: ["a"]',
      "message:",
      "  | Fix\\x1b[2J\\u202e",
      '  | paths: ["b"]',
    ])
    expect(asked[1]).toMatch(/^Run repo_delete_branch\? It can destroy work\.\n.*\nname: "old"\nforce: true$/s)
  })

  live("names the worktree or the forge repository that it would reach, and sends nothing if declined", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const forge = yield* serve(() => ({ status: 500 }))
    yield* box.git("remote", "add", "origin", `${forge.url}/owner/project.git`)
    yield* box.git("worktree", "add", "-q", "-b", "side", "../side")
    const { asked, confirm } = user(false)
    const env = { FORGES_GITEA_BASE_URL: forge.url, GITEA_TOKEN: "token" }
    const { answer } = yield* overExtension(box, { confirm, env })
    yield* answer("forge_issue_comment", { number: "#7", body: "Thanks" })
    yield* answer("repo_push", { worktree: "../side" })
    yield* answer("forge_issue_comment", { number: `${forge.url}/other/one/issues/8`, body: "Thanks" })
    expect(asked[2]).toMatch(/\nForge: other\/one on gitea .*\nnumber: 8\n/s)
    expect(asked[0]).toContain(`\nForge: owner/project on gitea (${forge.url}`)
    expect(asked[0]).toMatch(/\nnumber: 7\nbody: "Thanks"$/)
    expect(asked[1]).toContain(`\nRepository: ${box.at("../side").dir}, on the branch side\n`)
    expect(forge.seen.filter(({ method }) => method !== "GET")).toEqual([])
  })

  live("is not asked about if its arguments are wrong or the settings allow it", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const { asked, confirm } = user(false)
    const { answer, call } = yield* overExtension(box, { confirm, env: { VCS_ALLOW_TOOLS: " repo_create_branch, " } })
    expect(yield* answer("repo_commit", { paths: ["a"] })).toEqual({
      isError: true,
      text: 'The argument "message" is required.',
    })
    yield* call("repo_create_branch", { name: "next" })
    expect(asked).toEqual([])
    expect((yield* answer("repo_delete_branch", { name: "next" })).text).toMatch(/^The user declined/)
    expect(yield* branches(box)).toBe("main\nnext")
  })

  live("in a batch is asked about by itself, before any step runs", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const steps = [
      { tool: "repo_create_branch", arguments: { name: "next" } },
      { tool: "repo_tag_create", arguments: { name: "v1" } },
      { tool: "repo_delete_branch", arguments: { name: "next" } },
    ]
    const [env, asked] = [{ VCS_ALLOW_TOOLS: "repo_batch,repo_create_branch" }, []]
    const { answer } = yield* overExtension(box, { confirm: async (title) => asked.push(title) < 2, env })
    expect((yield* answer("repo_batch", { steps })).text).toMatch(/^The user declined repo_delete_branch/)
    expect(asked).toEqual([
      "Run repo_tag_create, step 2 of 3?",
      "Run repo_delete_branch, step 3 of 3? It can destroy work.",
    ])
    const alone = yield* overExtension(box, { confirm: null, env })
    expect((yield* alone.answer("repo_batch", { steps })).text).toContain("VCS_ALLOW_TOOLS=repo_tag_create")
    expect(yield* box.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main")
  })

  live("needs a setting when there is no UI, and repo_info says which writes have one", function* () {
    const box = yield* gitWith({ a: "a\n" })
    for (const [env, writePolicy, isError] of [
      [{}, "none", true],
      [{ VCS_ALLOW_WRITE: "0" }, "none", true],
      [{ VCS_ALLOW_TOOLS: "repo_commit" }, ["repo_commit"], true],
      [{ VCS_ALLOW_WRITE: "True" }, "all", false],
    ]) {
      const { answer, call } = yield* overExtension(box, { confirm: null, env })
      expect(yield* call("repo_info")).toMatchObject({ writePolicy })
      expect(yield* answer("repo_create_branch", { name: "next" })).toMatchObject({ isError })
      expect(yield* branches(box)).toBe(isError ? "main" : "main\nnext")
    }
  })

  live("waits for the dialog before it, and closes its own when aborted", function* () {
    const box = yield* gitWith({ a: "a\n" })
    const dialogs = []
    const confirm = (_title, message, { signal }) => new Promise((reply) => dialogs.push({ message, signal, reply }))
    const { answer } = yield* overExtension(box, { confirm })
    const control = new AbortController()
    const first = yield* Effect.fork(answer("repo_create_branch", { name: "first" }, { signal: control.signal }))
    yield* eventually(() => dialogs.length === 1)
    const second = yield* Effect.fork(answer("repo_create_branch", { name: "second" }))
    yield* answer("repo_log")
    expect(dialogs).toHaveLength(1)
    control.abort()
    expect(yield* Fiber.join(first)).toEqual({ isError: true, text: "The call was cancelled." })
    expect(dialogs[0].signal.aborted).toBe(true)
    yield* eventually(() => dialogs.length === 2)
    for (const { reply } of dialogs) reply(true)
    yield* Fiber.join(second)
    expect(yield* branches(box)).toBe("main\nsecond")
  })

  live("shows its arguments in OMP's own dialog too, though they are not decoded yet", function* () {
    const { formatApprovalDetails } = (yield* overExtension(yield* Sandbox.empty())).tools.get("repo_commit")
    expect(formatApprovalDetails({ "a\nb": 1, message: "\x1b\nc" })).toMatch(
      /^a.+b: 1\nmessage:\n {2}\| \\x1b\n {2}\| c$/,
    )
    expect(formatApprovalDetails(null)).toBe("")
  })

  live("that OMP asked about is not asked about again, and that approval covers nothing else", function* () {
    const { asked, confirm } = user(true)
    const { call, emit } = yield* overExtension(yield* gitWith({ a: "a\n" }), { confirm })
    const resolved = (toolCallId, toolName, approved) =>
      emit("tool_approval_resolved", { toolCallId, toolName, approved })
    yield* resolved("stale", "write", true)
    yield* emit("turn_end")
    yield* resolved("asked", "write", true)
    yield* resolved("denied", "write", false)
    yield* resolved("other", "eval", true)
    for (const [n, id] of ["asked", "asked", "stale", "denied", "other"].entries()) {
      yield* call("repo_tag_create", { name: `v${n}` }, { id })
      expect(asked).toHaveLength(n)
    }
  })
})

describe("a call's processes end", () => {
  const hanging = Effect.gen(function* () {
    const box = yield* gitWith({ a: "a\n" })
    const pidFile = join(box.dir, "../hook.pid")
    yield* box.write(
      ".git/hooks/pre-commit",
      `#!/bin/sh\necho $$ >${pidFile}.new\nmv ${pidFile}.new ${pidFile}\nsleep 600\n`,
    )
    chmodSync(join(box.dir, ".git/hooks/pre-commit"), 0o755)
    yield* box.write("a", "changed\n")
    const extension = yield* overExtension(box, { env: { VCS_TRUST_REPO: "1" } })
    const control = new AbortController()
    const request = yield* Effect.fork(
      extension.answer("repo_commit", { paths: ["a"], message: "Hang" }, { signal: control.signal }),
    )
    yield* eventually(() => existsSync(pidFile))
    return { ...extension, control, request, pid: Number(readFileSync(pidFile, "utf8")) }
  })

  for (const [when, end] of [
    ["on the abort signal", ({ control }) => Effect.sync(() => control.abort())],
    ["with the host's session", ({ emit }) => emit("session_shutdown")],
  ]) {
    live(when, function* () {
      const running = yield* hanging
      yield* end(running)
      expect(yield* Fiber.join(running.request)).toEqual({ isError: true, text: "The call was cancelled." })
      yield* eventually(() => !alive(running.pid))
      expect(yield* running.call("repo_create_branch", { name: "next" })).toMatchObject({ name: "next" })
    })
  }
})

live("a call that is already aborted does nothing", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const { answer } = yield* overExtension(box)
  expect((yield* answer("repo_create_branch", { name: "next" }, { signal: AbortSignal.abort() })).isError).toBe(true)
  expect(yield* branches(box)).toBe("main")
})

live("each directory has its own session", function* () {
  const [one, other] = [yield* gitWith({ one: "" }), yield* gitWith({ other: "" })]
  const { call } = yield* overExtension(one)
  expect((yield* call("repo_list_files", {}, { cwd: other.dir })).items).toEqual(["other"])
  expect((yield* call("repo_list_files")).items).toEqual(["one"])
})

live("progress reaches the host", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* Sandbox.remote(box)
  const updates = []
  yield* (yield* overExtension(box)).call("repo_push", {}, { onUpdate: (update) => updates.push(update) })
  expect(updates).toContainEqual({
    content: [{ type: "text", text: expect.stringContaining("objects") }],
    details: { kind: "progress" },
  })
})

live("it is hardened and bounded as the server is, and the variables do what the flags do", function* () {
  const box = yield* gitWith({ big: "line\n".repeat(20_000) })
  yield* Sandbox.remote(box)
  yield* box.git("config", "core.sshCommand", "ssh -o A=1,2")
  for (const [tool, args, flags, env, outcome] of [
    ["repo_show_file", { path: "big" }, [], {}, /truncated: showing 49\d{3} /],
    ["repo_show_file", { path: "big" }, ["--output-budget", "300"], { VCS_OUTPUT_BUDGET: "300" }, /showing 2\d\d /],
    ["repo_fetch", {}, [], {}, /sets core.sshcommand/i],
    ["repo_fetch", {}, ["--trust-repo"], { VCS_TRUST_REPO: "1" }, /"updated"/],
    [
      "repo_fetch",
      {},
      ["--trust-config", "core.sshCommand=ssh -o A=1,2"],
      { VCS_TRUST_CONFIG: "a.b=c\r\ncore.sshCommand=ssh -o A=1,2" },
      /"updated"/,
    ],
    ["repo_info", {}, ["--repo", "../origin.git"], { VCS_REPO: "../origin.git" }, /"bare":true/],
  ]) {
    const answer = yield* (yield* overExtension(box, { env })).answer(tool, args)
    expect(answer).toEqual(yield* (yield* overMcp(box, "--allow-write", ...flags)).answer(tool, args))
    expect(answer.text).toMatch(outcome)
  }
})

live("only core is in the prompt, unless toolsets are named", function* () {
  const box = yield* Sandbox.git()
  const names = (list) => list.map(({ name }) => name)
  const inPrompt = ({ tools }) => names([...tools.values()].filter(({ exposure }) => exposure === "direct"))
  expect(inPrompt(yield* overExtension(box)).sort()).toEqual(names(catalogue.filter(({ core }) => core)).sort())
  const named = yield* overExtension(box, { env: { VCS_TOOLSETS: "releases" } })
  expect([...named.tools.keys()]).toEqual(names(catalogue.filter(({ toolset }) => toolset === "releases")))
  expect(inPrompt(named)).toEqual([...named.tools.keys()])
})

live("a wrong variable stops the load, with the cause", function* () {
  const box = yield* Sandbox.empty()
  for (const [name, value, cause] of [
    ["VCS_ALLOW_WRITE", "maybe", "VCS_ALLOW_WRITE must be one of 1, true, 0, false."],
    ["VCS_TIMEOUT", "-1", "VCS_TIMEOUT must be a number"],
    ["VCS_FORGE", "bitbucket", "VCS_FORGE must be one of github, gitlab, gitea."],
    ["VCS_TRUST_CONFIG", "core.sshCommand", "VCS_TRUST_CONFIG takes"],
    ["VCS_ALLOW_TOOLS", "repo_comit", '"repo_comit"'],
    ["VCS_TOOLSETS", "cor", '"cor"'],
  ]) {
    const thrown = yield* Effect.catchAllDefect(overExtension(box, { env: { [name]: value } }), Effect.succeed)
    expect(thrown.message).toContain(cause)
  }
})
