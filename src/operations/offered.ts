import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { catalogue } from "./catalogue.js"
import { isEnabled } from "./gate.js"
import type { Operation } from "./Operation.js"
import { Repositories } from "./services/Repositories.js"
import type { Session } from "./session.js"

/** The operations to list as tools: those that are enabled, and that a served backend can do. */
export const offered = ({ settings, services }: Session): Effect.Effect<ReadonlyArray<Operation>> =>
  Effect.map(Context.get(services, Repositories).all, (repos) =>
    catalogue.filter((operation) => {
      const { needs } = operation
      return isEnabled(settings, operation) && (needs === undefined || repos.some((repo) => repo.supports(needs)))
    }),
  ).pipe(Effect.scoped)
