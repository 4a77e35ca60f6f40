// Read through git, a conflicted commit has each side's tree and a note beside its files.

/** Globs that leave those out. */
export const WITHOUT_CONFLICT_DATA: ReadonlyArray<string> = ["!/.jjconflict-*", "!/JJ-CONFLICT-README"]

/** Whether a path is one of them. */
export const isConflictData = (path: string): boolean => /^(\.jjconflict-|JJ-CONFLICT-README$)/.test(path)
