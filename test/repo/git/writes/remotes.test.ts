import { expect } from "@effect/vitest"
import { Deferred, Effect, Fiber, Logger, LogLevel, Redacted } from "effect"
import * as CredentialProvider from "../../../../src/credentials/CredentialProvider.js"
import * as Feedback from "../../../../src/process/Feedback.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { httpRemote } from "../../../support/httpRemote.js"
import { open, reason } from "../../../support/repos.js"
import { sh, situations } from "../../../support/situations.js"
import { exists, hook, onEachGit } from "../../../support/writes.js"

const origin = "git clone -q --bare . ../o.git; git remote add origin ../o.git"
const remoteRefs = (box) => box.at("../o.git").git("for-each-ref", "--format=%(refname) %(subject)")
/** Adds a commit on top of `main` to a ref of the remote. */
const theirs = (ref) =>
  `git -C ../o.git update-ref ${ref} $(git -C ../o.git commit-tree -p main -m theirs 'main^{tree}')`
const SECRET = `s3cr3t '"$(x)\`%s`

onEachGit("remotes", (given) => {
  given("push creates, updates and sets the upstream", `${origin}; git switch -qc x; git tag x`, function* (repo, box) {
    expect(yield* repo.push()).toEqual({
      remote: "origin",
      branch: "x",
      id: yield* repo.resolve("x"),
      outcome: "created",
    })
    expect((yield* repo.push()).outcome).toBe("upToDate")
    yield* box.git("commit", "--allow-empty", "-m", "two")
    expect(yield* repo.push()).toMatchObject({ id: yield* repo.resolve("HEAD"), outcome: "updated" })
    expect(yield* repo.snapshot).toMatchObject({ upstream: "origin/x", ahead: 0 })
    yield* box.git("switch", "--detach")
    expect(yield* reason(repo.push())).toBe("NoBranch")
    expect(yield* reason(repo.push({ branch: "x", remote: "nope" }))).toBe("NotFound")
  })

  given("upstreamGone", situations.upstreamGone, function* (repo) {
    expect((yield* repo.push()).outcome).toBe("created")
  })

  given(
    "settings never force a push, nor add a branch to it",
    `${origin}; git fetch -q; ${theirs("refs/heads/main")}; git switch -qc x origin/main; git commit -qm x --allow-empty
     git tag -am v v1; git config push.default upstream
     git config remote.origin.push '+refs/heads/*:refs/heads/*'; git config remote.origin.mirror true`,
    function* (repo, box) {
      expect((yield* Effect.flip(repo.push())).message).toContain("remote.origin.mirror")
      yield* repo.push({ branch: "x" })
      const error = yield* Effect.flip(repo.push({ branch: "main" }))
      expect(error).toMatchObject({ reason: "Rejected", message: expect.stringContaining("non-fast-forward") })
      expect(yield* remoteRefs(box)).toBe("refs/heads/main theirs\nrefs/heads/x x")
    },
  )

  given("a refused push names the reason", `${origin}; git switch -qc x`, function* (repo, box) {
    for (const [script, said] of [
      [`${hook("update", "echo protected; exit 1")}; mv .git/hooks/update ../o.git/hooks`, /hook declined \(protected/],
      [hook("pre-push", "exit 1"), /pre-push hook/],
      [hook("pre-push", "echo 2 tests failed; exit 1"), /pre-push hook refused the push \(2 tests failed\)/],
    ]) {
      yield* sh(box, script)
      expect(yield* Effect.flip(repo.push())).toMatchObject({
        reason: "Rejected",
        message: expect.stringMatching(said),
      })
    }
  })

  given(
    "a push checks submodules where the settings ask, and never pushes one",
    `git clone -q --bare . ../sub.git; git -c protocol.file.allow=always submodule -q add "$PWD/../sub.git" sub
     git commit -qm sub; ${origin}; git fetch -q; git -C sub commit -q --allow-empty -m inner; git commit -qam moved`,
    function* (repo, box) {
      for (const mode of ["check", "on-demand"]) {
        yield* box.git("config", "push.recurseSubmodules", mode)
        expect(yield* Effect.flip(repo.push())).toMatchObject({
          reason: "Rejected",
          message: expect.stringContaining("The submodule sub has commits"),
        })
      }
      yield* box.at("sub").git("push", "-q")
      expect((yield* repo.push()).outcome).toBe("updated")
    },
  )

  given(
    "fetch moves and prunes only the remote's branches",
    `git branch old; ${origin}; git -C ../o.git update-ref refs/pull/1/head main; git tag mine
     git config --add remote.origin.fetch '+refs/pull/*/head:refs/remotes/origin/pr/*'; git fetch -q
     git config --add remote.origin.fetch '+refs/heads/*:refs/heads/*'; git config fetch.pruneTags true
     git -C ../o.git branch -qD old; ${theirs("refs/heads/a")}; ${theirs("refs/heads/b")}`,
    function* (repo, box) {
      const added = (name) => ({ name, id: expect.any(String), previousId: null })
      expect(yield* repo.fetch({ branch: "a" })).toEqual({ remote: "origin", updated: [added("origin/a")] })
      const gone = { name: "origin/old", id: null, previousId: yield* repo.resolve("main") }
      expect((yield* repo.fetch()).updated).toEqual([added("origin/b"), gone])
      expect(yield* sh(box, "git branch; git tag")).toBe("* main\n  old\nmine")
      expect(yield* reason(repo.fetch({ branch: "nope" }))).toBe("NotFound")
      yield* box.git("config", "--unset", "remote.origin.fetch", "refs/heads/.$")
      expect((yield* repo.checkout("a")).branch).toBe("a")
      expect((yield* repo.snapshot).upstream).toBe("origin/a")
    },
  )

  given(
    "fetchRef only fast-forwards",
    `${origin}; git -C ../o.git update-ref refs/pull/7/head main`,
    function* (repo, box) {
      const fetch = repo.fetchRef({ remote: "origin", ref: "refs/pull/7/head", branch: "pr" })
      expect(yield* fetch).toEqual({ name: "pr", id: yield* repo.resolve("main") })
      yield* sh(box, `git switch -q pr; ${theirs("refs/pull/7/head")}`)
      expect((yield* fetch).id).toBe(yield* box.at("../o.git").git("rev-parse", "refs/pull/7/head"))
      for (const script of ["git commit -q --amend --allow-empty -m mine", "git switch -q main"]) {
        yield* sh(box, script)
        expect(yield* reason(fetch)).toBe("NotMerged")
      }
      expect(yield* box.git("for-each-ref", "--format=%(subject)")).toBe("base\nmine")
    },
  )

  given("passwordPrompt", "git clone -q --bare . ../o.git", function* (repo, box) {
    const { url } = yield* httpRemote(box.at("../o.git"), { password: SECRET })
    yield* situations.passwordPrompt(box, url)
    yield* box.write(".git/ask", `#!/bin/sh\ntouch ${box.dir}/asked`)
    for (const write of [repo.fetch(), repo.push()]) expect(yield* reason(write)).toBe("Unauthenticated")
    expect(exists(box, "asked")).toBe(false)
  })

  given("a credential goes to its origin and nowhere else", origin, function* (_, box) {
    const bare = box.at("../o.git")
    const other = yield* httpRemote(bare, { password: SECRET })
    const home = yield* httpRemote(bare, {
      password: SECRET,
      intercept: ({ url }, response) =>
        url.startsWith("/moved") && response.writeHead(302, { location: other.url + url.slice(6) }).end(),
    })
    yield* sh(
      box,
      `git config --global credential.helper store; git remote set-url origin ${home.url}; git switch -qc x
       git remote add other ${other.url}; git remote add moved ${home.origin}/moved`,
    )
    const seen = []
    const record = (value) => Effect.sync(() => seen.push(value))
    yield* Effect.gen(function* () {
      const repo = yield* open(box)
      expect((yield* repo.push()).outcome).toBe("created")
      yield* repo.fetch()
      yield* Repo.clone(home.url, box.at("../copy").dir).pipe(Feedback.onProgress(record), Effect.provide(box.layer))
      for (const remote of ["other", "moved"]) {
        expect(yield* reason(repo.fetch({ remote }))).toBe("Unauthenticated")
        yield* Effect.flatMap(Effect.flip(repo.git.fetch(remote)), record)
      }
      yield* sh(box, hook("pre-push", "env; env >&2; exit 1"))
      yield* Effect.flatMap(Effect.flip(repo.git.push("origin", { branch: "x", remoteBranch: "y" })), record)
    }).pipe(
      Effect.provide(CredentialProvider.layerOrigin(home.origin, { username: "owner", secret: Redacted.make(SECRET) })),
      Effect.provide(
        Logger.replace(
          Logger.defaultLogger,
          Logger.make(({ message }) => seen.push(message)),
        ),
      ),
      Logger.withMinimumLogLevel(LogLevel.Debug),
    )
    expect([new Set(home.logins), other.logins]).toEqual([new Set([`owner:${SECRET}`]), []])
    expect(seen).toContainEqual({ message: "Counting objects: 100% (3/3)", current: 3, total: 3 })
    expect(JSON.stringify(seen)).toMatch(/git push --porcelain.*<redacted>/)
    expect(JSON.stringify(seen)).not.toContain("s3cr3t")
    expect(yield* sh(box, "grep -rl s3cr3t .. || true")).toBe("")
  })

  given("clone", "git branch x; git commit -qm two --allow-empty; mkdir ../empty", function* (_, box) {
    const clone = (url, dir, options?) => Effect.provide(Repo.clone(url, box.at(dir).dir, options), box.layer)
    yield* clone(box.dir, "../a/b", { depth: 1 })
    expect(yield* box.at("../a/b").git("log", "--format=%s")).toBe("two")
    expect(yield* reason(clone(box.dir, "../a"))).toBe("AlreadyExists")
    expect(yield* reason(clone(box.dir, "f"))).toBe("AlreadyExists")
    expect(yield* reason(clone(box.dir, "../empty", { branch: "nope" }))).toBe("NotFound")
    expect(yield* reason(clone(`${box.dir}/nope`, "../c/d"))).toBe("NotFound")

    const reached = yield* Deferred.make()
    const { url } = yield* httpRemote(box, { intercept: () => Effect.runSync(Deferred.succeed(reached, null)) })
    const fiber = yield* Effect.fork(clone(url, "../c/d"))
    yield* Effect.zipRight(Deferred.await(reached), Fiber.interrupt(fiber))
    expect(yield* sh(box, "cd ..; ls; ls -A empty a/b")).toBe("a\nempty\nhome\nwork\na/b:\n.git\nf\n\nempty:")
    yield* clone(box.dir, "../empty", { branch: "x" })
    expect(yield* box.at("../empty").git("branch")).toBe("* x")
  })
})
