// Where a real Gitea accepts a request and does something else. Its pages hold 3 items, so short lists span several.
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"
import { ForgeTransport } from "../../../src/forge/transport/service.js"
import { collectNotices } from "../../../src/process/Feedback.js"
import { hasTools } from "../../support/tools.js"
import { inWorld } from "../contract/contract.js"
import { all, type Cases, expectPaged, fails, many, openPull, pluck, type World } from "../contract/harness.js"
import { useGitea } from "./harness.js"

describe.skipIf(!hasTools)("a real Gitea", () => {
  const { harness, api, transport } = useGitea({ ini: "[api]\nMAX_RESPONSE_ITEMS = 3" })
  const test = (name: string, body: Cases[string]) => it.scopedLive(name, () => inWorld(harness, body))
  const root = ({ repository }: World) => `repos/owner/${repository.name}`

  test("pages pull requests by the server's own maximum, and filters across pages", function* (world) {
    const { forge, push } = world
    const branches = many.slice(0, 5)
    yield* push(...branches.map((branch) => ({ branch, files: { [branch]: "x\n" } })))
    yield* Effect.forEach(branches, (source) => forge.pulls.create({ title: source, source }))
    yield* expectPaged(forge.pulls.list(), "title", branches.toReversed())
    const page = yield* forge.pulls.list().page({ offset: 2, limit: 2 })
    expect(page).toMatchObject({ items: [{ number: 3 }, { number: 2 }], total: 5, nextOffset: 4 })
    expect(yield* forge.pulls.forBranch(branches[0])).toMatchObject([{ number: 1 }])
  })

  test("leaves out pending reviews and requests, and reads on past the short page", function* (world) {
    const { number } = yield* openPull(world, "a")
    const pull = `${root(world)}/pulls/${number}`
    const reviewer = yield* world.as("reviewer")
    yield* api("POST", `${pull}/reviews`, {
      event: "PENDING",
      body: "Mine",
      comments: [{ path: "a", new_position: 1, body: "?" }],
    })
    yield* api("POST", `${pull}/requested_reviewers`, { reviewers: ["reviewer"] })
    expect((yield* world.forge.pulls.view(number)).requestedReviewers).toEqual(["reviewer"])
    expect(yield* reviewer.pulls.reviews(number)).toEqual([])
    const bodies = many.slice(0, 5)
    for (const body of bodies) {
      yield* reviewer.pulls.review(number, { kind: "comment", body, comments: [{ path: "a", line: 2, body }] })
    }
    for (const forge of [reviewer, world.forge]) {
      expect((yield* forge.pulls.reviews(number)).map(({ body }) => body)).toEqual(bodies)
      expect(yield* all(forge.threads.list(number))).toMatchObject([
        { line: 2, comments: bodies.map((body) => ({ body })) },
      ])
    }
    expect(yield* fails(world.forge.pulls.review(number, { kind: "comment", body: "x" }), "Conflict")).toMatch(
      /pending/,
    )
  })

  test("blocks a merge until it is approved, and again once the approval is dismissed", function* (world) {
    const { forge } = world
    yield* api("POST", `${root(world)}/branch_protections`, { rule_name: "main", required_approvals: 1 })
    const { number } = yield* openPull(world, "a")
    const blocked = { mergeability: "blocked", mergeDetail: "approvals required" }
    expect(yield* forge.pulls.view(number)).toMatchObject(blocked)
    const { id } = yield* (yield* world.as("reviewer")).pulls.review(number, { kind: "approve" })
    expect(yield* forge.pulls.view(number)).toMatchObject({ mergeability: "mergeable", mergeDetail: null })
    yield* api("POST", `${root(world)}/pulls/${number}/reviews/${id}/dismissals`, { message: "No" })
    expect(yield* forge.pulls.reviews(number)).toMatchObject([{ state: "dismissed" }])
    expect(yield* forge.pulls.view(number)).toMatchObject(blocked)
  })

  test("matches required checks by pattern, and reads each status as the server sums it", function* (world) {
    yield* world.requireCheck("{lint,c[h-j]} (*)")
    const { number, head } = yield* openPull(world, "a")
    for (const state of ["error", "warning", "skipped", "success"]) {
      yield* api("POST", `${root(world)}/statuses/${head}`, { context: "ci (a/b)", state })
      const passes = (yield* api("GET", `${root(world)}/commits/${head}/status`)).state === "success"
      expect([state, (yield* world.forge.pulls.view(number)).mergeability]).toEqual([
        state,
        passes ? "mergeable" : "blocked",
      ])
    }
  })

  test("tells the causes of a 405 apart, and says when a branch was kept", function* (world) {
    const { forge } = world
    const { number } = yield* openPull(world, "a")
    yield* api("PATCH", root(world), { has_pull_requests: true, allow_squash_merge: false })
    yield* fails(forge.pulls.merge(number, { strategy: "squash" }), "Conflict")
    yield* api("PUT", `${root(world)}/collaborators/reviewer`, { permission: "read" })
    yield* fails((yield* world.as("reviewer")).pulls.merge(number, { strategy: "merge" }), "Forbidden")
    yield* api("POST", `${root(world)}/branch_protections`, { rule_name: "a" })
    const kept = yield* collectNotices(forge.pulls.merge(number, { strategy: "merge", deleteBranch: true }))
    expect(kept).toMatchObject({
      value: { outcome: "merged" },
      notices: [expect.stringMatching(/its branch a was not deleted/)],
    })
    const next = yield* openPull(world, "b")
    expect(
      (yield* collectNotices(forge.pulls.merge(next.number, { strategy: "merge", deleteBranch: true }))).notices,
    ).toEqual([])
  })

  test("deletes a branch only when asked, whatever the repository's default, and says when it could not", function* (world) {
    const { forge, hasBranch } = world
    yield* api("PATCH", root(world), { has_pull_requests: true, default_delete_branch_after_merge: true })
    const [merged, closed] = [yield* openPull(world, "a"), yield* openPull(world, "b")]
    yield* api("POST", `${root(world)}/branch_protections`, { rule_name: "b" })
    expect(yield* collectNotices(forge.pulls.close(closed.number, { deleteBranch: true }))).toMatchObject({
      value: { state: "closed" },
      notices: [expect.stringMatching(/its branch b was not deleted/)],
    })
    yield* forge.pulls.merge(merged.number, { strategy: "merge" })
    expect(yield* hasBranch("a")).toBe(true)
    const back = yield* forge.pulls.create({ title: "Back", source: "main", target: "b" })
    expect(yield* fails(forge.pulls.close(back.number, { deleteBranch: true }), "Invalid")).toMatch(/default branch/)
  })

  test("keeps a fork's branch apart from its namesake", function* (world) {
    const { forge, repository } = world
    const reviewer = yield* world.as("reviewer")
    const own = yield* openPull(world, "topic")
    yield* api("POST", `${root(world)}/forks`, {}, "reviewer")
    const file = { branch: "topic", content: btoa("x\n") }
    yield* api("POST", `repos/reviewer/${repository.name}/contents/theirs`, file, "reviewer")
    const { number, ...pull } = yield* reviewer.pulls.create({ title: "Theirs", source: "reviewer:topic" })
    expect(pull).toMatchObject({ fromFork: true, sourceBranch: "topic" })
    expect(yield* forge.pulls.forBranch("topic")).toMatchObject([{ number: own.number }])
    expect(yield* forge.pulls.forBranch("Reviewer:topic")).toMatchObject([{ number }])
    const [ref] = yield* api("GET", `${root(world)}/git/${forge.pulls.headRef(number)}`)
    expect(ref.object.sha).toBe(pull.head)
    yield* fails(forge.pulls.close(number, { deleteBranch: true }), "Invalid")
    yield* fails(forge.pulls.merge(number, { strategy: "merge", deleteBranch: true }), "Invalid")
    expect(yield* pluck(forge.pulls.list(), "number")).toEqual([number, own.number])
    const fork = yield* forge.at({ owner: "reviewer", name: repository.name }).repositories.view
    expect(fork).toMatchObject({ fork: true, parent: `owner/${repository.name}` })
  })

  test("reads a draft from either prefix, and only from those", function* (world) {
    const { forge } = world
    const { number } = yield* openPull(world, "a")
    expect((yield* forge.pulls.edit(number, { title: "Draft: no" })).draft).toBe(false)
    const title = "[wip] WIP: Yes"
    expect(yield* fails(forge.pulls.edit(number, { title }), "Invalid")).toMatch(/would make .* a draft/)
    yield* api("PATCH", `${root(world)}/pulls/${number}`, { title })
    expect(yield* forge.pulls.view(number)).toMatchObject({ draft: true, mergeability: "blocked" })
    expect(yield* forge.pulls.markReady(number)).toMatchObject({ title: "Yes", draft: false })
    yield* api("PATCH", `${root(world)}/pulls/${number}`, { title: "WIP:" })
    expect(yield* fails(forge.pulls.markReady(number), "Conflict")).toMatch(/still marks #\d+ as a draft/)
  })

  test("filters by labels with a comma, with a namesake or of the organisation", function* ({ forge: user }) {
    yield* api("POST", "orgs", { username: "team" })
    yield* api("POST", "orgs/team/repos", { name: "labelled", private: true })
    yield* api("POST", "orgs/team/labels", { name: "shared", color: "#336699" })
    for (const name of ["a, b", "twice", "twice"])
      yield* api("POST", "repos/team/labelled/labels", { name, color: "#336699" })
    const forge = user.at({ owner: "team", name: "labelled" })
    const labels = ["a, b", "twice", "shared"]
    for (const label of labels) yield* forge.issues.create({ title: label, labels: [label] })
    for (const label of labels) expect(yield* pluck(forge.issues.list({ labels: [label] }), "title")).toEqual([label])
    const [, , namesake] = yield* api("GET", "repos/team/labelled/labels")
    yield* api("POST", "repos/team/labelled/issues/2/labels", { labels: [namesake.id] })
    expect(yield* forge.issues.removeLabels(2, ["TWICE"])).toEqual([])
    expect((yield* forge.issues.view(2)).labels).toEqual([])
    expect(yield* pluck(forge.repositories.list({ owner: "team" }), "fullName")).toEqual(["team/labelled"])
  })

  test("filters by the one of two labels that differ in case", function* ({ forge, push, createLabels }) {
    yield* createLabels("bug", "Bug")
    yield* push({ branch: "a", files: { a: "x\n" } }, { branch: "b", files: { b: "x\n" } })
    yield* forge.pulls.create({ title: "bug", source: "a", labels: ["bug"] })
    yield* forge.pulls.create({ title: "Bug", source: "b", labels: ["Bug"] })
    expect(yield* pluck(forge.pulls.list({ labels: ["Bug"] }), "title")).toEqual(["Bug"])
  })

  test("makes a release at its target when a branch has the tag's name", function* ({ forge, push }) {
    yield* push({ branch: "v1", files: { a: "x\n" } })
    const id = yield* push({ branch: "stable", files: { b: "x\n" } })
    yield* forge.releases.create("v1", { target: "stable" })
    expect(yield* all(forge.refs.list("tag"))).toMatchObject([{ name: "v1", id }])
  })

  test("refuses labels that a reader's issue would lose", function* (world) {
    yield* world.createLabels("bug")
    yield* api("PUT", `${root(world)}/collaborators/reviewer`, { permission: "read" })
    const { issues, repositories } = yield* world.as("reviewer")
    expect((yield* repositories.view).viewerRole).toBe("read")
    yield* fails(issues.create({ title: "Lost", labels: ["bug"] }), "Forbidden")
    expect((yield* issues.create({ title: "Plain" })).number).toBe(1)
    yield* fails(issues.addLabels(1, ["bug"]), "Forbidden")
  })

  test("never lets a title be cut or ignored in silence", function* ({ forge }) {
    yield* fails(forge.issues.create({ title: "x".repeat(256) }), "Invalid")
    const { number, title } = yield* forge.issues.create({ title: "x".repeat(255) })
    expect([number, title.length]).toEqual([1, 255])
    yield* fails(forge.issues.edit(number, { title: "" }), "Invalid")
    const wide = yield* collectNotices(forge.issues.edit(number, { title: "漢".repeat(200) }))
    expect(wide.value.title.length).toBeLessThan(200)
    expect(wide.notices).toEqual(["Gitea shortened the title."])
  })

  test("does not take an issue for a pull request, or serve another issue's comment", function* ({ forge }) {
    for (const title of ["One", "Two"]) yield* forge.issues.create({ title })
    const { id } = yield* forge.issues.comment(1, "On one")
    yield* fails(forge.issues.viewComment(2, id), "NotFound")
    yield* fails(forge.pulls.comment(1, "Astray"), "NotFound")
    yield* fails(forge.pulls.close(1), "NotFound")
  })

  test("lists nothing in a repository without commits, and hides a private one", function* ({ forge, as }) {
    for (const name of ["bare1", "bare2", "bare3"]) yield* api("POST", "user/repos", { name, private: true })
    const bare = { owner: "owner", name: "bare1" }
    const { pulls, commits, templates } = forge.at(bare)
    for (const listing of [pulls.list(), commits.list(), templates.list()]) yield* expectPaged(listing, "url", [])
    expect(yield* pulls.forBranch("main")).toEqual([])
    const reviewer = yield* as("reviewer")
    yield* fails(all(reviewer.at(bare).pulls.list()), "NotFound")
    const visible = (yield* pluck(forge.repositories.list(), "fullName")).filter((name) => !name.includes("bare"))
    yield* expectPaged(reviewer.repositories.list({ owner: "owner" }), "fullName", visible)
  })

  test("reads a renamed repository, and refuses to write to its old name", function* (world) {
    yield* api("PATCH", root(world), { name: "renamed" })
    expect((yield* world.forge.repositories.view).fullName).toBe("owner/renamed")
    expect(yield* fails(world.forge.issues.create({ title: "Moved" }), "Invalid")).toMatch(/new name/)
  })

  test("names the branch that was never pushed", function* ({ forge }) {
    expect(yield* fails(forge.pulls.create({ title: "Early", source: "local" }), "NotFound")).toMatch(/"local".*push/)
    yield* fails(forge.pulls.create({ title: "Same", source: "main" }), "Invalid")
  })

  test("names a bad tag and a missing job, which the server answers a non-administrator with a bare 500", function* ({
    as,
  }) {
    const { releases, ci } = yield* as("reviewer")
    for (const tag of ["bad tag", "a..b", "v1.", "a/.b", "v1.lock"]) yield* fails(releases.create(tag), "Invalid")
    expect((yield* releases.create("pkg/é@1.0-rc+1")).tag).toBe("pkg/é@1.0-rc+1")
    yield* fails(ci.log("9999"), "NotFound")
  })

  it.scopedLive("makes a raw call through its own client", () =>
    Effect.gen(function* () {
      const gitea = yield* Gitea.Gitea
      const { body } = yield* gitea.api({ method: "GET", path: ["settings", "api"] })
      expect(JSON.parse(body).max_response_items).toBe(3)
      yield* fails(gitea.api({ method: "GET", path: ["no-such-route"] }), "NotFound")
    }).pipe(Effect.provide(Gitea.layer), Effect.provideServiceEffect(ForgeTransport, transport("owner"))),
  )
})
