import * as Schema from "effect/Schema"
import { named } from "../../named.js"
import type { ForgeEffect } from "../ForgeEffect.js"
import type { Listing } from "../listing.js"
import { MaybeText, Text } from "./fields.js"

/** The state of a check, a CI run or a job. A failure that is allowed is `skipped`. */
export const CheckState = Schema.Literal("passing", "failing", "pending", "skipped", "cancelled")
export type CheckState = typeof CheckState.Type

/** One check of a commit. `jobId` is set when it is a job of the forge's own CI, whose log can be read. */
export const Check = Schema.Struct({
  name: Text,
  state: CheckState,
  description: MaybeText,
  url: MaybeText,
  jobId: MaybeText,
})
export interface Check extends Schema.Schema.Type<typeof Check> {}

/**
 * Every check of a pull request's head commit. With no checks the state is never `passing`: it is `pending` in a
 * project that checks its pull requests, and otherwise `none`.
 */
export const Checks = Schema.Struct({
  head: MaybeText,
  state: Schema.Literal("passing", "failing", "pending", "none"),
  checks: Schema.Array(named<Check>(Check)),
})
export interface Checks extends Schema.Schema.Type<typeof Checks> {}

/** A workflow run or a pipeline. */
export const CiRun = Schema.Struct({
  id: Text,
  name: MaybeText,
  state: CheckState,
  branch: MaybeText,
  head: Text,
  event: MaybeText,
  createdAt: MaybeText,
  url: MaybeText,
})
export interface CiRun extends Schema.Schema.Type<typeof CiRun> {}

/** A job of a run. */
export const CiJob = Schema.Struct({
  id: Text,
  name: Text,
  state: CheckState,
  startedAt: MaybeText,
  finishedAt: MaybeText,
  url: MaybeText,
})
export interface CiJob extends Schema.Schema.Type<typeof CiJob> {}

/** The forge's own CI. */
export interface Ci {
  /** Workflow runs or pipelines, newest first. */
  readonly runs: (options?: { readonly branch?: string | undefined }) => Listing<CiRun>
  /** The jobs of a run. */
  readonly jobs: (runId: string) => Listing<CiJob>
  /** The log as the forge keeps it. */
  readonly log: (jobId: string) => ForgeEffect<string>
  /** Reruns every job, or with `failedOnly` those that failed. Once a job has passed, GitLab can do only the latter. */
  readonly rerun: (runId: string, options?: { readonly failedOnly?: boolean | undefined }) => ForgeEffect<CiRun>
}
