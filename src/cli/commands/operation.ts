// The subcommand of an operation: its flags, and how it prints a result.

import * as Chunk from "effect/Chunk"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isBinary } from "../../operations/bound.js"
import { execute, perform } from "../../operations/execute.js"
import { type Operation, type Result, verdictOf } from "../../operations/Operation.js"
import { type Failure, invalid } from "../../operations/OperationError.js"
import { TypedSteps } from "../../operations/repo/batch.js"
import { prefixOf } from "../../operations/repo/define.js"
import { makeSession, type Session } from "../../operations/session.js"
import { answerParts, type Renderer, rendererFor } from "../../render/render.js"
import { scriptRenderer } from "../../render/scripts.js"
import { harmless } from "../../render/text.js"
import type { View } from "../../render/view.js"
import { commandSettings, GlobalFlags, globalFlags } from "../flags.js"
import { verdictCode } from "../main.js"
import { withPager } from "../pager.js"
import { decodeValues, type Flag, flagsOf, type Subcommand, type Values } from "../Subcommand.js"
import { currentPaint, Process, print, printError, withNotices, withProgress, write, writeStdout } from "../terminal.js"
import { argumentsOf } from "../values.js"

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

/** Prints the text of items or of a value. */
const printBody = ({ verbatim }: Renderer, text: string): Effect.Effect<void> =>
  Effect.flatMap(Process, ({ stdout }) => {
    if (verbatim === undefined) return print(text)
    return stdout.isTTY ? write(harmless(text)) : writeStdout(Buffer.from(text, verbatim))
  })

