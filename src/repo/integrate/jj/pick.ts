import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { splitMessage } from "../../../diff/text.js"
import type { Commit } from "../../../jj/Jj.js"
import { commitId, quote } from "../../../jj/quote.js"
import { setAuthor } from "../../../jj/rewrite.js"
import type { RepoEffect } from "../../common.js"
import type { JjWriter } from "../../jj/context.js"
import { runHooksOnCommits } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { historyOf, orRoot, resolve } from "../../jj/revisions.js"
import { refuseOverwritingEdits, requireIdentity } from "../../jj/steps.js"
import type { CherryPickOptions, Integration, RevertOptions } from "../integrate.js"
import { type CommitLookup, pickSteps } from "../todo.js"
import { parentChange, prepareToStart, runPostCommit, stopOrFinish } from "./steps.js"

const ROOT = "0".repeat(40)

/** Runs `make`, which puts new commits under the working copy, and stops at the first that conflicts. */
const apply = (
  writer: JjWriter,
  position: Position,
  pick: "cherryPick" | "revert",
  changes: ReadonlyArray<readonly [from: string | null, to: string | null]>,
  make: RepoEffect<unknown>,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const from = yield* prepareToStart(writer, position)
    yield* requireIdentity(from)
    for (const [before, after] of changes) yield* refuseOverwritingEdits(writer, from, before, after)
    yield* make
    yield* runHooksOnCommits(writer, from, ["prepare-commit-msg"], `(${orRoot(from.head)}..@-) ~ empty()`)
    const result = yield* stopOrFinish(writer, from, {
      operation: "rebase",
      pick,
      tip: yield* parentChange(writer),
      onto: from.head ?? ROOT,
      copied: false,
      keep: [],
    })
    yield* runPostCommit(writer)(result)
    return result.outcome === "completed" && result.head === from.head ? { ...result, outcome: "upToDate" } : result
  })

const lookupIn = (writer: JjWriter): CommitLookup<Commit> => ({
  one: (rev) => Effect.map(resolve(writer, rev), (commit) => [commit]),
  range: (revs, limit) =>
    Effect.flatMap(historyOf(writer, revs), ({ revset }) => writer.view.commits({ revset, limit, reversed: true })),
})

/** Puts the change from one commit to another under the working copy. jj cannot pick a merge against one parent. */
const addChange = ({ jj }: JjWriter, from: string | null, to: string | null, message: string) => {
  const key = randomUUID()
  const draft = `(${orRoot(from)}+ & description(substring:${quote(key)}))`
  return Effect.all([
    jj.new({ onto: orRoot(from), message: key, edit: false }),
    jj.restore({ from: orRoot(to), into: draft }),
    jj.rebase({ revisions: draft, before: "@" }),
    jj.describe(message, { revision: "@-" }),
  ])
}

const ORIGIN = "(cherry picked from commit "

/** git puts the line among the trailers, if the message ends with some. */
const withOrigin = ({ id, description }: Commit): string => {
  const message = description.trimEnd()
  const [, ...paragraphs] = message.split(/\n\s*\n/)
  const lines = paragraphs.at(-1)?.split(/\n(?![ \t])/) ?? []
  const isGits = (line: string) => line.startsWith(ORIGIN) || line.startsWith("Signed-off-by: ")
  const trailers = lines.filter((line) => isGits(line) || /^[A-Za-z0-9-]+[ \t]*:/.test(line)).length
  const hasTrailers = trailers > 0 && trailers * (lines.some(isGits) ? 4 : 1) >= lines.length
  return `${message}${hasTrailers ? "\n" : "\n\n"}${ORIGIN}${id})`
}

/** Copies commits onto the head. */
export const cherryPick = (
  writer: JjWriter,
  position: Position,
  revs: ReadonlyArray<string>,
  { mainline, recordOrigin }: CherryPickOptions,
): RepoEffect<Integration> =>
  Effect.gen(function* () {
    const { jj } = writer
    const steps = yield* pickSteps("cherryPick", revs, mainline, lookupIn(writer))
    const changes = steps.map(({ commit, parent }) => [parent, commit.id] as const)
    const make = Effect.forEach(steps, ({ commit, parent }) =>
      Effect.gen(function* () {
        const { id, parents, author, date } = commit
        const message = recordOrigin ? withOrigin(commit) : commit.description
        if (parents.length > 1) {
          yield* addChange(writer, parent, id, message)
          return yield* setAuthor(jj, "@-", { author: `${author.name} <${author.email}>`, date })
        }
        yield* jj.duplicate(commitId(id), { before: "@" })
        if (recordOrigin) yield* jj.describe(message, { revision: "@-" })
      }),
    )
    return yield* apply(writer, position, "cherryPick", changes, make)
  })

/** Commits the reverse of each commit. `jj revert` cannot choose a merge's parent, and its message is a setting. */
export const revert = (writer: JjWriter, position: Position, rev: string, { mainline }: RevertOptions) =>
  Effect.gen(function* () {
    const steps = yield* pickSteps("revert", [rev], mainline, lookupIn(writer))
    if (position.head === null) yield* resolve(writer, "HEAD")
    const changes = steps.map(({ commit, parent }) => [commit.id, parent] as const)
    const make = Effect.forEach(steps, ({ commit: { id, parents, description }, parent }) => {
      const side = parents.length > 1 ? `, reversing\nchanges made to ${parent}` : ""
      const message = `Revert "${splitMessage(description).subject}"\n\nThis reverts commit ${id}${side}.`
      return addChange(writer, id, parent, message)
    })
    return yield* apply(writer, position, "revert", changes, make)
  })
