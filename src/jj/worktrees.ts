import { isAbsolute } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { canonicalCase, withSlashes } from "../files/paths.js"
import { filePath } from "../git/arguments.js"
import type { ProcessEffect } from "../git/command.js"
import { positional } from "../process/arguments.js"
import { type Commands, option, revsets } from "./command.js"
import { rows, string, text } from "./template.js"

/** A workspace and its working-copy commit. */
export interface Workspace {
  readonly name: string
  /** Null when its directory is gone, or when an older jj did not record it. */
  readonly root: string | null
  readonly id: string
  /** Whether it has this client's working-copy commit. */
  readonly current: boolean
}

/** The working copies of one repository. */
export interface Workspaces {
  readonly list: ProcessEffect<ReadonlyArray<Workspace>>
  /** Starts a working copy at `path`, on top of `revision` (default: beside `@`). */
  readonly add: (
    path: string,
    options?: { readonly name?: string | undefined; readonly revision?: string | undefined },
  ) => ProcessEffect<void>
  /** Leaves the workspace's files on the disk. */
  readonly forget: (name: string) => ProcessEffect<void>
  /** Catches up after another workspace has rewritten this one's commit. */
  readonly updateStale: ProcessEffect<void>
}

/** Which directories of the working copy are on the disk. */
export interface Sparse {
  readonly list: ProcessEffect<ReadonlyArray<string>>
  readonly set: (paths: ReadonlyArray<string>) => ProcessEffect<void>
  /** Brings every file back. */
  readonly reset: ProcessEffect<void>
}

const workspaceRows = rows(
  "workspace list",
  Schema.Struct({ name: Schema.String, id: Schema.String, current: Schema.Boolean }),
  {
    name: string("self.name()"),
    id: text("self.target().commit_id()"),
    current: "self.target().current_working_copy()",
  },
)

// The root follows the line of JSON, because jj prints an error in its place when it cannot find the directory.
const LIST = ["workspace", "list", `${workspaceRows.flag} ++ self.root() ++ "\\0"`]

const parseWorkspace = (record: string): ProcessEffect<ReadonlyArray<Workspace>> => {
  const [line = "", ...rest] = record.split("\n")
  const root = rest.join("\n")
  return Effect.map(workspaceRows.parse([line]), (found) =>
    found.map((workspace) => ({ ...workspace, root: isAbsolute(root) ? canonicalCase(root) : null })),
  )
}

export const workspaces = (jj: Commands): Workspaces => ({
  list: jj.query(LIST).pipe(
    Effect.flatMap(({ stdout }) => Effect.forEach(stdout.split("\0"), parseWorkspace)),
    Effect.map((found) => found.flat()),
  ),
  add: (path, { name, revision } = {}) =>
    jj.write("workspace", "add", option("--name", name), revsets("-r", revision), positional("path", path)),
  forget: (name) => jj.write("workspace", "forget", positional("workspace name", name)),
  updateStale: jj.write("workspace", "update-stale"),
})

export const sparse = (jj: Commands): Sparse => ({
  list: Effect.map(jj.query(["sparse", "list"]), ({ stdout }) => withSlashes(stdout).match(/.+/g) ?? []),
  set: (paths) =>
    jj.write(
      ["sparse", "set", "--clear"],
      Effect.forEach(paths, (path) => Effect.map(filePath(path), (checked) => `--add=${checked}`)),
    ),
  reset: jj.write("sparse", "reset"),
})
