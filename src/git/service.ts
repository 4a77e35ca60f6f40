import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { ProcessError } from "../process/ProcessError.js"
import type { Output } from "../process/Runner.js"
import type { Version } from "../process/version.js"
import type { GitReads } from "./client/reads.js"
import type { GitWrites } from "./client/writes.js"
import type { Command, ProcessEffect, WritePlumbing } from "./command.js"
import type { Location } from "./location.js"

/** Settings of a command that is run as given. */
export type RunOptions = Omit<Command, "args">

/** A typed client for one git repository. Commands run at its root, whichever directory opened it. */
export interface Git extends Location, GitReads, GitWrites {
  readonly version: Version
  /** A client with the same settings for another directory, which may be relative to the root. */
  readonly at: (dir: string) => Effect.Effect<Git, ProcessError, Scope.Scope>
  /** Runs any git command, unguarded, and gives its stdout without the last newline. Never pass it outside text. */
  readonly run: (args: ReadonlyArray<string>, options?: RunOptions) => ProcessEffect<string>
  /** As `run`, but gives the whole output, and by default takes every exit code for an answer. */
  readonly runRaw: (args: ReadonlyArray<string>, options?: RunOptions) => ProcessEffect<Output>
}

/** The part of a client that changes no ref, setting or file. */
export type GitReader = Location & GitReads & Pick<Git, "version" | "stashes" | "remoteState">

/** The tag of the git client. */
export const Git: Context.Tag<Git, Git> = Context.GenericTag("vcs-toolkit/Git")

/** Runs plumbing through a client, with its runner and settings. */
export const plumbingOf = (client: Git): WritePlumbing => ({
  writes: "repository",
  run: ({ args, okExitCodes = [0], ...rest }) => client.runRaw(args, { ...rest, okExitCodes }),
})
