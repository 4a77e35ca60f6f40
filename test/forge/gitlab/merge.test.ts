import { describe, expect, it } from "vitest"
import {
  BASE,
  branch,
  checkSteps,
  failing,
  get,
  HEAD,
  historySteps,
  job,
  MERGED,
  MR,
  merge,
  mergeRequest,
  others,
  page,
  pipeline,
  play,
  post,
  put,
  readMr,
  readProject,
  refuses,
  remove,
  reviewSteps,
  unopposed,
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
    const script = [readProject(), readMr({ squash: true }), ...unopposed, setSquash(false), merge()]
    expect((await play(script, merging("merge"))).value.outcome).toBe("merged")
  })

  it("says that a squash comes with a merge commit", async () => {
    const outcome = await play(
      [readProject(), readMr(), ...unopposed, setSquash(true), merge({ squash: true })],
      merging("squash"),
    )
    expect(outcome).toMatchObject({
      value: { mergeCommit: MERGED },
      notices: [expect.stringContaining("merge commit")],
    })
  })

  it("waits while GitLab checks", async () => {
    const script = [readProject(), readMr({ detailed_merge_status: "checking" }), readMr(), ...unopposed, merge()]
    expect((await play(script, merging("merge"))).value.outcome).toBe("merged")
  })

  refuses("after five seconds of checking", "Conflict", /405: checking/, merging("merge"), [
    readProject(),
    ...Array(6).fill(readMr({ detailed_merge_status: "checking" })),
    ...unopposed,
    failing(405, merge()),
  ])
  refuses("against a branch rule, and puts the box back", "Conflict", /forbids squashing/, merging("squash"), [
    readProject(),
    readMr(),
    ...unopposed,
    setSquash(true, { squash_on_merge: false }),
    setSquash(false),
  ])
  refuses("without an answer, and leaves the box", "Unavailable", /502/, merging("squash"), [
    readProject(),
    readMr(),
    ...unopposed,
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
    ...unopposed,
    failing(409, merge()),
  ])
  refuses("a 401 as a matter of role", "Forbidden", /may not merge into main/, merging("merge"), [
    readProject(),
    readMr(),
    ...unopposed,
    failing(401, merge()),
  ])
  refuses("a branch that is behind", "Conflict", /rebase the branch/, merging("rebase"), [
    readProject({ merge_method: "ff" }),
    readMr({ detailed_merge_status: "need_rebase" }),
    ...unopposed,
    failing(405, merge()),
  ])
  refuses("in a moved project, in GitLab's words", "Conflict", /moved projects/, merging("merge"), [
    readProject(),
    readMr(),
    ...unopposed,
    { ...merge(), status: 405, body: { message: "Non GET methods are not allowed for moved projects" } },
  ])
  refuses("a 422 as a conflict", "Conflict", /422/, merging("merge"), [
    readProject(),
    readMr(),
    ...unopposed,
    failing(422, merge()),
  ])
  refuses("a 200 that merged nothing", "Conflict", /hook said no/, merging("merge"), [
    readProject(),
    readMr(),
    ...unopposed,
    merge({}, { merge_error: "hook said no" }),
  ])
  for (const options of [{}, { auto: true }, { bypass: true }]) {
    refuses(`a draft with ${JSON.stringify(options)}`, "Conflict", /^#7 is a draft/, merging("squash", options), [
      readProject(),
      readMr({ draft: true, detailed_merge_status: "draft_status" }),
    ])
  }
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
    const script = [
      ...start,
      ...unopposed,
      merge(),
      branch(),
      ...others(above),
      retarget,
      remove("~/repository/branches/fix|it"),
    ]
    const { requests, notices } = await play(script, merging("merge", { deleteBranch: true }))
    expect([requests.at(-1).method, notices]).toEqual(["DELETE", ["#8 targeted fix/it, and now targets main."]])
    const { error } = await play([...start, ...others(above)], merging("merge", { deleteBranch: true, auto: true }))
    expect(error.message).toContain("still needed by #8")
  })

  it.each([
    ["merge", { title: "T", message: "M" }, { merge_commit_message: "T\n\nM" }],
    ["squash", { message: "M" }, { squash: true, squash_commit_message: "Title\n\nM" }],
  ])("gives a %s its message", async (strategy, words, sent) => {
    const script = [readProject(), readMr({ squash: strategy === "squash" }), ...unopposed, merge(sent)]
    expect((await play(script, merging(strategy, words))).value.outcome).toBe("merged")
  })

  const trains = readProject({ merge_trains_enabled: true, merge_pipelines_enabled: true })
  refuses("to pass a merge train by", "Conflict", /merge train/, merging("merge"), [trains, readMr()])
  it("joins a train as an auto-merge, and passes it only as a bypass", async () => {
    const sent = { sha: HEAD, squash: false }
    const script = [
      trains,
      readMr({ force_remove_source_branch: true }),
      ...unopposed,
      put(MR, { remove_source_branch: false }, mergeRequest()),
      post("~/merge_trains/merge_requests/7", sent, []),
    ]
    expect((await play(script, merging("merge", { auto: true }))).value.outcome).toBe("scheduled")
    expect((await play([trains, readMr(), merge()], merging("merge", { bypass: true }))).value.outcome).toBe("merged")
  })

  describe("under checks and reviews", () => {
    const running = (status, more = {}) => {
      const head = pipeline({ status })
      return [readMr({ head_pipeline: head, ...more }), ...checkSteps(head, [job({ status })])]
    }
    const auto = merging("merge", { auto: true })
    const scheduling = merge(
      { auto_merge: true, merge_when_pipeline_succeeds: true },
      { merge_when_pipeline_succeeds: true },
    )
    const objecting = reviewSteps([{ user: { username: "ann" }, state: "requested_changes" }])

    it.each([
      ["failingCheck", [...running("failed"), ...reviewSteps()], "The check test is failing."],
      ["pendingCheck", [...running("running"), ...reviewSteps()], "The check test has not finished."],
      ["pendingCheck", [readMr({ head_pipeline: pipeline({ sha: BASE }) }), ...reviewSteps()], "have not started"],
      ["pendingCheck", [readMr(), ...historySteps([pipeline()]), ...reviewSteps()], "have not started"],
      ["changesRequested", [...running("success"), ...objecting], "ann asked for changes."],
    ])("refuses over a %s, until that is accepted (%#)", async (kind, steps, said) => {
      expect((await play([readProject(), ...steps], merging("merge"))).error.message).toContain(said)
      expect((await play([readProject(), ...steps, merge()], merging("merge", { accept: [kind] }))).value.outcome).toBe(
        "merged",
      )
    })

    it("takes the first merge request of a project with a CI file as not started", async () => {
      const [own, merged, open] = historySteps()
      const file = get("~/repository/files/.gitlab-ci.yml", {}, { ref: HEAD })
      const script = [readProject(), readProject(), readMr(), own, { ...merged, body: [] }, open, ...reviewSteps()]
      expect((await play([...script, file], auto)).error.message).toContain("have not started")
      expect((await play([...script, failing(404, file), merge()], auto)).value.outcome).toBe("merged")
    })

    it("refuses where the pipelines are hidden, and merges where they are turned off", async () => {
      const under = (builds_access_level) => [
        ...Array(2).fill(readProject({ builds_access_level })),
        readMr({ head_pipeline: undefined }),
        ...reviewSteps(),
      ]
      expect((await play(under("private"), merging("merge"))).error.message).toContain("checks could not be read")
      expect((await play([...under("disabled"), merge()], merging("merge"))).value.outcome).toBe("merged")
    })

    it("sets an auto-merge for a running pipeline, and merges a green one at once", async () => {
      expect(
        (await play([readProject(), ...running("running"), ...reviewSteps(), scheduling], auto)).value.outcome,
      ).toBe("scheduled")
      expect((await play([readProject(), ...running("success"), ...reviewSteps(), merge()], auto)).value.outcome).toBe(
        "merged",
      )
    })

    it("sets one before the head has a pipeline only where pipelines must succeed", async () => {
      const pushed = [readMr({ head_pipeline: pipeline({ sha: BASE }) }), ...reviewSteps()]
      expect((await play([readProject(), ...pushed], auto)).error.message).toContain("would not wait")
      const strict = readProject({ only_allow_merge_if_pipeline_succeeds: true })
      expect((await play([strict, ...pushed, scheduling], auto)).value.outcome).toBe("scheduled")
    })

    it("sets none for a child pipeline that its parent does not wait for", async () => {
      const head = pipeline({ status: "running" })
      const bridges = [job({ id: 82, name: "child", pipeline: head, downstream_pipeline: { id: 90, project_id: 5 } })]
      const script = [
        ...[readProject(), readMr({ head_pipeline: head }), ...reviewSteps()],
        ...checkSteps(head, [job({ status: "running" })], { bridges }),
        page("projects/5/pipelines/90/jobs", [job({ id: 91, status: "running" })]),
        page("projects/5/pipelines/90/bridges", []),
      ]
      expect((await play(script, auto)).error.message).toMatch(
        /set\. The check child \/ test has not finished\. The forge/,
      )
    })

    it.each([
      ["success", {}],
      ["running", { auto_merge: true, when_pipeline_succeeds: true }],
    ])("joins a train with a pipeline that is %s", async (status, waiting) => {
      const joining = post("~/merge_trains/merge_requests/7", { sha: HEAD, squash: false, ...waiting }, [])
      expect((await play([trains, ...running(status), ...reviewSteps(), joining], auto)).value.outcome).toBe(
        "scheduled",
      )
    })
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
