// git's parsers, diffs and conflict markers have properties of their own beside their tests.

import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Exit, FastCheck as fc, Stream } from "effect"
import * as Conflict from "../../src/diff/Conflict.js"
import * as Diff from "../../src/diff/Diff.js"
import { splitMessage } from "../../src/diff/text.js"
import { currentFiles } from "../../src/files/Files.js"
import { locate } from "../../src/forge/auth/locate.js"
import { readServer } from "../../src/forge/auth/server.js"
import { escapeQuickActions } from "../../src/forge/gitlab/quickActions.js"
import { failureExcerpt } from "../../src/forge/review/ci.js"
import { canonical, safeValue } from "../../src/hardened/findings.js"
import { makeScanner } from "../../src/hardened/scan.js"
import * as Jj from "../../src/jj/Jj.js"
import { catalogue } from "../../src/operations/catalogue.js"
import { cutText, shrink } from "../../src/operations/cut.js"
import { withoutCredentials } from "../../src/process/invocation.js"
import { isAuthentication, isTransient, ProcessExit } from "../../src/process/ProcessError.js"
import { Runner } from "../../src/process/Runner.js"
import { redactCommand } from "../../src/process/redact.js"
import { harmless } from "../../src/render/text.js"
import { toRepoError } from "../../src/repo/git/errors.js"
import { translate } from "../../src/repo/jj/errors.js"
import { matrix } from "../support/matrix.js"
import { full, seed } from "./support.js"

/** Runs effects on a runner whose every program prints `text`, and throws only if one dies. */
const printing = (text, effectsOn) => {
  const bytes = Buffer.from(text)
  const runner = {
    environment: {},
    programs: {},
    run: ({ args }) => {
      const stdout = args.includes("--version") ? "9.9.9" : args.includes("rev-parse") ? "/r/.git\n/r/.git\n/r\n" : text
      return Effect.succeed({ exitCode: 0, bytes, stdout, stderr: text })
    },
    stream: () => Stream.map(Stream.range(0, bytes.length >> 16), (n) => bytes.subarray(n << 16, (n + 1) << 16)),
  }
  return Effect.flatMap(effectsOn(runner), (effects) => Effect.forEach(effects, Effect.either)).pipe(
    Effect.provideService(Runner, runner),
    Effect.provide(NodeContext.layer),
    Effect.runPromise,
  )
}

const classify = (stderr) => {
  const error = new ProcessExit({ command: "git push", exitCode: 1, stdout: "", stderr })
  return [toRepoError(error).message, translate(error).message, isAuthentication(error), isTransient(error)]
}

const marker = (character) => `${character.repeat(7)}\n`

