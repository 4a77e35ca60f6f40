// Decodes arguments as models and people send them: strictly advertised, leniently read.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { limits } from "./arguments.js"
import { invalid, type OperationError } from "./OperationError.js"
import { type Parameter, parametersOf, type Shape } from "./parameters.js"
import { expandHome } from "./settings.js"

const parseIfJson = (value: unknown): unknown =>
  typeof value === "string" ? Option.getOrElse(Schema.decodeOption(Schema.parseJson())(value), () => value) : value

const folded = (choice: string): string => choice.toLowerCase().replace(/[-_\s]/g, "")

/** The choice that a text names, whatever its case, dashes and underscores. */
export const findChoice = (choices: ReadonlyArray<string> | undefined, text: string): string | undefined =>
  choices?.find((choice) => folded(choice) === folded(text))

const convert = (shape: Shape, value: unknown): unknown => {
  switch (shape.type) {
    case "integer": {
      const digits = typeof value === "string" ? /^[#!]?(-?\d+)$/.exec(value.trim())?.[1] : undefined
      return digits === undefined ? value : Number(digits)
    }
    case "boolean":
      return typeof value === "string" ? parseIfJson(value.toLowerCase()) : value
    case "string": {
      const text = typeof value === "number" ? String(value) : value
      if (typeof text === "string" && shape.role === "directory") return expandHome(text)
      if (typeof text === "string" && shape.role === "revision") return text.trim().replace(/^-$/, "@{-1}")
      if (typeof text !== "string" || (shape.role !== "word" && shape.role !== "when")) return text
      return findChoice(shape.choices, text) ?? text.trim()
    }
    case "array": {
      const items = Array.isArray(parseIfJson(value)) ? parseIfJson(value) : value
      // No choice holds a comma.
      const isChoices = shape.items.type === "string" && shape.items.choices !== undefined
      return (Array.isArray(items) ? items : [items])
        .flatMap((item) => (isChoices && typeof item === "string" ? item.split(",").filter(folded) : [item]))
        .map((item) => coerce(shape.items, item))
    }
    case "object": {
      const record = parseIfJson(value)
      if (!Predicate.isRecord(record)) return value
      return shape.fields.length === 0 ? record : coerceFields(shape.fields, record)
    }
  }
}

// Schema prints a value of the wrong type, and one that is deeply nested would overflow the stack.
const coerce = (shape: Shape, value: unknown): unknown => {
  const converted = convert(shape, value)
  const fits = shape.type === "array" || (shape.type === "object" && Predicate.isRecord(converted))
  return fits || typeof converted !== "object" ? converted : null
}

// Clients send null or "" for options that they do not mean. Only prose can be meant empty.
const coerceFields = (parameters: ReadonlyArray<Parameter>, record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(record).flatMap(([name, value]) => {
      const shape = parameters.find((parameter) => parameter.name === name)?.shape
      if (shape === undefined) return [[name, null]]
      const isProse = shape.type === "string" && shape.role === "prose"
      return value === null || value === undefined || (value === "" && !isProse) ? [] : [[name, coerce(shape, value)]]
    }),
  )

const expectation = (shape: Shape): string => {
  switch (shape.type) {
    case "string":
      return shape.choices === undefined
        ? `text of at most ${shape.role === "prose" ? limits.proseLength : limits.wordLength} characters`
        : `one of ${shape.choices.join(", ")}`
    case "integer":
      return "a whole number"
    case "boolean":
      return "true or false"
    case "array":
      return `a list of at most ${limits.listLength} items, each ${expectation(shape.items)}`
    case "object":
      return `a JSON object${shape.fields.length === 0 ? "" : " with "}${shape.fields.map(({ name }) => name).join(", ")}`
  }
}

// Schema's own messages quote the value, which may be huge or secret.
const errorMessage = (
  parameters: ReadonlyArray<Parameter>,
  issue: ParseResult.ArrayFormatterIssue | undefined,
  within = "",
): string => {
  const [key, index, ...below] = issue?.path ?? []
  const name = within + String(key).slice(0, 100)
  const shape = parameters.find((candidate) => candidate.name === key)?.shape
  if (issue === undefined || shape === undefined) {
    return `There is no argument ${JSON.stringify(name)}; use ${parameters.map((known) => known.name).join(", ")}.`
  }
  if (shape.type === "array" && shape.items.type === "object" && below.length > 0) {
    return errorMessage(shape.items.fields, { ...issue, path: below }, `${name}[${String(index)}].`)
  }
  if (issue._tag === "Missing") return `The argument "${name}" is required.`
  return `The argument "${name}" ${issue.message.startsWith("must ") ? issue.message : `must be ${expectation(shape)}`}.`
}

export const decodeArguments = <A, I>(input: Schema.Schema<A, I>, args: unknown): Effect.Effect<A, OperationError> => {
  const record = args ?? {}
  if (!Predicate.isRecord(record)) return invalid("The arguments must be an object.")
  const parameters = parametersOf(input.ast)
  return Schema.decodeUnknown(input, { onExcessProperty: "error" })(coerceFields(parameters, record)).pipe(
    Effect.mapError((error) => invalid(errorMessage(parameters, ParseResult.ArrayFormatter.formatErrorSync(error)[0]))),
  )
}
