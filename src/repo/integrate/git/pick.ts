// Cherry-picks and reverts, through git's sequencer, so that plain git can continue or abort them too.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type IntegrationEffect, quitCherryPick } from "../../../git/client/integrate.js"
import { hasStaged } from "../../../git/plumbing/changes.js"
import { isOn } from "../../../git/plumbing/config.js"
import { readHead } from "../../../git/plumbing/refs.js"
import * as Feedback from "../../../process/Feedback.js"
import { isNothingToCommit } from "../../../process/ProcessError.js"
import { type GitContext, type GitWriter, requireReady, stateFile } from "../../git/context.js"
import { filesOfSequence } from "../../git/footprints.js"
import { blameUnknownRevision, rangeEnds, resolve, resolveQuickly } from "../../git/revisions.js"
import { treeOf } from "../../reader.js"
import { movesLoggedAs } from "../../transaction/ownChanges.js"
import type { Transaction } from "../../transaction/transaction.js"
import type { CherryPickOptions } from "../integrate.js"
import { noticeSkipped } from "../results.js"
import { requireDefaultStrategy } from "../settings.js"
import { pickSteps } from "../todo.js"
import { reportStarted, stagedInTheWay } from "./steps.js"

type Kind = "cherryPick" | "revert"

/** Skips each commit that has become empty, where git would stop. */
export const skippingEmpty = (writer: GitWriter, kind: Kind, run: IntegrationEffect): IntegrationEffect =>
  Effect.catchIf(run, isNothingToCommit, () =>
    Effect.gen(function* () {
      const { client, git } = writer
      yield* noticeSkipped
      if ((yield* client.inProgress)?.kind !== kind) return "completed" as const
      // git skips nothing before a branch's first commit.
      if ((yield* readHead(writer)).id === null) return yield* Effect.as(quitCherryPick(git), "completed" as const)
      return yield* skippingEmpty(writer, kind, client.skip(kind))
    }),
  )

/** On an unborn branch, git records an unrelated id as the sequence's start, and an abort would go there. */
const recordUnbornStart = (tx: Transaction) =>
  Effect.gen(function* () {
    const noted = yield* stateFile(tx, "sequencer/head")
    if (noted === null) return
    const bytes = Buffer.from(`${"0".repeat(noted.length)}\n`)
    yield* tx.apply({ operationFiles: new Map([["sequencer/head", { kind: "file", mode: 0o644, bytes }]]) })
  })

const lookupIn = ({ client }: GitContext) => {
  const range = (revs: ReadonlyArray<string>, limit: number) =>
    Stream.runCollect(client.log({ revs, limit })).pipe(
      Effect.map((found) => [...found].reverse()),
      Effect.catchAll(blameUnknownRevision(client, ...revs.flatMap(rangeEnds))),
    )
  return { range, one: (rev: string) => Effect.flatMap(resolve(client, rev), (id) => range([id], 1)) }
}

/** Starts a cherry-pick or a revert. */
export const startSequence = (tx: Transaction, kind: Kind, revs: ReadonlyArray<string>, options: CherryPickOptions) =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const steps = yield* pickSteps(kind, revs, options.mainline, lookupIn(tx))
    const ids = steps.map(({ commit }) => commit.id)
    const head = kind === "revert" ? yield* resolveQuickly(tx, "HEAD") : (yield* tx.head).id
    const [isStaged, settings] = yield* Effect.all([hasStaged(tx.git), tx.client.listConfig], { concurrency: 2 })
    if (isStaged) return yield* stagedInTheWay()
    yield* requireDefaultStrategy(settings)
    const base = yield* treeOf(tx, head)
    const todo = ids.map((id) => `${kind === "revert" ? "revert" : "pick"} ${id}`).join("\n")
    const files = yield* filesOfSequence(tx, base, todo, options.mainline)
    const footprint = { files, base, ...movesLoggedAs(tx, /^(cherry-pick|revert): /), operation: true }
    const ended = yield* tx.run(footprint, (writer) =>
      Effect.gen(function* () {
        const run = (rest: ReadonlyArray<string>) => skippingEmpty(writer, kind, writer.client[kind](rest, options))
        // On an unborn branch an empty first pick quits the sequence, so it starts again at the next commit.
        for (let next = 0; ; next++) {
          const ended = yield* run(ids.slice(next))
          if (ended === "conflicts" || next + 1 === ids.length || (yield* tx.head).id !== null) return ended
        }
      }),
    )
    if (head === null) yield* recordUnbornStart(tx)
    if (kind === "revert" && isOn(settings, "revert.reference")) {
      yield* Feedback.notice("With revert.reference, git leaves the title for you to write; amend the message.")
    }
    return yield* reportStarted(tx, head, ended)
  })
