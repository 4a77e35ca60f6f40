import { describe, expect, it } from "@effect/vitest"
import { collectNotices } from "../../../src/process/Feedback.js"
import { failOneJob, workflow } from "../../support/giteaActions.js"
import { hasTools } from "../../support/tools.js"
import { inWorld } from "../contract/contract.js"
import { all, eventually, expectPaged, fails, many, openPull } from "../contract/harness.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("Actions on a real Gitea", () => {
  const { harness, api, url } = useGitea()

  it.scopedLive("leads from a failing check to its job's log", () =>
    inWorld(harness, function* (world) {
      const { forge, repository } = world
      // Another repository's run makes ids differ from the numbers in addresses.
      const other = yield* harness.seed()
      yield* other.push({ branch: "main", files: { ".gitea/workflows/ci.yml": workflow(["other"]) } })
      const files = { ".gitea/workflows/ci.yml": workflow(["build"]) }
      const { number, head } = yield* openPull(world, "topic/ci", files)

      const runs = all(forge.ci.runs({ branch: "topic/ci" }))
      const [run] = yield* eventually(runs, (runs) => expect(runs).toHaveLength(1))
      expect(run).toMatchObject({ name: "ci.yml", state: "pending", branch: "topic/ci", head, event: "push" })
      expect(yield* all(forge.ci.runs({ branch: "main" }))).toEqual([])
      const [job] = yield* all(forge.ci.jobs(run.id))
      expect(job).toMatchObject({ name: "build", state: "pending", startedAt: null, finishedAt: null })
      expect(yield* fails(forge.ci.log(job.id), "NotFound")).toMatch(/not started/)
      yield* fails(all(forge.ci.jobs("9999")), "NotFound")
      yield* fails(forge.ci.log("9999"), "NotFound")

      yield* failOneJob({ url: url(), api }, repository.name, ["make: *** é", "exit 2"])
      const { checks } = yield* eventually(forge.pulls.checks(number), ({ state }) => expect(state).toBe("failing"))
      expect(checks).toMatchObject([{ name: "CI / build (push)", jobId: job.id, url: job.url }])
      expect(yield* forge.ci.log(job.id)).toMatch(/^\S+ make: \*\*\* é\n\S+ exit 2\n$/)
      expect(yield* runs).toMatchObject([{ state: "failing" }])
      expect(yield* all(forge.ci.jobs(run.id))).toMatchObject([{ state: "failing", finishedAt: expect.any(String) }])
      yield* fails(forge.ci.rerun(run.id), "Unsupported")

      // Only the owner may list runs, but a collaborator still gets the checks.
      const reviewer = yield* world.as("reviewer")
      yield* fails(all(reviewer.ci.runs()), "Forbidden")
      expect(yield* collectNotices(reviewer.pulls.checks(number))).toMatchObject({
        value: { state: "failing", checks: [{ jobId: null, url: job.url }] },
        notices: [expect.stringMatching(/no job ids/)],
      })
    }),
  )

  it.scopedLive("pages many jobs", () =>
    inWorld(harness, function* ({ forge, push }) {
      yield* push({ branch: "main", files: { ".gitea/workflows/ci.yml": workflow(many) } })
      const [run] = yield* eventually(all(forge.ci.runs()), (runs) => expect(runs).toHaveLength(1))
      yield* expectPaged(forge.ci.jobs(run.id), "name", many)
    }),
  )
})
