import { beforeAll, describe, expect } from "@effect/vitest"
import { Deferred, Effect, Fiber } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { overMcp, vcs } from "../support/commands.js"
import { cloneAs, postStatus } from "../support/forgeClone.js"
import type { GiteaServer } from "../support/gitea.js"
import { eventually, live } from "../support/layouts.js"
import { matrix } from "../support/matrix.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"

describe.skipIf(!hasTools)("the review loop on a real Gitea", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    gitea = await sharedGitea()
  })

  const agent = (user, cloneUrl, backend = "git", ...flags) =>
    Effect.gen(function* () {
      const box = yield* cloneAs(gitea, user, cloneUrl, backend)
      return { box, ...(yield* overMcp(box, "--allow-write", ...flags)) }
    })
  const pushChange = ({ box, call }, text) =>
    Effect.gen(function* () {
      yield* box.write("feature.txt", text)
      yield* call("repo_commit", { paths: ["feature.txt"], message: "Work on the feature" })
      return (yield* call("repo_push")).id
    })

  live("goes from a pushed branch through review and checks to a merge and a release", function* () {
    const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository("loop"))
    const owner = yield* agent("owner", cloneUrl)
    const reviewer = yield* agent("reviewer", cloneUrl)

    yield* owner.call("repo_create_branch", { name: "feature", checkout: true })
    const head = yield* pushChange(owner, "one\ntwo\n")
    const pull = yield* owner.call("forge_pr_create", { title: "Add the feature" })
    expect(pull).toMatchObject({ number: 1, sourceBranch: "feature", targetBranch: "main", author: "owner" })
    for (const [path, shown] of Object.entries({ "./feature.txt": 1, feature: 0, null: 0 })) {
      expect(yield* owner.call("forge_pr_diff", { number: 1, paths: [path] })).toMatchObject({ shown })
    }
    expect(yield* owner.call("forge_pr_checks")).toEqual({ head, state: "none", checks: [] })
    expect((yield* vcs(owner.box, "pr", "checks", "--wait-seconds", "1")).code).toBe(12)

    const comments = [{ path: "feature.txt", line: 2, body: "Why two?" }]
    yield* reviewer.call("forge_pr_review", { number: "#1", kind: "comment", comments })
    expect(yield* owner.call("forge_pr_view")).toMatchObject({ number: 1 })
    for (const [tool, shown] of Object.entries({ forge_pr_files: 1, forge_pr_diff: 1, forge_pr_comments: 0 })) {
      expect(yield* owner.call(tool)).toMatchObject({ shown })
    }
    expect((yield* owner.call("forge_thread_list")).items).toMatchObject([
      { path: "feature.txt", line: 2, resolved: false, comments: [{ author: "reviewer", body: "Why two?" }] },
    ])

    const waiting = yield* Deferred.make()
    const onprogress = ({ message }) => Deferred.unsafeDone(waiting, Effect.succeed(message))
    const wait = yield* Effect.fork(
      owner.answer("forge_pr_checks", { wait_seconds: 90, expected_head: head }, { onprogress }),
    )
    expect(yield* waiting).toBe("No checks yet")
    yield* postStatus(gitea, "loop", head, "failure")
    expect(JSON.parse((yield* Fiber.join(wait)).text)).toMatchObject({ state: "failing" })
    expect((yield* vcs(owner.box, "pr", "checks", "--wait")).code).toBe(10)

    const overview = yield* owner.call("forge_pr_overview")
    expect(overview.blockers).toEqual([
      { kind: "failingCheck", message: "The check tests is failing." },
      { kind: "unresolvedThread", message: expect.stringContaining("on feature.txt:2 is unresolved") },
    ])
    expect(overview.totals).toEqual({ files: 1, additions: 2, deletions: 0 })
    expect((yield* vcs(owner.box, "pr", "status")).stdout).toMatch(
      /In the way\n {2}The check tests is failing.*Why two\?/s,
    )
    expect((yield* owner.call("forge_ci_failures")).items).toMatchObject([
      { name: "tests", url: `${gitea.url}/report`, log: null },
    ])

    yield* postStatus(gitea, "loop", head, "success")
    expect((yield* vcs(owner.box, "pr", "checks", "--wait")).code).toBe(0)
    const merge = { number: 1, strategy: "squash", delete_branch: true }
    expect(yield* owner.answer("forge_pr_merge", { ...merge, expected_head: "0123456" })).toMatchObject({
      isError: true,
    })
    const merged = yield* owner.call("forge_pr_merge", { ...merge, expected_head: head.slice(0, 10) })
    expect(merged).toMatchObject({ outcome: "merged", head })

    expect(yield* owner.call("forge_release_create", { tag: "v1", notes: "First" })).toMatchObject({ tag: "v1" })
    yield* reviewer.call("repo_fetch")
    expect((yield* reviewer.call("repo_tags")).items).toMatchObject([{ name: "v1", id: merged.mergeCommit }])

    yield* reviewer.call("repo_tag_create", { name: "on-tip", rev: "origin/main" })
    expect(yield* reviewer.call("forge_release_create", { tag: "on-tip" })).toMatchObject({ tag: "on-tip" })
    yield* reviewer.call("repo_tag_create", { name: "older", rev: "origin/main~1" })
    expect((yield* reviewer.answer("forge_release_create", { tag: "older" })).text).toContain("lacks the tag older")
    yield* reviewer.box.git("push", "-q", "origin", "origin/main:refs/heads/older")
    expect((yield* reviewer.answer("forge_release_create", { tag: "older" })).text).toContain("lacks the tag older")
    yield* reviewer.box.git("push", "-q", "origin", "refs/tags/older")
    expect(yield* reviewer.call("forge_release_create", { tag: "older" })).toMatchObject({ tag: "older" })
  })

  for (const backend of ["git", "jj"]) {
    live(
      matrix(`checks out a pull request on ${backend}, from a branch and from a fork`, backend === "jj"),
      function* () {
        const name = `checkout-${backend}`
        const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository(name))
        const fork = yield* Effect.promise(() => gitea.api("POST", `repos/owner/${name}/forks`, {}, "reviewer"))
        const reader = yield* agent("owner", cloneUrl, backend)

        const colleague = yield* agent("reviewer", cloneUrl)
        yield* colleague.call("repo_create_branch", { name: "feature", checkout: true })
        yield* pushChange(colleague, "branch\n")
        yield* colleague.call("forge_pr_create", { title: "From a branch" })

        const outsider = yield* agent("reviewer", fork.clone_url)
        yield* outsider.box.git("remote", "add", "upstream", cloneUrl)
        const forkHead = yield* pushChange(outsider, "fork\n")
        const fromFork = yield* outsider.call("forge_pr_create", { title: "From a fork", repo: `owner/${name}` })
        expect(fromFork).toMatchObject({ number: 2, fromFork: true, sourceBranch: "main" })
        expect(yield* outsider.call("forge_pr_checks")).toMatchObject({
          head: forkHead,
          notices: [`#2 is in owner/${name}.`],
        })
        if (backend === "git") {
          yield* outsider.call("repo_create_branch", { name: "astray", checkout: true })
          yield* pushChange(outsider, "astray\n")
          expect((yield* outsider.call("forge_pr_create", { title: "Astray" })).notices).toEqual([
            `It was opened in reviewer/${name}; to open one upstream, give owner/${name} as repo.`,
          ])
        }

        expect(yield* reader.call("forge_pr_checkout", { number: 2 })).toMatchObject({ branch: "pr-2", head: forkHead })
        expect(yield* reader.box.read("feature.txt")).toBe("fork\n")
        expect(yield* reader.call("forge_pr_overview")).toMatchObject({ number: 2 })

        yield* reader.call("forge_pr_checkout", { number: 1 })
        const later = yield* pushChange(colleague, "branch, later\n")
        expect(yield* reader.call("forge_pr_checkout", { number: 1 })).toMatchObject({ branch: "feature", head: later })
        expect(yield* reader.box.read("feature.txt")).toBe("branch, later\n")
        expect(yield* reader.call("repo_snapshot")).toMatchObject({
          upstream: "origin/feature",
          ahead: 0,
          dirty: false,
        })
      },
    )
  }

  live("confines writes to the served remotes, or to --allow-repos, and logs no token", function* () {
    const [served] = yield* Effect.forEach(["served", "other"], (name) =>
      Effect.promise(() => gitea.createRepository(name)),
    )
    const file = ({ answer }, repo) => answer("forge_issue_create", { title: "Hello", repo })
    const refused = { isError: true, text: expect.stringContaining("--allow-repos") }

    const byDefault = yield* agent("owner", served.cloneUrl, "git", "--log-commands")
    expect(yield* file(byDefault, "OWNER/Served")).toMatchObject({ isError: false })
    expect(yield* file(byDefault, "other")).toEqual(refused)
    expect(yield* byDefault.call("forge_issue_list", { repo: "other" })).toMatchObject({ items: [] })
    for (const repo of ["owner/served/../other", "tea.test/owner/served"]) {
      expect(yield* file(byDefault, repo)).toMatchObject({ text: expect.stringContaining("owner/name") })
    }
    yield* eventually(() => /POST .*issues/.test(byDefault.stderr()))
    expect(byDefault.stderr()).not.toContain(gitea.tokens.owner)

    const named = yield* agent("owner", served.cloneUrl, "git", "--allow-repos", "owner/o*")
    expect(yield* file(named, "other")).toMatchObject({ isError: false })
    expect(yield* file(named, "served")).toEqual(refused)

    const nowhere = yield* overMcp({ ...(yield* Sandbox.empty()), env: named.box.env }, "--allow-write")
    expect(yield* file(nowhere, "owner/other")).toMatchObject({ isError: false })
  })
})
