// Reading settings. A list of them is read once, and then asked many questions.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../command.js"
import { records, requireParsed } from "../output.js"

/** One setting. */
export interface ConfigEntry {
  /** `system`, `global`, `local`, `worktree` or `command`. */
  readonly scope: string
  /** Its section and its last part are in lower case. */
  readonly key: string
  /** Null for a key without `=`, which means true. */
  readonly value: string | null
}

type Entries = ProcessEffect<ReadonlyArray<ConfigEntry>>

const parseSetting = (row: string): Omit<ConfigEntry, "scope"> => {
  const [key = "", ...lines] = row.split("\n")
  return { key, value: lines.length === 0 ? null : lines.join("\n") }
}

const listEntries = (git: Plumbing, source: ReadonlyArray<string>, stdin?: Uint8Array): Entries =>
  Effect.flatMap(git.run({ args: ["config", ...source, "--list", "--show-scope", "-z"], stdin }), ({ stdout }) => {
    const fields = records(stdout)
    const entries = fields.flatMap((row, at) =>
      at % 2 === 0 ? [] : { scope: fields[at - 1] ?? "", ...parseSetting(row) },
    )
    return requireParsed("config", fields.length % 2 === 0 ? entries : null)
  })

/** Whether a boolean setting is on, in any of git's spellings of true. */
export const isEnabled = (git: Plumbing, key: string, byDefault = false): ProcessEffect<boolean> =>
  Effect.map(git.run({ args: ["config", "--type=bool", "--get", key], okExitCodes: [0, 1] }), ({ stdout }) =>
    stdout === "" ? byDefault : stdout === "true\n",
  )

/** Lists the settings, or those of the file that `source` picks. */
export const configEntries = (git: Plumbing, ...source: ReadonlyArray<string>): Entries => listEntries(git, source)

/** The settings in a config file's bytes. */
export const parseConfig = (git: Plumbing, bytes: Uint8Array): Entries =>
  listEntries(git, ["--file", "-", "--no-includes"], bytes)

/** git's settings, in the order that it reads them. */
export type Settings = ReadonlyArray<Omit<ConfigEntry, "scope">>

/** The value in effect, for a key whose section and last part are in lower case. */
export const setting = (settings: Settings, key: string): string | undefined =>
  settings.findLast((entry) => entry.key === key)?.value ?? undefined

/** Whether the last entry of any of these keys is there, and is none of git's spellings of false. */
export const isOn = (settings: Settings, ...keys: ReadonlyArray<string>): boolean => {
  const last = settings.findLast(({ key }) => keys.includes(key))
  return last !== undefined && !/^(no|false|off|0|)$/i.test(last.value ?? "true")
}

/** The settings whose keys, in lower case, match an extended expression. */
export const settingsMatching = (git: Plumbing, keys: string): ProcessEffect<Settings> =>
  Effect.map(git.run({ args: ["config", "-z", "--get-regexp", keys], okExitCodes: [0, 1] }), ({ stdout }) =>
    records(stdout).map(parseSetting),
  )

/** Whether a boolean setting is on, or undefined if it is not set. */
export const booleanSetting = (settings: Settings, key: string): boolean | undefined =>
  settings.some((entry) => entry.key === key) ? isOn(settings, key) : undefined
