// Reads a revision as git would, and failing that as a revset.

import * as Effect from "effect/Effect"
import { revision } from "../../git/arguments.js"
import { readBoundary } from "../../git/plumbing/shallow.js"
import { maskFreeText, parseRange, type Range } from "../../git/revisionSyntax.js"
import type { Commit } from "../../jj/Jj.js"
import { bookmark, commitId, exact, remoteBookmark, union } from "../../jj/quote.js"
import { positional } from "../../process/arguments.js"
import { orElseOnExit } from "../../process/retry.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors, unknownRevision } from "../git/errors.js"
import { requireTrueBase } from "../git/revisions.js"
import { quoted, repoError } from "../RepoError.js"
import type { JjContext } from "./context.js"
import { expandPrevious, resolveGitRef, resolveGitSyntax, stepsFrom } from "./gitRevisions.js"
import { headRevset } from "./position.js"
import type { Workspace } from "./workspace.js"

/** A bookmark that a fetch left conflicted means its local side, where git would have kept the branch. */
export const localSide = (name: string): string =>
  `coalesce(${bookmark(name)} ~ tracked_remote_bookmarks(${exact(name)}), ${bookmark(name)})`

// A remote's name may hold slashes too, but each guess repeats the whole name in one argument.
const MAX_REMOTE_SEGMENTS = 4

