// Reads the steps of `vcs batch` from stdin: one command on each line, quoted as in a shell, with nothing expanded.
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { split } from "shlex"
import { type Failure, invalid, type OperationError } from "../../operations/OperationError.js"
import { inStep, isLocalWrite, type LateStep } from "../../operations/repo/batch.js"
import { repoOperations } from "../../operations/repo/index.js"
import type { Session } from "../../operations/session.js"
import { parseWithAliases } from "../aliases.js"
import { type Line, readLine } from "../argv.js"
import { globalFlags } from "../flags.js"
import { call } from "../guesses/Guess.js"
import { findRoutes, firstThatFits, routesOf, syntaxOf, takeWord } from "../routes.js"
import { dashed, type Services, type Values } from "../Subcommand.js"
import { Process } from "../terminal.js"
import { argumentsOf, readText } from "../values.js"
import { commandOf } from "./operation.js"

const SINGLE_QUOTED = String.raw`\$'[^'\\]*(?:\\.[^'\\]*)*'|'[^']*'`
const DOUBLE_QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`
const PIECE = new RegExp(
  String.raw`${SINGLE_QUOTED}|${DOUBLE_QUOTED}|\\.|(?<=^|(?<!\\)[\s;&])(#[^\n]*)|&&|\$\(|\w+|.`,
  "gs",
)

/** The words of each command. A newline, `;` and `&&` end one, and `#` starts a comment. */
export const splitScript = (script: string): Effect.Effect<ReadonlyArray<ReadonlyArray<string>>, OperationError> =>
  Effect.suspend(() => {
    const commands: Array<string> = []
    let current = ""
    for (const [piece, comment] of `${script.replaceAll("\r\n", "\n")}\n`.matchAll(PIECE)) {
      const where = `Step ${commands.length + 1}`
      if (piece === "'" || piece === '"') return invalid(`${where} has a ${piece} that is not closed.`)
      const forShell = (piece.startsWith('"') ? /(?<!\\)\$\(/ : /^(?:[|&<>`]|\$\()$/).exec(piece)?.[0]
      if (forShell !== undefined) {
        return invalid(`${where} has ${forShell}, but a batch runs no shell; write the text itself, in single quotes.`)
      }
      // shlex keeps these two backslashes, which a shell takes out.
      const text = piece.startsWith('"') ? piece.replace(/\\([$`])|\\./gs, (found, plain) => plain ?? found) : piece
      if (!["\n", ";", "&&"].includes(piece)) current += comment === undefined ? text : ""
      else {
        if (current.trim() !== "") commands.push(current)
        current = ""
      }
    }
    return Effect.succeed([...commands, current].map(split).filter((words) => words.length > 0))
  })

/** The flags that say where and how the whole batch runs, as each step's line would have them. */
const sharedBy = (batch: Values): Line["given"] =>
  new Map(
    [...globalFlags.map(({ name }) => name), "worktree"].flatMap((name) => {
      const value = batch[name]
      return value === undefined ? [] : [[name, value === true ? [] : [value].flat().map(String)] as const]
    }),
  )

const guesses = Effect.promise(() => import("../guesses/index.js"))

/** A guess depends on the repository as it is now, and not as the earlier steps leave it, so it is only named. */
const withAdvice = (problem: OperationError, words: ReadonlyArray<string>) =>
  guesses.pipe(
    Effect.flatMap(({ guessAt }) => guessAt(words, problem, false)),
    Effect.orElseSucceed(() => undefined),
    Effect.map((meant) => {
      if (meant === undefined) return problem
      if ("run" in meant) return invalid(`Write it as ${meant.run.map((line) => call(...line)).join(" and ")}.`)
      return invalid("advice" in meant ? meant.advice : `${meant.done} Leave it out.`)
    }),
  )

const stepOf = (session: Session, batch: Values, typed: ReadonlyArray<string>, services: Context.Context<Services>) =>
  Effect.gen(function* () {
    const words = typed[0] === "vcs" ? typed.slice(1) : typed
    const { word = "", rest } = takeWord(words)
    const { routes, args } = findRoutes(routesOf([...writes.keys()]), word, rest)
    const [problems, readings] = yield* Effect.partition(routes, (route) =>
      Effect.map(readLine(syntaxOf(route), args), (line) => ({ route, line })),
    )
    const [first] = readings
    if (first === undefined) {
      const problem = problems[0] ?? invalid(`${JSON.stringify(word)} is no local write of vcs; run it by itself.`)
      return yield* Effect.flatMap(withAdvice(problem, words), Effect.fail)
    }
    const misplaced = globalFlags.find(({ name }) => first.line.given.has(name) && name !== "json")
    if (misplaced !== undefined) return yield* invalid(`Give ${dashed(misplaced.name)} to \`vcs batch\` itself.`)
    const calls = readings.map(({ route, line }) =>
      Effect.gen(function* () {
        const operation = yield* Effect.orDie(Effect.fromNullable(writes.get(route.command)))
        const given = new Map([...sharedBy(batch), ...line.given])
        const values = yield* parseWithAliases(route, syntaxOf(route), { ...line, given })
        return { operation, args: yield* argumentsOf(session, operation, values) }
      }),
    )
    return { name: first.route.command.words, call: Effect.provide(firstThatFits(calls), services) } satisfies LateStep
  })

const writes = new Map(
  repoOperations.filter(isLocalWrite).map((operation) => [commandOf(operation, []), operation.asCommand ?? operation]),
)

/** The steps on stdin. All are checked before any runs, as far as that needs no repository. */
export const readSteps = (session: Session, batch: Values): Effect.Effect<ReadonlyArray<LateStep>, Failure, Services> =>
  Effect.gen(function* () {
    if ((yield* Process).stdin.isTTY) return yield* invalid("Pipe the steps in, one vcs command on each line.")
    const services = yield* Effect.context<Services>()
    return yield* Effect.forEach(yield* Effect.flatMap(readText("-"), splitScript), (words, index) =>
      inStep(index)(stepOf(session, batch, words, services)),
    )
  })
