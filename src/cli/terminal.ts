// Results go to stdout; notices, progress and errors go to stderr.
import type { Readable } from "node:stream"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Feedback from "../process/Feedback.js"
import { ansi, harmless, inline, type Paint, plain } from "../render/text.js"

/** What a command sees of its process. Tests provide their own. */
export class Process extends Context.Reference<Process>()("vcs-toolkit/cli/Process", {
  defaultValue: (): { readonly stdin: Readable & { readonly isTTY?: boolean } } & Pick<
    NodeJS.Process,
    "stdout" | "stderr" | "env" | "cwd"
  > => process,
}) {}

/** Colours on a terminal that wants them, and none elsewhere. */
export const currentPaint: Effect.Effect<Paint> = Effect.map(Process, ({ stdout, env }) =>
  stdout.isTTY && stdout.hasColors(env) ? ansi : plain,
)

/** Takes output, and waits until it is written, so that a slow reader holds back the source. */
export type Sink = (text: string) => Effect.Effect<void>

/** Where text goes in place of stdout. */
export class Redirect extends Context.Reference<Redirect>()("vcs-toolkit/cli/Redirect", {
  defaultValue: (): Sink | null => null,
}) {}

/** Writes to stdout itself, and waits until that is done. */
export const writeStdout = (data: string | Uint8Array): Effect.Effect<void> =>
  Effect.flatMap(Process, ({ stdout }) =>
    Effect.async<void>((resume) => void stdout.write(data, (error) => resume(error ? Effect.never : Effect.void))),
  )

/** Writes a result's text. */
export const write: Sink = (text) => Effect.flatMap(Redirect, (sink) => (sink ?? writeStdout)(text))

/** Writes a text and a newline, or nothing for no text. */
export const print = (text: string): Effect.Effect<void> => (text === "" ? Effect.void : write(`${text}\n`))

/** Writes a line to stderr. */
export const printError = (text: string): Effect.Effect<void> =>
  Effect.map(Process, ({ stderr }) => void stderr.write(`${harmless(text)}\n`))

const CLEAR_LINE = "\r\x1b[K"

/** On a terminal, shows an effect's progress on one line, which is gone afterwards. */
export const withProgress = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.flatMap(Process, ({ stderr }) => {
    if (!stderr.isTTY) return effect
    let shown = false
    const show = ({ message }: Feedback.Progress) =>
      Effect.sync(() => {
        shown = true
        stderr.write(CLEAR_LINE + inline(harmless(message)).slice(0, (stderr.columns || 80) - 1))
      })
    return effect.pipe(Feedback.onProgress(show), Effect.ensuring(Effect.sync(() => shown && stderr.write(CLEAR_LINE))))
  })

/** Prints an effect's notices after it, also when it fails: one may say what the failure left behind. */
export const withNotices = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.suspend(() => {
    const notices = new Set<string>()
    return effect.pipe(
      Feedback.onNotice((notice) => Effect.sync(() => void notices.add(notice))),
      Effect.ensuring(Effect.suspend(() => Effect.forEach(notices, (notice) => printError(`note: ${notice}`)))),
    )
  })
