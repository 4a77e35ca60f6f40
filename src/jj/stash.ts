// jj has no stash, so the commits that stand for one are known by their descriptions.
import type { Commit } from "./log.js"
import { quote } from "./quote.js"

const BASE = "vcs stash base "
const ENTRY = "vcs stash: "

const described = (start: string): string => `description(glob:${quote(`${start}*`)})`
const bases = (start: string): string => `(root()+ & ${described(start)})`

/** The commit under a stash, which holds the files that the changes were made to. */
export const stashBase = (key: string): { readonly description: string; readonly revset: string } => ({
  description: BASE + key,
  revset: bases(BASE + key),
})

export const stashDescription = (message: string): string => ENTRY + message

/** The revset of every stash. */
export const stashEntries = `${bases(BASE)}+ & ${described(ENTRY)}`

export const stashEntry = ({ id, description }: Commit): { readonly id: string; readonly message: string } => ({
  id,
  message: description.slice(ENTRY.length).trimEnd(),
})
