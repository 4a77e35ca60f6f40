// What the subcommands share that take git's spellings.
import * as Effect from "effect/Effect"
import type { Repo } from "../../repo/service.js"
import type { Aliases } from "../aliases.js"
import { choice, list, optional, word } from "../arguments.js"
import type { Session } from "../session.js"

export const syntax = optional(choice(["fixed", "basic", "extended", "perl"], "How git reads its expressions"))

export const syntaxAliases: Aliases = {
  "-F|--fixed-strings": { syntax: "fixed" },
  "-E|--extended-regexp": { syntax: "extended" },
  "-P|--perl-regexp": { syntax: "perl" },
}

export const sortKeys = (description: string) => optional(list(word(), description))

/** The directory that a command runs in, or the root if that is none of the repository's. */
export const currentDirectory = (repo: Repo, { settings }: Session): Effect.Effect<string> =>
  Effect.orElseSucceed(repo.resolveFile(settings.repo ?? "."), () => repo.root)

/** The paths that were given, or else the current directory, where `git grep` and `git ls-files` start. */
export const pathsOrHere = (repo: Repo, session: Session, paths: ReadonlyArray<string> | undefined) =>
  paths !== undefined
    ? Effect.succeed(paths)
    : Effect.map(currentDirectory(repo, session), (here) => (here === repo.root ? undefined : [here]))
