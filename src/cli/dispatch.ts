// Finds the command that a command line names, and runs it.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import { type Failure, invalid } from "../operations/OperationError.js"
import { repoOperations } from "../operations/repo/index.js"
import { repoViews } from "../render/render.js"
import { hasReason } from "../repo/RepoError.js"
import { version } from "../version.js"
import { parseWithAliases } from "./aliases.js"
import { readLine, tokenize } from "./argv.js"
import { commandOf } from "./commands/operation.js"
import { withCommandLog } from "./flags.js"
import { failureJson } from "./main.js"
import {
  findRoutes,
  firstThatFits,
  leadingFlags,
  noSuchCommand,
  type Route,
  routesOf,
  syntaxOf,
  takeWord,
} from "./routes.js"
import type { Program, Services, Subcommand } from "./Subcommand.js"
import { print } from "./terminal.js"

// Most runs are repository operations, which need none of these.
const allCommands = Effect.promise(() => import("./commands/index.js"))
const hookCommand = Effect.promise(() => import("./commands/hook.js"))
const guesses = Effect.promise(() => import("./guesses/index.js"))
const help = Effect.promise(() => import("./help.js"))

/** The first words that both repository operations and other commands have. */
export const sharedWords: ReadonlyArray<string> = ["stack"]

const answer = (text: string): Program => Effect.as(print(text), 0)

/** The program that a line means on one route, or why it means nothing there. */
const prepare = (route: Route, args: ReadonlyArray<string>, name?: string) =>
  Effect.gen(function* () {
    const { command } = route
    const syntax = syntaxOf(route, name)
    const line = yield* readLine(syntax, args)
    if (line.given.has("help"))
      return answer((yield* help).commandHelp((yield* allCommands).commands, command, syntax.name))
    if (line.given.has("version")) return answer(version)
    const values = yield* parseWithAliases(route, syntax, line)
    return withCommandLog(line.given.has("log_commands"))(command.run(values))
  })

/** Runs one command as a program of its own. */
export const runCommand = (command: Subcommand, name: string, args: ReadonlyArray<string>): Program =>
  Effect.flatten(prepare({ words: command.words, command }, args, name))

const runFrom = (commands: ReadonlyArray<Subcommand>, first: string, rest: ReadonlyArray<string>) => {
  const { routes, args } = findRoutes(routesOf(commands), first, rest)
  return routes.length === 0 ? undefined : firstThatFits(routes.map((route) => prepare(route, args)))
}

/** Reads a command line, and gives its program without running it. */
export const programOf = (args: ReadonlyArray<string>): Effect.Effect<Program, Failure, Services> =>
  Effect.gen(function* () {
    const { word: first, rest } = takeWord(args)
    if (first === "help") return yield* programOf([...rest, "--help"])
    if (first === undefined) {
      const { given } = yield* readLine({ name: "vcs", flags: leadingFlags, positionals: [] }, args)
      return answer(given.has("version") ? version : (yield* help).overviewHelp((yield* allCommands).commands))
    }

    if (first === "hook") {
      const { hook, neverFailing } = yield* hookCommand
      return neverFailing(runCommand(hook, "vcs hook", rest))
    }

    const repoCommands = sharedWords.includes(first) ? [] : repoOperations.map((each) => commandOf(each, repoViews))
    const program = runFrom(repoCommands, first, rest) ?? runFrom((yield* allCommands).commands, first, rest)
    if (program !== undefined) return yield* program

    const { commands } = yield* allCommands
    const isGroup = commands.some(({ words }) => words.startsWith(`${first} `))
    const unknown = isGroup ? takeWord(rest).word : first
    if (unknown === undefined) return answer((yield* help).overviewHelp(commands, first))
    return yield* invalid(noSuchCommand(routesOf(commands), isGroup ? first : undefined, unknown))
  })

/** Whether a line has the flag `--json`, even one that cannot be read. In `-m --json` it is a message. */
const asksForJson = (args: ReadonlyArray<string>): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    if (!args.some((arg) => arg.startsWith("--json"))) return false
    const { word = "", rest } = takeWord(args)
    const [route] = findRoutes(routesOf((yield* allCommands).commands), word, rest).routes
    const tokens = tokenize(route === undefined ? leadingFlags : syntaxOf(route).flags, args)
    return tokens.some((token) => token.kind === "option" && token.name === "json")
  })

// One guess may lead to another, as `bookmark list -a` does.
const MOST_GUESSES = 5

/** Runs a line or, if it fails, what it was probably meant to do. */
const runOrGuess = (args: ReadonlyArray<string>, depth = 0): Program => {
  const guess = (wasRead: boolean) => (cause: Cause.Cause<Failure>) =>
    Effect.gen(function* () {
      const [failure] = Cause.failures(cause)
      const isAboutLine = !wasRead || hasReason("UnknownRevision")(failure) || failure?._tag === "OperationError"
      if (failure === undefined || depth === MOST_GUESSES || !isAboutLine) return yield* Effect.failCause(cause)
      const { guessAt, follow } = yield* guesses
      const meant = (yield* guessAt(args, failure, wasRead)) ?? (yield* Effect.failCause(cause))
      return yield* follow(meant, yield* asksForJson(args), (line) => runOrGuess(line, depth + 1))
    })
  return Effect.matchCauseEffect(programOf(args), {
    onFailure: guess(false),
    onSuccess: Effect.catchAllCause(guess(true)),
  })
}

/** The program of `vcs` with these arguments. */
export const dispatch = (args: ReadonlyArray<string>): Program =>
  runOrGuess(args).pipe(
    Effect.tapErrorCause((cause) => Effect.whenEffect(print(failureJson(cause)), asksForJson(args))),
  )
