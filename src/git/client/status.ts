import * as Effect from "effect/Effect"
import type { ChangeKind } from "../../diff/model.js"
import { type PathsOptions, select } from "../arguments.js"
import { type Commands, flag, type Plumbing, type ProcessEffect } from "../command.js"
import { records, requireParsed } from "../output.js"
import { type IndexedPath, readIndex } from "../plumbing/indexState.js"
import { fromRaw } from "../plumbing/rawPaths.js"

/** How the two sides of a merge disagree about a path. */
export type ConflictKind = (typeof conflictKinds)[number]["kind"]

/** One record of `git status`. A file that is removed from the index but still on disk has two. */
export interface StatusEntry {
  readonly path: string
  readonly oldPath: string | null
  /** How the index differs from HEAD. */
  readonly index: ChangeKind | null
  /** How the file on disk differs from the index. */
  readonly worktree: ChangeKind | "untracked" | null
  readonly conflict: ConflictKind | null
  readonly submodule: boolean
}

/** The branch and the changed paths. */
export interface Status {
  /** Null when detached. */
  readonly branch: string | null
  /** Null before the first commit. */
  readonly head: string | null
  readonly upstream: string | null
  /** Null without an upstream, or when it is gone. */
  readonly ahead: number | null
  readonly behind: number | null
  readonly entries: ReadonlyArray<StatusEntry>
}

/** Which paths to look at, and how. */
export interface StatusOptions extends PathsOptions {
  /** Answer repeated calls from git's file monitor, if `core.fsmonitor` is true. */
  readonly monitor?: boolean | undefined
  /** Finds renames and changed submodules as git's settings say, where the default is to find them all. */
  readonly configured?: boolean | undefined
  /** Whether to look for untracked files. Default: true. */
  readonly untracked?: boolean | undefined
}

/** The state of the index and the working tree. */
export interface StatusReads {
  /** One process, with every untracked file listed. */
  readonly status: (options?: StatusOptions) => ProcessEffect<Status>
  /** The conflicted paths, from the index alone. */
  readonly unmerged: ProcessEffect<ReadonlyArray<{ readonly path: string; readonly kind: ConflictKind }>>
}

// The index holds the base as stage 1, ours as 2 and theirs as 3.
const conflictKinds = [
  { code: "UU", stages: "123", kind: "bothModified" },
  { code: "AA", stages: "23", kind: "bothAdded" },
  { code: "DD", stages: "1", kind: "bothDeleted" },
  { code: "AU", stages: "2", kind: "addedByUs" },
  { code: "UA", stages: "3", kind: "addedByThem" },
  { code: "DU", stages: "13", kind: "deletedByUs" },
  { code: "UD", stages: "12", kind: "deletedByThem" },
] as const

/** The two letters by which `git status` shows a conflict. */
export const conflictCode = (kind: ConflictKind): string => conflictKinds.find((it) => it.kind === kind)?.code ?? "UU"

const changeKinds: Readonly<Record<string, ChangeKind | null>> = {
  ".": null,
  A: "added",
  M: "modified",
  D: "deleted",
  R: "renamed",
  C: "copied",
  T: "typeChanged",
}

const fieldsBeforePath: Readonly<Record<string, number>> = { "?": 1, "1": 8, "2": 9, u: 10 }

const parseEntry = (row: string, oldPath: string | null): StatusEntry | null => {
  let start = 0
  for (let left = fieldsBeforePath[row.charAt(0)] ?? 0; left > 0; left--) {
    start = row.indexOf(" ", start) + 1
    if (start === 0) return null
  }
  if (start === 0) return null
  const path = row.slice(start)
  if (row[0] === "?") return { path, oldPath, index: null, worktree: "untracked", conflict: null, submodule: false }
  const submodule = row[5] === "S"
  if (row[0] === "u") {
    const conflict = conflictKinds.find(({ code }) => row.startsWith(code, 2))?.kind
    return conflict === undefined ? null : { path, oldPath, index: null, worktree: null, conflict, submodule }
  }
  const index = changeKinds[row.charAt(2)]
  const worktree = changeKinds[row.charAt(3)]
  return index === undefined || worktree === undefined
    ? null
    : { path, oldPath, index, worktree, conflict: null, submodule }
}

const parseStatus = (text: string): Status | null => {
  const headers = new Map<string | undefined, string | undefined>()
  const entries: Array<StatusEntry> = []
  const rows = records(text).values()
  for (const row of rows) {
    if (row.startsWith("# ")) {
      const header = /^# branch\.(\w+) (.+)$/s.exec(row)
      headers.set(header?.[1], header?.[2])
      continue
    }
    const oldPath = row[0] === "2" ? rows.next().value : null
    const entry = oldPath === undefined ? null : parseEntry(row, oldPath)
    if (entry === null) return null
    entries.push(entry)
  }
  const [head, branch] = [headers.get("oid"), headers.get("head")]
  if (head === undefined || branch === undefined) return null
  const counts = /^\+(\d+) -(\d+)$/.exec(headers.get("ab") ?? "")
  return {
    branch: branch === "(detached)" ? null : branch,
    head: head === "(initial)" ? null : head,
    // git keeps this much of the full name when a tag has the short one.
    upstream: headers.get("upstream")?.replace(/^(heads|remotes)\//, "") ?? null,
    ahead: counts && Number(counts[1]),
    behind: counts && Number(counts[2]),
    entries,
  }
}

const conflictsIn = (index: ReadonlyMap<string, IndexedPath>) => {
  const found = [...index].flatMap(([path, entry]) => {
    const held = entry.stages.map((line) => line.at(-1)).join("")
    return conflictKinds.filter(({ stages }) => stages === held).map(({ kind }) => ({ path: fromRaw(path), kind }))
  })
  return found.length === index.size ? found : null
}

// A submodule's own `ignore` setting still holds, as the project's `.gitignore` does.
const FIND_ALL = { "status.renameLimit": "1000", "diff.ignoreSubmodules": "none" }

export const statusReads = (git: Commands, withMonitor: Plumbing): StatusReads => ({
  status: (options = {}) =>
    Effect.gen(function* () {
      const { pathspecs, includes } = yield* select(options.paths)
      const { stdout } = yield* (options.monitor ? withMonitor : git).run({
        config: { ...(options.configured ? {} : FIND_ALL), "diff.orderFile": "/dev/null" },
        args: [
          "status",
          "--porcelain=v2",
          "-z",
          "--branch",
          "--ahead-behind",
          `--untracked-files=${options.untracked === false ? "no" : "all"}`,
          ...flag("--find-renames", !options.configured),
          "--",
          ...pathspecs,
        ],
      })
      const status = yield* requireParsed("status", parseStatus(stdout))
      return { ...status, entries: status.entries.filter(({ path, oldPath }) => includes(path) || includes(oldPath)) }
    }),
  unmerged: Effect.flatMap(readIndex(git, ["--unmerged"]), (index) => requireParsed("ls-files", conflictsIn(index))),
})
