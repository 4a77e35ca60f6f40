import { expect } from "@effect/vitest"
import { gitWith, live } from "../../support/layouts.js"
import { vcs } from "../support.js"

live("clones, and its doctor says what the hardened profile would refuse", function* () {
  const box = yield* gitWith({ a: "a\n" })
  expect((yield* vcs(box.at(".."), "clone", `file://${box.dir}`, "copy")).code).toBe(0)
  const copy = box.at("../copy")
  yield* copy.git("config", "core.sshCommand", "my-ssh")
  expect(JSON.parse((yield* vcs(copy, "doctor", "--json")).stdout)).toMatchObject({
    tools: { git: expect.stringMatching(/^2\./) },
    repository: { backend: "git", root: copy.dir },
    forge: { problem: expect.stringContaining("No remote") },
    hardened: { findings: [{ setting: "core.sshcommand", action: "refuse" }] },
  })
  expect((yield* vcs(copy, "doctor")).stdout).toMatch(/core\.sshcommand.*: refuses .*fetch/)
})
