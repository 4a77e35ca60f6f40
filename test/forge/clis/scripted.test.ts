// Versions of the CLIs other than the installed ones.
import { NodeFileSystem } from "@effect/platform-node"
import { expect, it } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Gh from "../../../src/forge/clis/Gh.js"
import * as Tea from "../../../src/forge/clis/Tea.js"
import { ScriptedExecutor } from "../../../src/testing/index.js"

const playing = (script) => Effect.provide(Layer.merge(ScriptedExecutor.layer(script), NodeFileSystem.layer))
const help = (program, stdout) => ({ argv: [program, "api", "--help"], stdout })
const read = { method: "GET", path: ["user"] }

it.effect("an older gh is not given the newer flag, and gets github.com's token by environment", () =>
  Effect.gen(function* () {
    const gh = yield* Gh.make({ token: "secret" })
    expect(yield* gh.api(read)).toEqual({ status: 200, headers: { etag: "e" }, body: "{}" })
    const { env } = (yield* ScriptedExecutor.calls).at(-1)
    expect([env.GH_HOST, env.GH_TOKEN, env.GH_ENTERPRISE_TOKEN]).toEqual(["github.com", "secret", undefined])
  }).pipe(
    playing([
      help("gh", "--include --input"),
      {
        argv: ["gh", "api", "--include", "--method", "GET", "--header", "Accept: application/vnd.github+json", "/user"],
        stdout: "HTTP/2.0 200 OK\nEtag: e\r\n\r\n{}",
      },
    ]),
  ),
)

it.effect("a tea with --data gets any JSON on stdin", () =>
  Effect.gen(function* () {
    const tea = yield* Tea.make({ token: "secret" })
    expect(yield* tea.version).toEqual({ major: 0, minor: 13, patch: 1 })
    expect(yield* tea.transport.lacks).toEqual(["releases.upload"])
    expect((yield* tea.api({ method: "POST", path: ["x"], body: { labels: [1] } })).status).toBe(201)
    expect((yield* ScriptedExecutor.calls).at(-1).stdin).toBe('{"labels":[1]}')
  }).pipe(
    playing([
      { argv: ["tea", "--version"], stdout: "Version: \x1b[1m0.13.1\x1b[0m\tgolang: 1.26.0\n" },
      help("tea", "--include --data"),
      {
        argv: [
          ...["tea", "api", "--include", "--method", "POST", "--header", "Accept: application/json"],
          ...["--header", "Content-Type: application/json", "--data", "@-", "/api/v1/x"],
        ],
        stderr: "HTTP/1.1 201 Created\n\n",
      },
    ]),
  ),
)

it.effect("a tea without `api` is refused, and a missing gh is named", () =>
  Effect.gen(function* () {
    expect((yield* Effect.flip((yield* Tea.make({ token: "secret" })).api(read))).reason).toBe("Unsupported")
    expect((yield* Effect.flip((yield* Gh.make({ token: "secret" })).api(read)))._tag).toBe("ProgramMissing")
  }).pipe(
    playing([
      { ...help("tea", ""), exitCode: 3 },
      { ...help("gh", ""), missing: true },
    ]),
  ),
)
