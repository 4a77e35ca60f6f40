// One value defines an operation. The MCP tool, the subcommand, the extension's tool and the reference derive from it.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Alias, Aliases } from "./aliases.js"
import { shared } from "./arguments.js"
import { decodeArguments } from "./decode.js"
import type { Failure, OperationError } from "./OperationError.js"
import type { Services, Session } from "./session.js"

/** The groups of tools. `core` is a further one, across these. */
export const toolsets = ["repo", "conflicts", "forge", "issues", "pulls", "ci", "releases"] as const

/** What the surfaces know of an operation. */
export interface Metadata {
  readonly name: string
  readonly description: string
  readonly toolset: (typeof toolsets)[number]
  /** Part of the daily loop, and so of the `core` toolset. */
  readonly core?: true
  /** Required, so that a write cannot pass the gate by saying nothing. */
  readonly access: "read" | "localWrite" | "remoteWrite"
  /** The hints are for the worst case. */
  readonly destructive?: true
  readonly idempotent?: true
  /** A repository operation that reaches a remote. */
  readonly network?: true
  /** The subcommand's words, then the arguments that it takes by position: `pr view number`. */
  readonly command: readonly [words: string, ...positionals: Array<string>]
  /** What follows the subcommand's words in the help's example. */
  readonly example?: string
  readonly aliases?: ReadonlyArray<Alias>
  /** A subcommand that is offered to no agent. */
  readonly commandOnly?: true
  /** Its items are paths or have one, so the subcommand can print just those, and end each with NUL. */
  readonly listsPaths?: true
  /** The subcommand's switches that stay among its words, since their order counts, with their descriptions. */
  readonly orderedSwitches?: Readonly<Record<string, string>>
  /** Its items have an `id` and `parents`, so the subcommand can draw their graph. */
  readonly listsCommits?: true
  /** The defaults with which the subcommand answers `--json` as the tool does. */
  readonly withJson?: Readonly<Record<string, string>>
  /** The arguments that the subcommand gets when its whole result goes to a pipe or a file. They are no flags. */
  readonly whenPiped?: Readonly<Record<string, string>>
  /** A read that looks at the working copy anyway, and so takes a checkpoint in a server that may undo. */
  readonly checkpoint?: {
    /** The arguments with which it looks elsewhere. */
    readonly unless?: ReadonlyArray<string>
    /** The subcommand takes one too, in a worktree that has had one. */
    readonly inCommand?: true
  }
  /** A local write that changes neither the branch nor the files, and so answers without their state. */
  readonly stateless?: true
  /** The arguments that the subcommand refuses empty, since an unset variable would aim the write elsewhere. */
  readonly neverEmpty?: ReadonlyArray<string>
  /** How to get the rest of an item that was cut. */
  readonly whenCut?: string
  /** For one that runs others: the calls that some arguments ask for. Each must be allowed by itself. */
  readonly steps?: (args: unknown) => Effect.Effect<ReadonlyArray<Step>, OperationError>
}

/** One call of a batch. */
export interface Step {
  readonly operation: Operation
  readonly args: object
}

/** A successful result that a script will want to branch on. */
export type Verdict = "conflicts" | "failing" | "pending" | "none" | "noMatch" | "differences"

/** A list from the caller's offset on. It may run past the caller's limit. */
export interface Items<A> {
  readonly items: Stream.Stream<A, Failure>
  readonly total: number | null
  /** Whether there is more after `items` ends. */
  readonly more?: boolean
  /** The page is shown last item first, once the limit and the budget have ended it. */
  readonly reversed?: boolean
  /** Further fields of the answer. */
  readonly extra?: object
  /** Asked once the items have been read. */
  readonly verdict?: () => Verdict | undefined
}

export interface Paging {
  readonly offset?: number | undefined
  readonly limit?: number | undefined
}

/** What the caller asked for, as far as the form of the answer depends on it. */
export interface OutputOptions extends Paging {
  readonly waitSeconds: number
}

/** What an operation made, before it is bounded or rendered. `whole` is refused rather than cut. */
export type Result =
  | { readonly _tag: "Value"; readonly value: object; readonly whole?: true; readonly verdict?: Verdict | undefined }
  | ({ readonly _tag: "List"; readonly window: Paging } & Items<unknown>)
  | { readonly _tag: "Text"; readonly bytes: Stream.Stream<Uint8Array, Failure> }

/** The verdict on a result that has been read. */
export const verdictOf = (result: Result): Verdict | undefined =>
  result._tag === "Value" ? result.verdict : result._tag === "List" ? result.verdict?.() : undefined

/** The work of one call, whose scope ends with its answer. */
export type Run<A> = Effect.Effect<A, Failure, Services | Scope.Scope>

/** The form of an operation's answer: its Schema (an item's, for a list), and how to wrap what `run` gives. */
export interface Output<A> {
  readonly form: Result["_tag"]
  readonly schema: Schema.Schema.AnyNoContext
  /** The Schema of the answer's further fields. */
  readonly extra?: Schema.Schema.AnyNoContext
  readonly wrap: (made: A, asked: OutputOptions) => Result
}

