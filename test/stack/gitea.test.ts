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
import { matrix } from "../support/matrix.js"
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

  // Each takes many seconds, so the two ways to run it take turns. VCS_TEST_LONG runs all twelve.
  for (const [row, backend] of ["git", "jj"].entries()) {
    for (const [column, strategy] of ["squash", "merge", "rebase"].entries()) {
      for (const [index, driver] of [commands, interrupted].entries()) {
        if ((row + column) % 2 !== index && !EXHAUSTIVE) continue
        const how = driver === interrupted ? `, cut off after each ${EXHAUSTIVE ? "request" : "write"}` : ""
        const name = `is submitted, amended, reordered and merged by ${strategy}, on ${backend}${how}`
        live(matrix(name), life(backend, strategy, driver), LONG)
      }
    }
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
      yield* api("POST", "/contents/suggested", { content: "eAo=", branch: "a" })
      yield* postStatus(gitea, name, (yield* pulls)[1].head.sha, "failure")
      yield* api("POST", "/pulls/3/requested_reviewers", { reviewers: ["reviewer"] })
      yield* api("PATCH", "/pulls/3", { title: "WIP: Say c" })
      const fresh = yield* cloneAs(gitea, "owner", cloneUrl)
      yield* ok(fresh, "checkout b")
      expect(
        (yield* ok(fresh, "stack")).replace(/ +(?=\S)/g, (gap, at, all) => (all[at - 1] === "\n" ? gap : " ")),
      ).toBe(
        "main\n└ a 2 commits #1\n  ├ b * 1 commit #2 checks failing needs a restack\n  └ c 1 commit #3 draft review awaited needs a restack\n",
      )
      expect(yield* json(fresh, "stack merge squash --up-to 1")).toMatchObject({
        merged: [{ number: 1 }],
        stopped: null,
      })
      expect(yield* shown).toEqual(["main<a merged", "main<b open", "main<c open"])
      const { code, stdout } = yield* vcs(fresh, ...split("stack merge squash --branch c"))
      expect([code, stdout]).toEqual([10, "Stopped at c (#3):\n  It is a draft.\n"])
    },
    LONG,
  )
})
