// An undo is planned in full before anything changes. Each plan either refuses, or gives the step that carries it out.
import type { Answer } from "../../common.js"
import { type RepoError, type RepoErrorReason, repoError } from "../../RepoError.js"

export type Step = Answer<void>

/** The refusal of a plan. `what` is a clause, such as "main has moved since". */
export const inTheWay = (what: string, reason: RepoErrorReason = "Dirty"): RepoError =>
  repoError(reason, `Nothing was undone, since ${what}.`)
