// The life of a handle: what it runs on, and how it ends.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { IdleCheckMillis } from "../git/plumbing/catFile.js"
import { type NodeEffect, nodeLayer } from "../operations/node.js"
import { checkArguments } from "./check.js"
import { handleOf, withOptions } from "./handle.js"
import { type Caller, run } from "./run.js"
import type { Services } from "./services.js"
import { signatures } from "./signatures.js"
import type { CallOptions, Closable, Handles } from "./types.js"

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
