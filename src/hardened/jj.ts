// Rewrites or refuses one jj command.
import { parse, resolve } from "node:path"
import { isNonEmptyArray } from "effect/Array"
import * as Effect from "effect/Effect"
import { commandName, subcommandIndex } from "../process/invocation.js"
import type { Invocation } from "../process/Runner.js"
import { beforePaths, jjTraits } from "./commands.js"
import { fileRefusal, ignoredSettingNotice, refusal, settingRefusal } from "./findings.js"
import { hasLfsContent } from "./hooks.js"
import { findWorkspace, gitStore, type JjScanner, shippedConfig } from "./jjScan.js"
import { overlaps } from "./judge.js"
import { NO_REPOSITORY, permit } from "./permit.js"
import type { Plan, Planned, Profile } from "./profile.js"

const valueFor = (args: ReadonlyArray<string>, option: RegExp): string | undefined => {
  const at = beforePaths(args).findIndex((arg) => option.test(arg))
  return at === -1 ? undefined : args[at]?.replace(option, "") || args[at + 1]
}

export const planJj = (profile: Profile, scan: JjScanner, invocation: Invocation): Planned =>
  Effect.gen(function* () {
    const { args } = invocation
    const cwd = resolve(invocation.cwd ?? ".")
    const at = subcommandIndex(args)
    const name = args[at]
    // jj loads the config of the workspace around it even to print its version.
    if (name === undefined && args.some((arg) => /^(-[Vh]|--version|--help)$/.test(arg))) {
      return { invocation: { ...invocation, cwd: parse(cwd).root }, notices: [] }
    }
    const rest = args.slice(at + 1)
    const command = name === "git" && /^\w+$/.test(rest[0] ?? "") ? `jj git ${rest[0]}` : commandName(invocation)
    const traits = jjTraits(name ?? "", rest)
    if (traits.kinds.includes("other")) {
      const cause = "config that cannot be checked may define what it does"
      return yield* refusal(command, null, cause, "use a built-in command by its full name, or pass --trust-repo")
    }

    const enclosing = yield* findWorkspace(profile, cwd)
    const named = valueFor(args, /^(-R=?|--repository(=|$))/)
    const workspace = named === undefined ? enclosing : yield* findWorkspace(profile, resolve(cwd, named))
    for (const each of new Set([enclosing, workspace])) {
      const shipped = each === null ? undefined : shippedConfig(profile, each)
      if (shipped !== undefined) return yield* fileRefusal(command, shipped, "is config that came with the repository")
    }

    const { pins, breaches } = yield* scan(cwd, workspace, invocation.env)
    const refused = breaches.filter(({ rule }) => overlaps(rule.refuse, traits.kinds))
    if (isNonEmptyArray(refused)) return yield* settingRefusal(command, refused)
    const config = pins.map(({ key, value }) => `--config=${key}=${value}`)
    const notices: Array<string> = []
    // Even a read records the working copy, which jj would sign with the wrong program.
    const signer = breaches.find(({ rule }) => rule.refuse !== undefined)
    if (signer !== undefined && !args.includes("--ignore-working-copy")) {
      config.push('--config=signing.behavior="drop"')
      notices.push(ignoredSettingNotice(signer, "changes were recorded unsigned"))
    }

    let env = { ...profile.scrub, ...invocation.env }
    let explain: Plan["explain"]
    if (overlaps(traits.kinds, ["fetch", "push"])) {
      const store = workspace === null || rest[0] === "clone" ? null : yield* gitStore(profile, workspace)
      const git = yield* permit(profile, {
        ...traits,
        command,
        cwd,
        options: store === null ? NO_REPOSITORY : [`--git-dir=${store}`],
        env: invocation.env,
        remote: valueFor(rest, /^--remote(=|$)/),
      })
      env = git.env
      explain = git.explain
      notices.push(...git.notices)
      if (traits.kinds.includes("push") && (yield* hasLfsContent(profile, git.verdict))) {
        return yield* refusal(command, null, "it would send LFS pointers without their content", "use Repo's push")
      }
    }
    const now = Effect.map(scan(cwd, workspace, invocation.env), (verdict) => verdict.pins)
    return {
      invocation: { ...invocation, env, args: [...config, ...args] },
      notices,
      basis: { used: pins, now },
      explain,
    }
  })
