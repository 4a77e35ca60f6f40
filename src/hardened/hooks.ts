// Which hooks plain git would run.

import { basename, dirname, isAbsolute, join, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Files } from "../files/Files.js"
import type { ProcessError } from "../process/ProcessError.js"
import { gitHome, hookNames, isWindows } from "../process/platform.js"
import { isOn, lastValue, type Verdict } from "./judge.js"
import { hookCommand } from "./policy.js"
import { namesIn, type Profile, textOf } from "./profile.js"

export interface Hook {
  readonly event: string
  /** The path of its file, or the key of its command. */
  readonly source: string
  /** "lfs" is a file that only calls git-lfs. */
  readonly kind: "file" | "lfs" | "config"
  /** The file is another worktree's, and git would not find it from this one. */
  readonly borrowed?: boolean
}

type Events = ReadonlyArray<string>
type HookEffect<A> = Effect.Effect<A, ProcessError>

const isExecutable = (fs: Files, path: string): boolean => {
  const info = fs.probe(path)
  return info?.isFile() === true && (isWindows || (info.mode & 0o111n) !== 0n)
}

const active = ({ entries }: Verdict) => entries.filter(({ scope }) => scope !== "latent")

/** `core.hooksPath` as git expands it. */
const hooksPath = ({ runner }: Profile, verdict: Verdict): HookEffect<string | undefined> => {
  const path = lastValue(active(verdict), "core.hookspath")?.replace(
    /^~(?=\/)/,
    (tilde) => gitHome(runner.environment) ?? tilde,
  )
  if (path === undefined || !/^(~|%\(|:\()/.test(path)) return Effect.succeed(path)
  const args = ["--git-dir=/dev/null", "-c", `vcs.path=${path}`, "config", "-z", "--type=path", "vcs.path"]
  return Effect.map(
    runner.run({ program: "git", args, cwd: verdict.layout?.workTree ?? "/", okExitCodes: "any" }),
    ({ stdout }) => stdout.slice(0, -1) || undefined,
  )
}

const filesIn = (fs: Files, dir: string, event: string): ReadonlyArray<string> =>
  hookNames(event)
    .map((name) => join(dir, name))
    .filter((path) => isExecutable(fs, path))

/** The hook files of these events in a repository that receives a push. */
export const receivingHooks = (profile: Profile, far: Verdict, events: Events): HookEffect<ReadonlyArray<string>> =>
  Effect.map(hooksPath(profile, far), (path) => {
    const { layout } = far
    if (layout === null) return []
    return events.flatMap((event) =>
      filesIn(profile.fs, resolve(layout.gitDir, path ?? join(layout.commonDir, "hooks")), event),
    )
  })

/** The roots of a repository's worktrees, the main one first. */
const worktreesOf = (fs: Files, commonDir: string): ReadonlyArray<string> => {
  const linked = join(commonDir, "worktrees")
  const read = Option.liftThrowable((file: string) => fs.readFileSync(file, "utf8"))
  const pointers = Arr.filterMap(fs.probe(linked)?.isDirectory() ? fs.readdirSync(linked) : [], (name) => {
    const file = join(linked, name, "gitdir")
    return fs.probe(file)?.isFile()
      ? Option.map(read(file), (path) => resolve(linked, name, path.trimEnd()))
      : Option.none()
  })
  return [commonDir, ...pointers].filter((path) => basename(path) === ".git").map((path) => dirname(path))
}

/**
 * Another worktree's directory for a `core.hooksPath` that the one at `root` lacks, or else null. One that a tool has
 * generated, as husky's is, is ignored, and so missing from each new worktree, where git then runs no hook.
 */
export const borrowedHooks = (fs: Files, path: string, root: string, commonDir: string): string | null =>
  isAbsolute(path) || fs.existsSync(resolve(root, path))
    ? null
    : (worktreesOf(fs, commonDir)
        .map((other) => resolve(other, path))
        .find(fs.existsSync) ?? null)

const lfsOnly = /^#!\/bin\/sh\n(command -v git-lfs >\/dev\/null 2>&1 \|\| \{ .*; exit 2; \}\n)?git lfs [\w-]+ "\$@"\n?$/

// husky installs such a stub for every event, which does nothing without a script in the directory above.
const huskyStub = /^#!.*\n\. "(\$\(dirname (-- )?"\$0"\)|\$\{0%\/\*\})\/h"\n?$/

const hookFiles = (profile: Profile, verdict: Verdict, events: Events): HookEffect<ReadonlyArray<Hook>> =>
  Effect.gen(function* () {
    if (verdict.layout === null) return []
    const { workTree, gitDir, commonDir } = verdict.layout
    const path = (yield* hooksPath(profile, verdict)) ?? join(commonDir, "hooks")
    const own = resolve(workTree ?? gitDir, path)
    const borrowed = borrowedHooks(profile.fs, path, workTree ?? gitDir, commonDir)
    const dir = borrowed ?? own
    const scripts = dirname(profile.fs.existsSync(dirname(own)) ? own : dir)
    const hooks: Array<Hook> = []
    for (const event of events) {
      for (const source of filesIn(profile.fs, dir, event)) {
        const text = yield* Effect.orElseSucceed(textOf(profile, source), () => "")
        if (huskyStub.test(text) && !profile.fs.existsSync(join(scripts, event))) continue
        hooks.push({ event, source, kind: lfsOnly.test(text) ? "lfs" : "file", borrowed: borrowed !== null })
      }
    }
    return hooks
  })

const configuredHooks = (verdict: Verdict, events: Events): ReadonlyArray<Hook> => {
  const entries = active(verdict)
  return [...new Set(entries.flatMap(({ key }) => hookCommand.exec(key)?.[1] ?? []))].flatMap((name) => {
    const enabled = `hook.${name}.enabled`
    if (lastValue(entries, enabled) !== undefined && !isOn(entries, enabled)) return []
    return events
      .filter((event) => entries.some(({ key, value }) => key === `hook.${name}.event` && value === event))
      .map((event): Hook => ({ event, source: `hook.${name}.command`, kind: "config" }))
  })
}

/** The hooks of these events, from files and from config. */
export const findHooks = (profile: Profile, verdict: Verdict, events: Events): HookEffect<ReadonlyArray<Hook>> =>
  Effect.map(hookFiles(profile, verdict, events), (files) => [...configuredHooks(verdict, events), ...files])

/** Whether git-lfs keeps content for this repository. */
export const hasLfsContent = (profile: Profile, { entries, layout }: Verdict): Effect.Effect<boolean> =>
  layout === null
    ? Effect.succeed(false)
    : Effect.map(
        namesIn(profile, resolve(layout.commonDir, lastValue(entries, "lfs.storage") || "lfs", "objects")),
        (names) => names.length > 0,
      )
