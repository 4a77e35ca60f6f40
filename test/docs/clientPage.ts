// Writes the reference of a typed client from its declarations and their comments.
import { SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync"

const code = (text) => `\`${text}\``
const nameOf = (type) => type.getSymbol()?.name
const declarationOf = (symbol) => symbol.valueDeclaration?.resolve()
const isOptional = (symbol) => symbol.flags & SymbolFlags.Optional
const sentences = (...parts) => parts.filter(Boolean).join(" ")

/** Types of other packages, which their names explain. */
const FOREIGN = ["Uint8Array", "Date", "Redacted"]

/** The heading of a family whose interface's name does not make a good one. */
const headings = {
  Apply: "Patches",
  Blame: "Files",
  Branch: "Branches",
  Checkout: "Checking out",
  Commit: "Committing",
  Describe: "Tags",
  Fetch: "Remotes",
  File: "Files",
  Ignore: "Files",
  InProgress: "Merging and rebasing",
  Integration: "Merging and rebasing",
  MergeTree: "Merging and rebasing",
  Note: "Notes",
  Object: "Objects",
  Push: "Remotes",
  Reflog: "Log",
  Remote: "Remotes",
  Revision: "Revisions",
  Shallow: "Remotes",
  Submodule: "Submodules",
  Tag: "Tags",
  Tree: "Files",
  Worktree: "Worktrees",
}

/** The sections of the page of the service `name`, which the module `file` exports. */
export const clientSections = (checker, file, name) => {
  const exported = checker.getExportsOfModule(checker.getSymbolOfSourceFile(file))
  const docOf = (symbol) => symbol.getDocumentationComment(checker).replace(/\s+/g, " ").trim()
  const callOf = (type) => checker.getSignaturesOfType(type, SignatureKind.Call)[0]
  const casesOf = (type) =>
    (type.isUnionType() ? type.getTypes() : [type]).filter(({ flags }) => !(flags & TypeFlags.Undefined))
  const isRecord = (type) =>
    (type.isObjectType() || type.isIntersectionType()) &&
    !checker.isArrayType(type) &&
    !checker.isTupleType(type) &&
    ![...FOREIGN, "Effect", "Stream", "Git", "Jj"].includes(nameOf(type)) &&
    !callOf(type) &&
    !type.getStringIndexType()

  const named = new Map()
  const labelOf = (symbol) => symbol.name + (isOptional(symbol) ? "?" : "")
  const fieldOf = (symbol) => `${labelOf(symbol)}: ${show(checker.getTypeOfSymbol(symbol))}`
  const fieldsOf = (type, indent) =>
    checker
      .getPropertiesOfType(type)
      .toSorted((a, b) => isOptional(a) - isOptional(b))
      .map((field) => sentences(`${indent}- ${code(fieldOf(field))}`, docOf(field)))

  const showOne = (type) => {
    const own = nameOf(type)
    if ([...FOREIGN, "Git", "Jj"].includes(own)) return own
    if (own === "Effect" || own === "Stream") return `${own}<${show(checker.getTypeArguments(type)[0])}>`
    if (/^Readonly(Map|Set)$/.test(own)) return `${own}<${checker.getTypeArguments(type).map(show).join(", ")}>`
    if (checker.isArrayType(type)) {
      const item = type.getNumberIndexType()
      return /^[^{]* \| |\} \| /.test(show(item)) ? `(${show(item)})[]` : `${show(item)}[]`
    }
    if (!type.isObjectType() && !type.isIntersectionType()) return checker.typeToString(type)
    if (checker.isTupleType(type)) return `[${checker.getTypeArguments(type).map(show).join(", ")}]`
    const call = callOf(type)
    if (call)
      return `(${call.getParameters().map(fieldOf).join(", ")}) => ${show(checker.getReturnTypeOfSignature(call))}`
    if (type.getStringIndexType()) return `Record<string, ${show(type.getStringIndexType())}>`
    // Of two types with one name, the second is spelled out.
    if (/^[A-Z]/.test(own ?? "") && (named.get(own) ?? type).id === type.id) return named.set(own, type) && own
    return `{ ${checker.getPropertiesOfType(type).map(fieldOf).join(", ")} }`
  }
  const show = (type) => {
    const cases = casesOf(type)
    if (cases.some((each) => nameOf(each) === "Duration")) return "DurationInput"
    const texts = cases
      .map(showOne)
      .map((text) => text.replace(/^(true|false)$/, (is) => (cases.length > 1 ? "boolean" : is)))
    return [...new Set(texts)].sort((a, b) => Number(a === "null") - Number(b === "null")).join(" | ")
  }

  const entry = (title, symbol) => {
    const type = checker.getTypeOfSymbol(symbol)
    const call = callOf(type)
    if (!call) return sentences(`- ${code(`${title}: ${show(type)}`)}`, docOf(symbol))
    const options = []
    const parameters = call.getParameters().map((parameter) => {
      const given = checker.getTypeOfSymbol(parameter)
      const label =
        parameter.name.replace(/^__.*/, "options") + (checker.isOptionalParameter(declarationOf(parameter)) ? "?" : "")
      const cases = casesOf(given)
      if (!label.startsWith("options") || cases.length > 1 || !isRecord(cases[0])) return `${label}: ${show(given)}`
      options.push(...fieldsOf(cases[0], "  "))
      return label
    })
    const result = checker.getReturnTypeOfSignature(call)
    const gives = nameOf(result) === "Layer" ? `Layer<${name}>` : show(result)
    return [sentences(`- ${code(`${title}(${parameters.join(", ")}): ${gives}`)}`, docOf(symbol)), ...options].join(
      "\n",
    )
  }

  const sections = new Map()
  const add = (heading, text) => sections.set(heading, [...(sections.get(heading) ?? []), text])
  for (const symbol of exported) {
    const value = symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol
    if (value.flags & SymbolFlags.Variable && callOf(checker.getTypeOfSymbol(value)))
      add("Functions", entry(`${name}.${symbol.name}`, value))
  }
  const prefix = `${name.toLowerCase()}.`
  const own = exported.find((symbol) => symbol.name === name)
  const service = checker.getDeclaredTypeOfSymbol(own.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(own) : own)
  for (const member of checker.getPropertiesOfType(service)) {
    const type = checker.getTypeOfSymbol(member)
    const inner = isRecord(type) ? checker.getPropertiesOfType(type) : []
    if (inner.some((each) => callOf(checker.getTypeOfSymbol(each)))) {
      for (const each of inner) add(nameOf(type), entry(`${prefix}${member.name}.${each.name}`, each))
    } else {
      const family = declarationOf(member).parent.name.text.replace(/(Reads|Writes)$/, "")
      add(
        [name, "Location"].includes(family) ? "The client" : (headings[family] ?? family),
        entry(prefix + member.name, member),
      )
    }
  }

  // Listing a type's fields can name further types, which this loop then reaches.
  const types = []
  for (const [own, type] of named) {
    types.push([`### ${own}`, docOf(type.getSymbol()), fieldsOf(type, "").join("\n")].filter(Boolean).join("\n\n"))
  }
  const listed = [...sections].map(([heading, entries]) => `## ${heading}\n\n${entries.join("\n")}`)
  return [...listed.slice(0, 2), ...listed.slice(2).sort(), "## Types", ...types.sort()]
}
