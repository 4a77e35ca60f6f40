// jj calls a file resolved as soon as its markers no longer form a whole region, even if some of them are left.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import type { RepoEffect } from "../../common.js"
import type { Position } from "../../jj/position.js"
import { contentAt, type Workspace } from "../../jj/workspace.js"
import { quoted, repoError } from "../../RepoError.js"
import { leftoverMarkers } from "../regions.js"

export const requireNoLeftovers = (path: string, [line]: ReadonlyArray<number>): RepoEffect<void> =>
  line === undefined
    ? Effect.void
    : repoError("Conflicted", `${quoted(path)} still has a conflict marker on line ${line}; finish editing it first.`)

/** What tells a marker from a line that the parents' files already had. */
const markerOptions = (workspace: Workspace, { status }: Position, path: string): RepoEffect<Conflict.ParseOptions> =>
  Effect.gen(function* () {
    const [ours = Buffer.alloc(0), ...others] = yield* Effect.forEach(status.workingCopy.parents, (id) =>
      // A side may lack the file.
      Effect.catchTag(contentAt(workspace, id, path), "ProcessExit", () => Effect.succeed(Buffer.alloc(0))),
    )
    return others.length === 0
      ? { minMarkerSize: Conflict.regions(Conflict.parse(ours))[0]?.markerSize }
      : { versions: { ours, theirs: Buffer.concat(others.flatMap((other) => [other, Buffer.from("\n")])) } }
  })

/** Refuses while one of these files, which were resolved by editing them, still has a marker. */
export const requireUnmarked = (
  workspace: Workspace,
  position: Position,
  paths: ReadonlyArray<string>,
): RepoEffect<void> =>
  Effect.gen(function* () {
    for (const path of paths) {
      const content = yield* Effect.orElseSucceed(workspace.fs.readFile(join(workspace.jj.root, path)), () => "")
      if (leftoverMarkers(content).length === 0) continue
      const options = yield* markerOptions(workspace, position, path)
      yield* requireNoLeftovers(path, leftoverMarkers(content, options))
    }
  })
