import * as Effect from "effect/Effect"
import * as Feedback from "../process/Feedback.js"

const skipped =
  /^(?:warning|error): (?:(could not open directory)|unable to (?:unlink(?: old)?|create file)) '?(.+?)'?: ([^:\n]+)$/m

/** git passes over a file that it may not read or write, and can exit with 0 all the same. */
export const noticeSkipped = ({ stderr }: { readonly stderr: string }): Effect.Effect<void> => {
  const [, reading, path, why] = skipped.exec(stderr) ?? []
  if (path === undefined) return Effect.void
  return Feedback.notice(
    reading === undefined
      ? `git could not update ${JSON.stringify(path)} (${why}); check the status for files that stayed as they were.`
      : `git could not read ${JSON.stringify(path)} (${why}), so its files are left out.`,
  )
}

/** The same for a line of `git grep`, which names a file in a way of its own. */
export const noticeUnsearched = (line: string): Effect.Effect<void> => {
  const [, path, why] = /^error: (?:failed to stat )?'(.+)': ([^:]+)$/.exec(line) ?? []
  return path === undefined
    ? noticeSkipped({ stderr: line })
    : Feedback.notice(`git could not read ${JSON.stringify(path)} (${why}), so it was not searched.`)
}
