import { expect, it } from "vitest"
import { isAuthentication, ProcessExit } from "../../src/process/ProcessError.js"

it.each([
  ["git@host: Permission denied (publickey,password).", true],
  ["Internal error: Failed to snapshot the working copy\nCaused by:\n2: Permission denied (os error 13)", false],
])("tells a refused login from a file that cannot be read: %j", (stderr, expected) => {
  expect(isAuthentication(new ProcessExit({ command: "jj", exitCode: 1, stdout: "", stderr }))).toBe(expected)
})
