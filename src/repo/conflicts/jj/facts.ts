// What the saved position and the commits tell about a stop.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { splitMessage } from "../../../diff/text.js"
import { commitId, union } from "../../../jj/quote.js"
import type { RepoEffect } from "../../common.js"
import type { JjContext } from "../../jj/context.js"
import type { Position } from "../../jj/position.js"
import { madeBy, restacked } from "../../jj/stopped.js"
import { nameOf, type StopFacts } from "../sides.js"

export const stopFacts = ({ view }: JjContext, { operation, branch, saved, status }: Position): RepoEffect<StopFacts> =>
  Effect.gen(function* () {
    const { stopped } = saved
    const { subject } = splitMessage(status.parent?.description ?? "")
    if (operation === null) return { operation, branch }
    if (operation === "cherryPick") return { operation, branch, subject }
    if (operation === "revert") return { operation, branch, subject: /^Revert "(.*)"$/.exec(subject)?.[1] ?? subject }

    const branchesAt = (ids: ReadonlyArray<string>) =>
      Effect.map(Stream.runCollect(view.namedLog({ revset: union(ids.map(commitId)) })), (commits) =>
        [...commits].flatMap(({ id, bookmarks, remoteBookmarks }) =>
          [...bookmarks, ...remoteBookmarks].map((name) => ({ name, id })),
        ),
      )
    if (operation === "merge" || stopped === undefined) {
      const id = stopped?.onto ?? status.workingCopy.parents[1]
      return { operation, branch, other: id && nameOf(id, yield* branchesAt([id]), branch) }
    }
    const revset = stopped.stack === undefined ? madeBy(stopped, saved.head) : restacked(stopped.stack)
    const [refs, made] = yield* Effect.all(
      [branchesAt(stopped.stack?.onto ?? [stopped.onto]), view.commits({ revset, reversed: true })],
      { concurrency: 2 },
    )
    // In a restack, a branch goes onto the one below it.
    const below = (id: string | undefined): string => {
      const commit = made.find((it) => it.id === id)
      if (commit === undefined) return nameOf(id ?? stopped.onto, refs, branch)
      return (
        stopped.stack?.branches.find(({ name }) => commit.bookmarks.includes(name))?.name ?? below(commit.parents[0])
      )
    }
    const other = below(stopped.stack && status.parent?.parents[0])
    const step = made.findIndex(({ changeId }) => changeId === stopped.at) + 1
    return { operation, branch, other, subject, progress: step > 0 ? { step, steps: made.length } : undefined }
  })
