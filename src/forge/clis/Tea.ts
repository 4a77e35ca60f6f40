/** A typed client for `tea`, Gitea's command-line program. */
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ForgeError } from "../ForgeError.js"
import { type Client, type ClientOptions, makeClient } from "./client.js"

export type { CliCapabilities as Capabilities, ClientOptions as Options } from "./client.js"

/** `tea`, for one server. */
export interface Tea extends Client {
  readonly program: "tea"
}

/** The tag of the client. */
export const Tea: Context.Tag<Tea, Tea> = Context.GenericTag("vcs-toolkit/Tea")

/** Makes a client. Nothing runs before it is used. */
export const make = (options?: ClientOptions): Effect.Effect<Tea, ForgeError, CommandExecutor | FileSystem> =>
  Effect.map(makeClient("gitea", options), (client) => ({ ...client, program: "tea" }))

/** The client as a layer. */
export const layer = (options?: ClientOptions): Layer.Layer<Tea, ForgeError, CommandExecutor | FileSystem> =>
  Layer.effect(Tea, make(options))
