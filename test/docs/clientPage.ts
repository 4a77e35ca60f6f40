// Writes the reference of a service from its declarations and their comments.
import { SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync"

const code = (text) => `\`${text}\``
const nameOf = (type) => type.getSymbol()?.name
const declarationOf = (symbol) => symbol.valueDeclaration?.resolve()
const isOptional = (symbol) => symbol.flags & SymbolFlags.Optional
const sentences = (...parts) => parts.filter(Boolean).join(" ")

/** Types of other packages, which their names explain. */
const FOREIGN = ["Uint8Array", "Date", "Redacted"]
/** Services, which have pages of their own. */
const SERVICES = ["Git", "Jj", "Repo", "Forge", "ForgeHost"]
/** A longer union is listed once, under its name. */
const MOST_CASES = 8
/** A longer list of options is not repeated. */
const MOST_REPEATED = 6
const LAZY = ["Effect", "Stream", "Listing"]

/** The heading of a family whose interface's name does not make a good one. */
const headings = {
  Apply: "Patches",
  Blame: "Files",
  Branch: "Branches",
  Checkout: "Checking out",
  Ci: "CI",
  Commit: "Committing",
  Conflict: "Conflicts",
  Describe: "Tags",
  Fetch: "Remotes",
  File: "Files",
  Git: "Remotes",
  Hunk: "Diff",
  Ignore: "Files",
  InProgress: "Merging and rebasing",
  Integration: "Merging and rebasing",
  MergeTree: "Merging and rebasing",
  Note: "Notes",
  Object: "Objects",
  Patch: "Patches",
  Pull: "Remotes",
  Pulls: "Pull requests",
  Push: "Remotes",
  Reflog: "Log",
  Remote: "Remotes",
  Revision: "Revisions",
  Shallow: "Remotes",
  Stack: "Stacks",
  Submodule: "Submodules",
  Tag: "Tags",
  Tree: "Files",
  Worktree: "Worktrees",
}

/** The sections of the page of the service `name`, which the module `file` exports, and its entries that lack a doc. */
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
    ![...FOREIGN, ...LAZY, ...SERVICES].includes(nameOf(type)) &&
    !callOf(type) &&
    !type.getStringIndexType()

  const keysOf = (type) =>
    String(
      checker
        .getPropertiesOfType(type)
        .map(({ name }) => name)
        .sort(),
    )
  const haveSameFields = (cases) => new Set(cases.map(keysOf)).size === 1

  const resolved = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
  const aliases = new Map(
    exported
      .map(resolved)
      .filter(({ flags }) => flags & SymbolFlags.TypeAlias)
      .map((symbol) => [checker.getDeclaredTypeOfSymbol(symbol).id, symbol]),
  )
  const named = new Map()
  const unions = new Map()
  const labelOf = (symbol) => symbol.name + (isOptional(symbol) ? "?" : "")
  const fieldOf = (symbol) => `${labelOf(symbol)}: ${show(checker.getTypeOfSymbol(symbol))}`
  const fieldsOf = (type, indent) =>
    checker
      .getPropertiesOfType(type)
      .toSorted((a, b) => isOptional(a) - isOptional(b))
      .map((field) => sentences(`${indent}- ${code(fieldOf(field))}`, docOf(field)))

  const showOne = (type) => {
    const own = nameOf(type)
    if ([...FOREIGN, ...SERVICES].includes(own)) return own
    if (own === "Layer") return `Layer<${name}>`
    if (LAZY.includes(own)) return `${own}<${show(checker.getTypeArguments(type)[0])}>`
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
    const alias = cases.length > MOST_CASES && aliases.get(type.id)
    if (alias) return unions.set(alias.name, [alias, cases]) && alias.name
    const texts = cases
      .map(showOne)
      .map((text) => text.replace(/^(true|false)$/, (is) => (cases.length > 1 ? "boolean" : is)))
    return [...new Set(texts)].sort((a, b) => Number(a === "null") - Number(b === "null")).join(" | ")
  }

  const undocumented = []
  const firstWith = new Map()
  const entry = (title, symbol) => {
    if (docOf(symbol) === "") undocumented.push(title)
    const type = checker.getTypeOfSymbol(symbol)
    const call = callOf(type)
    if (!call) return sentences(`- ${code(`${title}: ${show(type)}`)}`, docOf(symbol))
    const options = []
    const parameters = call.getParameters().map((parameter) => {
      const given = checker.getTypeOfSymbol(parameter)
      const label =
        parameter.name.replace(/^__.*/, "options") + (checker.isOptionalParameter(declarationOf(parameter)) ? "?" : "")
      const cases = casesOf(given)
      if (!label.startsWith("options") || !cases.every(isRecord) || !haveSameFields(cases))
        return `${label}: ${show(given)}`
      // A union of the same fields only says which of them must be given, and its comment says that in words.
      const rule = cases.length > 1 && given.getAliasSymbol() ? [`  - ${docOf(given.getAliasSymbol())}`] : []
      const fields = [...rule, ...fieldsOf(checker.getNonNullableType(given), "  ")]
      const earlier = fields.length > MOST_REPEATED && firstWith.get(fields.join())
      if (!earlier) firstWith.set(fields.join(), title)
      options.push(...(earlier ? [`  - The options of ${code(earlier)}.`] : fields))
      return label
    })
    const gives = show(checker.getReturnTypeOfSignature(call))
    return [sentences(`- ${code(`${title}(${parameters.join(", ")}): ${gives}`)}`, docOf(symbol)), ...options].join(
      "\n",
    )
  }

  const sections = new Map()
  const add = (heading, text) => sections.set(heading, [...(sections.get(heading) ?? []), text])
  for (const symbol of exported) {
    const value = resolved(symbol)
    const type = value.flags & SymbolFlags.Variable && checker.getTypeOfSymbol(value)
    if (type && (callOf(type) || nameOf(type) === "Layer")) add("Functions", entry(`${name}.${symbol.name}`, value))
  }
  const prefix = `${name.toLowerCase()}.`
  const own = exported.find((symbol) => symbol.name === name)
  const service = checker.getDeclaredTypeOfSymbol(resolved(own))
  for (const member of checker.getPropertiesOfType(service)) {
    const type = checker.getTypeOfSymbol(member)
    const inner = isRecord(type) ? checker.getPropertiesOfType(type) : []
    if (
      inner.map((each) => checker.getTypeOfSymbol(each)).some((each) => callOf(each) || LAZY.includes(nameOf(each)))
    ) {
      const group = member.name.replace(/^./, (first) => first.toUpperCase())
      for (const each of inner) add(headings[group] ?? group, entry(`${prefix}${member.name}.${each.name}`, each))
    } else {
      const family = declarationOf(member).parent.name.text.replace(/(Reads|Writes)$/, "")
      add(
        [...SERVICES, "Location"].includes(family) ? "The service" : (headings[family] ?? family),
        entry(prefix + member.name, member),
      )
    }
  }

  // Listing a type's fields can name further types, which this loop then reaches.
  const types = []
  for (const [own, type] of named) {
    types.push([`### ${own}`, docOf(type.getSymbol()), fieldsOf(type, "").join("\n")].filter(Boolean).join("\n\n"))
  }
  for (const [own, [alias, cases]] of unions) {
    const texts = cases.map((each) => code(showOne(each)))
    types.push(
      `### ${own}\n\n${docOf(alias)}\n\n${cases.some(isRecord) ? `- ${texts.join("\n- ")}` : texts.join(", ")}`,
    )
  }
  const listed = [...sections].map(([heading, entries]) => `## ${heading}\n\n${entries.join("\n")}`)
  const isFirst = (section) => /^## (Functions|The service)\n/.test(section)
  const topics = listed.filter((section) => !isFirst(section)).sort()
  return { sections: [...listed.filter(isFirst), ...topics, "## Types", ...types.sort()], undocumented }
}
