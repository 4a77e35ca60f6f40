// git overwrites ignored files without a word, so a write that creates files looks first.
import * as Effect from "effect/Effect"
import { ignoredFiles } from "../../git/ignores.js"
import { fromRaw } from "../../git/rawPaths.js"
import type { Difference } from "../../git/treeObjects.js"
import type { Answer } from "../common.js"
import { occupied } from "../disk.js"
import { listed } from "../messages.js"
import { parentsOf } from "../paths.js"
import { repoError } from "../RepoError.js"
import { saveFiles } from "../undo/recording.js"
import type { Context } from "./context.js"

/** Refuses if creating these files would replace an ignored one: at their own path, under it, or above it. */
export const requireRoom = (context: Context, created: Iterable<string>) =>
  Effect.gen(function* () {
    const taken = yield* occupied(context.fs, context.client.root, new Set(Array.from(created, fromRaw)))
    if (taken.length === 0) return
    const replaced = new Set(taken)
    const lost = (yield* ignoredFiles(context.git, taken))
      .map(fromRaw)
      // A repository inside this one is listed with a slash, and stays where a submodule is added.
      .filter((path) => !path.endsWith("/") && [path, ...parentsOf([path])].some((it) => replaced.has(it)))
    if (lost.length > 0)
      yield* repoError("Dirty", `Ignored files would be overwritten; move ${listed(lost)} aside first.`)
  })

/** Before files are written: refuses if an ignored one is in the way, and saves the others for an undo. */
export const makeWay = (context: Context, written: ReadonlyArray<Difference>): Answer<void> =>
  Effect.zipRight(
    requireRoom(
      context,
      written.filter(({ before }) => before === null).map(({ path }) => path),
    ),
    saveFiles(written.map(({ path }) => path)),
  )
