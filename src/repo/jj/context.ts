import type { FileSystem } from "@effect/platform/FileSystem"
import type { Jj, Layout } from "../../jj/Jj.js"
import type { Answer } from "../common.js"
import type { Context as GitContext } from "../git/context.js"

/** A workspace and the directories behind it. */
export interface Workspace {
  readonly jj: Jj
  /** For the queries that follow one that has already snapshotted the working copy. */
  readonly view: Jj
  readonly layout: Layout
  readonly fs: FileSystem
}

/** What the backend's operations work with. */
export interface Context extends Workspace {
  /** The git repository behind jj, opened at its first use. Only ever ask it about commit ids. */
  readonly store: Answer<GitContext>
}
