import { randomUUID } from "node:crypto"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { TransactionId } from "../../jj/transaction.js"

/** Several writes that count as one. */
export interface Group {
  readonly id: string
  readonly description: string
  /** How many entries it has so far, by the root of their worktree. */
  readonly entries: Map<string, number>
}

/** The group that the current fiber's writes belong to. */
export class Grouping extends Context.Reference<Grouping>()("vcs-toolkit/Grouping", {
  defaultValue: (): Group | null => null,
}) {}

/** Makes an effect's writes one operation, on either backend. Inside another group, they join that one. */
export const grouped = <A, E, R>(effect: Effect.Effect<A, E, R>, description: string): Effect.Effect<A, E, R> =>
  Effect.flatMap(Grouping, (outer) => {
    const group = outer ?? { id: randomUUID().slice(0, 8), description, entries: new Map() }
    return effect.pipe(Effect.provideService(Grouping, group), Effect.provideService(TransactionId, group.id))
  })
