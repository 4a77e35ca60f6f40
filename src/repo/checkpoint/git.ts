// A git worktree as a source of checkpoints. Each part that takes a process to read is read only if its files changed.

import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { uncommittedChanges } from "../../git/plumbing/changes.js"
import { objectId } from "../../git/plumbing/objectStore.js"
import { fromRaw, isUndecodable } from "../../git/plumbing/rawPaths.js"
import { looseRefDirectories, readHead, readLocalRefs, readRef } from "../../git/plumbing/refs.js"
import { gitUserFile } from "../../process/platform.js"
import type { RepoEffect } from "../common.js"
import { folderAt, tryDisk } from "../folder.js"
import { branchesInUse, type GitContext, operationInProgress } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import type { FileState } from "../journal/entry.js"
import { listStored } from "../journal/store.js"
import { OPERATION_REFS, operationFileNames, readRefs, readSettings } from "../transaction/observe.js"
import { openWorkingCopy } from "../transaction/workingCopy.js"
import { listedAt, listedPaths, readListing } from "./indexListing.js"
import type { Source } from "./source.js"
import { isUnchanged, type Metadata, stampOfFiles } from "./state.js"

/** The files and directories of which one changes with every local ref. git moves a ref by renaming a file. */
const refFiles = (context: GitContext): ReadonlyArray<string> => [
  ...["packed-refs", "reftable"].map((name) => join(context.client.commonDir, name)),
  ...["reftable", ...OPERATION_REFS].map((name) => join(context.client.gitDir, name)),
  ...looseRefDirectories(context).map(([dir]) => dir),
]

const readOperationFiles = (context: GitContext, saving: Copies | null): Metadata["operationFiles"] => {
  const disk = folderAt(context.fs, context.client.gitDir)
  return operationFileNames(context).flatMap((name): ReadonlyArray<readonly [string, FileState]> => {
    const content = disk.read(name)
    if (content === null) return []
    const { kind, mode, bytes } = content
    const id = objectId(context.client.objectFormat, "blob", bytes)
    saving?.put(id, bytes, { mode })
    return [[name, { kind, id, mode }]]
  })
}

const allRefs = (context: GitContext): RepoEffect<Metadata["refs"]> =>
  Effect.zipWith(readLocalRefs(context), readRefs(context, OPERATION_REFS), (local, stopped) =>
    [...local, ...stopped].filter(([, id]) => id !== null),
  )

const allStashes = (context: GitContext): RepoEffect<Metadata["stash"]> =>
  Effect.flatMap(readRef(context, "refs/stash"), (top) =>
    top === null
      ? Effect.succeed([])
      : Effect.map(context.client.stashes, (all) => all.map(({ id, message }) => [id, message] as const)),
  )

const readMetadata = (context: GitContext, previous: Metadata | null, saving: Copies | null): RepoEffect<Metadata> =>
  Effect.gen(function* () {
    const { client, fs } = context
    const shared = (...names: ReadonlyArray<string>) => names.map((name) => join(client.commonDir, name))
    const stamps = yield* tryDisk(() => ({
      refs: stampOfFiles(fs, refFiles(context)),
      stash: stampOfFiles(fs, shared("logs/refs/stash", "reftable")),
      config: stampOfFiles(fs, shared("config")),
      index: stampOfFiles(fs, [client.indexFile]),
    }))
    const part = <Name extends keyof typeof stamps>(name: Name, read: () => RepoEffect<Metadata[Name]>) =>
      previous !== null && isUnchanged(previous.stamps[name], stamps[name]) ? Effect.succeed(previous[name]) : read()
    const found: Metadata = yield* Effect.all(
      {
        stamps: Effect.succeed(stamps),
        refs: part("refs", () => allRefs(context)),
        stash: part("stash", () => allStashes(context)),
        config: part("config", () => readSettings(context, "all")),
        index: part("index", () => readListing(openWorkingCopy(context))),
        head: readHead(context),
        operation: operationInProgress(context),
        operationFiles: tryDisk(() => readOperationFiles(context, saving)),
      },
      { concurrency: "unbounded" },
    )
    return isDeepStrictEqual(found, previous) ? (previous ?? found) : found
  })

/** git's own opinion, which is quick. It does not hold for a file whose flags hide its edits. */
const uneditedFiles = ({ git }: GitContext, paths: ReadonlyArray<string>, { index }: Metadata) =>
  Effect.gen(function* () {
    const names = paths.map(fromRaw)
    const changes = yield* uncommittedChanges(git, names.some(isUndecodable) ? [] : names, "no")
    const [changed, entries] = [new Set(changes.map(({ path }) => path)), listedAt(index, new Set(paths))]
    return new Set(paths.filter((path) => !changed.has(path) && entries.get(path)?.flags.length === 0))
  })

/** The files that hold or name a repository's ignore rules, besides each `.gitignore`. */
export const ruleFilesOf = (commonDir: string, environment: NodeJS.ProcessEnv): ReadonlyArray<string> => [
  ...["info/exclude", "config"].map((name) => join(commonDir, name)),
  gitUserFile(environment, "ignore"),
]

/** The checkpoints' view of a git worktree. */
export const gitSource = (
  context: GitContext,
  place: Pick<Source, "dir" | "copies">,
  environment: NodeJS.ProcessEnv,
): Source => ({
  ...place,
  fs: context.fs,
  root: context.client.root,
  settings: join(context.client.commonDir, "config"),
  objects: Effect.succeed(context),
  workTree: Effect.succeed(context.git),
  ruleFiles: ruleFilesOf(context.client.commonDir, environment),
  journal: () => listStored(context),
  metadata: (previous, saving) => readMetadata(context, previous, saving),
  tracked: ({ index }) => Effect.sync(() => listedPaths(index)),
  unedited: (paths, metadata) => uneditedFiles(context, paths, metadata),
  othersBranches: Effect.map(branchesInUse(context, { exceptHere: true }), (held) => new Set(held.keys())),
  keepsCommits: false,
})
