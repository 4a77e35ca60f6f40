// A subcommand as data, with flags that derive from the Schema of its input.
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import type * as Scope from "effect/Scope"
import type { Alias } from "../operations/aliases.js"
import type { Role } from "../operations/arguments.js"
import { type Failure, invalid, type OperationError } from "../operations/OperationError.js"
import { type Parameter, parametersOf } from "../operations/parameters.js"

/** An argument as it is typed. */
export interface Flag {
  /** The argument's name, such as `merge_base`. */
  readonly name: string
  /** A letter, or another long name. */
  readonly aliases?: ReadonlyArray<string>
  readonly type: "boolean" | "integer" | "float" | "text"
  readonly choices?: ReadonlyArray<string> | undefined
  readonly role?: Role | undefined
  /** What the help calls its value. */
  readonly placeholder?: string
  readonly isList?: boolean
  /** What joins its values when it is repeated, as the paragraphs of `-m` are. By position it takes one. */
  readonly joinedBy?: string | undefined
  readonly required?: boolean
  /** A switch that stays among the words, with any `=value`, since its place counts. */
  readonly isOrdered?: boolean
  /** Takes an empty number or choice for none, as a tool does. */
  readonly mayBeEmpty?: boolean
  readonly description: string
}

/** The parsed values of the flags that were given, by name. */
export type Values = Readonly<Record<string, unknown>>

/** What every command is given. */
export type Services = CommandExecutor | FileSystem | Scope.Scope

/** The work of a command, which gives its exit code. */
export type Program = Effect.Effect<number, Failure, Services>

export interface Subcommand {
  readonly words: string
  readonly description: string
  readonly example?: string | undefined
  /** The flags whose values may also be given by position, in order. */
  readonly positionals?: ReadonlyArray<string>
  readonly aliases?: ReadonlyArray<Alias> | undefined
  /** Derived on first use: a run needs the flags of one command, and deriving all would slow its start. */
  readonly flags: () => ReadonlyArray<Flag>
  readonly run: (values: Values) => Program
}

export const kebab = (name: string): string => name.replaceAll("_", "-")

/** A flag as it is typed: `-m` or `--merge-base`. */
export const dashed = (name: string): string => (name.length === 1 ? `-${name}` : `--${kebab(name)}`)

export const isRepeatable = ({ isList, joinedBy }: Flag): boolean => isList === true || joinedBy !== undefined

const letters: Readonly<Record<string, string>> = {
  message: "m",
  limit: "n",
  title: "t",
  body: "b",
  repo: "R",
  context: "U",
  help: "h",
}

const flagOf = ({ name, shape, required, description = "" }: Parameter, all: ReadonlyArray<Parameter>): Flag => {
  const isList = shape.type === "array"
  const item = isList ? shape.items : shape
  const { role, choices } = item.type === "string" ? item : {}
  const singular = isList ? name.replace(/s$/, "") : name
  // In `git log`, `-m` is no filter.
  const letter = name === "message" && role !== "prose" ? undefined : letters[name]
  return {
    name,
    aliases: all.some((it) => it.name === singular) ? [letter ?? []].flat() : [singular],
    type: item.type === "boolean" || item.type === "integer" ? item.type : "text",
    choices,
    role,
    placeholder: kebab(role === "when" ? role : singular).toUpperCase(),
    isList,
    joinedBy: letter === "m" ? "\n\n" : name === "pattern" && role === "exact" ? "\n" : undefined,
    required,
    description,
  }
}

const FlagId: unique symbol = Symbol.for("vcs-toolkit/Flag")

/** An optional field whose flag is not quite the one that would be derived. */
export const option = <A, I>(schema: Schema.Schema<A, I>, flag: Partial<Flag>) =>
  Schema.optional(schema).annotations({ [FlagId]: flag })

/** A flag for each field of a struct. */
export const flagsOf = ({ ast }: Schema.Schema.AnyNoContext): ReadonlyArray<Flag> => {
  const overrides = AST.getPropertySignatures(ast).map(AST.getAnnotation<Partial<Flag>>(FlagId))
  return parametersOf(ast).map((parameter, index, all) => ({
    ...flagOf(parameter, all),
    ...Option.getOrUndefined(overrides[index] ?? Option.none()),
  }))
}

/** Picks a struct's fields from parsed values, and checks their ranges. */
export const decodeValues = <A, I>(input: Schema.Schema<A, I>, values: Values): Effect.Effect<A, OperationError> =>
  Effect.mapError(Schema.decodeUnknown(input)(values), (error) => {
    const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
    return invalid(`${dashed(String(issue?.path[0]))} ${issue?.message}.`)
  })

interface Definition<A, I> extends Omit<Subcommand, "flags" | "run"> {
  readonly input: Schema.Schema<A, I>
  readonly run: (input: A) => Program
}

/** Defines a subcommand that is not an operation. */
export const subcommand = <A, I>({ input, run, ...rest }: Definition<A, I>): Subcommand => ({
  ...rest,
  flags: () => flagsOf(input),
  run: (values) => Effect.flatMap(decodeValues(input, values), run),
})
