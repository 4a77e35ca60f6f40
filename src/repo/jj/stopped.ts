// The commits of an operation that stops on conflicts, as revsets.
import { changeId, commitId, union } from "../../jj/quote.js"
import { localSide, orRoot } from "./revisions.js"
import type { Stopped, StoppedStack } from "./savedPosition.js"

/** An operation that is under way, wherever it stops next. */
export type Pending = Omit<Stopped, "at">

// A fetch can bring back the old version of a rebased change, but not on top of `onto`.
export const tipOf = ({ tip, onto }: Pending): string => `(${changeId(tip)} & ${commitId(onto)}::)`

/** The new commits. A rebase that keeps merges can leave some of the old head's among them. */
export const madeBy = (plan: Pending, oldHead: string | null): string =>
  plan.operation === "merge" ? tipOf(plan) : `((${commitId(plan.onto)} | ${orRoot(oldHead)})..${tipOf(plan)})`

/** What a restack puts its branches on. */
export const bases = ({ onto }: StoppedStack): string => union(onto.map(commitId))

/** The new commits of a restack. */
export const restacked = (stack: StoppedStack): string =>
  `(${bases(stack)}..${union(stack.branches.map(({ name }) => localSide(name)))})`
