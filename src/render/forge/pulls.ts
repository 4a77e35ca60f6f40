// Pull requests, with their checks, reviews and stacks.
import * as Model from "../../forge/model.js"
import { CiFailure } from "../../forge/review/ci.js"
import { Overview } from "../../forge/review/overview.js"
import { CheckedOut } from "../../operations/forge/local.js"
import { StackMerged, StackView, Submitted } from "../../stack/Stack.js"
import { movedLine } from "../repo/branches.js"
import { totalsLine } from "../repo/diff.js"
import { stackState } from "../repo/integrate.js"
import { count, indent, inline, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { comment, heading, itemDetails, itemRow, section, state } from "./conversations.js"

const checkRow = (check: Model.Check, paint: Paint): ReadonlyArray<string> => [
  state(check.state, paint),
  check.name,
  check.description ?? "",
  check.jobId === null ? "" : `job ${check.jobId}`,
  paint("dim", check.url ?? ""),
]

export const checks = (all: Model.Checks, paint: Paint): string =>
  joined(
    "\n",
    `${paint("bold", "Checks")}  ${state(all.state, paint)}  ${paint("yellow", shortId(all.head))}`,
    indent(table(all.checks.map((check) => checkRow(check, paint)))),
  )

export const ciViews: ReadonlyArray<View> = [
  block(Model.Checks, checks),
  block(CiFailure, (failure, paint) =>
    joined("\n", table([checkRow(failure, paint)]), indent(failure.log ?? "(no log)")),
  ),
  row(Model.CiRun, (run, paint) => [
    run.id,
    state(run.state, paint),
    run.name ?? "",
    run.branch ?? "",
    shortId(run.head),
  ]),
  row(Model.CiJob, (job, paint) => [job.id, state(job.state, paint), job.name]),
]

const pullRequest = (pull: Model.PullRequest, paint: Paint): string =>
  itemDetails(
    pull,
    [
      ["head", paint("yellow", shortId(pull.head))],
      [
        "merge",
        pull.mergeability !== "unknown" &&
          joined("  ", state(pull.mergeability, paint), pull.mergeability === "blocked" && pull.mergeDetail),
      ],
      ["fork", pull.fork],
      ["retarget to", pull.retargetTo],
      ["merged as", paint("yellow", shortId(pull.mergeCommit))],
      ["reviewers", pull.requestedReviewers.join(", ")],
      ["milestone", pull.milestone],
    ],
    paint,
  )

const merged = ({ number, outcome, mergeCommit, head, url }: Model.Merged, paint: Paint): string =>
  joined(
    "\n",
    joined(
      "  ",
      paint("bold", `#${number}`),
      outcome === "merged" ? state(outcome, paint) : "will merge once its checks pass",
      mergeCommit && `as ${paint("yellow", shortId(mergeCommit))}`,
      head && paint("dim", `head ${shortId(head)}`),
    ),
    paint("dim", url),
  )

export const pullViews: ReadonlyArray<View> = [
  row(Model.PullRequestSummary, itemRow),
  block(Model.PullRequest, pullRequest),
  block(CheckedOut, ({ number, ...moved }, paint) => `#${number}  ${movedLine(moved, paint)}`),
  block(Model.Merged, merged),
]

const thread = ({ id, path, line, resolved, outdated, comments }: Model.Thread, paint: Paint): string =>
  joined(
    "\n",
    joined(
      "  ",
      path && paint("cyan", inline(joined(":", path, line?.toString()))),
      state(resolved ? "resolved" : "unresolved", paint),
      outdated && "outdated",
      paint("dim", `thread ${id}`),
    ),
    ...comments.map((each) => indent(comment(each, paint))),
  )

const review = ({ author, state: verdict, body }: Model.Review, paint: Paint): string =>
  joined("\n", joined("  ", state(verdict, paint), author), indent(body.trimEnd()))

const overview = (pull: Overview, paint: Paint): string =>
  joined(
    "\n\n",
    joined("\n", heading(pull, paint), pull.totals && totalsLine(pull.totals, paint)),
    joined(
      "  ",
      pull.neighbours.below !== null && `Stacked on #${pull.neighbours.below}.`,
      pull.neighbours.above.length > 0 && `Under #${pull.neighbours.above.join(", #")}.`,
    ),
    pull.queueEntry && joined("  ", "In the merge queue", pull.queueEntry.position?.toString(), pull.queueEntry.state),
    pull.state === "open" && pull.blockers.length === 0 && paint("green", "Nothing blocks the merge."),
    section("In the way", table(pull.blockers.map(({ message }) => [paint("red", message)])), paint),
    pull.checks && checks(pull.checks, paint),
    section("Reviews", (pull.reviews ?? []).map((each) => review(each, paint)).join("\n"), paint),
    section("Unresolved threads", (pull.unresolvedThreads ?? []).map((each) => thread(each, paint)).join("\n"), paint),
  )

export const reviewViews: ReadonlyArray<View> = [
  block(Model.Review, (submitted, paint) => joined("\n", review(submitted, paint), paint("dim", submitted.url ?? ""))),
  block(Model.Thread, thread),
  block(Overview, overview),
]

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
