/** Stacked pull requests: a repository's branches and a forge's pull requests, kept in step. */
export { type MergeOptions, merge, StackMerged } from "./merge.js"
export type { Failure, Options } from "./state.js"
export { type SubmitOptions, Submitted, submit } from "./submit.js"
export { StackView, view } from "./view.js"
