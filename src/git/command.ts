// How every git command is run: where, in which environment, and with which settings pinned.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import * as Feedback from "../process/Feedback.js"
import type { ProcessError } from "../process/ProcessError.js"
import type { Conversation, Environment, Invocation, Output, Runner } from "../process/Runner.js"

/** Settings as variables, after those that `inherited` has. Unlike `-c`, this keeps a name with `=` in one piece. */
export const settingsEnvironment = (
  inherited: Environment,
  settings: ReadonlyArray<readonly [key: string, value: string]>,
): Readonly<Record<string, string>> => {
  const first = Number(inherited.GIT_CONFIG_COUNT) || 0
  return Object.fromEntries(
    settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
      ["GIT_CONFIG_COUNT", String(first + settings.length)],
    ]),
  )
}

const SKIPPED_FILE =
  /^(?:warning|error): (?:(could not open directory)|unable to (?:unlink(?: old)?|create file)) '?(.+?)'?: ([^:\n]+)$/m

/** git passes over a file that it may not read or write, and can exit with 0 all the same. */
export const noticeSkipped = ({ stderr }: { readonly stderr: string }): Effect.Effect<void> => {
  const [, reading, path, why] = SKIPPED_FILE.exec(stderr) ?? []
  if (path === undefined) return Effect.void
  return Feedback.notice(
    reading === undefined
      ? `git could not update ${JSON.stringify(path)} (${why}); check the status for files that stayed as they were.`
      : `git could not read ${JSON.stringify(path)} (${why}), so its files are left out.`,
  )
}

/** The result of running git or jj. */
export type ProcessEffect<A> = Effect.Effect<A, ProcessError>

/** A git command. `args` starts with the subcommand. */
export interface Command extends Omit<Invocation, "program"> {
  /** Settings to pin with `-c`. Hooks inherit them. */
  readonly config?: Readonly<Record<string, string>> | undefined
}

/** Runs git in one directory. Each command family is a function of this. */
export interface Commands extends WritePlumbing {
  readonly stream: (command: Command) => Stream.Stream<Uint8Array, ProcessError>
  readonly open: (command: Command) => Effect.Effect<Conversation, ProcessError, Scope.Scope>
}

/** Runs commands that only read, or add objects. The functions that `Repo` builds on take one of these. */
export interface Plumbing {
  readonly run: (command: Command) => ProcessEffect<Output>
}

/** Plumbing that may change its index, which is a private one unless it may change the whole repository. */
export interface IndexPlumbing extends Plumbing {
  readonly writes: "index" | "repository"
}

/** Plumbing that may change refs, settings, the index and the files. Within `Repo`, only a transaction has one. */
export interface WritePlumbing extends IndexPlumbing {
  readonly writes: "repository"
}

// Inherited from a hook or an alias, these would aim git at another repository or change what a path or diff means.
// A client puts back those that belong to its own repository: see `withPendingWork`.
const UNSET_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_COMMON_DIR",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_QUARANTINE_PATH",
  "GIT_SHALLOW_FILE",
  "GIT_NAMESPACE",
  "GIT_PREFIX",
  "GIT_CONFIG",
  "GIT_DIFF_OPTS",
  "GIT_LITERAL_PATHSPECS",
  "GIT_GLOB_PATHSPECS",
  "GIT_NOGLOB_PATHSPECS",
  "GIT_ICASE_PATHSPECS",
]

/** English messages, no editor, no prompt, and no index refresh as a side effect. */
export const gitEnvironment: Environment = {
  ...Object.fromEntries(UNSET_VARIABLES.map((name) => [name, undefined])),
  LC_ALL: "C",
  GIT_EDITOR: "true",
  GIT_SEQUENCE_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GIT_OPTIONAL_LOCKS: "0",
}

/** Hooks inherit git's environment, and count letters by the user's locale. `LANGUAGE` alone keeps git's messages English. */
const RUNS_HOOKS = /^(commit|merge|rebase|cherry-pick|revert|checkout|switch|restore|push|hook)$/
const { LC_ALL: _, ...anyLocale } = gitEnvironment
const hookEnvironment: Environment = { ...anyLocale, LANGUAGE: "en", LC_MESSAGES: "C" }

/** A directory of hooks that git would not find by itself, for the commands of one write. */
export class BorrowedHooks extends Context.Reference<BorrowedHooks>()("vcs-toolkit/BorrowedHooks", {
  defaultValue: (): string | null => null,
}) {}

/** Settings that turn hooks off, for the commands of a dry run. */
export class HookSettings extends Context.Reference<HookSettings>()("vcs-toolkit/HookSettings", {
  defaultValue: (): ReadonlyArray<readonly [key: string, value: string]> => [],
}) {}

// Unlike `-c`, these variables yield to the pins of the hardened profile.
const withHooks = ({ environment }: Runner, command: Command): Effect.Effect<Command> =>
  Effect.zipWith(BorrowedHooks, HookSettings, (dir, given) => {
    const settings = dir === null ? given : [["core.hooksPath", dir] as const, ...given]
    if (settings.length === 0) return command
    return { ...command, env: { ...command.env, ...settingsEnvironment({ ...environment, ...command.env }, settings) } }
  })

/** Commands that run in `cwd`; with `gitDir`, on that bare repository, unless one sets `GIT_DIR`. */
export const commands = (runner: Runner, cwd: string, gitDir?: string): Commands => {
  const invocation = ({ config = {}, ...command }: Command): Invocation => ({
    ...command,
    program: "git",
    args: [
      ...(gitDir === undefined || command.env?.GIT_DIR !== undefined ? [] : [`--git-dir=${gitDir}`]),
      ...Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]),
      ...command.args,
    ],
    cwd: command.cwd ?? cwd,
    env: { ...(RUNS_HOOKS.test(command.args[0] ?? "") ? hookEnvironment : gitEnvironment), ...command.env },
  })
  return {
    writes: "repository",
    run: (command) =>
      withHooks(runner, command).pipe(
        Effect.flatMap((aimed) => runner.run(invocation(aimed))),
        Effect.tap(noticeSkipped),
      ),
    stream: (command) => runner.stream(invocation(command)),
    open: (command) => runner.open(invocation(command)),
  }
}

/** A root-relative path as a pathspec without globbing. `--literal-pathspecs` would leak into hooks. */
export const literal = (path: string): string => `:(top,literal)${path === "." ? "" : path}`

/** The flag when the option is set, and nothing otherwise. */
export const flag = (name: string, on: boolean | undefined): ReadonlyArray<string> => (on === true ? [name] : [])

/** Commands on the files of a directory that is not the store's own working tree, such as a jj workspace. */
export const inWorkTree = (git: Plumbing, gitDir: string, root: string): Plumbing => ({
  run: (command) => git.run({ ...command, cwd: root, env: { ...command.env, GIT_DIR: gitDir, GIT_WORK_TREE: root } }),
})

/** Plumbing with further settings. */
export const withConfig = (git: Plumbing, config: Command["config"]): Plumbing => ({
  run: (command) => git.run({ ...command, config: { ...config, ...command.config } }),
})

/** Commands on a private index, with these further variables and settings. */
export const onIndex = (
  git: Plumbing,
  file: string,
  { env, config }: Pick<Command, "env" | "config"> = {},
): IndexPlumbing => ({
  writes: "index",
  run: (command) =>
    git.run({
      ...command,
      env: { ...env, ...command.env, GIT_INDEX_FILE: file },
      config: { ...config, ...command.config },
    }),
})
