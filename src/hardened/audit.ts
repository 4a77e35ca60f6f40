// Lists what the profile holds against a repository, without running anything that it names.
import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import { everyHook, vetoes } from "./commands.js"
import { localDestinations } from "./destinations.js"
import { type Finding, printable, type Setting, safeValue } from "./findings.js"
import { pendingProgram } from "./git.js"
import { classifyHooks } from "./hookPlan.js"
import { findWorkspace, gitStore, makeJjScanner, shippedConfig } from "./jjScan.js"
import { submodules } from "./nested.js"
import { placeOf } from "./permit.js"
import { everyKind, type Kind, type Rule } from "./policy.js"
import type { Profile } from "./profile.js"

const ofSetting = (breach: Setting & { readonly rule: Pick<Rule, "refuse" | "affects"> }): Finding => ({
  setting: printable(breach.key),
  value: safeValue(breach),
  action: breach.rule.refuse === undefined ? "override" : "refuse",
  kinds: breach.rule.refuse ?? breach.rule.affects ?? everyKind,
})

const ofFile = (path: string, action: Finding["action"], kinds: ReadonlyArray<Kind>): Finding => ({
  setting: printable(path),
  value: null,
  action,
  kinds,
})

export const auditDirectory = (profile: Profile, cwd: string): Effect.Effect<ReadonlyArray<Finding>, ProcessError> =>
  Effect.gen(function* () {
    const findings: Array<Finding> = []
    const auditGit = (options: ReadonlyArray<string>) =>
      Effect.gen(function* () {
        const place = placeOf(profile, { cwd, options, env: {} })
        const verdict = yield* profile.verdict(place)
        const { choice, skipped } = yield* classifyHooks(profile, verdict, everyHook)
        for (const { breaches } of [verdict, ...(yield* submodules(profile, place, verdict))]) {
          findings.push(...breaches.filter(({ rule }) => !(choice === "run" && rule.hooks)).map(ofSetting))
        }
        for (const { source, event } of skipped.filter(({ kind }) => kind === "file")) {
          const action = choice === undefined && vetoes.includes(event) ? "refuse" : "override"
          findings.push(ofFile(source, action, ["stage", "checkout", "merge", "commit", "fetch", "push"]))
        }
        for (const { hazard, ...setting } of yield* localDestinations(profile, place, verdict)) {
          // A branch that follows a local one has the repository itself for its remote.
          if (hazard === undefined || setting.value === ".") continue
          findings.push(ofSetting({ ...setting, rule: { refuse: ["push"] } }))
        }
        const steps = yield* pendingProgram(profile, verdict)
        if (steps !== undefined) findings.push(ofFile(steps, "refuse", ["merge"]))
      })

    const workspace = yield* findWorkspace(profile, cwd)
    // A git repository inside a jj workspace is a repository of its own.
    const { layout } = yield* profile.verdict(placeOf(profile, { cwd, options: [], env: {} }))
    if (workspace === null || (layout?.workTree ?? layout?.gitDir ?? "").length > workspace.root.length) {
      yield* auditGit([])
      return findings
    }
    const shipped = shippedConfig(profile, workspace)
    if (shipped !== undefined) findings.push(ofFile(shipped, "refuse", everyKind))
    else findings.push(...(yield* makeJjScanner(profile)(cwd, workspace, undefined)).breaches.map(ofSetting))
    yield* auditGit([`--git-dir=${yield* gitStore(profile, workspace)}`])
    return findings
  })
