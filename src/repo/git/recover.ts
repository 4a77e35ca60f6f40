// A killed process cannot clean up, so the next write does, under the lock.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import { holdsHead } from "../../git/indexFile.js"
import { changedEntries } from "../../git/treeChanges.js"
import type { Answer } from "../common.js"
import type { RepoError } from "../RepoError.js"
import { type Context, requireIdle, requireResolved, requireWorkingTree } from "./context.js"
import { isLockAbandoned, lockIndex, SCRATCH_PREFIX } from "./indexLock.js"
import { adopt } from "./scratchIndex.js"

/** Removes an abandoned lock and scratch indexes. If one became the head commit, the real index learns of it first. */
const recover = (context: Context): Effect.Effect<void> =>
  Effect.gen(function* () {
    const { client, fs, git } = context
    const names = yield* fs.readDirectory(client.gitDir)
    if (names.includes("index.lock") && (yield* isLockAbandoned(context))) {
      // While the lock stood, nothing else can have changed the index that a rewrite's copy replaces.
      const ready = `${SCRATCH_PREFIX}for-${yield* client.resolveCommit("HEAD")}-`
      for (const name of names.filter((name) => name.startsWith(ready))) {
        yield* fs.rename(join(client.gitDir, name, "index"), join(client.gitDir, "index"))
      }
      yield* fs.remove(join(client.gitDir, "index.lock"))
    }
    for (const name of names.filter((name) => name.startsWith(SCRATCH_PREFIX))) {
      const dir = join(client.gitDir, name)
      const parent = yield* client.resolveCommit("HEAD^")
      const builtOnParent = name.startsWith(`${SCRATCH_PREFIX}${parent ?? "root"}-`)
      if (builtOnParent && (yield* holdsHead(git, { GIT_INDEX_FILE: join(dir, "index") }))) {
        yield* Effect.scoped(
          Effect.flatMap(Effect.all([lockIndex(context), changedEntries(git, parent, "HEAD")]), ([index, entries]) =>
            adopt(context, index, entries),
          ),
        )
      }
      yield* fs.remove(dir, { recursive: true })
    }
  }).pipe(Effect.ignore)

/** What a write does first if it builds on the index. */
export const prepareIndex = (context: Context): Effect.Effect<void, RepoError> =>
  Effect.zipRight(requireWorkingTree(context), recover(context))

/** Refuses while anything else is in progress or conflicted. */
export const requireReady = (context: Context): Answer<void> =>
  Effect.all([prepareIndex(context), requireIdle(context), requireResolved(context)], { discard: true })
