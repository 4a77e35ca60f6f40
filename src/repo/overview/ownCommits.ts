// Finds the commits that are a branch's own: those above the nearest branch below it, or else above the trunks.
import * as Effect from "effect/Effect"
import { readCommit } from "../../git/plumbing/commitObjects.js"
import { type DatedCommit, latestCommits } from "../../git/plumbing/history.js"
import { TRUNK_NAMES } from "../../git/plumbing/refs.js"
import { readBoundary } from "../../git/plumbing/shallow.js"
import { isTrunk } from "../branches/trunks.js"
import type { Ref, RepoEffect } from "../common.js"
import { parseIdent } from "../compare/comparer.js"
import type { ObjectContext } from "../git/context.js"

/** The head, and the branches that it may be based on. */
export interface Branches {
  readonly branch: string | null
  readonly head: string | null
  readonly locals: ReadonlyArray<Ref>
  /** Named like `origin/main`. */
  readonly remotes: ReadonlyArray<Ref>
  readonly defaultBranch: string | null
}

/** The first of a branch's commits, newest first. `more` is null if the others were not counted. */
export interface OwnCommits {
  readonly base: Ref | null
  readonly commits: ReadonlyArray<DatedCommit>
  readonly more: number | null
}

/** Beyond this many commits, a process that lists them is quicker than asking for each. */
const READ_SINGLY = 150
const LISTED_AT_ONCE = 2000
/** A branch that is this far from every trunk counts as having none. */
const LONGEST_WALK = 20_000

type Load = (id: string, next?: ReadonlyArray<string>) => RepoEffect<DatedCommit>

/** Reads each commit once. `next` are those whose ancestors will be wanted too. */
const loader = ({ client, git, fs, store }: ObjectContext): Effect.Effect<Load> =>
  Effect.map(readBoundary(fs, client.commonDir), (boundary) => {
    const known = new Map<string, DatedCommit>()
    return (id, next = []) =>
      Effect.gen(function* () {
        if (!known.has(id) && known.size >= READ_SINGLY) {
          for (const commit of yield* latestCommits(git, [id, ...next], LISTED_AT_ONCE)) known.set(commit.id, commit)
        }
        const found = known.get(id)
        if (found !== undefined) return found
        const { parents, committer } = yield* readCommit(store, id)
        const commit = { id, parents: boundary.includes(id) ? [] : parents, time: parseIdent(committer).time }
        known.set(id, commit)
        return commit
      })
  })

/** The tips that reach a commit, as one bit each. */
type Marks = bigint

const HEAD: Marks = 1n

const markOf = (index: number): Marks => 2n << BigInt(index)

/**
 * Marks the ancestors of the head and of some bases, newest first as git does, until the head's own have ended. Null if
 * that is too far.
 */
const paint = (load: Load, head: string, bases: ReadonlyArray<Ref>) =>
  Effect.gen(function* () {
    const marks = new Map<string, Marks>()
    const queue: Array<DatedCommit> = []
    const mark = (id: string, by: Marks) =>
      Effect.gen(function* () {
        const before = marks.get(id) ?? 0n
        if ((before | by) === before) return
        marks.set(id, before | by)
        const commit = yield* load(
          id,
          queue.map((it) => it.id),
        )
        if (!queue.includes(commit)) queue.splice(queue.findLastIndex(({ time }) => time >= commit.time) + 1, 0, commit)
      })
    yield* mark(head, HEAD)
    for (const [index, { id }] of bases.entries()) yield* mark(id, markOf(index))

    // A commit that is no older than the oldest of the head's own, or than their parents, may yet lead to them.
    let horizon = (yield* load(head)).time
    const isOpen = ({ id, time }: DatedCommit) => marks.get(id) === HEAD || time >= horizon
    const isShared = ({ id }: DatedCommit) => marks.get(id) === markOf(bases.length) - 1n
    for (let steps = 0; queue.some(isOpen) && !queue.every(isShared); steps++) {
      const commit = queue.shift()
      if (commit === undefined || steps > LONGEST_WALK) return null
      const by = marks.get(commit.id) ?? 0n
      for (const parent of commit.parents) {
        yield* mark(parent, by)
        if (by === HEAD) horizon = Math.min(horizon, commit.time, (yield* load(parent)).time)
      }
    }
    return marks
  })

