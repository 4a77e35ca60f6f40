import { describe, expect, it } from "vitest"
import { aroundChecks, HEAD, missing, play, pull, side } from "./support.js"

const job = (id, conclusion, name = `job ${id}`) => ({
  id,
  name,
  status: conclusion ? "completed" : "queued",
  conclusion,
  app: { slug: "github-actions" },
  check_suite: { id },
})
const run = (id, conclusion, workflow_id = id) => ({
  id,
  name: `run ${id}`,
  status: conclusion ? "completed" : "in_progress",
  conclusion,
  check_suite_id: id,
  workflow_id,
  event: "push",
  head_sha: HEAD,
})
const listed = (check_runs, total_count = check_runs.length) => [
  `GET commits/${HEAD}/check-runs`,
  { total_count, check_runs },
]
const posted = (statuses = []) => [
  `GET commits/${HEAD}/status`,
  { state: "pending", total_count: statuses.length, statuses },
]
const forbidden = (route, message = "Resource not accessible by personal access token") => [
  route,
  { message },
  { status: 403 },
]
const checks = (...steps) => play([["GET pulls/7", pull()], ...steps], (f) => f.pulls.checks(7))
const states = ({ value }) => [value.state, ...value.checks.map(({ name, state }) => `${name}: ${state}`)]
const green = posted([{ context: "cla", state: "success" }])

describe("checks", () => {
  it.each([
    ["none", ["skipped"], []],
    ["passing", ["success", "neutral"], []],
    ["pending", ["success", null], ["success"]],
    ["failing", ["success"], ["error"]],
    ["failing", ["a_new_word"], ["success"]],
  ])("are %s with runs %j and statuses %j", async (state, runs, statuses) => {
    const { value } = await checks(
      listed(runs.map((conclusion, id) => job(id, conclusion))),
      posted(statuses.map((state) => ({ context: "ci", state }))),
      ...aroundChecks(),
    )
    expect([value.state, value.checks.length]).toEqual([state, runs.length + statuses.length])
  })

  it("leave out a run that a later one replaced, but not another workflow's job of the same name", async () => {
    const runs = [run(1, "cancelled"), run(2, "success", 1), run(3, "success")]
    const jobs = [job(1, "cancelled", "test"), job(2, "success", "test"), job(3, "success", "test")]
    const { value } = await checks(listed(jobs), posted(), ...aroundChecks({ runs }))
    expect([value.state, value.checks.map(({ jobId }) => jobId)]).toEqual(["passing", ["2", "3"]])
  })

  it.each([
    ["was skipped", run(2, "skipped", 1), [job(2, "skipped", "preview")], "failing"],
    ["skipped that job", run(2, "success", 1), [job(2, "skipped", "test"), job(2, "success", "label")], "failing"],
    ["lacks that job", run(2, "success", 1), [job(2, "success", "label")], "failing"],
    ["is another branch's", { ...run(2, "success", 1), head_branch: "other" }, [job(2, "success", "test")], "failing"],
    ["has only started", run(2, null, 1), [], "pending"],
    ["passed that job", run(2, "success", 1), [job(2, "success", "test")], "passing"],
  ])("judge a failed job where a later run %s", async (_, later, jobs, state) => {
    const runs = [run(1, "failure"), later]
    const { value } = await checks(listed([job(1, "failure", "test"), ...jobs]), posted(), ...aroundChecks({ runs }))
    expect(value.state).toBe(state)
  })

  it("include a failure on a later page", async () => {
    const first = Array.from({ length: 100 }, (_, id) => job(id, "success"))
    const { value } = await checks(listed(first, 101), listed([job(101, "failure")], 101), posted(), ...aroundChecks())
    expect(value.state).toBe("failing")
  })

  it.each([
    ["awaits approval", run(1, "action_required"), [], ["pending", "cla: passing", "run 1: pending"]],
    ["could not start", run(1, "startup_failure"), [], ["failing", "cla: passing", "run 1: failing"]],
    [
      "has jobs still to make",
      run(1, null),
      [job(1, "success")],
      ["pending", "job 1: passing", "cla: passing", "run 1: pending"],
    ],
    ["has a job to blame", run(1, "failure"), [job(1, "failure")], ["failing", "job 1: failing", "cla: passing"]],
  ])("account for a run that %s", async (_, run, jobs, expected) => {
    expect(states(await checks(listed(jobs), green, ...aroundChecks({ runs: [run] })))).toEqual(expected)
  })

  it("wait for each required check that has not reported", async () => {
    const protection = { required_status_checks: { contexts: ["cla", "build"] } }
    const rules = [
      { type: "deletion" },
      {
        type: "required_status_checks",
        parameters: { required_status_checks: [{ context: "build" }, { context: "scan" }] },
      },
    ]
    expect(states(await checks(listed([]), green, ...aroundChecks({ protection, rules })))).toEqual([
      "pending",
      "cla: passing",
      "build: pending",
      "scan: pending",
    ])
  })

  it("wait for those that the trunk of its stack requires", async () => {
    const upper = pull({ base: side("below"), stack: { base: { ref: "main" } } })
    const around = aroundChecks({ protection: { required_status_checks: { contexts: ["build"] } } })
    const outcome = await play([["GET pulls/7", upper], listed([]), green, ...around], (f) => f.pulls.checks(7))
    expect(states(outcome)).toEqual(["pending", "cla: passing", "build: pending"])
  })

  it("come from the jobs for a token that may not read check runs, and say what is unseen", async () => {
    const outcome = await checks(
      forbidden(`GET commits/${HEAD}/check-runs`),
      ["GET actions/runs/1/jobs", { total_count: 1, jobs: [job(9, "failure")] }],
      green,
      ...aroundChecks({ runs: [run(1, "failure")] }),
    )
    expect(states(outcome)).toEqual(["failing", "job 9: failing", "cla: passing"])
    expect(outcome).toMatchObject({
      value: { checks: [{ jobId: "9" }, {}] },
      notices: [expect.stringContaining("unseen")],
    })
  })

  it.each([
    [missing("GET rules/branches/main"), 0],
    [forbidden("GET rules/branches/main", "Upgrade to GitHub Pro or make this repository public"), 0],
    [forbidden("GET rules/branches/main"), 1],
  ])("tell hidden rules from none (%#)", async (rules, count) => {
    const { notices } = await checks(listed([]), green, ...aroundChecks().slice(0, 2), rules)
    expect(notices).toEqual(Array(count).fill(expect.stringContaining("rules of main could not be read")))
  })
})
