// What an editor shows for the answers of the built package, in both of its forms.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { SignatureKind, SymbolFlags } from "typescript/sync"
import { expect, it, onTestFinished } from "vitest"
import { alternatives, isObject, nameOf, withChecker } from "../../scripts/signatures.mjs"
import { projectRoot } from "../support/tools.js"

const source = `
import type { Diff, Forge, Repo, Stack } from "vcs-toolkit"
import type * as Promises from "vcs-toolkit/promises"
export type Models = [typeof Diff, typeof Forge, typeof Repo, typeof Stack]
export type Services = [Repo.Repo, Forge.Forge, typeof Forge.overview, typeof Forge.ciFailures, typeof Stack.view,
  typeof Stack.submit, typeof Stack.merge, Promises.Repo, Promises.Forge]
declare const repo: Promises.Repo
declare const forge: Promises.Forge
export const commit = (await repo.log())[0]
export const pull = await forge.pulls.view(1)
export const listed = (await forge.pulls.list().page()).items[0]
export const log = repo.log
export const handle = repo
`

const WRAPPERS = /^(Effect|Stream|Promise|Listing|Items|Pages|Page|(Readonly)?(Array|Map|Set))$/
const OPAQUE = /^(Git|Jj|Uint8Array|Redacted|Date)$/
const LONGEST_HOVER = 120

const inspect = (checker, file) => {
  const exported = checker.getExportsOfModule(checker.getSymbolOfSourceFile(file))
  const symbolOf = (wanted) => exported.find(({ name }) => name === wanted)
  const listIn = (name) => checker.getTypeArguments(checker.getDeclaredTypeOfSymbol(symbolOf(name)))
  const typeOf = (name) => checker.getTypeOfSymbol(symbolOf(name))
  const fieldsOf = (type) =>
    checker.getPropertiesOfType(type).map((field) => [field.name, checker.getTypeOfSymbol(field)])
  const keysOf = (type) =>
    fieldsOf(type)
      .map(([name]) => name)
      .sort()
      .join()
  const docOf = (type, field) =>
    (field ? checker.getPropertyOfType(type, field) : type.getSymbol()).getDocumentationComment(checker)

  const models = new Map(
    listIn("Models")
      .flatMap(fieldsOf)
      .filter(([, schema]) => checker.getPropertyOfType(schema, "fields"))
      .map(([name, schema]) => [keysOf(checker.getTypeOfSymbol(checker.getPropertyOfType(schema, "Type"))), name]),
  )
  const problems = []
  const seen = new Set()
  const visit = (union, place) => {
    for (const type of alternatives(union).filter(isObject)) {
      if (seen.has(type.id) || OPAQUE.test(nameOf(type))) continue
      seen.add(type.id)
      const [call] = checker.getSignaturesOfType(type, SignatureKind.Call)
      if (call) visit(checker.getReturnTypeOfSignature(call), `${place}()`)
      else if (nameOf(type) === "Effect" || nameOf(type) === "Stream") visit(checker.getTypeArguments(type)[0], place)
      else if (WRAPPERS.test(nameOf(type))) for (const item of checker.getTypeArguments(type)) visit(item, place)
      else {
        const shown = checker.typeToString(type)
        const isData = !/=>|Effect<|Listing</.test(shown) && !union.getAliasSymbol()
        const model = models.get(keysOf(type))
        if (shown.includes("{") && model)
          problems.push(`${place} is spelled out; if it is a ${model}, nest it with named().`)
        else if (isData && shown.length > LONGEST_HOVER) problems.push(`${place} needs a name: ${shown}`)
        else if (type.getSymbol()?.flags & SymbolFlags.Interface && !docOf(type)) problems.push(`${shown} has no doc.`)
        for (const [name, field] of fieldsOf(type)) visit(field, `${place}.${name}`)
      }
    }
  }
  for (const service of listIn("Services")) visit(service, checker.typeToString(service).slice(0, 30))

  const [commit, pull] = [typeOf("commit"), typeOf("pull")]
  return {
    problems,
    visited: seen.size,
    types: [commit, new Map(fieldsOf(commit)).get("author"), pull, typeOf("listed")].map((type) =>
      checker.typeToString(type),
    ),
    log: checker.typeToString(typeOf("log")),
    docs: [
      docOf(commit),
      docOf(commit, "changeId"),
      docOf(pull),
      docOf(pull, "fromFork"),
      docOf(typeOf("handle"), "log"),
    ],
  }
}

it("every answer, and each model inside it, has a name and a doc comment", () => {
  const root = mkdtempSync(join(tmpdir(), "vcs-hovers-"))
  onTestFinished(() => rmSync(root, { recursive: true }))
  mkdirSync(join(root, "node_modules"))
  symlinkSync(projectRoot, join(root, "node_modules/vcs-toolkit"))
  const compilerOptions = { strict: true, module: "NodeNext", types: [] }
  writeFileSync(join(root, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["user.mts"] }))
  writeFileSync(join(root, "user.mts"), source)

  const { problems, visited, types, log, docs } = withChecker(
    (checker) => inspect(checker, join(root, "user.mts")),
    root,
  )
  expect(problems).toEqual([])
  expect(visited).toBeGreaterThan(300)
  expect(types).toEqual(["Commit", "Person", "PullRequest", "PullRequestSummary"])
  expect(log).toBe("(options?: LogOptions | undefined) => Items<Commit>")
  expect(docs).toEqual(
    ["One commit", "change id", "pull or merge request", "another repository", "ancestors"].map((words) =>
      expect.stringContaining(words),
    ),
  )
})
