// Builds a service whose methods play a script.

import { inspect, isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { constant } from "effect/Function"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import * as Listing from "../forge/listing.js"
import { field, isPlain } from "../process/values.js"
import { repoError } from "../repo/RepoError.js"
import { type Fields, type Member, readMembers, type ServiceName, type Services } from "./members.js"
import { makeScript, type Script } from "./script.js"
import type { Call, Recorded } from "./steps.js"

interface Step {
  readonly call: string
  readonly args?: unknown
  readonly answer?: unknown
  readonly failure?: unknown
}

/** The plain values of each service, such as a repository's `root`. */
type Values = Partial<Record<ServiceName, object>>

/** An option that is undefined counts as not given, and so does a last argument. */
const asGiven = (value: unknown): unknown => {
  if (Array.isArray(value)) return value.slice(0, value.findLastIndex(Predicate.isNotUndefined) + 1).map(asGiven)
  return isPlain(value) ? Record.map(Record.filter(value, Predicate.isNotUndefined), asGiven) : value
}

const fits = (step: Step, { call, args }: Call): boolean =>
  step.call === call &&
  (Predicate.isFunction(step.args)
    ? step.args(...args)
    : step.args === undefined || isDeepStrictEqual(asGiven(step.args), asGiven(args)))

const show = ({ call, args = [] }: Pick<Step, "call" | "args">): string => {
  const one = (value: unknown) => inspect(value, { depth: null, breakLength: Number.POSITIVE_INFINITY })
  return `${call}(${Array.isArray(args) ? args.map(one).join(", ") : String(args)})`
}

/** What a server adds to the answer of another call if it can, so that a script for that call need not know of it. */
const OPTIONAL = ["branchState", "position"]

const PREFIXES: Record<ServiceName, string> = { Repo: "", Forge: "", Git: "git.", Jj: "jj." }

const doubleOf = (
  root: ServiceName,
  values: Values,
  play: (call: Call) => Step,
  fail: Script<Step>["fail"],
): object => {
  const members = readMembers()
  const leftOut = (place: string) => fail(`The script gives no ${place}.`)

  /** An object with these fields. One that `make` gives no getter for is hidden, and throws when it is read. */
  const objectOf = (
    { fields }: Fields,
    given: unknown,
    prefix: string,
    make: (member: Member, value: unknown, place: string) => (() => unknown) | undefined,
  ): object => {
    const made = Predicate.isRecord(given) ? { ...given } : {}
    for (const [name, member] of Object.entries(fields)) {
      const get = make(member, field(given, name), prefix + name)
      const property = { get: get ?? (() => leftOut(prefix + name)), enumerable: get !== undefined, configurable: true }
      Object.defineProperty(made, name, property)
    }
    return made
  }

  /** An Effect, a Stream or a Listing, which asks for its answer each time that it runs. */
  const lazily = (member: Extract<Member, { of: Member }>, answer: Effect.Effect<unknown, unknown>, place: string) => {
    if (member.is === "effect") return Effect.map(answer, (value) => complete(member.of, value, place))
    const items = Effect.map(answer, (value) => itemsOf(member.of, value, place))
    if (member.is === "stream") return Stream.fromIterableEffect(items)
    const page = (window: Parameters<Listing.Listing<unknown>["page"]>[0]) =>
      Effect.flatMap(items, (all) => Listing.fromAll(Effect.succeed(all)).page(window))
    return { stream: Stream.fromIterableEffect(items), page }
  }

  const itemsOf = (member: Member, value: unknown, place: string): ReadonlyArray<unknown> =>
    Array.isArray(value)
      ? value.map((item, index) => complete(member, item, `${place}[${index}]`))
      : leftOut(`list as the ${place}`)

  /** What the code under test gets for the answer in a script. */
  const complete = (member: Member, value: unknown, place: string): unknown => {
    if (value === null && member.is !== "effect") return null
    switch (member.is) {
      case "array":
        return itemsOf(member.of, value, place)
      case "effect":
      case "stream":
      case "listing":
        return lazily(member, Effect.succeed(value), place)
      case "object":
        return objectOf(member, value, `${place}.`, (inner, given, at) =>
          given === undefined ? undefined : constant(complete(inner, given, at)),
        )
      case "service":
        return service(member.name, value)
      default:
        return value === undefined && member.is !== "void" ? leftOut(place) : value
    }
  }

  const result = (member: Member, call: Call): unknown => {
    const place = `answer of ${call.call}`
    if (!("of" in member) || member.is === "array") return complete(member, play(call).answer, place)
    const answer = Effect.suspend(() => {
      const { answer, failure } = play(call)
      return failure === undefined ? Effect.succeed(answer) : Effect.fail(failure)
    })
    return lazily(member, answer, place)
  }

  const scripted = (member: Member, value: unknown, call: string): (() => unknown) | undefined => {
    switch (member.is) {
      case "function":
        // `exclusive`, `batch` and `transaction` only run the effect that they are given.
        return constant((...args: ReadonlyArray<unknown>) =>
          Effect.isEffect(args[0]) ? args[0] : result(member.gives, { call, args }),
        )
      case "effect":
      case "stream":
      case "listing":
        return constant(result(member, { call, args: [] }))
      case "object":
        return constant(objectOf(member, value, `${call}.`, scripted))
      case "service":
        return () => (value === null ? null : service(member.name, value))
      default:
        return value === undefined ? undefined : constant(value)
    }
  }

  const service = (name: ServiceName, given: unknown): object =>
    objectOf(members[name], { ...values[name], ...(Predicate.isRecord(given) && given) }, PREFIXES[name], scripted)

  return service(root, {})
}

/** A service that plays a script, and the calls that it has had. */
export const makeDouble = <Name extends ServiceName>(
  name: Name,
  script: ReadonlyArray<Step>,
  values: Values,
): Effect.Effect<Services[Name] & Recorded, never, Scope.Scope> =>
  Effect.map(makeScript(script, { noun: "call", missed: "was never made", show }), ({ take, fail }) => {
    const made: Array<Call> = []
    const play = (call: Call): Step => {
      if (OPTIONAL.includes(call.call) && !script.some((step) => step.call === call.call)) {
        return { ...call, failure: repoError("Unsupported", `The script has no step for ${call.call}.`) }
      }
      made.push(call)
      return take((step) => fits(step, call), show(call))
    }
    const double = doubleOf(name, values, play, fail)
    // biome-ignore lint/nursery/noUnsafeTypeAssertion: the double is built from the compiler's account of the service
    return Object.assign(double as Services[Name], { calls: Effect.sync(() => [...made]) })
  })
