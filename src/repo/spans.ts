// The spans of a repository's methods.
import * as Effect from "effect/Effect"
import { type Call, streamInSpan, subjectIn, withSpans } from "../process/spans.js"
import type { Repo } from "./service.js"

type Portable = Omit<Repo, "git" | "jj">

const subject = subjectIn({
  path: [
    "annotate",
    "conflictRegions",
    "createWorktree",
    "readFile",
    "removeWorktree",
    "resolveConflict",
    "resolveFile",
    "streamFile",
    "worktree",
  ],
  paths: ["ignored"],
  rev: ["checkout", "drop", "mergeBase", "newChild", "reorder", "resolve", "revert", "shortId", "split", "squash"],
  revs: ["cherryPick"],
  source: ["merge", "tryMerge"],
  onto: ["rebase"],
  commits: ["deepen"],
  branch: ["createBranch", "deleteBranch", "moveBranch", "renameBranch"],
  branches: ["forcePushBranches"],
  tag: ["createTag", "deleteTag"],
  names: ["pushTags"],
  remote: ["addRemote", "configuredUrl"],
  id: ["operation", "undo"],
} satisfies Record<string, ReadonlyArray<keyof Repo>>)

/** The same repository, with each method a span. */
export const tracedRepo = (repo: Portable): Portable => {
  const of: Call = { name: "Repo", attributes: { "vcs.backend": repo.backend, "vcs.root": repo.root } }
  // The diff is read after the call that gave it has ended.
  const later = streamInSpan({ ...of, name: "Repo.showCommit.diff" })
  const showCommit: Repo["showCommit"] = (options) =>
    Effect.map(repo.showCommit(options), (shown) => ({ ...shown, diff: later(shown.diff) }))
  return withSpans({ ...repo, showCommit }, of, { subject })
}
