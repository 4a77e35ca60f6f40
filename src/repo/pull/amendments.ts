// A commit on the remote with the same author, date and subject as ours need not be the newer one: someone may have
// forced a stale copy over an amendment. Replaying ours on it would not bring back what the amendment took out.
import * as Effect from "effect/Effect"
import { commitsOnlyIn, type Summary } from "../../git/compare.js"
import type { Answer } from "../common.js"
import type { Context } from "../git/context.js"
import { type Described, makeChanges } from "../remotes/changes.js"
import { makeGraph } from "../stack/graph.js"
import type { Rewritten } from "./rewritten.js"

interface Upstream {
  readonly id: string
  readonly head: string
  /** Each record of the commits that the upstream was at, oldest first. */
  readonly logs: ReadonlyArray<ReadonlyArray<string>>
}

/** Those of some pushed commits that replaced an earlier version, and whose version on the remote lacks the difference. */
export const amendmentsUndone = (
  context: Context,
  { id, head, logs }: Upstream,
  commits: ReadonlyArray<Summary>,
): Answer<ReadonlyArray<Summary>> =>
  Effect.gen(function* () {
    const fork = yield* context.client.mergeBase(id, head)
    const tips = new Set([id, head, ...logs.flat()])
    const graph = makeGraph(yield* commitsOnlyIn(context.git, [...tips], fork === null ? [] : [fork]))
    const changes = makeChanges(context)
    const theirs = graph.between([head], id)
    const current = new Set(graph.between([id], head).map(({ signature }) => signature))

    const earlierVersions = (own: Summary) => {
      const holds = (tip: string) => graph.reach(tip).has(own.id)
      const before = logs.flatMap((log) => log.slice(0, Math.max(0, log.findIndex(holds))))
      const gone = [...new Set(before.flatMap((tip) => graph.between([head], tip)))].filter(({ isMerge }) => !isMerge)
      const alike = gone.filter(({ signature }) => signature === own.signature)
      const isReworded = ({ author, authored, signature }: Summary) =>
        author === own.author && authored === own.authored && !current.has(signature)
      return alike.length > 0 ? alike : gone.filter(isReworded)
    }

    const lacks = (version: Described, earlier: Described, own: Described) =>
      Effect.gen(function* () {
        if (version.message === earlier.message && own.message !== earlier.message) return true
        if (yield* changes.isSame(own, version)) return false
        const amendment = yield* changes.amendment(earlier, own)
        if (amendment === null) return yield* changes.isSame(earlier, version)
        return !(yield* Effect.exists([version.id, id], (tip) => changes.holds(tip, amendment)))
      })

    const isUndone = (own: Described) =>
      Effect.gen(function* () {
        for (const earlier of yield* changes.describe(earlierVersions(own))) {
          const versions = yield* changes.describe(theirs.filter(({ signature }) => signature === earlier.signature))
          if (versions.length > 0 && (yield* Effect.every(versions, (it) => lacks(it, earlier, own)))) return true
        }
        return false
      })
    return yield* Effect.filter(yield* changes.describe(commits.filter(({ isMerge }) => !isMerge)), isUndone)
  })

/**
 * Whether replaying an amended commit on the upstream, which has a `version` of it, would lose the amendment in silence.
 * `isSkipped` tells whether git takes it for a patch that is there.
 */
export const losesAmendment = (
  context: Context,
  { commit, original, isExact }: Rewritten,
  upstream: { readonly id: string; readonly version: Summary; readonly isSkipped: boolean },
): Answer<boolean> =>
  Effect.gen(function* () {
    if (isExact) return false
    const changes = makeChanges(context)
    const { id, version, isSkipped } = upstream
    const { clean, tree } = isSkipped ? { clean: true, tree: version.tree } : yield* changes.pick(commit, version)
    if (!clean) return false
    if (tree === version.tree && commit.message !== original.message) {
      if ((yield* changes.describe([version])).some(({ message }) => message === original.message)) return true
    }
    const amendment = yield* changes.amendment(original, commit)
    return amendment !== null && !(yield* changes.treeHolds(tree, amendment)) && !(yield* changes.holds(id, amendment))
  })
