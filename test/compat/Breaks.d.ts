// Compares a released type with today's, as their consumer meets them. Assignability would not do: it misses a removed
// option, and refuses a new error reason or a new method of a service that is also an argument.
import type { YieldableError } from "effect/Cause"
import type { Tag } from "effect/Context"
import type { Effect } from "effect/Effect"
import type { Layer } from "effect/Layer"
import type { Schema } from "effect/Schema"
import type { Stream } from "effect/Stream"

/** "out" is a value that the package gives, and "in" one that it takes. */
type Way = "out" | "in"
type Flip<W> = W extends "out" ? "in" : "out"

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false
type IsNever<T> = [T] extends [never] ? true : false
type At<Step extends string, Found> = Found extends string ? `${Step}${Found}` : never
type Unless<Holds, Problem> = Holds extends true ? never : Problem
type Plain = string | number | bigint | boolean | symbol | null | undefined
type Shown<T> = T extends symbol ? "symbol" : `${T & Exclude<Plain, symbol>}`

/** Each way in which `New` breaks a program that was written against `Old`, as a path. It is `never` if none does. */
export type Breaks<Old, New, W extends Way = "out", Depth extends 0[] = []> = Depth["length"] extends 10
  ? never
  : Same<Old, New> extends true
    ? never
    : unknown extends Old
      ? never
      : unknown extends New
        ? Unless<Same<W, "in">, " became unknown">
        :
            | PlainBreaks<Extract<Old, Plain>, Extract<New, Plain>, W>
            | ObjectBreaks<Exclude<Old, Plain>, Exclude<New, Plain>, W, [...Depth, 0]>

// A result may gain a named case, such as a reason, but may not become null or any string.
type PlainBreaks<Old, New, W> =
  | At<" lost ", Shown<Exclude<W extends "out" ? NonNullable<Old> : Old, New>>>
  | (W extends "out" ? At<" may now be ", Shown<Unnamed<Exclude<New, Old>, Old>>> : never)
type Unnamed<Gained, Old> = Gained extends string
  ? string extends Gained
    ? "any string"
    : Unless<[Extract<Old, string>] extends [never] ? false : true, Gained>
  : Gained

// Each released member of a union needs one of today's that keeps it.
type ObjectBreaks<Old, New, W extends Way, D extends 0[]> = Old extends unknown
  ? Best<Trials<Old, Old extends { _tag: infer Name } ? Extract<New, { _tag: Name }> : New, W, D>>
  : never
type Trials<Old, New, W extends Way, D extends 0[]> = New extends unknown ? [Member<Old, New, W, D>] : never
type Best<Found extends [unknown]> =
  IsNever<Found> extends true ? " lost a case" : IsNever<Extract<Found, [never]>> extends true ? Found[0] : never

type Channels<T> = [T] extends [Tag<infer _, infer Service>]
  ? ["tag", Service, never, never]
  : [T] extends [Schema<infer A, infer _, infer R>]
    ? ["schema", A, never, R]
    : [T] extends [Effect<infer A, infer E, infer R>]
      ? ["effect", A, E, R]
      : [T] extends [Stream<infer A, infer E, infer R>]
        ? ["stream", A, E, R]
        : [T] extends [Layer<infer A, infer E, infer R>]
          ? ["layer", A, E, R]
          : [T] extends [ReadonlyArray<infer A>]
            ? ["array", A, never, never]
            : [T] extends [abstract new (...args: infer Args) => infer A]
              ? ["class", (...args: Args) => A, never, never]
              : ["other", never, never, never]

type Member<Old, New, W extends Way, D extends 0[]> = [Old] extends [YieldableError]
  ? Fields<Omit<Old, keyof YieldableError>, New, W, D>
  : Channels<Old>[0] extends "other"
    ? Old extends (...args: infer Args) => infer Result
      ? Call<Args, Result, New, W, D>
      : Fields<Old, New, W, D>
    : Wrapped<Channels<Old>, Channels<New>, W, D>

type Wrapped<Old extends unknown[], New extends unknown[], W extends Way, D extends 0[]> = New[0] extends Old[0]
  ?
      | Breaks<Old[1], New[1], W, D>
      | At<" (error)", Breaks<Old[2], New[2], W, D>>
      | (W extends "out" ? Needs<Old[3], New[3]> : never)
  : ` is no longer of the kind ${Old[0] & string}`

type Needs<Old, New> = New extends unknown
  ? Unless<true extends (Old extends unknown ? Has<New, Old> : never) ? true : false, " needs another service">
  : never
type Has<New, Old> = keyof Old extends keyof New ? true : false

type Call<Args extends unknown[], Result, New, W extends Way, D extends 0[]> = New extends (
  ...args: infer NewArgs
) => infer NewResult
  ?
      | (W extends "out"
          ? Unless<Args["length"] extends NewArgs["length"] ? true : false, " changed its arity">
          : never)
      | { [I in keyof Args]-?: At<`(argument ${I})`, Breaks<Args[I], NewArgs[I & keyof NewArgs], Flip<W>, D>> }[number]
      | At<"()", Breaks<Result, NewResult, W, D>>
  : " is no longer a function"

type RequiredKeys<T> = { [K in keyof T]-?: object extends Pick<T, K> ? never : K }[keyof T] & string

/** A consumer gets these services from the package and only hands them back, so they may grow. */
type Made = { readonly pulls: object } | { readonly root: string; readonly status: unknown }

type Fields<Old, New, W extends Way, D extends 0[]> = [W, Old] extends ["in", Made]
  ? never
  :
      | {
          [K in keyof Old & string]: At<`.${K}`, K extends keyof New ? Breaks<Old[K], New[K], W, D> : " is gone">
        }[keyof Old & string]
      | (W extends "in"
          ? At<" now requires ", Exclude<RequiredKeys<New>, RequiredKeys<Old> | keyof YieldableError>>
          : never)
