// The branch as a whole: its commits, and what is uncommitted.
import * as Arr from "effect/Array"
import { statusLetters } from "../../diff/model.js"
import type * as Model from "../../repo/model.js"
import { count, inline, inWords, joined, type Paint } from "../text.js"
import { kindOf, pathOf } from "./diff.js"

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
      moreFiles !== undefined && `and ${moreFiles} more (vcs diff-stat --from ${id}~ --to ${id})`,
    ) || "no changes",
  )

/** The branch, and any operation in progress. */
export const branchLine = ({ branch, operation }: Pick<Model.BranchState, "branch" | "operation">, paint: Paint) =>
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

/** What a clean working copy is told. */
export const CLEAN = "Nothing is uncommitted; the working copy is clean."

const uncommittedText = ({ uncommitted, moreUncommitted }: Model.BranchState, paint: Paint): string =>
  uncommitted.length === 0
    ? CLEAN
    : joined(
        "\n  ",
        "Uncommitted:",
        ...Object.values(Arr.groupBy(uncommitted, ({ kind }) => kind)).map(
          (files) => `${kindOf(files[0].kind, paint)}: ${files.map(nameOf).join(", ")}`,
        ),
        moreUncommitted > 0 && `and ${moreUncommitted} more (vcs status)`,
      )

/** A state as text. Its strings must have been made harmless. */
export const stateText = (state: Model.BranchState, paint: Paint): string =>
  `${commitsText(state, paint)}\n${uncommittedText(state, paint)}`
