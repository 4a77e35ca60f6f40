// What every check needs, made once for each hardened runner.

import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import type { ProcessError, Untrusted } from "../process/ProcessError.js"
import type { Environment, Invocation, Runner } from "../process/Runner.js"
import { type HookChoice, type Trust, unreadable } from "./findings.js"
import { judge, type Verdict } from "./judge.js"
import { scrubbed } from "./policy.js"
import { makeScanner, type Place, type Scan, type Scanner } from "./scan.js"

/** Looks a choice up by the git directory that a repository's worktrees share. */
export type Chosen = (repository: string) => Effect.Effect<HookChoice | undefined>

export interface Profile {
  /** The plain runner. */
  readonly runner: Runner
  readonly fs: Files
  readonly trust: Trust
  /** The user's choice, where `trust` has none. Without this, nobody is asked and hooks are skipped. */
  readonly chosen: Chosen | undefined
  readonly scanner: Scanner
  /** Removes the inherited variables that the policy lists. */
  readonly scrub: Environment
  readonly verdict: (place: Place) => Effect.Effect<Verdict, ProcessError>
}

/** A command as it may run. */
export interface Plan {
  readonly invocation: Invocation
  readonly notices: ReadonlyArray<string>
  /** The settings that the plan rests on, for a program that may outlive a change to them. */
  readonly basis?: { readonly used: unknown; readonly now: Effect.Effect<unknown, ProcessError> }
  /** Names the cause of a failure that the profile brought about. */
  readonly explain?: ((error: ProcessError) => ProcessError) | undefined
}

export type Planned = Effect.Effect<Plan, ProcessError, Scope.Scope>

export const makeProfile = (runner: Runner, fs: Files, trust: Trust, chosen?: Chosen): Profile => {
  const scanner = makeScanner(runner, fs)
  const verdicts = new WeakMap<Scan, Verdict>()
  const inherited = Object.keys(runner.environment).filter((name) => scrubbed.test(name))
  return {
    runner,
    fs,
    trust,
    chosen,
    scanner,
    scrub: Object.fromEntries(inherited.map((name) => [name, undefined])),
    verdict: (place) =>
      Effect.map(scanner.scan(place), (scan) => {
        const verdict = verdicts.get(scan) ?? judge(fs, scan, trust)
        verdicts.set(scan, verdict)
        return verdict
      }),
  }
}

/** The names in a directory; none when there is no such directory. */
export const namesIn = ({ fs }: Profile, dir: string): Effect.Effect<ReadonlyArray<string>> =>
  Effect.orElseSucceed(fs.readDirectory(dir), () => [])

const MAX_TEXT_BYTES = 16n * 1024n * 1024n

/** The text of a regular file; empty for anything else, such as a pipe that would never end. */
export const textOf = ({ fs }: Profile, path: string): Effect.Effect<string, Untrusted> => {
  const info = fs.probe(path)
  if (!info?.isFile()) return Effect.succeed("")
  return info.size > MAX_TEXT_BYTES
    ? unreadable(`${path} is over 16 MiB`)
    : Effect.mapError(fs.readFileString(path), () => unreadable(`${path} cannot be read`))
}
