// The branch as a whole: the snapshot, the state after a write, and the overview.

import * as Arr from "effect/Array"
import { statusLetters } from "../../diff/model.js"
import { SnapshotOrOverview, StatusHeading } from "../../operations/repo/status.js"
import type * as Model from "../../repo/model.js"
import { count, inline, inWords, joined, type Paint, shortId } from "../text.js"
import { block, type View } from "../view.js"
import { headLine, tracking } from "./branches.js"
import { kindOf, pathOf } from "./diff.js"
import { hunkText } from "./history.js"
import { conflictsText } from "./integrate.js"

const nameOf = ({ path, oldPath }: Pick<Model.CommittedFile, "path" | "oldPath">): string =>
  inline(pathOf({ path, oldPath: oldPath ?? null }))

const fileText = (file: Model.CommittedFile, paint: Paint): string =>
  joined(
    " ",
    paint("dim", statusLetters[file.kind]),
    nameOf(file),
    file.additions === null && "binary",
    !!file.additions && paint("green", `+${file.additions}`),
    !!file.deletions && paint("red", `-${file.deletions}`),
  )

const commitText = ({ id, subject, files, moreFiles, merge, conflicted }: Model.BranchCommit, paint: Paint): string =>
  joined(
    "\n    ",
    `  ${joined(" ", paint("yellow", id), inline(subject), merge && "(merge)", conflicted && paint("red", "(conflicted)"))}`,
    joined(
      ", ",
      ...files.map((file) => fileText(file, paint)),
      moreFiles !== undefined && `and ${moreFiles} more (vcs show ${id} --stat)`,
    ) || "no changes",
  )

/** The branch, and any operation in progress. */
const branchLine = ({ branch, operation }: Pick<Model.BranchState, "branch" | "operation">, paint: Paint) =>
  joined(
    ", ",
    branch === null ? "Detached" : `On ${paint("bold", inline(branch))}`,
    operation && paint("magenta", `${inWords(operation)} in progress`),
  )

const commitsText = (state: Model.BranchState, paint: Paint): string => {
  const { base, commits, moreCommits } = state
  const total = commits.length + (moreCommits ?? 0)
  const which =
    moreCommits === null ? `the latest ${count(total, "commit")}` : total === 0 ? "no commits" : count(total, "commit")
  return joined(
    "\n",
    `${branchLine(state, paint)}, ${joined(" above ", which, base && inline(base))}${total > 1 ? ", newest first:" : total > 0 ? ":" : "."}`,
    ...commits.map((commit) => commitText(commit, paint)),
    !!moreCommits && `  and ${moreCommits} more (vcs log ${inline(base ?? "")}..HEAD)`,
  )
}

const CLEAN = "Nothing is uncommitted; the working copy is clean."

const stashedText = ({ autostash }: Model.Position): string | false =>
  autostash !== undefined &&
  `Uncommitted edits wait in the stash (${shortId(autostash)}) until this is continued or aborted.`

const filesText = ({ uncommitted, moreUncommitted }: Model.BranchState, paint: Paint): string | false =>
  uncommitted.length > 0 &&
  joined(
    "\n  ",
    "Uncommitted:",
    ...Object.values(Arr.groupBy(uncommitted, ({ kind }) => kind)).map(
      (files) => `${kindOf(files[0].kind, paint)}: ${files.map(nameOf).join(", ")}`,
    ),
    moreUncommitted > 0 && `and ${moreUncommitted} more (vcs status)`,
  )

const uncommittedText = (state: Model.BranchState, paint: Paint): string =>
  joined("\n", filesText(state, paint), stashedText(state)) || CLEAN

/** A state as text. Its strings must have been made harmless. */
export const stateText = (state: Model.BranchState, paint: Paint): string =>
  `${commitsText(state, paint)}\n${uncommittedText(state, paint)}`

const snapshotLine = (snapshot: Model.Snapshot, paint: Paint): string =>
  joined(
    "  ",
    headLine(snapshot, paint),
    tracking(snapshot),
    snapshot.changeCount > 0
      ? paint("yellow", count(snapshot.changeCount, "change"))
      : !snapshot.conflicted && snapshot.autostash === undefined && "clean",
    snapshot.autostash !== undefined && paint("yellow", "edits wait in the stash"),
    snapshot.operation && paint("magenta", `${inWords(snapshot.operation)} in progress`),
    snapshot.conflicted && paint("red", "conflicted"),
    snapshot.conflictedDescendant && paint("red", "a descendant is conflicted"),
    snapshot.changeId && paint("magenta", `@ ${snapshot.changeId.slice(0, 8)}`),
    snapshot.description?.split("\n", 1)[0],
    paint("dim", snapshot.backend),
  )

const omittedText = ({ path, hunks }: Model.OmittedHunks): string =>
  `${inline(path)} (${hunks === null ? "too large" : count(hunks, "hunk")})`

const overviewText = (overview: Model.Overview, paint: Paint): string => {
  const { base, behindBase, upstream, ahead, behind, branches, moreBranches, hunks, omitted, conflicts } = overview
  const distance = ahead === null ? "is gone" : `has ${behind} to pull, and ${ahead} to push`
  return joined(
    "\n",
    commitsText(overview, paint),
    base !== null && (behindBase ? `${count(behindBase, "commit")} behind ${base}.` : `Up to date with ${base}.`),
    upstream !== null && `Upstream ${upstream} ${distance}.`,
    overview.conflictedDescendant && paint("red", "A descendant is conflicted."),
    branches.length > 0 &&
      `Other branches: ${joined(", ", ...branches, moreBranches > 0 && `and ${moreBranches} more (vcs branch list)`)}`,
    uncommittedText(overview, paint),
    hunks.length > 0 && "Hunks (--hunk ID takes one, and ID:2-4 its numbered lines):",
    ...hunks.map((hunk) => hunkText(hunk, paint)),
    omitted.length > 0 && `Not shown (vcs hunks PATH): ${omitted.map(omittedText).join(", ")}`,
    conflictsText(conflicts, paint),
  )
}

export const stateViews: ReadonlyArray<View> = [
  block(SnapshotOrOverview, (value, paint) =>
    "hunks" in value ? overviewText(value, paint) : snapshotLine(value, paint),
  ),
  block(StatusHeading, (heading, paint) =>
    joined(" ", `${branchLine(heading, paint)}.`, heading.clean && CLEAN, stashedText(heading)),
  ),
]
