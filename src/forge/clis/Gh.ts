/** A typed client for `gh`, GitHub's command-line program. */
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { ForgeError } from "../ForgeError.js"
import { type Client, type ClientOptions, makeClient } from "./client.js"

export type { CliCapabilities as Capabilities, ClientOptions as Options } from "./client.js"

/** `gh`, for one server. */
export interface Gh extends Client {
  readonly program: "gh"
}

/** The tag of the client. */
export const Gh: Context.Tag<Gh, Gh> = Context.GenericTag("vcs-toolkit/Gh")

/** Makes a client. Nothing runs before it is used. */
export const make = (options?: ClientOptions): Effect.Effect<Gh, ForgeError, CommandExecutor | FileSystem> =>
  Effect.map(makeClient("github", options), (client) => ({ ...client, program: "gh" }))

/** The client as a layer. */
export const layer = (options?: ClientOptions): Layer.Layer<Gh, ForgeError, CommandExecutor | FileSystem> =>
  Layer.effect(Gh, make(options))
