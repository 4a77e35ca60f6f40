// node bot.test.mjs
import assert from "node:assert/strict"
import { test } from "node:test"
import { Effect } from "effect"
import { ScriptedForge, ScriptedRepo } from "vcs-toolkit/testing"
import { propose } from "./bot.mjs"

test("commits what has changed, and opens a pull request", async () => {
  const repo = ScriptedRepo.layer([
    { call: "status", answer: [{ path: "schema.json" }] },
    { call: "createBranch", args: ["bot/update", { checkout: true }] },
    { call: "commit", args: [{ paths: ["schema.json"], message: "Update generated files" }] },
    { call: "push" },
  ])
  const forge = ScriptedForge.layer([
    { call: "pulls.create", args: ({ source }) => source === "bot/update", answer: { url: "https://example.com/7" } },
  ])
  assert.equal(await Effect.runPromise(Effect.provide(propose, [repo, forge])), "https://example.com/7")
})
