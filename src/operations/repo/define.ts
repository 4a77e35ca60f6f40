// What the operations on a repository share: their arguments, and the checks of their paths.

import { relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { withSlashes } from "../../files/paths.js"
import { isKnown, type PathQuery } from "../../repo/knownPaths.js"
import { RepoError } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import type { Aliases } from "../aliases.js"
import { choice, commonDescriptions, flag, list, optional, path, shared, when, word } from "../arguments.js"
import { checkpointAtRead } from "../checkpoints.js"
import { type Around, operationsOn } from "../Operation.js"
import { openRepo } from "../services/Repositories.js"
import type { Session } from "../session.js"
import { showingState } from "./state.js"

// Loaded on demand, so that other commands do not pay for it at start-up.
const loadToken = Effect.promise(() => import("../forge/token.js"))

const withToken: Around<Repo> = {
  run: (run, _, { settings }) => Effect.flatMap(loadToken, ({ withForgeToken }) => withForgeToken(settings, run)),
}

/** Defines an operation on the served repository, or on the worktree that the call names. */
export const onRepo = operationsOn(
  "repo",
  Schema.Struct(shared.repo),
  (session, args, operation) =>
    Effect.tap(openRepo(args.worktree), (repo) => checkpointAtRead(session, repo, operation, args)),
  ({ access, stateless }) =>
    access === "remoteWrite" ? withToken : access === "localWrite" && !stateless ? showingState : undefined,
)

export const none = Schema.Struct({})
export const paths = optional(list(path(), commonDescriptions.paths))
export const rev = optional(word(commonDescriptions.rev))
export const globs = optional(list(word(), commonDescriptions.globs))
export const at = optional(when('As on disk just before this op log id, or at a time such as "10 minutes ago"'))

/** What a tool adds to a read of the past. No tool reads an ignored file from the disk, so none reads a copy. */
export const forAgents = { hideIgnored: true }

/** The options of a result that can stop on conflicts. */
export const mayConflict = {
  verdict: ({ outcome }: { readonly outcome: string }) => (outcome === "conflicts" ? outcome : undefined),
}

export const syntax = optional(choice(["fixed", "basic", "extended", "perl"], "How git reads its expressions"))

export const syntaxAliases: Aliases<{ syntax: Schema.Schema.Type<typeof syntax> }> = [
  { flag: ["F", "fixed-strings"], sets: { syntax: "fixed" } },
  { flag: ["E", "extended-regexp"], sets: { syntax: "extended" } },
  { flag: ["P", "perl-regexp"], sets: { syntax: "perl" } },
]

export const sortKeys = (description: string) => optional(list(word(), description))

/** Fails if no file was ever at any of the paths. That is slow to learn, so it is for empty answers only. */
const requireKnown = (repo: Repo, input: PathQuery): Effect.Effect<void, RepoError> =>
  Effect.gen(function* () {
    const { paths = [] } = input
    if (paths.length === 0 || paths.some((path) => path === "." || path === repo.root)) return
    if (yield* isKnown(repo, input)) return
    // Checkpoints have ignored files too.
    const isPast = input.at !== undefined || input.operation !== undefined
    if (isPast && (yield* Effect.orElseSucceed(repo.ignored(paths), () => paths)).length > 0) return
    return yield* new RepoError({
      reason: "UnknownPath",
      message: `No changed or committed file is at ${JSON.stringify(paths[0])}; give a path from the root, not a pattern or an ignored file.`,
    })
  })

/** Turns an empty list into an error if its paths are unknown. */
export const checkPathsIfEmpty = <A, E>(repo: Repo, input: PathQuery, read: Effect.Effect<ReadonlyArray<A>, E>) =>
  Effect.tap(read, (items) => (items.length > 0 ? Effect.void : requireKnown(repo, input)))

/** The same for a stream. */
export const checkPathsIfEmptyStream = <A, E>(repo: Repo, input: PathQuery, read: Stream.Stream<A, E>) =>
  input.paths === undefined ? read : Stream.orElseIfEmptyStream(read, () => Stream.execute(requireKnown(repo, input)))

/** The directory that a command runs in, or the root if that is none of the repository's. */
export const currentDirectory = (repo: Repo, { settings }: Session): Effect.Effect<string> =>
  Effect.orElseSucceed(repo.resolveFile(settings.repo ?? "."), () => repo.root)

/** The same from the root, with slashes. It is empty at the root. */
export const prefixOf = (repo: Repo, session: Session): Effect.Effect<string> =>
  Effect.map(currentDirectory(repo, session), (here) => withSlashes(relative(repo.root, here)))

/** The flag that git's own spelling of a list implies. */
export const likeGit = flag("Into a pipe, print as git does")

/** A stream, and a function that tells, once it has been read, whether it had an item. */
export const watchItems = <A, E>(stream: Stream.Stream<A, E>) => {
  let hasItems = false
  const items = Stream.mapChunks(stream, (chunk) => {
    hasItems ||= chunk.length > 0
    return chunk
  })
  return { items, hasItems: () => hasItems }
}

/** The paths that were given, or else the current directory, where `git grep` and `git ls-files` start. */
export const pathsOrHere = (repo: Repo, session: Session, paths: ReadonlyArray<string> | undefined) =>
  paths !== undefined
    ? Effect.succeed(paths)
    : Effect.map(currentDirectory(repo, session), (here) => (here === repo.root ? undefined : [here]))
