// How the type of a service becomes that of its Promise form. scripts/signatures.mjs follows the same rules.
/// <reference lib="esnext.disposable" preserve="true" />
import type { Effect } from "effect/Effect"
import type { Stream } from "effect/Stream"
import type { Listing } from "../forge/listing.js"
import type { Progress } from "../process/Feedback.js"
import type { Services } from "./services.js"

/** What applies to each call of a handle. */
export interface CallOptions {
  /** Ends the calls and their processes. They reject with the signal's reason. */
  readonly signal?: AbortSignal | undefined
  /** The deadline of a call in milliseconds, or in `for await` that of each item. Default: none. */
  readonly timeout?: number | undefined
  readonly onProgress?: ((progress: Progress) => void) | undefined
  /** Receives what qualifies an answer, such as that hooks were skipped. Default: a line on stderr. */
  readonly onNotice?: ((sentence: string) => void) | undefined
}

/** `await` gives all the items. `for await` gives one at a time, and ends the work when the loop is left. */
export interface Items<A> extends AsyncIterable<A>, Promise<ReadonlyArray<A>> {}

/** A list on a forge, which can also be read a stretch at a time. */
export interface Pages<A> extends Items<A> {
  readonly page: Member<Listing<A>["page"]>
}

type Lazy = Stream<unknown, unknown, unknown> | Listing<unknown>
type Callable = (...args: never) => unknown
type Plain =
  | string
  | number
  | boolean
  | ReadonlyArray<unknown>
  | Uint8Array
  | Date
  | ReadonlySet<unknown>
  | ReadonlyMap<unknown, unknown>

type ServiceName<T> = { [Name in keyof Services]: T extends Services[Name] ? Name : never }[keyof Services]

type Value<T> = T extends Plain | null | undefined
  ? T
  : [ServiceName<T>] extends [never]
    ? [Extract<T[keyof T], Lazy | Callable>] extends [never]
      ? T
      : Members<T>
    : Handles[ServiceName<T>]

// An Effect is a Stream too, so it is asked about first.
type Result<T> = [T] extends [Effect<infer A, unknown, unknown>]
  ? Promise<Value<A>>
  : [T] extends [Stream<infer A, unknown, unknown>]
    ? Items<A>
    : [T] extends [Listing<infer A>]
      ? Pages<A>
      : Value<T>

type Listener = (value: never) => Effect<void, unknown, unknown>
type Callback<T> = T extends (...args: infer Args) => Effect<void, unknown, unknown> ? (...args: Args) => void : T

/** Options with a plain callback in place of each function that gives an Effect. */
type WithCallbacks<Options> = { readonly [Name in keyof Options]: Callback<Options[Name]> }

// Any other argument keeps its type, and so its name.
type Argument<T> = T extends Plain | null | undefined
  ? T
  : [Extract<T[keyof T], Listener>] extends [never]
    ? T
    : WithCallbacks<T>

type Arguments<Args extends ReadonlyArray<unknown>> = { [Index in keyof Args]: Argument<Args[Index]> }

type Member<T> = [T] extends [Lazy]
  ? () => Result<T>
  : [T] extends [(...args: infer Args) => infer Given]
    ? Args extends [Effect<unknown, unknown, unknown>, ...infer Rest]
      ? <A>(task: () => PromiseLike<A>, ...rest: Rest) => Promise<A>
      : (...args: Arguments<Args>) => Result<Given>
    : Value<T>

type Members<T> = { readonly [Name in keyof T]: Member<T[Name]> }

interface Adjustable<Name extends keyof Services> {
  /** The same, with these options in place of the earlier ones. An earlier `signal` still counts. */
  readonly with: (options: CallOptions) => Handles[Name]
}

/** A git or jj repository. */
export interface Repo extends Members<Services["Repo"]>, Adjustable<"Repo"> {}

/** What only git can do. */
export interface Git extends Members<Services["Git"]>, Adjustable<"Git"> {}

/** What only jj can do. */
export interface Jj extends Members<Services["Jj"]>, Adjustable<"Jj"> {}

/** A repository on GitHub, GitLab or Gitea. */
export interface Forge extends Members<Services["Forge"]>, Adjustable<"Forge"> {}

/** A throwaway repository that sees none of the user's configuration. */
export interface Sandbox extends Members<Services["Sandbox"]>, Adjustable<"Sandbox"> {}

/** The Promise form of each service. */
export interface Handles {
  readonly Repo: Repo
  readonly Git: Git
  readonly Jj: Jj
  readonly Forge: Forge
  readonly Sandbox: Sandbox
}

/** What was opened. A script need not close it. */
export interface Closable extends AsyncDisposable {
  /** Ends its calls, processes and connections, and those of every handle that came from it. */
  readonly close: () => Promise<void>
}
