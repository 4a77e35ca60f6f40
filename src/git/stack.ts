// What tells how branches are stacked. Arguments are ids and full refs.

import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "./command.js"
import { presentation } from "./log.js"
import { narrowTo } from "./rawPaths.js"
import { isObjectId, records } from "./records.js"

/** One entry of a branch's reflog. */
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
  Effect.map(
    git.run({
      args: [
        ...["log", "--walk-reflogs", ...presentation, "--date=unix", "--format=%gD%x00%H%x00%gs"],
        ...[`--max-count=${limit}`, `--glob=${prefix}*`, "--"],
      ],
    }),
    ({ stdout }) =>
      records(stdout, "\n").map((row) => {
        const [selector = "", id = "", message = ""] = row.split("\0")
        const [ref = "", time = ""] = selector.split("@{")
        return { branch: ref.slice(prefix.length), id, message, time: Number.parseInt(time, 10) }
      }),
  )

/** For each pair of commits, its lines of `--numstat`: added, removed and path. */
export const changeCounts = (
  git: Plumbing,
  pairs: ReadonlyArray<{ readonly from: string; readonly to: string }>,
  { renames = false }: { readonly renames?: boolean } = {},
): ProcessEffect<ReadonlyArray<ReadonlyArray<string>>> =>
  Effect.map(
    git.run({
      args: [
        "diff-tree",
        "--stdin",
        "--always",
        "-r",
        "--numstat",
        renames ? "--find-renames" : "--no-renames",
        "--no-textconv",
        "--ignore-submodules=none",
      ],
      stdin: pairs.map(({ from, to }) => `${to} ${from}\n`).join(""),
    }),
    ({ stdout }) => {
      const counts: Array<Array<string>> = []
      for (const line of records(stdout, "\n")) {
        if (isObjectId(line)) counts.push([])
        else counts.at(-1)?.push(line)
      }
      return counts
    },
  )

/** The commits of `from..to` that may change one of these files, with their parents, oldest first and without merges. */
export const changesTo = (
  git: Plumbing,
  { from, to, paths }: { readonly from: string; readonly to: string; readonly paths: ReadonlyArray<string> },
): ProcessEffect<ReadonlyArray<{ readonly from: string; readonly to: string }>> =>
  Effect.map(
    git.run({
      args: [
        ...["rev-list", "--reverse", "--min-parents=1", "--max-parents=1", "--no-commit-header", "--format=%H %P"],
        ...["--encoding=UTF-8", `${from}..${to}`, ...narrowTo(paths)],
      ],
    }),
    ({ stdout }) =>
      records(stdout, "\n").map((row) => {
        const [to = "", from = ""] = row.split(" ")
        return { from, to }
      }),
  )

/** Where a history was before a merge commit brought this commit in from the side. Null if none did. */
export const tipBeforeMerge = (git: Plumbing, id: string, into: string): ProcessEffect<string | null> =>
  Effect.map(git.run({ args: ["rev-list", "--parents", "--ancestry-path", `${id}..${into}`, "--"] }), ({ stdout }) => {
    const firstParents = new Map<string | undefined, string | undefined>(
      records(stdout, "\n").map((row) => [row.split(" ")[0], row.split(" ")[1]]),
    )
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
 * The instructions of a rebase that replays several branches and ends where it began. git moves them all at the end,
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
