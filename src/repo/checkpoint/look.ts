// Compares a worktree with the latest checkpoint, and takes out what our own writes have changed since.

import * as Effect from "effect/Effect"
import { parentsOf } from "../../files/relativePaths.js"
import { changedSince } from "../../files/stamps.js"
import { objectStore } from "../../git/plumbing/objectStore.js"
import { withoutCredentials } from "../../process/invocation.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { ObjectContext } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import { type Change, type Changes, type Entry, isChange } from "../journal/entry.js"
import { readEntry, type StoredEntry } from "../journal/store.js"
import { changedBetween } from "../reader.js"
import { changesBetween, type Observed } from "../transaction/observe.js"
import { differingPaths, listedAt } from "./indexListing.js"
import { saveFiles } from "./save.js"
import { itemAt, NO_FILES, type Rows, type Scan, scan, toRows } from "./scan.js"
import type { Source } from "./source.js"
import { type Item, isUnchanged, type Metadata, type State, stampOfFiles } from "./state.js"

/** One of our writes since the latest checkpoint. */
export interface OwnWrite {
  readonly stored: StoredEntry
  readonly entry: Entry
}

/** What other programs changed. */
export interface Outside {
  readonly changes: Changes
  /** The write that found them, if it took no checkpoint. They came before it. */
  readonly foundBy: OwnWrite | null
}

/** A worktree now, and how it got there. */
export interface Look extends Pick<Scan, "nowIgnored"> {
  readonly context: ObjectContext
  readonly metadata: Metadata
  readonly rows: Rows
  readonly rules: number
  readonly own: ReadonlyArray<OwnWrite>
  /** Oldest first. Some may be empty, and the first checkpoint has none. */
  readonly outside: ReadonlyArray<Outside>
  /** The paths that have become too large to save. */
  readonly unsaved: ReadonlyArray<string>
  /** The room that new copies took. */
  readonly bytes: number
}

const EVERYTHING = { head: true, operation: true }

/** A state at some paths on disk and in the index. */
const observed = (
  { index, ...metadata }: Metadata,
  items: ReadonlyArray<readonly [string, Item | undefined]>,
  staged: ReadonlySet<string>,
): Observed => {
  const entries = [...listedAt(index, staged)]
  return {
    ...metadata,
    stashOrder: metadata.stash.map(([id]) => id),
    index: entries.map(([path, { stages }]) => [path, stages]),
    hidden: entries.map(([path, { flags }]) => [path, flags]),
    files: items.map(([path, item]) => [path, item?.file ?? null]),
    directories: items.map(([path, item]) => [path, item === undefined || item.file ? null : item.mode]),
    worktrees: [],
  }
}

/** A state with what a write found or left. */
const withSide = (state: Observed, changes: Changes, side: "before" | "after"): Observed => {
  const set = <A>(values: Iterable<readonly [string, A]>, some: ReadonlyArray<Change<A>> = []) => [
    ...new Map([...values, ...some.map((change) => [change.name, change[side]] as const)]),
  ]
  const known = new Set(state.files.map(([path]) => path))
  const inView = <A>(some: ReadonlyArray<Change<A>> = []) => some.filter(({ name }) => known.has(name))
  return {
    ...state,
    head: isChange(changes.head) ? changes.head[side] : state.head,
    operation: isChange(changes.operation) ? changes.operation[side] : state.operation,
    refs: set(state.refs, changes.refs),
    config: set(state.config, changes.config),
    stash: set(state.stash, changes.stash),
    stashOrder: changes.stashOrder?.[side] ?? state.stashOrder,
    index: set(state.index, changes.index),
    hidden: set(state.hidden, changes.hidden),
    files: set(state.files, inView(changes.files)),
    directories: set(state.directories, inView(changes.directories)),
    operationFiles: set(state.operationFiles, changes.operationFiles),
  }
}

/** The changes from one state to another that our writes do not explain. */
const unexplained = (from: Observed, own: ReadonlyArray<OwnWrite>, to: Observed): ReadonlyArray<Outside> => {
  const written = new Set(own.flatMap(({ entry }) => entry.files.map(({ name }) => name)))
  const between = (before: Observed, after: Observed, vague: ReadonlyArray<"before" | "after">): Changes => {
    // A write and a checkpoint can describe one converted or large file in different ways.
    const isSame = (change: Changes["files"][number]) =>
      written.has(change.name) &&
      change.before !== null &&
      change.after !== null &&
      change.before.kind !== change.after.kind &&
      ([change.before.kind, change.after.kind].includes("unsaved") ||
        vague.some((it) => change[it]?.kind === "checkout"))
    const changes = changesBetween(EVERYTHING, before, after)
    return { ...changes, files: changes.files.filter((change) => !isSame(change)) }
  }
  let expected = from
  const earlier = own.map((foundBy) => {
    const found = withSide(expected, foundBy.entry, "before")
    const changes = between(expected, found, ["before", "after"])
    expected = withSide(found, foundBy.entry, "after")
    return { changes, foundBy }
  })
  return [...earlier, { changes: between(expected, to, ["after"]), foundBy: null }]
}