/** The commits that only the head reaches, each before its parents and with a merge's first parent last. */
const onlyInHead = (load: Load, head: string, marks: ReadonlyMap<string, Marks>) =>
  Effect.gen(function* () {
    const own = new Map<string, DatedCommit>()
    const children = new Map<string, number>()
    for (const [id, by] of marks) if (by === HEAD) own.set(id, yield* load(id))
    for (const { parents } of own.values()) for (const id of parents) children.set(id, (children.get(id) ?? 0) + 1)
    const [ordered, ready]: [Array<DatedCommit>, Array<string>] = [[], [head]]
    for (let id = ready.pop(); id !== undefined; id = ready.pop()) {
      const commit = own.get(id)
      if (commit === undefined) continue
      ordered.push(commit)
      for (const parent of commit.parents) {
        children.set(parent, (children.get(parent) ?? 0) - 1)
        if (children.get(parent) === 0) ready.push(parent)
      }
    }
    return ordered
  })

const nameOnRemote = ({ name }: Ref): string => name.slice(name.indexOf("/") + 1)

/** The default branch comes first, and of each name the local branch before the remotes'. */
const trunksOf = ({ locals, remotes, defaultBranch }: Branches) => {
  const all = [
    ...locals.map((ref) => ({ ref, name: ref.name })),
    ...remotes.map((ref) => ({ ref, name: nameOnRemote(ref) })),
  ]
  const trunks = all.filter(({ name }) => isTrunk(name, defaultBranch))
  const names = new Set([defaultBranch, ...TRUNK_NAMES, ...trunks.map(({ name }) => name)])
  return [...names].flatMap((wanted) => trunks.filter(({ name }) => name === wanted))
}

/** The head and its first parents. */
const latest = (load: Load, head: string, limit: number): RepoEffect<OwnCommits> =>
  Effect.gen(function* () {
    const commits: Array<DatedCommit> = []
    let next: string | undefined = head
    while (next !== undefined && commits.length < limit) {
      const commit: DatedCommit = yield* load(next)
      commits.push(commit)
      next = commit.parents[0]
    }
    return {
      base: null,
      commits,
      more: next !== undefined || commits.some(({ parents }) => parents.length > 1) ? null : 0,
    }
  })

/** At most `limits.own` commits of a branch or, if it has no base, the `limits.latest` ones. */
export const ownCommits = (
  context: ObjectContext,
  branches: Branches,
  limits: { readonly own: number; readonly latest: number },
): RepoEffect<OwnCommits> =>
  Effect.gen(function* () {
    const { branch, head, locals, defaultBranch } = branches
    if (head === null) return { base: null, commits: [], more: 0 }
    const [load, trunks] = [yield* loader(context), trunksOf(branches)]
    const unbased = latest(load, head, limits.latest)
    if (trunks.length === 0 || (branch !== null && isTrunk(branch, defaultBranch))) return yield* unbased
    const tips = trunks.map(({ ref }) => ref)
    const marks = yield* paint(load, head, tips)
    if (marks === null) return yield* unbased
    const above = yield* onlyInHead(load, head, marks)
    // A detached head inside a trunk has no line of its own to show.
    if (branch === null && above.length === 0) return yield* unbased
    const bounded = (base: Ref, own: ReadonlyArray<DatedCommit>): OwnCommits => ({
      base,
      commits: own.slice(0, limits.own),
      more: Math.max(0, own.length - limits.own),
    })

    const others = new Map(locals.filter(({ name }) => name !== branch).map((ref) => [ref.id, ref]))
    let fork: string | undefined = head
    while (fork !== undefined && marks.get(fork) === HEAD) {
      fork = (yield* load(fork)).parents[0]
      const parent = others.get(fork ?? "")
      if (parent === undefined || marks.get(parent.id) !== HEAD) continue
      const narrower = yield* paint(load, head, [parent, ...tips])
      return narrower === null ? yield* unbased : bounded(parent, yield* onlyInHead(load, head, narrower))
    }

    const reaching = (id: string | undefined) =>
      trunks.filter((_, index) => ((marks.get(id ?? "") ?? 0n) & markOf(index)) !== 0n)
    const [first] = reaching(fork)
    if (first === undefined) return yield* unbased
    // Where the remote's branch has gone on from the local one, it is the one to catch up with.
    const ahead = reaching(first.ref.id).find(({ name, ref }) => name === first.name && ref.id !== first.ref.id)
    return bounded((ahead ?? first).ref, above)
  })
