// Which hooks a repository has, and the one hook that the profile supplies itself.
import { accessSync, constants } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Untrusted } from "../process/ProcessError.js"
import { gitHome, hookNames, isWindows, NO_HOOKS, programName } from "../process/platform.js"
import { exists, stat } from "./files.js"
import { refusal } from "./findings.js"
import { lastValue, type Verdict } from "./judge.js"
import { hookCommand } from "./policy.js"
import { namesIn, type Profile, textOf } from "./profile.js"

const isExecutable = (path: string): boolean => {
  const info = stat(path)
  return info?.isFile() === true && (isWindows || (info.mode & 0o111n) !== 0n)
}

/** The hooks of these events that plain git would find. A relative `core.hooksPath` starts at `base`. */
export const hookFiles = (
  { runner }: Profile,
  { entries, layout }: Verdict,
  base: string,
  events: ReadonlyArray<string>,
): ReadonlyArray<string> => {
  if (layout === null) return []
  const active = entries.filter(({ scope }) => scope !== "latent")
  const configured = lastValue(active, "core.hookspath")?.replace(/^~(?=\/)/, () => gitHome(runner.environment) ?? "~")
  const dir = resolve(base, configured ?? join(layout.commonDir, "hooks"))
  return events
    .flatMap(hookNames)
    .map((name) => join(dir, name))
    .filter(isExecutable)
}

/** False when the operator trusts `core.hooksPath`. */
export const areHooksOff = ({ pins }: Verdict): boolean => lastValue(pins, "core.hookspath") === NO_HOOKS

const lfsOnly = /^#!\/bin\/sh\ncommand -v git-lfs .*\ngit lfs [\w-]+ "\$@"\n?$/

// husky installs a stub for every event, which does nothing without a script in the directory above.
const isIdleStub = (file: string): boolean =>
  /\.husky[\\/]_$/.test(dirname(file)) && !exists(join(file, "../..", basename(file)))

const ownHooks = (profile: Profile, verdict: Verdict, events: ReadonlyArray<string>): ReadonlyArray<string> =>
  hookFiles(profile, verdict, verdict.layout?.workTree ?? verdict.layout?.gitDir ?? "", events)

const isLfsHook = (profile: Profile, file: string): Effect.Effect<boolean> =>
  Effect.match(textOf(profile, file), { onFailure: () => false, onSuccess: (text) => lfsOnly.test(text) })

/** The hook files of these events that do some work of the repository's, and that the pins keep from running. */
export const skippedFiles = (
  profile: Profile,
  verdict: Verdict,
  events: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.filter(areHooksOff(verdict) ? ownHooks(profile, verdict, events) : [], (file) =>
    Effect.map(isLfsHook(profile, file), (isLfs) => !isLfs && !isIdleStub(file)),
  )

/** The events among these whose hooks, from files or from config, are skipped. */
export const skippedHooks = (
  profile: Profile,
  verdict: Verdict,
  events: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.map(skippedFiles(profile, verdict, events), (files) => {
    const names = verdict.breaches.flatMap(({ key }) => hookCommand.exec(key)?.[1] ?? [])
    const configured = verdict.entries.filter(({ key }) => names.some((name) => key === `hook.${name}.event`))
    const found = [...files.map(programName), ...configured.map(({ value }) => value)]
    return events.filter((event) => found.includes(event))
  })

/** Whether plain git would run git-lfs's own `pre-push`, which also fails a push whose content is nowhere. */
export const hasLfsHook = (profile: Profile, verdict: Verdict): Effect.Effect<boolean> =>
  Effect.exists(ownHooks(profile, verdict, ["pre-push"]), (file) => isLfsHook(profile, file))

/** Whether git-lfs keeps content for this repository. */
export const hasLfsContent = (profile: Profile, { entries, layout }: Verdict): Effect.Effect<boolean> =>
  layout === null
    ? Effect.succeed(false)
    : Effect.map(
        namesIn(profile, resolve(layout.commonDir, lastValue(entries, "lfs.storage") || "lfs", "objects")),
        (names) => names.length > 0,
      )

/** A hooks directory with only git-lfs's upload in it. Only a `pre-push` hook learns exactly what a push sends. */
export const lfsHooks = ({ fs }: Profile): Effect.Effect<string, Untrusted, Scope.Scope> =>
  Effect.gen(function* () {
    const dir = yield* fs.makeTempDirectoryScoped({ prefix: "vcs-hooks-" })
    const hook = join(dir, "pre-push")
    yield* fs.writeFileString(hook, '#!/bin/sh\nexec git-lfs pre-push "$@"\n', { mode: 0o700 })
    // git passes over a hook that it may not execute, as on a `noexec` mount.
    yield* Effect.try(() => accessSync(hook, constants.X_OK))
    return dir
  }).pipe(
    Effect.mapError(() =>
      refusal(
        "git push",
        null,
        "the hook that uploads LFS content cannot run from the temporary directory",
        "point TMPDIR at a directory that allows programs, or pass --trust-repo",
      ),
    ),
  )
