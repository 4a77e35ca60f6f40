// The flags that choose settings, for `vcs` and for `vcs-mcp`.
import { isAbsolute, resolve } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Option from "effect/Option"
import { platforms } from "../operations/arguments.js"
import { invalid, OperationError } from "../operations/OperationError.js"
import { readChoice, readNumber, type Settings, transports, trustedSetting } from "../operations/settings.js"
import { hookChoices } from "../operations/trust/approvals.js"
import { gitVariables } from "./gitVariables.js"
import type { Flag, FlagValues } from "./Subcommand.js"
import { Process } from "./terminal.js"

export const helpFlag: Flag = { name: "help", aliases: ["h"], description: "Show this help" }
export const versionFlag: Flag = { name: "version", description: "Show the version" }
const directoryFlag: Flag = { name: "directory", aliases: ["C"], value: "DIR", description: "Run in this directory" }

const sessionFlags = (defaults: { readonly timeout: string; readonly budget: string }): ReadonlyArray<Flag> => [
  { name: "forge", value: "KIND", choices: platforms, description: "The platform of a self-hosted remote" },
  { name: "transport", value: "KIND", choices: transports, description: "How the forge is reached. Default: http" },
  { name: "timeout", value: "SECONDS", description: `The deadline of a call. Default: ${defaults.timeout}` },
  { name: "output-budget", value: "BYTES", description: `The most bytes in an answer. Default: ${defaults.budget}` },
  {
    name: "trust-config",
    value: "KEY=VALUE",
    repeats: true,
    description: "Let this setting past the hardened profile",
  },
  { name: "log-commands", description: "Log each command and request on stderr, without secrets" },
  helpFlag,
]

/** The flags of every subcommand of `vcs`. */
export const globalFlags: ReadonlyArray<Flag> = [
  directoryFlag,
  { name: "json", description: "Print what the MCP tool answers" },
  { name: "no-pager", description: "Do not page long output" },
  { name: "hardened", description: "Distrust the repository's own settings and hooks" },
  { name: "trust-repo", description: "Trust them in spite of --hardened" },
  ...sessionFlags({ timeout: "none", budget: "none" }),
]

export const serverFlags: ReadonlyArray<Flag> = [
  {
    name: "repo",
    aliases: ["C"],
    value: "PATH",
    repeats: true,
    description: "A repository to serve. Default: the current directory",
  },
  { name: "allow-write", description: "Enable every write" },
  { name: "allow-tools", value: "A,B", repeats: true, description: "Enable the named writes" },
  { name: "allow-repos", value: "GLOB,…", repeats: true, description: "Forge repositories that writes may reach" },
  { name: "toolsets", value: "A,B", repeats: true, description: "Offer only these groups of tools, such as core" },
  {
    name: "hooks",
    value: "CHOICE",
    choices: hookChoices,
    description: "Whether hooks run. Default: as in `vcs trust`",
  },
  { name: "trust-repo", description: "Turn the hardened profile off" },
  ...sessionFlags({ timeout: "120; 0 for none", budget: "50000; 0 for none" }),
  versionFlag,
]

export const firstValue = (given: FlagValues, name: string): string | undefined => given.get(name)?.[0]

const commaList = (given: FlagValues, name: string): ReadonlyArray<string> | undefined =>
  given.get(name)?.flatMap((value) =>
    value
      .split(",")
      .map((item) => item.trim())
      .filter(Boolean),
  )

export const numberValue = (given: FlagValues, name: string) => readNumber(`--${name}`, firstValue(given, name))

export const choiceValue = <A extends string>(given: FlagValues, name: string, choices: ReadonlyArray<A>) =>
  readChoice(`--${name}`, firstValue(given, name), choices)

const trusted = (entry: string) =>
  Effect.mapError(trustedSetting(entry), () => invalid("--trust-config takes KEY=VALUE, such as core.sshCommand=ssh."))

export const serverSettings = (given: FlagValues): Effect.Effect<Settings, OperationError> =>
  Effect.gen(function* () {
    const outputBudget = yield* numberValue(given, "output-budget")
    return {
      repo: firstValue(given, "repo"),
      otherRepos: given.get("repo")?.slice(1),
      forge: yield* choiceValue(given, "forge", platforms),
      transport: yield* choiceValue(given, "transport", transports),
      timeoutSeconds: yield* numberValue(given, "timeout"),
      outputBudget: outputBudget && Math.ceil(outputBudget),
      trustConfig: yield* Effect.forEach(given.get("trust-config") ?? [], trusted),
      hooks: yield* choiceValue(given, "hooks", hookChoices),
      trustRepo: given.has("trust-repo"),
      allowWrite: given.has("allow-write"),
      allowTools: commaList(given, "allow-tools"),
      allowRepos: commaList(given, "allow-repos"),
      toolsets: commaList(given, "toolsets"),
    }
  })

// A checkout can remove the directory that the shell is in.
const directory = (given: FlagValues) =>
  Effect.tryMap(Process, {
    try: ({ cwd }) => {
      const typed = firstValue(given, "directory") ?? "."
      return isAbsolute(typed) ? resolve(typed) : resolve(cwd(), typed)
    },
    catch: () =>
      new OperationError({ reason: "NotFound", message: "The current directory no longer exists; change to another." }),
  })

/** A person at a terminal needs no gate, no deadline and no budget. */
export const commandSettings = (given: FlagValues): Effect.Effect<Settings, OperationError, FileSystem> =>
  Effect.gen(function* () {
    const { timeoutSeconds = 0, outputBudget = 0, ...settings } = yield* serverSettings(given)
    return {
      ...settings,
      repo: yield* directory(given),
      ...(yield* gitVariables(firstValue(given, "directory"))),
      timeoutSeconds,
      outputBudget,
      allowWrite: true,
      // Whoever passes --hardened has chosen.
      hooks: "skip",
      allowRepos: ["*"],
      trustRepo: given.has("trust-repo") || !(given.has("hardened") || given.has("trust-config")),
    }
  })

export const withCommandLog =
  (given: FlagValues) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
    effect.pipe(
      Logger.withMinimumLogLevel(given.has("log-commands") ? LogLevel.Debug : LogLevel.Info),
      // At Debug, Effect also logs each fiber that fails, even one whose failure is then handled.
      Effect.withUnhandledErrorLogLevel(Option.none()),
    )
