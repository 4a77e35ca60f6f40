// What a squash, a move or a range means.

import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { decoded, readCommit, type StoredCommit } from "../../git/commitObjects.js"
import { commitsBetween } from "../../git/history.js"
import { fromRaw, toRaw } from "../../git/rawPaths.js"
import { differences, editTree, entryAt } from "../../git/treeObjects.js"
import * as Feedback from "../../process/Feedback.js"
import type { Answer } from "../common.js"
import { piecesOfCommit } from "../hunks/git.js"
import type { SelectionOptions } from "../hunks/hunks.js"
import { choose, editsFor, wholly } from "../hunks/pieces.js"
import { listed, quoted } from "../messages.js"
import { covering } from "../paths.js"
import { repoError } from "../RepoError.js"
import { commitAt, type Reader, treeOf } from "../reader.js"
import type { Placement } from "./history.js"
import { short } from "./refusals.js"

/** One commit, or those of a range `a..b` from the oldest. */
const commitsAt = (reader: Reader, rev: string): Answer<Arr.NonEmptyReadonlyArray<StoredCommit>> =>
  Effect.gen(function* () {
    const [, from, to] = /^([^\s:"(]*?[^.]|)\.\.(?!\.)([^\s:"(]*)$/.exec(rev.trim()) ?? []
    if (from === undefined) return [yield* commitAt(reader, rev)]
    const [base, tip] = [yield* reader.resolve(from || "HEAD"), yield* reader.resolve(to || "HEAD")]
    const ids = (yield* commitsBetween(reader.git, [base], [tip])).keys()
    const commits = yield* Effect.forEach(ids, (id) => readCommit(reader.store, id))
    if (Arr.isNonEmptyArray(commits)) return commits
    return yield* repoError("Invalid", `The range ${quoted(rev)} holds no commit; write it as OLDER..NEWER.`)
  })

const requireNoMerges = (commits: ReadonlyArray<StoredCommit>): Answer<void> => {
  const merge = commits.find(({ parents }) => parents.length > 1)
  return merge === undefined
    ? Effect.void
    : repoError("Invalid", `The commit ${short(merge.id)} is a merge, which can only be amended; name other commits.`)
}

const ontoItself = (id: string) =>
  repoError("Invalid", `The commit ${short(id)} is both what moves and where it goes; name two commits.`)

export const dropRequest = (reader: Reader, rev: string): Answer<ReadonlyArray<StoredCommit>> =>
  Effect.tap(commitsAt(reader, rev), requireNoMerges)

/** The commit that takes the changes, those that give them up, and their messages but for those of `--fixup`. */
export const squashRequest = (reader: Reader, rev: string, into: string | undefined) =>
  Effect.gen(function* () {
    const commits = yield* commitsAt(reader, rev)
    const [oldest] = commits
    const usual = commits.length > 1 ? oldest.id : oldest.parents[0]
    const id = into === undefined ? usual : yield* reader.resolve(into)
    if (id === undefined) {
      return yield* repoError("Invalid", `The commit ${short(oldest.id)} has no parent; name one to squash it into.`)
    }
    const sources = commits.filter((commit) => commit.id !== id)
    if (sources.length === 0) return yield* ontoItself(id)
    yield* requireNoMerges(sources)
    const target = yield* readCommit(reader.store, id)
    const joined = [target, ...sources.filter(({ message }) => !message.startsWith("fixup! "))]
      .map((commit) => decoded(commit, commit.message).trimEnd())
      .flatMap((text) => (text === "" ? [] : `${text}\n`))
      .join("\n")
    return { target, sources, joined }
  })

/** The commit that moves, and its new neighbour. Null if it is there already. */
export const reorderRequest = (reader: Reader, rev: string, { before, after = "HEAD" }: Placement) =>
  Effect.gen(function* () {
    const [moved, named] = [yield* commitAt(reader, rev), yield* commitAt(reader, before ?? after)]
    if (moved.id === named.id) return yield* ontoItself(moved.id)
    // After an ancestor is before its child on this line, which leaves the ancestor's other children alone.
    const line = before === undefined ? yield* commitsBetween(reader.git, [named.id], [moved.id]) : []
    const [child] = [...line].find(([, parents]) => parents.includes(named.id)) ?? []
    const anchor = child === undefined ? named : yield* readCommit(reader.store, child)
    const side = before === undefined && child === undefined ? ("after" as const) : ("before" as const)
    if (anchor.id === moved.id || (side === "before" && `${anchor.parents}` === moved.id)) return null
    yield* requireNoMerges(side === "before" ? [moved, anchor] : [moved])
    return { moved, anchor, side }
  })

/** The commit to split, and the tree of its lower part. That may be new in the store. */
export const splitRequest = (reader: Reader, rev: string, { paths = [], hunks = [] }: SelectionOptions) =>
  Effect.gen(function* () {
    const { store } = reader
    const commit = yield* Effect.tap(commitAt(reader, rev), (found) => requireNoMerges([found]))
    const base = yield* treeOf(reader, commit.parents[0])
    const pieces = yield* piecesOfCommit(reader, commit.id, hunks.length === 0 ? paths : [])
    const files = pieces.map(({ file }) => fromRaw(file.path))
    const unchanged = paths.filter((path) => !files.some(covering([path])))
    if (unchanged.length > 0) {
      return yield* repoError(
        "UnknownPath",
        `The commit ${short(commit.id)} does not change ${listed(unchanged)}; list its hunks.`,
      )
    }
    const isNamed = covering(paths)
    const named = wholly(pieces.filter(({ file }) => isNamed(fromRaw(file.path))))
    const tree = yield* editTree(
      store,
      base,
      yield* editsFor(store, new Map([...(yield* choose(pieces, hunks)), ...named])),
    )
    if (tree !== commit.tree) return { commit, base, tree }
    return yield* repoError(
      "Invalid",
      `That is all that the commit ${short(commit.id)} changes; select less, or amend its message.`,
    )
  })

const heldIn = ({ store }: Pick<Reader, "store">, tree: string, paths: ReadonlyArray<string>) =>
  Effect.filter(paths, (path) => Effect.map(entryAt(store, tree, toRaw(path)), (entry) => entry !== null))

/** Refuses to untrack what a commit does not have. */
export const requireHeld = (
  reader: Pick<Reader, "store">,
  id: string | null,
  paths: ReadonlyArray<string>,
): Answer<void> =>
  Effect.gen(function* () {
    const held = new Set(yield* heldIn(reader, yield* treeOf(reader, id), paths))
    const missing = paths.filter((path) => !held.has(path))
    if (missing.length === 0) return
    const where = id === null ? "No commit has" : `The commit ${short(id)} does not have`
    return yield* repoError(
      "UnknownPath",
      `${where} ${listed(missing)}, so there is nothing to untrack; check the path.`,
    )
  })

/** Says so if files that left a commit came from an earlier one. */
export const noticeStillHeld = (
  reader: Reader,
  { parents }: StoredCommit,
  paths: ReadonlyArray<string>,
): Answer<void> =>
  Effect.gen(function* () {
    const held = paths.length === 0 ? [] : yield* heldIn(reader, yield* treeOf(reader, parents[0]), paths)
    if (held.length === 0) return
    yield* Feedback.notice(
      `Earlier commits still hold ${listed(held)}; amend the commit that added it to take it out of all.`,
    )
  })

/** The files that differ between two trees. */
export const pathsBetween = (
  { store }: Pick<Reader, "store">,
  from: string,
  to: string,
): Answer<ReadonlyArray<string>> =>
  Effect.map(differences(store, from, to), (found) => found.map(({ path }) => fromRaw(path)))

/** Commits in a new order can merge cleanly and still end differently. */
export const noticeOtherEnd = (reader: Reader, before: string | null, after: string | null): Answer<void> =>
  Effect.gen(function* () {
    const paths = yield* pathsBetween(reader, yield* treeOf(reader, before), yield* treeOf(reader, after))
    if (paths.length === 0) return
    yield* Feedback.notice(
      `The head now has other content in ${listed(paths)}; undo the rewrite if that was not meant.`,
    )
  })
