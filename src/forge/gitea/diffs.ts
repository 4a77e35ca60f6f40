import * as Diff from "../../diff/Diff.js"

/** The files of a diff. Gitea's own lists of files do not tell a binary one, and a commit's has no renames or counts. */
export const fileStats = (diff: string): ReadonlyArray<Diff.FileStat> =>
  Diff.parse(diff).map(({ patch: _, ...stat }) => stat)
