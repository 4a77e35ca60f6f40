// A secret scanner as a hook, before the built server and the extension.

import { chmodSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { describe, expect } from "@effect/vitest"
import { Client } from "@modelcontextprotocol/client"
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio"
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js"
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js"
import { Effect } from "effect"
import { makeMcpServerWith } from "../../src/mcp/index.js"
import { Sandbox } from "../../src/testing/index.js"
import { fired, husky, plant, real, repository, sh } from "../hardened/support.js"
import { finish, overMcp, serverBin, vcs, vcsBin } from "../support/commands.js"
import { overExtension } from "../support/extension.js"
import { sampled } from "../support/matrix.js"
import { connectTo } from "../support/mcp.js"
import { hasTools } from "../support/tools.js"

const SCAN = 'if git diff --cached | grep -q "^+.*SECRET"; then echo "found a secret" >&2; exit 1; fi'
const scanner = (box, path) => plant(box, path, SCAN)
const guarded = Effect.tap(repository(), (box) =>
  Effect.all([scanner(box, ".git/hooks/pre-commit"), box.write("key", "SECRET\n"), box.write("fine", "fine\n")]),
)

const leak = { paths: ["key"], message: "Leak" }
const unchosen = { isError: true, text: expect.stringContaining("`vcs trust --hooks run`") }
const vetoed = { isError: true, text: expect.stringContaining("found a secret") }
const subjects = (box) => box.git("log", "--format=%s", "--branches")
const trust = (box, ...args) => Effect.map(vcs(box, "trust", "--json", ...args), ({ stdout }) => JSON.parse(stdout))

const underHusky = (box) =>
  Effect.all([
    husky(box),
    scanner(box, ".husky/pre-commit"),
    sh(box, "git add .husky; git commit -qn --amend --no-edit"),
  ])
const globally = (value) => (box) =>
  Effect.all([scanner(box, join(box.home, "hooks/pre-commit")), box.git("config", "--global", "core.hooksPath", value)])

const places = {
  "in the repository": (box) => scanner(box, ".git/hooks/pre-commit"),
  "under husky": underHusky,
  "among husky's stubs": (box) => Effect.all([husky(box), scanner(box, ".husky/_/pre-commit")]),
  "in the user's global hooks": globally("~/hooks"),
  ...(hasTools && {
    "under an optional path": globally(":(optional)~/hooks"),
    "in the user's config": (box) =>
      Effect.flatMap(scanner(box, "../scan"), (file) =>
        sh(box, `git config --global hook.scan.command '${file}'; git config --global hook.scan.event pre-commit`),
      ),
  }),
}

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  for (const [index, [place, install]] of Object.entries(places).entries()) {
    real(
      sampled(`a scanner ${place} is never skipped unasked, in any worktree`, backend === "jj" && index > 0),
      function* () {
        const box = yield* repository()
        yield* install(box)
        if (backend === "jj") yield* box.jj("git", "init", "--colocate")
        const { answer, call } = yield* overMcp(box, "--allow-write")
        yield* call("repo_create_worktree", { path: "../tree", branch: "side", base: "main" })
        const tree = box.at("../tree")
        const attempts = Effect.forEach([box, tree], (where) =>
          Effect.zipRight(where.write("key", "SECRET\n"), answer("repo_commit", { ...leak, worktree: where.dir })),
        )

        expect(yield* attempts).toEqual([unchosen, unchosen])
        expect(fired(box)).toBe(false)
        expect(yield* trust(tree, "--hooks", "run")).toMatchObject({ hooks: "run", found: [{ event: "pre-commit" }] })
        expect(yield* attempts).toEqual([vetoed, vetoed])
        expect((yield* vcs(tree, "commit", "key", "-m", "Leak")).stderr).toContain("found a secret")
        expect(yield* subjects(box)).toBe("first")

        yield* tree.write("fine", "fine\n")
        const { notices } = yield* call("repo_commit", { paths: ["fine"], message: "Fine", worktree: tree.dir })
        expect([notices, fired(box)]).toEqual([undefined, true])
      },
    )
  }
})

