// What tells how branches are stacked. Arguments are ids and full refs.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { narrowTo } from "./rawPaths.js"
import { asLines, isObjectId, outputLines } from "./records.js"
import { latestMoves } from "./reflog.js"

/** Where a branch moved to, and why. */
export interface ReflogEntry {
  readonly branch: string
  readonly id: string
  readonly message: string
  /** In seconds since 1970. */
  readonly time: number
}

/** The reflogs of the branches under a prefix, such as `refs/heads/`, newest first. */
export const branchReflogs = (
  git: Plumbing,
  prefix: string,
  limit: number,
): ProcessEffect<ReadonlyArray<ReflogEntry>> =>
  Effect.map(latestMoves(git, `--glob=${prefix}*`, limit), (entries) =>
    entries.map(({ ref, id, date, description }) => ({
      branch: ref.slice(prefix.length),
      id,
      message: description,
      time: Date.parse(date) / 1000,
    })),
  )

/** For each pair of commits, its lines of `--numstat`: added, removed and path. */
export const changeCounts = (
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

/** The commits of `from..to` that may change one of these files, with their parents, oldest first and without merges. */
export const changesTo = (
  git: Plumbing,
  { from, to, paths }: { readonly from: string; readonly to: string; readonly paths: ReadonlyArray<string> },
): ProcessEffect<ReadonlyArray<{ readonly from: string; readonly to: string }>> =>
  Effect.gen(function* () {
    const flags = ["--reverse", "--min-parents=1", "--max-parents=1", "--no-commit-header", "--format=%H %P"]
    const args = ["rev-list", ...flags, "--encoding=UTF-8", `${from}..${to}`, ...narrowTo(paths)]
    const rows = yield* outputLines(git, { args })
    return rows.map((row) => row.split(" ")).map(([to = "", from = ""]) => ({ from, to }))
  })

/** Where a history was before a merge commit brought this commit in from the side. Null if none did. */
export const tipBeforeMerge = (git: Plumbing, id: string, into: string): ProcessEffect<string | null> =>
  Effect.gen(function* () {
    const rows = yield* outputLines(git, { args: ["rev-list", "--parents", "--ancestry-path", `${id}..${into}`, "--"] })
    const firstParents = new Map(rows.map((row) => row.split(" ")).map(([child, parent]) => [child, parent]))
    let commit: string | undefined = into
    while (firstParents.has(commit)) commit = firstParents.get(commit)
    return firstParents.size > 0 && commit !== id ? (commit ?? null) : null
  })

/** One branch of a rebase of several. */
export interface BranchReplay {
  readonly branch: string
  /** A commit id, or the index of an earlier replay. */
  readonly onto: string | number
  readonly commits: ReadonlyArray<string>
}

/**
 * The todo list of a rebase that replays several branches and ends where it began. git moves them all at the end,
 * so that a stop, a continue and an abort each hold for the whole.
 */
export const replayTodo = (
  replays: ReadonlyArray<BranchReplay>,
  head: { readonly branch: string | null; readonly id: string },
): string => {
  const place = (onto: string | number) => (typeof onto === "string" ? onto : `branch-${onto}`)
  const current = replays.findIndex(({ branch }) => branch === head.branch)
  return [
    ...replays.flatMap(({ branch, onto, commits }, index) => [
      `reset ${place(onto)}`,
      ...commits.map((id) => `pick ${id}`),
      `label ${place(index)}`,
      ...(index === current ? [] : [`update-ref refs/heads/${branch}`]),
    ]),
    `reset ${place(current === -1 ? head.id : current)}\n`,
  ].join("\n")
}
