// The flags and variables that choose settings, for `vcs` and for `vcs-mcp`.
import { isAbsolute, resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { within } from "../files/paths.js"
import { isStartedByGit } from "../git/inherited.js"
import { choice, flag, optional, platforms } from "../operations/arguments.js"
import { invalid, OperationError } from "../operations/OperationError.js"
import { directoriesOf, type Settings, transports, trustedSetting } from "../operations/settings.js"
import { detect } from "../repo/detect.js"
import { type Flag, flagsOf, option } from "./Subcommand.js"
import { Process } from "./terminal.js"

export const textOption = (placeholder: string, description: string, ...aliases: ReadonlyArray<string>) =>
  option(Schema.String, { placeholder, description, aliases })

export const listOption = (placeholder: string, description: string, ...aliases: ReadonlyArray<string>) =>
  option(Schema.Array(Schema.String), { placeholder, description, aliases })

const Amount = Schema.Number.pipe(Schema.filter((n) => (n >= 0 && n < Infinity) || "must be a number, 0 or more"))

export const amountOption = (placeholder: string, description: string) =>
  option(Amount, { type: "float", placeholder, description })

const sessionFields = (defaults: { readonly timeout: string; readonly budget: string }) => ({
  forge: optional(choice(platforms, "The platform of a self-hosted remote")),
  transport: optional(choice(transports, "How the forge is reached. Default: http")),
  timeout: amountOption("SECONDS", `The deadline of a call. Default: ${defaults.timeout}`),
  output_budget: amountOption("BYTES", `The most bytes in an answer. Default: ${defaults.budget}`),
  trust_config: listOption("KEY=VALUE", "Let this setting past the hardened profile"),
  log_commands: flag("Log each command and request on stderr, without secrets"),
  help: flag("Show this help"),
})

/** The flags of every subcommand of `vcs`. */
export const GlobalFlags = Schema.Struct({
  directory: textOption("DIR", "Run in this directory", "C"),
  json: flag("Print what the MCP tool answers, or a failure, as JSON"),
  no_pager: flag("Do not page long output"),
  hardened: flag("Distrust the repository's own settings and hooks"),
  trust_repo: flag("Trust them in spite of --hardened"),
  ...sessionFields({ timeout: "none", budget: "none" }),
})
export type GlobalFlags = typeof GlobalFlags.Type

export const globalFlags: ReadonlyArray<Flag> = flagsOf(GlobalFlags)

export const versionFlag: Flag = { name: "version", type: "boolean", description: "Show the version" }

/** The fields of the server's flags that `vcs explore` has too. */
export const serverSessionFields = () => sessionFields({ timeout: "120; 0 for none", budget: "50000; 0 for none" })

const trusted = (entry: string) =>
  Effect.mapError(trustedSetting(entry), () => invalid("--trust-config takes KEY=VALUE, such as core.sshCommand=ssh."))

/** The settings that the command and the server take from the same flags. */
export const sessionSettings = (flags: GlobalFlags): Effect.Effect<Settings, OperationError> =>
  Effect.map(Effect.forEach(flags.trust_config ?? [], trusted), (trustConfig) => ({
    forge: flags.forge,
    transport: flags.transport,
    timeoutSeconds: flags.timeout,
    outputBudget: flags.output_budget && Math.ceil(flags.output_budget),
    trustConfig,
  }))

/**
 * GIT_DIR and GIT_WORK_TREE are an instruction when the user sets them, and an accident when git does for a hook.
 * `named` is the directory that a flag gave, if one did.
 */
export const gitVariables = (
  named: string | undefined,
): Effect.Effect<Pick<Settings, "gitDir" | "workTree">, never, FileSystem> =>
  Effect.gen(function* () {
    const { env, cwd } = yield* Process
    // Opening a directory finds a hook's own repository.
    if ((!env.GIT_DIR && !env.GIT_WORK_TREE) || isStartedByGit(env)) return {}
    const [gitDir, workTree] = [env.GIT_DIR, env.GIT_WORK_TREE].map((path) =>
      path ? directoriesOf({ repo: path }, cwd())[0] : undefined,
    )
    // git sets GIT_EXEC_PATH for every program that it starts.
    if (named === undefined && !env.GIT_EXEC_PATH) return { gitDir, workTree }

    // Otherwise the directory decides, and the variables only explain one that has no repository of its own.
    if (workTree === undefined) return {}
    const [dir] = directoriesOf({ repo: named }, cwd())
    return within(workTree, dir) !== null && (yield* Effect.isFailure(detect(dir))) ? { gitDir, workTree } : {}
  })

/** The absolute path of a directory. It can fail, since a checkout can remove the one that the shell is in. */
export const absolute = (directory = "."): Effect.Effect<string, OperationError> =>
  Effect.tryMap(Process, {
    try: ({ cwd }) => (isAbsolute(directory) ? resolve(directory) : resolve(cwd(), directory)),
    catch: () =>
      new OperationError({ reason: "NotFound", message: "The current directory no longer exists; change to another." }),
  })

/** A person at a terminal needs no gate, no deadline and no budget. */
export const commandSettings = (flags: GlobalFlags): Effect.Effect<Settings, OperationError, FileSystem> =>
  Effect.gen(function* () {
    const { timeoutSeconds = 0, outputBudget = 0, ...settings } = yield* sessionSettings(flags)
    return {
      ...settings,
      repo: yield* absolute(flags.directory),
      ...(yield* gitVariables(flags.directory)),
      timeoutSeconds,
      outputBudget,
      allowWrite: true,
      // Whoever passes --hardened has chosen.
      hooks: "skip",
      allowRepos: ["*"],
      trustRepo: flags.trust_repo || !(flags.hardened || flags.trust_config),
    }
  })

export const withCommandLog =
  (isOn: boolean) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    effect.pipe(
      Logger.withMinimumLogLevel(isOn ? LogLevel.Debug : LogLevel.Info),
      // At Debug, Effect also logs each fiber that fails, even one whose failure is then handled.
      Effect.withUnhandledErrorLogLevel(Option.none()),
    )