for (const [name, script] of [
  ["a repository", "git worktree add -q ../tree"],
  [
    "a bare repository",
    "git clone -q --bare . ../bare.git; cd ../bare.git; git config core.hooksPath .husky/_; git worktree add -q ../first; cp -R ../work/.husky ../first; git worktree add -q ../tree",
  ],
]) {
  real(`under husky, a worktree of ${name} runs the scripts of its own branch`, function* () {
    const box = yield* repository()
    yield* Effect.all([husky(box), box.write(".husky/pre-commit", "true\n"), sh(box, script)])
    const tree = box.at("../tree")
    yield* Effect.all([scanner(tree, ".husky/pre-commit"), tree.write("key", "SECRET\n")])
    const { answer } = yield* overMcp(tree, "--allow-write")
    expect(yield* answer("repo_commit", leak)).toEqual(unchosen)
    yield* trust(tree, "--hooks", "run")
    expect(yield* answer("repo_commit", leak)).toEqual(vetoed)
    expect(yield* tree.git("status", "--porcelain", "-uall")).toBe("?? .husky/pre-commit\n?? key")
  })
}

real(
  "pre-push sees the branch of a forced push and the user's locale, and an edited LFS hook is a guard",
  function* () {
    const box = yield* repository({ env: { LC_ALL: "C.UTF-8" } })
    yield* Sandbox.remote(box)
    yield* sh(
      box,
      "git push -q origin main; git switch -qc topic; git commit -q --allow-empty -m a; git push -qu origin topic; git commit -q --allow-empty --amend -m b",
    )
    yield* plant(box, ".git/hooks/pre-push")
    const check = `read ref rest; echo "$ref has $(printf é | wc -m)"; exit 1`
    yield* box.write(
      ".git/hooks/pre-push",
      `#!/bin/sh\ncommand -v git-lfs >/dev/null; ${check}\ngit lfs pre-push "$@"\n`,
    )
    const { answer } = yield* overMcp(box, "--allow-write")
    expect(yield* answer("repo_force_push")).toEqual(unchosen)
    yield* trust(box, "--hooks", "run")
    expect((yield* answer("repo_force_push")).text).toContain("refs/heads/topic has 1")
  },
)

describe.skipIf(!hasTools)("with the further tools", () => {
  real("on jj, the working-copy commit passes the scanner before it is pushed, tagged, built on or left", function* () {
    const box = yield* guarded
    const remote = yield* Sandbox.remote(box)
    yield* sh(box, "jj git init --colocate; jj describe -m wip; jj bookmark create topic -r @")
    const { answer } = yield* overMcp(box, "--allow-write")
    const attempts = Effect.all([
      answer("repo_push", { branch: "topic" }),
      answer("repo_tag_create", { name: "v1", rev: "@" }),
      answer("repo_new_child", { reference: "@" }),
      answer("repo_checkout", { reference: "main" }),
    ])
    expect(yield* attempts).toEqual(Array(4).fill(unchosen))
    yield* trust(box, "--hooks", "run")
    expect(yield* attempts).toEqual(Array(4).fill(vetoed))
    expect(yield* remote.git("for-each-ref")).toBe("")
  })

  real("vcs uploads LFS content where husky hides git-lfs's hook", function* () {
    const box = yield* repository()
    const remote = yield* Sandbox.remote(box)
    yield* Effect.zipRight(
      sh(box, "git lfs install; git lfs track '*.bin'; echo large > a.bin; git add .; git commit -qm a"),
      husky(box),
    )
    expect((yield* vcs(box, "push")).code).toBe(0)
    expect(readdirSync(join(remote.dir, "lfs/objects"))).toHaveLength(1)
  })
})

