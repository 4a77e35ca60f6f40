import * as Effect from "effect/Effect"
import type { ProcessEffect } from "../git/command.js"
import { positional } from "../process/arguments.js"
import { orElseOnExit } from "../process/retry.js"
import type { Commands } from "./command.js"
import { toToml } from "./quote.js"

/** Which file a setting is kept in. Default: the repository's, which lives under the user's config directory. */
export interface ScopeOptions {
  readonly scope?: "user" | "repo" | "workspace" | undefined
}

/** A value that a setting can be given. */
export type ConfigValue = string | number | boolean | ReadonlyArray<string>

/** jj's settings. */
export interface Config {
  /** A string as it is, any other value as TOML, or null when the setting has none. */
  readonly get: (key: string) => ProcessEffect<string | null>
  readonly set: (key: string, value: ConfigValue, options?: ScopeOptions) => ProcessEffect<void>
  readonly unset: (key: string, options?: ScopeOptions) => ProcessEffect<void>
  readonly path: (options?: ScopeOptions) => ProcessEffect<string>
}

const withoutNewline = (stdout: string): string => stdout.replace(/\n$/, "")

export const config = (jj: Commands): Config => ({
  get: (key) =>
    jj.query(["config", "get", positional("setting", key)]).pipe(
      Effect.map(({ stdout }) => withoutNewline(stdout)),
      orElseOnExit(/Value not found/, null),
    ),
  set: (key, value, { scope = "repo" } = {}) =>
    jj.write("config", "set", `--${scope}`, "--", positional("setting", key), toToml(value)),
  unset: (key, { scope = "repo" } = {}) => jj.write("config", "unset", `--${scope}`, positional("setting", key)),
  path: ({ scope = "repo" } = {}) =>
    Effect.map(jj.query(["config", "path", `--${scope}`]), ({ stdout }) => withoutNewline(stdout)),
})
