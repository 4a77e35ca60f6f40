// The rules of `git check-ref-format`, and a few more, so that no name reads as a flag, a refspec or a pattern.
import * as Effect from "effect/Effect"
import { positional } from "../process/arguments.js"
import { ArgumentRefused } from "../process/ProcessError.js"

type Rule = readonly [broken: RegExp, problem: string]

const gitRules: ReadonlyArray<Rule> = [
  [/:/, 'holds ":", which git reads as a refspec'],
  [/[*?[]/, 'holds "*", "?" or "[", which git reads as a pattern'],
  [/[^!-~\u0080-\uffff]/, "holds a space or a control character"],
  [/[~^\\]|\.\.|@\{|^@$/, 'is "@" or holds "~", "^", "\\", ".." or "@{", which git does not allow in a name'],
  [/^\/|\/\/|\/$/, "has an empty part between slashes"],
  [/(^|\/)\.|\.$|\.lock(\/|$)/, 'starts a part with ".", ends one with ".lock", or ends with "."'],
]

// A JavaScript caller's `undefined` would pass as a name.
const isValidUnder = (prefix: string, name: string): boolean =>
  typeof name === "string" && !gitRules.some(([broken]) => broken.test(prefix + name))

/** Whether `git check-ref-format --branch NAME` passes. It needs no repository and starts no process. */
export const isValidBranchName = (name: string): boolean =>
  isValidUnder("refs/heads/", name) && !/^(-|HEAD$)/.test(name)

/** Whether `git check-ref-format refs/tags/NAME` passes. It needs no repository and starts no process. */
export const isValidTagName = (name: string): boolean => isValidUnder("refs/tags/", name)

const refRules: ReadonlyArray<Rule> = [[/^\+/, 'starts with "+", which git reads as a forced update'], ...gitRules]

const shortRules: ReadonlyArray<Rule> = [
  ...refRules,
  [/^HEAD$/, "is reserved by git"],
  [/^refs\//, 'starts with "refs/"; give the short name, such as "main"'],
]

const checked =
  (label: string, rules: ReadonlyArray<Rule>) =>
  (value: string): Effect.Effect<string, ArgumentRefused> => {
    const problem = rules.find(([broken]) => broken.test(value))?.[1]
    return Effect.tap(positional(label, value), () =>
      problem === undefined ? Effect.void : new ArgumentRefused({ label, value, problem }),
    )
  }

/** Passes a branch's short name. */
export const branchName = checked("branch name", shortRules)

/** Passes a tag's short name. */
export const tagName = checked("tag name", shortRules)

/** Passes a remote's name. */
export const remoteName = checked("remote name", refRules)

/** Passes the name of one ref, short or full, such as `refs/pull/7/head`. */
export const refName = checked("ref", refRules)

/** Passes a ref's full name. */
export const fullRef = (value: string): Effect.Effect<string, ArgumentRefused> =>
  value.startsWith("refs/")
    ? refName(value)
    : new ArgumentRefused({ label: "ref", value, problem: 'does not start with "refs/"' })
