import { Effect } from "effect"
import { describe, expect, it } from "vitest"
import * as GitLab from "../../../src/forge/gitlab/GitLab.js"
import { unsupported } from "../../../src/forge/gitlab/server.js"
import { ForgeTransport } from "../../../src/forge/transport/service.js"
import {
  BASE,
  commit,
  failing,
  get,
  HEAD,
  MR,
  main,
  mergeRequest,
  note,
  page,
  play,
  post,
  project,
  readMr,
  readProject,
  refuses,
  repository,
  version,
  WEB,
} from "./script.js"

describe("the client", () => {
  const client = (use) => (_, transport) =>
    Effect.flatMap(GitLab.GitLab, use).pipe(
      Effect.provide(GitLab.layer),
      Effect.provideService(ForgeTransport, transport),
    )
  const revoke = client((gitlab) => gitlab.at(repository).revokeApproval(7))

  it("revokes an approval (lib/api/merge_request_approvals.rb)", async () => {
    expect(await play([post(`${MR}/unapprove`)], revoke)).toHaveProperty("value", undefined)
  })
  refuses("to revoke what was not approved", "Conflict", /not approved/, revoke, [
    failing(404, post(`${MR}/unapprove`)),
    readMr(),
  ])
  refuses("to revoke on a missing merge request", "NotFound", /404/, revoke, [
    failing(404, post(`${MR}/unapprove`)),
    failing(404, readMr()),
  ])

  it("sends a raw request untouched", async () => {
    const step = post(`${MR}/notes`, { body: "/merge" }, "accepted")
    const { value } = await play(
      [{ ...step, status: 202 }],
      client((gitlab) => gitlab.api(step.request)),
    )
    expect(value).toEqual({ status: 202, headers: {}, body: "accepted" })
  })
})

describe("capabilities", () => {
  it.each([
    ["15.6.8", ["pulls.files", "pulls.diff", "pulls.review:requestChanges"]],
    ["16.11.10-ee", ["pulls.review:requestChanges"]],
    ["17.0.0-pre", []],
    ["unknown", []],
  ])("of %s", (version, more) => expect(unsupported(version)).toEqual([...more, ...unsupported(null)]))

  it("reads the version once", async () => {
    const ask = (forge) => Effect.all([forge.supports("pulls.review:requestChanges"), forge.supports("pulls.diff")])
    expect((await play([version("16.4.0")], ask)).value).toEqual([false, true])
  })

  it("has no version for an anonymous caller or a narrow token", async () => {
    const unknown = { version: null, unsupported: unsupported(null) }
    expect((await play([], (forge) => forge.capabilities, { anonymous: true })).value).toEqual(unknown)
    expect((await play([failing(403, version())], (forge) => forge.capabilities)).value).toEqual(unknown)
  })

  refuses("a diff on 15.6", "Unsupported", /pulls.diff/, (forge) => forge.pulls.diff(7), [version("15.6.0")])
})

describe("reads", () => {
  it("follows x-next-page without a total", async () => {
    const script = [
      { ...page("~/repository/commits", [commit()]), headers: { "x-next-page": "2" } },
      { ...page("~/repository/commits", [commit({ id: BASE })], { page: 2 }), headers: { "x-next-page": "" } },
    ]
    const { value } = await play(script, (forge) => forge.commits.list().page())
    expect(value).toMatchObject({ items: [{ id: HEAD }, { id: BASE }], total: null, nextOffset: null })
  })

  it("gives anonymous callers the short form of a user", async () => {
    const script = [
      get("users", [{ id: 3, username: "owner", web_url: WEB }], { username: "owner" }),
      failing(403, get("users/3")),
    ]
    expect((await play(script, (forge) => forge.users.view("owner"))).value).toMatchObject({
      username: "owner",
      createdAt: null,
    })
  })

  it.each([
    [{ state: "locked" }, "mergeable"],
    [{ detailed_merge_status: "approvals_syncing" }, "unknown"],
    [{ detailed_merge_status: "conflict" }, "conflicting"],
    [{ detailed_merge_status: "draft_status", has_conflicts: true }, "conflicting"],
    [{ detailed_merge_status: "commits_status", has_conflicts: true }, "blocked"],
    [{ detailed_merge_status: "need_rebase" }, "behind"],
    [{ detailed_merge_status: "a_future_rule" }, "blocked"],
    [{ detailed_merge_status: undefined, merge_status: "can_be_merged" }, "mergeable"],
    [{ detailed_merge_status: undefined, merge_status: "cannot_be_merged_recheck" }, "unknown"],
  ])("reads %j as %s", async (wire, mergeability) => {
    expect((await play([readMr(wire), main], (forge) => forge.pulls.view(7))).value).toMatchObject({
      state: "open",
      mergeability,
    })
  })

  it("finds a fork's branch by the fork's owner", async () => {
    const requests = [5, 6, 8, null].map((id, index) => mergeRequest({ iid: index + 1, source_project_id: id }))
    const script = [
      page("~/merge_requests", requests, { source_branch: "main" }),
      get("projects/6", project({ id: 6, path_with_namespace: "contributor/app" })),
      failing(404, get("projects/8")),
    ]
    expect((await play(script, (forge) => forge.pulls.forBranch("Contributor:main"))).value).toMatchObject([
      { number: 2 },
    ])
  })

  it("leaves resolvable notes out of a merge request's comments, but not out of an issue's", async () => {
    const query = { sort: "asc", order_by: "created_at", activity_filter: "only_comments" }
    const script = (kind) => [readProject(), page(`~/${kind}/7/notes`, [note({ resolvable: true })], query)]
    expect((await play(script("merge_requests"), (forge) => forge.pulls.comments(7))).value).toEqual([])
    expect((await play(script("issues"), (forge) => forge.issues.comments(7))).value).toHaveLength(1)
  })

  it("marks a thread whose line has changed, and hides its system note", async () => {
    const notes = [
      note({ resolvable: true, resolved: true, position: { head_sha: BASE, old_path: "a.txt", old_line: 2 } }),
      note({ id: 32, system: true }),
    ]
    const { value } = await play([readMr(), get(`${MR}/discussions/d1`, { id: "d1", notes })], (forge) =>
      forge.threads.view(7, "d1"),
    )
    expect(value).toMatchObject({ outdated: true, resolved: true, path: "a.txt", line: 2, comments: [{ id: "31" }] })
  })

  refuses("an unknown revision", "NotFound", /404/, (forge) => forge.commits.list({ rev: "gone" }), [
    failing(404, get("~/repository/commits/gone", {}, { stats: false })),
  ])
  refuses("an unknown user", "NotFound", /nobody/, (forge) => forge.users.view("nobody"), [
    get("users", [], { username: "nobody" }),
  ])
  refuses("a blank user", "NotFound", /no user/, (forge) => forge.users.view(" "), [])
  refuses("a blank branch", "Invalid", /blank/, (forge) => forge.pulls.forBranch(" "), [])
  refuses("a file that is no template", "NotFound", /not a template/, (forge) => forge.templates.view("README.md"), [])
  refuses("the templates of a missing project", "NotFound", /404/, (forge) => forge.templates.list(), [
    failing(404, readProject()),
  ])
})
