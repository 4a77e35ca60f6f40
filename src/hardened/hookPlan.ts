// Which hooks one command runs: all of them, git-lfs's alone, or none until the user has chosen.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type ProcessError, Untrusted } from "../process/ProcessError.js"
import { NO_HOOKS } from "../process/platform.js"
import { vetoes } from "./commands.js"
import { type HookChoice, printable, refusal, shellQuoted } from "./findings.js"
import { findHooks, type Hook, hasLfsContent } from "./hooks.js"
import { lastValue, type Verdict } from "./judge.js"
import type { Profile } from "./profile.js"

const eventsOf = (hooks: ReadonlyArray<Hook>): ReadonlyArray<string> => [...new Set(hooks.map(({ event }) => event))]

/** A hook could refuse the command, and the user has not said whether hooks run. */
export class HooksUnchosen extends Untrusted {
  constructor(
    command: string,
    /** The git directory that all worktrees share, under which a choice is kept. */
    readonly repository: string,
    readonly root: string,
    readonly hooks: ReadonlyArray<Hook>,
  ) {
    super({
      setting: printable(hooks[0]?.source ?? ""),
      message: `${command} was not run because a hook could refuse it (${eventsOf(hooks).join(", ")}), and the user has not said whether hooks may run; ask them to run \`vcs trust --hooks run\` or \`vcs trust --hooks skip\` in ${printable(root)}.`,
    })
  }
}

/** Whether the profile keeps a hook from running, where no trusted setting admits it. */
const isOff = ({ pins, breaches }: Verdict, { kind, source }: Hook): boolean =>
  kind === "config" ? breaches.some(({ key }) => key === source) : lastValue(pins, "core.hookspath") === NO_HOOKS

/** The hooks of these events by what becomes of them, and the choice behind that. */
export const classifyHooks = (profile: Profile, verdict: Verdict, events: ReadonlyArray<string>) =>
  Effect.gen(function* () {
    const { layout } = verdict
    // A command that fires no hook keeps the pins, whatever the choice.
    const choice: HookChoice | undefined =
      layout === null || events.length === 0
        ? "skip"
        : (profile.trust.hooks ?? (profile.chosen === undefined ? "skip" : yield* profile.chosen(layout.commonDir)))
    const found = events.length === 0 ? [] : yield* findHooks(profile, verdict, events)
    const running = found.filter((hook) => choice === "run" || !isOff(verdict, hook))
    const off = found.filter((hook) => !running.includes(hook))
    return { choice, found, running, skipped: off.filter(({ kind }) => kind !== "lfs") }
  })

/** The same, unless a hook that could refuse `command` would be skipped unasked. */
export const requireChoice = (profile: Profile, verdict: Verdict, command: string, events: ReadonlyArray<string>) =>
  Effect.tap(classifyHooks(profile, verdict, events), ({ choice, skipped }) => {
    const guards = skipped.filter(({ event }) => vetoes.includes(event))
    const { layout } = verdict
    return choice !== undefined || guards.length === 0 || layout === null
      ? Effect.void
      : new HooksUnchosen(command, layout.commonDir, layout.workTree ?? layout.gitDir, guards)
  })

const lfsCall = (event: string): string => `git-lfs ${event} "$@"`

/** The body of a hook that calls a file, git-lfs, or one and then the other with the same input. */
const relayScript = (event: string, file: string | undefined, lfs: boolean): string => {
  if (file === undefined) return `exec ${lfsCall(event)}`
  const own = `${shellQuoted(file)} "$@"`
  if (!lfs) return `exec ${own}`
  const feed = `printf %s "\${input%.}" |`
  return `input=$(cat; echo .)\n${feed} ${own} || exit\n${feed} ${lfsCall(event)}`
}

/**
 * A hooks directory of our own. It must be the last setting in git's environment, since each script takes that one
 * away: a hook's own git commands, in any repository, would otherwise come back here.
 */
const relayDirectory = ({ fs }: Profile, scripts: ReadonlyMap<string, string>) =>
  Effect.gen(function* () {
    const dir = yield* fs.makeTempDirectoryScoped({ prefix: "vcs-hooks-" })
    for (const [event, script] of scripts) {
      const text = `#!/bin/sh\nGIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT - 1))\n${script}\n`
      yield* fs.writeFileString(join(dir, event), text, { mode: 0o700 })
      // git passes over a hook that it may not execute, as on a `noexec` mount.
      if (!fs.may("execute", join(dir, event))) return yield* Effect.fail("noexec")
    }
    return dir
  })

export interface HookPlan {
  /** Whether the settings that name hooks are obeyed. */
  readonly obeyed: boolean
  /** What `core.hooksPath` is set to last, where git would not find by itself all that has to run. */
  readonly relay: string | undefined
  readonly notices: ReadonlyArray<string>
}

export const planHooks = (
  profile: Profile,
  verdict: Verdict,
  command: string,
  events: ReadonlyArray<string>,
): Effect.Effect<HookPlan, ProcessError, Scope.Scope> =>
  Effect.gen(function* () {
    const { choice, found, running, skipped } = yield* requireChoice(profile, verdict, command, events)
    const remedy = profile.chosen === undefined || profile.trust.hooks ? "--trust-repo" : "`vcs trust --hooks run`"
    const notices =
      skipped.length === 0 ? [] : [`Hooks were skipped (${eventsOf(skipped).join(", ")}); ${remedy} runs them.`]
    const plan = { obeyed: choice === "run", relay: undefined, notices }

    // Only a `pre-push` hook learns exactly what a push sends, so one uploads LFS content wherever there is some.
    const uploads = command === "git push" && (yield* hasLfsContent(profile, verdict))
    const lfs = new Set([...eventsOf(found.filter(({ kind }) => kind === "lfs")), ...(uploads ? ["pre-push"] : [])])
    const files = running.filter(({ kind }) => kind !== "config")
    const runsLfs = (event: string) => files.some((hook) => hook.event === event && hook.kind === "lfs")
    if ([...lfs].every(runsLfs) && !files.some(({ borrowed }) => borrowed)) return plan

    const scripts = new Map(
      [...eventsOf(files), ...lfs].map((event) => {
        const own = files.find((hook) => hook.event === event && hook.kind === "file")
        return [event, relayScript(event, own?.source, lfs.has(event))]
      }),
    )
    // git-lfs's other hooks only set lockable files read-only, which is not worth a refusal.
    const isNeeded = files.length > 0 || lfs.has("pre-push")
    const cannotRun = refusal(
      command,
      null,
      "its hooks cannot run from the temporary directory",
      "point TMPDIR at a directory that allows programs, or pass --trust-repo",
    )
    const relay = yield* Effect.orElse(relayDirectory(profile, scripts), () =>
      isNeeded ? cannotRun : Effect.succeed(undefined),
    )
    return { ...plan, relay }
  })
