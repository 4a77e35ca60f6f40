// What differs between commits: entries, changed lines as they are stored, and line counts. Paths and lines are raw.
import * as Effect from "effect/Effect"
import { parseRuns, type Run } from "../diff/runs.js"
import type { Plumbing, ProcessEffect } from "./command.js"
import { ABSENT } from "./modes.js"
import { narrowTo, rawText } from "./rawPaths.js"
import { records } from "./records.js"
import { parseRawDiff } from "./treeChanges.js"
import type { Difference, Entry } from "./treeObjects.js"

/** A changed file and the runs of its changed lines, of which a binary file has none. */
export interface ChangedFile extends Difference {
  readonly runs: ReadonlyArray<Run>
}

const RAW = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"]
// biome-ignore format: these belong together
const PATCH = ["--patch", "--full-index", "--unified=2", "--diff-algorithm=myers", "--indent-heuristic", "--no-ext-diff", "--no-textconv"]
const config = { "core.bigFileThreshold": "512m", "diff.suppressBlankEmpty": "false" }

const present = (entry: Entry): Entry | null => (entry.mode === ABSENT ? null : entry)

const parseRaw = (text: string) =>
  parseRawDiff(records(text)).map(({ path, before, after }) => ({
    path,
    before: present(before),
    after: present(after),
    blobs: `${before.id}..${after.id}`,
  }))

/** The files that differ between two commits or trees, among at least these paths. */
export const changedFiles = (
  git: Plumbing,
  from: string,
  to: string,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<ChangedFile>> =>
  Effect.map(
    git.run({ args: ["diff-tree", "-r", ...RAW, ...PATCH, from, to, ...narrowTo(paths)], config }),
    (output) => {
      const text = rawText(output.bytes)
      const end = text.indexOf("\0\0") + 1
      // A patch is found by its blobs, which need no unquoting as its paths would.
      const patches = new Map<string | undefined, ReadonlyArray<Run>>()
      for (const patch of text.slice(end + 1).split(/(?<=\n)(?=diff --git )/)) {
        const runs = parseRuns(patch)
        if (runs.length > 0) patches.set(/\nindex (\w+\.\.\w+)/.exec(patch)?.[1], runs)
      }
      return parseRaw(text.slice(0, end)).map(({ path, before, after, blobs }) => ({
        path,
        before,
        after,
        runs: patches.get(blobs) ?? [],
      }))
    },
  )

/** For each line of a file at `rev`, the commit that last changed it, or a commit of `bases` for an older change. */
export const lineOwners = (
  git: Plumbing,
  path: string,
  rev: string,
  bases: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<string>> => {
  const flags = ["--incremental", "--no-textconv", "--no-ignore-revs-file"]
  return Effect.map(
    git.run({ args: ["blame", ...flags, rev, ...bases.map((id) => `^${id}`), "--", path] }),
    (output) => {
      const owners: Array<string> = []
      for (const [, id = "", line, count] of output.stdout.matchAll(/(?<![^\n])([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n/g)) {
        for (let at = 0; at < Number(count); at++) owners[Number(line) - 1 + at] = id
      }
      return owners
    },
  )
}
