// What became of the commits that one move removed from a branch.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { commitsUnmatchedIn, hasCopy } from "../../git/compare.js"
import type { Answer } from "../common.js"
import type { Graph } from "../compare/commits.js"
import { idSet, idsOf } from "../compare/commits.js"
import { type Comparer, type Described, parseIdent } from "../compare/comparer.js"
import { isSquashedInto, isWithin } from "../compare/squashed.js"
import { copiesOf, pairUp } from "../compare/versions.js"
import { changesInMerge } from "../git/mergeChanges.js"
import type { Lineage, Move, Rebase } from "./lineage.js"

/** What is known about the branch that is being pushed. */
export interface Evidence {
  readonly changes: Comparer
  readonly graph: Graph
  readonly lineage: Lineage
}

/**
 * The commits that replaced one: none if the user dropped it, and null if it went without their deciding so. `isOwn`
 * tells whether it is the user's own commit, of which only the changes need to survive.
 */
export type Successors = (commit: Described, isOwn: Answer<boolean>) => Answer<ReadonlyArray<string> | null>

const both = (first: Answer<boolean>, second: Answer<boolean>): Answer<boolean> =>
  Effect.flatMap(first, (is) => (is ? second : Effect.succeed(false)))

const any = (...tests: ReadonlyArray<Answer<boolean>>): Answer<boolean> => Effect.exists(tests, (test) => test)

type Key = (commit: Described) => string
const byMessage: Key = ({ stamp, message }) => `${stamp}\n${message}`
const byAuthor: Key = ({ stamp }) => stamp

/** Finds each commit's new version by author, date and message. With `rewords`, author and date are enough. */
const newVersions = (
  changes: Comparer,
  old: ReadonlyArray<Described>,
  made: ReadonlyArray<Described>,
  { rewords }: { readonly rewords: boolean },
) =>
  Effect.gen(function* () {
    const pairs = new Map<string, string>()
    for (const key of rewords ? [byMessage, byAuthor] : [byMessage]) {
      const taken = new Set(pairs.values())
      const grouped = (commits: ReadonlyArray<Described>) =>
        Arr.groupBy(commits, (it): string => `${it.isMerge} ${key(it)}`)
      const free = grouped(made.filter(({ id }) => !taken.has(id)))
      for (const [name, alike] of Object.entries(grouped(old.filter(({ id }) => !pairs.has(id))))) {
        const versions = free[name] ?? []
        // If one of several commits with the same key is gone, only their diffs tell which.
        const fits = alike.length === versions.length ? () => Effect.succeed(true) : changes.isSame
        for (const [from, to] of yield* pairUp(alike, versions, fits)) pairs.set(from, to)
      }
    }
    return pairs
  })

/** An amend, a squash or a drop does to each commit what the user asked for. */
const afterEdit = ({ changes, graph }: Evidence, { kind, from, to }: Move, old: ReadonlyArray<Described>) =>
  Effect.gen(function* () {
    const made = yield* changes.describe(graph.between([from], to))
    const pairs = yield* newVersions(changes, old, made, { rewords: true })
    const versions = new Set(pairs.values())
    const others = idsOf(made).filter((id) => !versions.has(id))
    const merges = old.filter(({ id, isMerge }) => isMerge && !pairs.has(id))
    // Dropping a pull's merge commit undoes the pull. It is no decision about the commits that were pulled.
    const brought = merges.flatMap(({ id, parents }) => graph.between([parents[0] ?? null], id).slice(0, -1))
    const successors: Successors = ({ id }, isOwn) => {
      const version = pairs.get(id)
      if (version !== undefined) return Effect.succeed([version, ...others])
      if (kind !== "drop") return Effect.succeed(idsOf(made))
      return brought.some((it) => it.id === id) ? Effect.map(isOwn, (is) => (is ? [] : null)) : Effect.succeed([])
    }
    return successors
  })

