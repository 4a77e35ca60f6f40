// jj records each commit's predecessors. Only the operation log tells of a commit that was dropped.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../../jj/Jj.js"
import { atOperation } from "../../../jj/quote.js"
import { undoneTo } from "../../../jj/transaction.js"
import { knownOf, localSide } from "../../jj/revisions.js"
import { isRewriteNote } from "../../jj/transaction/transaction.js"
import type { Workspace } from "../../jj/workspace.js"
import type { Lineage } from "../discarded.js"

const MOST_OPERATIONS = 1000
const MOST_REWRITES = 30

const isRewrite = ({ description, transaction }: Operation): boolean =>
  description.startsWith("abandon commit ") ||
  (transaction === null ? description.startsWith("rebase ") : isRewriteNote(transaction.note))

/** The operations before and after each rewrite that is not undone. A transaction is one rewrite. */
const rewritesIn = (log: Iterable<Operation>) => {
  const spans = new Map<string, { readonly before: string; readonly after: string; readonly rewrites: boolean }>()
  let skipTo: string | undefined
  for (const operation of log) {
    if (skipTo !== undefined && operation.id !== skipTo) continue
    skipTo = undoneTo(operation)
    const [before] = operation.parents
    if (skipTo !== undefined || before === undefined) continue
    const key = operation.transaction?.id ?? operation.id
    const later = spans.get(key)
    spans.set(key, { before, after: later?.after ?? operation.id, rewrites: later?.rewrites || isRewrite(operation) })
  }
  return [...spans.values()].filter(({ rewrites }) => rewrites).slice(0, MOST_REWRITES)
}

/** How a branch was rewritten, on jj. */
export const jjLineage = ({ view }: Workspace, branch: string): Lineage => {
  const tipAt = (operation: string) =>
    Effect.map(view.commits({ revset: atOperation(operation, localSide(branch)), limit: 1 }), ([tip]) => tip?.id)
  return {
    rewrites: Stream.runCollect(view.operations.log({ limit: MOST_OPERATIONS })).pipe(
      Effect.map(rewritesIn),
      Stream.fromIterableEffect,
      Stream.mapEffect(({ before, after }) => Effect.all({ from: tipAt(before), to: tipAt(after) })),
      Stream.mapConcat(({ from, to }) => (from === undefined || to === undefined || from === to ? [] : [{ from, to }])),
    ),
    // jj does not know the commits that git has fetched behind its back, such as the remote's latest.
    superseded: (_, tip, kept) => {
      const newer = `(${knownOf([tip])} | trunk())..${knownOf(kept)}`
      return Effect.map(view.evolog(newer), (versions) => new Set(versions.map(({ id }) => id)))
    },
  }
}
