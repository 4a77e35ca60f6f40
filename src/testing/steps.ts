// How the type of a service becomes that of the steps that script it.
import type { Effect } from "effect/Effect"
import type { Stream } from "effect/Stream"
import type { Listing } from "../forge/listing.js"
import type { Failure as ForgeFailure } from "../forge/service.js"

/** A result with only the fields that a test needs. Reading one that was left out fails the test. */
export type Answer<A> = A extends string | number | boolean | null | undefined | Uint8Array
  ? A
  : A extends ReadonlyArray<infer Item>
    ? ReadonlyArray<Answer<Item>>
    : A extends Effect<infer Given, unknown, unknown>
      ? Answer<Given>
      : A extends Stream<infer Item, unknown, unknown>
        ? ReadonlyArray<Answer<Item>>
        : { readonly [Name in keyof A]?: Answer<A[Name]> }

/** One expected call, and its answer or its failure. */
export interface Expected<Name, Args extends ReadonlyArray<unknown>, A, E> {
  /** The method, such as `status` or `pulls.create`. */
  readonly call: Name
  /** The exact arguments, or a test for them. Default: any. */
  readonly args?: Readonly<Args> | ((...args: Args) => boolean)
  /** For a Stream or a Listing, its items. It can be left out where the result is an object, or nothing. */
  readonly answer?: Answer<A>
  readonly failure?: E
}

// An Effect is a Stream too, so it is asked about first.
type StepOf<Name, Args extends ReadonlyArray<unknown>, Result> = [Result] extends [Effect<infer A, infer E, unknown>]
  ? Expected<Name, Args, A, E>
  : [Result] extends [Stream<infer A, infer E, unknown>]
    ? Expected<Name, Args, ReadonlyArray<A>, E>
    : [Result] extends [Listing<infer A>]
      ? Expected<Name, Args, ReadonlyArray<A>, ForgeFailure>
      : Expected<Name, Args, Result, never>

type StepsOfMember<Name extends string, T> = [T] extends [(...args: infer Args) => infer Result]
  ? Args extends [Effect<unknown, unknown, unknown>, ...unknown[]]
    ? never
    : StepOf<Name, Args, Result>
  : [T] extends [Stream<unknown, unknown, unknown> | Listing<unknown>]
    ? StepOf<Name, [], T>
    : [T] extends [string | number | boolean]
      ? never
      : Steps<T, `${Name}.`>

/** The steps of every method of a service, or of a group within one. */
export type Steps<Service, Prefix extends string = ""> = {
  [Name in keyof Service & string]: StepsOfMember<`${Prefix}${Name}`, Service[Name]>
}[keyof Service & string]

/** A call that was made. */
export interface Call {
  readonly call: string
  readonly args: ReadonlyArray<unknown>
}

/** The record of a script's run. */
export interface Recorded {
  /** The calls made so far, in order. */
  readonly calls: Effect<ReadonlyArray<Call>>
}
