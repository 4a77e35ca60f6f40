// What git's settings ask of a merge, a rebase or a pull. The jj backend obeys the same ones.
import * as Effect from "effect/Effect"
import { booleanSetting, isOn, type Settings, setting } from "../../git/plumbing/config.js"
import { quoted, type RepoError, repoError } from "../RepoError.js"
import type { FastForward } from "./integrate.js"

type Checked<A> = Effect.Effect<A, RepoError>

/** What `merge.ff` or `pull.ff` says. */
export const fastForwardOf = (settings: Settings, key: string): FastForward | undefined => {
  const isAllowed = booleanSetting(settings, key)
  if (isAllowed === undefined) return undefined
  return setting(settings, key) === "only" ? "only" : isAllowed ? "allow" : "never"
}

/** A write's footprint is predicted with git's default strategy, so no other can be used. */
export const requireDefaultStrategy = (settings: Settings): Checked<void> => {
  const strategy = setting(settings, "pull.twohead")?.trim() ?? "ort"
  return /^(ort|recursive)$/.test(strategy)
    ? Effect.void
    : repoError(
        "Unsupported",
        `pull.twohead asks for the merge strategy ${quoted(strategy)}, and only ort is supported; unset it and try again.`,
      )
}

/** How to merge into one branch. */
export interface MergeRules {
  readonly fastForward: FastForward
  /** Whether edits that are in the way wait in the stash. */
  readonly autoStash: boolean
  readonly verifiesSignature: boolean
  /** Refuses a merge commit that would not be made as the settings ask. */
  readonly requireSupported: Checked<void>
}

const FAST_FORWARDS = new Map<string, FastForward>([
  ["--ff", "allow"],
  ["--no-ff", "never"],
  ["--ff-only", "only"],
])

// These change neither the merged files nor whether a commit is made.
const PLAIN_OPTION =
  /^(-[nqve]|-S.*|--(no-)?(ff|edit|stat|summary|compact-summary|log|signoff|gpg-sign|verify|verify-signatures|autostash|rerere-autoupdate|quiet|verbose|progress)(=.*)?|--(ff-only|commit|no-squash|no-overwrite-ignore))$/

/** The rules, in git's order: the caller's choice, then `branch.NAME.mergeOptions`, then `merge.*`. */
export const mergeRules = (settings: Settings, branch: string | null, chosen?: FastForward): Checked<MergeRules> => {
  const key = `branch.${branch ?? "HEAD"}.mergeoptions`
  const options = (setting(settings, key) ?? "").split(/\s+/).filter((option) => option !== "")
  const isAsked = (name: string, general: string) => {
    const last = options.findLast((option) => option === `--${name}` || option === `--no-${name}`)
    return last === undefined ? isOn(settings, general) : last === `--${name}`
  }
  const refuse = (option: string) =>
    repoError("Unsupported", `${key} asks for ${quoted(option)}, which is not supported; take it out and try again.`)
  // Unlike the other options, this one changes a fast-forward too.
  if (options.includes("--squash")) return refuse("--squash")
  const other = options.find((option) => !PLAIN_OPTION.test(option))
  const own = options.flatMap((option) => FAST_FORWARDS.get(option) ?? []).at(-1)
  return Effect.succeed({
    fastForward: chosen ?? own ?? fastForwardOf(settings, "merge.ff") ?? "allow",
    autoStash: isAsked("autostash", "merge.autostash"),
    verifiesSignature: isAsked("verify-signatures", "merge.verifysignatures"),
    requireSupported: other === undefined ? requireDefaultStrategy(settings) : refuse(other),
  })
}

/** How to rebase. */
export interface RebaseRules {
  /** With `keep` a side branch stays on its own base, and with `cousins` it moves to the new one too. */
  readonly merges: "flatten" | "keep" | "cousins"
  /** Whether the other branches on the replayed commits move with them. */
  readonly updateRefs: boolean
  readonly autoStash: boolean
}

export const rebaseRules = (settings: Settings): RebaseRules => {
  const withMerges = setting(settings, "rebase.rebasemerges") === "rebase-cousins" ? "cousins" : "keep"
  return {
    merges: isOn(settings, "rebase.rebasemerges") ? withMerges : "flatten",
    updateRefs: isOn(settings, "rebase.updaterefs"),
    autoStash: booleanSetting(settings, "rebase.autostash") ?? true,
  }
}

/** The settings with some values on top. One that is undefined changes nothing. */
export const overriding = (settings: Settings, values: Readonly<Record<string, boolean | undefined>>): Settings => [
  ...settings,
  ...Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : { key, value: String(value) })),
]
