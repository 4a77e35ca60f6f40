// For the code that walks a service's members at run time: its spans, its Promise form and its doubles.
import * as Predicate from "effect/Predicate"
import * as Stream from "effect/Stream"

/** An Effect is a Stream too, so ask about that first. */
export const isStream = (value: unknown): value is Stream.Stream<unknown, unknown, unknown> =>
  Predicate.hasProperty(value, Stream.StreamTypeId)

/** Whether a value is an object literal, and no instance of a class. */
export const isPlain = (value: unknown): value is Record<string, unknown> =>
  Predicate.isRecord(value) && Object.getPrototypeOf(value) === Object.prototype

export const field = (value: unknown, name: string): unknown =>
  Predicate.hasProperty(value, name) ? value[name] : undefined
