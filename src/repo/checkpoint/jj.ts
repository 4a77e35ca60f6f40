// A jj workspace as a source of checkpoints. It never has jj snapshot: that would add new files to git's index, track a
// secret whose ignore rule is gone for a moment, and wipe out a merge that git has begun.

import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { toRaw } from "../../git/plumbing/rawPaths.js"
import { workingCopyAt } from "../../jj/transaction.js"
import { cachedSuccess, makeCache } from "../../process/cache.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { GitContext, GitWriter } from "../git/context.js"
import { gitInWorkspace } from "../jj/attributes.js"
import type { JjContext } from "../jj/context.js"
import { POSITION_FILE, stateDirectory } from "../jj/savedPosition.js"
import type { Workspace } from "../jj/workspace.js"
import { makeCopies } from "../journal/copies.js"
import { listStored, readEntryFile } from "../journal/store.js"
import { gitSource, ruleFilesOf } from "./git.js"
import { withoutClashingIntents } from "./indexListing.js"
import type { Source } from "./source.js"
import type { Metadata } from "./state.js"
import { checkpointDirectory } from "./store.js"

/** The id of the latest operation. Only if commands ran at the same time does this take a process, which joins them. */
export const latestOperation = ({ fs, layout, view }: Workspace): RepoEffect<string> =>
  Effect.flatMap(
    tryDisk(() => fs.readdirSync(join(layout.repoDir, "op_heads", "heads")).filter((it) => /^[0-9a-f]{32,}$/.test(it))),
    ([id, other]) =>
      id !== undefined && other === undefined ? Effect.succeed(id) : Effect.map(view.operations.current, (it) => it.id),
  )

const WITHOUT_GIT = { stamps: {}, operation: null, refs: [], stash: [], config: [], operationFiles: [] }

/** A workspace's checkpoints, with git as it sees the same files. That is null unless it is colocated. */
export interface JjSource extends Source {
  readonly colocated: RepoEffect<GitWriter> | null
}

/** The checkpoints' view of a jj workspace. `here` is git in it, or else the store. Making this touches nothing. */
export const jjSource = (context: JjContext, here: RepoEffect<GitWriter>, environment: NodeJS.ProcessEnv): JjSource => {
  const { fs, layout, view } = context
  // `git clean -x` deletes `.jj`. What is left is a git repository, whose checkpoints these then are.
  const dir = layout.colocated ? checkpointDirectory(layout.headDir) : join(stateDirectory(context), "checkpoints")
  const place = { dir, copies: makeCopies(fs, dir, environment) }
  const objects = cachedSuccess(Effect.map(here, (writer) => ({ ...writer, copies: place.copies })))
  const inGit = <A>(read: (source: Source) => RepoEffect<A>) =>
    Effect.flatMap(objects, (git: GitContext) => read(gitSource(git, place, environment)))

  const alone = (previous: Metadata | null, operation: string): RepoEffect<Metadata> =>
    previous?.jj?.operation === operation
      ? Effect.succeed(previous)
      : Effect.map(view.commits({ revset: workingCopyAt(operation) }), ([commit]) => ({
          ...WITHOUT_GIT,
          head: { ref: null, id: commit?.parents[0] ?? null },
          index: Buffer.alloc(0),
        }))

  const listings = makeCache<ReadonlyArray<string>>(1)
  const trackedAlone = ({ jj }: Metadata) =>
    Effect.gen(function* () {
      const key = jj?.operation ?? ""
      const files = listings.get(key) ?? (yield* view.files.list()).map(toRaw)
      listings.set(key, files)
      return files
    })

  return {
    ...place,
    fs,
    root: view.root,
    settings: join(layout.gitDir, "config"),
    objects,
    colocated: layout.colocated ? objects : null,
    workTree: gitInWorkspace(context),
    ruleFiles: ruleFilesOf(layout.gitDir, environment),
    journal: () => (layout.colocated ? listStored({ fs, client: { gitDir: layout.headDir } }) : []),
    metadata: (previous, saving) =>
      Effect.gen(function* () {
        const operation = yield* latestOperation(context)
        const position = readEntryFile(fs, stateDirectory(context), POSITION_FILE)?.toString() ?? null
        const rest = yield* layout.colocated
          ? inGit((git) => git.metadata(previous, saving))
          : alone(previous, operation)
        const index = rest.index === previous?.index ? rest.index : withoutClashingIntents(rest.index)
        const found = { ...rest, index, jj: { operation, position } }
        return previous !== null && isDeepStrictEqual(found, previous) ? previous : found
      }),
    tracked: (metadata) => (layout.colocated ? inGit((git) => git.tracked(metadata)) : trackedAlone(metadata)),
    unedited: (paths, metadata) =>
      layout.colocated ? inGit((git) => git.unedited(paths, metadata)) : Effect.succeed(new Set()),
    othersBranches: layout.colocated ? inGit((git) => git.othersBranches) : Effect.succeed(new Set()),
    keepsCommits: !layout.colocated,
  }
}
