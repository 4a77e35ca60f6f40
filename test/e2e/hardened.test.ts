import { existsSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { fired, plant, real, repository, sh } from "../hardened/support.js"
import { overCli, overMcp, vcs } from "../support/commands.js"
import { hasTools } from "../support/tools.js"

const commit = { paths: ["a.txt"], message: "Edit" }

const withHook = Effect.tap(repository(), (box) =>
  Effect.all([plant(box, ".git/hooks/pre-commit"), box.write("a.txt", "edited\n")]),
)

describe("the built commands", () => {
  for (const [name, connect, runsHook] of [
    ["vcs-mcp --hooks skip", (box) => overMcp(box, "--allow-write", "--hooks", "skip"), false],
    ["vcs-mcp --hooks run", (box) => overMcp(box, "--allow-write", "--hooks", "run"), true],
    ["vcs-mcp --trust-repo", (box) => overMcp(box, "--allow-write", "--trust-repo"), true],
    ["vcs", (box) => overCli(box), true],
    ["vcs --hardened", (box) => overCli(box, "--hardened"), false],
    ["vcs --hardened --trust-repo", (box) => overCli(box, "--hardened", "--trust-repo"), true],
  ]) {
    real(`${name} ${runsHook ? "runs" : "skips, and names,"} the pre-commit hook`, function* () {
      const box = yield* withHook
      const { id, notices } = yield* (yield* connect(box)).call("repo_commit", commit)
      expect(id).toBe(yield* box.git("rev-parse", "HEAD"))
      expect(fired(box)).toBe(runsHook)
      expect(notices).toEqual(runsHook ? undefined : ["Hooks were skipped (pre-commit); --trust-repo runs them."])
    })
  }

  real("--trust-config admits exactly that key and value, and a running server sees them change", function* () {
    const box = yield* repository()
    const program = `${yield* plant(box, "../program", "tr a-z A-Z")} a=b`
    yield* box.write(".git/info/attributes", "a.txt filter=x\n")
    yield* box.write("a.txt", "loud\n")
    const { answer, call } = yield* overMcp(box, "--allow-write", "--trust-config", `filter.x.clean=${program}`)

    for (const [key, value] of [
      ["filter.x.clean", `${program}c`],
      ["filter.y.clean", program],
    ]) {
      yield* box.git("config", key, value)
      expect(yield* answer("repo_commit", commit)).toEqual({
        isError: true,
        text: expect.stringContaining(`--trust-config '${key}=${value}'`),
      })
      expect(fired(box)).toBe(false)
      yield* box.git("config", "--unset", key)
    }

    yield* box.git("config", "filter.x.clean", program)
    yield* call("repo_commit", commit)
    expect((yield* answer("repo_show_file", { path: "a.txt" })).text).toBe("LOUD\n")

    // The kept `cat-file` is running by now.
    yield* box.git("config", "branch.main.description", "harmless")
    expect((yield* answer("repo_show_file", { path: "a.txt" })).text).toBe("LOUD\n")
    yield* box.git("config", "core.worktree", box.home)
    expect(yield* answer("repo_show_file", { path: "a.txt" })).toEqual({
      isError: true,
      text: expect.stringContaining("core.worktree"),
    })
  })

  real("the flags of one refusal, pasted into a shell, admit every setting in the way", function* () {
    const box = yield* repository()
    yield* Sandbox.remote(box)
    for (const setting of [
      ["http.http://127.0.0.1/a.b=c.proxy", "d.e=f"],
      ["http.http://127.0.0.1/?a=b.sslVerify", "false"],
      ["remote.a\\=b.proxy", ""],
      ["core.sshCommand", "ssh -o 'A=b.c=d'"],
    ]) {
      yield* box.git("config", ...setting)
    }
    const refused = yield* vcs(box, "fetch", "--hardened")
    const words = yield* sh(box, `printf '%s\\n' ${/pass (.*), or --trust-repo/.exec(refused.stderr)[1]}`)
    expect(yield* vcs(box, "fetch", ...words.split("\n"))).toMatchObject({ code: 0, stderr: "" })
  })

  if (hasTools) {
    real("vcs doctor names a shipped jj config, and does not make jj adopt it", function* () {
      const box = yield* Sandbox.jj()
      yield* sh(box, "rm -f .jj/repo/config-id; touch .jj/repo/config.toml")
      const { findings } = JSON.parse((yield* vcs(box, "doctor", "--json")).stdout).hardened
      expect(findings).toMatchObject([{ setting: box.at(".jj/repo/config.toml").dir, action: "refuse" }])
      expect(existsSync(box.at(".jj/repo/config-id").dir)).toBe(false)
    })
  }
})
