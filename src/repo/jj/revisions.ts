// Reads a revision as git would, and failing that as a revset.

import * as Effect from "effect/Effect"
import { revision } from "../../git/arguments.js"
import type { Commit } from "../../jj/Jj.js"
import { bookmark, commitId, exact, remoteBookmark, union } from "../../jj/quote.js"
import { positional } from "../../process/guards.js"
import type { Answer } from "../common.js"
import { explained, unknownRevision } from "../git/errors.js"
import { quoted } from "../messages.js"
import { repoError } from "../RepoError.js"
import type { Context } from "./context.js"
import { headRevset } from "./position.js"
import type { Workspace } from "./workspace.js"

/** A bookmark that a fetch left conflicted means its local side, where git would have kept the branch. */
export const localSide = (name: string): string =>
  `coalesce(${bookmark(name)} ~ tracked_remote_bookmarks(${exact(name)}), ${bookmark(name)})`

// A remote's name may hold slashes too, but each guess repeats the whole name in one argument.
const MOST_REMOTE_SEGMENTS = 4

/** What a ref's name can mean, in git's order. */
const meanings = (name: string): ReadonlyArray<string> => {
  const [, kind, short = ""] = /^(?:refs\/)?(tags|heads|remotes)\/(.+)$/.exec(name) ?? []
  const as = (wanted: string) => (kind === wanted ? [short, name] : [name])
  const onRemotes = (path: string) =>
    [...path.matchAll(/\//g)]
      .slice(0, MOST_REMOTE_SEGMENTS)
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
const route = (steps: string) => {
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
const readings = (base: string, head: string): ReadonlyArray<string> => {
  if (base === "HEAD") return [head]
  if (/^[0-9a-f]{40}([0-9a-f]{24})?$/i.test(base)) return [commitId(base.toLowerCase())]
  const native = /^[0-9a-f]{4,}$/i.test(base) ? commitId(base.toLowerCase()) : `(${base})`
  return [
    ...(/^@[-+]*$|[\s:~]/.test(base) ? [] : [`coalesce(${meanings(base).join(", ")})`]),
    ...(isTooShort(base) ? [] : [native]),
  ]
}

const notARevset = /^Error: (Failed to parse revset|.*(doesn't (exist|have)|is (ambiguous|conflicted|divergent)))/m

const firstOf = (workspace: Workspace, revset: string) =>
  workspace.jj.commits({ revset, limit: 2 }).pipe(
    Effect.catchIf(
      (error) => error._tag === "ProcessExit" && notARevset.test(error.stderr),
      () => Effect.succeed([]),
    ),
    Effect.map(([first, second]) => (first === undefined ? null : { revset, first, several: second !== undefined })),
  )

// A name, an id or a working copy, perhaps with a remote, an offset, or steps to its parents or children.
const SYMBOL = /^(?:"(?:[^"\\]|\\.)*"|(?!\.\.)[^\s"():|&~])+$/

/** The reading of a revision that finds something, and up to two of its commits. */
const lookUp = (workspace: Workspace, rev: string) =>
  Effect.gen(function* () {
    const text = (yield* positional("revision", rev)).trim()
    const [, base = text, steps = ""] = /^([^~^]+)((?:~\d*|\^\{(?:commit)?\}|\^\d*)*)$/.exec(text) ?? []
    const { back, turns } = route(steps)
    for (const reading of readings(base, yield* headRevset(workspace))) {
      let found = yield* firstOf(workspace, ancestor(reading, back))
      if (found === null) continue
      for (const turn of turns) {
        const parent: string | undefined = found?.several ? undefined : found?.first.parents[turn.parent]
        if (parent === undefined) return null
        found = yield* firstOf(workspace, ancestor(commitId(parent), turn.back))
      }
      // An expression is a set, however few commits it has today.
      const isSet = reading === `(${base})` && steps === "" && !SYMBOL.test(base)
      return found && { ...found, isSet }
    }
    return null
  })

// jj would take a range that holds one commit for that commit. One inside a function, as in `heads(a..b)`, is meant so.
const isRange = (rev: string): boolean => /^[^"(]*(\(\)[^"(]*)?\.\./.test(rev)

/** The commit that a revision names, or null. */
export const find = (workspace: Workspace, rev: string): Answer<Commit | null> =>
  Effect.gen(function* () {
    const found = yield* lookUp(workspace, isRange(rev) ? yield* revision(rev) : rev)
    if (!found?.several) return found?.first ?? null
    return yield* repoError(
      "UnknownRevision",
      `The revision ${quoted(rev)} names more than one commit; pick one by its id.`,
    )
  })

export const resolve = (workspace: Workspace, rev = "HEAD"): Answer<Commit> =>
  Effect.flatMap(find(workspace, rev), (commit) => (commit === null ? unknownRevision(rev) : Effect.succeed(commit)))

const accepts = ({ view }: Workspace, revset: string) => Effect.isSuccess(view.commits({ revset, limit: 1 }))

/** What a log shows. */
export interface History {
  readonly revset: string
  /** Whether it has every commit that lies between two of its own. */
  readonly gapless: boolean
}

/** A revision's ancestors, a range's commits, or exactly those of any other revset. */
export const historyOf = (workspace: Workspace, rev = "HEAD"): Answer<History> =>
  Effect.gen(function* () {
    if (rev === "HEAD") return { revset: `..${yield* headRevset(workspace)}`, gapless: true }
    const [, left, dots, right] = /^([^\s:"]*?)(\.\.\.?)([^\s:"]*)$/.exec(rev.trim()) ?? []
    const ends = dots === undefined ? [] : [left || "HEAD", right || "HEAD"]
    const [a, b] = yield* Effect.forEach(ends, (end) => lookUp(workspace, end))
    if (a != null && b != null) {
      const forward = `${a.revset}..${b.revset}`
      return { revset: dots === ".." ? forward : `(${forward}) | (${b.revset}..${a.revset})`, gapless: true }
    }
    const found = yield* lookUp(workspace, rev)
    if (found !== null) return { revset: found.isSet ? found.revset : `..${found.revset}`, gapless: !found.isSet }
    // A revset that jj accepts may be empty, as `conflicts()` usually is. jj would read `a~9` as a difference.
    const isEmptySet = !SYMBOL.test(rev) && !/~\d/.test(rev) && (yield* accepts(workspace, rev))
    return isEmptySet ? { revset: "none()", gapless: true } : yield* unknownRevision(rev)
  })

const newestShared = ({ view }: Workspace, a: string, b: string): Answer<string | null> =>
  Effect.map(
    view.commits({ revset: `heads(..${commitId(a)} & ..${commitId(b)})`, limit: 1 }),
    ([base]) => base?.id ?? null,
  )

/** The newest common ancestor of two commits, or null for unrelated histories. Only git knows of one cut short. */
export const mergeBase = (context: Context, a: string, b: string): Answer<string | null> =>
  Effect.gen(function* () {
    const base = yield* newestShared(context, a, b)
    if (base !== null) return base
    const { client: git } = yield* context.store
    // jj's index keeps the cut after git has fetched what lies behind it.
    if ((yield* explained(git.mergeBase(a, b))) !== null) {
      return yield* repoError("NotFound", "jj has not seen the history that git fetched; run `jj debug reindex` first.")
    }
    if (!(yield* explained(git.isShallow))) return null
    return yield* repoError(
      "NotFound",
      `This shallow clone has no commit that ${a} and ${b} share; run \`git --git-dir="$(jj git root)" fetch --unshallow\` and \`jj debug reindex\` first.`,
    )
  })

export const isAncestor = (workspace: Workspace, ancestor: string, of: string): Answer<boolean> =>
  Effect.map(newestShared(workspace, ancestor, of), (base) => base === ancestor)

/** A commit as a revset, with the root commit for none. */
export const orRoot = (id: string | null): string => (id === null ? "root()" : commitId(id))

/** The revset of those of some commits that jj knows. */
export const knownOf = (ids: ReadonlyArray<string>): string =>
  union([...new Set(ids)].map((id) => `present(${commitId(id)})`))
