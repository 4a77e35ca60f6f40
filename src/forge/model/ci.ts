import * as Schema from "effect/Schema"
import type { Answer } from "../answer.js"
import type { Listing } from "../listing.js"
import { CheckState } from "./checks.js"
import { MaybeText, Text } from "./fields.js"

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
export type CiRun = typeof CiRun.Type

/** A job of a run. */
export const CiJob = Schema.Struct({
  id: Text,
  name: Text,
  state: CheckState,
  startedAt: MaybeText,
  finishedAt: MaybeText,
  url: MaybeText,
})
export type CiJob = typeof CiJob.Type

/** The forge's own CI. */
export interface Ci {
  readonly runs: (options?: { readonly branch?: string | undefined }) => Listing<CiRun>
  readonly jobs: (runId: string) => Listing<CiJob>
  /** The log as the forge keeps it. */
  readonly log: (jobId: string) => Answer<string>
  /** Without `failedOnly`, as much as the platform can: every job, or on GitLab the failed ones, with a notice. */
  readonly rerun: (runId: string, options?: { readonly failedOnly?: boolean | undefined }) => Answer<CiRun>
}
