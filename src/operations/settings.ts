import { homedir } from "node:os"
import { resolve } from "node:path"
import type { NonEmptyArray } from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { Platform } from "../forge/model.js"
import { invalid, type OperationError } from "./OperationError.js"

/** How operations are served. The fields are `vcs-mcp`'s flags and variables, with the same defaults. */
export interface Settings {
  /** The repository to serve. Default: the current directory. */
  readonly repo?: string | undefined
  /** git's `--git-dir` for that repository. The commands take it from GIT_DIR. */
  readonly gitDir?: string | undefined
  /** git's `--work-tree` for it. The commands take it from GIT_WORK_TREE. */
  readonly workTree?: string | undefined
  /** Further repositories to serve, as a repeated `--repo` names them. A call picks one with `worktree`. */
  readonly otherRepos?: ReadonlyArray<string> | undefined
  /** The platform of a self-hosted remote. */
  readonly forge?: Platform | undefined
  /** Enables every write. */
  readonly allowWrite?: boolean | undefined
  /** Enables the named writes. */
  readonly allowTools?: ReadonlyArray<string> | undefined
  /** Globs of the forge repositories that writes may reach. Default: the repository's remotes. */
  readonly allowRepos?: ReadonlyArray<string> | undefined
  /** Offers only these groups of tools. */
  readonly toolsets?: ReadonlyArray<string> | undefined
  /** The deadline of a call. Default: 120; 0 for none. */
  readonly timeoutSeconds?: number | undefined
  /** The most bytes in an answer. Default: 50,000; 0 for no bound. */
  readonly outputBudget?: number | undefined
  readonly transport?: "http" | "cli" | undefined
  /** Repository settings that the hardened profile lets through. */
  readonly trustConfig?: ReadonlyArray<{ readonly key: string; readonly value: string }> | undefined
  /** Whether hooks run under that profile. Default: as the user chose with `vcs trust`. */
  readonly hooks?: "run" | "skip" | undefined
  /** Turns the hardened profile off. */
  readonly trustRepo?: boolean | undefined
}

/** A path with its leading `~` expanded. A client starts a server from its config, with no shell to do that. */
export const expandHome = (path: string): string => path.replace(/^~(?=$|[\\/])/, homedir)

/** The absolute paths of the directories to serve. */
export const directoriesOf = ({ repo = ".", otherRepos = [] }: Settings, cwd = "."): NonEmptyArray<string> => {
  const absolute = (path: string) => resolve(cwd, expandHome(path))
  return [absolute(repo), ...otherRepos.map(absolute)]
}

export const budgetOf = ({ outputBudget = 50_000 }: Settings): number => outputBudget || Number.POSITIVE_INFINITY

export const timeoutOf = ({ timeoutSeconds = 120 }: Settings): number => timeoutSeconds || Number.POSITIVE_INFINITY

export const transports = ["http", "cli"] as const

/** Reads one of some words from the text of the variable or answer called `name`. */
export const readChoice = <A extends string>(
  name: string,
  text: string | undefined,
  choices: ReadonlyArray<A>,
): Effect.Effect<A | undefined, OperationError> => {
  const given = text?.trim().toLowerCase()
  const choice = choices.find((candidate) => candidate === given)
  return given === choice ? Effect.succeed(choice) : invalid(`${name} must be one of ${choices.join(", ")}.`)
}

/** Reads one entry of `trustConfig` from KEY=VALUE. */
export const trustedSetting = (entry: string): Option.Option<{ readonly key: string; readonly value: string }> => {
  // A key ends in a plain name. Its subsection, such as a URL or a driver's name, may hold "=", written "\=".
  const [, key, value] = /^([^=.]+\.(?:.*?\.)??[A-Za-z][\w-]*)=(.*)$/s.exec(entry) ?? []
  if (key === undefined || value === undefined) return Option.none()
  return Option.some({ key: key.replaceAll("\\=", "="), value })
}
