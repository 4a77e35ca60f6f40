// Aims a repository's commands at the commit or the push that git is in the middle of.
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import { makeLimiter } from "../process/concurrency.js"
import { subcommandIndex } from "../process/invocation.js"
import type { ProcessError } from "../process/ProcessError.js"
import { NO_HOOKS } from "../process/platform.js"
import type { Environment } from "../process/Runner.js"
import { type Command, type Commands, onIndex, type Plumbing } from "./command.js"
import { alternates } from "./inherited.js"
import type { Location } from "./location.js"
import { readIndex, writeIndex } from "./plumbing/indexState.js"

/** `git commit FILE` commits a temporary index, and has the next real one ready in `index.lock`. */
const isPartialCommit = ({ indexFile }: Location): boolean => /^next-index-\d+\.lock$/.test(basename(indexFile))

/**
 * Runs a change to the index. Under `git commit FILE` the real index gets it too. Otherwise that would keep the file as
 * it was before the hook, and the next commit would take the hook's change back.
 */
export const inBothIndexes = <A, E>(
  git: Plumbing,
  location: Location,
  change: Effect.Effect<A, E>,
): Effect.Effect<A, E | ProcessError> => {
  if (!isPartialCommit(location)) return change
  const entries = readIndex(onIndex(git, location.indexFile), [])
  const real = onIndex(git, join(location.gitDir, "index.lock"), { config: { "core.hooksPath": NO_HOOKS } })
  return Effect.gen(function* () {
    const before = yield* entries
    const result = yield* Effect.either(change)
    const after = yield* entries
    const changed = [...new Set([...before.keys(), ...after.keys()])]
      .filter((name) => before.get(name)?.stages.join() !== after.get(name)?.stages.join())
      .map((name) => ({ name, stages: [], flags: [], ...after.get(name) }))
    yield* writeIndex(real, changed, location)
    return yield* result
  })
}

const STAGES = /^(add|rm|mv|reset|restore|checkout|apply|stash|update-index|read-tree|submodule)$/
// git hands its variables on to the commands that these start in another working tree.
const LEAVES = /^(worktree|clone|init)$/

const nameOf = ({ args }: Command): string => args[subcommandIndex(args)] ?? ""

const goesElsewhere = (command: Command): boolean =>
  LEAVES.test(nameOf(command)) ||
  command.args.slice(0, subcommandIndex(command.args)).some((arg) => /^(-C$|--git-dir)/.test(arg))

/** Commands on the location's index, which also see the objects in `quarantined`. One that goes elsewhere gets neither. */
export const withPendingWork = (git: Commands, location: Location, quarantined: Environment): Commands => {
  const { gitDir, indexFile } = location
  const index = indexFile === join(gitDir, "index") ? {} : { GIT_INDEX_FILE: indexFile }
  const pushed = quarantined.GIT_QUARANTINE_PATH
  if (index.GIT_INDEX_FILE === undefined && pushed === undefined) return git

  const aim = (command: Command): Command => {
    const { GIT_DIR = gitDir, GIT_ALTERNATE_OBJECT_DIRECTORIES: own } = command.env ?? {}
    if (GIT_DIR !== gitDir || goesElsewhere(command)) return command
    const joined = typeof own === "string" && typeof pushed === "string" ? alternates(pushed, own) : undefined
    const objects = joined === undefined ? {} : { GIT_ALTERNATE_OBJECT_DIRECTORIES: joined }
    return { ...command, env: { ...index, ...quarantined, ...command.env, ...objects } }
  }
  const inTurn = makeLimiter(1)
  return {
    ...git,
    run: (command) => {
      const aimed = aim(command)
      return isPartialCommit(location) && aimed.env?.GIT_INDEX_FILE === indexFile && STAGES.test(nameOf(command))
        ? inTurn(inBothIndexes(git, location, git.run(aimed)))
        : git.run(aimed)
    },
    stream: (command) => git.stream(aim(command)),
    open: (command) => git.open(aim(command)),
  }
}
