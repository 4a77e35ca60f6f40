import * as Effect from "effect/Effect"
import type { ProcessError } from "../process/ProcessError.js"
import type { Plumbing } from "./command.js"
import { argv, type Done, write } from "./write.js"

/** The head commit and its parents. */
export interface Head {
  readonly id: string
  readonly parents: ReadonlyArray<string>
}

/** Null before the first commit. */
export const readHead = (git: Plumbing): Effect.Effect<Head | null, ProcessError> =>
  Effect.map(
    git.run({ args: ["rev-list", "--parents", "--max-count=1", "--ignore-missing", "HEAD", "--"] }),
    ({ stdout }) => {
      const [id, ...parents] = stdout.match(/\w+/g) ?? []
      return id === undefined ? null : { id, parents }
    },
  )

/** Moves the head, with its branch, if it is still at `from`. The index and the files stay. */
export const moveHead = (git: Plumbing, { from, to }: { readonly from: string; readonly to: string }): Done =>
  write(git, argv("update-ref", "HEAD", to, from))
