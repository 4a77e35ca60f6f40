// A flat description of an input Schema, from which the tool schemas, the flags and the reference all derive.
import * as Option from "effect/Option"
import * as AST from "effect/SchemaAST"
import { commonDescriptions, type Role, RoleId, shared } from "./arguments.js"

export type Shape =
  | { readonly type: "string"; readonly role: Role; readonly choices?: ReadonlyArray<string> }
  | { readonly type: "integer" | "boolean" }
  | { readonly type: "array"; readonly items: Shape }
  /** One without fields takes any. */
  | { readonly type: "object"; readonly fields: ReadonlyArray<Parameter> }

export interface Parameter {
  readonly name: string
  readonly shape: Shape
  readonly required: boolean
  readonly description: string | undefined
}

const shapeOf = (ast: AST.AST, role: Role = "word"): Shape => {
  switch (ast._tag) {
    case "Refinement":
      return shapeOf(
        ast.from,
        Option.getOrElse(AST.getAnnotation<Role>(ast, RoleId), () => role),
      )
    case "StringKeyword":
      return { type: "string", role }
    case "NumberKeyword":
      return { type: "integer" }
    case "BooleanKeyword":
      return { type: "boolean" }
    case "Union":
      return { type: "string", role, choices: ast.types.filter(AST.isLiteral).map(({ literal }) => String(literal)) }
    case "TypeLiteral":
      return { type: "object", fields: parametersOf(ast) }
    default: {
      const item = ast._tag === "TupleType" ? ast.rest[0] : undefined
      if (item === undefined) throw new TypeError(`${ast} is not portable as an argument; use arguments.ts`)
      return { type: "array", items: shapeOf(item.type) }
    }
  }
}

// `Schema.optional` adds `undefined` to a type, merging with a union that is there already.
const defined = (ast: AST.AST): AST.AST =>
  AST.isUnion(ast) ? AST.Union.make(ast.types.filter((type) => !AST.isUndefinedKeyword(type))) : ast

export const parametersOf = (input: AST.AST): ReadonlyArray<Parameter> =>
  AST.getPropertySignatures(input).map(({ name, type, isOptional }) => {
    const ast = isOptional ? defined(type) : type
    const description = Option.getOrUndefined(AST.getDescriptionAnnotation(ast))
    return { name: String(name), shape: shapeOf(ast), required: !isOptional, description }
  })

/** The subset of JSON Schema that every model provider accepts. */
export type JsonSchema = {
  readonly type: Shape["type"]
  readonly description?: string
  readonly enum?: Array<string>
  readonly items?: JsonSchema
}

export type ObjectSchema = {
  readonly type: "object"
  readonly properties: Record<string, JsonSchema>
  readonly required?: Array<string>
  readonly additionalProperties: false
}

const sharedNames = new Set(Object.values(shared).flatMap(Object.keys))

export const isShared = ({ name }: Parameter): boolean => sharedNames.has(name)

const schemaOf = (shape: Shape): JsonSchema => {
  if (shape.type === "object") return shape.fields.length === 0 ? { type: "object" } : jsonSchema(shape.fields)
  if (shape.type === "array") return { type: "array", items: schemaOf(shape.items) }
  return shape.type === "string" && shape.choices ? { type: "string", enum: [...shape.choices] } : { type: shape.type }
}

export const jsonSchema = (parameters: ReadonlyArray<Parameter>): ObjectSchema => {
  const required = parameters.filter((parameter) => parameter.required).map(({ name }) => name)
  const property = (parameter: Parameter): JsonSchema =>
    parameter.description === undefined ||
    isShared(parameter) ||
    Object.values(commonDescriptions).includes(parameter.description)
      ? schemaOf(parameter.shape)
      : { ...schemaOf(parameter.shape), description: parameter.description }
  return {
    type: "object",
    properties: Object.fromEntries(parameters.map((parameter) => [parameter.name, property(parameter)])),
    ...(required.length > 0 ? { required } : {}),
    additionalProperties: false,
  }
}
