// What commits and rewrites come to.
import { Applied } from "../../operations/repo/patch.js"
import * as Model from "../../repo/model.js"
import { count, indent, inline, joined, type Paint, shortId, table } from "../text.js"
import { answerOf, block, type View } from "../view.js"
import { headLine, movedLine } from "./branches.js"

const rewrite = (verb: string, { rewritten, branches, sameTree, ...moved }: Model.Rewrite, paint: Paint): string => {
  const commits = new Set(rewritten.map(({ from }) => from)).size
  if (commits === 0) return "No commit changed."
  const others = branches.filter(({ name }) => name !== moved.branch).map(({ name }) => inline(name))
  return joined(
    "\n",
    `${verb}. Rewrote ${count(commits, "commit")}.  ${movedLine(moved, paint)}`,
    others.length > 0 && `Also moved: ${others.join(", ")}`,
    sameTree ? "The final tree is unchanged." : "The final tree has changed.",
  )
}

/** The changed lines are numbered, since `ID:2-4` picks among them. */
export const hunkText = ({ id, path, patch }: Model.Hunk, paint: Paint): string => {
  let number = 0
  const lines = patch
    .replace(/\n$/, "")
    .split("\n")
    .map((line) =>
      /^[-+]/.test(line)
        ? `${String(++number).padStart(4)} ${paint(line[0] === "+" ? "green" : "red", line)}`
        : `     ${line}`,
    )
  return [`${paint("yellow", id)}  ${paint("bold", inline(path))}`, ...lines].join("\n")
}

const rewriteVerbs = {
  repo_amend: "Amended",
  repo_squash: "Squashed",
  repo_split: "Split",
  repo_reorder: "Reordered",
  repo_drop: "Dropped",
}

export const historyViews: ReadonlyArray<View> = [
  block(Model.Hunk, hunkText),
  block(Model.Absorbed, ({ absorbed, left, ...result }, paint) => {
    const rows = [
      ...absorbed.map(({ hunk, path, into, subject }) => [
        hunk,
        path,
        `into ${paint("yellow", shortId(into))} ${subject}`,
      ]),
      ...left.map(({ hunk, path, reason }) => [hunk, path, `stays: ${reason}`]),
    ]
    return joined("\n", rewrite("Absorbed", result, paint), indent(table(rows)))
  }),
  ...Object.entries(rewriteVerbs).map(([operation, verb]) =>
    answerOf(operation, Model.Rewrite, (result, paint) => rewrite(verb, result, paint)),
  ),
  block(Model.Restored, ({ paths, removed = [] }) => {
    const gone = new Set(removed)
    const list = (verb: string, files: ReadonlyArray<string>) =>
      joined("\n", `${verb} ${count(files.length, "file")}.`, indent(files.map(inline).join("\n")))
    const kept = paths.filter((path) => !gone.has(path))
    return joined(
      "\n",
      (kept.length > 0 || gone.size === 0) && list("Restored", kept),
      gone.size > 0 && list("Removed", removed),
    )
  }),
  block(Applied, ({ paths, dryRun }) =>
    joined(
      "\n",
      `${dryRun ? "The patch fits" : "Patched"} ${count(paths.length, "file")}.`,
      indent(paths.map(inline).join("\n")),
    ),
  ),
  block(Model.Committed, ({ id, branch, paths }, paint) =>
    joined("  ", headLine({ branch, head: id }, paint), `committed ${count(paths.length, "file")}`),
  ),
]
