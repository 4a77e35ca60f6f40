// Adds and removes a table such as `[mcp_servers.vcs]`, whose keys are bare and whose values are as in JSON.
import * as Predicate from "effect/Predicate"
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser"
import { endingOf, type Format, type Path, splice } from "./format.js"

const treeOf = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: "1.1" })

const isNamed = ({ key }: AST.TOMLTable | AST.TOMLKeyValue, path: Path): boolean =>
  JSON.stringify(getStaticTOMLValue(key)) === JSON.stringify(path)

const itemAt = (text: string, path: Path) => treeOf(text).body[0].body.find((item) => isNamed(item, path))

// No header may add to a table that is written `mcp_servers = { … }`.
const inlineParent = (text: string, path: Path): AST.TOMLInlineTable | undefined => {
  const parent = itemAt(text, path.slice(0, -1))
  return parent?.type === "TOMLKeyValue" && parent.value.type === "TOMLInlineTable" ? parent.value : undefined
}

const pairsOf = (table: unknown): ReadonlyArray<string> =>
  Object.entries(Predicate.isRecord(table) ? table : {}).map(
    ([key, value]) =>
      `${key} = ${Array.isArray(value) ? `[${value.map((item) => JSON.stringify(item)).join(", ")}]` : JSON.stringify(value)}`,
  )

const withTable = (text: string, path: Path, table: unknown): string => {
  const parent = inlineParent(text, path)
  if (parent !== undefined) {
    const at = parent.range[0] + 1
    return splice(text, at, at, `${path.at(-1)} = { ${pairsOf(table).join(", ")} }${parent.body.length > 0 ? "," : ""}`)
  }
  const ending = endingOf(text)
  const lines = [`[${path.join(".")}]`, ...pairsOf(table)].join(ending)
  if (text === "") return lines + ending
  // Before the last line ending, so that a text without one has none afterwards either.
  const at = text.replace(/\r?\n$/, "").length
  return splice(text, at, at, ending + ending + lines)
}

/** TOML. A table that no longer has the form in which it was inserted is not removed. */
export const toml: Format = {
  parse: (text) => {
    try {
      return getStaticTOMLValue(treeOf(text))
    } catch (error) {
      throw error instanceof ParseError ? new SyntaxError(`line ${error.lineNumber} is not valid TOML`) : error
    }
  },
  insert: (text, path, table) => ({ text: withTable(text, path, table), shape: { depth: 0 } }),
  remove: (text, path) => {
    const pair = inlineParent(text, path)?.body.find((item) => isNamed(item, path.slice(-1)))
    if (pair !== undefined) return text.slice(0, pair.range[0]) + text.slice(pair.range[1]).replace(/^\s*,/, "")
    const table = itemAt(text, path)
    if (table === undefined) return text
    const [before, after] = [text.slice(0, table.range[0]), text.slice(table.range[1])]
    return before === "" ? after.replace(/^(\r?\n){1,2}/, "") : before.replace(/(\r?\n){1,2}$/, "") + after
  },
}