/** The files that were left to a head commit which may no longer have them. */
const noLongerCommitted = (context: ObjectContext, rows: Rows, from: string | null, to: string | null) =>
  Effect.match(from === to || from === null ? Effect.succeed([]) : changedBetween(context, from, to), {
    onSuccess: (differences) => differences.map(({ path }) => path).filter((path) => rows.has(path)),
    // git gc has deleted it.
    onFailure: () => [...rows.keys()],
  })

/** Reads a worktree. Null if nothing at all has changed since `state`. With no `saving`, it writes nothing. */
export const look = (source: Source, state: State | null, saving: Copies | null): RepoEffect<Look | null> =>
  Effect.gen(function* () {
    const { fs } = source
    const metadata = yield* source.metadata(state?.metadata ?? null, saving)
    const table = state?.files ?? NO_FILES
    const touched = yield* changedSince(source.root, table.paths, table.stamps)
    const [rules, written, areCopiesGone] = yield* tryDisk(
      () =>
        [
          stampOfFiles(fs, source.ruleFiles),
          source.journal().filter(({ number }) => state !== null && number > state.write[0]),
          saving !== null && state?.ignoredIn != null && saving.ignoredDirectory() !== state.ignoredIn,
        ] as const,
    )
    const haveRulesChanged = !isUnchanged(state?.rules, rules)
    const isSame = metadata === state?.metadata && touched.length + written.length === 0
    if (isSame && !haveRulesChanged && !areCopiesGone) return null

    const objects = yield* source.objects
    const context = { ...objects, store: objectStore(objects) }
    const rows = toRows(table)
    const old = state?.metadata ?? metadata
    const uncopied = [
      ...(yield* noLongerCommitted(context, rows, old.head.id, metadata.head.id)),
      ...(areCopiesGone ? [...rows].flatMap(([path, [, item]]) => (item.includes(" ignored ") ? [path] : [])) : []),
    ]
    const { files, before, nowIgnored, tooLarge } = yield* scan(source, rows, {
      touched: [...touched, ...uncopied],
      tracked: source.tracked(metadata),
      haveRulesChanged,
      haveTrackedChanged: old.head.id !== metadata.head.id || !old.index.equals(metadata.index),
      since: state?.time ?? 0,
    })
    const bytes = yield* saveFiles(source, context, { files, rows, metadata }, saving)
    const isUnsaved = (item: Item | undefined) => item?.file?.kind === "unsaved"
    const unsaved = [
      ...tooLarge.map((dir) => `${dir}/`),
      ...files.flatMap(({ path }) =>
        rows.get(path)?.[1].startsWith("unsaved") && !isUnsaved(before.get(path)) ? path : [],
      ),
    ]
    const found = { context, metadata, rows, rules, unsaved, nowIgnored, bytes }
    if (state === null) return { ...found, own: [], outside: [] }

    const own = written.toReversed().flatMap((stored) => {
      const entry = readEntry(fs, stored)
      return entry === null ? [] : [{ stored, entry }]
    })
    const named = (pick: (entry: Entry) => ReadonlyArray<{ readonly name: string }>) =>
      own.flatMap(({ entry }) => pick(entry).map(({ name }) => name))
    const isClosed = (path: string) => {
      const item = itemAt(rows, path)
      return item !== undefined && item.file === undefined && item.closed !== null
    }
    const isInView = (path: string) => before.has(path) || ![path, ...parentsOf([path])].some(isClosed)
    const onDisk = named((entry) => [...entry.files, ...(entry.directories ?? [])]).filter(isInView)
    const paths = [...new Set([...before.keys(), ...onDisk])]
    const staged = new Set([
      ...differingPaths(old.index, metadata.index),
      ...named((it) => [...it.index, ...it.hidden]),
    ])
    const then = paths.map((path) => [path, before.has(path) ? before.get(path) : itemAt(rows, path)] as const)
    const now = paths.map((path) => [path, itemAt(rows, path)] as const)
    const ignored = new Set([...then, ...now].flatMap(([path, it]) => (it?.file && it.place === "ignored" ? path : [])))

    const all = unexplained(observed(old, then, staged), own, observed(metadata, now, staged))
    const movesOthers = ({ changes: { refs, head } }: Outside) => refs.some(({ name }) => name !== head.after.ref)
    const others = all.some(movesOthers) ? yield* source.othersBranches : new Set()
    const outside = all.map(({ changes, foundBy }) => ({
      foundBy,
      changes: {
        ...changes,
        refs: changes.refs.filter(({ name }) => !others.has(name)),
        // A password that the user takes out of a remote's address must not live on here.
        config: changes.config.filter(({ before, after }) =>
          [...before, ...after].every((it) => withoutCredentials(it) === it),
        ),
        ignored: changes.files.flatMap(({ name }) => (ignored.has(name) ? name : [])),
        jj: foundBy === null && old.jj && metadata.jj ? { before: old.jj, after: metadata.jj } : undefined,
      },
    }))
    return { ...found, own, outside }
  })
