// git has no command that names the operation in progress, so this reads the files that `git status` reads.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { unusable } from "../scratch.js"
import type { ObjectReads } from "./objects.js"

/** An operation that has stopped halfway. */
export interface InProgress {
  readonly kind: "merge" | "rebase" | "am" | "cherryPick" | "revert" | "bisect"
  /** The branch that a rebase will move when it ends. */
  readonly branch: string | null
}

/** What has stopped halfway in this worktree. */
export interface InProgressReads {
  /** Of several, the one to finish first: a rebase rather than its merge, anything rather than a bisect. */
  readonly inProgress: ProcessEffect<InProgress | null>
}

export const inProgressReads = ({ fs, gitDir }: ClientContext, objects: ObjectReads): InProgressReads => {
  const read = (path: string) => Effect.orElseSucceed(fs.readFileString(join(gitDir, path)), () => null)
  const only = (kind: InProgress["kind"]): InProgress => ({ kind, branch: null })
  const rebase = (dir: string) =>
    Effect.map(
      read(`${dir}/head-name`),
      (name): InProgress => ({
        kind: "rebase",
        branch: /^refs\/heads\/([^\n]+)/.exec(name ?? "")?.[1] ?? null,
      }),
    )

  return {
    inProgress: Effect.gen(function* () {
      const files = new Set(yield* Effect.mapError(fs.readDirectory(gitDir), unusable("git directory", gitDir)))
      const hasRef = (name: string) =>
        files.has("reftable")
          ? Effect.map(objects.objectInfo(name), (info) => info !== null)
          : Effect.succeed(files.has(name))

      if (files.has("rebase-merge")) return yield* rebase("rebase-merge")
      if (files.has("rebase-apply")) {
        return (yield* read("rebase-apply/applying")) === null ? yield* rebase("rebase-apply") : only("am")
      }
      if (files.has("MERGE_HEAD")) return only("merge")
      if (yield* hasRef("CHERRY_PICK_HEAD")) return only("cherryPick")
      if (yield* hasRef("REVERT_HEAD")) return only("revert")
      // A series goes on after its conflicted step was committed by hand.
      const todo = files.has("sequencer") ? yield* read("sequencer/todo") : null
      if (todo !== null) return only(todo.startsWith("revert") ? "revert" : "cherryPick")
      return files.has("BISECT_LOG") ? only("bisect") : null
    }),
  }
}
