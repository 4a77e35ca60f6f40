// Sorts out jj's operations: whose they are, and which only recorded what another program had done.

import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Operation } from "../../jj/Jj.js"
import type { RepoEffect } from "../common.js"
import type { Workspace } from "./workspace.js"

/** This workspace's name in the operation log. */
export const workspaceName = ({ view }: Workspace): RepoEffect<string | null> =>
  Effect.map(
    view.workspaces.list,
    (all) => (all.find(({ root }) => root === view.root) ?? all.find(({ current }) => current))?.name ?? null,
  )

/** Whether it only recorded the files on disk, or what git had done. */
export const isPassive = ({ snapshot, description }: Operation): boolean =>
  snapshot || description.startsWith("import git ")

/** Whether an id is that of the state before any other, which has no commit and no workspace. */
export const isRootOperation = (id: string): boolean => /^0+$/.test(id)

/** Whether it made or removed a workspace. */
export const changesWorkspaces = ({ description }: Operation): boolean =>
  /^(add|forget) workspace|^create initial working-copy/.test(description)

/** The operations after one, newest first. Null if the log no longer has that one. */
export const operationsSince = ({ view }: Workspace, id: string): RepoEffect<ReadonlyArray<Operation> | null> =>
  Effect.map(Stream.runCollect(Stream.takeUntil(view.operations.log(), (it) => it.id === id)), (found) => {
    const all = [...found]
    return all.pop()?.id === id ? all : null
  })

/** Those of the newest operations that had run once the one with this id had. */
export const upTo = (operations: ReadonlyArray<Operation>, id: string): ReadonlyArray<Operation> => {
  const at = operations.findIndex((it) => it.id === id)
  return at === -1 ? [] : operations.slice(at)
}

/** Those of some operations with which a command in this workspace changed the repository. */
export const commandsIn = (operations: ReadonlyArray<Operation>, workspace: string | null): ReadonlyArray<Operation> =>
  operations.filter((it) => it.workspace === workspace && !isPassive(it) && !changesWorkspaces(it))
