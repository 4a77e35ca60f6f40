// What became of the commits that one move removed from a branch.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { commitsUnmatchedIn, hasCopy } from "../../git/plumbing/history.js"
import type { RepoEffect } from "../common.js"
import { type Graph, idSet, idsOf } from "../compare/commits.js"
import { type Comparer, type FullCommit, parseIdent } from "../compare/comparer.js"
import { isContainedIn, isSquashedInto } from "../compare/squashed.js"
import { copiesOf, pairCommits } from "../compare/versions.js"
import { changesInMerge } from "../git/mergeChanges.js"
import type { BranchMove, Lineage, RebaseMove } from "./lineage.js"

/** What is known about the branch that is being pushed. */
export interface BranchHistory {
  readonly comparer: Comparer
  readonly graph: Graph
  readonly lineage: Lineage
}

/**
 * The commits that replaced one: none if the user dropped it, and null if it went without their deciding so. `isOwn`
 * tells whether it is the user's own commit, of which only the changes need to survive.
 */
export type Successors = (commit: FullCommit, isOwn: RepoEffect<boolean>) => RepoEffect<ReadonlyArray<string> | null>

const both = (first: RepoEffect<boolean>, second: RepoEffect<boolean>): RepoEffect<boolean> =>
  Effect.flatMap(first, (is) => (is ? second : Effect.succeed(false)))

const any = (...tests: ReadonlyArray<RepoEffect<boolean>>): RepoEffect<boolean> => Effect.exists(tests, (test) => test)

type Key = (commit: FullCommit) => string
const byMessage: Key = ({ authorIdent, message }) => `${authorIdent}\n${message}`
const byAuthor: Key = ({ authorIdent }) => authorIdent

/** Finds each commit's new version by author, date and message. With `rewords`, author and date are enough. */
const newVersions = (
  comparer: Comparer,
  old: ReadonlyArray<FullCommit>,
  made: ReadonlyArray<FullCommit>,
  { rewords }: { readonly rewords: boolean },
) =>
  Effect.gen(function* () {
    const pairs = new Map<string, string>()
    for (const key of rewords ? [byMessage, byAuthor] : [byMessage]) {
      const taken = new Set(pairs.values())
      const grouped = (commits: ReadonlyArray<FullCommit>) =>
        Arr.groupBy(commits, (it): string => `${it.isMerge} ${key(it)}`)
      const free = grouped(made.filter(({ id }) => !taken.has(id)))
      for (const [name, alike] of Object.entries(grouped(old.filter(({ id }) => !pairs.has(id))))) {
        const versions = free[name] ?? []
        // If one of several commits with the same key is gone, only their diffs tell which.
        const fits = alike.length === versions.length ? () => Effect.succeed(true) : comparer.isSamePatch
        for (const [from, to] of yield* pairCommits(alike, versions, fits)) pairs.set(from, to)
      }
    }
    return pairs
  })

/** An amend, a squash or a drop does to each commit what the user asked for. */
const successorsOfEdit = (
  { comparer, graph }: BranchHistory,
  { kind, from, to }: BranchMove,
  old: ReadonlyArray<FullCommit>,
) =>
  Effect.gen(function* () {
    const made = yield* comparer.readFull(graph.between([from], to))
    const pairs = yield* newVersions(comparer, old, made, { rewords: true })
    const versions = new Set(pairs.values())
    const others = idsOf(made).filter((id) => !versions.has(id))
    const merges = old.filter(({ id, isMerge }) => isMerge && !pairs.has(id))
    // Dropping a pull's merge commit undoes the pull. It is no decision about the commits that were pulled.
    const pulled = merges.flatMap(({ id, parents }) => graph.between([parents[0] ?? null], id).slice(0, -1))
    const successors: Successors = ({ id }, isOwn) => {
      const version = pairs.get(id)
      if (version !== undefined) return Effect.succeed([version, ...others])
      if (kind !== "drop") return Effect.succeed(idsOf(made))
      return pulled.some((it) => it.id === id) ? Effect.map(isOwn, (is) => (is ? [] : null)) : Effect.succeed([])
    }
    return successors
  })

