// Turns the aliases on a line into the command's own arguments.
import { resolve } from "node:path"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isPresent } from "../files/paths.js"
import { maskFreeText, withoutPath } from "../git/revisionSyntax.js"
import { type Alias, Lookup } from "../operations/aliases.js"
import { type Failure, invalid } from "../operations/OperationError.js"
import { openRepo } from "../operations/services/Repositories.js"
import { makeSession } from "../operations/session.js"
import * as Feedback from "../process/Feedback.js"
import { rangeEnds } from "../repo/git/revisions.js"
import { type Line, type Syntax, usageError } from "./argv.js"
import { commandSettings, GlobalFlags, globalFlags, withCommandLog } from "./flags.js"
import { openPositionals, parseLine } from "./parse.js"
import { aliasesOn, type Route, valueName } from "./routes.js"
import { dashed, decodeValues, type Services, type Values } from "./Subcommand.js"

/** The repository that a line is about. Most lines are read without opening it. */
export const repositoryOf = (name: string, { given }: Line) =>
  Effect.gen(function* () {
    const settings = yield* parseLine(
      { name, flags: globalFlags, positionals: [] },
      { given, words: [], literals: [] },
    ).pipe(
      Effect.flatMap((values) => decodeValues(GlobalFlags, values)),
      Effect.flatMap(commandSettings),
      Effect.cached,
    )
    const directory = Effect.map(settings, ({ repo = "." }) => repo)
    const [worktree] = given.get("worktree") ?? []
    const open = yield* Effect.gen(function* () {
      const { services } = yield* makeSession(yield* settings)
      return yield* Effect.provide(openRepo(worktree ? resolve(yield* directory, worktree) : undefined), services)
    }).pipe(Effect.cached)

    /** Whether a word is a revision or starts with one, as `main..topic` and `HEAD:a` do. A file's name never is. */
    const isRevision = yield* Effect.cachedFunction((word: string) =>
      Effect.gen(function* () {
        const fs = yield* FileSystem.FileSystem
        const isIn = (dir: string) => isPresent(fs, resolve(dir, word))
        const rev = withoutPath(word)
        const ends = rangeEnds(rev).filter((end) => rev.includes(end))
        if (rev === "" || ends.some((end) => /^[./\\]/.test(end)) || (yield* isIn(yield* directory))) return false
        const repo = yield* open
        if (yield* isIn(repo.root)) return false
        // The read will say what is wrong with one that is no path either.
        if (/^:\/|^\^|[@^]\{/.test(rev)) return true
        if (yield* Effect.exists(ends, (end) => Effect.isSuccess(repo.resolve(end)))) return true
        // A revset need not be one commit.
        return repo.backend === "jj" && (yield* Effect.isSuccess(Stream.runDrain(repo.log({ rev: word, limit: 1 }))))
      }),
    )
    return { open, isRevision }
  })

/** The two ends of a word such as `main..topic`, or none. */
const splitAt = (separator: string, word = ""): ReadonlyArray<string> => {
  const index = maskFreeText(word).indexOf(separator)
  return index === -1 ? [] : [word.slice(0, index), word.slice(index + separator.length)]
}

/** The values of the command's own arguments that a line on this route means. */
export const parseWithAliases = (route: Route, syntax: Syntax, line: Line): Effect.Effect<Values, Failure, Services> =>
  Effect.gen(function* () {
    const { open, isRevision } = yield* repositoryOf(syntax.name, line)
    const aliases = aliasesOn(route)
    const given = new Map(line.given)
    const implied: Record<string, unknown> = {}
    let { words, literals } = line
    const isSet = (name: string) => given.has(name) || name in implied
    const givenTwice = (name: string) => usageError(syntax.name, `${dashed(name)} was given twice`)
    const remaining = () => ({ ...syntax, flags: route.command.flags().filter(({ name }) => !(name in implied)) })

    const imply = ({ sets = {} }: Alias, except: ReadonlyArray<string> = []) =>
      Effect.gen(function* () {
        for (const [name, value] of Object.entries(sets).filter(([name]) => !except.includes(name))) {
          if (!isSet(name)) implied[name] = value instanceof Lookup ? yield* Effect.flatMap(open, value.find) : value
          // A number is only a default: `--wait --wait-seconds 60`.
          else if (typeof value !== "number" && value !== true) return yield* givenTwice(name)
        }
      })

    // An alias's flag may have the name of the argument that it sets, as in `push --delete`.
    for (const { flag = [] } of aliases) given.delete(flag.at(-1) ?? "")
    for (const alias of aliases.filter(({ revisions }) => revisions === undefined)) {
      const name = alias.flag?.at(-1)
      const typed = name === undefined ? [] : line.given.get(name)
      if (typed === undefined) continue
      if (name !== undefined && alias.takes !== undefined) {
        if (typed.includes("")) return yield* usageError(syntax.name, `${dashed(name)} needs a value`)
        if (isSet(alias.takes)) return yield* givenTwice(alias.takes)
        given.set(alias.takes, typed)
      }
      yield* imply(alias)
    }

    const phrase = route.alias?.phrase
    if (phrase !== undefined) {
      const typed = [...words, ...literals]
      if (typed.length > 0 && isSet(phrase)) return yield* givenTwice(phrase)
      const text = (given.get(phrase) ?? typed).join(" ")
      if (text.trim() === "") return yield* usageError(syntax.name, `${valueName(route.command, phrase)} is required`)
      given.set(phrase, [text])
      words = []
      literals = []
    }

    // Revisions stand where the paths would begin: after the pattern, in `grep PATTERN REV PATH`.
    const start = Arr.takeWhile(openPositionals(remaining(), given), ({ role }) => role !== "path").length
    for (const alias of aliases) {
      const { revisions = [], separator, sets = {} } = alias
      const leading = words.slice(start, start + (separator ? 1 : revisions.length))
      const parts = separator ? splitAt(separator, leading[0]) : leading
      if (revisions.length === 0 || parts.length < revisions.length) continue
      // An empty end keeps what the alias implies, as in `main..`.
      const ends = Arr.zip(revisions, parts).filter(([, part]) => part !== "")
      const filled = ends.map(([name]) => name)
      if ([...filled, ...Object.keys(sets)].some(isSet) || !(yield* Effect.every(leading, isRevision))) continue
      const isList = syntax.flags.some((flag) => flag.isList && flag.name === revisions.join())
      const more = isList ? yield* Effect.takeWhile(words.slice(start + 1), isRevision) : []
      for (const [name, part] of ends) given.set(name, [part, ...more])
      yield* imply(alias, filled)
      words = words.toSpliced(start, leading.length + more.length)
      break
    }

    // Read as a path, a revision would answer another question.
    const [word] = words
    const revisionFlags = ["rev", "from", "to"].filter((name) => syntax.flags.some((flag) => flag.name === name))
    const first = syntax.positionals.find((name) => line.given.has(name) || !isSet(name))
    const expectsPath =
      revisionFlags.length > 0 && syntax.flags.some(({ name, role }) => name === first && role === "path")
    if (expectsPath && word !== undefined && (yield* isRevision(word))) {
      const flags = revisionFlags.map(dashed).join(" or ")
      return yield* invalid(`${word} is a revision; give it with ${flags}, or write ./${word} for a path.`)
    }
    return { ...implied, ...(yield* parseLine(remaining(), { given, words, literals })) }
  }).pipe(
    Effect.scoped,
    // The command opens the repository again, and gives its notices then.
    Feedback.onNotice(() => Effect.void),
    withCommandLog(line.given.has("log_commands")),
  )
