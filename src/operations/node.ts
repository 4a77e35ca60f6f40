import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as NodeCommandExecutor from "@effect/platform-node/NodeCommandExecutor"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { Effect } from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import type { Scope } from "effect/Scope"

// Stdout belongs to results and to the MCP protocol.
const toStderr = Logger.make(({ message }) => void process.stderr.write(`${[message].flat().join(" ")}\n`))

/** What a session needs from Node. Lighter to load than `NodeContext.layer`. */
export const nodeLayer: Layer.Layer<CommandExecutor | FileSystem> = NodeCommandExecutor.layer.pipe(
  Layer.provideMerge(NodeFileSystem.layer),
  Layer.merge(Logger.replace(Logger.defaultLogger, toStderr)),
)

/** An effect that needs only that layer and a scope. Its host is a Promise, which has no type for a failure. */
export type NodeEffect<A> = Effect<A, unknown, CommandExecutor | FileSystem | Scope>
