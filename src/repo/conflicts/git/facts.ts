// What git's state files tell about a stop.
import * as Effect from "effect/Effect"
import { splitMessage } from "../../../diff/text.js"
import { decodeCommitText, readCommit } from "../../../git/plumbing/commitObjects.js"
import { objectStore } from "../../../git/plumbing/objectStore.js"
import { listTips, readRef, shortName } from "../../../git/plumbing/refs.js"
import type { RepoEffect } from "../../common.js"
import { currentBranch, type GitContext, operationInProgress, stateFile } from "../../git/context.js"
import { nameOf, type StopFacts } from "../sides.js"

/** The subject of the commit that a ref such as `REBASE_HEAD` names. */
export const subjectAt = (context: GitContext, ref: string): RepoEffect<string | undefined> =>
  Effect.gen(function* () {
    const id = yield* readRef(context, ref)
    if (id === null) return undefined
    const commit = yield* readCommit(objectStore(context), id)
    return splitMessage(decodeCommitText(commit, commit.message)).subject
  })

const branchAt = ({ git }: GitContext, id: string | null | undefined, branch: string | null) =>
  id == null
    ? Effect.succeed(undefined)
    : Effect.map(listTips(git), ({ branches, remoteBranches }) => {
        const refs = [...branches, ...remoteBranches].map(({ ref, id }) => ({ name: shortName(ref), id }))
        return nameOf(id, refs, branch)
      })

const countCommits = (todo: string | null): number =>
  todo?.match(/^(p|pick|r|reword|e|edit|s|squash|f|fixup|m|merge) /gm)?.length ?? 0

const rebaseFacts = (context: GitContext, branch: string | null) =>
  Effect.gen(function* () {
    const done = yield* stateFile(context, "rebase-merge/done")
    const read = (name: string) => stateFile(context, `${done === null ? "rebase-apply" : "rebase-merge"}/${name}`)
    const step = done === null ? Number(yield* read("next")) : countCommits(done)
    const steps = done === null ? Number(yield* read("last")) : step + countCommits(yield* read("git-rebase-todo"))
    // A restack resets to each branch's parent in turn: a commit, or the label of a branch that it has replayed.
    const [, id, label] = [...(done ?? "").matchAll(/^reset (?:([0-9a-f]{40,64})|(branch-\d+))\b/gm)].at(-1) ?? []
    const other =
      label === undefined
        ? yield* branchAt(context, id ?? (yield* read("onto")), branch)
        : (new RegExp(`^label ${label}\nupdate-ref refs/heads/(.+)`, "m").exec(done ?? "")?.[1] ?? branch ?? undefined)
    const progress = step > 0 && steps >= step ? { step, steps } : undefined
    return { other, progress, subject: yield* subjectAt(context, "REBASE_HEAD") }
  })

export const stopFacts = (context: GitContext): RepoEffect<StopFacts> =>
  Effect.gen(function* () {
    const known = { operation: yield* operationInProgress(context), branch: yield* currentBranch(context) }
    switch (known.operation) {
      case "rebase":
        return { ...known, ...(yield* rebaseFacts(context, known.branch)) }
      case "merge":
        return { ...known, other: yield* branchAt(context, yield* readRef(context, "MERGE_HEAD"), known.branch) }
      case "cherryPick":
        return { ...known, subject: yield* subjectAt(context, "CHERRY_PICK_HEAD") }
      case "revert":
        return { ...known, subject: yield* subjectAt(context, "REVERT_HEAD") }
      default:
        return known
    }
  })
