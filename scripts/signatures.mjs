// Asks the compiler for the members and parameters of the services, in the form of src/promises/signatures.ts.
// The Promise API is built from this table, so it has every method and checks every option, with no list to keep.
import { resolve } from "node:path"
import { API, SignatureKind, SymbolFlags, TypeFlags } from "typescript/sync"

const DATA = { is: "data" }
const primitives = {
  string: TypeFlags.StringLike,
  number: TypeFlags.NumberLike,
  undefined: TypeFlags.VoidLike,
  null: TypeFlags.Null,
  anything: TypeFlags.Any | TypeFlags.Unknown,
}
const builtIns = { Uint8Array: "bytes", Date: "date", AbortSignal: "signal", Redacted: "redacted" }

/** The place of a field of a method's argument. Only there do the types turn a listener into a plain callback. */
const IS_OPTION = /^\w+\..*\)\.\w+$/

export const nameOf = (type) => type.getSymbol()?.name
export const alternatives = (type) => (type.isUnionType() ? type.getTypes() : [type])
export const isObject = (type) => type.isObjectType() || type.isIntersectionType()

const distinct = (forms) => [...new Map(forms.map((form) => [JSON.stringify(form), form])).values()]

/** Joins the object forms that differ only in which fields they require, so that a message can name one wrong field. */
const joinObjects = (forms) => {
  const keyOf = (form) => (form.is === "object" ? Object.keys(form.fields).sort().join() : form)
  const groups = new Map()
  for (const form of forms) groups.set(keyOf(form), [...(groups.get(keyOf(form)) ?? []), form])
  return Array.from(groups.values(), (group) => {
    if (group.length === 1) return group[0]
    const joined = (name) => [name, simplified(group.flatMap(({ fields }) => fields[name]))]
    return { is: "object", fields: Object.fromEntries(Object.keys(group[0].fields).map(joined)) }
  })
}

const simplified = (forms) => {
  const isBoolean = ({ is, value }) => is === "boolean" || typeof value === "boolean"
  const isEither = distinct(forms).filter(isBoolean).length > 1
  return joinObjects(distinct(forms.map((form) => (isEither && isBoolean(form) ? { is: "boolean" } : form))))
}

/** Gives `again` for a type that is reached from inside itself. */
export const finite = (again, visit) => {
  const open = new Set()
  return (type, place) => {
    if (open.has(type.id)) return again
    open.add(type.id)
    const described = visit(type, place)
    open.delete(type.id)
    return described
  }
}

