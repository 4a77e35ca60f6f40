import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Files } from "../../files/Files.js"
import type { Jj, Layout } from "../../jj/Jj.js"
import type { History } from "../../jj/log.js"
import { commitId } from "../../jj/quote.js"
import type { ProcessError } from "../../process/ProcessError.js"
import type { RepoEffect } from "../common.js"

/** The part of jj's client that changes nothing, beyond a snapshot. */
export interface JjReads extends History, Pick<Jj, "root" | "layout" | "version" | "status"> {
  readonly files: Omit<Jj["files"], "track">
  readonly bookmarks: Pick<Jj["bookmarks"], "list">
  readonly tags: Pick<Jj["tags"], "list">
  readonly git: Pick<Jj["git"], "remotes">
  readonly workspaces: Pick<Jj["workspaces"], "list">
  readonly sparse: Pick<Jj["sparse"], "list">
  readonly config: Pick<Jj["config"], "get">
  readonly operations: Omit<Jj["operations"], "restore" | "revert">
  readonly readOnly: JjReads
  readonly at: (dir: string) => Effect.Effect<JjReads>
}

/** A workspace and the directories behind it. */
export interface Workspace {
  readonly jj: JjReads
  /** For the queries that follow one that has already snapshotted the working copy. */
  readonly view: JjReads
  readonly layout: Layout
  readonly fs: Files
}

/** A workspace with the client that can change it. */
export interface WritableWorkspace extends Workspace {
  readonly jj: Jj
}

/** The only files and directories that a sparse workspace has on disk. */
export const sparsePatterns = ({ view }: Workspace): Effect.Effect<ReadonlyArray<string> | undefined, ProcessError> =>
  Effect.map(view.sparse.list, (patterns) => (patterns.includes(".") ? undefined : patterns))

/** A file's bytes in a commit, with markers if it is conflicted there. */
export const contentAt = ({ view }: Workspace, id: string, path: string): RepoEffect<Buffer> =>
  Effect.map(Stream.runCollect(view.files.show(path, { revision: commitId(id) })), (chunks) =>
    Buffer.concat([...chunks]),
  )
