import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Model from "../../forge/model.js"
import { CiFailure, ciFailures, cleanLog, waitForChecks } from "../../forge/review/ci.js"
import { flag, integer, optional, word } from "../arguments.js"
import { listOf, type Operation, plainText, value } from "../Operation.js"
import { invalid } from "../OperationError.js"
import { budgetOf } from "../settings.js"
import { currentPull, DEFAULT_PAGE_SIZE, forgeToolset, pageOf } from "./define.js"
import { onPull } from "./local.js"

const onForge = forgeToolset("ci")

const HOUR = 3600
// The rest of the budget is for names, links and JSON's escapes.
const EXCERPT_SHARE = 0.7

export const ciOperations: ReadonlyArray<Operation> = [
  onForge({
    name: "forge_pr_checks",
    description: "A pull request's checks. Can wait until they pass or one fails.",
    access: "read",
    core: true,
    command: ["pr checks", "number"],
    example: "7 --wait",
    aliases: [{ flag: ["wait"], sets: { wait_seconds: HOUR } }],
    input: Schema.Struct({
      ...currentPull,
      wait_seconds: optional(integer(0, "Wait up to this long", 24 * HOUR)),
      expected_head: optional(word("The commit whose checks you mean")),
    }),
    output: value(Model.Checks, {
      verdict: ({ state }, { waitSeconds }) => (waitSeconds > 0 && state !== "passing" ? state : undefined),
    }),
    waitSeconds: (input) => input.wait_seconds,
    run: (context, { number, wait_seconds = 0, expected_head }) =>
      onPull(context, number, (forge, pull) =>
        waitForChecks(forge, pull, { timeout: `${wait_seconds} seconds`, expectedHead: expected_head }),
      ),
  }),
  onForge({
    name: "forge_ci_failures",
    description: "The failed checks of a pull request or run, each with its log around the failure.",
    access: "read",
    core: true,
    command: ["ci failures", "number"],
    example: "7",
    whenCut: "Read more of the log with forge_ci_log.",
    input: Schema.Struct({ ...currentPull, run_id: optional(word()) }),
    output: listOf(CiFailure),
    run: (context, { number, run_id }, { settings }) => {
      const options = { maxBytes: budgetOf(settings) * EXCERPT_SHARE }
      if (run_id === undefined) {
        return onPull(context, number, (forge, pull) => ciFailures(forge, { pull }, options))
      }
      return number === undefined
        ? ciFailures(context.forge, { run: run_id }, options)
        : invalid("Give a number or a run_id, not both.")
    },
  }),
  onForge({
    name: "forge_ci_runs",
    description: "CI runs (pipelines), newest first.",
    access: "read",
    command: ["ci runs", "branch"],
    example: "main",
    input: Schema.Struct({ branch: optional(word()) }),
    output: listOf(Model.CiRun),
    run: ({ forge }, input) => pageOf(forge.ci.runs(input), input, DEFAULT_PAGE_SIZE),
  }),
  onForge({
    name: "forge_ci_jobs",
    description: "The jobs of a CI run.",
    access: "read",
    command: ["ci jobs", "run_id"],
    example: "8841",
    input: Schema.Struct({ run_id: word() }),
    output: listOf(Model.CiJob),
    run: ({ forge }, input) => pageOf(forge.ci.jobs(input.run_id), input),
  }),
  onForge({
    name: "forge_ci_log",
    description: "A CI job's log, as plain text.",
    access: "read",
    command: ["ci log", "job_id"],
    example: "90210 --tail-lines 50",
    input: Schema.Struct({ job_id: word(), tail_lines: optional(integer(1, "Only the last lines")) }),
    output: plainText,
    run: ({ forge }, { job_id, tail_lines = Number.POSITIVE_INFINITY }) =>
      Effect.map(forge.ci.log(job_id), (log) =>
        Stream.make(Buffer.from([...cleanLog(log).slice(-tail_lines), ""].join("\n"))),
      ),
  }),
  onForge({
    name: "forge_ci_rerun",
    description: "Run a CI run again. GitLab needs failed_only.",
    access: "remoteWrite",
    command: ["ci rerun", "run_id"],
    example: "8841 --failed-only",
    input: Schema.Struct({ run_id: word(), failed_only: flag() }),
    output: value(Model.CiRun),
    run: ({ forge }, input) => forge.ci.rerun(input.run_id, { failedOnly: input.failed_only }),
  }),
]
