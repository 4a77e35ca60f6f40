// The overview: a longer state, and what else a caller would otherwise ask for before its first write.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { isLockFile } from "../../diff/lockFiles.js"
import { isUndecodable, toRaw } from "../../git/plumbing/rawPaths.js"
import { isTrunk } from "../branches/trunks.js"
import type { RepoEffect } from "../common.js"
import type { ConflictReads } from "../conflicts/conflicts.js"
import { describeConflicts } from "../conflicts/stop.js"
import { folderAt, tryDisk } from "../folder.js"
import type { Hunk, HunkReads } from "../hunks/hunks.js"
import { hasReason } from "../RepoError.js"
import type { StatusReads } from "../status/status.js"
import type { Overview, UncommittedFile } from "./overview.js"
import { type Limits, readState, type Standing } from "./state.js"

/** The reads of a backend that an overview is made of. */
export type OverviewSources = ConflictReads & HunkReads & StatusReads

const LIMITS: Limits = { own: 20, latest: 10, files: 120, uncommitted: 50 }
const BRANCHES = 15
const LARGEST_FILE = 1024 * 1024

const BYTES_OF_HUNKS = 12_000
const BYTES_OF_HUNK = 3000
/** A file that is new or deleted is picked by its path, so its lines say little. */
const BYTES_OF_WHOLE_FILE = 600

const sizeOf = (hunk: Hunk): number => Buffer.byteLength(JSON.stringify(hunk))

const isWorthShowing = (hunk: Hunk): boolean =>
  !isLockFile(hunk.path) &&
  sizeOf(hunk) <= (/^(new|deleted) file/.test(hunk.patch) ? BYTES_OF_WHOLE_FILE : BYTES_OF_HUNK)

/** The hunks that fit, each of them whole. The files take turns, so that none crowds out another. */
const fitting = (byFile: ReadonlyArray<ReadonlyArray<Hunk>>): ReadonlySet<Hunk> => {
  const turns = byFile.flatMap((hunks) => hunks.filter(isWorthShowing).map((hunk, turn) => ({ hunk, turn })))
  const kept = new Set<Hunk>()
  let room = BYTES_OF_HUNKS
  for (const { hunk } of turns.sort((a, b) => a.turn - b.turn || sizeOf(a.hunk) - sizeOf(b.hunk))) {
    if (sizeOf(hunk) > room) continue
    kept.add(hunk)
    room -= sizeOf(hunk)
  }
  return kept
}

const boundedHunks = (
  { context: { fs, root } }: Standing,
  reads: HunkReads,
  files: ReadonlyArray<UncommittedFile>,
): RepoEffect<Pick<Overview, "hunks" | "omitted">> =>
  Effect.gen(function* () {
    const disk = folderAt(fs, root)
    // A path that ends in a slash is another repository, or a directory that jj does not track.
    const named = Arr.dedupe(files.flatMap(({ path, oldPath }) => [oldPath ?? [], path].flat())).filter(
      (path) => !path.endsWith("/") && !isUndecodable(path),
    )
    const [paths, large] = yield* tryDisk(() =>
      Arr.partition(named, (path) => (disk.stat(toRaw(path))?.size ?? 0) > LARGEST_FILE),
    )
    // On jj, a head that holds conflicts leaves the working copy without hunks.
    const all =
      paths.length === 0
        ? []
        : yield* Effect.catchIf(reads.hunks({ paths }), hasReason("Conflicted"), () => Effect.succeed([]))
    const byFile = Object.values(Arr.groupBy(all, ({ path }) => `/${path}`))
    const kept = fitting(byFile)
    const lacking = byFile.map((hunks) => ({ path: hunks[0].path, hunks: hunks.filter((it) => !kept.has(it)).length }))
    return {
      hunks: all.filter((hunk) => kept.has(hunk)),
      omitted: [...lacking.filter(({ hunks }) => hunks > 0), ...large.map((path) => ({ path, hunks: null }))],
    }
  })

/** The overview of a working copy. */
export const overview = (standing: Standing, reads: OverviewSources): RepoEffect<Overview> =>
  Effect.gen(function* () {
    const { branch, head, locals, defaultBranch, context } = standing
    const [{ state, baseId }, snapshot] = yield* Effect.all([readState(standing, LIMITS), reads.snapshot], {
      concurrency: 2,
    })
    const [behindBase, hunks, conflicts] = yield* Effect.all(
      [
        baseId === null ? Effect.succeed(null) : context.client.countCommits(`${head}..${baseId}`),
        boundedHunks(standing, reads, snapshot.conflicted ? [] : state.uncommitted),
        snapshot.conflicted ? describeConflicts(reads) : Effect.succeed([]),
      ],
      { concurrency: 3 },
    )
    const others = locals.map(({ name }) => name).filter((name) => name !== branch)
    return {
      ...snapshot,
      ...state,
      behindBase,
      ...hunks,
      conflicts: conflicts.slice(0, LIMITS.uncommitted),
      branches: Arr.partition(others, (name) => !isTrunk(name, defaultBranch))
        .flat()
        .slice(0, BRANCHES),
      moreBranches: Math.max(0, others.length - BRANCHES),
    }
  })
