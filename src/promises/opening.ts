import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import type { Effect } from "effect/Effect"
import type { Scope } from "effect/Scope"

/** An effect that needs only what every handle provides. A Promise has no type for its failure. */
export type Opening<A> = Effect<A, unknown, CommandExecutor | FileSystem | Scope>
