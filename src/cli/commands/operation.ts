// The subcommand of an operation: its flags, and how it prints a result.

import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isBinary } from "../../operations/bound.js"
import { execute, perform } from "../../operations/execute.js"
import { type Operation, type Result, verdictOf } from "../../operations/Operation.js"
import { type Failure, invalid } from "../../operations/OperationError.js"
import { makeSession, type Session } from "../../operations/session.js"
import { pathsOnly, type Renderer, renderAnswer, rendererFor } from "../../render/render.js"
import { harmless } from "../../render/text.js"
import type { View } from "../../render/view.js"
import { commandSettings, GlobalFlags, globalFlags } from "../flags.js"
import { verdictCode } from "../main.js"
import { withPager } from "../pager.js"
import { decodeValues, type Flag, flagsOf, type Subcommand } from "../Subcommand.js"
import { currentPaint, Process, print, printError, withNotices, withProgress, write, writeStdout } from "../terminal.js"
import { argumentOf } from "../values.js"

// A pipe or a file gets the exact bytes; a terminal must not be driven by them.
const printBytes = (bytes: Stream.Stream<Uint8Array, Failure>): Effect.Effect<void, Failure> =>
  Effect.flatMap(Process, ({ stdout }) =>
    stdout.isTTY
      ? bytes.pipe(
          Stream.tap((piece) =>
            isBinary(piece) ? invalid("The file is binary; redirect it to a file.") : Effect.void,
          ),
          Stream.decodeText(),
          Stream.runForEach((text) => write(harmless(text))),
        )
      : Stream.runForEach(bytes, writeStdout),
  )

const printList = (list: Extract<Result, { readonly _tag: "List" }>, renderer: Renderer) =>
  Effect.gen(function* () {
    const { offset = 0, limit = Number.MAX_SAFE_INTEGER - 1 } = list.window
    const wanted = Stream.take(list.items, limit + 1)
    let read = 0
    const printSome = (chunk: Chunk.Chunk<unknown>) => {
      const items = Chunk.toReadonlyArray(Chunk.take(chunk, limit - read))
      read += chunk.length
      return print(renderer.items(list.reversed ? items.toReversed() : items))
    }
    yield* print(renderer.header({ ...list.extra }))
    yield* renderer.streams && !list.reversed
      ? Stream.runForEachChunk(wanted, printSome)
      : Effect.flatMap(Stream.runCollect(wanted), printSome)
    yield* print(renderer.footer({ ...list.extra }))
    return read > limit || list.more ? offset + Math.min(read, limit) : undefined
  })

/** Prints a result, and gives the offset of the rest of a list that goes on. */
const printResult = (result: Result, renderer: Renderer): Effect.Effect<number | undefined, Failure> => {
  switch (result._tag) {
    case "Value":
      return Effect.as(print(renderer.value(result.value)), undefined)
    case "List":
      return printList(result, renderer)
    case "Text":
      return Effect.as(printBytes(result.bytes), undefined)
  }
}

const forOperation = (operation: Operation, flag: Flag): ReadonlyArray<Flag> => {
  // The address of an issue or a pull request can stand for its number.
  if (operation.subject === "forge" && flag.name === "number") return [{ ...flag, type: "text" }]
  if (flag.role !== "prose") return [flag]
  const description = "The same from a file; - is stdin"
  return [flag, { name: `${flag.name}_file`, aliases: ["F"], type: "text", placeholder: "FILE", description }]
}

const graphText = Effect.promise(() => import("../../render/graphText.js"))

const graphFlag: Flag = { name: "graph", type: "boolean", description: "Draw the lines of history" }

const pathsFlag: Flag = { name: "paths_only", type: "boolean", description: "Print only the paths" }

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
  let flags: ReadonlyArray<Flag> | undefined
  return {
    words,
    description: operation.description,
    example: operation.example,
    positionals,
    aliases: operation.aliases,
    flags: () => {
      flags ??= [
        ...flagsOf(operation.input).flatMap((flag) => forOperation(operation, { ...flag, mayBeEmpty: true })),
        ...(operation.listsCommits ? [graphFlag] : []),
        ...(operation.listsPaths ? [pathsFlag] : []),
        ...globalFlags,
      ]
      return flags
    },
    run: (values) =>
      Effect.gen(function* () {
        const global = yield* decodeValues(GlobalFlags, values)
        const { json, no_pager } = global
        if (values.graph && json) return yield* invalid("Give --graph or --json, not both.")
        const session = yield* makeSession(yield* commandSettings(global))
        const args: Record<string, unknown> = json ? { ...operation.withJson } : {}
        for (const flag of flagsOf(operation.input)) {
          args[flag.name] = (yield* argumentOf(session, flag, values)) ?? args[flag.name]
        }
        const paint = yield* currentPaint
        const full = rendererFor(operation, views, paint)
        const plain = values.paths_only ? pathsOnly(full) : full
        const renderer = values.graph ? (yield* graphText).withGraph(plain, paint) : plain

        if (json || session.settings.outputBudget !== 0) {
          return verdictCode(yield* printAnswer(session, operation, args, json ? "json" : renderer))
        }
        const printing = printWhole(session, operation, args, renderer)
        const printed = yield* (operation.access === "read" && !no_pager ? withPager(printing) : printing).pipe(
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