/** Each parser, with the pieces of text that it looks for. A `|` parts an opening from the piece to repeat. */
const parsers = {
  diffs: [
    (text) => Diff.parse(text).map(({ patch }) => Diff.hunks(patch)),
    ["diff --git a/a b/a\n", 'diff --git "|\\', "diff --git a/a b/a\n@@ -1,9999999 +1 @@\n|-\n", "diff --git | b/"],
  ],
  "conflict markers": [
    (text) => [Conflict.render(Conflict.parse(text), { style: "zdiff3" }), Conflict.leftoverMarkers(text)],
    [
      "<",
      marker("<"),
      `${marker("<")}|${marker("=")}`,
      [..."<=>"].map(marker).join(""),
      [..."<%+>"].map(marker).join(""),
    ],
  ],
  "conflict markers beside the merged files": [
    (text) => {
      const ours = Buffer.from(text)
      return Conflict.parse(text.replaceAll("x", "y"), { versions: { ours, theirs: ours } })
    },
    [`${marker("<")}x\n${marker("=").repeat(2)}${marker(">")}`, `${marker("<")}|${marker("=")}`],
  ],
  "commit messages": [splitMessage, ["a\n| ", "a|\n "]],
  "jj's output": [
    (text) =>
      printing(text, () =>
        Effect.map(Jj.make("."), (jj) => [
          ...[jj.status(), jj.commits({ revset: "@" }), jj.bookmarks.list, jj.tags.list, jj.git.remotes],
          ...[jj.workspaces.list, jj.files.list(), jj.files.changes(), Stream.runDrain(jj.operations.log())],
        ]),
      ),
    ["<Error: ", "a b| (push: ", "[", "{}\n|a", "null\n|a", "  |a: 1", "'|a"],
  ],
  "git's settings": [
    (text) =>
      printing(text, (runner) =>
        Effect.map(currentFiles, (fs) => [makeScanner(runner, fs).scan({ cwd: ".", options: [], env: {} })]),
      ),
    ["local\0file:.git/config\0|a", "local\0file:.git/config\0a.|a."],
  ],
  "a setting's name and value": [(text) => [canonical(text), safeValue({ key: text, value: text })], ["a.", ":"]],
  "remote and server URLs": [
    (text) => printing("", () => Effect.sync(() => [locate(text), Effect.succeed(readServer("gitea", text))])),
    ["http://127.0.0.1/|/", "http://127.0.0.1/|.git/", "git@|[", "a@", "%", ":1"],
  ],
  "CI logs": [
    (text) => failureExcerpt(text, 4000),
    ["\x1b[", "\x1b[|1;", "\x1b]|a;", "\x1b]8;;", "\x1b|;", "section_start:1:", "section_start:|1", "error\n", "\r"],
  ],
  "GitLab's quick actions": [escapeQuickActions, ["`", "`a", "```\n", "- ```\n/a\n", "/|a", "1", "-| ", "~~~\n| "]],
  redaction: [withoutCredentials, ["://", "ssh://|a", "://a", "://a:b@", "?a", "?token="]],
  "an agent's command": [
    (text) => redactCommand(text, {}),
    ["-H", "token=", "'", '"|\\"', "echo a >.env ", "set -a ", "://a:", "sk-", "curl| -u", "aB3"],
  ],
  "output cutting": [
    (text) => [
      cutText(text, 100),
      shrink({ text, lines: text.split("\n", 1000) }, 1000),
      harmless(text.slice(0, 9999)),
    ],
    ["\n[truncated: showing 1 of |1", "\ud83d", "é"],
  ],
  "error classification": [
    classify,
    [
      ...[
        "branch '",
        "'",
        "'refs/a/",
        " 'refs/a/",
        "could not lock config file ",
        "fatal: file \n",
        "fatal: |aborted by ",
      ],
      ...["error: failed to push some refs| ", "error: failed to push some refs\n", "would be removed by a:\n| "],
      ...["fatal: '|' ", "refs/a [rejected] (", "Commit ", "remote: a\r"],
    ],
  ],
}
const EVERYWHERE = ["a", " ", "\n", "\0"]

// A quadratic parser would take some 10^12 steps on this.
const HUGE = 1_000_000

describe.each(Object.entries(parsers))(matrix("the parser of %s"), (_, [parse, own]) => {
  const patterns = [...own, ...EVERYWHERE].map((pattern) => pattern.split("|"))
  const piece = fc.oneof(
    fc.constantFrom(...patterns.flat()),
    fc.uint8Array().map((bytes) => Buffer.from(bytes).toString()),
    fc.json({ maxDepth: 1 }),
  )

  it("throws on no bytes", () =>
    fc.assert(
      fc.asyncProperty(fc.array(piece), async (pieces) => void (await parse(pieces.join("")))),
      { seed, numRuns: full ? 5000 : 100 },
    ))

  it("gets through megabytes of what it looks for", async () => {
    for (const parts of patterns) {
      const [unit, opening = ""] = parts.toReversed()
      const text = `${opening}${unit.repeat(HUGE / unit.length)}\x01`
      await expect(Promise.resolve(parse(text)).then(() => "ended")).resolves.toBe("ended")
    }
  })
})

describe("the arguments of every operation", () => {
  const names = ["paths", "path", "rev", "message", "number", "limit", "labels", "comments", "side", "force", "repo"]
  const key = fc.constantFrom(...names, "__proto__", "constructor")
  const decodes = (operation, args) => {
    const exit = Effect.runSyncExit(Effect.suspend(() => operation.decode(args)))
    if (Exit.isSuccess(exit)) return
    expect(Cause.squash(exit.cause)).toMatchObject({
      _tag: "OperationError",
      message: expect.stringMatching(/^.{1,500}$/),
    })
  }

  it.prop(
    "decode, or are refused in one short sentence",
    [fc.constantFrom(...catalogue), fc.oneof(fc.jsonValue(), fc.dictionary(key, fc.oneof(fc.jsonValue(), fc.json())))],
    ([operation, args]) => decodes(operation, args),
    { fastCheck: { seed, numRuns: full ? 20_000 : 1000 } },
  )

  it("do so also when they are huge or deeply nested", () => {
    const nested = `${"[".repeat(100_000)}${"]".repeat(100_000)}`
    for (const tool of ["repo_log", "repo_commit", "forge_pr_review"]) {
      const operation = catalogue.find(({ name }) => name === tool)
      for (const value of [nested, JSON.parse(nested), "1".repeat(HUGE), `${" ".repeat(HUGE)}a`]) {
        for (const name of names) decodes(operation, { [name]: value })
      }
    }
  })
})