/** A rebase drops merges, commits that become empty, and commits whose patch id is in the new base. */
const successorsOfRebase = (
  { comparer, graph, lineage }: BranchHistory,
  move: RebaseMove,
  old: ReadonlyArray<FullCommit>,
) =>
  Effect.gen(function* () {
    const { from, to } = move
    const { onto, isRemote } = (yield* move.base) ?? { onto: [to], isRemote: true }
    const arrived = yield* comparer.readFull(graph.between([from], to))
    const [made, upstream] = Arr.partition(arrived, ({ id }) => onto.some((base) => graph.reaches(base, id)))
    const [plain, merges] = Arr.partition(old, ({ isMerge }) => isMerge)
    const pairs = yield* newVersions(comparer, plain, made, { rewords: !move.isOurs })
    const gone = plain.filter(({ id }) => !pairs.has(id))
    const copies = yield* Effect.cached(copiesOf(comparer, gone, upstream))
    const keepsAllChanges = yield* Effect.cached(isContainedIn(comparer, from, to))
    const unmatchedIn = (tip: string, other: string) => Effect.map(commitsUnmatchedIn(comparer.git, tip, other), idSet)
    const unmatched = yield* Effect.cached(unmatchedIn(from, to))
    /** The commits whose exact change is also a commit of the new base. */
    const applied = yield* Effect.cached(
      Effect.gen(function* () {
        const distinct = yield* unmatchedIn(to, from)
        const equal = upstream.filter(({ id }) => !distinct.has(id))
        return yield* pairCommits(gone, equal, comparer.isSamePatch)
      }),
    )

    const isIn = (tips: ReadonlyArray<string>, commit: FullCommit) =>
      Effect.flatMap(comparer.deltaOf(commit), (delta) => Effect.exists(tips, (tip) => comparer.contains(tip, delta)))
    const hasEqualPatch = ({ id }: FullCommit) => Effect.map(unmatched, (all) => !all.has(id))
    /** Whether git may have skipped it by itself, as already applied in these tips. */
    const isAlreadyApplied = (tips: ReadonlyArray<string>, commit: FullCommit) =>
      any(hasEqualPatch(commit), isIn(tips, commit))
    const isBelowReplayed = ({ id }: FullCommit) => ![...pairs.keys()].some((other) => graph.reaches(id, other))

    const isMergeKept = (merge: FullCommit, isOwn: RepoEffect<boolean>) =>
      Effect.gen(function* () {
        const { all, beyondConflicts } = yield* changesInMerge(comparer, merge)
        // Only commits above the merge's parents count: an earlier one also lacks whatever the merge removed.
        const below = [...graph.ancestors(merge.id)].flatMap((id) => pairs.get(id) ?? [])
        const since = idsOf(made).filter((tip) => below.every((id) => graph.reaches(tip, id)))
        const isKept = (delta: typeof all) => Effect.exists([to, ...since], (tip) => comparer.contains(tip, delta))
        // The user may resolve the conflicts of their own merge differently the second time.
        return yield* any(isKept(all), keepsAllChanges, both(isOwn, isKept(beyondConflicts)))
      })

    /** Squashed, split or reworded in an interactive rebase. */
    const isEditedInteractively = (commit: FullCommit) =>
      Effect.gen(function* () {
        if (merges.length > 0 || made.length === 0 || !(yield* keepsAllChanges)) return false
        return (upstream.length === 0 && !isRemote) || !(yield* isAlreadyApplied(onto, commit))
      })

    /** It belongs to a parent branch, which has merged or which our rebase was told to leave out. */
    const isOfParentBranch = (commit: FullCommit) =>
      Effect.gen(function* () {
        if (!isBelowReplayed(commit)) return false
        if (move.isOurs && !(yield* isAlreadyApplied([to], commit))) return true
        const replayed = new Set(pairs.values())
        if (arrived.some(({ id, authorIdent }) => authorIdent === commit.authorIdent && !replayed.has(id))) return false
        const above = gone.filter((it) => isBelowReplayed(it) && graph.reaches(it.id, commit.id)).reverse()
        return yield* Effect.exists(above, ({ id }) =>
          Effect.exists(onto, (base) => isSquashedInto(comparer, id, base)),
        )
      })

    /** Its committer has pushed a later version of it to the parent branch. */
    const isReplaced = (commit: FullCommit) =>
      Effect.map(lineage.email, (mine) => {
        const before = parseIdent(commit.committer)
        return upstream.some(({ authorIdent, committer }) => {
          const { email, time } = parseIdent(committer)
          return authorIdent === commit.authorIdent && email === before.email && email !== mine && time > before.time
        })
      })

    /** Whether the changes of the user's own commit survive, which is enough. */
    const isOwnKept = (commit: FullCommit) =>
      any(
        Effect.succeed(/^(fixup|squash|amend)! /.test(commit.message) && made.length > 0),
        keepsAllChanges,
        isIn([to], commit),
        Effect.map(applied, (all) => all.has(commit.id)),
      )

    /** The new base has another version of it, or our rebase was told where to start. */
    const isOwnOmitted = (commit: FullCommit) =>
      hasCopy(upstream, commit) ? Effect.succeed(true) : Effect.map(hasEqualPatch(commit), (has) => move.isOurs && !has)

    // A pull leaves out what the remote dropped. That was someone else's decision, which they may have reversed.
    const isOmittedOnPurpose = (commit: FullCommit, isOwn: RepoEffect<boolean>) =>
      isRemote
        ? Effect.succeed(false)
        : any(both(isOwn, isOwnOmitted(commit)), isOfParentBranch(commit), isReplaced(commit))

    /** Whether a pick lost part of the commit unseen, as when `-X ours` settles a conflict against it. */
    const isPartlyLost = (commit: FullCommit, isOwn: RepoEffect<boolean>) =>
      Effect.gen(function* () {
        const version = graph.get(pairs.get(commit.id))
        if (move.isOurs || version === undefined || !(yield* lineage.isPickedCleanly(version.id))) return false
        return !(yield* any(isOwn, comparer.isSamePatch(commit, version), isIn([version.id], commit)))
      })

    const successors: Successors = (commit, isOwn) =>
      Effect.gen(function* () {
        if (yield* isPartlyLost(commit, isOwn)) return null
        const version = pairs.get(commit.id) ?? (yield* copies).get(commit.id)
        if (version !== undefined) return [version]
        const isKept = commit.isMerge
          ? isMergeKept(commit, isOwn)
          : any(isEditedInteractively(commit), both(isOwn, isOwnKept(commit)), isOmittedOnPurpose(commit, isOwn))
        return (yield* isKept) ? idsOf(made) : null
      })
    return successors
  })

