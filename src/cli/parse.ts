// A command's flags as the `Options` and `Args` of @effect/cli, which parses a line into their typed values.

import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as CommandDescriptor from "@effect/cli/CommandDescriptor"
import * as Options from "@effect/cli/Options"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import { Terminal } from "@effect/platform/Terminal"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Record from "effect/Record"
import { findChoice } from "../operations/decode.js"
import { invalid, type OperationError } from "../operations/OperationError.js"
import { flagArgv, type Line, respell, type Syntax, unquote, usageError } from "./argv.js"
import { dashed, type Flag, isRepeatable, kebab, type Values } from "./Subcommand.js"
import { write } from "./terminal.js"

const optionTypes = { boolean: Options.boolean, integer: Options.integer, float: Options.float, text: Options.text }
const argTypes = { boolean: Args.boolean, integer: Args.integer, float: Args.float, text: Args.text }

export const optionsOf = (flag: Flag): Options.Options<unknown> => {
  const { type, choices, aliases = [], placeholder = type, description, required } = flag
  const name = kebab(flag.name)
  const primitive: Options.Options<unknown> = choices ? Options.choice(name, choices) : optionTypes[type](name)
  const single = aliases
    .reduce((options, alias) => Options.withAlias(options, kebab(alias)), primitive)
    .pipe(Options.withPseudoName(placeholder), Options.withDescription(description))
  // An absent switch is not `false`, which to an edit would be a change.
  if (type === "boolean") return Options.map(single, (isOn) => isOn || undefined)
  const all = isRepeatable(flag) ? Options.atLeast(single, required ? 1 : 0) : single
  return required ? all : Options.withDefault(all, undefined)
}

export const argsOf = ({ type, choices = [], placeholder: name, isList, required }: Flag): Args.Args<unknown> => {
  const pairs = choices.map((choice): [string, string] => [choice, choice])
  const single: Args.Args<unknown> = Arr.isNonEmptyArray(pairs)
    ? Args.choice(pairs, { name })
    : argTypes[type]({ name })
  const all = isList ? Args.atLeast(single, required ? 1 : 0) : single
  return required ? all : Args.withDefault(all, undefined)
}

// `readLine` has refused every unknown flag, so there is no spelling to correct.
export const config = CliConfig.make({ isCaseSensitive: true, autoCorrectLimit: Infinity, showBuiltIns: false })

// No command prompts. Node's own Terminal would open stdin, which belongs to `-F -` and to the MCP protocol.
const noPrompts = Effect.dieMessage("vcs does not prompt")
const terminal: Terminal = {
  columns: noPrompts,
  rows: noPrompts,
  isTTY: Effect.succeed(false),
  readInput: noPrompts,
  readLine: noPrompts,
  display: write,
}

// The library takes quadratic time over a list. It gets this many items, and the rest are appended as they are.
const LIST_HEAD = 500

/** The flags that this line's words go to. One that was given by its name takes none, unless it is a list. */
export const openPositionals = ({ flags, positionals }: Syntax, given: Line["given"]): ReadonlyArray<Flag> =>
  positionals.flatMap((name) => flags.filter((flag) => flag.name === name && (flag.isList || !given.has(name))))

