// Walks of the commit graph, such as for what one history has and another lacks. Arguments are ids and full refs.
import * as Effect from "effect/Effect"
import { literal, type Plumbing, type ProcessEffect } from "./command.js"
import { asLines, outputLines } from "./records.js"
import { latestMoves } from "./reflog.js"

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

/** One move of a ref. */
export interface LoggedMove {
  readonly from: string
  readonly to: string
  readonly message: string
}

/** The latest moves of a ref that exists, newest first, as far as its reflog tells. Some stay in place. */
export const refMoves = (git: Plumbing, ref: string, limit: number): ProcessEffect<ReadonlyArray<LoggedMove>> =>
  Effect.map(latestMoves(git, ref, limit + 1), (entries) =>
    entries.map(({ id, description }, index) => ({ from: entries[index + 1]?.id ?? id, to: id, message: description })),
  )

/** The latest commits that a ref has been at, oldest first, as far as its reflog tells. */
export const pastTips = (git: Plumbing, ref: string, limit: number): ProcessEffect<ReadonlyArray<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--walk-reflogs", "--ignore-missing", `-${limit}`, ref, "--"] }),
    (ids) => ids.toReversed(),
  )

/** The commits that any remote's branch of this name has been seen at. */
export const pastRemoteTips = (git: Plumbing, branch: string): ProcessEffect<ReadonlySet<string>> =>
  Effect.map(
    outputLines(git, { args: ["rev-list", "--walk-reflogs", `--remotes=*/${branch}`, "--"] }),
    (ids) => new Set(ids),
  )

/** The commits of `from..to` that change a file, oldest first. */
export const commitsTouching = (
  git: Plumbing,
  { from, to, path }: { readonly from: string; readonly to: string; readonly path: string },
): ProcessEffect<ReadonlyArray<string>> =>
  outputLines(git, { args: ["rev-list", "--reverse", `${from}..${to}`, "--", literal(path)] })
