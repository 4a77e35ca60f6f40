// Finds the guess for a line that failed, and acts on its answer. Lines that work never load this.
import { Readable } from "node:stream"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { realPath } from "../../files/paths.js"
import { type Failure, invalid } from "../../operations/OperationError.js"
import * as Feedback from "../../process/Feedback.js"
import { harmless } from "../../render/text.js"
import { repositoryOf } from "../aliases.js"
import { bySpelling, tokenize } from "../argv.js"
import { commands } from "../commands/index.js"
import { absolute, globalFlags } from "../flags.js"
import { findRoutes, routesOf, syntaxOf, takeWord } from "../routes.js"
import type { Flag, Program } from "../Subcommand.js"
import { Process, print, printError } from "../terminal.js"
import { changeGuesses } from "./changes.js"
import { conflictGuesses } from "./conflicts.js"
import { forgeGuesses } from "./forge.js"
import type { Answer, Guess, Read, Typed } from "./Guess.js"
import { historyGuesses } from "./history.js"
import { readGuesses } from "./reads.js"
import { refGuesses } from "./refs.js"
import { resetGuesses } from "./reset.js"
import { stashGuesses } from "./stash.js"

type Words = ReadonlyArray<string>

/** The first that has an answer counts. */
const guesses: ReadonlyArray<Guess> = [
  ...changeGuesses,
  ...conflictGuesses,
  ...resetGuesses,
  ...stashGuesses,
  ...historyGuesses,
  ...readGuesses,
  ...refGuesses,
  ...forgeGuesses,
  // What these turn off is never on in a pipe, and what they ask for is the default.
  {
    words: [""],
    when: ["q", "quiet", "no-edit", "no-color", "no-ext-diff", "no-stat", "no-graph", "autostash"],
    answer: ({ rest }) => ({ run: [rest] }),
  },
]

const commonFlags: ReadonlyArray<Flag> = [...globalFlags, { name: "worktree", type: "text", description: "" }]

/** The line without these first words, if it starts with them. */
const without = (words: string, args: Words): Words | undefined =>
  (words.match(/\S+/g) ?? []).reduce<Words | undefined>((left, expected) => {
    const taken = left && takeWord(left)
    return taken?.word === expected ? taken.rest : undefined
  }, args)

/** The flags of the command that a line names, which tell a flag's value from a word. */
const knownFlags = (args: Words): ReadonlyArray<Flag> => {
  const { word = "", rest } = takeWord(args)
  const [route] = findRoutes(routesOf(commands), word, rest).routes
  return route ? syntaxOf(route).flags : commonFlags
}

/** Sorts a line's words and flags into those that a guess takes, and those that it passes on. */
const readFor = ({ when = [], switches = [], values = [] }: Guess, known: ReadonlyArray<Flag>, args: Words) => {
  const own = [...when, ...switches, ...values]
  const declared = own.map(
    (name): Flag => ({ name, type: values.includes(name) ? "text" : "boolean", description: "" }),
  )
  const named = bySpelling(known)
  const tokens = tokenize([...known, ...declared], args)
  const taken = tokens.flatMap((token) => (token.kind === "option" && own.includes(token.name) ? [token] : []))
  const end = tokens.find(({ kind }) => kind === "option-terminator")?.index ?? args.length
  const given = new Map<string, Words>()
  const rest: Array<string> = []
  const flags: Array<string> = []
  const globals: Array<string> = []
  const words: Array<string> = []
  for (const [position, token] of tokens.entries()) {
    const typed = args[token.index] ?? ""
    if (token.kind !== "option") {
      rest.push(typed)
      if (token.index < end) words.push(typed)
    } else if (!own.includes(token.name)) {
      const value = token.value === undefined ? [] : [token.value]
      const name = named.get(token.name)?.name ?? token.name
      given.set(name, [...(given.get(name) ?? []), ...value])
      // A group such as `-30` stays whole, unless the guess takes a letter out of it.
      const isSplit = taken.some(({ index }) => index === token.index)
      const whole = tokens[position - 1]?.index === token.index ? [] : [typed]
      const spelled = isSplit ? [token.rawName, ...value] : [...whole, ...(token.inlineValue ? [] : value)]
      rest.push(...spelled)
      flags.push(...spelled)
      if (commonFlags.some((flag) => flag.name === name)) globals.push(...spelled)
    }
  }
  const literals = args.slice(end + 1)
  const among = (names: Words) => taken.filter(({ name }) => names.includes(name))
  return {
    ...{ given, rest, flags, globals, words, literals, all: [...words, ...literals] },
    has: (...names: Words) => among(names).length > 0,
    values: (...names: Words) => among(names).flatMap(({ value }) => value ?? []),
  }
}

const ask = (guess: Guess, known: ReadonlyArray<Flag>, command: string, args: Words): Read<Answer | undefined> =>
  Effect.gen(function* () {
    const { given, ...line } = readFor(guess, known, args)
    if (guess.when !== undefined && !line.has(...guess.when)) return undefined
    // The help is for the line that runs, and the parser would take it for its own.
    given.delete("help")
    const { open, isRevision } = yield* repositoryOf("vcs", { given, words: [], literals: [] })
    const here = given.has("worktree")
      ? Effect.map(open, ({ root }) => root)
      : Effect.flatMap(Effect.all([FileSystem.FileSystem, absolute(given.get("directory")?.[0])]), ([fs, directory]) =>
          Effect.orElseSucceed(realPath(fs, directory), () => directory),
        )
    const typed: Typed = { ...line, command, repo: open, isRevision, here }
    const answer = guess.answer(typed)
    return Effect.isEffect(answer) ? yield* answer : answer
  }).pipe(
    Effect.scoped,
    Feedback.onNotice(() => Effect.void),
  )

/** What a line that failed was probably meant to do. `wasRead` says that it failed only when it ran. */
export const guessAt = (args: Words, failure: Failure, wasRead: boolean): Read<Answer | undefined> =>
  Effect.gen(function* () {
    const known = knownFlags(args)
    for (const guess of guesses) {
      if (wasRead && !("reason" in failure && failure.reason === guess.after)) continue
      const command = guess.words.find((words) => without(words, args) !== undefined)
      if (command === undefined) continue
      const answer = yield* ask(guess, known, command, without(command, args) ?? [])
      if (answer !== undefined) return answer
    }
    return undefined
  })

/** Acts on an answer. `runLine` runs one line of `vcs`. */
export const follow = (answer: Answer, isJson: boolean, runLine: (args: Words) => Program): Program =>
  Effect.gen(function* () {
    if ("advice" in answer) return yield* invalid(answer.advice)
    if ("done" in answer) {
      return yield* Effect.as(print(isJson ? JSON.stringify({ notices: [answer.done] }) : harmless(answer.done)), 0)
    }
    const process = yield* Process
    const { stdout, stderr, env } = process
    const piped = (text: string) => ({
      stdin: Readable.from([Buffer.from(text)]),
      stdout,
      stderr,
      env,
      cwd: () => process.cwd(),
    })
    for (const line of answer.run) {
      const code = yield* runLine(line).pipe(
        Effect.scoped,
        Effect.provideService(Process, answer.stdin === undefined ? process : piped(answer.stdin)),
      )
      if (code !== 0) return code
    }
    return yield* Effect.as(answer.note === undefined ? Effect.void : printError(answer.note), 0)
  })
