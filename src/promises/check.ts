// JavaScript callers have no compiler, and an option that is ignored makes a call do other than was asked.

import * as Arr from "effect/Array"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Redacted from "effect/Redacted"
import { invalid, type OperationError } from "../operations/OperationError.js"
import { type Form, type Parameter, type Shape, signatures } from "./signatures.js"

const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]"

const isCollection = (value: unknown): value is { readonly values: () => Iterable<unknown> } =>
  Array.isArray(value) || value instanceof Set || value instanceof Map

/** Whether a value is of a form, whatever it holds. */
const looksLike = (form: Form, value: unknown): boolean => {
  switch (form.is) {
    case "anything":
      return true
    case "null":
      return value === null
    case "literal":
      return value === form.value
    case "bytes":
      return ArrayBuffer.isView(value)
    case "date":
      return Predicate.isDate(value)
    case "duration":
      return Option.isSome(Duration.decodeUnknown(value))
    case "redacted":
      return Redacted.isRedacted(value)
    case "set":
      return value instanceof Set
    case "map":
      return value instanceof Map
    case "signal":
      return value instanceof AbortSignal
    case "array":
      return Array.isArray(value)
    case "object":
    case "record":
      return isObject(value)
    case "task":
    case "listener":
      return typeof value === "function"
    default:
      return typeof value === form.is
  }
}

const nouns: Partial<Record<Form["is"], string>> = {
  task: "an async function",
  listener: "a function",
  duration: 'milliseconds or a duration such as "2 seconds"',
  redacted: "a Redacted",
  set: "a Set",
  map: "a Map",
  bytes: "a Uint8Array",
  date: "a Date",
  signal: "an AbortSignal",
  array: "an array",
  record: "an object",
  null: "null",
}

const describe = (form: Form): string => {
  if (form.is === "literal") return JSON.stringify(form.value)
  if (form.is === "object") return `{ ${Object.keys(form.fields).join(", ")} }`
  return nouns[form.is] ?? `a ${form.is}`
}

const isCallOption = (name: string): boolean =>
  signatures.callOptions.some((form) => form.is === "object" && Object.hasOwn(form.fields, name))

const unknownOption = (name: string, known: ReadonlyArray<string>): string =>
  `there is no option ${JSON.stringify(name)}; ${isCallOption(name) ? `give it to .with({ ${name} })` : `use ${known.join(", ")}`}`

const problemsInside = (form: Form, value: unknown, place: string): ReadonlyArray<string> => {
  if ((form.is === "array" || form.is === "set" || form.is === "map") && isCollection(value)) {
    return [...value.values()].flatMap((item, index) => problems(form.of, item, `${place}[${index}]`))
  }
  if (!isObject(value)) return []
  if (form.is === "record") {
    return Object.entries(value).flatMap(([name, item]) => problems(form.of, item, `${place}.${name}`))
  }
  if (form.is !== "object") return []
  const known = Object.keys(form.fields)
  return [
    ...Arr.difference(Object.keys(value), known).map((name) => unknownOption(name, known)),
    ...Object.entries(form.fields).flatMap(([name, shape]) => problems(shape, value[name], `${place}.${name}`)),
  ]
}

// No message quotes a value, which may be a token.
const problems = (shape: Shape, value: unknown, place: string): ReadonlyArray<string> => {
  const found = shape.filter((form) => looksLike(form, value)).map((form) => problemsInside(form, value, place))
  if (found.some((inside) => inside.length === 0)) return []
  if (found.length === 1) return found.flat()
  const wanted = shape.filter(({ is }) => is !== "undefined").map(describe)
  return [`${place} must be ${wanted.join(" or ") || "left out"}`]
}

/** Fails on the first argument or option that the types would not have let through. */
export const checkArguments = (
  method: string,
  parameters: ReadonlyArray<Parameter>,
  args: ReadonlyArray<unknown>,
): Effect.Effect<void, OperationError> => {
  const found = parameters.flatMap(({ name, shape, rest }, index) =>
    (rest ? args.slice(index) : [args[index]]).flatMap((value) => problems(shape, value, name)),
  )
  if (!parameters.at(-1)?.rest && args.slice(parameters.length).some(Predicate.isNotUndefined)) {
    found.push(
      `it takes ${parameters.length === 0 ? "no arguments" : `only ${parameters.map(({ name }) => name).join(", ")}`}`,
    )
  }
  return found.length === 0 ? Effect.void : invalid(`${method}: ${found[0]}.`)
}
