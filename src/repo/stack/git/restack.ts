// A restack is one git rebase of several branches, so plain git can continue and abort it too.
import * as Effect from "effect/Effect"
import { rebaseByTodo } from "../../../git/integrate.js"
import { replayTodo } from "../../../git/stack.js"
import type { Answer } from "../../common.js"
import { position, requireReady } from "../../git/context.js"
import { unknownRevision } from "../../git/errors.js"
import { runRebase } from "../../integrate/git/rebase.js"
import { report } from "../../integrate/git/steps.js"
import type { Transaction } from "../../transaction/transaction.js"
import { fixedBases, planRestack, wouldConflict } from "../plan.js"
import type { Restacked, RestackOptions } from "../stack.js"
import { gitSource } from "./source.js"

export const restack = (tx: Transaction, options: RestackOptions): Answer<Restacked> =>
  Effect.gen(function* () {
    yield* requireReady(tx)
    const [source, { branch, head }] = yield* Effect.all([gitSource(tx, options), position(tx)])
    if (head === null) return yield* unknownRevision("HEAD")
    const plan = yield* planRestack(source, options)
    const { moves, merged } = plan
    const [start] = fixedBases(plan)
    if (start === undefined) return { ...(yield* report(tx, head, "upToDate")), merged }

    for (const { name, id } of moves.map(({ member }) => member).filter(({ local }) => !local)) {
      yield* tx.run({ newRefs: [`refs/heads/${name}`], config: [`branch.${name}`] }, ({ client }) =>
        Effect.zipRight(client.createBranch(name, { rev: id }), client.setUpstream(name, `${source.remote}/${name}`)),
      )
    }
    const replays = moves.map(({ member, onto }) => ({
      branch: member.name,
      onto: typeof onto === "string" ? onto : moves.indexOf(onto),
      commits: member.own.filter(({ isMerge }) => !isMerge).map(({ id }) => id),
    }))
    const todo = replayTodo(replays, { branch, id: head })
    const others = moves.map(({ member }) => member).filter(({ name }) => name !== branch)
    const result = yield* runRebase(tx, { head, todo: `reset ${start}\n${todo}`, others }, (writer) =>
      Effect.tap(rebaseByTodo(writer.git, start, todo), (ended) =>
        ended === "conflicts" && options.refuseConflicts
          ? Effect.flatMap(tx.client.unmerged, (conflicts) => wouldConflict(conflicts.map(({ path }) => path)))
          : Effect.void,
      ),
    )
    return { ...result, merged }
  })