export const value = <A extends object, I>(
  schema: Schema.Schema<A, I>,
  options: { readonly whole?: true; readonly verdict?: (value: A, asked: OutputOptions) => Verdict | undefined } = {},
): Output<A> => ({
  form: "Value",
  schema,
  wrap: (made, asked) => ({
    _tag: "Value",
    value: made,
    whole: options.whole,
    verdict: options.verdict?.(made, asked),
  }),
})

/** A list. `run` gives either the whole of it as an array, or `Items` that start at the offset. */
export const listOf = <A, I>(schema: Schema.Schema<A, I>): Output<ReadonlyArray<A> | Items<A>> => ({
  form: "List",
  schema,
  wrap: (made, window) => ({ _tag: "List", window, ...("items" in made ? made : fromArray(made, window)) }),
})

export const fromArray = <A>(all: ReadonlyArray<A>, { offset = 0 }: Paging): Items<A> => ({
  items: Stream.fromIterable(all.slice(offset)),
  total: all.length,
})

export const plainText: Output<Stream.Stream<Uint8Array, Failure>> = {
  form: "Text",
  schema: Schema.String,
  wrap: (bytes) => ({ _tag: "Text", bytes }),
}

/** A call whose arguments were accepted. */
export interface Call {
  /** Time that the caller asked to wait, which the deadline does not count. */
  readonly waitSeconds: number
  readonly run: (session: Session) => Run<Result>
}

export interface Operation extends Metadata {
  /** What it acts on. */
  readonly subject: "repo" | "forge"
  readonly input: Schema.Schema.AnyNoContext
  readonly output: Omit<Output<never>, "wrap">
  /** The operation as a subcommand, where that differs from the tool. */
  readonly asCommand: Operation | undefined
  readonly decode: (args: unknown) => Effect.Effect<Call, OperationError>
}

/** The arguments of an operation, and what it does with them. `Subject` is what it acts on: a repository, a forge. */
interface Handler<Input, I, A, Subject> extends Pick<Metadata, "listsPaths" | "withJson" | "whenPiped"> {
  readonly input: Schema.Schema<Input, I>
  readonly aliases?: Aliases<NoInfer<Input> & Paging>
  readonly waitSeconds?: (input: Input) => number | undefined
  readonly run: (subject: Subject, input: Input & Paging, session: Session) => Run<NoInfer<A>>
}

/** An operation as it is written. */
export interface Definition<Input, I, CommandInput, CI, A, Subject>
  extends Omit<Metadata, "toolset" | "aliases">,
    Handler<Input, I, A, Subject> {
  /** Default: the one named after its subject. */
  readonly toolset?: Metadata["toolset"]
  readonly output: Output<A>
  /** The subcommand's own handler, where it takes arguments that no agent is offered. */
  readonly asCommand?: Handler<CommandInput, CI, A, Subject>
}

/** What a kind of subject does around the run of an operation, and the fields that this adds to the answer. */
export interface Around<Subject> {
  readonly run: (run: Run<Result>, subject: Subject, session: Session) => Run<Result>
  readonly extra?: Schema.Schema.AnyNoContext
}

/** Makes the function that defines operations on one kind of subject, which the `target` arguments choose. */
export const operationsOn =
  <Target, TI, Subject>(
    subject: Operation["subject"],
    target: Schema.Schema<Target, TI>,
    choose: (session: Session, target: Target, operation: Pick<Metadata, "access" | "checkpoint">) => Run<Subject>,
    aroundOf?: (operation: Pick<Metadata, "access" | "stateless">) => Around<Subject> | undefined,
  ) =>
  <Input, I, CommandInput, CI, A>(definition: Definition<Input, I, CommandInput, CI, A, Subject>): Operation => {
    const { toolset = subject, asCommand } = definition
    const around = aroundOf?.(definition)
    const output = { extra: around?.extra, ...definition.output }
    const make = <In, Encoded>(handler: Handler<In, Encoded, A, Subject>, variant?: Operation): Operation => {
      const paging: Schema.Schema<Paging> = Schema.Struct(output.form === "List" ? shared.window : {})
      let whole: Schema.Schema<In & Paging & Target, Encoded & Paging & TI> | undefined
      // Built on first use: a command needs one of these, and building all would slow its start.
      const input = () => {
        whole ??= Schema.extend(Schema.extend(handler.input, paging), target)
        return whole
      }
      return {
        ...definition,
        ...handler,
        subject,
        toolset,
        output,
        asCommand: variant,
        get input() {
          return input()
        },
        decode: (args) =>
          Effect.map(decodeArguments(input(), args), (decoded) => {
            const waitSeconds = handler.waitSeconds?.(decoded) ?? 0
            return {
              waitSeconds,
              run: (session) =>
                Effect.flatMap(choose(session, decoded, definition), (chosen) => {
                  const asked = { offset: decoded.offset, limit: decoded.limit, waitSeconds }
                  const run = Effect.map(handler.run(chosen, decoded, session), (made) => output.wrap(made, asked))
                  return around?.run(run, chosen, session) ?? run
                }),
            }
          }),
      }
    }
    return make(definition, asCommand && make(asCommand))
  }
