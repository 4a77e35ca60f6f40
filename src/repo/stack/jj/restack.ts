import * as Effect from "effect/Effect"
import { changeId, commitId, union } from "../../../jj/quote.js"
import type { Answer } from "../../common.js"
import { shelterEdits } from "../../integrate/jj/edits.js"
import { noticeEditsAside } from "../../integrate/results.js"
import type { Writer } from "../../jj/context.js"
import { checkRebase } from "../../jj/hooks.js"
import { moved, type Position } from "../../jj/position.js"
import { localSide, orRoot } from "../../jj/revisions.js"
import { isAnchored, requireFree, requireIdentity, requireIdle, requireUntouched } from "../../jj/steps.js"
import { repoError } from "../../RepoError.js"
import { fixedBases, type Move, planRestack, wouldConflict } from "../plan.js"
import type { Restacked, RestackOptions } from "../stack.js"
import { jjSource } from "./source.js"
import { proceedRestack } from "./stopped.js"

/** Earlier moves have rewritten the branch's commits, so they are found by their changes. */
const carryOut = ({ jj }: Writer, { member, onto }: Move, changeOf: ReadonlyMap<string, string>): Answer<void> => {
  const to = typeof onto === "string" ? commitId(onto) : localSide(onto.member.name)
  const { name, own } = member
  if (own.length === 0) return jj.bookmarks.set(name, to, { allowBackwards: true })
  const roots = own.filter(({ parents }) => !own.some(({ id }) => parents.includes(id)))
  const changes = union(roots.map(({ id }) => changeId(changeOf.get(id) ?? "")))
  return jj.rebase({ source: `roots(${changes} & ::${localSide(name)} ~ ::${to})`, onto: to })
}

export const restack = (writer: Writer, from: Position, options: RestackOptions): Answer<Restacked> =>
  Effect.gen(function* () {
    const { jj, view } = writer
    yield* requireIdle(from)
    const source = yield* jjSource(writer, from, options)
    const plan = yield* planRestack(source, options)
    const { merged } = plan
    const [onto] = fixedBases(plan)
    if (onto === undefined) return { outcome: "upToDate", ...moved(from, from), conflicts: [], merged }

    // After `jj edit`, or with a bookmark on it, the working-copy commit is the one to come back to.
    const home = isAnchored(from) ? from.status.workingCopy : from.status.parent
    if (home === null) return yield* repoError("NoBranch", "The working copy is on no commit; check out a branch.")
    yield* Effect.zipRight(requireIdentity(from), checkRebase(writer, from, onto))
    const start = { ...from, pin: { branch: from.branch, head: home.id } }
    let here = from
    for (const { member, onto } of plan.moves) {
      yield* requireFree(writer, member.name)
      // An edit to a file of the stack would come along to a conflicted commit, and end up in its resolution.
      for (const to of isAnchored(from) ? [] : [member.id, ...(typeof onto === "string" ? [onto] : [])]) {
        here = yield* shelterEdits(writer, here, start.pin, { from: orRoot(member.base), to: commitId(to) })
        if (to === onto) yield* requireUntouched(writer, here, member.base, onto)
      }
      if (!member.local && source.remote !== undefined) yield* jj.bookmarks.track(member.name, source.remote)
    }
    const own = union(plan.moves.map(({ member }) => `(${commitId(member.base ?? "")}..${commitId(member.id)})`))
    const [commits, empty] = yield* Effect.all(
      [view.commits({ revset: own }), view.commits({ revset: `${own} & empty()` })],
      { concurrency: 2 },
    )
    const changeOf = new Map(commits.map(({ id, changeId }) => [id, changeId]))
    for (const move of plan.moves) yield* carryOut(writer, move, changeOf)

    const stack = { onto: fixedBases(plan), branches: plan.moves.map(({ member: { name, id } }) => ({ name, id })) }
    const result = yield* proceedRestack(writer, start, {
      operation: "rebase",
      tip: home.changeId,
      onto,
      copied: false,
      keep: empty.map((it) => it.changeId),
      stack,
    })
    const isStopped = result.outcome === "conflicts" && result.branches === undefined
    if (isStopped && options.refuseConflicts) return yield* wouldConflict(result.conflicts.map(({ path }) => path))
    if (isStopped && here !== from) yield* noticeEditsAside
    return { ...result, merged }
  })
