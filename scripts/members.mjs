// Asks the compiler for the services' members and what they answer, in the form of src/testing/members.ts.
// The scripted doubles are built from this table, so they have every method, with no list to keep.
import { resolve } from "node:path"
import { SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync"
import { alternatives, finite, isObject, nameOf, withChecker } from "./signatures.mjs"

const VALUE = { is: "value" }
const LAZY = { Effect: "effect", Stream: "stream", Listing: "listing" }
const OPAQUE = /^(Uint8Array|Date|Redacted|(Readonly)?(Map|Set))$/

const describe = (checker) => {
  const module = checker.getSymbolOfSourceFile(resolve("src/testing/members.ts"))
  const table = checker.getExportsOfModule(module).find(({ name }) => name === "Services")
  const requiredOf = (type) =>
    checker
      .getPropertiesOfType(type)
      .filter(({ flags }) => !(flags & SymbolFlags.Optional))
      .map((symbol) => [symbol.name, checker.getTypeOfSymbol(symbol)])
  const services = requiredOf(checker.getDeclaredTypeOfSymbol(table))

  const objectOf = finite(VALUE, (type) => ({
    is: "object",
    fields: Object.fromEntries(requiredOf(type).map(([name, field]) => [name, memberOf(field)])),
  }))

  const memberOf = (nullable) => {
    if (alternatives(nullable).some(({ flags }) => flags & TypeFlags.VoidLike)) return { is: "void" }
    const type = checker.getNonNullableType(nullable)
    const [service] = services.find(([, { id }]) => id === type.id) ?? []
    if (service !== undefined) return { is: "service", name: service }
    if (!alternatives(type).every(isObject) || OPAQUE.test(nameOf(type))) return VALUE
    if (checker.isArrayType(type)) return { is: "array", of: memberOf(type.getNumberIndexType()) }
    if (nameOf(type) in LAZY) return { is: LAZY[nameOf(type)], of: memberOf(checker.getTypeArguments(type)[0]) }
    if (checker.isTupleType(type)) return VALUE
    const [call] = checker.getSignaturesOfType(type, SignatureKind.Call)
    return call ? { is: "function", gives: memberOf(checker.getReturnTypeOfSignature(call)) } : objectOf(type)
  }

  return Object.fromEntries(services.map(([name, type]) => [name, objectOf(type)]))
}

let members

/** The table, as the bundler's `define` takes it. */
export const definedMembers = () => {
  members ??= withChecker(describe)
  return { MEMBERS: JSON.stringify(JSON.stringify(members)) }
}
