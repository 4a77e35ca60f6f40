import * as Effect from "effect/Effect"
import { positional } from "../../process/arguments.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import type { Commands, ProcessEffect } from "../command.js"
import { type ConfigEntry, configEntries } from "../plumbing/config.js"
import { argv, type Done, type WriteContext, write } from "../write.js"

/** The configuration as written, with any secrets that it holds. */
export interface ConfigReads {
  /** The value in effect, or null when the key is not set. */
  readonly getConfig: (key: string) => ProcessEffect<string | null>
  /** Every setting, in the order that git reads them: the last of a key wins. */
  readonly listConfig: ProcessEffect<ReadonlyArray<ConfigEntry>>
}

export const configReads = (git: Commands): ConfigReads => ({
  getConfig: (key) =>
    Effect.gen(function* () {
      const args = ["config", "-z", "--get", yield* positional("config key", key)]
      const { exitCode, stdout, stderr } = yield* git.run({ args, okExitCodes: [0, 1] })
      if (exitCode === 0) return stdout.slice(0, -1)
      // A malformed key exits as an unset one does.
      if (!/^error: /m.test(stderr)) return null
      return yield* new ArgumentRefused({ label: "config key", value: key, problem: "is not of the form section.name" })
    }),
  listConfig: configEntries(git),
})

/** The repository's own settings. */
export interface ConfigWrites {
  /** Makes `value` the key's only value or, with `add`, one more. */
  readonly setConfig: (key: string, value: string, options?: { readonly add?: boolean | undefined }) => Done
  /** Removes every value of a key, if it has any. */
  readonly unsetConfig: (key: string) => Done
}

const NO_SUCH_KEY = 5

export const configWrites = ({ git }: WriteContext): ConfigWrites => ({
  setConfig: (key, value, { add } = {}) =>
    write(git, argv("config", "--local", add ? "--add" : "--replace-all", "--", positional("setting", key), value)),
  unsetConfig: (key) =>
    write(git, argv("config", "--local", "--unset-all", positional("setting", key)), { okExitCodes: [0, NO_SUCH_KEY] }),
})
