// A restack is one git rebase of several branches, so plain git can continue and abort it too.
import * as Effect from "effect/Effect"
import { rebaseByTodo } from "../../../git/integrate.js"
import { replayTodo } from "../../../git/stack.js"
import type { Answer } from "../../common.js"
import { type Context, position } from "../../git/context.js"
import { explained, unknownRevision } from "../../git/errors.js"
import { requireReady } from "../../git/recover.js"
import { requireRoomToRestack } from "../../integrate/git/ignored.js"
import { runRebase } from "../../integrate/git/rebase.js"
import { report } from "../../integrate/git/steps.js"
import { quoted } from "../../messages.js"
import { repoError } from "../../RepoError.js"
import { saveDifferences, saveRefs } from "../../undo/recording.js"
import { fixedBases, type Plan, planRestack, wouldConflict } from "../plan.js"
import type { Restacked, RestackOptions } from "../stack.js"
import { gitSource } from "./source.js"

const requireFree = ({ client }: Context, { moves }: Plan): Answer<void> =>
  Effect.gen(function* () {
    for (const { path, branch } of yield* client.worktrees) {
      if (path === client.root || !moves.some(({ member }) => member.name === branch)) continue
      const message = `The branch ${quoted(branch ?? "")} is checked out at ${path}; check out something else there first.`
      return yield* repoError("InUse", message)
    }
  })

export const restack = (context: Context, options: RestackOptions): Answer<Restacked> =>
  Effect.gen(function* () {
    const { client, git } = context
    yield* requireReady(context)
    const [source, { branch, head }] = yield* Effect.all([gitSource(context, options), position(context)])
    if (head === null) return yield* unknownRevision("HEAD")
    const plan = yield* planRestack(source, options)
    const { moves, merged } = plan
    const [start] = fixedBases(plan)
    if (start === undefined) return { ...(yield* report(context, head, "upToDate")), merged }

    yield* requireFree(context, plan)
    const tips = moves.map(({ member }) => member.id)
    yield* requireRoomToRestack(context, head, fixedBases(plan), tips)
    // The working copy passes through every base and every branch on its way back to the head.
    yield* Effect.forEach([...fixedBases(plan), ...tips], (id) => saveDifferences(context, head, id))
    yield* saveRefs(moves.map(({ member }) => `refs/heads/${member.name}`))
    for (const { name, id } of moves.map(({ member }) => member).filter(({ local }) => !local)) {
      yield* client.createBranch(name, { rev: id })
      yield* client.setUpstream(name, `${source.remote}/${name}`)
    }
    const replays = moves.map(({ member, onto }) => ({
      branch: member.name,
      onto: typeof onto === "string" ? onto : moves.indexOf(onto),
      commits: member.own.filter(({ isMerge }) => !isMerge).map(({ id }) => id),
    }))
    const run = rebaseByTodo(git, start, replayTodo(replays, { branch, id: head }))
    const onConflicts = options.refuseConflicts
      ? Effect.flatMap(client.unmerged, (conflicts) => wouldConflict(conflicts.map(({ path }) => path)))
      : Effect.void
    const others = moves.map(({ member }) => member).filter(({ name }) => name !== branch)
    return { ...(yield* runRebase(context, { head, onto: start, others }, run, onConflicts)), merged }
  }).pipe(explained)
