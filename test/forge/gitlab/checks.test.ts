import { describe, expect, it } from "vitest"
import {
  BASE,
  checkSteps,
  commit,
  failing,
  get,
  HEAD,
  historySteps,
  job,
  MERGED,
  page,
  pipeline,
  play,
  post,
  readMr,
  refuses,
} from "./script.js"

describe("checks", () => {
  const checks = (script) => play(script, (forge) => forge.pulls.checks(7))
  const of = async (head, jobs, more?) =>
    (await checks([readMr({ head_pipeline: head }), ...checkSteps(head, jobs, more)])).value

  it.each([
    ["failed", true, "success", "skipped", "passing"],
    ["failed", false, "failed", "failing", "failing"],
    ["manual", true, "success", "skipped", "passing"],
    ["manual", false, "manual", "pending", "pending"],
    ["canceled", false, "canceled", "cancelled", "failing"],
    ["a_future_status", false, "running", "pending", "pending"],
  ])("reads a %s job with allow_failure %s", async (status, allow_failure, overall, jobState, state) => {
    const value = await of(pipeline({ status: overall }), [
      job(),
      job({ id: 82, name: "extra", status, allow_failure }),
    ])
    expect(value).toMatchObject({ state, checks: [{ state: "passing" }, { state: jobState }] })
  })

  it.each([
    ["none", []],
    ["pending", [pipeline()]],
  ])("is %s without a pipeline, by those of the last merge request", async (state, pipelines) => {
    expect(await checks([readMr(), ...historySteps(pipelines)])).toMatchObject({
      value: { head: HEAD, state, checks: [] },
      notices: [],
    })
  })

  it.each([
    ["opened", "pending"],
    ["merged", "none"],
  ])("of one that is %s are %s when the pipeline is an older commit's", async (state, expected) => {
    expect((await checks([readMr({ state, head_pipeline: pipeline({ sha: BASE }) })])).value.state).toBe(expected)
  })

  it("takes a pipeline of merged results only if it merged the head", async () => {
    const head = pipeline({ sha: MERGED, ref: "refs/merge-requests/7/merge" })
    const reads = (...parent_ids) => [
      readMr({ head_pipeline: head }),
      get(`projects/5/repository/commits/${MERGED}`, commit({ parent_ids })),
    ]
    expect((await checks([...reads(BASE, HEAD), ...checkSteps(head, [job()])])).value.state).toBe("passing")
    expect((await checks(reads(BASE, "d".repeat(40)))).value.state).toBe("pending")
  })

  it("does not judge a train's pipeline by its parents, but counts a success only on the train", async () => {
    const train = (status) => pipeline({ sha: MERGED, ref: "refs/merge-requests/7/train", status })
    expect((await of(train("failed"), [job({ status: "failed" })])).state).toBe("failing")
    const riding = readMr({ head_pipeline: train("success"), merge_when_pipeline_succeeds: true })
    expect((await checks([riding, ...checkSteps(train("success"), [job()])])).value.state).toBe("passing")
    expect((await checks([readMr({ head_pipeline: train("success") })])).value.state).toBe("pending")
  })

  it("follows a child pipeline, for its checks and for a rerun, and lists no jobs of another project's", async () => {
    const trigger = (id, name, project_id) =>
      job({ id, name, pipeline: pipeline(), downstream_pipeline: { id: 90, project_id } })
    const bridges = [trigger(82, "child", 5), trigger(83, "other", 6)]
    const child = (root) => [
      page(`${root}/pipelines/90/jobs`, [job({ id: 91, status: "failed" })]),
      page(`${root}/pipelines/90/bridges`, []),
    ]
    const script = [
      readMr({ head_pipeline: pipeline() }),
      ...checkSteps(pipeline(), [], { bridges }),
      ...child("projects/5"),
    ]
    expect((await checks(script)).value).toMatchObject({
      state: "failing",
      checks: [{ name: "child" }, { name: "child / test", jobId: "91" }, { name: "other" }],
    })
    const retries = [90, 80].map((id) => post(`~/pipelines/${id}/retry`, undefined, pipeline({ id })))
    const rerun = [page("~/pipelines/80/jobs", []), page("~/pipelines/80/bridges", bridges), ...child("~"), ...retries]
    expect((await play(rerun, (forge) => forge.ci.rerun("80", { failedOnly: true }))).value.id).toBe("80")
  })

  it.each([
    ["failed", 5, "failing"],
    ["created", 5, "pending"],
    ["failed", 6, "failing"],
    ["manual", 6, "passing"],
    ["success", 6, "passing"],
  ])(
    "counts a downstream pipeline that is %s in project %i, with no jobs to see",
    async (status, project_id, state) => {
      const bridges = [job({ pipeline: pipeline(), downstream_pipeline: { id: 90, project_id, status } })]
      const child =
        project_id === 5 ? ["jobs", "bridges"].map((kind) => page(`projects/5/pipelines/90/${kind}`, [])) : []
      const script = [readMr({ head_pipeline: pipeline() }), ...checkSteps(pipeline(), [], { bridges }), ...child]
      expect((await checks(script)).value.state).toBe(state)
    },
  )

  it("is pending where the head's pipeline was skipped", async () => {
    expect(await of(pipeline({ status: "skipped" }), [])).toMatchObject({ state: "pending", checks: [] })
  })

  it("gives no job id for a fork's job or a trigger job", async () => {
    expect((await of(pipeline({ project_id: 6 }), [job()])).checks).toMatchObject([{ jobId: null }])
    const triggered = await of(pipeline({ status: "failed" }), [], { bridges: [job({ status: "failed" })] })
    expect(triggered).toMatchObject({ state: "failing", checks: [{ name: "test", jobId: null }] })
  })

  it("fails for a pipeline that has no jobs to blame", async () => {
    const value = await of(pipeline({ status: "failed", yaml_errors: "bad indent" }), [])
    expect(value).toMatchObject({ state: "failing", checks: [{ name: "pipeline", description: "bad indent" }] })
  })

  it("does not pass when the failing status is withheld", async () => {
    const head = pipeline({ status: "failed" })
    const [jobs, bridges, statuses] = checkSteps(head, [job()])
    expect((await checks([readMr({ head_pipeline: head }), jobs, bridges, failing(401, statuses)])).value.state).toBe(
      "failing",
    )
  })

  refuses(
    "a rerun with nothing failed",
    "Conflict",
    /nothing to rerun/,
    (forge) => forge.ci.rerun("80", { failedOnly: true }),
    [page("~/pipelines/80/jobs", [job()]), page("~/pipelines/80/bridges", [])],
  )

  refuses(
    "a whole rerun that would leave jobs out",
    "Unsupported",
    /only the failed/,
    (forge) => forge.ci.rerun("80"),
    [page("~/pipelines/80/jobs", [job(), job({ id: 82, status: "failed" })]), page("~/pipelines/80/bridges", [])],
  )

  it("reruns a whole pipeline in which no job passed", async () => {
    const script = [
      page("~/pipelines/80/jobs", [job({ status: "failed" })]),
      page("~/pipelines/80/bridges", []),
      post("~/pipelines/80/retry", undefined, pipeline({ status: "running" })),
    ]
    expect(await play(script, (forge) => forge.ci.rerun("80"))).toMatchObject({
      value: { id: "80", state: "pending" },
      notices: [],
    })
  })
})
