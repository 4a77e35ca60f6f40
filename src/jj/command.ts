// How every jj command is run: where, with which settings pinned, and what its warnings mean.
import * as Chunk from "effect/Chunk"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Files } from "../files/Files.js"
import { withSlashes } from "../files/paths.js"
import { flag, gitEnvironment, type ProcessEffect } from "../git/command.js"
import { scratchFile } from "../git/scratch.js"
import { fitsCommandLine, positional, wholeNumber } from "../process/arguments.js"
import { cachedSuccess } from "../process/cache.js"
import { makeLimiter, withGracePeriod } from "../process/concurrency.js"
import * as Feedback from "../process/Feedback.js"
import type { ArgumentRefused, ProcessError } from "../process/ProcessError.js"
import type { Invocation, Output, Runner } from "../process/Runner.js"
import { failedWith } from "../process/retry.js"
import { requireVersion, type Version } from "../process/version.js"
import { mayCheckOut } from "./checkout.js"
import { toToml } from "./quote.js"
import type { Rows } from "./template.js"

const takesRevset = /^(-[ro]|--(from|to|into|branch|source|insert-after|insert-before))$/
// Longer than any name that follows one of these flags.
const LONG_REVSET = 1000

// As `filesets` writes them.
const isFileset = (arg: string): boolean => arg.startsWith('root:"')

// jj takes no list on stdin. Filesets and revsets that a command line cannot hold become aliases in a config file,
// for as long as the scope is open.
const fitCommandLine = (
  fs: Files,
  args: ReadonlyArray<string>,
): Effect.Effect<ReadonlyArray<string>, ArgumentRefused, Scope.Scope> =>
  Effect.gen(function* () {
    if (fitsCommandLine(args)) return args
    const settings: Array<string> = []
    const alias = (language: "revset" | "fileset", expression: string): string => {
      const name = `vcs_toolkit_${settings.length}`
      settings.push(`${language}-aliases.${name} = ${toToml(expression)}\n`)
      return name
    }
    const short = args
      .filter((arg) => !isFileset(arg))
      .map((arg, at, all) =>
        arg.length > LONG_REVSET && takesRevset.test(all[at - 1] ?? "") ? alias("revset", arg) : arg,
      )
    if (short.length < args.length) short.push(alias("fileset", args.filter(isFileset).join(" | ")))
    if (settings.length === 0) return args
    return [`--config-file=${yield* scratchFile(fs, "aliases.toml", settings.join(""))}`, ...short]
  })

/** An argument, some arguments, or a guard that passes them. */
export type Argument = string | ReadonlyArray<string> | Effect.Effect<string | ReadonlyArray<string>, ArgumentRefused>

/** What an invocation can set beside its arguments. */
export type RunOptions = Omit<Invocation, "program" | "args" | "cwd">

/** Runs jj in one workspace. Each command family is a function of this. */
export interface Commands {
  readonly version: ProcessEffect<Version>
  readonly query: (args: ReadonlyArray<Argument>, options?: RunOptions) => ProcessEffect<Output>
  readonly rows: <A>(rows: Rows<A>, args: ReadonlyArray<Argument>) => ProcessEffect<ReadonlyArray<A>>
  readonly stream: (args: ReadonlyArray<Argument>) => Stream.Stream<Uint8Array, ProcessError>
  readonly streamRows: <A>(rows: Rows<A>, args: ReadonlyArray<Argument>) => Stream.Stream<A, ProcessError>
  /** Changes wait for each other: jj would run them side by side and merge the results. */
  readonly change: (args: ReadonlyArray<Argument>, options?: RunOptions) => ProcessEffect<Output>
  readonly write: (...args: ReadonlyArray<Argument>) => ProcessEffect<void>
  /** The same commands, whose queries leave the working copy alone. */
  readonly readOnly: () => Commands
}

/** The setting that marks a transaction's commands. It has no effect, but jj keeps each argv in its operation log. */
export const TRANSACTION_SETTING = "vcs-toolkit.transaction"

/** The mark of the transaction that the current fiber is in. */
export class TransactionMark extends Context.Reference<TransactionMark>()("vcs-toolkit/JjTransaction", {
  defaultValue: (): string | null => null,
}) {}

