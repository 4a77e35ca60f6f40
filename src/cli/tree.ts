// `vcs` as a tree of @effect/cli commands, which parses a command line and calls the handler that it names.
import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as Options from "@effect/cli/Options"
import * as ValidationError from "@effect/cli/ValidationError"
import * as Path from "@effect/platform/Path"
import { Terminal } from "@effect/platform/Terminal"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import * as Schema from "effect/Schema"
import type { Failure } from "../operations/OperationError.js"
import { version } from "../version.js"
import { withCommandLog } from "./flags.js"
import type { Flag, Program, Services, Subcommand } from "./Subcommand.js"
import { write } from "./terminal.js"

const decodeValues = Schema.decodeSync(Schema.parseJson(Schema.Array(Schema.String)))

// A flag takes its values as one JSON list, which is how `toArgv` writes them. So does a switch, which an alias can turn off.
const optionOf = ({ name }: Flag): Options.Options<ReadonlyArray<string> | null> =>
  Options.text(name).pipe(Options.map(decodeValues), Options.withDefault(null))

const leaf = (name: string, subcommand: Subcommand, exitCode: Ref.Ref<number>) =>
  Command.make(name, Object.fromEntries(subcommand.flags().map((flag) => [flag.name, optionOf(flag)])), (options) => {
    const given = new Map(
      Object.entries(options).flatMap(([flag, values]) => (values === null ? [] : [[flag, values]])),
    )
    return Effect.flatMap(withCommandLog(given)(subcommand.run(given)), (code) => Ref.set(exitCode, code))
  })

// Only the branch that leads to the named command is built, since building all of them would slow every start.
const runUnder = <A>(
  parents: ReadonlyArray<string>,
  command: Command.Command<string, Services, Failure, A>,
): ((argv: ReadonlyArray<string>) => Effect.Effect<void, Failure | ValidationError.ValidationError, Environment>) => {
  const parent = parents.at(-1)
  return parent === undefined
    ? Command.run(command, { name: "vcs", version })
    : runUnder(parents.slice(0, -1), Command.withSubcommands(Command.make(parent), [command]))
}

type Environment = Services | Path.Path | Terminal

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

// `readLine` has refused every unknown flag, so there is no spelling to correct and no built-in help to lay out.
const config = CliConfig.make({ isCaseSensitive: true, autoCorrectLimit: Infinity, showBuiltIns: false })

/** Runs a subcommand under its whole name, such as `vcs pr merge`, on arguments from `toArgv`. */
export const runTree = (name: string, subcommand: Subcommand, argv: ReadonlyArray<string>): Program =>
  Effect.gen(function* () {
    const path = name.split(" ")
    const exitCode = yield* Ref.make(0)
    const run = runUnder(path.slice(0, -1), leaf(path.at(-1) ?? name, subcommand, exitCode))
    yield* run(["node", ...path, ...argv]).pipe(
      Effect.catchIf(ValidationError.isValidationError, Effect.die),
      Effect.provideService(CliConfig.CliConfig, config),
      Effect.provideService(Terminal, terminal),
      Effect.provide(Path.layer),
    )
    return yield* exitCode
  })
