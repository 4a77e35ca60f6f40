// The index as plain values, which can be saved and restored. Paths are raw.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { isShortList } from "../arguments.js"
import {
  type IndexPlumbing,
  inWorkTree,
  literal,
  onIndex,
  type Plumbing,
  type ProcessEffect,
  type WritePlumbing,
} from "../command.js"
import { emptyTree, type Location } from "../location.js"
import { FROM_STDIN } from "../write.js"
import { parseRawDiff } from "./diffTree.js"
import { FULL_INDEX, REFRESH, refreshIndex, setEntries, updateIndex } from "./indexFile.js"
import { fromRaw, isUndecodable, rawFields, rawText } from "./rawPaths.js"
import { ABSENT, type Entry, type TreeEntry } from "./treeObjects.js"
import { PRIVATE_INDEX } from "./untracked.js"

/** What the index holds for one path, as lines of `MODE ID STAGE`. The stage of an intent to add is `N`. */
export type IndexStages = ReadonlyArray<string>

/** The stages of a path that has this entry and no conflict. */
export const stagesOf = (entry: Entry | null): IndexStages => (entry === null ? [] : [`${entry.mode} ${entry.id} 0`])

/** The entry at stage 0. A conflict and an intent to add have none. */
export const entryIn = ([line = ""]: IndexStages = []): Entry | null => {
  const [mode = "", id = "", stage] = line.split(" ")
  return stage === "0" ? { mode, id } : null
}

export const isUnmerged = ([line = ""]: IndexStages = []): boolean => / [123]$/.test(line)

export const isEmptyBlob = (line = ""): boolean => / (e69de29bb2d1d6434b8b|473a0f4c3be8a93681a2)/.test(line)

/** The flags that make git overlook a file's edits. A sparse checkout sets the first on what it leaves out. */
export const HIDING_FLAGS = ["skip-worktree", "assume-unchanged"] as const
export type HidingFlag = (typeof HIDING_FLAGS)[number]

/** One path in the index. */
export interface IndexedPath {
  readonly stages: IndexStages
  readonly flags: ReadonlyArray<HidingFlag>
  /** Whether git remembers a conflict there that has been staged since. */
  readonly wasConflicted?: boolean
}

const flagsOf = (tag: string): IndexedPath["flags"] =>
  tag === "H" ? [] : HIDING_FLAGS.filter((flag) => (flag === "skip-worktree" ? /s/i : /[a-z]/).test(tag))

const LIST = ["ls-files", "-z", "--stage", "-v"]

/** The whole index, as rows that end with NUL. */
export const listIndex = (git: Plumbing): ProcessEffect<Uint8Array> =>
  Effect.map(git.run({ args: LIST }), ({ bytes }) => bytes)

/** The paths in some of those rows. */
export const parseIndex = (rows: Iterable<string>): Map<string, IndexedPath> => {
  const found = new Map<string, IndexedPath>()
  for (const row of rows) {
    const tab = row.indexOf("\t")
    const [tag, path] = [row.charAt(0), row.slice(tab + 1)]
    const known = found.get(path) ?? { stages: [], flags: [] }
    found.set(
      path,
      tag === "U"
        ? { ...known, wasConflicted: true }
        : { stages: [...known.stages, row.slice(2, tab)], flags: flagsOf(tag) },
    )
  }
  return found
}

/** The paths that `ls-files` selects with these arguments. An intent to add shows as an empty file. */
export const readIndex = (git: Plumbing, selection: ReadonlyArray<string>): ProcessEffect<Map<string, IndexedPath>> =>
  Effect.map(rawFields(git, [...LIST, ...selection]), parseIndex)

/** The flags of each entry that has some. */
export const hiddenEntries = (git: Plumbing): ProcessEffect<ReadonlyMap<string, IndexedPath["flags"]>> =>
  Effect.map(git.run({ args: ["ls-files", "-z", "-v"] }), ({ bytes }) => {
    const rows = `\0${rawText(bytes)}`.matchAll(/\0([a-zS]) ([^\0]+)/g)
    return new Map(Array.from(rows, ([, tag = "", path = ""]) => [path, flagsOf(tag)]))
  })

/** A pathspec that matches a path, and perhaps similar ones, but unlike a literal one nothing below it. */
export const pathspecWithoutChildren = (path: string): string =>
  `:(top,glob)${path.replace(/[*?[\\]|.$/gsu, (char) => "?".repeat(Buffer.byteLength(char)))}`

/** A path at which the index differs from a commit. */
export interface StagedChange {
  readonly name: string
  readonly committed: IndexStages
  readonly staged: IndexStages
}

