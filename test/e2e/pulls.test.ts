// Which pull request, branch and remote a command means, on a real Gitea.
import { beforeAll, describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { json, ok, split, vcs } from "../cli/support.js"
import { overMcp } from "../support/commands.js"
import { cloneAs } from "../support/forgeClone.js"
import type { GiteaServer } from "../support/gitea.js"
import { live } from "../support/layouts.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"

describe.skipIf(!hasTools)("pull requests and the local repository", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    // The server of small pages is the one where `reviewer` may own forks.
    gitea = await sharedGitea({ ini: "[api]\nMAX_RESPONSE_ITEMS = 3" })
  })
  const api = (...args: Parameters<GiteaServer["api"]>) => Effect.promise(() => gitea.api(...args))
  const commit = (box, name) => Effect.zipRight(box.write(name, "x\n"), ok(box, `commit ${name} -m ${name}`))
  const refusal = (box, line) =>
    Effect.map(vcs(box, ...split(line)), ({ code, stderr }) => (code === 0 ? "It succeeded." : stderr))

  live("says when commits are unpushed, and forgets a merged one when its branch's name is used again", function* () {
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("unpushed"))
    const box = yield* cloneAs(gitea, "owner", cloneUrl)
    yield* ok(box, "checkout -b topic")
    yield* commit(box, "a")
    yield* ok(box, "push")
    yield* commit(box, "b")
    const lacks = [expect.stringContaining("topic has commits that #1 lacks")]
    for (const line of ["pr create Topic", "pr view", "pr checks 1", "pr comment 1 Done", "pr edit 1 --body Why"]) {
      expect((yield* json(box, line)).notices, line).toEqual(lacks)
    }
    yield* ok(box, "push")
    expect((yield* json(box, "pr status")).notices).toBeUndefined()

    yield* api("POST", "repos/owner/unpushed/branch_protections", { rule_name: "main", required_approvals: 1 })
    expect(yield* refusal(box, "pr merge 1 squash")).toContain("approvals")
    expect(yield* json(box, "pr merge 1 --squash --bypass --title Landed --delete-branch")).toMatchObject({
      outcome: "merged",
    })
    expect(yield* json(box, "pr view")).toMatchObject({ number: 1, state: "merged" })

    yield* box.git("checkout", "-q", "main")
    yield* box.git("branch", "-D", "topic")
    yield* ok(box, "checkout -b topic")
    expect(yield* refusal(box, "pr view")).toContain("has no pull request")
    yield* commit(box, "c")
    yield* ok(box, "push")
    expect(yield* refusal(box, "pr view")).toContain("has no pull request")
  })

  live("a write without a number takes the branch's only open pull request, and no other", function* () {
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("implied"))
    const box = yield* cloneAs(gitea, "owner", cloneUrl)
    const fork = yield* api("POST", "repos/owner/implied/forks", {}, "reviewer")
    yield* api("POST", `repos/${fork.full_name}/contents/f`, { content: "eAo=", new_branch: "topic" }, "reviewer")
    yield* api(
      "POST",
      "repos/owner/implied/pulls",
      { title: "Theirs", head: "reviewer:topic", base: "main" },
      "reviewer",
    )
    yield* api("POST", "repos/owner/implied/branches", { new_branch_name: "next" })
    yield* ok(box, "checkout -b topic")
    yield* commit(box, "a")
    yield* ok(box, "push")
    expect(yield* refusal(box, "pr merge squash")).toContain("no open pull request")

    yield* ok(box, "pr create Next --base next")
    yield* ok(box, "pr create Topic --draft")
    expect(yield* refusal(box, "pr merge --squash")).toContain("several open pull requests (#3, #2)")
    yield* ok(box, "pr close 2")
    expect(yield* json(box, "pr ready")).toMatchObject({ number: 3, draft: false })
    expect(yield* json(box, "pr edit --body Why")).toMatchObject({ number: 3, body: "Why" })
    yield* ok(box, "pr comment '2 things are left'")
    expect((yield* json(box, "pr view 3 --comments")).items).toMatchObject([{ body: "2 things are left" }])
    expect(yield* Effect.map(ok(box, "pr view --json title,body"), JSON.parse)).toMatchObject({ number: 3 })
    expect(yield* refusal(box, "pr merge '' squash")).toContain("number is empty")

    // Neither the name of a checkout nor that of the source makes a branch the pull request's own.
    yield* ok(box, "checkout -b pr-1 main")
    expect(yield* refusal(box, "pr merge squash")).toContain("neither tracks nor holds the head of #1")
    yield* box.git("branch", "-m", "topic", "kept")
    yield* ok(box, "checkout -b topic main")
    expect(yield* refusal(box, "pr merge squash")).toContain("neither tracks nor holds the head of #3")
    yield* box.git("checkout", "-q", "kept")
    yield* box.git("branch", "-M", "topic")

    yield* commit(box, "b")
    expect(yield* refusal(box, "pr merge squash")).toContain("has commits that #3 lacks")
    yield* box.git("reset", "-q", "--hard", "HEAD~")
    expect(yield* json(box, "pr merge squash")).toMatchObject({ number: 3, outcome: "merged" })
    expect(yield* refusal(box, "pr merge squash")).toContain("no open pull request")
  })

  live("withdraws no reviewer unasked, and merges nothing red unless that is accepted", function* () {
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("red"))
    const box = yield* cloneAs(gitea, "owner", cloneUrl)
    yield* ok(box, "checkout -b topic")
    yield* commit(box, "a")
    yield* ok(box, "push")
    const { head } = yield* json(box, "pr create Topic --reviewer reviewer --assignee @me")
    const blank = yield* vcs(box, "pr", "edit", "1", "--reviewer", "")
    expect(blank.stderr).toContain("A blank name changes nothing")
    expect(yield* json(box, "pr view")).toMatchObject({ requestedReviewers: ["reviewer"], assignees: ["owner"] })
    expect(yield* json(box, "pr edit 1 --no-reviewers --no-assignees")).toMatchObject({
      requestedReviewers: [],
      assignees: [],
    })
    yield* api("POST", "repos/owner/red/pulls/1/reviews", { event: "REQUEST_CHANGES", body: "No." }, "reviewer")
    expect((yield* json(box, "pr edit 1 --add-reviewer reviewer")).requestedReviewers).toEqual(["reviewer"])

    yield* api("POST", `repos/owner/red/statuses/${head}`, { context: "build", state: "failure" })
    expect(yield* refusal(box, "pr merge 1 squash")).toContain(
      "The check build is failing. reviewer asked for changes.",
    )
    expect(yield* refusal(box, "pr merge 1 squash --accept failingCheck")).toContain("accept changesRequested to")
    expect(yield* refusal(box, "pr merge 1 squash --accept all")).toContain("one of failingCheck, pendingCheck")
    expect((yield* json(box, "pr merge 1 squash --accept failing-check,changesRequested")).outcome).toBe("merged")
  })

  live("follows remote.pushDefault to a fork, from another worktree, and keeps its checkout off origin", function* () {
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("triangle"))
    const fork = yield* api("POST", "repos/owner/triangle/forks", {}, "reviewer")
    const box = yield* cloneAs(gitea, "reviewer", cloneUrl)
    const other = { ...box, dir: `${box.home}/other` }
    yield* box.git("remote", "add", "fork", fork.clone_url)
    yield* box.git("config", "remote.pushDefault", "fork")
    yield* box.git("worktree", "add", "-q", "--track", "-b", "topic", other.dir, "origin/main")
    yield* box.write(`${other.dir}/a`, "x\n")
    yield* ok(other, "commit a -m a")
    yield* ok(other, "push")
    const pull = { number: 1, sourceBranch: "topic", fork: "reviewer/triangle" }
    expect(yield* json(box, `pr create Topic --worktree ${other.dir}`)).toMatchObject(pull)
    expect(yield* json(other, "pr view")).toMatchObject(pull)
    expect(yield* json(box, `pr view --worktree ${other.dir}`)).toMatchObject(pull)

    for (const backend of ["git", "jj"]) {
      const maintainer = yield* cloneAs(gitea, "owner", cloneUrl, backend)
      yield* ok(maintainer, "pr checkout 1")
      yield* commit(maintainer, "fix")
      expect(yield* refusal(maintainer, "push")).toContain("comes from topic in reviewer/triangle")
      expect((yield* json(maintainer, "pr view")).notices).toEqual([expect.stringContaining("pr-1 has commits")])
    }
    const { answer, client } = yield* overMcp(box, "--allow-write", "--allow-repos", "owner/*")
    const link = (yield* json(box, "pr view 1")).url
    for (const number of [1, link]) {
      expect((yield* answer("forge_pr_update_branch", { number })).text).toContain("reviewer/triangle are not allowed")
    }
    expect(JSON.stringify(yield* Effect.promise(() => client.listTools()))).not.toMatch(/bypass|force_merge/)
    expect((yield* api("GET", "repos/owner/triangle/branches")).map(({ name }) => name)).toEqual(["main"])

    yield* api("POST", "repos/owner/triangle/contents/later", { content: "eAo=" })
    const { head } = yield* json(box, `pr update-branch ${link}`)
    expect((yield* api("GET", "repos/reviewer/triangle/branches/topic")).commit).toMatchObject({
      id: head,
      message: expect.stringContaining("Merge"),
    })

    // From a fork's clone, a write without a number finds the pull request upstream, which must be allowed too.
    const forked = yield* cloneAs(gitea, "reviewer", fork.clone_url)
    yield* forked.git("remote", "add", "upstream", cloneUrl)
    yield* ok(forked, "switch topic")
    expect((yield* json(forked, "pr comment Updated")).notices).toEqual(["#1 is in owner/triangle."])
    const narrow = yield* overMcp(forked, "--allow-write", "--allow-repos", "reviewer/*")
    expect((yield* narrow.answer("forge_pr_merge", { strategy: "squash" })).text).toContain(
      "owner/triangle are not allowed",
    )

    yield* ok(box, "pr close 1")
    expect(yield* json(other, "pr view")).toMatchObject({ state: "closed" })
    expect(yield* json(box, "pr reopen 1")).toMatchObject({ state: "open" })

    const outsider = yield* cloneAs(gitea, "reviewer", fork.clone_url)
    yield* outsider.git("remote", "add", "upstream", cloneUrl)
    expect(yield* refusal(outsider, "pr create Lost --source absent")).toMatch(/^vcs: .*absent.*\n$/)
  })
})
