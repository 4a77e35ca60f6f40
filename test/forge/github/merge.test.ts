// A script fails on any request that it lacks, so a refusal below also shows that nothing was written.
import { describe, expect, it } from "vitest"
import { branch, graphOf, green, HEAD, missing, play, pull, repository, side } from "./support.js"

const open = (fields) => ["GET pulls/7", pull(fields)]
const merged = ["PUT pulls/7/merge", { merged: true, sha: "c0ffee" }]
const ended = { state: "closed", merged_at: "2026-01-01T00:00:00Z" }
const graphWith = (queue, more) => {
  const graph = graphOf([])
  Object.assign(graph.repository.pullRequest, queue)
  return { ...graph, ...more }
}
const merge = (steps, options, graph = graphWith(), usual = []) =>
  play(steps, (f) => f.pulls.merge(7, { strategy: "squash", ...options }), { graph, usual: [...usual, ...green] })
const close = (steps) => play(steps, (f) => f.pulls.close(7, { deleteBranch: true }))
const mutations = ({ writes }) => writes.map(({ graphql }) => /(\w+)\(input/.exec(graphql)[1])

describe("mergeability", () => {
  const view = async (...steps) => (await play(steps, (f) => f.pulls.view(7))).value

  it.each([
    [{ mergeable: false, mergeable_state: "dirty" }, "conflicting"],
    [{ mergeable_state: "unstable" }, "mergeable"],
    [{ mergeable_state: "behind" }, "behind"],
    [{ draft: true }, "blocked"],
  ])("with %j is %s, once GitHub has worked it out", async (fields, mergeability) => {
    expect((await view(open({ mergeable: null }), open(fields))).mergeability).toBe(mergeability)
  })

  it.each([{ mergeable: null }, { mergeable_state: "a_new_word" }])(
    "stays unknown with %j, and stops a merge",
    async (fields) => {
      const steps = Array(9).fill(open(fields))
      expect((await view(...steps)).mergeability).toBe("unknown")
      expect((await merge(steps)).error.message).toContain("still being checked")
    },
  )

  it("is blocked by a target that has itself merged", async () => {
    const below = pull({ ...ended, number: 6, head: side("below") })
    const steps = [open({ base: side("below") }), branch("below"), ["GET pulls", [below]], ["GET pulls/6", below]]
    expect(await view(...steps)).toMatchObject({ mergeability: "blocked", retargetTo: "main" })
    expect((await merge(steps)).error.message).toContain("retarget it to main")
  })

  it("is not blocked by a target that merges again and again, or is protected", async () => {
    const release = (number) => pull({ ...ended, number, head: side("develop") })
    const into = open({ base: side("develop") })
    expect((await view(into, branch("develop"), ["GET pulls", [release(5), release(6)]])).retargetTo).toBeNull()
    expect((await view(into, branch("develop", { protected: true }))).retargetTo).toBeNull()
  })
})

describe("merging", () => {
  it.each([false, true])("refuses a head that moved (auto: %s)", async (auto) => {
    expect((await merge([open()], { auto, expectedHead: "b2b2b2b" })).error.reason).toBe("Conflict")
  })

  it("refuses one that is already merged", async () => {
    for (const write of [merge, close]) expect((await write([open(ended)])).error.message).toContain("already merged")
  })

  it.each([
    ["blocked", "a rule of its target"],
    ["behind", "update its branch"],
  ])(
    "refuses a %s one, which GitHub would merge for an admin, unless asked to bypass",
    async (mergeable_state, advice) => {
      expect((await merge([open({ mergeable_state })])).error.message).toContain(advice)
      expect((await merge([open({ mergeable_state }), merged], { bypass: true })).value.outcome).toBe("merged")
    },
  )

  it.each([{ auto: true, bypass: true }, { strategy: "rebase", title: "T" }, { title: "Two\nlines" }])(
    "refuses %j",
    async (options) => {
      expect((await merge([], options)).error.reason).toBe("Invalid")
    },
  )

  it.each([false, true])("merges the checked head, with the given words (auto: %s)", async (auto) => {
    const { value, writes } = await merge([open(), merged], { auto, title: "T", message: "M" })
    expect([value.outcome, writes[0].body]).toEqual([
      "merged",
      { merge_method: "squash", sha: HEAD, commit_title: "T", commit_message: "M" },
    ])
  })

  it("merges on a server from before merge queues", async () => {
    const old = ["graphql", { errors: [{ message: "Field 'mergeQueueEntry' doesn't exist on type 'PullRequest'" }] }]
    expect((await merge([open(), old, merged], {}, null)).value.outcome).toBe("merged")
  })

  it("merges the bottom of a stack in the background, and refuses to take others along", async () => {
    const stack = { base: { ref: "main" } }
    const result = (status, details) => ({ status, details: { message: "Said", ...details } })
    const { value, writes } = await merge([
      open({ stack }),
      ["PUT pulls/7/merge-async", result("pending", { uuid: "u" }), { status: 202 }],
      ["GET pulls/7/merge-async/u", result("merged", { sha: "c0ffee" })],
    ])
    expect([value.mergeCommit, writes[0].body.bypass_rules]).toEqual(["c0ffee", undefined])
    expect((await merge([open({ stack }), ["PUT pulls/7/merge-async", result("failed")]])).error.reason).toBe(
      "Conflict",
    )
    expect((await merge([open({ stack, base: side("below") })])).error.message).toContain("below it")

    const queued = [open({ stack }), ["PUT pulls/7/merge-async", result("enqueued")]]
    const joined = await merge(queued, { auto: true }, graphWith({ isMergeQueueEnabled: true }))
    expect([joined.value.outcome, joined.writes[0].body.merge_action]).toEqual(["scheduled", "merge_queue"])
  })
})

const statuses = (states, sha = HEAD) => {
  const statuses = Object.entries(states).map(([context, state]) => ({ context, state }))
  return [`GET commits/${sha}/status`, { total_count: statuses.length, statuses }]
}
const requiring = (...contexts) => branch("main", { protection: { required_status_checks: { contexts } } })
const forbidden = (route) => [route, { message: "Resource not accessible" }, { status: 403 }]

describe("checks and reviews", () => {
  const under = (usual, options, steps = [open()], graph = graphWith()) => merge(steps, options, graph, usual)
  const reviewed = (...states) => [
    "GET pulls/7/reviews",
    states.map((state, id) => ({ id, state, user: { login: "ann" } })),
  ]

  it.each([
    ["failingCheck", statuses({ ci: "failure" }), "The check ci is failing."],
    ["pendingCheck", statuses({ ci: "pending" }), "The check ci has not finished."],
    ["changesRequested", reviewed("CHANGES_REQUESTED", "COMMENTED"), "ann asked for changes."],
  ])("stop a merge over a %s, until that is accepted", async (kind, cause, said) => {
    const others = ["failingCheck", "pendingCheck", "changesRequested"].filter((other) => other !== kind)
    for (const options of [{}, { accept: others }, { auto: true }]) {
      expect((await under([cause], options)).error).toMatchObject({
        reason: "Conflict",
        message: expect.stringContaining(said),
      })
    }
    expect((await under([cause], { accept: [kind] }, [open(), merged])).writes[0].body.sha).toBe(HEAD)
  })

  it("do not once the reviewer has approved", async () => {
    expect((await under([reviewed("CHANGES_REQUESTED", "APPROVED")], {}, [open(), merged])).value.outcome).toBe(
      "merged",
    )
  })

  it("keep a failing one out of the queue", async () => {
    const queue = graphWith({ isMergeQueueEnabled: true })
    expect(await under([statuses({ ci: "failure" })], { auto: true }, [open()], queue)).toMatchObject({
      error: { reason: "Conflict" },
      writes: [],
    })
  })

  it.each([
    ["reviews", [forbidden("GET pulls/7/reviews")], ["changesRequested"]],
    ["checks", [forbidden(`GET commits/${HEAD}/status`)], ["failingCheck", "pendingCheck"]],
    [
      "checks",
      [forbidden(`GET commits/${HEAD}/check-runs`), forbidden("GET actions/runs")],
      ["failingCheck", "pendingCheck"],
    ],
  ])("stop a merge when the %s cannot be read (%#)", async (part, hidden, accept) => {
    expect((await under(hidden, { accept: accept.slice(1) })).error.message).toContain(`its ${part} could not be read`)
    expect((await under(hidden, { accept }, [open(), merged])).value.outcome).toBe("merged")
  })

  it("go by GitHub's own word for the check runs that the token may not read", async () => {
    const hidden = [forbidden(`GET commits/${HEAD}/check-runs`)]
    expect((await under(hidden, {}, [open({ mergeable_state: "unstable" })])).error.message).toContain(
      "accept failingCheck",
    )
    expect((await under(hidden, {}, [open(), merged])).value.outcome).toBe("merged")
  })

  it("are left to an auto-merge only where GitHub waits for them", async () => {
    const blocked = [open({ mergeable_state: "blocked" })]
    const both = statuses({ build: "pending", lint: "pending" })
    const set = await under([both, requiring("build", "lint")], { auto: true }, blocked)
    expect([set.value.outcome, set.writes[0].variables.input.expectedHeadOid]).toEqual(["scheduled", HEAD])
    const one = [both, requiring("build")]
    expect(await under(one, { auto: true }, blocked)).toMatchObject({
      error: { message: expect.stringMatching(/set\. The check lint has not finished\. .*would not wait/) },
      writes: [],
    })
    expect((await under(one, { auto: true, accept: ["pendingCheck"] }, blocked)).error.message).toContain("later push")
    const accepting = { auto: true, accept: ["pendingCheck", "failingCheck"] }
    expect((await under(one, accepting, blocked)).value.outcome).toBe("scheduled")
    expect((await under([both], accepting, [open({ mergeable_state: "unstable" })])).error.reason).toBe("Conflict")
  })

  it("that have passed must be required, for an auto-merge that awaits an approval", async () => {
    const blocked = [open({ mergeable_state: "blocked" })]
    const green = statuses({ build: "success", lint: "success" })
    expect(await under([green, requiring("build")], { auto: true }, blocked)).toMatchObject({
      error: { reason: "Conflict", message: expect.stringMatching(/not require lint, .* accept failingCheck/) },
      writes: [],
    })
    expect((await under([green, requiring("build", "lint")], { auto: true }, blocked)).value.outcome).toBe("scheduled")
    expect((await under([green], { auto: true, accept: ["failingCheck"] }, blocked)).value.outcome).toBe("scheduled")
  })

  describe("that have not started", () => {
    const OLD = "b2".repeat(20)
    const other = (number, fields) => pull({ number, head: { ...side("other"), sha: OLD }, ...fields })
    const bare = [
      statuses({}),
      statuses({}, OLD),
      [`GET commits/${OLD}/check-runs`, { total_count: 0 }],
      ["GET pulls/7/commits", [{ sha: HEAD }]],
      ["GET pulls", []],
      missing("GET contents/.github/workflows"),
    ]
    const checked = [`GET commits/${OLD}/check-runs`, { total_count: 1 }]
    const listing = (closed, open = []) => ["GET pulls", ({ query }) => (query.state === "open" ? open : closed)]
    const workflow = (text) => [
      ["GET contents/.github/workflows", [{ path: ".github/workflows/ci.yml" }]],
      ["GET contents/.github/workflows/ci.yml", { type: "file", sha: OLD, encoding: "base64", content: btoa(text) }],
    ]
    const unchecked = [1, 2, 3, 4, 5].map((number) => pull({ ...ended, number }))

    it.each([
      ["an earlier commit had some", [["GET pulls/7/commits", [{ sha: OLD }, { sha: HEAD }]], checked]],
      [
        "a head that was forced away had some",
        [
          [
            "GET actions/runs",
            ({ query }) => ({
              total_count: 0,
              workflow_runs: query.branch ? [{ created_at: "2026-02-01T00:00:00Z" }] : [],
            }),
          ],
        ],
      ],
      ["a merged pull request had some", [listing([other(6, ended)]), statuses({ ci: "success" }, OLD)]],
      ["an open one has some", [listing([], [other(6)]), checked]],
      ["the first pull request has a workflow", workflow("on:\n  pull_request:\njobs: {}\n")],
      ["a workflow runs on every push", workflow('"on": [push]\r\njobs:\r\n  tags: {}\r\n')],
    ])("are pending where %s", async (_, signs) => {
      for (const options of [{}, { auto: true }]) {
        expect((await under([...signs, ...bare], options)).error.message).toContain("Its checks have not started.")
      }
    })

    it.each([
      ["there is no CI", []],
      ["only the trunk has a workflow", workflow("# not on pull_request\non:\n  push:\n    branches: [main]\n")],
      ["the CI was given up", [listing(unchecked, [other(6, { updated_at: "2020-01-01T00:00:00Z" })]), checked]],
    ])("are none where %s", async (_, signs) => {
      expect((await under([...signs, ...bare], {}, [open(), merged])).value.outcome).toBe("merged")
    })
  })
})

describe("a pull request in one of GitHub's stacks", () => {
  const stack = { base: { ref: "main" } }
  const under = (details) => [
    "PUT pulls/7/merge-async",
    { status: "pending", details: { message: "Exists", uuid: "u", ...details } },
    { status: 409 },
  ]

  it("is not sent to an auto-merge, which it cannot have", async () => {
    const waiting = [open({ stack, mergeable_state: "blocked" })]
    expect((await merge(waiting)).error.message).not.toContain("auto")
    expect(await merge(waiting, { auto: true })).toMatchObject({ error: { reason: "Unsupported" }, writes: [] })
  })

  it("follows the merge that is already under way, unless that is another", async () => {
    const done = ["GET pulls/7/merge-async/u", { status: "merged", details: { message: "Done", sha: "c0ffee" } }]
    const same = { merge_method: "squash", expected_head_sha: HEAD }
    expect((await merge([open({ stack }), under(same), done])).value.mergeCommit).toBe("c0ffee")
    for (const other of [{ merge_method: "rebase" }, { expected_head_sha: "b2" }]) {
      expect((await merge([open({ stack }), under({ ...same, ...other })])).error.message).toContain("already merging")
    }
  })

  it("fails with GitHub's own words", async () => {
    const failed = { status: "failed", details: { message: "Pull request is closed." } }
    expect(
      (await merge([open({ stack }), ["PUT pulls/7/merge-async", failed, { status: 400 }]])).error.message,
    ).toContain("is closed")
    expect((await merge([open({ stack }), forbidden("PUT pulls/7/merge-async")])).error.reason).toBe("Forbidden")
  })
})

describe("a merge queue", () => {
  const queue = { isMergeQueueEnabled: true }

  it("is not passed by, and takes no message", async () => {
    expect((await merge([open()], {}, graphWith(queue))).error.message).toContain("ask for an auto-merge")
    expect((await merge([open()], { auto: true, title: "T" }, graphWith(queue))).error.reason).toBe("Invalid")
  })

  it("is joined at once, with a word on whose strategy applies", async () => {
    const outcome = await merge([open()], { auto: true }, graphWith(queue))
    expect(outcome).toMatchObject({
      value: { outcome: "scheduled" },
      notices: [expect.stringContaining("in place of squash")],
    })
    expect(mutations(outcome)).toEqual(["enqueuePullRequest"])
  })

  it("is joined later by one that is not ready", async () => {
    const enqueuePullRequest = () => new Error("Pull request has pending required checks")
    const outcome = await merge(
      [open({ mergeable_state: "blocked" })],
      { auto: true },
      graphWith(queue, { enqueuePullRequest }),
      [statuses({ ci: "pending" }), requiring("ci")],
    )
    expect([outcome.value.outcome, mutations(outcome)]).toEqual([
      "scheduled",
      ["enqueuePullRequest", "enablePullRequestAutoMerge"],
    ])
  })

  it("shows a pull request's place, and is not joined twice", async () => {
    const graph = graphWith({ ...queue, mergeQueueEntry: { state: "AWAITING_CHECKS", position: 2 } })
    expect((await play([], (f) => f.pulls.queueEntry(7), { graph })).value).toEqual({
      state: "awaiting_checks",
      position: 2,
    })
    expect(await merge([open()], { auto: true }, graph)).toMatchObject({ value: { outcome: "scheduled" }, writes: [] })
  })
})

describe("deleting the branch", () => {
  const source = branch("fix/crash")
  const others = (siblings = [], dependents = []) => [
    ["GET pulls", siblings],
    ["GET pulls", dependents],
  ]
  const deletion = (status, message) => ["DELETE git/refs/heads/fix/crash", { message }, { status }]
  const above = pull({ number: 8, head: side("above"), base: side("fix/crash") })
  const closing = ["PATCH pulls/7", pull({ state: "closed" })]

  it.each([
    ["a fork's branch", side("fix/crash", "fork")],
    ["a deleted fork's branch", { ...side("fix/crash"), repo: null }],
    ["the default branch", side("main")],
  ])("is refused for %s, before anything changes", async (_, head) => {
    expect((await merge([open({ head })], { deleteBranch: true })).error.reason).toBe("Invalid")
    expect((await close([open({ head })])).error.reason).toBe("Invalid")
  })

  it.each([
    ["is deleted", [source, ...others(), deletion(204)], 0],
    ["is gone already", [missing(source[0])], 0],
    ["was renamed", [branch("fix/crash", { name: "other" })], 0],
    ["goes meanwhile", [source, ...others(), deletion(422, "Reference does not exist")], 0],
    ["is protected", [source, ...others(), deletion(422, "Cannot delete this protected branch")], 1],
    ["has new commits", [branch("fix/crash", { commit: { sha: "b2".repeat(20) } })], 1],
    ["has another pull request", [source, ["GET pulls", [pull({ number: 9 })]]], 1],
    ["has one on top that cannot move", [source, ...others([], [above]), ["PATCH pulls/8", "", { status: 422 }]], 1],
  ])("reports the merge when the branch %s", async (_, steps, count) => {
    const { value, notices } = await merge([open(), merged, ...steps], { deleteBranch: true })
    expect(value).toMatchObject({ outcome: "merged", mergeCommit: "c0ffee", head: HEAD })
    expect(notices).toEqual(Array(count).fill(expect.stringContaining("was not deleted")))
  })

  it("first retargets the pull requests on top, which GitHub would close", async () => {
    const steps = [open(), merged, source, ...others([], [above]), ["PATCH pulls/8", above], deletion(204)]
    const { writes, notices, requests } = await merge(steps, { deleteBranch: true })
    expect(writes.map(({ method, body }) => [method, body?.base])).toEqual([
      ["PUT", undefined],
      ["PATCH", "main"],
      ["DELETE", undefined],
    ])
    expect(requests.at(-3).query).toMatchObject({ base: "fix/crash", state: "open" })
    expect(notices).toEqual(["#8 targeted fix/crash, and now targets main."])
  })

  it("follows the closing, and is left out while a pull request stands on the branch", async () => {
    const first = await close([open(), closing, source, ...others(), deletion(204)])
    expect(first.writes.map(({ method }) => method)).toEqual(["PATCH", "DELETE"])
    expect((await close([open({ state: "closed" }), missing(source[0])])).value.state).toBe("closed")
    expect((await close([open(), closing, source, ...others([], [above])])).notices).toEqual([
      expect.stringContaining("target of #8"),
    ])
  })
})

describe("updating the branch", () => {
  const behind = (behind_by) => [`GET compare/main...${HEAD}`, { behind_by }]
  const update = (...steps) => play([open(), ...steps], (f) => f.pulls.updateBranch(7))

  it("waits for the new head", async () => {
    const moved = open({ head: { ...side("fix/crash"), sha: "b2" } })
    const { value, writes } = await update(behind(1), ["PUT pulls/7/update-branch", {}, { status: 202 }], open(), moved)
    expect([value.head, writes[0].body]).toEqual(["b2", { expected_head_sha: HEAD }])
  })

  it("leaves a current one alone, and names a conflict", async () => {
    expect((await update(behind(0))).notices).toEqual([expect.stringContaining("nothing was changed")])
    const conflict = ["PUT pulls/7/update-branch", { message: "merge conflict between base and head" }, { status: 422 }]
    expect((await update(behind(1), conflict)).error.reason).toBe("Conflict")
  })

  it("does not take a repository's name for a conflict", async () => {
    const refused = ["PUT pulls/7/update-branch", { message: "Resource not accessible" }, { status: 403 }]
    const { error } = await play([open(), behind(1), refused], (f) => f.pulls.updateBranch(7), {
      repository: { owner: "owner", name: "conflict-tools" },
    })
    expect(error.reason).toBe("Forbidden")
  })
})

it("tells an organisation's fork from its own repository", async () => {
  const head = { ...side("topic"), repo: repository({ full_name: "owner/copy" }) }
  const { value, writes } = await play([["POST pulls", pull({ head })]], (f) =>
    f.pulls.create({ title: "T", source: "owner/copy:topic", target: "main" }),
  )
  expect([value.fork, writes[0].body]).toMatchObject(["owner/copy", { head: "owner:topic", head_repo: "owner/copy" }])
  const both = ["GET pulls", [pull({ number: 8, head }), pull({ head: side("topic") })]]
  for (const [source, number] of [
    ["topic", 7],
    ["owner:topic", 7],
    ["Owner/Copy:topic", 8],
  ]) {
    expect((await play([both], (f) => f.pulls.forBranch(source))).value).toMatchObject([{ number }])
  }
})