const printList = (list: Extract<Result, { readonly _tag: "List" }>, renderer: Renderer) =>
  Effect.gen(function* () {
    const { offset = 0, limit = Number.MAX_SAFE_INTEGER - 1 } = list.window
    const wanted = Stream.take(list.items, limit + 1)
    let read = 0
    const printSome = (chunk: Chunk.Chunk<unknown>) => {
      const items = Chunk.toReadonlyArray(Chunk.take(chunk, limit - read))
      read += chunk.length
      return printBody(renderer, renderer.items(list.reversed ? items.toReversed() : items))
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
      return Effect.as(printBody(renderer, renderer.value(result.value)), undefined)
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

const pathFlags: ReadonlyArray<Flag> = [
  { name: "paths_only", type: "boolean", description: "Print only the paths" },
  { name: "z", aliases: ["null"], type: "boolean", description: "End each path with NUL, and quote none" },
]

/** An operation's own flags, and those that pick how its result is printed. */
const flagsFor = (operation: Operation): ReadonlyArray<Flag> => {
  const own = flagsOf(operation.input)
    .filter(({ name }) => operation.whenPiped?.[name] === undefined)
    .flatMap((flag) => forOperation(operation, { ...flag, mayBeEmpty: true }))
  return [
    ...own,
    ...Object.entries(operation.orderedSwitches ?? {}).map(
      ([name, description]): Flag => ({ name, type: "boolean", isOrdered: true, description }),
    ),
    ...(operation.listsCommits ? [graphFlag] : []),
    ...(operation.listsPaths ? pathFlags.filter(({ name }) => !own.some((flag) => flag.name === name)) : []),
    ...globalFlags,
  ]
}

const printMore = (nextOffset: number | undefined): Effect.Effect<void> =>
  nextOffset === undefined ? Effect.void : printError(`There is more; pass --offset ${nextOffset}.`)

/** Prints the answer that a tool would give, within the output budget. */
const printAnswer = (session: Session, operation: Operation, args: unknown, renderer: Renderer | "json") =>
  Effect.gen(function* () {
    const { text, verdict } = yield* withProgress(execute(session, operation, args))
    if (renderer === "json")
      return yield* Effect.as(operation.output.form === "Text" ? write(text) : print(text), verdict)
    const { header, body, footer, notes, nextOffset } = answerParts(operation, renderer, text)
    yield* Effect.all([print(header), printBody(renderer, body), print(footer), Effect.forEach(notes, printError)])
    if (renderer.verbatim !== undefined) yield* printMore(nextOffset)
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
    if (result._tag !== "Value") return { nextOffset, verdict: verdictOf(result) }
    yield* printResult(result, renderer)
    return { nextOffset, verdict: verdictOf(result) ?? renderer.verdict?.(result.value) }
  })

/** A forge gives files and patches by the page, and a script would take the first page for all of them. */
const printEveryPage = (session: Session, operation: Operation, args: Values, renderer: Renderer) =>
  Effect.gen(function* () {
    let offset = Number(args.offset ?? 0)
    const end = args.limit === undefined ? Number.MAX_SAFE_INTEGER - 1 : offset + Number(args.limit)
    while (true) {
      const printed = yield* printWhole(session, operation, { ...args, offset, limit: end - offset }, renderer)
      if (printed.nextOffset === undefined || printed.nextOffset <= offset || printed.nextOffset >= end) return printed
      offset = printed.nextOffset
    }
  })

/** The renderer that a line asks for. */
const rendererOf = (
  session: Session,
  operation: Operation,
  views: ReadonlyArray<View>,
  flags: Values,
  isPiped: boolean,
) =>
  Effect.gen(function* () {
    const paint = yield* currentPaint
    const usual = rendererFor(operation, views, paint)
    if (flags.graph) return (yield* graphText).withGraph(usual, paint)
    // `git ls-files`, `git grep` and `git status --short` show paths from where they run.
    const isRelative =
      operation.listsPaths && flags.worktree === undefined && (flags.like_git || (flags.short && !flags.z))
    const from = isRelative ? yield* prefixOf(yield* session.repo, session) : ""
    return scriptRenderer(operation, usual, { flags, isPiped, from }) ?? usual
  })

const batchInput = Effect.promise(() => import("./batch.js"))

const sessionFor = (operation: Operation, values: Values, global: GlobalFlags) =>
  Effect.gen(function* () {
    const session: Session = { ...(yield* makeSession(yield* commandSettings(global))), kind: "command" }
    if (operation.steps === undefined || values.steps !== undefined) return session
    const steps = yield* (yield* batchInput).readSteps(session, values)
    return { ...session, services: Context.add(session.services, TypedSteps, steps) }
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
      flags ??= flagsFor(operation)
      return flags
    },
    run: (values) =>
      Effect.gen(function* () {
        const global = yield* decodeValues(GlobalFlags, values)
        const { json, no_pager } = global
        if (values.graph && json) return yield* invalid("Give --graph or --json, not both.")
        const session = yield* sessionFor(operation, values, global)
        const isPiped = !(yield* Process).stdout.isTTY
        const isWhole = !json && session.settings.outputBudget === 0
        // An unset variable must not aim a write at the current branch's pull request.
        if (operation.access !== "read" && values.number === "") return yield* invalid("The number is empty; give one.")
        const args = {
          ...(json ? operation.withJson : isPiped && isWhole ? operation.whenPiped : {}),
          ...(yield* argumentsOf(session, operation, values)),
        }
        if (json) return verdictCode(yield* printAnswer(session, operation, args, "json"))
        const renderer = yield* rendererOf(session, operation, views, { ...values, ...args }, isPiped)
        if (!isWhole) return verdictCode(yield* printAnswer(session, operation, args, renderer))

        const isRead = operation.access === "read"
        // Other lists, such as of issues, can take hundreds of requests, and an agent's shell is a pipe too.
        const isOfFiles = operation.listsPaths === true || renderer.verbatim !== undefined
        const isPaged = isPiped && isRead && isOfFiles && operation.subject === "forge"
        const printing = (isPaged ? printEveryPage : printWhole)(session, operation, args, renderer)
        // Leaving the pager early would lose the verdict.
        const printed = yield* (isRead && !no_pager && !values.exit_code ? withPager(printing) : printing).pipe(
          Effect.tap((printed) => printMore(printed?.nextOffset)),
          withNotices,
        )
        return verdictCode(printed?.verdict)
      }),
  }
}
