// The other spellings of a subcommand, such as those that git and gh have taught people.
import type * as Effect from "effect/Effect"
import type { Repo } from "../repo/service.js"
import type { Failure } from "./OperationError.js"

/** A list argument that is read from the repository, such as every changed file. */
export interface Lookup {
  /** What the help says in place of the values. */
  readonly description: string
  readonly find: (repo: Repo) => Effect.Effect<ReadonlyArray<string>, Failure>
}

/**
 * Each key is a spelling, and its value the arguments that this implies. The rest of the line is read as usual.
 *
 * | Key | Is |
 * |---|---|
 * | `blame`, `stash pop` | other words for the command |
 * | `checkout -b`, `branch -d\|--delete` | words that mean this command when the flag is there |
 * | `--squash`, `--base <target>`, `-<limit>` | another flag, under every name of the command |
 * | `<from>..<to>`, `<rev>:<path>` | the arguments before the paths, where they are revisions and no file has their name |
 * | `push --tags [remote]` | with these arguments by position, in place of the command's own |
 *
 * `<name>` is filled with what was typed there. Of the keys for such arguments, the first that fits is used.
 * `null` implies an empty list.
 */
export type Aliases = Readonly<Record<string, Readonly<Record<string, string | number | boolean | null | Lookup>>>>
