import { expect } from "@effect/vitest"
import { finish, vcs, vcsBin } from "../support/commands.js"
import { gitWith, live } from "../support/layouts.js"

live("on a terminal, setup goes on to ask about git's hooks", function* () {
  const box = yield* gitWith({ a: "" })
  yield* box.write(".git/hooks/pre-commit", "#!/bin/sh\n")
  yield* box.run("chmod", "+x", ".git/hooks/pre-commit")
  const line = `'${process.execPath}' '${vcsBin}' setup codex`
  expect((yield* finish(box, "script", ["-qec", line, "/dev/null"], "run\n")).code).toBe(0)
  expect(yield* box.read(".agents/skills/vcs/SKILL.md")).toMatch(/^---\nname: vcs\n/)
  expect(JSON.parse((yield* vcs(box, "trust", "--json")).stdout).hooks).toBe("run")
})
