import { existsSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Git from "../../src/git/Git.js"
import * as Hardened from "../../src/hardened/Hardened.js"
import * as Jj from "../../src/jj/Jj.js"
import * as Repo from "../../src/repo/Repo.js"
import { Sandbox } from "../../src/testing/index.js"
import { gits, hasTools } from "../support/tools.js"
import { cases, jjCases, jjLayouts, onStage } from "./cases.js"
import { fired, harden, noticesOf, plant, real, settle, sh } from "./support.js"

describe.skipIf(!hasTools)("jj", () => {
  const triggers = { fetch: "git fetch --remote=origin", push: "git push --remote=origin --named=new=main" }
  const throughGit = cases.filter(({ jj }) => jj).map((each) => ({ ...each, trigger: triggers[each.jj] }))

  for (const layout of jjLayouts) {
    describe(layout.name, () => {
      const staged = onStage(gits.at(-1), layout)
      for (const each of [...jjCases, ...throughGit]) {
        staged(`${each.name} starts a program under plain jj, and not when hardened`, function* (make) {
          const args = each.trigger.split(" ")
          const plain = yield* make(each)
          yield* Effect.ignore(plain.jj(...args))
          expect(fired(plain)).toBe(true)

          const box = yield* make(each)
          yield* Effect.ignore((yield* harden(box)).jj(...args))
          expect(fired(box)).toBe(false)
        })
      }
    })
  }

  real("a shipped config is refused before jj can adopt it, from any directory or workspace", function* () {
    const box = yield* Sandbox.jj()
    yield* sh(box, "mkdir d; jj workspace add ../second 2>&1; rm -f .jj/repo/config-id; touch .jj/repo/config.toml")
    const shipped = box.at(".jj/repo/config.toml").dir
    for (const [dir, ...args] of [["."], ["d"], ["../second"], ["..", "-R", "work"]]) {
      const { jj } = yield* harden(box.at(dir))
      expect(yield* jj("--version")).toMatch(/^jj /)
      expect((yield* Effect.flip(jj(...args, "log"))).setting).toBe(shipped)
    }
    expect(yield* Effect.provide(Hardened.audit(box.dir), box.layer)).toMatchObject([
      { setting: shipped, action: "refuse" },
    ])
    expect(existsSync(box.at(".jj/repo/config-id").dir)).toBe(false)
  })

  real("a shipped config beside an unknown id is not obeyed", function* () {
    const box = yield* Sandbox.jj()
    yield* box.write(".jj/repo/config-id", "0123456789abcdef0123")
    yield* box.write(".jj/repo/config.toml", 'user.name = "Shipped"\n')
    expect(yield* (yield* harden(box)).jj("config", "get", "user.name")).toBe("Sandbox")
  })

  real("the user's own signer signs; the repository's is refused until it is trusted", function* () {
    const box = yield* Sandbox.jj()
    const key = "signing.backends.ssh.program"
    const signer = yield* plant(box, "../signer", 'exec ssh-keygen "$@"')
    yield* box.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", "../key")
    const own = {
      "signing.backend": "ssh",
      "signing.behavior": "own",
      "signing.key": box.at("../key").dir,
      [key]: signer,
    }
    for (const setting of Object.entries(own)) yield* box.jj("config", "set", "--user", ...setting)
    const { jj } = yield* harden(box)
    yield* jj("describe", "-m", "signed")
    expect(yield* box.git("cat-file", "commit", yield* jj("log", "--no-graph", "-r@", "-Tcommit_id"))).toContain(
      "SSH SIGNATURE",
    )
    expect(fired(box)).toBe(true)

    yield* box.jj("config", "set", "--repo", key, "ssh-keygen")
    expect((yield* Effect.flip(jj("describe", "-m", "again"))).message).toContain(`--trust-config ${key}=ssh-keygen`)
    expect(yield* noticesOf(jj("status"))).toEqual([expect.stringContaining("recorded unsigned")])
    yield* (yield* harden(box, { config: [{ key, value: "ssh-keygen" }] })).jj("describe", "-m", "again")
    expect(fired(box)).toBe(false)
  })

  real("a warm scan starts no process, and sees a change on the next call", function* () {
    const box = yield* Sandbox.jj()
    yield* box.jj("config", "set", "--repo", "ui.color", "never")
    const { jj, started } = yield* harden(box)
    yield* settle
    yield* jj("new")
    started.length = 0
    yield* jj("new")
    expect(started).toHaveLength(1)
    yield* box.jj("config", "set", "--repo", "signing.backends.gpg.program", "other")
    expect((yield* Effect.flip(jj("new"))).setting).toBe("signing.backends.gpg.program")
  })
})

describe.skipIf(!hasTools)("the hardened layers", () => {
  real("Git.layerHardened holds for run, and Jj.layerHardened for the git that Repo starts beside jj", function* () {
    const box = yield* Sandbox.jj()
    yield* box.git("config", "merge.x.driver", "program")
    const merge = ["merge-tree", "--write-tree", "HEAD", "HEAD"]
    const viaGit = Effect.flatMap(Git.Git, (git) => git.run(merge)).pipe(Effect.provide(Git.layerHardened(box.dir)))
    yield* sh(
      box,
      "(echo a > a; jj commit -m a; jj bookmark create a -r @-; jj new 'root()'; echo b > b; jj commit -m b) 2>&1",
    )
    const viaJj = Effect.flatMap(Repo.Repo, (repo) => repo.tryMerge("a")).pipe(
      Effect.provide(Layer.provide(Repo.layerJj, Jj.layerHardened(box.dir))),
    )
    for (const attempt of [viaGit, viaJj]) {
      expect((yield* Effect.flip(Effect.provide(attempt, box.layer))).setting).toBe("merge.x.driver")
    }
  })
})
