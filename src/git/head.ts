import * as Effect from "effect/Effect"
import type { Answer, Plumbing } from "./command.js"
import { presentation } from "./log.js"
import { records } from "./records.js"

/** The newest entries of the reflog of a head that has a commit. There are none where reflogs are off. */
export const headLog = (git: Plumbing, limit: number): Answer<ReadonlyArray<{ id: string; message: string }>> =>
  Effect.map(
    git.run({ args: ["log", "--walk-reflogs", ...presentation, `-${limit}`, "--format=%H %gs", "HEAD", "--"] }),
    ({ stdout }) =>
      records(stdout, "\n").map((row) => ({
        id: row.slice(0, row.indexOf(" ")),
        message: row.slice(row.indexOf(" ") + 1),
      })),
  )
