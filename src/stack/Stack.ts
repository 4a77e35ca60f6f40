/** Stacked pull requests: a repository's branches and a forge's pull requests, kept in step. */
export { BlockedBranch, MergedBranch, type MergeOptions, merge, StackMerged } from "./merge.js"
export type { Failure, Options } from "./state.js"
export { type SubmitOptions, Submitted, submit } from "./submit.js"
export { PullState, StackView, ViewedBranch, view } from "./view.js"
