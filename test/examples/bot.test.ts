import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { readPage } from "../../scripts/examples.mjs"
import { cloneAs } from "../support/forgeClone.js"
import { live } from "../support/layouts.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"
import { installedExample } from "./installed.js"

// Node's permission model refuses processes and writes, and the socket's stand-in refuses servers.
const NO_NETWORK = 'data:text/javascript,import net from "node:net"; net.Socket.prototype.connect = null'
const permission = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission"

it("the bot's unit test is short, is in the manual, and passes without processes, writes or servers", () => {
  const test = installedExample("bot.test.mjs")
  const text = readFileSync(test, "utf8")
  expect(text.trimEnd().split("\n").length).toBeLessThanOrEqual(20)
  expect(readPage("docs/unit-tests.md")).toContain(text)
  const args = [permission, "--allow-fs-read=*", "--import", NO_NETWORK, "--test-reporter=tap", test]
  expect(execFileSync(process.execPath, args, { encoding: "utf8", stdio: "pipe" })).toMatch(/^# pass 1\n# fail 0$/m)
})

describe.skipIf(!hasTools)("on a real Gitea", () => {
  live("the bot proposes what has changed", function* () {
    const gitea = yield* Effect.promise(() => sharedGitea())
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("bot-example"))
    const box = yield* cloneAs(gitea, "owner", cloneUrl)
    yield* box.write("schema.json", "{}\n")
    expect(yield* box.run(process.execPath, installedExample("bot.mjs"))).toBe(`${gitea.url}/owner/bot-example/pulls/1`)
    const files = yield* Effect.promise(() => gitea.api("GET", "repos/owner/bot-example/pulls/1/files"))
    expect(files.map(({ filename }) => filename)).toEqual(["schema.json"])
  })
})
