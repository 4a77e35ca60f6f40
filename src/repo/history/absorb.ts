// Which commit each uncommitted hunk belongs to. jj's commits are in a git store too, so both backends ask git.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { decodeCommitText, readCommit } from "../../git/plumbing/commitObjects.js"
import { blameLines } from "../../git/plumbing/diffTree.js"
import { commitsBetween } from "../../git/plumbing/history.js"
import { fromRaw, isUndecodable } from "../../git/plumbing/rawPaths.js"
import { isTrunk } from "../branches/trunks.js"
import type { RepoEffect } from "../common.js"
import { idsOf, shortId } from "../compare/commits.js"
import type { FileHunk } from "../hunks/select.js"
import { hasReason } from "../RepoError.js"
import type { Reader } from "../reader.js"
import { readStack } from "../stack/read.js"
import type { StackSource } from "../stack/source.js"
import type { Absorbed } from "./history.js"
import { subjectOf } from "./refusals.js"

type Verdict = { readonly into: string } | { readonly reason: string }

/** `ranks` numbers the branch's commits from the oldest. */
const findTarget = ({ run }: FileHunk, owners: ReadonlyArray<string>, ranks: ReadonlyMap<string, number>): Verdict => {
  if (run === null) return { reason: "It is no change of lines." }
  const rank = (id: string | undefined) => ranks.get(id ?? "") ?? -1
  const newest = (ids: ReadonlyArray<string | undefined>) =>
    ids.reduce((best, id) => (rank(id) > rank(best) ? id : best), undefined)
  const end = run.oldStart + run.removed.length
  const neighbour = newest([owners[run.oldStart - 1], owners[end]])
  const into = run.removed.length === 0 ? neighbour : newest(owners.slice(run.oldStart, end))
  if (into === undefined) return { reason: "No commit of this branch touched its lines." }
  if (neighbour === undefined || rank(neighbour) <= rank(into)) return { into }
  return { reason: `It belongs in ${shortId(into)}, but ${shortId(neighbour)} changed the next line; amend that one.` }
}

/** The tip of the current branch's parent in its stack, and the commit at which it left that. */
const parentOf = (source: StackSource): RepoEffect<ReadonlyArray<string> | null> =>
  readStack(source, {}, { follow: false }).pipe(
    Effect.map((members) => members.find(({ name }) => name === source.current)),
    Effect.map((own) => (own === undefined ? null : [own.onto, own.base ?? own.onto])),
    // A repository without a trunk has no stacks.
    Effect.catchIf(hasReason("NotFound"), () => Effect.succeed(null)),
  )

/** The commits below the current branch's own: the `shared` ones, the local trunks, and its parent in the stack. */
export const basesOf = (source: StackSource, head: string, shared: ReadonlyArray<{ readonly id: string }>) =>
  Effect.gen(function* () {
    const { current, defaultBranch, locals, store } = source
    const isOnTrunk = current !== null && isTrunk(current, defaultBranch)
    const [features, trunks] = Arr.partition(locals, ({ name }) => isTrunk(name, defaultBranch))
    const parent = yield* parentOf(source)
    const known = [...shared, ...(isOnTrunk ? [] : trunks)].map(({ id }) => id)
    if (parent !== null) return [...known, ...parent]
    // Outside a stack, any branch below the head may be its parent. A trunk's parent can only be a trunk.
    const above = yield* commitsBetween(store.git, known, [head])
    const below = (isOnTrunk ? trunks : features).filter(({ id }) => id !== head && above.has(id))
    return [...known, ...idsOf(below)]
  })

/** The tips of the branches that were merged into the head's own line. */
const mergedInto = (head: string, parentsOf: ReadonlyMap<string, ReadonlyArray<string>>): ReadonlyArray<string> => {
  const merged: Array<string> = []
  for (let parents = parentsOf.get(head); parents !== undefined; parents = parentsOf.get(parents[0] ?? "")) {
    merged.push(...parents.slice(1))
  }
  return merged
}

/** Assigns hunks to the commits of `head` that are in neither `bases` nor a merged branch, and reports the outcome. */
export const assignHunks = (
  { git, store }: Reader,
  hunks: ReadonlyArray<FileHunk>,
  { head, bases: ends }: { readonly head: string; readonly bases: ReadonlyArray<string> },
) =>
  Effect.gen(function* () {
    const all = yield* commitsBetween(git, ends, [head])
    const merged = mergedInto(head, all)
    const bases = [...ends, ...merged]
    const commits = [...(merged.length === 0 ? all : yield* commitsBetween(git, bases, [head])).keys()]
    const ranks = new Map(commits.map((id, index) => [id, index]))
    const blamed = hunks.filter(({ file, run }) => run !== null && file.before !== null && file.after !== null)
    const paths = new Set(blamed.map(({ file }) => fromRaw(file.path)).filter((path) => !isUndecodable(path)))
    const owners = new Map(
      yield* Effect.forEach(
        commits.length === 0 ? [] : paths,
        (path) => Effect.map(blameLines(git, path, head, bases), (ids) => [path, ids] as const),
        { concurrency: 4 },
      ),
    )
    const byCommit = new Map<string, Array<FileHunk>>(commits.toReversed().map((id) => [id, []]))
    const absorbed: Array<Absorbed["absorbed"][number]> = []
    const left: Array<Absorbed["left"][number]> = []
    for (const hunk of hunks) {
      const named = { hunk: hunk.id, path: fromRaw(hunk.file.path) }
      const verdict =
        hunk.file.before === null || hunk.file.after === null
          ? { reason: `The file is ${hunk.file.before === null ? "new" : "deleted"}.` }
          : findTarget(hunk, owners.get(named.path) ?? [], ranks)
      if ("reason" in verdict) left.push({ ...named, ...verdict })
      else {
        const commit = yield* readCommit(store, verdict.into)
        absorbed.push({ ...named, ...verdict, subject: subjectOf(decodeCommitText(commit, commit.message)) })
        byCommit.get(verdict.into)?.push(hunk)
      }
    }
    const targets = Array.from(byCommit, ([id, hunks]) => ({ id, hunks })).filter(({ hunks }) => hunks.length > 0)
    return { targets, report: { absorbed, left } }
  })

/** The hunks for each commit, newest commit first. */
export type Targets = ReadonlyArray<{ readonly id: string; readonly hunks: ReadonlyArray<FileHunk> }>

/** The targets with only the hunks of some files. */
export const inFiles = (targets: Targets, files: ReadonlyArray<string>): Targets =>
  targets
    .map(({ id, hunks }) => ({ id, hunks: hunks.filter(({ file }) => files.includes(fromRaw(file.path))) }))
    .filter(({ hunks }) => hunks.length > 0)

type Report = Pick<Absorbed, "absorbed" | "left">

/** The report once a backend has found that it can merge only some files. */
export const reportFor = (report: Report, files: ReadonlyArray<string>, backend: "git" | "jj"): Report => {
  const [unplaced, absorbed] = Arr.partition(report.absorbed, ({ path }) => files.includes(path))
  const reason = `A later commit changed the file too, and ${backend} cannot merge the two.`
  return { absorbed, left: [...report.left, ...unplaced.map(({ hunk, path }) => ({ hunk, path, reason }))] }
}
