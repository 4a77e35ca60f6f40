// A line that git, jj or gh would take and `vcs` does not, and what to do about it.
import * as Effect from "effect/Effect"
import type { YieldWrap } from "effect/Utils"
import { shellQuoted } from "../../hardened/findings.js"
import type { Failure } from "../../operations/OperationError.js"
import type { Repo } from "../../repo/service.js"
import type { Services } from "../Subcommand.js"

export type Read<A> = Effect.Effect<A, Failure, Services>

type Words = ReadonlyArray<string>

/** What followed a guess's words. */
export interface Typed {
  /** Which of the guess's `words` the line starts with. */
  readonly command: string
  /** The words before `--`, and those after it. */
  readonly words: Words
  readonly literals: Words
  readonly all: Words
  /** The whole of it in its order, without the guess's own flags. */
  readonly rest: Words
  /** The flags that are not the guess's own, with their values. */
  readonly flags: Words
  /** Those of them that every command takes. */
  readonly globals: Words
  readonly has: (...flags: Words) => boolean
  readonly values: (...flags: Words) => Words
  readonly repo: Read<Repo>
  readonly isRevision: (word: string) => Read<boolean>
  /** The directory that typed paths start in. */
  readonly here: Read<string>
}

export type Answer =
  /** Lines that together do what was meant, and never more. The first that fails ends them. */
  | { readonly run: ReadonlyArray<Words>; readonly note?: string | undefined; readonly stdin?: string }
  /** There is nothing to do, for this reason. */
  | { readonly done: string }
  /** No line means quite the same, so the error says what comes closest. */
  | { readonly advice: string }

export interface Guess {
  /** The first words of the lines that it is for. The empty text stands for any. */
  readonly words: Words
  /** One of these flags must be there. They are its own. */
  readonly when?: Words
  /** Its further switches, and its flags that take a value. */
  readonly switches?: Words
  readonly values?: Words
  /** It is also for a line that was read, and then failed for this reason, which must mean that nothing changed. */
  readonly after?: "UnknownRevision" | "Invalid"
  /** Undefined leaves the line to the next guess. */
  readonly answer: (typed: Typed) => Answer | undefined | Read<Answer | undefined>
}

export const run = (...line: Words): Answer => ({ run: [line] })

const asLine = (words: Words): string => words.map(shellQuoted).join(" ")

/** Writes that happen all or none, and are one undo. */
export const write = ({ flags }: Typed, steps: ReadonlyArray<Words>): Answer => {
  const [first, second] = steps
  if (first === undefined) return { done: "No tracked file there differs; nothing was changed." }
  const end = first.includes("--") ? first.indexOf("--") : first.length
  return second === undefined
    ? run(...first.toSpliced(end, 0, ...flags))
    : { run: [["batch", ...flags]], stdin: steps.map(asLine).join("\n") }
}

export const advise = (advice: string): Answer => ({ advice })

/** The answer that hands the rest of the line to another command. */
export const sameAs =
  (...words: Words) =>
  ({ rest }: Typed): Answer =>
    run(...words, ...rest)

/** Whether a line has no flags but the guess's own and those of every command. */
export const isPlain = ({ flags, globals }: Typed): boolean => flags.length === globals.length

/** A line for a message, ready to be pasted into a shell. */
export const call = (...words: Words): string => `\`vcs ${asLine(words)}\``

/** The words, or a placeholder if there are none or too many to read. */
export const orPlaceholder = (words: Words, placeholder: string): Words =>
  words.length === 0 || words.length > 20 ? [placeholder] : words

/** Paths for a line in a message, where one that starts with a dash must not read as a flag. */
export const pathsOr = (paths: Words, placeholder = "PATH..."): Words =>
  orPlaceholder(paths, placeholder).map((path) => (path.startsWith("-") ? `./${path}` : path))

/** `-m` with what was typed after it. */
export const messageOf = ({ values }: Typed): Words =>
  orPlaceholder(values("m", "message"), "MESSAGE").flatMap((paragraph) => ["-m", paragraph])

/** An answer that needs the repository. */
export const inRepo =
  (answer: (typed: Typed, repo: Repo) => Generator<Yielded, Answer | undefined, never>) =>
  (typed: Typed): Read<Answer | undefined> =>
    Effect.flatMap(typed.repo, (repo) => Effect.gen(() => answer(typed, repo)))

type Yielded = YieldWrap<Read<unknown>>
