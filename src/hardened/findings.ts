// What the profile holds against a repository, and how it says so.
import type { NonEmptyReadonlyArray } from "effect/Array"
import { withoutCredentials } from "../process/invocation.js"
import { Untrusted } from "../process/ProcessError.js"
import type { Kind } from "./policy.js"

export interface Setting {
  readonly key: string
  readonly value: string
}

/** Whether a repository's hooks, and the user's global ones, run. */
export type HookChoice = "run" | "skip"

/** What the operator lets past the profile. */
export interface Trust {
  /** Settings that are obeyed when both key and value match. A key's section and name may be in any case. */
  readonly config?: ReadonlyArray<{ readonly key: string; readonly value: string }> | undefined
  /** With "run", hooks run and the rest of the profile stays on. Default: "skip". */
  readonly hooks?: HookChoice | undefined
}

/** Something in a repository that the profile does not obey. */
export interface Finding {
  /** A key, or the path of a file. */
  readonly setting: string
  /** Null for a file, and for a value that is long or may hold a secret. */
  readonly value: string | null
  /** With "refuse", commands of other kinds still run, without the setting. */
  readonly action: "override" | "refuse"
  readonly kinds: ReadonlyArray<Kind>
}

/** A key as git lists it: the section and the name in lower case, and the subsection as it is. */
export const canonical = (key: string): string => key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase())

export const trusts = ({ config = [] }: Trust, { key, value }: Setting): boolean =>
  config.some((trusted) => trusted.value === value && canonical(trusted.key) === canonical(key))

/** The repository's text, made fit for a message. */
export const printable = (text: string): string => withoutCredentials(text).replace(/\p{C}/gu, "?").slice(0, 200)

const maybeSecret = /passw|sshpass|token|secret|bearer|api.?key|:[^\s/]+@|\w{32}/i

/** A value, when it is safe to show whole. */
export const safeValue = ({ key, value }: Setting): string | null =>
  printable(value) !== value || maybeSecret.test(value) || (/helper$/.test(key) && /\s/.test(value)) ? null : value

/** A word as a shell reads it. */
export const shellQuoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`

export const trustFlag = (setting: Setting): string =>
  `--trust-config ${shellQuoted(`${printable(setting.key).replaceAll("=", "\\=")}=${safeValue(setting) ?? "<its value>"}`)}`

/** The notice for a command that ran without a setting. */
export const ignoredSettingNotice = (setting: Setting, consequence: string): string =>
  `The repository's ${printable(setting.key)} was left out, so ${consequence}; ${trustFlag(setting)} admits it.`

/** A refusal whose cause completes "… was not run because". */
export const refusal = (command: string, setting: string | null, cause: string, remedy: string): Untrusted =>
  new Untrusted({
    setting: setting === null ? null : printable(setting),
    message: `${command} was not run because ${cause}; ${remedy}.`,
  })

const MAX_NAMED = 6

/** Names the settings in the way together, since each new flag costs the operator a restart. */
export const settingRefusal = (
  command: string,
  settings: NonEmptyReadonlyArray<Setting>,
  owner = "the repository",
): Untrusted => {
  const named = settings.slice(0, MAX_NAMED)
  const keys = [...new Set(named.map(({ key }) => printable(key)))].join(", ")
  const more = settings.length > MAX_NAMED ? ` and ${settings.length - MAX_NAMED} more` : ""
  const those = named.length === 1 ? "that setting" : "those settings"
  return refusal(
    command,
    settings[0].key,
    `${owner} sets ${keys}${more}`,
    `if you trust ${those}, pass ${named.map(trustFlag).join(" ")}, or --trust-repo for all of them`,
  )
}

/** A refusal for something that is not a setting, and so has no narrower flag. */
export const fileRefusal = (command: string, path: string, problem: string): Untrusted =>
  refusal(command, path, `${printable(path)} ${problem}`, "if you trust it, pass --trust-repo")

export const unreadable = (detail: string): Untrusted =>
  new Untrusted({
    setting: null,
    message: `The repository's settings could not be checked (${printable(detail)}); repair them, or pass --trust-repo.`,
  })
