import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import { splitMessage } from "../../../diff/message.js"
import { commitId, quote } from "../../../jj/quote.js"
import type { Answer } from "../../common.js"
import type { Writer } from "../../jj/context.js"
import { checkMade } from "../../jj/hooks.js"
import type { Position } from "../../jj/position.js"
import { historyOf, orRoot, resolve } from "../../jj/revisions.js"
import { requireIdentity, requireUntouched } from "../../jj/steps.js"
import type { Integration, RevertOptions } from "../integrate.js"
import { pickSteps, revertStep } from "../results.js"
import { begin, committed, parentChange, proceed } from "./steps.js"

/** Runs `make`, which puts new commits under the working copy, and stops at the first that conflicts. */
const apply = (
  writer: Writer,
  position: Position,
  pick: "cherryPick" | "revert",
  {
    changes,
    make,
  }: { readonly changes: ReadonlyArray<readonly [string | null, string | null]>; readonly make: Answer<unknown> },
): Answer<Integration> =>
  Effect.gen(function* () {
    const { from, id } = yield* begin(writer, position, "HEAD")
    yield* requireIdentity(from)
    for (const [before, after] of changes) yield* requireUntouched(writer, from, before, after)
    yield* make
    yield* checkMade(writer, from, ["prepare-commit-msg"], `(${orRoot(from.head)}..@-) ~ empty()`)
    const result = yield* proceed(writer, from, {
      operation: "rebase",
      pick,
      tip: yield* parentChange(writer),
      onto: id,
      copied: false,
      keep: [],
    })
    yield* committed(writer)(result)
    return result.outcome === "completed" && result.head === from.head ? { ...result, outcome: "upToDate" } : result
  })

/** Copies commits onto the head. */
export const cherryPick = (writer: Writer, position: Position, revs: ReadonlyArray<string>): Answer<Integration> =>
  Effect.gen(function* () {
    const steps = yield* pickSteps(revs, (rev, limit) =>
      /\.\.|::/.test(rev)
        ? Effect.flatMap(historyOf(writer, rev), ({ revset }) => writer.view.commits({ revset, limit, reversed: true }))
        : Effect.map(resolve(writer, rev), (commit) => [commit]),
    )
    return yield* apply(writer, position, "cherryPick", {
      changes: steps.map(({ id, parent }) => [parent, id]),
      make: Effect.forEach(steps, ({ id }) => writer.jj.duplicate(commitId(id), { before: "@" })),
    })
  })

/** Commits the reverse of a commit. `jj revert` cannot choose a merge's parent, and its message is a setting. */
export const revert = (
  writer: Writer,
  position: Position,
  rev: string,
  { mainline }: RevertOptions,
): Answer<Integration> =>
  Effect.gen(function* () {
    const { jj } = writer
    const commit = yield* resolve(writer, rev)
    const { id, parent } = yield* revertStep(commit, mainline)
    const side = commit.parents.length > 1 ? `, reversing\nchanges made to ${parent}` : ""
    const message = `Revert "${splitMessage(commit.description).subject}"\n\nThis reverts commit ${id}${side}.`
    const key = randomUUID()
    const draft = `(${commitId(id)}+ & description(substring:${quote(key)}))`
    return yield* apply(writer, position, "revert", {
      changes: [[id, parent]],
      make: Effect.all([
        jj.new({ onto: commitId(id), message: key, edit: false }),
        jj.restore({ from: orRoot(parent), into: draft }),
        jj.rebase({ revisions: draft, before: "@" }),
        jj.describe(message, { revision: "@-" }),
      ]),
    })
  })
