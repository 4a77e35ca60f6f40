// GitHub's published OpenAPI description and GraphQL schema, as a judge of requests and a source of answers.
import { existsSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { schema as graphqlSchema } from "@octokit/graphql-schema"
import Ajv from "ajv"
import addFormats from "ajv-formats"
import { toolsDir } from "../../support/tools.js"

const { buildClientSchema, getVariableValues, graphqlSync, NoDeprecatedCustomRule, parse, specifiedRules, validate } =
  createRequire(import.meta.url)("graphql")

const file = join(toolsDir, "github-openapi", "api.github.com.json")

/** Whether `npm run tools` has fetched the description. */
export const hasDescription = existsSync(file)
if (!hasDescription && process.env.CI) throw new Error("GitHub's OpenAPI description is missing: run `npm run tools`.")

const description = hasDescription ? JSON.parse(readFileSync(file, "utf8")) : { paths: {} }
const schema = buildClientSchema(graphqlSchema.json.data ?? graphqlSchema.json)

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((parent, key) => parent[key], description),
      )
    : node

// The description allows any extra field, which would let a misspelt one pass.
const closed = (node) => {
  const source = resolve(node)
  if (Array.isArray(source)) return source.map(closed)
  if (typeof source !== "object" || source === null) return source
  const { nullable, ...copy } = Object.fromEntries(Object.entries(source).map(([key, value]) => [key, closed(value)]))
  if (copy.type === "object" && copy.properties) copy.additionalProperties ??= false
  if (!nullable) return copy
  return copy.type ? { nullable, ...copy } : { anyOf: [copy, { type: "null" }] }
}

const exact = addFormats(new Ajv({ strict: false, formats: { "repo.nwo": true } }))
const coercing = addFormats(new Ajv({ strict: false, coerceTypes: true }))
const faults = (ajv, where, shape, value) =>
  ajv.validate(closed(shape), value) ? [] : [`${where}: ${ajv.errorsText()} ${JSON.stringify(ajv.errors[0].params)}`]

const routes = Object.keys(description.paths)
  .map((template) => ({ template, parts: template.split("/").slice(1) }))
  .sort((a, b) => a.template.split("{").length - b.template.split("{").length)

const takesSlashes = /\/(contents\/\{path\}|git\/refs?\/\{ref\})$/

const find = ({ method, path }) => {
  for (const { template, parts } of routes) {
    const operation = description.paths[template][method.toLowerCase()]
    const last = parts.length - 1
    const segments = takesSlashes.test(template) ? [...path.slice(0, last), path.slice(last).join("/")] : path
    if (!operation || segments.length !== parts.length) continue
    if (!parts.every((part, index) => part.startsWith("{") || part === segments[index])) continue
    const values = parts.flatMap((part, index) => (part.startsWith("{") ? [[part.slice(1, -1), segments[index]]] : []))
    return { operation, values: Object.fromEntries(values) }
  }
}

const asSent = (value) => value && JSON.parse(JSON.stringify(value))

const restFaults = (request) => {
  const found = find(request)
  if (!found) return ["no such route"]
  const { operation, values } = found
  const parameters = (place) => {
    const own = (operation.parameters ?? []).map(resolve).filter((parameter) => parameter.in === place)
    // With coercion, one value can match several alternatives.
    const loose = ({ oneOf, ...rest }) => (oneOf ? { anyOf: oneOf } : rest)
    const properties = Object.fromEntries(own.map(({ name, schema }) => [name, loose(resolve(schema))]))
    return { type: "object", properties, required: own.filter(({ required }) => required).map(({ name }) => name) }
  }
  const body = resolve(operation.requestBody)
  return [
    ...(operation.deprecated ? ["deprecated"] : []),
    ...faults(coercing, "path", parameters("path"), values),
    ...faults(coercing, "query", parameters("query"), asSent(request.query ?? {})),
    ...(request.body === undefined
      ? body?.required && request.upload === undefined
        ? ["body: missing"]
        : []
      : faults(exact, "body", body?.content["application/json"].schema ?? false, asSent(request.body))),
  ]
}

const graphqlFaults = ({ graphql, variables = {} }) => {
  const document = parse(graphql)
  const definitions = document.definitions[0].variableDefinitions
  return [
    ...validate(schema, document, [...specifiedRules, NoDeprecatedCustomRule]),
    ...(getVariableValues(schema, definitions, asSent(variables)).errors ?? []),
  ].map(({ message }) => message)
}

/** What is wrong with a request, by GitHub's own account. */
export const faultsOf = (request) =>
  "graphql" in request ? graphqlFaults(request) : hasDescription ? restFaults(request) : []

/** The description's example of a successful answer to a REST request. */
export const exampleFor = (request) => {
  const [status, response] = Object.entries(find(request).operation.responses)[0]
  const [example] = Object.values(resolve(response).content?.["application/json"]?.examples ?? {})
  const value = resolve(example)?.value
  return { status: Number(status), body: value?.$ref ? resolve(value).value : (value ?? undefined) }
}

/** Runs a GraphQL request on GitHub's schema, over the given data, so that the answer has just the fields asked for. */
export const execute = ({ graphql, variables }, rootValue) =>
  graphqlSync({ schema, source: graphql, rootValue, variableValues: asSent(variables) })
