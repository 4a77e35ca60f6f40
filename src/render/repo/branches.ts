// Branches, tags and worktrees, here and on a remote.
import { Described, Parsed } from "../../operations/repo/revisions.js"
import * as Model from "../../repo/model.js"
import { day, indent, inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { answerOf, block, row, type View } from "../view.js"

export const tracking = ({ upstream, ahead, behind }: Pick<Model.Branch, "upstream" | "ahead" | "behind">): string =>
  joined(
    " ",
    upstream,
    upstream !== null && ahead === null && "(gone)",
    !!ahead && `↑${ahead}`,
    !!behind && `↓${behind}`,
  )

export const headLine = ({ branch, head }: Pick<Model.Moved, "branch" | "head">, paint: Paint): string =>
  `${paint("bold", branch ?? "(detached)")}  ${paint("yellow", shortId(head) || "(no commits)")}`

export const movedLine = (moved: Model.Moved, paint: Paint): string =>
  joined(
    "  ",
    headLine(moved, paint),
    moved.previousHead !== null &&
      moved.previousHead !== moved.head &&
      paint("dim", `was ${shortId(moved.previousHead)}`),
  )

const refAt = ({ name, id }: Model.NamedBranch, paint: Paint, at = " at"): string =>
  paint("bold", name) + (id === null ? ", which has no commits yet" : `${at} ${paint("yellow", shortId(id))}`)

const placeOf = ({ branch, head, previousHead }: Model.Moved, paint: Paint): string =>
  joined(
    " ",
    branch === null ? `at ${paint("yellow", shortId(head))}` : refAt({ name: branch, id: head }, paint),
    previousHead !== null && previousHead !== head && paint("dim", `(was ${shortId(previousHead)})`),
  )

export const branchViews: ReadonlyArray<View> = [
  row(Model.Branch, (branch, paint) => [
    branch.current ? paint("green", `* ${branch.name}`) : `  ${branch.name}`,
    paint("yellow", shortId(branch.id) || "(conflicted)"),
    tracking(branch),
  ]),
  answerOf("repo_create_branch", Model.NamedBranch, (ref, paint) => `Created branch ${refAt(ref, paint)}.`),
  answerOf("repo_rename_branch", Model.NamedBranch, (ref, paint) => `Renamed the branch to ${refAt(ref, paint)}.`),
  answerOf("repo_delete_branch", Model.Ref, (ref, paint) => `Deleted branch ${refAt(ref, paint, ", which was at")}.`),
  block(Model.MovedBranch, ({ previousId, ...ref }, paint) =>
    previousId === ref.id
      ? `Left branch ${refAt(ref, paint)}.`
      : `Moved branch ${refAt(ref, paint, ` from ${shortId(previousId)} to`)}.`,
  ),
  block(
    Model.Moved,
    (moved, paint) => `${moved.branch === null ? "Detached" : "Switched to"} ${placeOf(moved, paint)}.`,
  ),
  answerOf(
    "repo_new_child",
    Model.Moved,
    (moved, paint) => `Started new work ${moved.branch === null ? "" : "on "}${placeOf(moved, paint)}.`,
  ),
  row(Model.Tag, ({ name, id, date, message }, paint) => [
    name,
    paint("yellow", shortId(id)),
    day(date),
    message?.split("\n", 1)[0] ?? "",
  ]),
  answerOf("repo_tag_create", Model.Ref, (ref, paint) => `Created tag ${refAt(ref, paint)}.`),
  answerOf("repo_tag_delete", Model.Ref, (ref, paint) => `Deleted tag ${refAt(ref, paint, ", which was at")}.`),
  row(Model.Ref, ({ name, id }, paint) => [name, paint("yellow", shortId(id))]),
  answerOf(
    "repo_create_worktree",
    Model.Worktree,
    ({ path, ...at }, paint) => `Created worktree ${inline(path)}  ${headLine(at, paint)}`,
  ),
  answerOf(
    "repo_remove_worktree",
    Model.Worktree,
    ({ path, ...at }, paint) => `Removed worktree ${inline(path)}  ${headLine(at, paint)}`,
  ),
  row(Model.Worktree, ({ path, ...at }, paint) => [path, headLine(at, paint)]),
]

export const revisionViews: ReadonlyArray<View> = [
  block(Parsed, ({ values }) => values.join("\n")),
  block(Described, ({ text }) => text),
]

const pushedLine = (
  { remote, branch, ref = branch, id, outcome }: Omit<Model.ForcePushed, "previousId">,
  paint: Paint,
) => {
  const name = `${remote}/${ref.replace(/^refs\/heads\//, "")}`
  return joined("  ", id === null ? inline(name) : headLine({ branch: name, head: id }, paint), inWords(outcome))
}

export const remoteViews: ReadonlyArray<View> = [
  block(Model.Fetched, ({ remote, updated }, paint) =>
    updated.length === 0
      ? `Nothing new on ${remote}.`
      : `Fetched from ${remote}:\n${indent(
          table(
            updated.map(({ name, id, previousId }) => [
              name,
              `${shortId(previousId) || "(new)"} -> ${paint("yellow", shortId(id) || "(gone)")}`,
            ]),
          ),
        )}`,
  ),
  answerOf("repo_add_remote", Model.Remote, ({ name, url }) => inline(`Added remote ${name} at ${url}`)),
  block(Model.Pushed, pushedLine),
  block(Model.ForcePushed, (pushed, paint) =>
    joined(
      "  ",
      pushedLine(pushed, paint),
      pushed.id !== pushed.previousId &&
        pushed.previousId !== null &&
        paint("dim", `(was ${shortId(pushed.previousId)})`),
    ),
  ),
  block(Model.PushedTags, ({ remote, tags, branch }, paint) =>
    joined(
      "\n",
      table(
        tags.map(({ name, id, outcome }) => [name, paint("yellow", shortId(id)), `${inWords(outcome)} on ${remote}`]),
      ),
      branch !== null && pushedLine(branch, paint),
    ),
  ),
]