/** Whether the current fiber's commands may start to track a file, as the user's settings say. */
export class TracksNewFiles extends Context.Reference<TracksNewFiles>()("vcs-toolkit/JjTracksNewFiles", {
  defaultValue: (): boolean => true,
}) {}

/** The arguments that choose the style of conflict markers, for the commands that can change the files on disk. */
export class MarkerStyle extends Context.Reference<MarkerStyle>()("vcs-toolkit/JjMarkerStyle", {
  defaultValue: (): ProcessEffect<ReadonlyArray<string>> => Effect.succeed([]),
}) {}

/** git's marker style, unless the user has chosen one. */
export const gitMarkersByDefault = (run: (args: ReadonlyArray<string>) => ProcessEffect<string>) =>
  Effect.map(run(["config", "list", READ_ONLY, "--template=name", "ui.conflict-marker-style"]), (chosen) =>
    flag("--config=ui.conflict-marker-style=git", chosen === ""),
  )

/** Wraps a command. */
export type CommandWrapper = (command: ProcessEffect<Output>) => ProcessEffect<Output>

const unwrapped: CommandWrapper = (command) => command

/** What wraps each command that can change the files on disk. */
export class CheckoutWrapper extends Context.Reference<CheckoutWrapper>()("vcs-toolkit/JjAroundCheckout", {
  defaultValue: () => unwrapped,
}) {}

/** Runs an effect's commands without that wrapper. */
export const withoutCheckoutWrapper = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.provideService(effect, CheckoutWrapper, unwrapped)

const pins = [
  "--color=never",
  "--no-pager",
  // Wrapping puts newlines inside JSON strings, even on a pipe.
  "--config=ui.log-word-wrap=false",
  "--config=ui.quiet=false",
  '--config=ui.editor="true"',
]

/** The new files that a command's warning says were too large to snapshot. */
export const refusedFiles = (stderr: string): ReadonlyArray<string> =>
  [...stderr.matchAll(/^ {2}(.+): [\d.]+\w*B \(\d+ bytes\); the maximum size/gm)].map(([, path = ""]) =>
    withSlashes(path),
  )

const reportRefused = ({ stderr }: Output): Effect.Effect<void> =>
  Effect.forEach(
    refusedFiles(stderr),
    (path) =>
      Feedback.notice(
        `jj did not snapshot ${JSON.stringify(path)} by itself, since it is over snapshot.max-new-file-size; no diff shows it until a commit names it.`,
      ),
    { discard: true },
  )

const isRepeatedCommit = failedWith(/Newly-created commit \w+ already exists/)

// A commit's id holds its time to the second, so making the same commit again works a second later. A read can meet
// this too, in its snapshot, before it prints anything.
const nextSecond = Schedule.addDelay(Schedule.once, () => "1 second").pipe(Schedule.whileInput(isRepeatedCommit))

const flatten = (args: ReadonlyArray<Argument>): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(
    Effect.forEach(args, (arg) => (Effect.isEffect(arg) ? arg : Effect.succeed(arg))),
    (parts) => parts.flat(),
  )

const READ_ONLY = "--ignore-working-copy"

// A signal ends jj between its steps: git's refs have moved but the operation is not recorded, or it is recorded and
// the working copy is left stale. A read that snapshots is no safer than a write.
const finishBeforeInterrupt = <A, E, R>(args: ReadonlyArray<Argument>, command: Effect.Effect<A, E, R>) =>
  args.flat().includes(READ_ONLY) ? command : withGracePeriod(command, "5 seconds")

/** The same for a stream. Once jj prints, its snapshot is over. */
const finishSnapshotBeforeInterrupt = <A, E>(
  args: ReadonlyArray<Argument>,
  stream: Stream.Stream<A, E>,
): Stream.Stream<A, E> =>
  Stream.unwrapScoped(
    Effect.map(Stream.toPull(stream), (pull) => {
      const first = [finishBeforeInterrupt(args, pull)]
      return Stream.repeatEffectChunkOption(Effect.suspend(() => first.pop() ?? pull))
    }),
  )

