// Gitea Actions without a real runner.
import { Effect } from "effect"
import { expect } from "vitest"

export const workflow = (jobs: Array<string>) =>
  `name: CI\non: push\njobs:\n${jobs.map((job) => `  ${job}:\n    runs-on: any\n    steps:\n      - run: make\n`).join("")}`

/** Plays a runner: takes one job, writes a log and fails the job. */
export const failOneJob = ({ url, api }, repository: string, lines: Array<string>) =>
  Effect.gen(function* () {
    const call = (method: string, body: unknown, headers = {}) =>
      Effect.promise(async () => {
        const response = await fetch(`${url}/api/actions/runner.v1.RunnerService/${method}`, {
          method: "POST",
          headers: { "content-type": "application/json", ...headers },
          body: JSON.stringify(body),
        })
        expect(response.status, method).toBe(200)
        return response.json()
      })
    const { token } = yield* api("POST", `repos/owner/${repository}/actions/runners/registration-token`)
    const { runner } = yield* call("Register", { name: "runner", token, labels: ["any"] })
    const as = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token }
    const { task } = yield* call("FetchTask", {}, as)
    const time = new Date().toISOString()
    yield* call("UpdateLog", { taskId: task.id, rows: lines.map((content) => ({ time, content })), noMore: true }, as)
    yield* call("UpdateTask", { state: { id: task.id, result: "RESULT_FAILURE", stoppedAt: time } }, as)
  })
