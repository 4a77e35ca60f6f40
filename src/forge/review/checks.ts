import type { Check, Checks } from "../model.js"

/** Sums checks up. A cancelled check has not passed, and only skipped checks are no checks. */
export const summariseChecks = (head: string | null, checks: ReadonlyArray<Check>): Checks => {
  const any = (state: Check["state"]) => checks.some((check) => check.state === state)
  const state =
    any("failing") || any("cancelled") ? "failing" : any("pending") ? "pending" : any("passing") ? "passing" : "none"
  return { head, state, checks }
}

/** A check that the target branch requires, and that nothing has reported. */
export const missingCheck = (name: string): Check => ({
  name,
  state: "pending",
  description: "Required, but not reported yet",
  url: null,
  jobId: null,
})

/** Whether a run or pipeline fails or waits for a reason that none of its visible jobs shows. */
export const isUnexplained = (whole: Check, jobs: ReadonlyArray<Check>): boolean =>
  summariseChecks(null, [...jobs, whole]).state !== summariseChecks(null, jobs).state
