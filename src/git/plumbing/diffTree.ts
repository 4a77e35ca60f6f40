// What differs between commits: entries, changed lines as they are stored, and line counts. Paths and lines are raw.
import * as Effect from "effect/Effect"
import { parseRuns, type Run } from "../../diff/runs.js"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, isObjectId, outputLines, records } from "../output.js"
import { narrowTo, rawFields, rawText } from "./rawPaths.js"
import { ABSENT, type Difference, type Entry, type TreeEntry } from "./treeObjects.js"

// Even plumbing passes over a submodule that has `ignore = all`.
const DIFF_TREE = ["diff-tree", "-r", "-z", "--no-renames", "--no-commit-id", "--ignore-submodules=none"]

/** The rows of a diff in the format `--raw -z`, each of which is `:MODE MODE ID ID STATUS` and a path. */
export const parseRawDiff = (fields: ReadonlyArray<string>) =>
  fields.flatMap((path, index) => {
    if (index % 2 === 0) return []
    const [oldMode = "", mode = "", oldId = "", id = "", status] = (fields[index - 1] ?? "").slice(1).split(" ")
    return [{ path, before: { mode: oldMode, id: oldId }, after: { mode, id }, unmerged: status === "U" }]
  })

/** The entries of `to` that differ from those of `from`, which is null for a root commit. Mode `000000` is a deletion. */
export const changedEntries = (
  git: Plumbing,
  from: string | null,
  to: string,
): ProcessEffect<ReadonlyArray<TreeEntry>> =>
  Effect.map(rawFields(git, [...DIFF_TREE, from ?? "--root", to, "--"]), (fields) =>
    parseRawDiff(fields).map(({ path, after }) => ({ path, ...after })),
  )

/** A changed file and the runs of its changed lines, of which a binary file has none. */
export interface FileRuns extends Difference {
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
export const diffRuns = (
  git: Plumbing,
  from: string,
  to: string,
  paths: ReadonlyArray<string>,
): ProcessEffect<ReadonlyArray<FileRuns>> =>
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
export const blameLines = (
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

/** For each pair of commits, its lines of `--numstat`: added, removed and path. */
export const numstats = (
  git: Plumbing,
  pairs: ReadonlyArray<{ readonly from: string; readonly to: string }>,
  { renames = false }: { readonly renames?: boolean } = {},
): ProcessEffect<ReadonlyArray<ReadonlyArray<string>>> =>
  Effect.gen(function* () {
    const flags = ["--always", "-r", "--numstat", renames ? "--find-renames" : "--no-renames", "--no-textconv"]
    const args = ["diff-tree", "--stdin", ...flags, "--ignore-submodules=none"]
    const counts: Array<Array<string>> = []
    const stdin = asLines(pairs.map(({ from, to }) => `${to} ${from}`))
    for (const line of yield* outputLines(git, { args, stdin })) {
      if (isObjectId(line)) counts.push([])
      else counts.at(-1)?.push(line)
    }
    return counts
  })