/** A rebase drops merges, commits that become empty, and commits whose patch id is in the new base. */
const afterRebase = ({ changes, graph, lineage }: Evidence, move: Rebase, old: ReadonlyArray<Described>) =>
  Effect.gen(function* () {
    const { from, to } = move
    const { onto, isRemote } = (yield* move.base) ?? { onto: [to], isRemote: true }
    const arrived = yield* changes.describe(graph.between([from], to))
    const [made, upstream] = Arr.partition(arrived, ({ id }) => onto.some((base) => graph.reach(base).has(id)))
    const [plain, merges] = Arr.partition(old, ({ isMerge }) => isMerge)
    const pairs = yield* newVersions(changes, plain, made, { rewords: !move.isOurs })
    const gone = plain.filter(({ id }) => !pairs.has(id))
    const copies = yield* Effect.cached(copiesOf(changes, gone, upstream))
    const keepsAll = yield* Effect.cached(isWithin(changes, from, to))
    const unequal = (tip: string, other: string) => Effect.map(commitsUnmatchedIn(changes.git, tip, other), idSet)
    const unmatched = yield* Effect.cached(unequal(from, to))
    /** The commits whose exact change is also a commit of the new base. */
    const applied = yield* Effect.cached(
      Effect.gen(function* () {
        const distinct = yield* unequal(to, from)
        const equal = upstream.filter(({ id }) => !distinct.has(id))
        return yield* pairUp(gone, equal, changes.isSame)
      }),
    )

    const isIn = (tips: ReadonlyArray<string>, commit: Described) =>
      Effect.flatMap(changes.deltaOf(commit), (delta) => Effect.exists(tips, (tip) => changes.contains(tip, delta)))
    const hasEqual = ({ id }: Described) => Effect.map(unmatched, (all) => !all.has(id))
    /** Whether git may have skipped it by itself, as already applied in these tips. */
    const isNeedless = (tips: ReadonlyArray<string>, commit: Described) => any(hasEqual(commit), isIn(tips, commit))
    const isBelowReplayed = ({ id }: Described) => ![...pairs.keys()].some((other) => graph.reach(id).has(other))

    const isMergeKept = (merge: Described, isOwn: Answer<boolean>) =>
      Effect.gen(function* () {
        const { all, beyondConflicts } = yield* changesInMerge(changes, merge)
        // Only commits above the merge's parents count: an earlier one also lacks whatever the merge removed.
        const below = [...graph.reach(merge.id)].flatMap((id) => pairs.get(id) ?? [])
        const since = idsOf(made).filter((tip) => below.every((id) => graph.reach(tip).has(id)))
        const isKept = (delta: typeof all) => Effect.exists([to, ...since], (tip) => changes.contains(tip, delta))
        // The user may resolve the conflicts of their own merge differently the second time.
        return yield* any(isKept(all), keepsAll, both(isOwn, isKept(beyondConflicts)))
      })

    /** Squashed, split or reworded in an interactive rebase. */
    const isReshaped = (commit: Described) =>
      Effect.gen(function* () {
        if (merges.length > 0 || made.length === 0 || !(yield* keepsAll)) return false
        return (upstream.length === 0 && !isRemote) || !(yield* isNeedless(onto, commit))
      })

    /** It belongs to a parent branch, which has merged or which our rebase was told to leave out. */
    const isLeftBehind = (commit: Described) =>
      Effect.gen(function* () {
        if (!isBelowReplayed(commit)) return false
        if (move.isOurs && !(yield* isNeedless([to], commit))) return true
        const replayed = new Set(pairs.values())
        if (arrived.some(({ id, stamp }) => stamp === commit.stamp && !replayed.has(id))) return false
        const above = gone.filter((it) => isBelowReplayed(it) && graph.reach(it.id).has(commit.id)).reverse()
        return yield* Effect.exists(above, ({ id }) => Effect.exists(onto, (base) => isSquashedInto(changes, id, base)))
      })

    /** Its committer has pushed a later version of it to the parent branch. */
    const isReplaced = (commit: Described) =>
      Effect.map(lineage.email, (mine) => {
        const before = parseIdent(commit.committer)
        return upstream.some(({ stamp, committer }) => {
          const { email, time } = parseIdent(committer)
          return stamp === commit.stamp && email === before.email && email !== mine && time > before.time
        })
      })

    /** Whether the changes of the user's own commit survive, which is enough. */
    const isOwnKept = (commit: Described) =>
      any(
        Effect.succeed(/^(fixup|squash|amend)! /.test(commit.message) && made.length > 0),
        keepsAll,
        isIn([to], commit),
        Effect.map(applied, (all) => all.has(commit.id)),
      )

    /** The new base has another version of it, or our rebase was told where to start. */
    const isOwnLeft = (commit: Described) =>
      hasCopy(upstream, commit) ? Effect.succeed(true) : Effect.map(hasEqual(commit), (has) => move.isOurs && !has)

    // A pull leaves out what the remote dropped. That was someone else's decision, which they may have reversed.
    const isLeft = (commit: Described, isOwn: Answer<boolean>) =>
      isRemote ? Effect.succeed(false) : any(both(isOwn, isOwnLeft(commit)), isLeftBehind(commit), isReplaced(commit))

    /** Whether a pick lost part of the commit unseen, as when `-X ours` settles a conflict against it. */
    const isCutShort = (commit: Described, isOwn: Answer<boolean>) =>
      Effect.gen(function* () {
        const version = graph.get(pairs.get(commit.id))
        if (move.isOurs || version === undefined || !(yield* lineage.isPicked(version.id))) return false
        return !(yield* any(isOwn, changes.isSame(commit, version), isIn([version.id], commit)))
      })

    const successors: Successors = (commit, isOwn) =>
      Effect.gen(function* () {
        if (yield* isCutShort(commit, isOwn)) return null
        const version = pairs.get(commit.id) ?? (yield* copies).get(commit.id)
        if (version !== undefined) return [version]
        const isKept = commit.isMerge
          ? isMergeKept(commit, isOwn)
          : any(isReshaped(commit), both(isOwn, isOwnKept(commit)), isLeft(commit, isOwn))
        return (yield* isKept) ? idsOf(made) : null
      })
    return successors
  })

/**
 * Any other move is no decision about commits, with three exceptions: jj records its own rewrites, a move back can be
 * the start of a squash, and the user's new commits after a reset replace their own old ones.
 */
const afterOther = ({ changes, graph, lineage }: Evidence, { kind, from, to }: Move, later: ReadonlyArray<Move>) =>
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
        const delta = yield* changes.deltaOf(commit)
        if (delta.from === delta.to || !(yield* isOwn)) return null
        for (const tip of tried) if (yield* isWithin(changes, from, tip)) return newIn(tip)
        return null
      })
    return successors
  })

/** What became of the commits `old`, which a move removed from the branch. `later` are the moves since. */
export const successorsIn = (
  evidence: Evidence,
  move: Move,
  old: ReadonlyArray<Described>,
  later: ReadonlyArray<Move>,
): Answer<Successors> => {
  if (move.kind === "rebase") return afterRebase(evidence, move, old)
  return move.kind === "edit" || move.kind === "drop"
    ? afterEdit(evidence, move, old)
    : afterOther(evidence, move, later)
}
