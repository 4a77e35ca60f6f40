// What a batch did, step by step.
import type { Batched } from "../../operations/repo/batch.js"
import { count, joined } from "../text.js"

const heading = ({ outcome, dryRun, steps, skipped }: Batched): string => {
  const verb = dryRun ? "A dry run of" : "Ran"
  if (outcome === "completed")
    return `${verb} ${count(steps.length, "step")}${dryRun ? ", of which nothing was kept" : " as one write"}:`
  const rest = skipped === 0 ? "" : `; the ${skipped === 1 ? "step" : `${skipped} steps`} after it did not run`
  return `${dryRun ? "In a dry run, of which nothing was kept, step" : "Step"} ${steps.length} stopped on conflicts${rest}:`
}

/** A batch as text. `textOf` gives that of one step's answer, which is not indented, so that a region can be copied. */
export const batchText = (batch: Batched, textOf: (step: Batched["steps"][number]) => string): string =>
  joined(
    "\n",
    heading(batch),
    ...batch.steps.map((step, index) => `${index + 1}. ${textOf(step)}`),
    batch.sameTree !== undefined &&
      batch.steps.length > 1 &&
      `After all steps, the final tree ${batch.sameTree ? "is unchanged" : "has changed"}.`,
  )
