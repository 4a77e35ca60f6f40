import * as Effect from "effect/Effect"
import { catalogue } from "./catalogue.js"
import { isEnabled } from "./gate.js"
import type { Operation } from "./Operation.js"
import type { Session } from "./session.js"

/** The operations to list as tools. */
export const offered = ({ settings }: Session): Effect.Effect<ReadonlyArray<Operation>> =>
  Effect.sync(() => catalogue.filter((operation) => isEnabled(settings, operation)))
