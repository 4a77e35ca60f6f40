import { expect } from "@effect/vitest"
import { Effect, Layer, Redacted } from "effect"
import * as CredentialProvider from "../../src/credentials/CredentialProvider.js"
import * as Git from "../../src/git/Git.js"
import * as Feedback from "../../src/process/Feedback.js"
import * as Repo from "../../src/repo/Repo.js"
import { httpRemote } from "../support/httpRemote.js"
import { open, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { exists, onEachGit, short } from "../support/writes.js"

const origin = `mkdir -p a/b a/c '[id]' z; for p in a/top a/b/1 a/c/2 '[id]/3' z/4; do echo "$p" >"$p"; done
git add .; git commit -qm tree; git branch side HEAD^; git update-ref refs/pull/1/head HEAD
git clone -q --mirror . ../origin.git; git -C ../origin.git config uploadpack.allowFilter true`

const files = (box) => sh(box, "find . -type f -not -path './.git/*' | cut -c3- | LC_ALL=C sort | xargs")
const refusal = (effect) => Effect.map(Effect.flip(effect), ({ message }) => message)

const noticesOf = (effect) => Effect.map(Feedback.collectNotices(effect), ({ notices }) => notices)

/** The origin behind a password, and a layer that has it. */
const served = (box) =>
  Effect.map(httpRemote(box.at("../origin.git"), { password: "pw" }), ({ url, origin }) => ({
    url,
    layer: Layer.merge(box.layer, CredentialProvider.layerOrigin(origin, { secret: Redacted.make("pw") })),
  }))

onEachGit("kinds of clone", (given) => {
  given("a mirror has every ref, and follows its origin", origin, function* ({ git }, box) {
    const [source, mirror] = [box.at("../origin.git"), box.at("../mirror.git")]
    yield* Effect.provide(Repo.clone(source.dir, mirror.dir, { mirror: true }), box.layer)
    expect(yield* mirror.git("for-each-ref")).toBe(yield* source.git("for-each-ref"))
    yield* sh(source, "git update-ref refs/heads/main side; git branch -D side; git tag v1")
    yield* (yield* open(mirror)).git.updateMirror()
    expect(yield* mirror.git("for-each-ref")).toBe(yield* source.git("for-each-ref"))

    yield* git.addRemote("origin", source.dir)
    expect(yield* refusal(git.updateMirror())).toContain("not one that this repository mirrors")
  })

  given("a sparse and partial clone fetches its files with the credential", origin, function* (_, box) {
    const { url, layer } = yield* served(box)
    const clone = box.at("../clone")
    const options = { filter: "blob:none", sparse: ["./a/b/", "[id]", "typo"] }
    expect(yield* noticesOf(Effect.provide(Repo.clone(url, clone.dir, options), layer))).toEqual([
      'The cloned commit has no directory "typo".',
    ])
    expect([yield* files(clone), yield* short(clone)]).toEqual(["[id]/3 a/b/1 a/top f", ""])
    expect(yield* sh(clone, "git rev-list --objects --missing=print HEAD | grep -c '^?'")).toBe("2")
  })

  given("a clone says what it could not do", origin, function* (_, box) {
    const clone = (options) => Effect.provide(Repo.clone(box.dir, box.at("../clone").dir, options), box.layer)
    expect(yield* refusal(clone({ filter: "blobs" }))).toContain("invalid filter-spec")
    expect(yield* refusal(clone({ mirror: true, sparse: ["a"] }))).toContain("needs a working tree")
    expect(yield* refusal(clone({ sparse: ["../a"] }))).toContain("below the root")
    expect(yield* reason(clone({ backend: "jj", sparse: [] }))).toBe("Unsupported")
    expect(exists(box, "../clone")).toBe(false)
    expect(yield* noticesOf(clone({ filter: "blob:none", sparse: [] }))).toEqual([
      "The server does not filter, so the clone has every object.",
    ])
    expect(yield* files(box.at("../clone"))).toBe("f")
  })

  given("a submodule is added, after tries that leave nothing", origin, function* ({ git }, box) {
    const url = box.at("../origin.git").dir
    const local = { allowProtocols: ["file"] }
    expect(yield* refusal(git.addSubmodule(url, "lib/one"))).toContain("transport 'file' not allowed")
    expect(yield* refusal(git.addSubmodule(url, "lib/one", { ...local, branch: "typo" }))).toContain("origin/typo")
    expect(yield* refusal(git.addSubmodule(url, "a", local))).toContain("already exists")
    expect(yield* refusal(git.addSubmodule(url, "../one", local))).toContain("outside the repository")
    expect([yield* short(box), exists(box, "lib"), exists(box, ".git/modules")]).toEqual(["", false, false])

    yield* git.addSubmodule(url, "lib/one", { ...local, branch: "side", name: "first" })
    expect(yield* git.submodules).toEqual([{ name: "first", path: "lib/one", url, branch: "side" }])
    expect(yield* short(box)).toBe("A  .gitmodules\nA  lib/one")
    expect(yield* box.at("lib/one").git("log", "--format=%s")).toBe("base")
  })

  given("a submodule gets the credential, and .gitmodules never does", origin, function* (_, box) {
    const { url, layer } = yield* served(box)
    const git = yield* Effect.provide(Git.make(box.dir), layer)
    const message = yield* refusal(git.addSubmodule(url.replace("//", "//me:pw@"), "one"))
    expect(message).toContain(`"${url}" was given with credentials`)
    yield* git.addSubmodule(url, "one", { depth: 1 })
    expect(yield* box.at("one").git("log", "--format=%s")).toBe("tree")
    yield* git.addRemote("origin", url.replace("origin.git", "project.git"))
    yield* git.addSubmodule("../origin.git", "two")
    expect((yield* git.submodules).map((each) => each.url)).toEqual([url, "../origin.git"])
  })
})
