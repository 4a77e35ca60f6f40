/** The mode that a diff gives a missing entry. */
export const ABSENT = "000000"
export const SYMLINK = "120000"
export const SUBMODULE = "160000"

/** Whether an entry is a file, executable or not. */
export const isRegularFile = <A extends { readonly mode: string }>(entry: A | null | undefined): entry is A =>
  entry?.mode.startsWith("100") === true
