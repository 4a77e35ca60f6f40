import { describe, expect, it } from "vitest"
import {
  BASE,
  branch,
  failing,
  HEAD,
  MERGED,
  MR,
  merge,
  mergeRequest,
  others,
  play,
  post,
  put,
  readMr,
  readProject,
  refuses,
  remove,
} from "./script.js"

describe("merging and closing", () => {
  const merging =
    (strategy, more = {}) =>
    (forge) =>
      forge.pulls.merge(7, { strategy, ...more })
  const setSquash = (squash, more = {}) => put(MR, { squash }, mergeRequest({ squash, ...more }))

  for (const [strategy, settings, instead] of [
    ["rebase", {}, "merge or squash"],
    ["rebase", { merge_method: "rebase_merge" }, "merge or squash"],
    ["merge", { merge_method: "ff" }, "rebase or squash"],
    ["merge", { squash_option: "always" }, "squash"],
    ["squash", { squash_option: "never" }, "merge"],
  ]) {
    refuses(`${strategy} under ${JSON.stringify(settings)}`, "Conflict", `use ${instead}\\.$`, merging(strategy), [
      readProject(settings),
    ])
  }

  it("unticks the squash box, which the merge call cannot", async () => {
    const script = [readProject(), readMr({ squash: true }), setSquash(false), merge()]
    expect((await play(script, merging("merge"))).value.outcome).toBe("merged")
  })

  it("says that a squash comes with a merge commit", async () => {
    const outcome = await play([readProject(), readMr(), setSquash(true), merge({ squash: true })], merging("squash"))
    expect(outcome).toMatchObject({
      value: { mergeCommit: MERGED },
      notices: [expect.stringContaining("merge commit")],
    })
  })

  it("waits while GitLab checks", async () => {
    const script = [readProject(), readMr({ detailed_merge_status: "checking" }), readMr(), merge()]
    expect((await play(script, merging("merge"))).value.outcome).toBe("merged")
  })

  refuses("after five seconds of checking", "Conflict", /405: checking/, merging("merge"), [
    readProject(),
    ...Array(6).fill(readMr({ detailed_merge_status: "checking" })),
    failing(405, merge()),
  ])
  refuses("against a branch rule, and puts the box back", "Conflict", /forbids squashing/, merging("squash"), [
    readProject(),
    readMr(),
    setSquash(true, { squash_on_merge: false }),
    setSquash(false),
  ])
  refuses("without an answer, and leaves the box", "Unavailable", /502/, merging("squash"), [
    readProject(),
    readMr(),
    setSquash(true),
    failing(502, merge({ squash: true })),
  ])
  refuses("a moved head", "Conflict", /head is a+, not b+/, merging("merge", { expectedHead: BASE }), [
    readProject(),
    readMr(),
  ])
  refuses("a head that moves meanwhile", "Conflict", /409/, merging("merge"), [
    readProject(),
    readMr(),
    failing(409, merge()),
  ])
  refuses("a 401 as a matter of role", "Forbidden", /may not merge into main/, merging("merge"), [
    readProject(),
    readMr(),
    failing(401, merge()),
  ])
  refuses("a branch that is behind", "Conflict", /rebase the branch/, merging("rebase"), [
    readProject({ merge_method: "ff" }),
    readMr({ detailed_merge_status: "need_rebase" }),
    failing(405, merge()),
  ])
  refuses("in a moved project, in GitLab's words", "Conflict", /moved projects/, merging("merge"), [
    readProject(),
    readMr(),
    { ...merge(), status: 405, body: { message: "Non GET methods are not allowed for moved projects" } },
  ])
  refuses("a 422 as a conflict", "Conflict", /422/, merging("merge"), [readProject(), readMr(), failing(422, merge())])
  refuses("a 200 that merged nothing", "Conflict", /hook said no/, merging("merge"), [
    readProject(),
    readMr(),
    merge({}, { merge_error: "hook said no" }),
  ])
  refuses("a second merge", "Conflict", /already merged/, merging("merge"), [
    readProject(),
    readMr({ state: "merged" }),
  ])
  refuses("to leave a branch silently", "Forbidden", /protected/, merging("merge", { deleteBranch: true }), [
    readProject(),
    readMr(),
    branch({ protected: true }),
  ])

  refuses("to merge and delete a fork's branch", "Invalid", /fork/, merging("merge", { deleteBranch: true }), [
    readProject(),
    readMr({ source_project_id: 6 }),
  ])

  it("retargets those on top before it deletes the branch, and leaves that to no auto-merge", async () => {
    const above = [mergeRequest({ iid: 8 })]
    const retarget = put("~/merge_requests/8", { target_branch: "main" }, above[0])
    const start = [readProject(), readMr(), branch()]
    const script = [...start, merge(), branch(), ...others(above), retarget, remove("~/repository/branches/fix|it")]
    const { requests, notices } = await play(script, merging("merge", { deleteBranch: true }))
    expect([requests.at(-1).method, notices]).toEqual(["DELETE", ["#8 targeted fix/it, and now targets main."]])
    const { error } = await play([...start, ...others(above)], merging("merge", { deleteBranch: true, auto: true }))
    expect(error.message).toContain("still needed by #8")
  })

  it.each([
    ["merge", { title: "T", message: "M" }, { merge_commit_message: "T\n\nM" }],
    ["squash", { message: "M" }, { squash: true, squash_commit_message: "Title\n\nM" }],
  ])("gives a %s its message", async (strategy, words, sent) => {
    const script = [readProject(), readMr({ squash: strategy === "squash" }), merge(sent)]
    expect((await play(script, merging(strategy, words))).value.outcome).toBe("merged")
  })

  const trains = readProject({ merge_trains_enabled: true, merge_pipelines_enabled: true })
  refuses("to pass a merge train by", "Conflict", /merge train/, merging("merge"), [trains, readMr()])
  it("joins a train as an auto-merge, and passes it only as a bypass", async () => {
    const sent = { sha: HEAD, squash: false, auto_merge: true, when_pipeline_succeeds: true }
    const script = [
      trains,
      readMr({ force_remove_source_branch: true }),
      put(MR, { remove_source_branch: false }, mergeRequest()),
      post("~/merge_trains/merge_requests/7", sent, []),
    ]
    expect((await play(script, merging("merge", { auto: true }))).value.outcome).toBe("scheduled")
    expect((await play([trains, readMr(), merge()], merging("merge", { bypass: true }))).value.outcome).toBe("merged")
  })

  const closing = (forge) => forge.pulls.close(7, { deleteBranch: true })
  refuses("to close a merged one", "Conflict", /already merged/, closing, [readMr({ state: "merged" })])
  refuses("to delete a fork's branch", "Invalid", /fork/, closing, [readMr({ source_project_id: 6 })])
  refuses("to delete newer commits", "Conflict", /moved past/, closing, [
    readMr({ state: "closed" }),
    branch({ commit: { id: BASE } }),
  ])

  it("answers a close whose branch could not be deleted, with a notice", async () => {
    const closed = put(MR, { state_event: "close" }, mergeRequest({ state: "closed" }))
    const script = [
      readMr(),
      branch(),
      closed,
      branch(),
      ...others(),
      failing(403, remove("~/repository/branches/fix|it")),
    ]
    expect(await play(script, closing)).toMatchObject({
      value: { state: "closed" },
      notices: [expect.stringMatching(/^#7 is closed, but its branch fix\/it was not deleted: .*403/)],
    })
  })

  it("closes again once the branch is gone", async () => {
    const script = [
      readMr({ state: "closed" }),
      failing(404, branch()),
      put(MR, { state_event: "close" }, mergeRequest({ state: "closed" })),
      failing(404, branch()),
    ]
    expect((await play(script, closing)).value.state).toBe("closed")
  })
})
