// Branch protection on a real Gitea, whose `mergeable` looks at no rule.
import { randomUUID } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { overview } from "../../../src/forge/review/overview.js"
import * as Feedback from "../../../src/process/Feedback.js"
import { hasTools } from "../../support/tools.js"
import { all, eventually, fails } from "../contract/harness.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("a protected branch on Gitea", () => {
  const { harness, api } = useGitea()

  it.scopedLive("waits for a requested review, and says when a team was not asked", () =>
    Effect.gen(function* () {
      const repository = { owner: `org-${randomUUID().slice(0, 8)}`, name: "app" }
      const root = `repos/${repository.owner}/app`
      yield* api("POST", "orgs", { username: repository.owner })
      yield* api("POST", `orgs/${repository.owner}/repos`, { name: "app", auto_init: true })
      yield* api("POST", `${root}/contents/a`, { content: "eAo=", new_branch: "topic" })
      yield* api("POST", `${root}/branch_protections`, { rule_name: "main", block_on_official_review_requests: true })
      const { pulls } = (yield* harness.connect("owner")).at(repository)
      const team = `${repository.owner}/Owners`
      const { value, notices } = yield* Feedback.collectNotices(
        pulls.create({ title: "Topic", source: "topic", reviewers: [`${repository.owner}/absent`] }),
      )
      expect([value.requestedReviewers, notices]).toEqual([
        [],
        [expect.stringContaining("without all of its reviewers")],
      ])
      expect((yield* pulls.edit(1, { reviewers: [team.toLowerCase()] })).requestedReviewers).toEqual([team])
      expect(yield* all(pulls.list({ reviewer: team }))).toMatchObject([{ number: 1 }])
      yield* api("PUT", `${root}/collaborators/reviewer`, { permission: "write" })
      yield* pulls.edit(1, { reviewers: [team, "reviewer"] })
      yield* eventually(pulls.view(1), (pull) => expect(pull.mergeDetail).toBe("review awaited"))
      yield* fails(pulls.merge(1, { strategy: "merge" }), "Conflict")
      // Gitea does not hold a merge back for a team.
      yield* pulls.edit(1, { reviewers: [team] })
      expect((yield* pulls.view(1)).mergeability).toBe("mergeable")
      yield* pulls.merge(1, { strategy: "merge" })
    }),
  )

  it.scopedLive("blocks an outdated branch until it is updated, and gives way only to an admin's bypass", () =>
    Effect.gen(function* () {
      const { repository, push } = yield* harness.seed()
      const [admin, writer] = (yield* Effect.forEach(["owner", "reviewer"], harness.connect)).map((host) =>
        host.at(repository),
      )
      yield* push(...["topic", "main"].map((branch) => ({ branch, files: { [branch]: "x\n" } })))
      const { number } = yield* admin.pulls.create({ title: "Topic", source: "topic" })
      const rules = `repos/owner/${repository.name}/branch_protections`
      const blockers = (forge) =>
        Effect.map(Feedback.collectNotices(overview(forge, number)), ({ value, notices }) => [
          ...value.blockers.map(({ kind }) => kind),
          ...notices,
        ])

      yield* api("POST", rules, { rule_name: "ma*" })
      yield* eventually(blockers(admin), (kinds) => expect(kinds).toEqual([]))
      yield* api("PATCH", `${rules}/ma*`, { block_on_outdated_branch: true })
      expect(yield* blockers(admin)).toEqual(["behind"])
      expect(yield* blockers(writer)).toEqual(["behind", expect.stringContaining("Only an admin can read")])
      expect(yield* fails(admin.pulls.merge(number, { strategy: "merge" }), "Conflict")).toContain("update its branch")
      yield* writer.pulls.updateBranch(number)
      yield* eventually(blockers(writer), (kinds) => expect(kinds).toEqual([]))

      yield* api("PATCH", `${rules}/ma*`, { required_approvals: 1 })
      expect(yield* blockers(admin)).toEqual(["forgeRule"])
      yield* fails(admin.pulls.merge(number, { strategy: "merge" }), "Conflict")
      yield* fails(writer.pulls.merge(number, { strategy: "merge", bypass: true }), "Conflict")
      expect((yield* admin.pulls.merge(number, { strategy: "merge", bypass: true })).outcome).toBe("merged")
    }),
  )
})
