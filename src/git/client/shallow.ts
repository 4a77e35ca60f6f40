import * as Effect from "effect/Effect"
import { wholeNumber } from "../../process/arguments.js"
import { ArgumentRefused } from "../../process/ProcessError.js"
import { failedWith } from "../../process/retry.js"
import type { RevOptions } from "../arguments.js"
import type { ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { commitsBetween, mergeBases } from "../plumbing/history.js"
import { shortName, TRUNK_NAMES } from "../plumbing/refs.js"
import { anyAsNewAs, cutsAbove, readBoundary, removeCuts, uncutCommits } from "../plumbing/shallow.js"
import { branchName } from "../refName.js"
import { argv, type Done, optional, type WriteContext } from "../write.js"
import { branchRefspec, everyBranch, runFetch } from "./fetch.js"
import { advertisedRefs, type Connection, connect, type NetworkEffect, type RemoteOrUrl } from "./network.js"
import { requireCommit, revisionReads } from "./revisions.js"

/** The two sides of a merge base that is to be fetched. */
export interface MergeBaseOptions extends RevOptions {
  /** The remote's branch. Default: its default branch. */
  readonly branch?: string | undefined
}

/** Where a revision and a remote's branch meet. */
export interface FetchedMergeBase {
  /** The branch's name on the remote. */
  readonly branch: string
  /** Null for unrelated histories. */
  readonly id: string | null
}

/** Fetching older history. None of these cuts off any that the clone has. */
export interface ShallowWrites {
  /** Fetches this many more commits behind each end of a shallow clone, with their tags. A complete one stays as it is. */
  readonly deepen: (remote: RemoteOrUrl, commits: number) => NetworkEffect<void>
  /** Fetches all that a shallow clone's history lacks, with its tags. A complete one stays as it is. */
  readonly unshallow: (remote: RemoteOrUrl) => NetworkEffect<void>
  /** Fetches a branch, and deepens a shallow clone until its merge base with `rev` is that of the whole history. */
  readonly fetchMergeBase: (remote: RemoteOrUrl, options?: MergeBaseOptions) => NetworkEffect<FetchedMergeBase>
}

const FIRST_DEPTH = 10
const FLAGS = ["--no-prune", "--no-write-fetch-head"]
// git brings the tags of what it fetches only beside a refspec with a destination. This one matches nothing.
const WITH_TAGS = "refs/vcs-toolkit/none/*:refs/vcs-toolkit/none/*"

/** The remote lacks a commit that was asked for by its id, or serves none that way. */
const refusesId = failedWith(/not our ref|unadvertised object/)

/** The depth that takes in every commit of a graph whose parents come first. */
const depthOf = (graph: ReadonlyMap<string, ReadonlyArray<string>>): number => {
  const depths = new Map<string, number>()
  let deepest = 0
  for (const [id, parents] of [...graph].reverse()) {
    const depth = depths.get(id) ?? 1
    deepest = Math.max(deepest, depth)
    for (const parent of parents) depths.set(parent, Math.min(depths.get(parent) ?? Infinity, depth + 1))
  }
  return deepest
}

export const shallowWrites = (context: WriteContext & ClientContext): ShallowWrites => {
  const { git, fs, commonDir } = context
  const revisions = revisionReads(git)

  const currentBoundary = readBoundary(fs, commonDir)

  /**
   * Runs a fetch that moves the boundary, and gives that as git left it. git cuts wherever the depth runs out, also in
   * history that is here, so those cuts are taken back, however the fetch ends.
   */
  const keepingHistory = (fetch: Done, tips: ReadonlyArray<string> = []) =>
    Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        const uncut = yield* restore(Effect.flatMap(currentBoundary, (boundary) => uncutCommits(git, boundary, tips)))
        const [exit, boundary] = [yield* Effect.exit(restore(fetch)), yield* currentBoundary]
        if (boundary.some((id) => uncut.has(id))) yield* removeCuts(fs, commonDir, uncut)
        return yield* Effect.as(exit, boundary)
      }),
    )

  // Maintenance could delete what is cut off for the moment.
  const fetchIds = (from: Connection, flag: string, ids: ReadonlyArray<string>, refspecs: ReadonlyArray<string>) =>
    runFetch(context, from, [...FLAGS, "--no-auto-gc", flag], refspecs, ids)

  // A plain `--deepen` also fetches every configured branch whole, and newer gits may then deepen nothing.
  const extend = (remote: RemoteOrUrl, flag: string) =>
    Effect.gen(function* () {
      const boundary = yield* currentBoundary
      if (boundary.length === 0) return
      const from = yield* connect(context, remote)
      const whole = Effect.flatMap(everyBranch(context, from), (all) => fetchIds(from, "--unshallow", [], all))
      yield* keepingHistory(Effect.catchIf(fetchIds(from, flag, boundary, [WITH_TAGS]), refusesId, () => whole))
    })

  /**
   * The merge base, or undefined while the history that is cut off could hold a better one. It cannot once every cut
   * lies behind all the merge bases.
   */
  const certainBase = (a: string, b: string): ProcessEffect<string | null | undefined> =>
    Effect.gen(function* () {
      const bases = yield* mergeBases(git, a, b)
      const cuts = yield* cutsAbove(git, yield* currentBoundary, bases, [a, b])
      return cuts.length > 0 ? undefined : (bases[0] ?? null)
    })

  /** Whether a cut may lie between a branch's new tip and its old one, so that the branch lacks its old history. */
  const hasGap = (old: string | null, tip: string): ProcessEffect<boolean> =>
    Effect.gen(function* () {
      if (old === null) return false
      const cuts = yield* cutsAbove(git, yield* currentBoundary, [old], [tip])
      return cuts.length > 0 && !(yield* revisions.isAncestor(old, tip)) && (yield* anyAsNewAs(git, cuts, old))
    })

  /** The branch that was named, else the default one, with its commit. */
  const findBranch = (from: Connection, given: string | undefined) =>
    Effect.gen(function* () {
      const names = (given === undefined ? TRUNK_NAMES : [given]).map((name) => `refs/heads/${name}`)
      const { head, refs } = yield* advertisedRefs(context, from, ["HEAD", ...names])
      const ids = new Map(refs)
      const isDefault = given === undefined && head !== null && ids.has("HEAD")
      const ref = isDefault ? head : names.find((name) => ids.has(name))
      const tip = ids.get(isDefault ? "HEAD" : (ref ?? ""))
      if (ref !== undefined && tip !== undefined) return { branch: yield* branchName(shortName(ref)), tip }
      // git's own failure is the one that any fetch of a missing branch has.
      if (given !== undefined) yield* runFetch(context, from, [...FLAGS, "--dry-run"], names)
      const problem = `has no branch ${given ?? "that is its default; name one"}`
      return yield* new ArgumentRefused({ label: "remote", value: from.argument, problem })
    })

  /** Fetches the histories of a commit and of a branch's tip, both to one depth. */
  const fetchToDepth = (from: Connection, refspec: string, [id, tip]: readonly [string, string], depth: number) => {
    // Beside an id, git would leave out a branch that is up to date, and so not deepen it.
    const fetch = (ids: ReadonlyArray<string>) => fetchIds(from, `--depth=${depth}`, [...ids, tip], [refspec])
    // The remote does not know a commit that was made here, but it does know where that one's history ends.
    const fromItsEnds = Effect.flatMap(
      Effect.all([commitsBetween(git, [], [id]), currentBoundary]),
      ([own, boundary]) => fetch(boundary.filter((end) => own.has(end))),
    )
    return fetch([id]).pipe(
      Effect.catchIf(refusesId, () => fromItsEnds),
      Effect.catchIf(refusesId, () => fetchIds(from, "--unshallow", [], [refspec])),
    )
  }

  return {
    deepen: (remote, commits) =>
      Effect.flatMap(wholeNumber("number of commits", commits, 1), () => extend(remote, `--depth=${commits + 1}`)),
    unshallow: (remote) => extend(remote, "--unshallow"),
    fetchMergeBase: (remote, { branch: given, rev = "HEAD" } = {}) =>
      Effect.gen(function* () {
        yield* argv(optional(given, branchName))
        const [ours, from] = [yield* requireCommit(revisions, rev), yield* connect(context, remote)]
        const { branch, tip } = yield* findBranch(from, given)
        const refspec = branchRefspec(from, branch)
        const tracked =
          from.name === null ? null : yield* revisions.resolveCommit(`refs/remotes/${from.name}/${branch}`)
        const isHere = Effect.map(revisions.resolveCommit(tip), (id) => id !== null)
        if ((yield* currentBoundary).length === 0 || (yield* isHere)) {
          yield* runFetch(context, from, FLAGS, [refspec])
          const id = yield* certainBase(ours, tip)
          if (id !== undefined && !(yield* hasGap(tracked, tip))) return { branch, id }
        }
        const tips = [ours, tracked ?? ours]
        const present = depthOf(yield* commitsBetween(git, [], tips))
        let before: string | undefined
        for (let depth = present + FIRST_DEPTH; ; depth *= 2) {
          const boundary = (yield* keepingHistory(fetchToDepth(from, refspec, [ours, tip], depth), tips)).join()
          const isAll = boundary === before
          before = boundary
          const id = yield* certainBase(ours, tip)
          if (id !== undefined && (isAll || !(yield* hasGap(tracked, tip)))) return { branch, id }
          if (isAll) {
            const problem = "lacks the history that leads to the merge base, as a shallow clone may"
            return yield* new ArgumentRefused({ label: "remote", value: from.argument, problem })
          }
        }
      }),
  }
}