const describe = (checker, root) => {
  const exportsOf = (file) =>
    checker.getExportsOfModule(checker.getSymbolOfSourceFile(resolve(root, "src/promises", file)))
  const declared = (file, wanted) =>
    checker.getDeclaredTypeOfSymbol(exportsOf(file).find(({ name }) => name === wanted))
  const propertiesOf = (type) =>
    checker.getPropertiesOfType(type).map((symbol) => [symbol.name, checker.getTypeOfSymbol(symbol), symbol])
  const mapProperties = (type, to) =>
    Object.fromEntries(propertiesOf(type).map(([name, ...rest]) => [name, to(name, ...rest)]))
  const callOf = (type, place) => {
    const calls = checker.getSignaturesOfType(type, SignatureKind.Call)
    if (calls.length > 1) throw new Error(`${place} is overloaded, which its Promise form cannot be.`)
    return calls[0]
  }
  const isList = (type) => checker.isArrayType(type) || checker.isTupleType(type)

  const isEffect = (type) => nameOf(type) === "Effect"
  const refuse = (type, place) => {
    throw new Error(`${place} has a type that the Promise API cannot take: ${checker.typeToString(type)}.`)
  }

  const formOf = finite({ is: "anything" }, (type, place) => {
    if (type.isLiteralType() || type.isBooleanLiteralType()) return { is: "literal", value: type.value }
    const is = Object.keys(primitives).find((name) => type.flags & primitives[name]) ?? builtIns[nameOf(type)]
    if (is !== undefined) return { is }
    if (!isObject(type)) refuse(type, place)
    // A script's step, of which each method has its own kind.
    if (nameOf(type) === "Expected") return { is: "object", fields: mapProperties(type, () => [{ is: "anything" }]) }
    if (isList(type)) return { is: "array", of: shapeOf(type.getNumberIndexType(), `${place}[]`) }
    if (nameOf(type) === "ReadonlySet")
      return { is: "set", of: shapeOf(checker.getTypeArguments(type)[0], `${place}[]`) }
    if (nameOf(type) === "ReadonlyMap")
      return { is: "map", of: shapeOf(checker.getTypeArguments(type)[1], `${place}[]`) }
    const call = callOf(type, place)
    if (call) {
      const gives = checker.getReturnTypeOfSignature(call)
      if (!isObject(gives) && !alternatives(gives).some(isObject)) return { is: "function" }
      const isListener =
        call.getParameters().length <= 1 &&
        isEffect(gives) &&
        checker.getTypeArguments(gives)[0].flags & TypeFlags.VoidLike
      return isListener && IS_OPTION.test(place) ? { is: "listener" } : refuse(type, place)
    }
    const values = type.getStringIndexType()
    if (values) return { is: "record", of: shapeOf(values, `${place}[]`) }
    // Members under symbols mark a class, such as Stream or URL, whose instances are not plain data.
    const names = propertiesOf(type).map(([name]) => name)
    if (names.length === 0 || names.some((name) => name.startsWith("__@"))) refuse(type, place)
    const fields = mapProperties(type, (name, field, { flags }) =>
      shapeOf(field, `${place}.${name}`, flags & SymbolFlags.Optional),
    )
    return { is: "object", fields }
  })

  const shapeOf = (type, place, isOptional = false) => {
    const cases = alternatives(type).filter(({ flags }) => !(flags & TypeFlags.Never))
    const forms = cases.some((one) => nameOf(one) === "Duration")
      ? [{ is: "duration" }]
      : cases.map((one) => formOf(one, place))
    return simplified([...forms, ...(isOptional ? [{ is: "undefined" }] : [])])
  }

  const parametersOf = (call, place) =>
    call.getParameters().flatMap((symbol, index, all) => {
      const type = checker.getTypeOfSymbol(symbol)
      // A destructured parameter has no name.
      const name = symbol.name.startsWith("__") ? "options" : symbol.name
      if (!call.hasRestParameter || index < all.length - 1) {
        if (index === 0 && isEffect(type)) return { name: "task", shape: [{ is: "task" }] }
        const node = symbol.valueDeclaration?.resolve()
        return { name, shape: shapeOf(type, `${place}(${name})`, node && checker.isOptionalParameter(node)) }
      }
      if (!checker.isTupleType(type)) return { name, shape: shapeOf(type.getNumberIndexType(), place), rest: true }
      return checker
        .getTypeArguments(type)
        .map((element, at) => ({ name: `argument ${index + at + 1}`, shape: shapeOf(element, place) }))
    })

  const services = new Map(propertiesOf(declared("services.ts", "Services")).map(([name, type]) => [type.id, name]))

  const groupOf = finite(DATA, (type, place) => {
    const members = Object.entries(mapProperties(type, (name, member) => signatureOf(member, `${place}.${name}`)))
    const lazy = members.filter(([, signature]) => signature !== DATA)
    return lazy.length === 0 ? DATA : { is: "group", members: Object.fromEntries(lazy) }
  })

  const signatureOf = (nullable, place) => {
    const type = checker.getNonNullableType(nullable)
    if (services.has(type.id)) return { is: "service", name: services.get(type.id) }
    const name = nameOf(type)
    if (!isObject(type) || isList(type) || name in builtIns || /^(Readonly)?(Map|Set)$/.test(name)) return DATA
    if (name === "Effect") return { is: "effect", gives: signatureOf(checker.getTypeArguments(type)[0], place) }
    if (name === "Stream") return { is: "stream" }
    if (name === "Listing") return { is: "listing", page: groupOf(type, place).members.page }
    const call = callOf(type, place)
    if (call === undefined) return groupOf(type, place)
    const gives = signatureOf(checker.getReturnTypeOfSignature(call), place)
    return { is: "function", parameters: parametersOf(call, place), gives }
  }

  return {
    services: mapProperties(declared("services.ts", "Services"), (name, type) => groupOf(type, name)),
    functions: Object.fromEntries(
      exportsOf("index.ts")
        .filter(({ flags }) => flags & SymbolFlags.Variable)
        .map((symbol) => [symbol.name, parametersOf(callOf(checker.getTypeOfSymbol(symbol)), symbol.name)]),
    ),
    callOptions: shapeOf(declared("types.ts", "CallOptions"), "CallOptions"),
  }
}

/** What `use` makes of the type checker of the source. */
export const withChecker = (use, root = ".") => {
  const api = new API({ cwd: resolve(root) })
  try {
    const config = resolve(root, "tsconfig.json")
    return use(api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config).checker)
  } finally {
    api.close()
  }
}

export const readSignatures = (root = ".") => withChecker((checker) => describe(checker, root), root)
