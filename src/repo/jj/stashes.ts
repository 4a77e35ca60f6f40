// Finds the stashes of a jj repository.
import * as Effect from "effect/Effect"
import { quote } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import type { Workspace } from "./workspace.js"

// The two commits of a stash are known by their descriptions.
export const BASE = "vcs stash base "
export const ENTRY = "vcs stash: "

const described = (start: string): string => `description(glob:${quote(`${start}*`)})`

/** The revset of the lower commits whose description starts so. */
export const bases = (start: string): string => `(root()+ & ${described(start)})`

/** The revset of every stash. */
const stashEntries = `${bases(BASE)}+ & ${described(ENTRY)}`

/** Newest first. */
export const stashes = ({
  view,
}: Pick<Workspace, "view">): RepoEffect<ReadonlyArray<{ readonly id: string; readonly message: string }>> =>
  Effect.map(view.commits({ revset: stashEntries }), (commits) =>
    commits.map(({ id, description }) => ({ id, message: description.slice(ENTRY.length).trimEnd() })),
  )
