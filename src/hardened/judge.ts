// Applies the table of settings to a scan. Nothing here starts a process.

import { join } from "node:path"
import type { Files } from "../files/Files.js"
import { pathFrom, within } from "../files/paths.js"
import type { Environment } from "../process/Runner.js"
import { type Setting, type Trust, trusts } from "./findings.js"
import { credentialHelper, everyKind, gitPins, gitRules, type Kind, protocols, type Rule } from "./policy.js"
import { type Entry, type Layout, type Scan, UNDECODABLE } from "./scan.js"

/** A setting that is not obeyed, and the rule that says so. */
interface Breach extends Entry {
  readonly rule: Rule
}

export interface Verdict extends Scan {
  /** The user's settings, and those of the repository that are trusted or harmless, in git's order. */
  readonly obeyed: ReadonlyArray<Entry>
  readonly breaches: ReadonlyArray<Breach>
  readonly pins: ReadonlyArray<Setting>
}

export const isUsers = ({ scope }: Entry): boolean => scope === "user" || scope === "environment"

export const lastValue = (entries: ReadonlyArray<Setting>, key: string): string | undefined =>
  entries.findLast((entry) => entry.key === key)?.value

/** Whether a setting has a value that does not turn it off. */
export const isOn = (entries: ReadonlyArray<Setting>, key: string): boolean =>
  !/^(false|no|off|0)$/i.test(lastValue(entries, key) ?? "no")

// A submodule sets core.worktree too, but the `.git` there leads back. A linked worktree ignores the shared setting.
const isOwnWorkTree = (fs: Files, { gitDir, workTree }: Layout, value: string): boolean => {
  const tree = workTree ?? fs.resolved(pathFrom(gitDir, value))
  const dotGit = join(tree, ".git")
  const pointer = fs.probe(dotGit)?.isFile()
    ? /^gitdir: (.*[^\r\n])/s.exec(fs.readFileSync(dotGit, "utf8"))?.[1]
    : ".git"
  return pointer !== undefined && fs.resolved(pathFrom(tree, pointer)) === gitDir
}

export const judge = (fs: Files, scan: Scan, trust: Trust): Verdict => {
  const users = scan.entries.filter(isUsers)
  const obeyed: Array<Entry> = []
  const breaches: Array<Breach> = []
  for (const entry of scan.entries) {
    const { key, value } = entry
    const rule = gitRules.find((candidate) => candidate.key.test(key))
    const passes =
      rule === undefined ||
      rule.harmless?.test(value) ||
      trusts(trust, entry) ||
      (!rule.anyScope && users.some((own) => own.key === key && own.value === value)) ||
      (key === "core.worktree" && scan.layout !== null && isOwnWorkTree(fs, scan.layout, value))
    if (passes) {
      if (entry.scope !== "latent") obeyed.push(entry)
    } else if (!breaches.some((breach) => breach.key === key && breach.value === value)) {
      // An override would name another key than the one that git sees.
      breaches.push({ ...entry, rule: key.includes(UNDECODABLE) ? { key: rule.key, refuse: everyKind } : rule })
    }
  }
  // Where git would check or push the submodules, the check stays: it only reads their refs.
  const last = scan.entries.findLast(({ key }) => key === "push.recursesubmodules" || key === "submodule.recurse")
  const kept = last !== undefined && isOn([last], last.key) ? { "push.recursesubmodules": "check" } : {}
  const pins = Object.entries({ ...gitPins, ...kept }).map(([key, value]) => ({
    key,
    value: obeyed.findLast((entry) => entry.key === key && trusts(trust, entry))?.value ?? value,
  }))
  return { ...scan, obeyed, breaches, pins }
}

export const overlaps = (a: ReadonlyArray<Kind> | undefined, b: ReadonlyArray<Kind>): boolean =>
  a?.some((kind) => b.includes(kind)) ?? false

/** A setting on its way to git. Its value may be a secret. */
export interface Passed {
  readonly key: string
  readonly value: Environment[string]
}

/** The settings that take the place of the breaches. `passed` is what the command's environment sets already. */
export const overrides = (
  breaches: ReadonlyArray<Breach>,
  obeyed: ReadonlyArray<Entry>,
  passed: ReadonlyArray<Passed>,
): ReadonlyArray<Passed> => {
  const own = [...obeyed.filter(({ scope }) => scope !== "environment"), ...passed]
  const single = breaches.flatMap(({ key, rule: { override, sibling, anyScope } }): ReadonlyArray<Passed> => {
    if (credentialHelper.test(key)) return []
    const kept = anyScope ? undefined : own.findLast((entry) => entry.key === key)
    if (kept !== undefined) return override === undefined ? [] : [kept]
    return [
      ...(override === undefined ? [] : [{ key, value: override }]),
      ...(sibling === undefined ? [] : [{ key: key.replace(/[^.]*$/, sibling[0]), value: sibling[1] }]),
    ]
  })
  // Helpers add up, and only an empty one clears those before it.
  return breaches.some(({ key }) => credentialHelper.test(key))
    ? [...single, { key: "credential.helper", value: "" }, ...own.filter(({ key }) => credentialHelper.test(key))]
    : single
}

/** The protocols that the user allows: the list in their environment, or else what their settings come to. */
export const allowedProtocols = (
  { entries }: Verdict,
  trust: Trust,
  listed: string | undefined,
): ReadonlyArray<string> => {
  if (listed !== undefined) return listed.split(":")
  const own = entries.filter((entry) => isUsers(entry) || trusts(trust, entry))
  const named = own.flatMap(({ key }) => /^protocol\.([\w+.-]+)\.allow$/.exec(key)?.[1] ?? [])
  return [...new Set([...protocols, ...named])].filter(
    (name) => (lastValue(own, `protocol.${name}.allow`) ?? lastValue(own, "protocol.allow"))?.toLowerCase() !== "never",
  )
}

/** Whether a checkout in `workTree` can replace the file, as it can in a repository among tracked files. */
export const isCheckedOut = (fs: Files, workTree: string, file: string): boolean =>
  within(workTree, fs.resolved(file))?.split("/").includes(".git") === false
