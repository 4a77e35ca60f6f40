// The subcommand of an operation.
import * as Effect from "effect/Effect"
import { execute, perform } from "../../operations/execute.js"
import { type Operation, verdictOf } from "../../operations/Operation.js"
import { invalid } from "../../operations/OperationError.js"
import { type Parameter, parametersOf } from "../../operations/parameters.js"
import { makeSession, type Session } from "../../operations/session.js"
import { pathsOnly, type Renderer, renderAnswer, rendererFor } from "../../render/render.js"
import type { View } from "../../render/view.js"
import { verdictCode } from "../exit.js"
import { commandSettings, globalFlags } from "../flags.js"
import { withPager } from "../pager.js"
import { printResult } from "../print.js"
import type { Flag, Subcommand } from "../Subcommand.js"
import { currentPaint, print, printError, withNotices, withProgress, write } from "../terminal.js"
import { argumentOf, flagName, roleOf } from "../values.js"

const letters: Readonly<Record<string, string>> = {
  message: "m",
  limit: "n",
  title: "t",
  body: "b",
  repo: "R",
  context: "U",
}

const flagsOf = (parameter: Parameter): ReadonlyArray<Flag> => {
  const { shape, required, description = "" } = parameter
  const name = flagName(parameter.name)
  const repeats = shape.type === "array"
  const singular = repeats ? name.replace(/s$/, "") : name
  const role = roleOf(parameter)
  // In `git log`, `-m` is no filter.
  const letter = name === "message" && role !== "prose" ? undefined : letters[name]
  const flag: Flag = {
    name,
    aliases: singular !== name ? [singular] : [letter ?? []].flat(),
    value: shape.type === "boolean" ? undefined : singular.toUpperCase(),
    choices: shape.type === "string" ? shape.choices : undefined,
    repeats,
    isRevision: role === "revision",
    joins: (name === "message" && role === "prose") || (name === "pattern" && role === "exact"),
    required,
    description,
  }
  if (role !== "prose") return [flag]
  return [
    flag,
    { name: `${name}-file`, aliases: ["F"], value: "FILE", description: "The same from a file; - is stdin" },
  ]
}

const graphText = Effect.promise(() => import("../../render/graphText.js"))

const graphFlag: Flag = { name: "graph", description: "Draw the lines of history" }

const pathsFlag: Flag = { name: "paths-only", description: "Print only the paths" }

/** Prints the answer that a tool would give, within the output budget. */
const printAnswer = (session: Session, operation: Operation, args: unknown, renderer: Renderer | "json") =>
  Effect.gen(function* () {
    const { text, verdict } = yield* withProgress(execute(session, operation, args))
    if (renderer !== "json") yield* print(renderAnswer(operation, renderer, text))
    else yield* operation.output.form === "Text" ? write(text) : print(text)
    return verdict
  })

/** Prints the whole result. Lists and files are read as they are printed, and a value once the progress line is gone. */
const printWhole = (session: Session, operation: Operation, args: unknown, renderer: Renderer) =>
  Effect.gen(function* () {
    const { result, nextOffset } = yield* perform(session, operation, args, (result) =>
      Effect.map(result._tag === "Value" ? Effect.succeed(undefined) : printResult(result, renderer), (nextOffset) => ({
        result,
        nextOffset,
      })),
    ).pipe(withProgress)
    if (result._tag === "Value") yield* printResult(result, renderer)
    return { nextOffset, verdict: verdictOf(result) }
  })

/** The subcommand of an operation, which shows its results with these views. */
export const commandOf = (operation: Operation, views: ReadonlyArray<View>): Subcommand => {
  if (operation.asCommand !== undefined) return commandOf(operation.asCommand, views)
  const [words, ...positionals] = operation.command
  const parameters = () => parametersOf(operation.input.ast)
  let flags: ReadonlyArray<Flag> | undefined
  return {
    words,
    description: operation.description,
    example: operation.example,
    positionals: positionals.map(flagName),
    aliases: operation.aliases,
    takesRevisions: operation.subject === "repo",
    flags: () => {
      flags ??= [
        ...parameters().flatMap(flagsOf),
        ...(operation.listsCommits ? [graphFlag] : []),
        ...(operation.listsPaths ? [pathsFlag] : []),
        ...globalFlags,
      ]
      return flags
    },
    run: (given) =>
      Effect.gen(function* () {
        if (given.has("graph") && given.has("json")) return yield* invalid("Give --graph or --json, not both.")
        const session = yield* makeSession(yield* commandSettings(given))
        const args: Record<string, unknown> = {}
        for (const parameter of parameters()) args[parameter.name] = yield* argumentOf(session, parameter, given)
        for (const [name, value] of Object.entries(given.has("json") ? (operation.withJson ?? {}) : {}))
          args[name] ??= value
        const paint = yield* currentPaint
        const full = rendererFor(operation, views, paint)
        const plain = given.has("paths-only") ? pathsOnly(full) : full
        const renderer = given.has("graph") ? (yield* graphText).withGraph(plain, paint) : plain

        if (given.has("json") || session.settings.outputBudget !== 0) {
          return verdictCode(yield* printAnswer(session, operation, args, given.has("json") ? "json" : renderer))
        }
        const printing = printWhole(session, operation, args, renderer)
        const printed = yield* (
          operation.access === "read" && !given.has("no-pager") ? withPager(printing) : printing
        ).pipe(
          Effect.tap((printed) =>
            printed?.nextOffset === undefined
              ? Effect.void
              : printError(`There is more; pass --offset ${printed.nextOffset}.`),
          ),
          withNotices,
        )
        return verdictCode(printed?.verdict)
      }),
  }
}