real("a running server follows each choice, and a repository's own beats the global one", function* () {
  const [box, other] = [yield* guarded, yield* repository()]
  const { answer, call } = yield* overMcp(box, "--allow-write")
  expect(yield* trust(box)).toMatchObject({ root: box.dir, hooks: null, scope: null })
  yield* trust({ dir: other.dir, env: box.env }, "--hooks", "skip")
  expect(yield* answer("repo_commit", leak)).toEqual(unchosen)

  expect(yield* trust({ dir: box.home, env: box.env }, "--global", "--hooks", "RUN")).toMatchObject({ scope: "global" })
  expect(yield* answer("repo_commit", leak)).toEqual(vetoed)
  expect(fired(box)).toBe(true)
  yield* trust(box, "--hooks", "skip")
  expect((yield* call("repo_commit", { paths: ["fine"], message: "Fine" })).notices).toEqual([
    "Hooks were skipped (pre-commit); `vcs trust --hooks run` runs them.",
  ])
  expect(fired(box)).toBe(false)

  expect(yield* trust(box, "--revoke")).toMatchObject({ hooks: "run", scope: "global" })
  expect(yield* trust(box, "--revoke", "--global")).toMatchObject({ hooks: null })
  expect(yield* answer("repo_commit", leak)).toEqual(unchosen)
  expect(yield* box.git("status", "--porcelain", "--ignored")).toBe("?? key")
})

real("neither the repository nor a damaged file can choose", function* () {
  const box = yield* guarded
  yield* trust(box, "--global", "--hooks", "skip")
  yield* trust(box, "--hooks", "run")
  const directory = join(box.home, ".config/vcs-toolkit/trust")
  const own = readdirSync(directory).find((name) => name !== "global.json")
  expect(JSON.parse(yield* box.read(join(directory, own)))).toEqual({
    version: 1,
    repository: join(box.dir, ".git"),
    hooks: "run",
  })
  writeFileSync(join(directory, own), "{")
  expect(yield* (yield* overMcp(box, "--allow-write")).answer("repo_commit", leak)).toEqual(unchosen)

  yield* sh(box, 'rm -r "$HOME/.config/vcs-toolkit/trust/"[0-9a-f]*; mv "$HOME/.config/vcs-toolkit" .')
  const relative = { dir: box.dir, env: { ...box.env, XDG_CONFIG_HOME: "." } }
  expect(yield* (yield* overMcp(relative, "--allow-write")).answer("repo_commit", leak)).toEqual(unchosen)
})

real("with run, the rest of the profile stays on, and a read starts no hook", function* () {
  const box = yield* guarded
  yield* trust(box, "--hooks", "run")
  yield* plant(box, ".git/hooks/post-index-change")
  yield* box.git("config", "core.fsmonitor", yield* plant(box, "../monitor"))
  const { answer, call } = yield* overMcp(box, "--allow-write")
  for (const tool of ["repo_status", "repo_diff", "repo_snapshot", "repo_hunks"]) yield* call(tool)
  expect(fired(box)).toBe(false)
  yield* box.git("config", "filter.x.clean", "cat")
  expect((yield* answer("repo_commit", leak)).text).toContain("--trust-config filter.x.clean=cat")
})

real("only the hooks that a write meets need a choice", function* () {
  const box = yield* repository()
  const remote = yield* Sandbox.remote(box)
  yield* plant(box, ".git/hooks/pre-push")
  chmodSync(yield* plant(box, ".git/hooks/pre-commit"), 0o644)
  yield* box.write("key", "SECRET\n")
  const { answer, call } = yield* overMcp(box, "--allow-write")
  yield* call("repo_commit", leak)
  expect(yield* answer("repo_push")).toEqual(unchosen)
  expect(yield* remote.git("branch")).toBe("")
})

const revisions = {
  "2026-07-28": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  "2025-06-18": { supportedProtocolVersions: ["2025-06-18"] },
}

