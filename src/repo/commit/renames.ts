import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { listed } from "../messages.js"

interface Changed {
  readonly path: string
  readonly oldPath: string | null
}

/** The old names that a commit also needs to hold whole renames. An old name alone is a deletion, with a notice. */
export const oldNames = (
  renames: ReadonlyArray<Changed>,
  isNamed: (path: string) => boolean,
): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const left = renames.filter(({ path, oldPath }) => oldPath !== null && isNamed(oldPath) && !isNamed(path))
    if (left.length > 0) {
      yield* Feedback.notice(
        `Only the old name of a rename was given, so ${listed(left.map(({ path }) => path))} stayed uncommitted.`,
      )
    }
    return renames.flatMap(({ path, oldPath }) =>
      oldPath !== null && isNamed(path) && !isNamed(oldPath) ? [oldPath] : [],
    )
  })
