import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"
import { quoted } from "../messages.js"
import { locate, type Position } from "./position.js"
import type { Workspace } from "./workspace.js"

/** Each workspace whose directory is known, the main one first, and where it stood when jj last ran in it. */
export const workspaces = (workspace: Workspace) =>
  Effect.gen(function* () {
    const main = dirname(dirname(workspace.layout.repoDir))
    const found: Array<{ readonly name: string; readonly path: string; readonly position: Position }> = []
    for (const { name, root, current } of yield* workspace.jj.workspaces.list) {
      const path = root ?? (current ? workspace.jj.root : name === "default" ? main : null)
      const view = path === null ? null : (yield* workspace.jj.at(path)).readOnly
      // The directory may have been deleted, and may hold something else by now.
      const layout = view === null ? null : yield* Effect.orElseSucceed(view.layout, () => null)
      if (view === null || view.root !== path || layout?.repoDir !== workspace.layout.repoDir) {
        yield* Feedback.notice(`The workspace ${quoted(name)} is left out, since jj cannot find it on the disk.`)
        continue
      }
      found.push({ name, path, position: yield* locate({ ...workspace, jj: view, view }) })
    }
    return found.sort((a, b) => Number(b.path === main) - Number(a.path === main))
  })