/** Whether a line starts with what follows an optional number, as `pr merge squash` does. */
const leavesOutNumber = ([first, second]: ReadonlyArray<Flag>, [word, next]: ReadonlyArray<string>): boolean =>
  first?.name === "number" &&
  !first.required &&
  second?.required === true &&
  next === undefined &&
  !/^\s*(?:[#!]?\d*|https?:\S+)\s*$/.test(word ?? "none")

// The library's errors do not say which flag a value was for, so it is asked about each flag alone.
const findProblem = (flag: Flag, called: string, typed: ReadonlyArray<string> | undefined) => {
  const argv = flagArgv(flag, typed?.slice(0, LIST_HEAD))
  const choices = flag.choices && `one of ${flag.choices.join(", ")}`
  const problem =
    argv.length === 0
      ? `${called} is required${choices ? `, as ${choices}` : ""}`
      : `${called} must be ${choices ?? (flag.type === "integer" ? "a whole number" : "a number")}`
  return Effect.as(Effect.flip(Options.processCommandLine(optionsOf(flag), argv, config)), problem)
}

/** A list takes every word, so a choice that follows one, as in `PATH... SIDE`, is given the last word beforehand. */
const withTrailingChoice = (syntax: Syntax, line: Line): readonly [Syntax, Line] => {
  const [list, last] = syntax.positionals.slice(-2).map((name) => syntax.flags.find((flag) => flag.name === name))
  if (!list?.isList || last?.choices === undefined) return [syntax, line]
  const rest = { ...syntax, positionals: syntax.positionals.slice(0, -1) }
  const from = line.literals.length > 0 ? "literals" : "words"
  const choice = line.given.has(last.name) ? undefined : findChoice(last.choices, line[from].at(-1) ?? "")
  if (choice === undefined) return [rest, line]
  return [rest, { ...line, [from]: line[from].slice(0, -1), given: new Map(line.given).set(last.name, [choice]) }]
}

/** The typed values of a line that has no aliases left in it. */
export const parseLine = (declared: Syntax, typed: Line): Effect.Effect<Values, OperationError, FileSystem> =>
  Effect.gen(function* () {
    const [syntax, line] = withTrailingChoice(declared, typed)
    const { name, positionals } = syntax
    const { given } = line
    const words = [...line.words, ...line.literals]
    const flags = syntax.flags.map((flag) =>
      given.has(`${flag.name}_file`) || (flag.isList && given.has(flag.name)) ? { ...flag, required: false } : flag,
    )
    const named = flags.filter((flag) => given.has(flag.name) || !positionals.includes(flag.name))
    const slots = openPositionals({ ...syntax, flags }, given)
    const open = leavesOutNumber(slots, words) ? slots.slice(1) : slots
    if (open.slice(line.words.length, words.length).some(({ role }) => role === "revision")) {
      return yield* invalid(`A word after -- is a path, but \`${name}\` takes a revision; \`vcs restore\` takes paths.`)
    }

    const { descriptor } = Command.make(name, {
      options: Record.fromIterableWith(named, (flag) => [flag.name, optionsOf(flag)]),
      args: Record.fromIterableWith(open, (flag) => [flag.name, argsOf(flag)]),
    })
    const argv = [
      name,
      ...named.flatMap((flag) => flagArgv(flag, given.get(flag.name)?.slice(0, LIST_HEAD))),
      "--",
      ...words.slice(0, LIST_HEAD).map((word, index) => respell(open[index], word)[0] ?? word),
    ]
    const parsed = yield* Effect.catchAll(CommandDescriptor.parse(descriptor, argv, config), () =>
      Effect.firstSuccessOf([
        ...open.map((flag, index) => findProblem(flag, flag.placeholder ?? flag.name, words.slice(index, index + 1))),
        ...named.map((flag) => findProblem(flag, dashed(flag.name), given.get(flag.name))),
        Effect.succeed("The arguments cannot be read"),
      ]).pipe(
        Effect.orDie,
        Effect.flatMap((problem) => usageError(name, problem)),
      ),
    )
    if (parsed._tag === "BuiltIn") return yield* Effect.dieMessage("A built-in option reached the parser")
    const [extra] = parsed.leftover.map(unquote)
    if (extra !== undefined) return yield* usageError(name, `The argument ${JSON.stringify(extra)} is one too many`)

    const { options, args } = parsed.value
    const itemsOf = (value: unknown, rest: ReadonlyArray<string> = []) =>
      value === undefined ? [] : [...Arr.ensure(value).map(unquote), ...rest]
    return Record.filterMap(
      Record.fromIterableBy(flags, (flag) => flag.name),
      ({ name, isList, joinedBy }) => {
        const items = [
          ...itemsOf(options[name], given.get(name)?.slice(LIST_HEAD)),
          ...itemsOf(args[name], isList ? words.slice(LIST_HEAD) : []),
        ]
        return Option.map(Arr.head(items), (first) => (isList ? items : joinedBy ? items.join(joinedBy) : first))
      },
    )
  }).pipe(Effect.provideService(Terminal, terminal), Effect.provide(Path.layer))