/**
 * Any other move is no decision about commits, with three exceptions: jj records its own rewrites, a move back can be
 * the start of a squash, and the user's new commits after a reset replace their own old ones.
 */
const successorsOfOtherMove = (
  { comparer, graph, lineage }: BranchHistory,
  { kind, from, to }: BranchMove,
  later: ReadonlyArray<BranchMove>,
) =>
  Effect.map(Effect.cached(lineage.predecessors([from], [to])), (replaced) => {
    const newIn = (tip: string) => graph.between([from], tip).map(({ id }) => id)
    const tips = [to, ...later.map((move) => move.to)].filter((tip) => newIn(tip).length > 0)
    const tried = new Set([...tips.filter((tip) => graph.get(tip)?.tree === graph.get(from)?.tree), ...tips.slice(-1)])
    const successors: Successors = (commit, isOwn) =>
      Effect.gen(function* () {
        if ((yield* replaced).has(commit.id)) return newIn(to)
        if (kind === "reset" && (yield* isOwn)) {
          for (const tip of tips) if (yield* lineage.isMadeHere(tip)) return newIn(tip)
        }
        const delta = yield* comparer.deltaOf(commit)
        if (delta.from === delta.to || !(yield* isOwn)) return null
        for (const tip of tried) if (yield* isContainedIn(comparer, from, tip)) return newIn(tip)
        return null
      })
    return successors
  })

/** What became of the commits `old`, which a move removed from the branch. `later` are the moves since. */
export const successorsIn = (
  history: BranchHistory,
  move: BranchMove,
  old: ReadonlyArray<FullCommit>,
  later: ReadonlyArray<BranchMove>,
): RepoEffect<Successors> => {
  if (move.kind === "rebase") return successorsOfRebase(history, move, old)
  return move.kind === "edit" || move.kind === "drop"
    ? successorsOfEdit(history, move, old)
    : successorsOfOtherMove(history, move, later)
}
