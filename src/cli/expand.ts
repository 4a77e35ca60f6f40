// Turns a line that uses aliases into the command's own flags.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Aliases } from "../operations/aliases.js"
import { type Failure, invalid } from "../operations/OperationError.js"
import * as Feedback from "../process/Feedback.js"
import type { Repo } from "../repo/service.js"
import { type Alias, fillSlots, flagOf, repeats } from "./aliases.js"
import { bindWords, dashed, type Line, type Syntax, usageError } from "./argv.js"
import { withCommandLog } from "./flags.js"
import { isRevision, openRepository } from "./revisions.js"
import { aliasesOn, type Route } from "./routes.js"
import type { FlagValues, Services } from "./Subcommand.js"
import { flagName } from "./values.js"

const REVISION_FLAGS = ["rev", "from", "to"]

type Implied = Aliases[string][string]

const valuesOf = <R>(implied: Implied, repo: Effect.Effect<Repo, Failure, R>) =>
  implied === null
    ? Effect.succeed([])
    : typeof implied === "object"
      ? Effect.flatMap(repo, implied.find)
      : Effect.succeed([String(implied)])

// An empty slot keeps what the alias implies, as in `main..`.
const argumentsOf = ({ implies }: Alias, slots: Record<string, string>): ReadonlyArray<readonly [string, Implied]> =>
  Object.entries({ ...implies, ...Object.fromEntries(Object.entries(slots).filter(([, value]) => value !== "")) }).map(
    ([name, value]) => [flagName(name), value],
  )

/** The values of the command's own flags that a line on this route means. */
export const expand = (route: Route, syntax: Syntax, line: Line): Effect.Effect<FlagValues, Failure, Services> =>
  Effect.gen(function* () {
    // Most lines are read without opening it.
    const repo = yield* Effect.cached(openRepository(line.given))
    const namesRevision = yield* Effect.cachedFunction((word: string) => isRevision(word, line.given, repo))
    const aliases = aliasesOn(route)
    const given = new Map(line.given)
    let { words } = line
    let { positionals } = syntax

    const apply = (alias: Alias, slots: Record<string, string>, more: ReadonlyArray<string> = []) =>
      Effect.forEach(argumentsOf(alias, slots), ([name, implied]) => {
        // A number is only a default: `--wait --wait-seconds 60`.
        if (given.has(name) && (typeof implied === "number" || implied === true)) return Effect.void
        if (given.has(name)) return usageError(syntax.name, `--${name} was given twice`)
        positionals = positionals.filter((each) => each !== name)
        return Effect.map(valuesOf(implied, repo), (values) => void given.set(name, [...values, ...more]))
      })

    for (const alias of aliases) given.delete(alias.flagNames.at(-1) ?? "")
    for (const alias of aliases) {
      const flag = flagOf(alias)
      if (flag === undefined && alias.templates.length === 0) yield* apply(alias, {})
      const typed = flag && line.given.get(flag.name)
      if (flag === undefined || typed === undefined) continue
      const slots = flag.value === undefined ? {} : fillSlots(alias, typed.slice(0, 1))
      if (flag.value !== undefined && typed.includes(""))
        return yield* usageError(syntax.name, `${dashed(flag.name)} needs a value`)
      yield* slots
        ? apply(alias, slots, flag.value === undefined ? [] : typed.slice(1))
        : usageError(syntax.name, `${dashed(flag.name)} takes ${flag.value}`)
    }

    // Revisions stand where the paths would begin: after the pattern, in `grep PATTERN REV PATH`.
    const beforePaths = Arr.takeWhile(positionals, (name) => !name.startsWith("path"))
    const start = beforePaths.filter((name) => !given.has(name)).length
    for (const alias of aliases.filter(({ flagNames, templates }) => flagNames.length === 0 && templates.length > 0)) {
      const leading = words.slice(start, start + alias.templates.length)
      const slots = leading.length === alias.templates.length ? fillSlots(alias, leading) : undefined
      if (slots === undefined || argumentsOf(alias, slots).some(([name]) => given.has(name))) continue
      if (!(yield* Effect.every(leading, namesRevision))) continue
      const more = repeats(alias, route.command) ? yield* Effect.takeWhile(words.slice(start + 1), namesRevision) : []
      yield* apply(alias, slots, more)
      words = words.toSpliced(start, leading.length + more.length)
      break
    }

    // Read as a path, a revision would answer another question.
    const [word] = words
    const revisionFlags = REVISION_FLAGS.filter((name) => syntax.flags.some((flag) => flag.name === name))
    const expectsPath = route.command.takesRevisions && revisionFlags.length > 0 && positionals[0]?.startsWith("path")
    if (expectsPath && word !== undefined && (yield* namesRevision(word))) {
      const flags = revisionFlags.map(dashed).join(" or ")
      return yield* invalid(`${word} is a revision; give it with ${flags}, or write ./${word} for a path.`)
    }
    return yield* bindWords({ ...syntax, flags: route.command.flags(), positionals }, { ...line, given, words })
  }).pipe(
    Effect.scoped,
    // The command opens the repository again, and says then what there is to say of it.
    Feedback.onNotice(() => Effect.void),
    withCommandLog(line.given),
  )