describe.each(Object.keys(revisions))("a client of %s that can ask", (revision) => {
  real("is asked until the user has chosen, and then no more", function* () {
    const [outside, box] = [yield* Sandbox.empty(), yield* guarded]
    const capabilities = { roots: {}, elicitation: {} }
    const client = new Client({ name: "test", version: "0" }, { capabilities, ...revisions[revision] })
    const answers = [{ action: "decline" }, { action: "cancel" }, { action: "accept", content: { hooks: "run" } }]
    const asked = []
    client.setRequestHandler("roots/list", () => ({ roots: [{ uri: pathToFileURL(box.dir).href }] }))
    client.setRequestHandler("elicitation/create", ({ params }) => answers[asked.push(params.message) - 1])
    const server = { command: process.execPath, args: [serverBin, "--allow-write"], cwd: outside.dir, env: box.env }
    yield* Effect.acquireRelease(
      Effect.promise(() => client.connect(new StdioClientTransport(server))),
      () => Effect.promise(() => client.close()),
    )
    const commit = Effect.promise(async () => {
      const { content, isError } = await client.callTool({ name: "repo_commit", arguments: leak })
      return { text: content[0].text, isError }
    })

    expect(yield* Effect.all([commit, commit, commit, commit])).toEqual([unchosen, unchosen, vetoed, vetoed])
    expect(asked).toEqual(Array(3).fill(expect.stringContaining(`pre-commit: ${box.dir}/.git/hooks/pre-commit`)))
    expect(yield* trust(box)).toMatchObject({ hooks: "run", scope: "repository" })
  })
})

real("writes that arrive together share one question, on a program's own server too", function* () {
  const box = yield* guarded
  const client = new SdkClient({ name: "test", version: "0" }, { capabilities: { elicitation: {} } })
  let asked = 0
  client.setRequestHandler(ElicitRequestSchema, async () => {
    asked++
    await new Promise((resolve) => setTimeout(resolve, 500))
    return { action: "accept", content: { hooks: "skip" } }
  })
  const server = yield* Effect.provide(makeMcpServerWith({}, { repo: box.dir, allowWrite: true }), box.layer)
  const { call } = yield* connectTo(server, client)
  yield* Effect.forEach(["key", "fine"], (path) => call("repo_commit", { paths: [path], message: "Add" }), {
    concurrency: 2,
  })
  expect([asked, fired(box), yield* subjects(box)]).toEqual([1, false, "Add\nAdd\nfirst"])
})

real("the extension asks where it has a user, and takes no for no choice", function* () {
  const box = yield* guarded
  const env = { VCS_ALLOW_WRITE: "1" }
  const attempt = (options) =>
    Effect.flatMap(overExtension(box, { env, ...options }), ({ answer }) => answer("repo_commit", leak))
  expect(yield* attempt({ confirm: null })).toEqual(unchosen)
  expect(yield* attempt({ confirm: null, env: { ...env, VCS_HOOKS: "run" } })).toEqual(vetoed)
  expect(yield* attempt({ confirm: async () => false })).toEqual(unchosen)
  expect(yield* attempt({ confirm: async (title) => title === "Run git hooks?" })).toEqual(vetoed)
  expect(yield* attempt({ confirm: null })).toEqual(vetoed)
})

real("vcs trust shows the hooks, runs none, and asks only on a terminal", function* () {
  const box = yield* guarded
  const piped = yield* finish(box, process.execPath, [vcsBin, "trust"], "run\n")
  expect(piped).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`pre-commit: ${box.dir}/.git/hooks/pre-commit\n`),
  })
  expect((yield* trust(box)).hooks).toBe(null)
  const typed = (text) => finish(box, "script", ["-qec", `'${process.execPath}' '${vcsBin}' trust`, "/dev/null"], text)
  expect((yield* typed("yes\n")).code).toBe(2)
  expect((yield* typed(" Run\n")).stdout).toContain(`run hooks in ${box.dir}.`)
  expect([(yield* typed("\n")).code, (yield* trust(box)).hooks, fired(box)]).toEqual([0, "run", false])

  const code = (where, ...args) => Effect.map(vcs(where, "trust", ...args), ({ code }) => code)
  expect(yield* code(box, "--hooks", "maybe")).toBe(2)
  expect(yield* code(box, "--hooks", "run", "--revoke")).toBe(2)
  expect(yield* code(yield* Sandbox.empty(), "--hooks", "run")).toBe(3)
})