/** How the index differs from a commit, or from nothing. git passes over the directories that are the same. */
export const stagedAgainst = (
  git: Plumbing,
  { objectFormat }: Pick<Location, "objectFormat">,
  commit: string | null,
): ProcessEffect<ReadonlyArray<StagedChange>> =>
  Effect.gen(function* () {
    const stages = (entry: Entry) => stagesOf(entry.mode === ABSENT ? null : entry)
    const differences = (...flags: ReadonlyArray<string>) => {
      const args = ["diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", ...flags]
      return Effect.map(rawFields(git, [...args, commit ?? emptyTree[objectFormat], "--"]), (fields) =>
        parseRawDiff(fields).map(({ path: name, before, after, unmerged }) => ({
          name,
          committed: stages(before),
          staged: stages(after),
          unmerged,
        })),
      )
    }
    const all = yield* differences()
    const conflicts = all.some(({ unmerged }) => unmerged) ? yield* readIndex(git, ["--unmerged"]) : undefined
    const real = all.some(({ staged }) => isEmptyBlob(staged[0])) ? yield* differences("--ita-invisible-in-index") : all
    const present = new Set(real.flatMap(({ name, staged }) => (staged.length > 0 ? [name] : [])))
    return all.map(({ name, committed, staged }) => ({
      name,
      committed,
      staged: conflicts?.get(name)?.stages ?? (present.has(name) ? staged : staged.map((it) => it.replace(/0$/, "N"))),
    }))
  })

type Entries = ReadonlyArray<IndexedPath & { readonly name: string }>

const setStages = (git: IndexPlumbing, entries: Entries, { objectFormat }: Pick<Location, "objectFormat">) => {
  const zero = "0".repeat(emptyTree[objectFormat].length)
  const rows = entries.flatMap((it) => it.stages.flatMap((line) => (line.endsWith("N") ? [] : [`${line}\t${it.name}`])))
  const inTwoSteps = Effect.zipRight(
    updateIndex(git, ["--index-info"], [...entries.map(({ name }) => `0 ${zero}\t${name}`), ...rows]),
    // A filter that fails on some other file is no reason to leave the entries as they were.
    Effect.ignore(refreshIndex(git)),
  )
  // Only entries that are given as arguments can be refreshed by the same process.
  const words = entries.flatMap((it) => {
    const [entry, path] = [entryIn(it.stages), fromRaw(it.name)]
    return entry ? ["--cacheinfo", `${entry.mode},${entry.id},${path}`] : `./${path}`
  })
  return entries.some((it) => isUnmerged(it.stages)) || words.some(isUndecodable) || !isShortList(words)
    ? inTwoSteps
    : Effect.orElse(
        git.run({
          args: ["update-index", "--add", "--replace", "--force-remove", ...words, ...REFRESH],
          config: FULL_INDEX,
        }),
        () => inTwoSteps,
      )
}

/** Makes the index hold exactly these entries at their paths, but for the intents to add. */
export const writeIndex = (
  git: IndexPlumbing,
  entries: Entries,
  location: Pick<Location, "objectFormat">,
): ProcessEffect<void> =>
  Effect.gen(function* () {
    if (entries.length === 0) return
    yield* setStages(git, entries, location)
    const having = (test: (entry: IndexedPath) => boolean) => entries.filter(test).map(({ name }) => name)
    for (const flag of HIDING_FLAGS) {
      const paths = having((it) => it.flags.includes(flag) && entryIn(it.stages) !== null)
      yield* updateIndex(git, [`--${flag}`, "--stdin"], paths)
    }
  })

/** Marks paths as intent-to-add. git needs a file for each, so `dir` must hold stand-ins. */
export const markIntentToAdd = (
  git: IndexPlumbing,
  { gitDir }: Pick<Location, "gitDir">,
  dir: string,
  paths: ReadonlyArray<string>,
): ProcessEffect<void> =>
  Effect.asVoid(
    inWorkTree(git, gitDir, dir).run({
      args: ["add", "--intent-to-add", "--force", "--sparse", ...FROM_STDIN],
      stdin: Buffer.from(paths.map(literal).join("\0"), "latin1"),
      config: { "core.fsmonitor": "false" },
    }),
  )

/** Those of some entries that the sparse patterns leave out. git tells only by applying them, here to an empty `dir`. */
export const outsideSparse = (
  git: Plumbing,
  { gitDir }: Pick<Location, "gitDir">,
  dir: string,
  entries: ReadonlyArray<TreeEntry>,
): ProcessEffect<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const config = { ...PRIVATE_INDEX, ...FULL_INDEX }
    const probe = onIndex(inWorkTree(git, gitDir, dir), join(dir, "index"), { config })
    yield* setEntries(probe, entries)
    yield* probe.run({ args: ["sparse-checkout", "reapply"] })
    const index = yield* readIndex(probe, [])
    return new Set([...index].flatMap(([path, { flags }]) => (flags.includes("skip-worktree") ? [path] : [])))
  })

/** Writes every file of the index that is not on disk yet. */
export const checkOutIndex = (git: WritePlumbing): ProcessEffect<void> =>
  // It exits with 1 if some are.
  Effect.asVoid(git.run({ args: ["checkout-index", "--all", "--index", "--quiet"], okExitCodes: [0, 1] }))
