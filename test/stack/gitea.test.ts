// A stack's whole life on a real Gitea. All three branches edit one line.
import { randomUUID } from "node:crypto"
import { beforeAll, describe, expect } from "@effect/vitest"
import { Effect, Exit, Fiber } from "effect"
import * as Gitea from "../../src/forge/gitea/Gitea.js"
import * as ForgeTransport from "../../src/forge/transport/ForgeTransport.js"
import { isWrite } from "../../src/forge/transport/service.js"
import * as Stack from "../../src/stack/Stack.js"
import { json, ok, split, vcs } from "../cli/support.js"
import { cloneAs, postStatus } from "../support/forgeClone.js"
import type { GiteaServer } from "../support/gitea.js"
import { live } from "../support/layouts.js"
import { long, matrix } from "../support/matrix.js"
import { open } from "../support/repos.js"
import { sharedGitea } from "../support/sharedGitea.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

const EXHAUSTIVE = Boolean(process.env.VCS_TEST_LONG)
const LONG = EXHAUSTIVE ? 3_000_000 : 600_000

describe.skipIf(!hasTools)("a stack on a real Gitea", () => {
  let gitea: GiteaServer
  beforeAll(async () => {
    gitea = await sharedGitea()
  })

  const stacked = (backend, parents = { a: "main", b: "a", c: "b" }) =>
    Effect.gen(function* () {
      const name = `stack-${randomUUID().slice(0, 8)}`
      const { cloneUrl } = yield* Effect.promise(() => gitea.createRepository(name))
      const api = (method, path, body?) => Effect.promise(() => gitea.api(method, `repos/owner/${name}${path}`, body))
      // Gitea then does as GitHub does: it marks a pull request as merged once its target holds its head.
      yield* api("PATCH", "", { has_pull_requests: true, allow_manual_merge: true, autodetect_manual_merge: true })
      yield* api("POST", "/contents/.gitea/pull_request_template.md", { content: btoa("## Tested\n") })
      const box = yield* cloneAs(gitea, "owner", cloneUrl, backend)
      const repo = yield* open(box)
      for (const [branch, rev] of Object.entries(parents)) {
        yield* repo.createBranch(branch, { rev, checkout: true })
        const file = rev === "a" && branch === "c" ? "g" : "f"
        yield* box.write(file, `${branch}\n`)
        yield* repo.commit({ paths: [file], message: `Say ${branch}\n\nBecause of ${branch}.` })
      }
      const pulls = Effect.map(api("GET", "/pulls?state=all&sort=oldest"), (all) =>
        all.toSorted((a, b) => a.number - b.number),
      )
      const shown = Effect.map(pulls, (all) =>
        all.map(({ head, base, merged, state }) => `${base.label}<${head.label} ${merged ? "merged" : state}`),
      )
      return { name, cloneUrl, api, box, repo, pulls, shown }
    })

  const resolveAll = ({ box, repo }, stopped, ...texts) =>
    Effect.gen(function* () {
      let { outcome } = stopped
      for (const text of texts) {
        expect(outcome).toBe("conflicts")
        yield* box.write("f", `${text}\n`)
        yield* repo.resolveConflict("f", "file")
        ;({ outcome } = yield* repo.continueInProgress)
      }
      expect(outcome).toBe("completed")
    })

  const commands = ({ box }) =>
    Effect.succeed({
      submit: Effect.map(json(box, "stack submit"), ({ items }) => items),
      merge: (strategy) => json(box, `stack merge ${strategy}`),
    })

  /**
   * Each call is cut off as soon as one write has taken effect, and repeated. Reads leave nothing new to resume from,
   * so only VCS_TEST_LONG cuts there too: after the first read, then the second, and so on up to the next write.
   */
  const interrupted = ({ name, repo }) =>
    Effect.gen(function* () {
      let attempt = { wrote: false, readsLeft: 0 }
      const cut = (write) =>
        Effect.flatMap(write, () => {
          attempt.wrote = true
          return Effect.interrupt
        })
      const count = (read) =>
        Effect.flatMap(Effect.exit(read), (exit) => (EXHAUSTIVE && --attempt.readsLeft === 0 ? Effect.interrupt : exit))
      const real = yield* ForgeTransport.http({ platform: "gitea", baseUrl: gitea.url, token: gitea.tokens.owner })
      const send = (request) => (isWrite(request) ? cut : count)(real.send(request))
      const forge = Gitea.host({ ...real, send }).at({ owner: "owner", name })
      const cutRepo = {
        ...repo,
        restack: (options) => cut(repo.restack(options)),
        forcePushBranches: (...args) => cut(repo.forcePushBranches(...args)),
      }
      const repeated = (call) =>
        Effect.gen(function* () {
          let [writes, reads] = [0, 1]
          while (writes < 40 && reads < 500) {
            attempt = { wrote: false, readsLeft: reads }
            const exit = yield* Effect.flatMap(Effect.fork(call), Fiber.await)
            if (!Exit.isInterrupted(exit)) {
              expect(writes, JSON.stringify(exit)).toBeGreaterThan(0)
              return yield* exit
            }
            if (attempt.wrote) writes++
            reads = attempt.wrote ? 1 : reads + 1
          }
          return yield* Effect.dieMessage("It made no progress.")
        })
      return {
        submit: repeated(Stack.submit(cutRepo, forge)),
        merge: (strategy) => repeated(Stack.merge(cutRepo, forge, { strategy })),
      }
    })

  const life = (backend, strategy, driver) =>
    function* () {
      const world = yield* stacked(backend)
      const { api, box, repo, pulls, shown } = world
      const { submit, merge } = yield* driver(world)
      expect((yield* submit).map(({ branch, number }) => `${branch}#${number}`)).toEqual(["a#1", "b#2", "c#3"])
      expect(yield* shown).toEqual(["main<a open", "a<b open", "b<c open"])
      const { title, body } = (yield* pulls)[1]
      expect([title, body]).toEqual([
        "Say b",
        expect.stringMatching(/^Because of b.\n\n## Tested\n.*#1\n- #2 \*\*.*#3/s),
      ])
      yield* api("PATCH", "/pulls/2", { body: `Mine.\r\n${body}\r\nAlso mine.` })

      yield* repo.checkout("a")
      yield* sh(box, `echo a2 >f; ${backend === "git" ? "git commit -qa --amend --no-edit" : "jj squash"}`)
      yield* resolveAll(world, yield* repo.restack(), "b")
      yield* resolveAll(world, yield* repo.restack({ onto: "b" }), "b", "a2", "c")
      yield* submit
      expect(yield* shown).toEqual(["b<a open", "main<b open", "a<c open"])
      expect((yield* pulls)[1].body).toMatch(/^Mine.\r\nBecause.*- #2 \*\*.*- #1\n- #3\n.*-->\r\nAlso mine.$/s)

      expect((yield* merge(strategy)).stopped).toBeNull()
      expect(yield* shown).toEqual(["main<a merged", "main<b merged", "main<c merged"])
      expect(atob((yield* api("GET", "/contents/f")).content)).toBe("c\n")
      expect((yield* api("GET", "/commits?path=f")).filter(({ parents }) => parents.length === 1)).toHaveLength(3)
      expect(yield* json(box, `stack merge ${strategy}`)).toEqual({ merged: [], stopped: null })
    }

  // Each takes many seconds, so the matrix has each backend once.
  const inMatrix = ["git squash commands", "jj rebase commands"]
  for (const backend of ["git", "jj"]) {
    for (const strategy of ["squash", "merge", "rebase"]) {
      for (const driver of [commands, interrupted]) {
        const mark = inMatrix.includes(`${backend} ${strategy} ${driver.name}`) ? matrix : long
        const how = driver === interrupted ? `, cut off after each ${EXHAUSTIVE ? "request" : "write"}` : ""
        const name = `is submitted, amended, reordered and merged by ${strategy}, on ${backend}${how}`
        live(mark(name), life(backend, strategy, driver), LONG)
      }
    }
  }

  for (const backend of ["git", "jj"]) {
    live(
      long(`takes a colleague's commits in, and merges no untested head, on ${backend}`, backend === "jj"),
      function* () {
        const { name, api, box, repo, pulls, shown } = yield* stacked(backend, { a: "main", b: "a" })
        const report = (number, state) =>
          Effect.flatMap(pulls, (all) => postStatus(gitea, name, all[number - 1].head.sha, state))
        const merge = (flags = "") =>
          Effect.map(vcs(box, ...split(`stack merge squash --branch b ${flags}`.trim())), ({ code, stdout }) => [
            code,
            stdout.slice(stdout.indexOf("Stopped")),
          ])
        yield* ok(box, "stack submit")
        const { commit } = yield* api("POST", "/contents/lower", { content: "eAo=", branch: "a" })
        yield* api("POST", "/contents/upper", { content: "eAo=", branch: "b" })
        yield* ok(box, "stack submit")
        expect([yield* repo.resolve("a"), yield* repo.resolve("b~2")]).toEqual([commit.sha, commit.sha])
        expect([yield* box.read("lower"), yield* box.read("upper")]).toEqual(["x\n", "x\n"])
        const head = yield* repo.resolve("b")
        yield* Effect.repeat(Effect.delay(pulls, "200 millis"), { until: (all) => all[1].head.sha === head })

        yield* Effect.all([report(1, "success"), report(2, "failure")])
        expect(yield* merge("--accept pendingCheck")).toEqual([
          10,
          "Stopped at b (#2):\n  The check tests is failing.\n",
        ])
        expect(yield* shown).toEqual(["main<a open", "a<b open"])
        yield* report(1, "failure")
        yield* report(2, "success")
        expect(yield* merge()).toEqual([10, "Stopped at a (#1):\n  The check tests is failing.\n"])
        const waits = [11, "Stopped at b (#2):\n  Its checks have not started.\n"]
        expect([yield* merge("--accept failingCheck"), yield* merge()]).toEqual([waits, waits])
        expect(yield* shown).toEqual(["main<a merged", "main<b open"])
        yield* backend === "git" ? report(2, "success") : Effect.void
        expect((yield* merge(backend === "git" ? "" : "--accept pendingCheck"))[0]).toBe(0)
        expect(yield* shown).toEqual(["main<a merged", "main<b merged"])
      },
      LONG,
    )
  }

  live(
    matrix("leaves out a bottom that a colleague finished, squashed and deleted"),
    function* () {
      const { api, box, repo, shown } = yield* stacked("git", { a: "main", b: "a" })
      yield* box.write("f", "a\n")
      yield* box.write("g", "b\n")
      yield* repo.commit({ paths: ["f", "g"], message: "Move" })
      yield* repo.squash(yield* repo.resolve("b"))
      yield* ok(box, "stack submit")
      const { sha } = yield* api("GET", "/contents/f?ref=a")
      yield* api("PUT", "/contents/f", { sha, content: btoa("theirs\n"), branch: "a" })
      yield* api("PATCH", "/pulls/2", { base: "main" })
      yield* Effect.retry(ok(box, "pr merge 1 squash --delete-branch").pipe(Effect.sandbox), { times: 3 })
      yield* ok(box, "stack submit")
      expect([yield* shown, yield* box.read("f")]).toEqual([["main<a merged", "main<b open"], "theirs\n"])
      expect(yield* repo.resolve("b~")).toBe(yield* repo.resolve("origin/main"))
    },
    LONG,
  )

  for (const [backend, strategy] of [
    ["git", "merge"],
    ["jj", "squash"],
  ]) {
    live(
      long(
        matrix(`is submitted whole again after its bottom's ${strategy} was reverted, on ${backend}`),
        backend === "jj",
      ),
      function* () {
        const { api, box, shown } = yield* stacked(backend, { a: "main", b: "a" })
        yield* ok(box, "stack submit")
        yield* Effect.retry(Effect.sandbox(ok(box, `pr merge 1 ${strategy}`)), { times: 3 })
        yield* api("DELETE", "/contents/f", { sha: (yield* api("GET", "/contents/f")).sha, message: "Revert a" })
        yield* ok(box, "stack submit")
        expect(yield* shown).toEqual(["main<a merged", "a<b open", "main<a open"])
        expect((yield* json(box, "stack merge squash")).merged.map(({ number }) => number)).toEqual([3, 2])
        expect(atob((yield* api("GET", "/contents/f")).content)).toBe("b\n")
      },
      LONG,
    )
  }

  live(
    matrix("with two children stops at a blocker, and is taken over by a fresh clone"),
    function* () {
      const { name, cloneUrl, api, box, repo, pulls, shown } = yield* stacked("git", { a: "main", b: "a", c: "a" })
      const outcomes = (line) => Effect.map(json(box, line), ({ items }) => items.map(({ outcome }) => outcome))
      expect([yield* outcomes("stack submit --dry-run"), yield* shown]).toEqual([Array(3).fill("created"), []])
      yield* ok(box, "stack submit")
      expect(yield* outcomes("stack submit")).toEqual(Array(3).fill("unchanged"))
      expect((yield* json(box, "pr status 2")).neighbours).toEqual({ below: 1, above: [] })
      expect((yield* json(box, "pr status 1")).neighbours).toEqual({ below: null, above: [3, 2] })

      yield* box.write("h", "unseen\n")
      yield* repo.commit({ paths: ["h"], message: "Unseen" })
      expect((yield* vcs(box, ...split("stack merge squash"))).stderr).toContain("c has changes that #3 lacks")

      // A reviewer's commit moves the bottom, so that only the pull requests tell that the others stand on it.
      const { commit } = yield* api("POST", "/contents/suggested", { content: "eAo=", branch: "a" })
      yield* postStatus(gitea, name, commit.sha, "success")
      yield* postStatus(gitea, name, (yield* pulls)[1].head.sha, "failure")
      yield* api("POST", "/pulls/3/requested_reviewers", { reviewers: ["reviewer"] })
      yield* api("PATCH", "/pulls/3", { title: "WIP: Say c" })
      const fresh = yield* cloneAs(gitea, "owner", cloneUrl)
      yield* ok(fresh, "checkout b")
      expect(
        (yield* ok(fresh, "stack")).replace(/ +(?=\S)/g, (gap, at, all) => (all[at - 1] === "\n" ? gap : " ")),
      ).toBe(
        "main\n└ a 2 commits #1 checks passing\n  ├ b * 1 commit #2 checks failing needs a restack\n  └ c 1 commit #3 draft checks pending review awaited needs a restack\n",
      )
      expect(yield* json(fresh, "stack merge squash --up-to 1")).toMatchObject({
        merged: [{ number: 1 }],
        stopped: null,
      })
      expect(yield* shown).toEqual(["main<a merged", "main<b open", "main<c open"])
      const { code, stdout } = yield* vcs(fresh, ...split("stack merge squash --branch c"))
      expect([code, stdout]).toEqual([10, "Stopped at c (#3):\n  It is a draft.\n  Its checks have not started.\n"])
    },
    LONG,
  )
})
