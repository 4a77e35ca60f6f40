// Gives a service its Promise form, member by member, as its signature says, and ends it when it is closed.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import { identity } from "effect/Function"
import * as Layer from "effect/Layer"
import * as Predicate from "effect/Predicate"
import * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { IdleCheckMillis } from "../git/plumbing/catFile.js"
import { type NodeEffect, nodeLayer } from "../operations/node.js"
import { field, isStream } from "../process/values.js"
import { checkArguments } from "./check.js"
import { type Caller, fromTask, itemsOf, listener, run } from "./run.js"
import type { Services } from "./services.js"
import { type Shape, type Signature, signatures } from "./signatures.js"
import type { CallOptions, Closable, Handles } from "./types.js"

/** A member or a result, which is made only once the arguments that lead to it have passed. */
type Source = Effect.Effect<unknown, unknown>

const runOrThrow = <A>(effect: Effect.Effect<A, unknown>): A =>
  Either.getOrThrowWith(Effect.runSync(Effect.either(effect)), identity)

const narrowed = <A>(source: Source, is: (value: unknown) => value is A): Effect.Effect<A, unknown> =>
  Effect.filterOrDieMessage(source, is, "A member of a service is not what its type says.")

const fieldOf = (source: Source, name: string): Source => Effect.map(source, (value) => field(value, name))

/** The caller with further options. */
const withOptions = (caller: Caller, { signal, ...options }: CallOptions): Caller => ({
  ...caller,
  ...options,
  signals: signal === undefined ? caller.signals : [...caller.signals, signal],
})

/** A checked argument, with each plain function in the form that the library takes. */
const adapted = (given: unknown, shape: Shape = []): unknown => {
  if (Predicate.isFunction(given)) {
    if (shape.some(({ is }) => is === "task")) return fromTask(() => given())
    return shape.some(({ is }) => is === "listener") ? listener((value) => given(value)) : given
  }
  if (!Predicate.isRecord(given)) return given
  const callbacks = Object.entries(given).filter(([, option]) => Predicate.isFunction(option))
  const shapeOf = (name: string) => shape.flatMap((form) => (form.is === "object" && form.fields[name]) || [])
  if (callbacks.length === 0) return given
  return { ...given, ...Object.fromEntries(callbacks.map(([name, call]) => [name, adapted(call, shapeOf(name))])) }
}

const result = (caller: Caller, name: string, signature: Signature, source: Source): unknown => {
  switch (signature.is) {
    case "effect":
      return run(caller, name, Effect.flatten(narrowed(source, Effect.isEffect))).then((value) =>
        wrapValue(caller, name, signature.gives, value),
      )
    case "stream":
      return itemsOf(caller, name, Stream.unwrap(narrowed(source, isStream)))
    case "listing":
      return {
        ...itemsOf(caller, name, Stream.unwrap(narrowed(fieldOf(source, "stream"), isStream))),
        page: member(caller, `${name}.page`, signature.page, fieldOf(source, "page")),
      }
    default:
      return wrapValue(caller, name, signature, runOrThrow(source))
  }
}

const member = (caller: Caller, name: string, signature: Signature, source: Source): unknown => {
  if (signature.is === "service" || signature.is === "group")
    return wrapValue(caller, name, signature, runOrThrow(source))
  return (...args: ReadonlyArray<unknown>) => {
    if (signature.is !== "function") {
      return result(caller, name, signature, Effect.zipRight(checkArguments(name, [], args), source))
    }
    const { parameters, gives } = signature
    const called = Effect.map(narrowed(source, Predicate.isFunction), (method) =>
      method(...args.map((given, index) => adapted(given, parameters[index]?.shape))),
    )
    return result(caller, name, gives, Effect.zipRight(checkArguments(name, parameters, args), called))
  }
}

const group = (caller: Caller, prefix: string, signature: Signature, value: object): object => {
  const members = signature.is === "group" ? signature.members : {}
  const made = {}
  for (const name of Object.keys(value)) {
    const own = members[name]
    const source = Effect.sync(() => field(value, name))
    // On demand, since a service can lead to itself, as `jj.readOnly` does.
    const get = () => (own === undefined ? field(value, name) : member(caller, prefix + name, own, source))
    const isPlain = own?.is !== "service"
    Object.defineProperty(
      made,
      name,
      isPlain ? { value: get(), enumerable: true, writable: true, configurable: true } : { get, enumerable: true },
    )
  }
  return made
}

const wrapValue = (caller: Caller, name: string, signature: Signature, value: unknown): unknown => {
  if (signature.is === "data" || !Predicate.isObject(value)) return value
  return signature.is === "service"
    ? handleOf(caller, signature.name, value)
    : group(caller, `${name}.`, signature, value)
}

/** The Promise form of a service. */
const handleOf = <Name extends keyof Services>(caller: Caller, name: Name, service: object): Handles[Name] => {
  const handle: object = Object.assign(group(caller, "", signatures.services[name], service), {
    with: (options: CallOptions) => {
      runOrThrow(checkArguments("with", [{ name: "options", shape: signatures.callOptions }], [options]))
      return handleOf(withOptions(caller, options), name, service)
    },
  })
  // biome-ignore lint/nursery/noUnsafeTypeAssertion: the signatures and `Handles` are both derived from `Services`
  return handle as Handles[Name]
}

// A script cannot exit while git's kept reader lives, so that goes as soon as the calls pause.
const base = Layer.merge(nodeLayer, Layer.succeed(IdleCheckMillis, 10))

/** Checks the arguments of `entry`, whose last are its options, and gives the service's handle. */
export const open = async <Name extends keyof Services>(
  name: Name,
  entry: string,
  args: readonly [...ReadonlyArray<unknown>, CallOptions],
  opening: () => NodeEffect<Services[Name]>,
): Promise<Handles[Name] & Closable> => {
  const scope = Effect.runSync(Scope.make())
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  const { unsafeMap } = Context.add(Effect.runSync(Layer.buildWithScope(base, scope)), Scope.Scope, scope)
  const plain: Caller = { context: Context.unsafeMake(unsafeMap), scope, signals: [] }
  try {
    await run(plain, entry, checkArguments(entry, signatures.functions[entry] ?? [], args))
    const { signal, timeout, onProgress, onNotice }: CallOptions = args.at(-1) ?? {}
    const caller = withOptions(plain, { signal, timeout, onProgress, onNotice })
    const service = await run(caller, entry, Effect.suspend(opening))
    return Object.assign(handleOf(caller, name, service), { close, [Symbol.asyncDispose]: close })
  } catch (error) {
    await close()
    throw error
  }
}
