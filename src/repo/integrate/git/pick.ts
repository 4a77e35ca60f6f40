// Cherry-picks and reverts, through git's sequencer, so that plain git can continue or abort them too.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { hasStaged } from "../../../git/changes.js"
import { type Integrated, quit } from "../../../git/integrate.js"
import { mergedFrom } from "../../../git/mergeTree.js"
import { filesChangedBy } from "../../../git/treeChanges.js"
import { isNothingToCommit } from "../../../process/ProcessError.js"
import type { Answer } from "../../common.js"
import { type Context, operation } from "../../git/context.js"
import { orTakeBack, removeHalfWritten, requireUnedited, wasRefused } from "../../git/edits.js"
import { unknownRevision } from "../../git/errors.js"
import { requireReady } from "../../git/recover.js"
import { diagnose, endsOf, resolve } from "../../git/revisions.js"
import { requireRoom } from "../../git/room.js"
import { repoError } from "../../RepoError.js"
import { saveFiles } from "../../undo/recording.js"
import type { Integration, RevertOptions } from "../integrate.js"
import { noticeSkipped, pickSteps, revertStep, type Step } from "../results.js"
import { reportStarted, stateFile } from "./steps.js"

type Kind = "cherryPick" | "revert"

/** Goes past each commit that has no changes left, where git stops. */
export const skippingEmpty = (context: Context, kind: Kind, run: Integrated): Integrated =>
  Effect.catchIf(run, isNothingToCommit, () =>
    Effect.gen(function* () {
      yield* noticeSkipped
      if ((yield* context.client.inProgress)?.kind !== kind) return "completed" as const
      return yield* skippingEmpty(context, kind, context.client.skip(kind))
    }),
  )

const removeUnfinished = (context: Context, kind: Kind, steps: ReadonlyArray<Step>) =>
  Effect.gen(function* () {
    const [, next = ""] = /^\w+ (\w+)/.exec((yield* stateFile(context, "sequencer/todo")) ?? "") ?? []
    const step = steps.find(({ id }) => id.startsWith(next))
    if (step === undefined) return
    const head = yield* resolve(context.client, "HEAD")
    const [base, theirs] = kind === "revert" ? [step.id, step.parent] : [step.parent, step.id]
    if (theirs === null) return
    const result = Effect.map(mergedFrom(context.git, { base, ours: head, theirs }), ({ tree }) => tree)
    yield* removeHalfWritten(context, head, theirs, result)
  })

/** Before the sequence in progress goes on: refuses if an ignored file is in its way, and saves the others. */
export const makeWayForRest = (context: Context): Answer<void> =>
  Effect.gen(function* () {
    const [, ...rest] = ((yield* stateFile(context, "sequencer/todo")) ?? "").matchAll(/^(?:pick|revert) (\w+)/gm)
    if (rest.length === 0) return
    const steps = yield* Effect.forEach(rest, ([, id = ""]) =>
      Effect.all({ id: resolve(context.client, id), parent: context.client.resolveCommit(`${id}^`) }),
    )
    const paths = yield* filesChangedBy(context.git, steps)
    yield* Effect.zipRight(requireRoom(context, paths), saveFiles(paths))
  })

/** Unlike `--abort`, this keeps what another program has staged or committed meanwhile. */
const rewind = (context: Context, kind: Kind, start: string) =>
  Effect.gen(function* () {
    const { client } = context
    const reached = yield* stateFile(context, "sequencer/abort-safety")
    if ((yield* operation(context)) === kind) yield* quit(context.git, kind)
    if (reached !== start && reached === (yield* client.resolveCommit("HEAD")))
      yield* client.reset(start, { mode: "keep" })
  })

const apply = (context: Context, kind: Kind, steps: ReadonlyArray<Step>, run: Integrated) =>
  Effect.gen(function* () {
    const { client, git } = context
    const head = yield* resolve(client, "HEAD")
    if (yield* hasStaged(git)) {
      return yield* repoError("Dirty", "Staged changes would end up in the new commit; commit or stash them first.")
    }
    const paths = yield* filesChangedBy(git, steps)
    yield* Effect.all([requireUnedited(context, paths), requireRoom(context, paths), saveFiles(paths)])
    const ended = yield* orTakeBack(skippingEmpty(context, kind, run), (cause) =>
      Effect.zipRight(
        wasRefused(cause) ? Effect.void : removeUnfinished(context, kind, steps),
        rewind(context, kind, head),
      ),
    )
    return yield* reportStarted(context, head, ended)
  })

/** The commits of a range, oldest first, or the one commit of a revision. */
const commitsOf = ({ client }: Context, rev: string, most: number) =>
  Effect.gen(function* () {
    const ends = endsOf(rev)
    const picked = ends.length > 1 ? { rev, limit: most } : { rev: yield* resolve(client, rev), limit: 1 }
    const found = yield* Effect.catchAll(Stream.runCollect(client.log(picked)), diagnose(client, ...ends))
    return [...found].reverse()
  })

/** Copies commits onto the head. */
export const cherryPick = (context: Context, revs: ReadonlyArray<string>): Answer<Integration> =>
  Effect.gen(function* () {
    yield* requireReady(context)
    const steps = yield* pickSteps(revs, (rev, most) => commitsOf(context, rev, most))
    return yield* apply(context, "cherryPick", steps, context.client.cherryPick(steps.map(({ id }) => id)))
  })

/** Commits the reverse of a commit. */
export const revert = (context: Context, rev: string, { mainline }: RevertOptions): Answer<Integration> =>
  Effect.gen(function* () {
    yield* requireReady(context)
    const [commit] = yield* commitsOf(context, yield* resolve(context.client, rev), 1)
    if (commit === undefined) return yield* unknownRevision(rev)
    const step = yield* revertStep(commit, mainline)
    return yield* apply(context, "revert", [step], context.client.revert(step.id, { mainline }))
  })