/** What a ref's name can mean, in git's order. */
const refCandidates = (name: string): ReadonlyArray<string> => {
  const [, kind, short = ""] = /^(?:refs\/)?(tags|heads|remotes)\/(.+)$/.exec(name) ?? []
  const as = (wanted: string) => (kind === wanted ? [short, name] : [name])
  const onRemotes = (path: string) =>
    [...path.matchAll(/\//g)]
      .slice(0, MAX_REMOTE_SEGMENTS)
      .map(({ index }) => remoteBookmark(path.slice(index + 1), path.slice(0, index)))
  return [
    ...as("tags").map((tag) => `tags(${exact(tag)})`),
    ...as("heads").map(localSide),
    ...as("remotes").flatMap(onRemotes),
  ]
}

/**
 * Reads `~2`, `^`, `^2` and `^{commit}` as the generations to go back, and each later turn to another parent with
 * the generations after it. They are not nested in one revset, which jj takes exponential time to parse.
 */
const parseAncestry = (steps: string) => {
  const start = { back: 0 }
  const turns: Array<{ readonly parent: number; back: number }> = []
  for (const [, sign, digits] of steps.replace(/\^\{\w*\}/g, "").matchAll(/([~^])(\d*)/g)) {
    const n = digits === "" ? 1 : Number(digits)
    const leg = turns.at(-1) ?? start
    if (sign === "~" || n < 2) leg.back += n
    else turns.push({ parent: n - 1, back: 0 })
  }
  return { ...start, turns }
}

const ancestor = (revset: string, back: number): string =>
  `(${back === 0 ? revset : `first_parent(${revset}, ${back})`} ~ root())`

// jj takes any prefix of an id, so that a mistyped short name would stand for some commit.
const isTooShort = (word: string): boolean => /^([0-9a-f]{1,3}|[k-z]{1,7})$/.test(word)

/** The revsets to try, one after the other: a revset's syntax errors would fail a lookup by name beside it. */
const candidateRevsets = (base: string, head: string): ReadonlyArray<string> => {
  if (base === "HEAD") return [head]
  if (/^[0-9a-f]{40}([0-9a-f]{24})?$/i.test(base)) return [commitId(base.toLowerCase())]
  const native = /^[0-9a-f]{4,}$/i.test(base) ? commitId(base.toLowerCase()) : `(${base})`
  return [
    ...(/^@[-+]*$|[\s:~]/.test(base) ? [] : [`coalesce(${refCandidates(base).join(", ")})`]),
    ...(isTooShort(base) ? [] : [native]),
  ]
}

const notARevset = /^Error: (Failed to parse revset|.*(doesn't (exist|have)|is (ambiguous|conflicted|divergent)))/m

const firstOf = (workspace: Workspace, revset: string) =>
  workspace.jj.commits({ revset, limit: 2 }).pipe(
    orElseOnExit(notARevset, []),
    Effect.map(([first, second]) => (first === undefined ? null : { revset, first, several: second !== undefined })),
  )

// A name, an id or a working copy, perhaps with a remote, an offset, or steps to its parents or children.
const SYMBOL = /^(?:"(?:[^"\\]|\\.)*"|(?!\.\.)[^\s"():|&~])+$/

const byId = (workspace: Workspace, id: string | null, back = 0) =>
  id === null ? Effect.succeed(null) : firstOf(workspace, ancestor(`present(${commitId(id)})`, back))

/** The first candidate revset of a name that matches, `back` generations up. */
const startAt = (context: JjContext, typed: string, back: number) =>
  Effect.gen(function* () {
    const base = yield* expandPrevious(context, typed)
    const id = yield* resolveGitSyntax(context, base)
    for (const revset of id === undefined ? candidateRevsets(base, yield* headRevset(context)) : []) {
      const found = yield* firstOf(context, ancestor(revset, back))
      // An expression is a set, however few commits it has today.
      if (found !== null) return { ...found, isSet: revset === `(${base})` && !SYMBOL.test(base) }
    }
    const found = yield* byId(context, id === undefined ? yield* resolveGitRef(context, base) : id, back)
    return found && { ...found, isSet: false }
  })

const STEPS = /^([^~^]+)(?:~\d*|\^\{(?:commit|_+)?\}|\^\d*)*$/

/** The revset that a revision means, its first commit, and whether it has more. */
const lookUp = (context: JjContext, rev: string) =>
  Effect.gen(function* () {
    const text = (yield* positional("revision", rev)).trim()
    const { length } = STEPS.exec(maskFreeText(text))?.[1] ?? text
    const [base, steps] = [text.slice(0, length), text.slice(length)]
    const searches = /\^\{(?!(commit)?\})/.test(steps)
    const { back, turns } = parseAncestry(searches ? "" : steps)
    // `@` alone is jj's working copy. Only git writes steps after it, and means the head.
    const start = yield* startAt(context, base === "@" && steps !== "" ? "HEAD" : base, back)
    if (start === null || steps === "") return start
    let found =
      searches && !start.several ? yield* byId(context, yield* stepsFrom(context, start.first.id, steps)) : start
    for (const turn of turns) {
      found = yield* byId(context, (found?.several ? null : found?.first.parents[turn.parent]) ?? null, turn.back)
    }
    return found && { ...found, isSet: false }
  })

// jj would take a range that holds one commit for that commit. One inside a function, as in `heads(a..b)`, is meant so.
const isRange = (rev: string): boolean => /^[^"(]*(\(\)[^"(]*)?\.\.|^\^|\^([!@]|-\d*)$/.test(maskFreeText(rev))

/** The commit that a revision names, or null. */
export const find = (workspace: JjContext, rev: string): RepoEffect<Commit | null> =>
  Effect.gen(function* () {
    const found = yield* lookUp(workspace, isRange(rev) ? yield* revision(rev) : rev)
    if (!found?.several) return found?.first ?? null
    return yield* repoError(
      "UnknownRevision",
      `The revision ${quoted(rev)} names more than one commit; pick one by its id.`,
    )
  })

export const resolve = (workspace: JjContext, rev = "HEAD"): RepoEffect<Commit> =>
  Effect.flatMap(find(workspace, rev), (commit) => (commit === null ? unknownRevision(rev) : Effect.succeed(commit)))

const accepts = ({ view }: Workspace, revset: string) => Effect.isSuccess(view.commits({ revset, limit: 1 }))

/** What a log shows. */
export interface History {
  readonly revset: string
  /** Whether it has every commit that lies between two of its own. */
  readonly gapless: boolean
}

/** What one argument adds to a log: `tips` with their ancestors, or an exact `set`. `stops` hides ancestors. */
interface LogPart {
  readonly tips?: ReadonlyArray<string>
  readonly stops?: ReadonlyArray<string>
  readonly set?: string
}

// A revset's operators would bind in another way than git's dots.
const isGitRevision = (rev: string): boolean => !/[\s:"]/.test(maskFreeText(rev))

const rangePart = (context: JjContext, range: Range): RepoEffect<LogPart | null> =>
  Effect.gen(function* () {
    const ends = "from" in range ? [range.rev, range.from] : [range.rev]
    if (range.kind === "history" || !ends.every(isGitRevision)) return null
    const found = yield* Effect.forEach(ends, (end) => lookUp(context, end))
    if (found.includes(null)) return null
    const [tip = "", from = ""] = found.map((it) => it?.revset)
    return {
      without: { stops: [tip] },
      parents: { tips: [`parents(${tip})`] },
      alone: { tips: [tip], stops: [`parents(${tip})`] },
      after: { tips: [tip], stops: [from] },
      either: { tips: [tip, from], stops: [`(::${tip} & ::${from})`] },
    }[range.kind]
  })

const partOf = (context: JjContext, rev: string): RepoEffect<LogPart> =>
  Effect.gen(function* () {
    if (rev === "HEAD") return { tips: [yield* headRevset(context)] }
    const range = yield* rangePart(context, parseRange(rev.trim()))
    if (range !== null) return range
    const found = yield* lookUp(context, rev)
    if (found !== null) return found.isSet ? { set: found.revset } : { tips: [found.revset] }
    // A revset that jj accepts may be empty, as `conflicts()` usually is. jj would read `a~9` as a difference.
    const isEmptySet = !SYMBOL.test(rev) && !/~\d/.test(rev) && (yield* accepts(context, rev))
    return isEmptySet ? {} : yield* unknownRevision(rev)
  })

/** The ancestors of revisions, the commits of ranges as git combines them, and exactly those of any other revset. */
export const historyOf = (context: JjContext, revs: string | ReadonlyArray<string> = []): RepoEffect<History> =>
  Effect.gen(function* () {
    const asked = [revs].flat()
    const parts = yield* Effect.forEach(asked.length === 0 ? ["HEAD"] : asked, (rev) => partOf(context, rev))
    const stops = union(["root()", ...parts.flatMap(({ stops = [] }) => stops)])
    const range = `${stops}..${union(parts.flatMap(({ tips = [] }) => tips))}`
    const sets = parts.flatMap(({ set }) => set ?? [])
    return sets.length === 0
      ? { revset: range, gapless: true }
      : { revset: `((${range}) | (${union(sets)} ~ ::${stops}))`, gapless: false }
  })

const newestShared = ({ view }: Workspace, a: string, b: string): RepoEffect<string | null> =>
  Effect.map(
    view.commits({ revset: `heads(..${commitId(a)} & ..${commitId(b)})`, limit: 1 }),
    ([base]) => base?.id ?? null,
  )

/** The merge base, or null for unrelated histories. Only git can tell those from a shallow clone. */
export const mergeBase = (context: JjContext, a: string, b: string): RepoEffect<string | null> =>
  Effect.gen(function* () {
    const base = yield* newestShared(context, a, b)
    if (base !== null && (yield* readBoundary(context.fs, context.layout.gitDir)).length === 0) return base
    const store = yield* context.store
    // jj's index keeps the shallow boundary after git has fetched the history behind it.
    if (base === null && (yield* mapGitErrors(store.client.mergeBase(a, b))) !== null) {
      return yield* repoError("NotFound", "jj has not seen the history that git fetched; run `jj debug reindex` first.")
    }
    const remedy = 'run `git --git-dir="$(jj git root)" fetch --unshallow` and `jj debug reindex` first'
    return yield* Effect.as(requireTrueBase(store, [a, b], base, remedy), base)
  })

export const isAncestor = (workspace: Workspace, ancestor: string, of: string): RepoEffect<boolean> =>
  Effect.map(newestShared(workspace, ancestor, of), (base) => base === ancestor)

/** A commit as a revset, with the root commit for none. */
export const orRoot = (id: string | null): string => (id === null ? "root()" : commitId(id))

/** The revset of those of some commits that jj knows. */
export const presentCommits = (ids: ReadonlyArray<string>): string =>
  union([...new Set(ids)].map((id) => `present(${commitId(id)})`))
