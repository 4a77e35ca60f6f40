// Resolves and checks the arguments of a squash, split, reorder or drop, for both backends.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { covering } from "../../files/relativePaths.js"
import { decodeCommitText, readCommit, type StoredCommit } from "../../git/plumbing/commitObjects.js"
import { commitsBetween, octopusMergeBases } from "../../git/plumbing/history.js"
import { fromRaw } from "../../git/plumbing/rawPaths.js"
import { differences, editTree } from "../../git/plumbing/treeObjects.js"
import type { RepoEffect } from "../common.js"
import { shortId } from "../compare/commits.js"
import { hunksOfCommit } from "../hunks/git.js"
import type { SelectionOptions } from "../hunks/hunks.js"
import { choose, chooseAll, editsFor } from "../hunks/select.js"
import { listed, quoted, repoError } from "../RepoError.js"
import { commitAt, type Reader, treeOf } from "../reader.js"
import type { Placement } from "./history.js"
import { wouldChangeTree } from "./refusals.js"

/** One commit, or those of a range `a..b` from the oldest, with the range's start. */
const commitsAt = (reader: Reader, rev: string) =>
  Effect.gen(function* () {
    const [, from, to] = /^([^\s:"(]*?[^.]|)\.\.(?!\.)([^\s:"(]*)$/.exec(rev.trim()) ?? []
    if (from === undefined) return { commits: Arr.of(yield* commitAt(reader, rev)), start: null }
    const [start, tip] = [yield* reader.resolve(from || "HEAD"), yield* reader.resolve(to || "HEAD")]
    const ids = (yield* commitsBetween(reader.git, [start], [tip])).keys()
    const commits = yield* Effect.forEach(ids, (id) => readCommit(reader.store, id))
    if (Arr.isNonEmptyArray(commits)) return { commits, start }
    return yield* repoError("Invalid", `The range ${quoted(rev)} holds no commit; write it as OLDER..NEWER.`)
  })

const requireNoMerges = (commits: ReadonlyArray<StoredCommit>): RepoEffect<void> => {
  const merge = commits.find(({ parents }) => parents.length > 1)
  return merge === undefined
    ? Effect.void
    : repoError(
        "Invalid",
        `The commit ${shortId(merge.id)} is a merge, which can only be amended or dropped; name other commits.`,
      )
}

const ontoItself = (id: string) =>
  repoError("Invalid", `The commit ${shortId(id)} is both what moves and where it goes; name two commits.`)

/** A commit to drop, and the parent that takes its place. */
export interface Dropped {
  readonly commit: StoredCommit
  readonly parent: string | undefined
}

/**
 * The chain of commits to drop, oldest first. A merge is replaced by its first parent, or in a range by the first that
 * descends from the range's start. What its other parents brought goes with it, but stays on any branch of its own.
 */
export const dropRequest = (reader: Reader, rev: string): RepoEffect<ReadonlyArray<Dropped>> =>
  Effect.gen(function* () {
    const { commits, start } = yield* commitsAt(reader, rev)
    const tip = Arr.lastNonEmpty(commits)
    const isChoice = start !== null && commits.some(({ parents }) => parents.length > 1)
    const leading = new Set(isChoice ? yield* octopusMergeBases(reader.git, [start, tip.id]) : [])
    for (const { id, parents } of commits) if (parents.some((parent) => leading.has(parent))) leading.add(id)
    const line: Array<Dropped> = []
    for (const commit of commits.toReversed()) {
      if (line[0] !== undefined && line[0].parent !== commit.id) continue
      line.unshift({ commit, parent: commit.parents.find((id) => leading.has(id)) ?? commit.parents[0] })
    }
    return line
  })

/**
 * The message that `git rebase --autosquash` leaves. A marker's subject goes, and with `fixup!` the rest too. The rest
 * of an `amend!` replaces the message, unless others have been joined to that.
 */
const joinMessages = (first: string, others: ReadonlyArray<string>): string => {
  let [parts, isJoined] = [[first], false]
  for (const message of others) {
    const marker = /^(fixup|squash|amend)! /.exec(message)?.[1]
    const text = marker === undefined ? message : message.replace(/^.*?(?:\n\s*\n|$)/s, "")
    if (marker === "fixup") continue
    isJoined ||= marker !== "amend"
    parts = isJoined || text.trim() === "" ? [...parts, text] : [text]
  }
  return parts.flatMap((text) => (text.trim() === "" ? [] : `${text.trimEnd()}\n`)).join("\n")
}

/** The commit to squash into, the commits to squash, and their joined message. */
export const squashRequest = (reader: Reader, rev: string, into: string | undefined) =>
  Effect.gen(function* () {
    const { commits } = yield* commitsAt(reader, rev)
    const [oldest] = commits
    const usual = commits.length > 1 ? oldest.id : oldest.parents[0]
    const id = into === undefined ? usual : yield* reader.resolve(into)
    if (id === undefined) {
      return yield* repoError("Invalid", `The commit ${shortId(oldest.id)} has no parent; name one to squash it into.`)
    }
    const sources = commits.filter((commit) => commit.id !== id)
    if (sources.length === 0) return yield* ontoItself(id)
    yield* requireNoMerges(sources)
    const target = yield* readCommit(reader.store, id)
    const textOf = (commit: StoredCommit) => decodeCommitText(commit, commit.message)
    return { target, sources, joined: joinMessages(textOf(target), sources.map(textOf)) }
  })

/** The commits that move, oldest first, and their new neighbour. Null if they are there already. */
export const reorderRequest = (reader: Reader, rev: string, { before, after = "HEAD" }: Placement) =>
  Effect.gen(function* () {
    const [{ commits: moved }, named] = [yield* commitsAt(reader, rev), yield* commitAt(reader, before ?? after)]
    const [oldest, newest] = [Arr.headNonEmpty(moved), Arr.lastNonEmpty(moved)]
    if (moved.some(({ id }) => id === named.id)) return yield* ontoItself(named.id)
    // After an ancestor is before its child on this line, which leaves the ancestor's other children alone.
    const line = before === undefined ? yield* commitsBetween(reader.git, [named.id], [oldest.id]) : []
    const [child] = [...line].find(([, parents]) => parents.includes(named.id)) ?? []
    const anchor = child === undefined ? named : yield* readCommit(reader.store, child)
    const side = before === undefined && child === undefined ? ("after" as const) : ("before" as const)
    if (anchor.id === oldest.id || (side === "before" && `${anchor.parents}` === newest.id)) return null
    yield* requireNoMerges(side === "before" ? [...moved, anchor] : moved)
    return { moved: moved.map(({ id }) => id), oldest: oldest.id, newest: newest.id, anchor: anchor.id, side }
  })

/** The commit to split, and the tree of its lower part. That may be new in the store. */
export const splitRequest = (reader: Reader, rev: string, { paths = [], hunks = [] }: SelectionOptions) =>
  Effect.gen(function* () {
    const { store } = reader
    const commit = yield* Effect.tap(commitAt(reader, rev), (found) => requireNoMerges([found]))
    const base = yield* treeOf(reader, commit.parents[0])
    const fileHunks = yield* hunksOfCommit(reader, commit.id, hunks.length === 0 ? paths : [])
    const files = fileHunks.map(({ file }) => fromRaw(file.path))
    const unchanged = paths.filter((path) => !files.some(covering([path])))
    if (unchanged.length > 0) {
      return yield* repoError(
        "UnknownPath",
        `The commit ${shortId(commit.id)} does not change ${listed(unchanged)}; list its hunks.`,
      )
    }
    const isNamed = covering(paths)
    const named = chooseAll(fileHunks.filter(({ file }) => isNamed(fromRaw(file.path))))
    const tree = yield* editTree(
      store,
      base,
      yield* editsFor(store, new Map([...(yield* choose(fileHunks, hunks)), ...named])),
    )
    if (tree !== commit.tree) return { commit, base, tree }
    return yield* repoError(
      "Invalid",
      `That is all that the commit ${shortId(commit.id)} changes; select less, or amend its message.`,
    )
  })

/** The files that differ between two trees. */
export const pathsBetween = (
  { store }: Pick<Reader, "store">,
  from: string,
  to: string,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.map(differences(store, from, to), (found) => found.map(({ path }) => fromRaw(path)))

/** The tips of the branches and the head, before and after a rewrite. */
export type MovedTips = ReadonlyArray<{ readonly from: string; readonly to: string }>

/**
 * Reordered commits can merge cleanly and still give another tree. Refuses that for each tip that contains them all.
 */
export const requireSameTrees =
  (reader: Reader, ids: ReadonlyArray<string>) =>
  (ends: MovedTips): RepoEffect<void> =>
    Effect.gen(function* () {
      for (const { from, to } of ends) {
        const paths = yield* pathsBetween(reader, yield* treeOf(reader, from), yield* treeOf(reader, to))
        if (paths.length === 0 || (yield* commitsBetween(reader.git, [from], ids)).size > 0) continue
        return yield* wouldChangeTree(paths)
      }
    })

/** Whether the head kept its tree or, if it stayed where it was, each of the branches that moved. */
export const hasSameTree = (
  reader: Pick<Reader, "store">,
  head: MovedTips[number],
  branches: MovedTips,
): RepoEffect<boolean> =>
  Effect.every(head.from === head.to ? branches : [head], ({ from, to }) =>
    Effect.zipWith(treeOf(reader, from), treeOf(reader, to), (before, after) => before === after),
  )
