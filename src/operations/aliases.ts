// The other spellings of a subcommand, such as those that git and gh have taught people.
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Repo } from "../repo/service.js"
import type { Failure } from "./OperationError.js"

/** A list argument that is read from the repository, such as every changed file. */
export class Lookup extends Data.Class<{
  /** What the help says in place of the values. */
  readonly description: string
  readonly find: (repo: Repo) => Effect.Effect<ReadonlyArray<string>, Failure>
}> {}

/** The name of the flag that is typed as a number, such as `-3`. */
export const NUMBER_FLAG = "N"

/** One other spelling. The rest of the line is read as usual. */
export interface Alias<Name extends string = string, Values = object> {
  /** Other words for the command. Without them, the alias holds under every name of the command. */
  readonly words?: string
  /** The names of a further flag. With `words`, those mean this command only when the flag is there. */
  readonly flag?: ReadonlyArray<string>
  /** The argument that gets the flag's value. Without it, the flag is a switch. */
  readonly takes?: Name
  /** The arguments that get the words before the paths, if those are revisions. The first alias that fits is used. */
  readonly revisions?: ReadonlyArray<Name>
  /** What joins two `revisions` into one word. */
  readonly separator?: ".." | "..." | ":"
  /** The arguments by position, in place of the command's own. */
  readonly positionals?: ReadonlyArray<Name>
  /** The argument that gets all the words as one text, so that they need no quotes. It must be given. */
  readonly phrase?: Name
  /** The arguments that it implies. */
  readonly sets?: Values
}

type Implied<Input> = {
  readonly [Name in keyof Input]?: Input[Name] | (ReadonlyArray<string> extends Input[Name] ? Lookup : never)
}

/** The aliases of an operation with this input. They may also set the subcommand's own `--paths-only`. */
export type Aliases<Input> = ReadonlyArray<Alias<keyof Input & string, Implied<Input & { paths_only: true }>>>
