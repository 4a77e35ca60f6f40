// Walks of the commit graph, such as for what one history has and another lacks. Arguments are ids and full refs.
import * as Effect from "effect/Effect"
import { lineOfText } from "../arguments.js"
import { literal, type Plumbing, type ProcessEffect } from "../command.js"
import { asLines, isoDate, outputLines, PLAIN_LOG } from "../output.js"
import { narrowTo } from "./rawPaths.js"

/** A commit's header, without its body. */
export interface Summary {
  readonly id: string
  readonly parents: ReadonlyArray<string>
  readonly tree: string
  readonly author: string
  /** When it was first written, in seconds since 1970. */
  readonly authored: number
  readonly subject: string
  readonly isMerge: boolean
  /** What a replay leaves as it was: the author, their date and the subject. */
  readonly signature: string
}

/** Whether one of some commits is a replay of another. */
export const hasCopy = (commits: ReadonlyArray<Summary>, of: Summary): boolean =>
  commits.some(({ signature }) => signature === of.signature)

/** The commits that have no replay in `among`. Each commit of `among` counts as the replay of at most one. */
export const withoutCopies = (commits: ReadonlyArray<Summary>, among: ReadonlyArray<Summary>) => {
  const unmatched = among.map(({ signature }) => signature)
  return commits.filter(({ signature }) => {
    const index = unmatched.indexOf(signature)
    if (index !== -1) unmatched.splice(index, 1)
    return index === -1
  })
}

const LIST_SUMMARIES = ["rev-list", "--topo-order", "--no-commit-header", "--encoding=UTF-8"]
const SUMMARY_FORMAT = "--format=%H%x00%P%x00%T%x00%an%x00%ae%x00%at%x00%s"

const parseSummary = (row: string): Summary => {
  const [id = "", parents = "", tree = "", author = "", email, date, subject = ""] = row.split("\0")
  const signature = [author, email, date, subject].join("\0")
  return {
    id,
    parents: parents.split(" ").filter(Boolean),
    tree,
    author,
    authored: Number(date),
    subject,
    isMerge: parents.includes(" "),
    signature,
  }
}

const summaries = (git: Plumbing, flags: ReadonlyArray<string>, revs: ReadonlyArray<string>) =>
  Effect.map(
    outputLines(git, { args: [...LIST_SUMMARIES, SUMMARY_FORMAT, ...flags, "--stdin"], stdin: asLines(revs) }),
    (rows) => rows.map(parseSummary),
  )

/** The commits that `tips` have, and that no branch, tag, remote's branch or commit in `kept` does. */
export const abandonedCommits = (git: Plumbing, tips: ReadonlyArray<string>, kept: ReadonlyArray<string>) =>
  summaries(
    git,
    ["--ignore-missing", "--not", "--branches", "--tags", "--remotes", "--not"],
    [...tips, ...kept.map((id) => `^${id}`)],
  )

/** The commits that `tips` have and `others` lack, newest first. */
export const commitsOnlyIn = (
  git: Plumbing,
  tips: ReadonlyArray<string>,
  others: ReadonlyArray<string>,
  limit?: number,
): ProcessEffect<ReadonlyArray<Summary>> =>
  summaries(git, limit === undefined ? [] : [`--max-count=${limit}`], [...tips, ...others.map((id) => `^${id}`)])

/** The commits of `tip` that `other` has neither as they are nor as an equal patch. */
export const commitsUnmatchedIn = (git: Plumbing, tip: string, other: string): ProcessEffect<ReadonlyArray<Summary>> =>
  summaries(git, ["--left-only", "--cherry-pick"], [`${tip}...${other}`])

/** The commits of `from..to` that change a file, oldest first. */
export const commitsTouching = (
  git: Plumbing,
  { from, to, path }: { readonly from: string; readonly to: string; readonly path: string },
): ProcessEffect<ReadonlyArray<string>> =>
  outputLines(git, { args: ["rev-list", "--reverse", `${from}..${to}`, "--", literal(path)] })

/** The commits that `tips` reach and `bases` do not, parents first, each mapped to its parents. */
export const commitsBetween = (
  git: Plumbing,
  bases: Iterable<string>,
  tips: Iterable<string>,
): ProcessEffect<ReadonlyMap<string, ReadonlyArray<string>>> => {
  const args = ["rev-list", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"]
  const stdin = asLines([...tips, ...Array.from(bases, (id) => `^${id}`)])
  return Effect.map(
    outputLines(git, { args, stdin }),
    (rows) => new Map(rows.map((row) => row.split(" ")).map(([id = "", ...parents]) => [id, parents])),
  )
}

/** Every best common ancestor of two commits, starting with the one that git picks. */
export const mergeBases = (git: Plumbing, a: string, b: string): ProcessEffect<ReadonlyArray<string>> =>
  outputLines(git, { args: ["merge-base", "--all", a, b], okExitCodes: [0, 1] })

/** The newest commit that all of these reach, if there is one. */
export const octopusMergeBases = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlyArray<string>> =>
  outputLines(git, { args: ["merge-base", "--octopus", ...ids], okExitCodes: [0, 1] })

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

/** Those of the commits that are no ancestor of another. */
export const independentCommits = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--stdin"], stdin: asLines(ids.map((id) => `${id}^!`)) }),
    (tips) => new Set(tips),
  )

/** The newest commit in the history of some tips whose message matches, as `:/text` finds it from the refs. */
export const findByMessage = (git: Plumbing, tips: ReadonlyArray<string>, text: string): ProcessEffect<string | null> =>
  Effect.gen(function* () {
    yield* lineOfText("revision", text)
    const stdin = asLines(tips.map((tip) => `${tip}^{/${text}}`))
    return (
      (yield* outputLines(git, { args: ["rev-list", "--no-walk", "--ignore-missing", "--stdin"], stdin }))[0] ?? null
    )
  })

/** When each of some commits was committed. */
export const commitDates = (git: Plumbing, ids: ReadonlyArray<string>): ProcessEffect<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    if (ids.length === 0) return new Map()
    const args = ["log", "--no-walk", "--format=%H %cI", ...PLAIN_LOG, "--stdin"]
    const rows = yield* outputLines(git, { args, stdin: asLines(ids) })
    return new Map(rows.map((row) => row.split(" ")).map(([id = "", date = ""]) => [id, isoDate(date)]))
  })

/** A commit's place in the graph. */
export interface DatedCommit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
  /** When it was committed, in seconds since 1970. */
  readonly time: number
}

/** The newest commits in the history of some tips. */
export const latestCommits = (
  git: Plumbing,
  tips: ReadonlyArray<string>,
  limit: number,
): ProcessEffect<ReadonlyArray<DatedCommit>> =>
  Effect.map(
    outputLines(git, {
      args: ["rev-list", "--timestamp", "--parents", `--max-count=${limit}`, "--stdin"],
      stdin: asLines(tips),
    }),
    (rows) =>
      rows.map((row) => row.split(" ")).map(([time, id = "", ...parents]) => ({ id, parents, time: Number(time) })),
  )
