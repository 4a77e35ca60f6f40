import type * as Duration from "effect/Duration"
import type * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { byName } from "./platform.js"

/** What stands where a secret was. */
export const REDACTED = "<redacted>"

/**
 * Removes the credentials from every URL in a text. An ssh URL keeps its user name, which is part of the address;
 * over HTTP the user name is often the token itself.
 */
export const withoutCredentials = (text: string): string =>
  text
    .replace(/(ssh)?:\/\/([^\s/]{1,4096})@/gi, (_, ssh: string | undefined, userInfo: string) =>
      ssh === undefined ? "://" : `${ssh}://${userInfo.split(":")[0]}@`,
    )
    .replace(/([?&]\w{0,20}(?:token|password|secret)=)[^\s&'"]+/gi, `$1${REDACTED}`)

/** Changes to an environment. `undefined` removes a variable; a `Redacted` value is kept out of every error. */
export type Environment = Readonly<Record<string, string | Redacted.Redacted | undefined>>

/** One run of a program, as data. */
export interface Invocation {
  /** The program's bare name, found through the environment's PATH. */
  readonly program: string
  readonly args: ReadonlyArray<string>
  readonly cwd?: string | undefined
  readonly env?: Environment | undefined
  /** Written to the program, after which its stdin is closed. */
  readonly stdin?: string | Uint8Array | undefined
  /** Overrides the runner's deadline. */
  readonly timeout?: Duration.DurationInput | undefined
  /** Overrides the runner's cap on collected stdout. */
  readonly maxOutputBytes?: number | undefined
  /** Exit codes that are answers rather than failures. Default: 0 alone. */
  readonly okExitCodes?: ReadonlyArray<number> | "any" | undefined
  /** Receives each line of stderr as it arrives; a carriage return ends a line too. */
  readonly onStderr?: ((line: string) => Effect.Effect<void>) | undefined
}

const takesValue = /^(-[cCR]|--(config|git-dir|work-tree|repository|at-op|at-operation|color))$/

/** The index of the subcommand among the arguments, past the program's own options; -1 when there is none. */
export const subcommandIndex = (args: ReadonlyArray<string>): number =>
  args.findIndex((arg, index) => !arg.startsWith("-") && !takesValue.test(args[index - 1] ?? ""))

/** The program and its subcommand, which is all of a command that errors and spans show. */
export const commandName = ({ program, args }: Invocation): string => {
  const subcommand = args[subcommandIndex(args)]
  return subcommand !== undefined && /^[\w-]+$/.test(subcommand) ? `${program} ${subcommand}` : program
}

/** The whole command on one line, for the command log. */
export const commandLine = (invocation: Invocation): string =>
  [invocation.program, ...invocation.args]
    .map((word) => scrub(invocation, word))
    .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word)))
    .join(" ")

/** Removes the invocation's secrets, and credentials in URLs, from a text. */
export const scrub = ({ env = {} }: Invocation, text: string): string =>
  Object.values(env)
    .flatMap((value) => (typeof value === "object" && Redacted.value(value) !== "" ? [Redacted.value(value)] : []))
    .reduce((rest, secret) => rest.replaceAll(secret, REDACTED), withoutCredentials(text))

/** Applies changes to an environment. */
export const mergeEnvironment = (base: Environment, changes: Environment = {}): Record<string, string> => {
  const merged: Record<string, string> = {}
  for (const [name, value] of Object.entries({ ...byName(base), ...byName(changes) })) {
    if (value !== undefined) merged[name] = typeof value === "string" ? value : Redacted.value(value)
  }
  return merged
}
