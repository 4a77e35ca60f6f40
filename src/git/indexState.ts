// The index as plain values, to read now and to put back later. Paths are raw.
import * as Effect from "effect/Effect"
import type { Environment } from "../process/Runner.js"
import { type Answer, literal, type Plumbing } from "./command.js"
import { emptyTree } from "./diff.js"
import { updateIndex } from "./indexFile.js"
import type { Location } from "./location.js"
import { ABSENT } from "./modes.js"
import { fromRaw, isGarbled, narrowTo, rawFields } from "./rawPaths.js"
import { parseRawDiff } from "./treeChanges.js"
import type { Entry } from "./treeObjects.js"
import { FROM_STDIN } from "./write.js"

/** What the index holds for one path, as lines of `MODE ID STAGE`. The stage of an intent to add is `N`. */
export type Slots = ReadonlyArray<string>

const isEmptyBlob = (slot = ""): boolean => / (e69de29bb2d1d6434b8b|473a0f4c3be8a93681a2)/.test(slot)

/** Pathspecs that select at least these raw paths. */
export const narrowToRaw = (paths: Iterable<string>): ReadonlyArray<string> => {
  const names = Array.from(paths, fromRaw)
  return names.some(isGarbled) ? [] : narrowTo(names)
}

/** One path in the index. */
export interface Indexed {
  readonly slots: Slots
  /** Whether a sparse checkout leaves it out, or the user told git to. */
  readonly skipped: boolean
  readonly assumedUnchanged: boolean
}

/** The paths that `ls-files` selects with these arguments. An intent to add shows as an empty file. */
export const readIndex = (git: Plumbing, selection: ReadonlyArray<string>): Answer<ReadonlyMap<string, Indexed>> =>
  Effect.map(rawFields(git, ["ls-files", "-z", "--stage", "-v", ...selection]), (rows) => {
    const found = new Map<string, Indexed>()
    for (const row of rows) {
      const tab = row.indexOf("\t")
      const [tag, path] = [row.charAt(0), row.slice(tab + 1)]
      const slots = [...(found.get(path)?.slots ?? []), row.slice(2, tab)]
      found.set(path, { slots, skipped: /s/i.test(tag), assumedUnchanged: /[a-z]/.test(tag) })
    }
    return found
  })

/** A path at which the index differs from a commit. */
export interface Staged {
  readonly name: string
  readonly committed: Slots
  readonly staged: Slots
}

/** How the index differs from a commit, or from nothing. git passes over the directories that are the same. */
export const stagedAgainst = (
  git: Plumbing,
  { objectFormat }: Pick<Location, "objectFormat">,
  commit: string | null,
): Answer<ReadonlyArray<Staged>> =>
  Effect.gen(function* () {
    const slots = ({ mode, id }: Entry) => (mode === ABSENT ? [] : [`${mode} ${id} 0`])
    const differences = (...flags: ReadonlyArray<string>) => {
      const args = ["diff-index", "--cached", "-z", "--no-renames", "--ignore-submodules=none", ...flags]
      return Effect.map(rawFields(git, [...args, commit ?? emptyTree[objectFormat], "--"]), (fields) =>
        parseRawDiff(fields).map(({ path: name, before, after, unmerged }) => ({
          name,
          committed: slots(before),
          staged: slots(after),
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
      staged: conflicts?.get(name)?.slots ?? (present.has(name) ? staged : staged.map((it) => it.replace(/0$/, "N"))),
    }))
  })

/** What an index made from a commit would hold, for at least these paths. */
export const committedSlots = (
  git: Plumbing,
  commit: string,
  paths: Iterable<string>,
): Answer<ReadonlyMap<string, string>> =>
  Effect.map(
    rawFields(git, ["ls-tree", "-r", "-z", "--full-tree", commit, ...narrowToRaw(paths)]),
    (rows) =>
      new Map(
        rows.map((row) => {
          const [mode, , id] = row.split(/[ \t]/, 3)
          return [row.slice(row.indexOf("\t") + 1), `${mode} ${id} 0`]
        }),
      ),
  )

/** Makes the index hold exactly these entries at their paths. An intent to add needs its file on disk. */
export const writeIndex = (
  git: Plumbing,
  entries: ReadonlyArray<Indexed & { readonly name: string }>,
  { objectFormat }: Pick<Location, "objectFormat">,
  env: Environment,
): Answer<void> =>
  Effect.gen(function* () {
    const zero = "0".repeat(emptyTree[objectFormat].length)
    const rows = entries.flatMap(({ name, slots }) =>
      slots.flatMap((slot) => (slot.endsWith("N") ? [] : [`${slot}\t${name}`])),
    )
    yield* updateIndex(git, ["--index-info"], [...entries.map(({ name }) => `0 ${zero}\t${name}`), ...rows], env)
    const having = (test: (entry: Indexed) => boolean) => entries.filter(test).map(({ name }) => name)
    const merged = ({ slots }: Indexed) => slots[0]?.endsWith("0") === true
    const skipped = having((entry) => entry.skipped && merged(entry))
    yield* updateIndex(git, ["--skip-worktree", "--stdin"], skipped, env)
    const assumed = having((entry) => entry.assumedUnchanged && merged(entry))
    yield* updateIndex(git, ["--assume-unchanged", "--stdin"], assumed, env)
    const intended = having(({ slots }) => slots[0]?.endsWith("N") === true)
    if (intended.length === 0) return
    const stdin = Buffer.from(intended.map(literal).join("\0"), "latin1")
    yield* git.run({ args: ["add", "--intent-to-add", "--force", ...FROM_STDIN], stdin, env })
  })

/** Writes every file of the index that is not on disk yet. */
export const checkOutIndex = (git: Plumbing): Answer<void> =>
  Effect.asVoid(git.run({ args: ["checkout-index", "--all", "--index", "--quiet"] }))

/** Every file that the index lacks, ignored ones too. A repository inside this one ends with a slash. */
export const allOtherFiles = (git: Plumbing): Answer<ReadonlyArray<string>> =>
  rawFields(git, ["ls-files", "-z", "--others"])
