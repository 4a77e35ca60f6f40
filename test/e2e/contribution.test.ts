// From an issue to a release, and the repository, account and token that a call ends up with, on a real Gitea.
import { randomBytes } from "node:crypto"
import { symlinkSync, writeFileSync } from "node:fs"
import { beforeAll, describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { json, ok, split, vcs } from "../cli/support.js"
import { eventually } from "../forge/contract/harness.js"
import { overMcp } from "../support/commands.js"
import type { GiteaServer } from "../support/gitea.js"
import { live } from "../support/layouts.js"
import { serve } from "../support/loopback.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { hasTools } from "../support/tools.js"

describe.skipIf(!hasTools)("contributing on a real Gitea", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    // The server of small pages is the one where `reviewer` may own forks.
    gitea = await sharedGitea({ ini: "[api]\nMAX_RESPONSE_ITEMS = 3" })
  })
  const api = (...args: Parameters<GiteaServer["api"]>) => Effect.promise(() => gitea.api(...args))
  const create = (name) => Effect.promise(() => gitea.createRepository(name))
  const refusal = (box, line) =>
    Effect.map(vcs(box, ...split(line)), ({ code, stderr }) => (code === 0 ? "It succeeded." : stderr))

  /** A sandbox with the forge's token and no git credential. */
  const withToken = (token, cloneUrl?, backend = "git") =>
    Effect.tap(Sandbox.empty({ env: { FORGES_GITEA_BASE_URL: gitea.url, GITEA_TOKEN: token } }), (box) => {
      if (cloneUrl === undefined) return Effect.void
      return backend === "git" ? box.git("clone", "-q", cloneUrl, ".") : box.jj("git", "clone", cloneUrl, ".")
    })

  live("an assigned issue becomes a fork's pull request, a review, a merge and a release with a binary", function* () {
    const { cloneUrl } = yield* create("journey")
    const repo = "owner/journey"
    const home = yield* withToken(gitea.tokens.owner, cloneUrl)
    const owner = yield* overMcp(home, "--allow-write")
    yield* owner.call("forge_issue_create", { title: "Someone else's" })
    yield* owner.call("forge_issue_create", { title: "Greet people", assignees: ["reviewer"] })

    const box = yield* withToken(gitea.tokens.reviewer)
    const me = yield* overMcp(box, "--allow-write", "--allow-repos", "*/journey")
    const { items: mine } = yield* me.call("forge_issue_list", { repo, assignee: "@me" })
    expect(mine).toMatchObject([{ number: 2 }])
    const fork = yield* me.call("forge_repo_fork", { repo })
    // No tool clones.
    yield* box.git("clone", "-q", fork.cloneUrl, ".")

    const push = (text) =>
      Effect.gen(function* () {
        yield* box.write("greeting.txt", text)
        yield* me.call("repo_commit", { paths: ["greeting.txt"], message: "Greet" })
        return (yield* me.call("repo_push")).id
      })
    yield* me.call("repo_create_branch", { name: "greet", checkout: true })
    yield* push("Helo\n")
    const pull = yield* me.call("forge_pr_create", { repo, title: "Greet", body: "Closes #2", reviewers: ["owner"] })
    const { items: waiting } = yield* owner.call("forge_pr_list", { reviewer: "@me" })
    expect(waiting).toMatchObject([{ number: pull.number, author: "reviewer" }])

    const number = pull.url
    const comments = [{ path: "greeting.txt", line: 1, body: "A typo" }]
    yield* owner.call("forge_pr_review", { number, kind: "request_changes", body: "Nearly", comments })
    expect((yield* me.call("forge_thread_list", { number })).items).toMatchObject([{ comments: [{ body: "A typo" }] }])
    const head = yield* push("Hello\n")
    yield* eventually(owner.call("forge_pr_view", { number }), (seen) => expect(seen).toMatchObject({ head }))
    yield* owner.call("forge_pr_review", { number, kind: "approve" })
    const merged = yield* owner.call("forge_pr_merge", { number, strategy: "squash" })
    expect(merged.outcome).toBe("merged")
    yield* eventually(me.call("forge_issue_view", { number: mine[0].url }), ({ state }) => expect(state).toBe("closed"))

    const bytes = randomBytes(100_000)
    writeFileSync(`${home.dir}/greet.bin`, bytes)
    yield* owner.call("forge_release_create", { tag: "v1.0", draft: true, target: "main" })
    const steps = []
    yield* owner.call(
      "forge_release_upload",
      { tag: "v1.0", paths: ["greet.bin"] },
      { onprogress: (step) => steps.push(step) },
    )
    expect(steps[0].message).toContain("greet.bin")
    yield* owner.call("forge_release_edit", { tag: "v1.0", draft: false, notes: "Greets." })
    const release = yield* me.call("forge_release_view", { repo, tag: "v1.0" })
    expect(release).toMatchObject({ draft: false, notes: "Greets.", assets: [{ name: "greet.bin" }] })
    const download = yield* Effect.promise(async () => (await fetch(release.assets[0].url)).arrayBuffer())
    expect(bytes.equals(Buffer.from(download))).toBe(true)
    expect((yield* me.answer("forge_file_view", { repo, path: "greeting.txt", rev: "v1.0" })).text).toBe("Hello\n")
    expect(yield* me.call("forge_auth_reload")).toMatchObject({ profile: { url: `${gitea.url}/reviewer` } })
  })

  live("a release takes only the repository's own files, and never another commit than a local tag's", function* () {
    const box = yield* withToken(gitea.tokens.owner, (yield* create("assets")).cloneUrl)
    yield* ok(box, "release create v1 --draft --prerelease")
    yield* box.write(`${box.home}/secret`, "x")
    symlinkSync(`${box.home}/secret`, `${box.dir}/out`)
    symlinkSync(".git/config", `${box.dir}/in`)
    for (const path of [`${box.home}/secret`, ".git/config", "out", "in"]) {
      expect(yield* refusal(box, `release upload v1 README.md ${path}`)).toMatch(/outside|metadata|leads out/)
    }
    for (const line of ["release upload v1 README.md", "release edit v1 --publish", "repo fork --into team"]) {
      expect(yield* refusal(box, `${line} --allow-repos other/*`)).toContain("--allow-repos")
    }
    yield* box.git("commit", "-q", "--allow-empty", "-m", "Unpushed")
    yield* box.git("tag", "v1")
    expect(yield* refusal(box, "release edit v1 --publish")).toContain("push the tag")
    yield* box.git("tag", "-d", "v1")
    expect(yield* json(box, "release edit v1 --publish --stable")).toMatchObject({
      draft: false,
      prerelease: false,
      assets: [],
    })
  })

  live("a link names its issue on a known host, and nowhere else", function* () {
    const box = yield* withToken(gitea.tokens.owner, (yield* create("links")).cloneUrl)
    yield* create("linked")
    const { html_url: url } = yield* api("POST", "repos/owner/linked/issues", { title: "Elsewhere" })
    expect(yield* json(box, `issue view ${url}/#issuecomment-1`)).toMatchObject({ title: "Elsewhere" })
    expect(yield* refusal(box, `pr view ${url}`)).toContain("address of an issue")
    expect(yield* refusal(box, `issue view ${url} -R owner/links`)).toContain("another repository")
    const stranger = yield* serve(() => ({}))
    expect(yield* refusal(box, `issue view ${stranger.url}/owner/linked/issues/1 --forge gitea`)).toContain(
      "known forge",
    )
    expect(stranger.seen).toEqual([])
  })

  for (const backend of ["git", "jj"]) {
    live(`on ${backend}, a push borrows the token, and a proxy neither gets it nor hides the forge`, function* () {
      const box = yield* withToken(gitea.tokens.owner, (yield* create(`borrow-${backend}`)).cloneUrl, backend)
      yield* ok(box, "branch create topic")
      expect(yield* json(box, "push origin topic")).toMatchObject({ outcome: "created" })

      const proxy = yield* serve(() => ({ status: 401, headers: { "www-authenticate": 'Basic realm="proxy"' } }))
      yield* box.git("config", "--global", `url.${proxy.url}/.insteadOf`, `${gitea.url}/`)
      expect(yield* json(box, "repo view")).toMatchObject({ fullName: `owner/borrow-${backend}` })
      yield* ok(box, "branch create other")
      expect(yield* refusal(box, "push origin other")).toContain("git has none")
      expect(new Set(proxy.seen.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]))
    })
  }

  live("a push keeps to git's own credential, even a refused one, and to the allowed repositories", function* () {
    const box = yield* withToken(gitea.tokens.owner, (yield* create("unborrowed")).cloneUrl)
    yield* ok(box, "branch create topic")
    const server = yield* overMcp(box, "--allow-write", "--allow-repos", "other/*")
    expect((yield* server.answer("repo_push", { branch: "topic" })).text).toContain("git has none")
    yield* box.write(`${box.home}/.git-credentials`, `${gitea.url.replace("//", "//owner:wrong@")}\n`)
    yield* box.git("config", "--global", "credential.helper", "store")
    expect(yield* refusal(box, "push origin topic")).toContain("refused")
  })

  live("a token without read:user is authenticated, and lists an owner's repositories", function* () {
    const user = {
      username: "narrow",
      email: "narrow@example.com",
      password: "for-the-tests-1",
      must_change_password: false,
    }
    yield* api("POST", "admin/users", user)
    yield* api("POST", "admin/users/narrow/repos", { name: "own" })
    const { sha1 } = yield* Effect.promise(async () => {
      const headers = { authorization: `Basic ${btoa(`narrow:${user.password}`)}`, "content-type": "application/json" }
      const body = JSON.stringify({ name: "narrow", scopes: ["read:repository"] })
      return (await fetch(`${gitea.url}/api/v1/users/narrow/tokens`, { method: "POST", headers, body })).json()
    })
    const box = yield* withToken(sha1)
    expect(yield* json(box, "auth status")).toEqual({ authenticated: true, username: null, source: "GITEA_TOKEN" })
    expect((yield* json(box, "repo list Narrow")).items).toMatchObject([{ fullName: "narrow/own" }])
    expect(yield* refusal(box, "repo list")).toContain("name the owner")
  })

  live("a comparison starts at the latest merge of its base", function* () {
    const box = yield* withToken(gitea.tokens.owner, (yield* create("compared")).cloneUrl)
    const commit = (name) => Effect.zipRight(box.write(name, name), ok(box, `commit ${name} -m ${name}`))
    yield* box.git("checkout", "-qb", "topic")
    yield* commit("ours")
    yield* box.git("checkout", "-q", "main")
    yield* commit("theirs")
    yield* ok(box, "push")
    yield* box.git("checkout", "-q", "topic")
    yield* box.git("merge", "-q", "--no-edit", "main")
    yield* ok(box, "push")
    expect(yield* json(box, "forge compare main topic")).toMatchObject({ items: [{ path: "ours" }], totalCommits: 2 })
    expect(yield* ok(box, "forge compare main topic")).toMatch(/^\w{10} +Merge .*\n\w{10} +ours\n.*a\/ours/s)
    yield* eventually(ok(box, "forge refs branch"), (text) => expect(text).toMatch(/^topic +\w{10}$/m))
    expect(yield* ok(box, "forge files --rev topic")).toBe("README.md\nours\ntheirs\n")
  })
})
