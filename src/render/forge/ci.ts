import * as Model from "../../forge/model.js"
import { CiFailure } from "../../forge/review/ci.js"
import { indent, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { state } from "./conversations.js"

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
