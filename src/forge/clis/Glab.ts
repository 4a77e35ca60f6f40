/** A typed client for `glab`, GitLab's command-line program. */
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ForgeError } from "../ForgeError.js"
import { type Client, type ClientOptions, makeClient } from "./client.js"

export type { CliCapabilities as Capabilities, ClientOptions as Options } from "./client.js"

/** `glab`, for one server. */
export interface Glab extends Client {
  readonly program: "glab"
}

/** The tag of the client. */
export const Glab: Context.Tag<Glab, Glab> = Context.GenericTag("vcs-toolkit/Glab")

/** Makes a client. Nothing runs before it is used. */
export const make = (options?: ClientOptions): Effect.Effect<Glab, ForgeError, CommandExecutor | FileSystem> =>
  Effect.map(makeClient("gitlab", options), (client) => ({ ...client, program: "glab" }))

/** The client as a layer. */
export const layer = (options?: ClientOptions): Layer.Layer<Glab, ForgeError, CommandExecutor | FileSystem> =>
  Layer.effect(Glab, make(options))
