import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Aliases } from "../operations/aliases.js"
import type { Failure } from "../operations/OperationError.js"

/** A flag of a command. */
export interface Flag {
  readonly name: string
  /** A letter, or another long name. */
  readonly aliases?: ReadonlyArray<string>
  /** What the help calls its value. A flag without one is a switch. */
  readonly value?: string | undefined
  readonly choices?: ReadonlyArray<string> | undefined
  readonly repeats?: boolean
  /** Its values are joined, as the paragraphs of `-m` are. By position it takes one. */
  readonly joins?: boolean
  /** Its value is a revision, which a word after `--` is not. */
  readonly isRevision?: boolean
  readonly required?: boolean
  readonly description: string
}

/** The values of the flags that were given, by name. A switch has the value "true". */
export type FlagValues = ReadonlyMap<string, ReadonlyArray<string>>

/** What every command is given. */
export type Services = CommandExecutor | FileSystem | Scope.Scope

/** The work of a command, which gives its exit code. */
export type Program = Effect.Effect<number, Failure, Services>

/** A subcommand as data, from which its @effect/cli command, its help and its completions derive. */
export interface Subcommand {
  readonly words: string
  readonly description: string
  readonly example?: string | undefined
  /** The flags whose values may also be given by position, in order. */
  readonly positionals: ReadonlyArray<string>
  readonly flags: () => ReadonlyArray<Flag>
  readonly aliases?: Aliases | undefined
  /** Whether it reads the repository at revisions, which people then type where it expects a path. */
  readonly takesRevisions?: boolean
  readonly run: (given: FlagValues) => Program
}
