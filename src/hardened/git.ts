// Rewrites or refuses one git command.

import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { pathFrom } from "../files/paths.js"
import { commandName, subcommandIndex } from "../process/invocation.js"
import type { Untrusted } from "../process/ProcessError.js"
import type { Invocation } from "../process/Runner.js"
import { gitTraits } from "./commands.js"
import { fileRefusal, printable, refusal } from "./findings.js"
import type { Verdict } from "./judge.js"
import { NO_REPOSITORY, permit } from "./permit.js"
import { builtInStrategy } from "./policy.js"
import { type Planned, type Profile, textOf } from "./profile.js"

type Args = ReadonlyArray<string>

/** Where git's own options send it; or the first option that the scan cannot follow. */
const follow = (start: string, leading: Args): { cwd: string; options: Args } | string => {
  let cwd = start
  const options: Array<string> = []
  const rest = [...leading]
  for (let option = rest.shift(); option !== undefined; option = rest.shift()) {
    if (option === "-c") rest.shift()
    else if (option === "-C") cwd = pathFrom(cwd, rest.shift() ?? "")
    else if (/^--(git-dir|work-tree)$/.test(option)) options.push(`${option}=${rest.shift()}`)
    else if (/^--(git-dir=|work-tree=|bare$)/.test(option)) options.push(option)
    else if (!/^(-P|--no-[a-z-]+|--[a-z]+-pathspecs|--attr-source=.*)$/.test(option)) return option
  }
  return { cwd, options }
}

const pushValue = /^(-o|--(push-option|repo|receive-pack|exec|recurse-submodules))$/

const pushRemote = (args: Args): string | undefined =>
  args.find((arg, at) => !arg.startsWith("-") && !pushValue.test(args[at - 1] ?? ""))

/** A stopped rebase or cherry-pick keeps its remaining steps in files, and they can name programs as config does. */
export const pendingProgram = (profile: Profile, { layout }: Verdict): Effect.Effect<string | undefined, Untrusted> =>
  Effect.gen(function* () {
    if (layout === null) return undefined
    const steps = [
      ["rebase-merge/git-rebase-todo", (text: string) => /^[^\S\r\n\u2028\u2029]*(exec|x)\s/m.test(text)],
      ["rebase-merge/strategy", (text: string) => text !== "" && !builtInStrategy.test(text.trim())],
      ["sequencer/opts", (text: string) => /strategy(?!-option| = (ort|recursive)$)/im.test(text)],
    ] as const
    for (const [name, namesProgram] of steps) {
      const path = join(layout.gitDir, name)
      if (namesProgram(yield* textOf(profile, path))) return path
    }
    return undefined
  })

const flagsFor = (name: string, { breaches }: Verdict): Args => {
  // The summary of local changes would run `git status` in a nested repository that has just become a submodule.
  if (name === "checkout" || name === "switch") return ["--quiet"]
  // Without the flag, the override of an external diff fails the command.
  return name === "diff" && breaches.some(({ key }) => /^diff\.(external|.*\.command)$/s.test(key))
    ? ["--no-ext-diff"]
    : []
}

export const planGit = (profile: Profile, invocation: Invocation): Planned =>
  Effect.gen(function* () {
    const at = subcommandIndex(invocation.args)
    const name = invocation.args[at]
    if (name === undefined) return { invocation, notices: [] }
    const command = commandName(invocation)
    const leading = invocation.args.slice(0, at)
    const args = invocation.args.slice(at + 1)
    const where = follow(resolve(invocation.cwd ?? "."), leading)
    if (typeof where === "string") {
      return yield* refusal(command, null, `the profile cannot follow ${printable(where)}`, "leave that option out")
    }
    const traits = gitTraits(name, args, { privateIndex: invocation.env?.GIT_INDEX_FILE !== undefined })
    const { env, notices, place, verdict, explain } = yield* permit(profile, {
      ...traits,
      command,
      cwd: where.cwd,
      options: name === "init" || name === "clone" ? NO_REPOSITORY : where.options,
      env: invocation.env,
      remote: name === "push" ? pushRemote(args) : name === "lfs" ? pushRemote(args.slice(1)) : undefined,
    })
    if (/^(rebase|cherry-pick|revert)$/.test(name) && traits.kinds.includes("merge")) {
      const file = yield* pendingProgram(profile, verdict)
      if (file !== undefined) return yield* fileRefusal(command, file, "names a program to run")
    }
    return {
      invocation: { ...invocation, env, args: [...leading, name, ...flagsFor(name, verdict), ...args] },
      notices,
      basis: { used: verdict.entries, now: Effect.map(profile.verdict(place), ({ entries }) => entries) },
      explain,
    }
  })
