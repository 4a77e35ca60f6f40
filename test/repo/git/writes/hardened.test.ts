import { expect } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import * as CredentialProvider from "../../../../src/credentials/CredentialProvider.js"
import * as Hardened from "../../../../src/hardened/Hardened.js"
import * as Runner from "../../../../src/process/Runner.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { httpRemote } from "../../../support/httpRemote.js"
import { real } from "../../../support/repos.js"
import { base, sh } from "../../../support/situations.js"
import { short } from "../../../support/writes.js"

real("the hardened profile keeps the scratch index, the pinned settings and the credential", function* () {
  const box = yield* base()
  yield* sh(box, "git clone -q --bare . ../o.git; git switch -qc x; echo x >f; git commit -qam x; git switch -q main")
  const remote = yield* httpRemote(box.at("../o.git"), { password: "s3cr3t" })
  yield* sh(
    box,
    `git remote add origin ${remote.url}; git config credential.helper cache; git config --global credential.helper store
     git config --global branch.main.mergeOptions --no-ff; echo m >f; touch staged; git add staged`,
  )
  const runner = yield* Effect.flatMap(Effect.provide(Runner.Runner, box.layer), (plain) => Hardened.wrap(plain))
  const repo = yield* Repo.make(box.dir).pipe(
    Effect.provideService(Runner.Runner, runner),
    Effect.provide(CredentialProvider.layerOrigin(remote.origin, { secret: Redacted.make("s3cr3t") })),
  )
  expect((yield* repo.commit({ paths: ["f"], message: "m" })).paths).toEqual(["f"])
  expect(yield* short(box)).toBe("A  staged")
  yield* repo.commit({ paths: ["staged"], message: "staged" })
  for (const start of [repo.rebase("x"), repo.merge("x")]) {
    yield* repo.abortInProgress
    expect((yield* start).outcome).toBe("conflicts")
  }
  yield* repo.resolveConflict("f", "base")
  yield* repo.continueInProgress
  expect((yield* repo.push()).outcome).toBe("updated")
  expect(yield* sh(box, "grep -rl s3cr3t .. || true")).toBe("")
})

real(
  "the hardened profile keeps the check of submodules, and takes them along as submodule.recurse says",
  function* () {
    const box = yield* base()
    yield* sh(
      box,
      `git clone -q --bare . ../sub.git; git -c protocol.file.allow=always submodule -q add "$PWD/../sub.git" sub
     git commit -qm sub; git clone -q --bare . ../o.git; git remote add origin ../o.git; git fetch -q; git branch old
     git -C sub commit -q --allow-empty -m inner; git commit -qam moved; git config push.recurseSubmodules check`,
    )
    const runner = yield* Effect.flatMap(Effect.provide(Runner.Runner, box.layer), (plain) => Hardened.wrap(plain))
    const repo = yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, runner)
    for (const push of [repo.push(), repo.git.run(["push", "origin", "main"])]) {
      expect((yield* Effect.flip(push)).message).toMatch(/submodule/)
    }
    yield* box.at("sub").git("push", "-q")
    expect((yield* repo.push()).outcome).toBe("updated")
    yield* box.git("config", "submodule.recurse", "true")
    yield* repo.checkout("old")
    expect(yield* box.at("sub").git("rev-parse", "HEAD")).toBe(yield* box.git("rev-parse", "old:sub"))
  },
)