/** Commands that run in `cwd`. */
export const commands = (runner: Runner, fs: Files, cwd: string): Commands => {
  const queue = makeLimiter(1)
  const git = runner.programs.git
  const chosenGit = git === undefined ? [] : [`--config=git.executable-path=${JSON.stringify(git)}`]
  const version = cachedSuccess(
    Effect.flatMap(
      Effect.suspend(() => runner.run({ program: "jj", args: ["--version"], cwd })),
      ({ stdout }) => requireVersion("jj", stdout, [0, 40]),
    ),
  )

  // Asking only after a failure keeps a read to one process.
  const preferVersionError = (error: ProcessError): ProcessEffect<never> =>
    error._tag === "ProcessExit" ? Effect.zipRight(version, Effect.fail(error)) : Effect.fail(error)

  const invocation = (args: ReadonlyArray<Argument>, options: RunOptions = {}) =>
    Effect.zipWith(
      Effect.flatMap(flatten(args), (flat) => fitCommandLine(fs, flat)),
      Effect.all([TransactionMark, TracksNewFiles]),
      (flat, [mark, tracksNewFiles]): Invocation => ({
        ...options,
        program: "jj",
        args: [
          ...pins,
          ...chosenGit,
          ...(mark === null ? [] : [`--config=${TRANSACTION_SETTING}=${mark}`]),
          ...flag('--config=snapshot.auto-track="none()"', !tracksNewFiles),
          ...flat,
        ],
        cwd,
        env: { ...gitEnvironment, ...options.env },
      }),
    )

  const run = (args: ReadonlyArray<Argument>, options?: RunOptions): ProcessEffect<Output> =>
    finishBeforeInterrupt(args, Effect.scoped(Effect.flatMap(invocation(args, options), runner.run))).pipe(
      Effect.retry(nextSecond),
      Effect.catchAll(preferVersionError),
      Effect.tap(reportRefused),
    )

  const styled = (args: ReadonlyArray<string>) =>
    Effect.map(Effect.flatten(MarkerStyle), (style) => [...style, ...args])

  const change: Commands["change"] = (args, options) =>
    Effect.flatMap(Effect.all([flatten(args), CheckoutWrapper]), ([flat, wrap]) =>
      mayCheckOut(flat)
        ? Effect.flatMap(styled(flat), (all) => wrap(queue(run(all, options))))
        : queue(run(flat, options)),
    )

  const view = (flags: ReadonlyArray<string>): Commands => {
    const query: Commands["query"] = (args, options) => run([flags, ...args], options)
    const stream: Commands["stream"] = (args) =>
      finishSnapshotBeforeInterrupt(
        flags,
        Stream.unwrapScoped(Effect.map(invocation([flags, ...args]), runner.stream)),
      ).pipe(Stream.retry(nextSecond), Stream.catchAll(preferVersionError))
    return {
      version,
      query,
      stream,
      change,
      rows: (rows, args) => Effect.flatMap(query([...args, rows.flag]), ({ stdout }) => rows.parse(stdout.split("\n"))),
      streamRows: (rows, args) =>
        stream([...args, rows.flag]).pipe(
          Stream.decodeText(),
          Stream.splitLines,
          Stream.mapChunksEffect((lines) => Effect.map(rows.parse(lines), Chunk.unsafeFromArray)),
        ),
      write: (...args) => Effect.asVoid(change(args)),
      readOnly: () => view([READ_ONLY]),
    }
  }
  return view([])
}

/** A flag and its value, or nothing without a value. The value may start with `-`. */
export const option = (name: string, value: string | undefined): Argument =>
  value === undefined ? [] : `${name}=${value}`

/** A flag before each of the revsets. */
export const revsets = (name: string, values: string | ReadonlyArray<string> | undefined): Argument =>
  Effect.map(
    Effect.forEach([values ?? []].flat(), (value) => positional("revision", value)),
    (checked) => checked.flatMap((value) => [name, value]),
  )

/** A flag and a whole number, or nothing without one. */
export const numeric = (name: string, value: number | undefined, minimum = 0): Argument =>
  value === undefined ? [] : Effect.map(wholeNumber(name.slice(2), value, minimum), (digits) => `${name}=${digits}`)
