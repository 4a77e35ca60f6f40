import { StackMerged, StackView, Submitted } from "../../stack/Stack.js"
import { stackState } from "../repo/integrate.js"
import { count, indent, inline, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { state } from "./conversations.js"

type Branch = StackView["branches"][number]

const pullCells = ({ pull, parent }: Branch, paint: Paint): ReadonlyArray<string> =>
  pull === null
    ? ["", "", "", ""]
    : [
        joined(" ", `#${pull.number}`, pull.draft && "draft"),
        pull.checks === null || pull.checks === "none" ? "" : `checks ${state(pull.checks, paint)}`,
        pull.review === null || pull.review === "none"
          ? ""
          : joined(" ", pull.review === "awaited" && "review", state(pull.review, paint)),
        pull.state === "open" && pull.targetBranch !== parent ? paint("yellow", `targets ${pull.targetBranch}`) : "",
      ]

const drawing = ({ current, branches }: StackView, paint: Paint): string => {
  const above = (name: string, margin: string): ReadonlyArray<ReadonlyArray<string>> =>
    branches
      .filter(({ parent }) => parent === name)
      .flatMap((branch, index, { length }) => {
        const [joint, rail] = index === length - 1 ? ["└ ", "  "] : ["├ ", "│ "]
        const cells = [
          margin + joint + (branch.name === current ? paint("green", `${branch.name} *`) : branch.name),
          branch.merged ? "" : count(branch.commits, "commit"),
          ...pullCells(branch, paint),
          stackState(branch, paint),
        ]
        return [cells, ...above(branch.name, margin + rail)]
      })
  const trunk = branches[0]?.parent
  return trunk === undefined ? "There is no stack here." : `${paint("bold", inline(trunk))}\n${table(above(trunk, ""))}`
}

export const stackViews: ReadonlyArray<View> = [
  block(StackView, drawing),
  row(Submitted, ({ branch, number, url, outcome }, paint) => [
    branch,
    number === null ? "" : `#${number}`,
    state(outcome, paint),
    paint("dim", url ?? ""),
  ]),
  block(StackMerged, ({ merged, stopped }, paint) =>
    joined(
      "\n",
      table(
        merged.map(({ branch, number, mergeCommit }) => [
          ...[branch, `#${number}`, state("merged", paint), paint("yellow", shortId(mergeCommit))],
        ]),
      ),
      merged.length === 0 && stopped === null && "Nothing is left to merge.",
      stopped &&
        `Stopped at ${joined(" ", inline(stopped.branch), stopped.number !== null && `(#${stopped.number})`)}:`,
      stopped && indent(table(stopped.blockers.map(({ message }) => [paint("red", message)]))),
    ),
  ),
]
