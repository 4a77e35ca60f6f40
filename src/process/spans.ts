// Makes each method of a service a span. Text reaches an attribute only under a name that is listed here, so the
// message, patch or query of a new method stays out of traces.
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"
import * as Tracer from "effect/Tracer"
import { isPlain, isStream } from "./values.js"

/** The arguments whose text names something, or picks one of a few words. */
const NAMING = new Set(
  `after backend base before branch branches expected expectedHead fastForward feature from globs id into kind name
  names onto owner path paths ref remote rev revs run source state strategy tag target to upTo`.split(/\s+/),
)

const LONGEST_TEXT = 200
const MOST_ITEMS = 10

// A remote may be given as a URL, which can hold a secret in its user, its path or its query.
const shortened = (text: string): string => {
  const start = text.slice(0, LONGEST_TEXT)
  if (text.includes("://") || /:.*@/.test(start)) return "<url>"
  return start === text ? text : `${start}…`
}

const attributesOf = (name: string, value: unknown): ReadonlyArray<readonly [string, unknown]> => {
  if (typeof value === "number" || typeof value === "boolean") return [[name, value]]
  if (typeof value === "string") return NAMING.has(name) ? [[name, shortened(value)]] : []
  if (!Array.isArray(value)) return []
  const count = [`${name}.count`, value.length] as const
  return NAMING.has(name) ? [[name, value.slice(0, MOST_ITEMS).map(String).map(shortened)], count] : [count]
}

/** A span's name and attributes. */
export interface Call {
  readonly name: string
  readonly attributes: Readonly<Record<string, unknown>>
}

/** The call, with those of the arguments that a trace may show, each as `vcs.NAME`. */
export const withArguments = (call: Call, named: object): Call => {
  const attributes = { ...call.attributes }
  for (const [name, value] of Object.entries(named)) {
    for (const [key, shown] of attributesOf(name, value)) attributes[`vcs.${key}`] = shown
  }
  return { name: call.name, attributes }
}

// A stack trace would cost more than the span, and would show only this file.
const optionsOf = ({ attributes }: Call) => ({ attributes, captureStackTrace: false })

// Inside a span, Effect wraps an error in a proxy that names the span. A caller with no span gets the error itself.
const isOutermost = Effect.map(Effect.serviceOption(Tracer.ParentSpan), Option.isNone)
const unwrapped = <E>(cause: Cause.Cause<E>): Cause.Cause<E> => Cause.map(cause, Cause.originalError)

/** Runs an effect as the span of a call. */
export const inSpan =
  (call: Call) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
    const traced = Effect.withSpan(effect, call.name, optionsOf(call))
    return Effect.flatMap(isOutermost, (is) => (is ? Effect.mapErrorCause(traced, unwrapped) : traced))
  }

/** The span of a function that belongs to no service. */
export const inSpanOf = (name: string, args: object = {}) => inSpan(withArguments({ name, attributes: {} }, args))

/** The services in context, to keep for later calls. The span is left out, since each of those has its own. */
export const servicesToKeep = <R>(): Effect.Effect<Context.Context<Exclude<R, Tracer.ParentSpan>>, never, R> =>
  Effect.map(Effect.context<R>(), Context.omit(Tracer.ParentSpan))

/** Logs at level Debug, outside the span. Effect would copy the line, with its arguments, into the trace. */
export const logUntraced = (line: () => string): Effect.Effect<void> =>
  Effect.whenLogLevel(
    Effect.mapInputContext(
      Effect.suspend(() => Effect.logDebug(line())),
      (context: Context.Context<never>) => Context.omit(Tracer.ParentSpan)(context),
    ),
    "Debug",
  )

/** Runs a stream as the span of a call, from its first pull until it ends or is left. */
export const streamInSpan =
  (call: Call) =>
  <A, E, R>(stream: Stream.Stream<A, E, R>): Stream.Stream<A, E, R> => {
    const traced = Stream.withSpan(stream, call.name, optionsOf(call))
    return Stream.unwrap(Effect.map(isOutermost, (is) => (is ? Stream.mapErrorCause(traced, unwrapped) : traced)))
  }

/** What the types of a service would tell, if they were there at run time. */
export interface Description {
  /** The name of a method's first argument, unless that is its options. */
  readonly subject: (method: string, argument: unknown) => string | undefined
  /** Traces a member or a result that is neither an Effect nor a Stream. Undefined for any that it does not know. */
  readonly other?: (value: unknown, call: Call) => unknown
}

/** `subject` for a table of argument names, each with the methods that take it first. */
export const subjectIn =
  (table: Readonly<Record<string, ReadonlyArray<string>>>) =>
  (method: string): string | undefined =>
    Object.keys(table).find((name) => table[name]?.includes(method))

/** A copy of a service in which each member, in nested groups too, is a span named `NAME.group.member`. */
export const withSpans = <Service extends object>(service: Service, of: Call, { subject, other }: Description) => {
  const traced = (value: unknown, call: Call): unknown => {
    if (Effect.isEffect(value)) return inSpan(call)(value)
    return isStream(value) ? streamInSpan(call)(value) : other?.(value, call)
  }
  const member = (value: unknown, path: string): unknown => {
    const call = { name: `${of.name}.${path}`, attributes: of.attributes }
    if (!Predicate.isFunction(value)) return traced(value, call) ?? (isPlain(value) ? group(value, `${path}.`) : value)
    return (...args: ReadonlyArray<unknown>) => {
      const result: unknown = value(...args)
      const first = subject(path, args[0])
      const named = Object.assign(first === undefined ? {} : { [first]: args[0] }, ...args.filter(isPlain))
      return traced(result, withArguments(call, named)) ?? result
    }
  }
  const group = <Group extends object>(members: Group, prefix: string): Group => {
    const copy = { ...members }
    for (const [name, value] of Object.entries(members)) Reflect.set(copy, name, member(value, prefix + name))
    return copy
  }
  return group(service, "")
}
