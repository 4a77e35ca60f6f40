import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { readSignatures } from "../../scripts/signatures.mjs"

const signatureOf = (option) => {
  const root = mkdtempSync(join(tmpdir(), "vcs-signatures-"))
  onTestFinished(() => rmSync(root, { recursive: true }))
  mkdirSync(join(root, "src/promises"), { recursive: true })
  const files = {
    "tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, lib: ["ES2023"], types: [] } }),
    "src/promises/index.ts": "export {}",
    "src/promises/types.ts": "export interface CallOptions { timeout: number }",
    "src/promises/services.ts": `
      interface Effect<A> { [Symbol.iterator](): A }
      export interface Services { Repo: { call: (options: { option: ${option} }) => Effect<void> } }`,
  }
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text)
  return readSignatures(root).services.Repo.members.call.parameters[0].shape[0].fields.option
}

it("the build fails on an option that a caller without Effect could not give", () => {
  expect(signatureOf("(line: string) => Effect<void>")).toEqual([{ is: "listener" }])
  for (const option of ["Effect<string>", "() => Effect<string>", "{ inner: () => Effect<void> }", "RegExp"]) {
    expect(() => signatureOf(option), option).toThrow(/^Repo\.call\(options\)\.option\S* has a type that the Promise/)
  }
})
