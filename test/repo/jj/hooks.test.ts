// git's hooks, which jj itself never runs.
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import * as Repo from "../../../src/repo/Repo.js"
import { cloned, commit, lines, subjects } from "../../parity/support.js"
import { long, matrix } from "../../support/matrix.js"
import { open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const branches = `git switch -qc clash; sed -i s/^1$/theirs/ f; git commit -qam clash
  git switch -qc side main; echo SECRET >side; git add side; git commit -qm side; git switch -q main`

const SCANNER = "! git diff --cached | grep SECRET"

/** A repository on the branch `work`, with hooks under the user's `core.hooksPath`. */
const inPlace = (place) =>
  Effect.gen(function* () {
    const world = yield* cloned(place === "workspace" ? "colocated jj" : place, branches)
    const box = place === "workspace" ? world.box.at("../w") : world.box
    yield* place === "workspace"
      ? world.repo.createWorktree(box.dir, { branch: "work" })
      : world.repo.createBranch("work", { checkout: true })
    yield* sh(box, "mkdir ~/hooks; git config --global core.hooksPath '~/hooks'")
    const script = (path, body) =>
      Effect.zipRight(box.write(path, `#!/bin/sh\n${body}\n`), box.run("chmod", "+x", path))
    const repo = yield* open(box)
    return {
      ...world,
      box,
      repo,
      script,
      hook: (event, body) => script(join(box.home, "hooks", event), body),
      log: sh(box, "cat ~/log; rm ~/log"),
      show: (path) => Effect.map(repo.readFile(path, { rev: "HEAD" }), (bytes) => Buffer.from(bytes).toString()),
      /** Expects a write to be refused by a hook, and to change nothing. */
      refused: (write) =>
        Effect.gen(function* () {
          const state = Effect.all([repo.snapshot, repo.status(), repo.listBranches(), box.read("f")])
          const before = yield* state
          const error = yield* Effect.flip(write)
          expect([error.reason, error.message]).toEqual(["Rejected", expect.stringContaining("hook refused")])
          expect(yield* state).toEqual(before)
        }),
    }
  })

describe.skipIf(!hasTools).each(["colocated jj", "workspace", long("plain jj")])("hooks in a %s", (name) => {
  const world = inPlace(name.replace(" [long]", ""))

  real("pre-commit sees exactly the commit, on its branch, and can refuse it", function* () {
    const { box, repo, hook, log, refused } = yield* world
    yield* hook("pre-commit", `(git branch --show-current; git diff --cached -U0 | grep '^+') >~/log; ${SCANNER}`)
    yield* Effect.zipRight(box.write("f", lines({ 1: "one", 9: "SECRET" })), box.write("d/new", "new\n"))
    yield* refused(repo.commit({ paths: ["."], message: "m" }))
    const [first] = yield* repo.hunks({ paths: ["f"] })
    yield* repo.commit({ hunks: [first.id], paths: ["d"], message: "m" })
    expect(yield* log).toBe("work\n+++ b/d/new\n+new\n+++ b/f\n+one")
    yield* refused(repo.amend({ paths: ["f"] }))
    yield* box.write("d/new", "SECRET\n")
    yield* refused(repo.absorb())
    expect(yield* repo.commit({ paths: ["f"], message: "m", skipHooks: true })).toMatchObject({ paths: ["f"] })
  })

  real("finds the hooks that are set only on the branch", function* () {
    const { box, repo, hook, refused } = yield* world
    yield* hook("pre-commit", SCANNER)
    yield* sh(
      box,
      `git config --global --unset core.hooksPath; git config -f ~/work core.hooksPath '~/hooks'
      git config --global includeIf.onbranch:work.path '~/work'`,
    )
    yield* Effect.zipRight(commit({ box, repo }, "m", { a: "a\n" }), box.write("a", "SECRET\n"))
    yield* refused(repo.commit({ paths: ["a"], message: "m" }))
    yield* repo.createBranch("other", { checkout: true })
    expect(yield* repo.commit({ paths: ["a"], message: "m" })).toMatchObject({ branch: "other" })
  })

  real("takes what a formatter stages, and nothing that was saved after the check", function* () {
    const { box, repo, hook, show } = yield* world
    yield* hook("pre-commit", "sed -i s/ugly/neat/ a; echo made >made; git add -A; echo SECRET >>a")
    expect(yield* commit({ box, repo }, "m", { a: "ugly\n" })).toMatchObject({ paths: ["a", "made"] })
    expect([yield* show("a"), yield* box.read("a")]).toEqual(["neat\n", "neat\nSECRET\n"])
    yield* box.write("a", "more ugly\n")
    yield* repo.amend({ paths: ["a"] })
    expect([yield* show("a"), yield* box.read("a")]).toEqual(["more neat\n", "more neat\nSECRET\n"])
    expect(yield* repo.status()).toMatchObject([{ path: "a" }])
  })

  real("lets the message hooks change or refuse a message", function* () {
    const { box, repo, hook, refused } = yield* world
    yield* hook("prepare-commit-msg", 'sed -i "1s/^/$2: /" "$1"')
    yield* hook("commit-msg", '! grep -q wip "$1" && sed -i "1s/$/!/" "$1"')
    yield* box.write("a", "a\n")
    yield* refused(repo.commit({ paths: ["a"], message: "wip" }))
    yield* commit({ box, repo }, "one", { a: "a\n", b: "b\n" })
    yield* repo.cherryPick(["origin/side"])
    expect(yield* subjects(repo)).toEqual(["message: side", "message: one!", "base"])
    yield* refused(repo.amend({ message: "wip" }))
    yield* refused(repo.squash("HEAD", { message: "wip" }))
    yield* refused(repo.split("HEAD~1", { paths: ["a"], message: "wip" }))
    yield* repo.amend({ message: "two" })
    expect((yield* subjects(repo))[0]).toBe("two!")
  })

  real("asks before a merge, a rebase, and the commit of a resolution", function* () {
    const { box, repo, hook, log, refused, show } = yield* world
    yield* commit({ box, repo }, "ours", { f: lines({ 1: "ours" }) })
    yield* hook("pre-merge-commit", SCANNER)
    yield* hook("pre-rebase", "exit 1")
    yield* hook(
      "pre-commit",
      `git log --no-walk=unsorted --format=%s HEAD MERGE_HEAD >~/log; sed -i s/ugly/neat/ f; git add f; ${SCANNER}`,
    )
    yield* refused(repo.merge("origin/side"))
    yield* refused(repo.rebase("origin/side"))
    yield* repo.merge("origin/clash")
    yield* Effect.zipRight(box.write("f", lines({ 1: "SECRET" })), repo.resolveConflict("f", "file"))
    yield* refused(repo.continueInProgress)
    expect(yield* log).toBe("ours\nclash")
    yield* Effect.zipRight(box.write("f", lines({ 1: "ugly" })), repo.resolveConflict("f", "file"))
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed" })
    expect([yield* show("f"), yield* repo.status()]).toEqual([lines({ 1: "neat" }), []])
  })

  real("gives pre-push its refs, in the workspace, and sends nothing that it refuses", function* () {
    const { box, repo, origin, hook, log, refused } = yield* world
    const { id } = yield* commit({ box, repo }, "m", { stop: "\n" })
    yield* hook("pre-push", '(echo "$1"; cat; git branch --show-current) >~/log; test ! -e stop')
    yield* refused(repo.push())
    expect(yield* log).toBe(`origin\nrefs/heads/work ${id} refs/heads/work ${"0".repeat(40)}\nwork`)
    expect(yield* origin.git("branch", "--list", "work")).toBe("")
    yield* box.run("rm", "stop")
    expect(yield* repo.push()).toMatchObject({ outcome: "created" })
    expect(yield* repo.snapshot).toMatchObject({ upstream: "origin/work", ahead: 0 })
  })

  real("tells the post- hooks, whose failure takes nothing back", function* () {
    const { box, repo, hook, log } = yield* world
    for (const event of ["post-commit", "post-rewrite", "post-checkout", "post-merge"]) {
      yield* hook(event, `echo ${event} "$@" $(cat) $(git branch --show-current) $(git rev-parse HEAD) >>~/log; exit 1`)
    }
    const { id } = yield* commit({ box, repo }, "m", { a: "a\n" })
    const { head } = yield* repo.amend({ message: "n" })
    const { notices } = yield* Feedback.collectNotices(repo.createBranch("other", { checkout: true }))
    const merged = yield* repo.merge("origin/side")
    expect((yield* log).split("\n")).toEqual([
      `post-commit work ${id}`,
      `post-rewrite amend ${id} ${head} work ${head}`,
      `post-checkout ${head} ${head} 1 other ${head}`,
      `post-merge 0 other ${merged.head}`,
    ])
    expect(notices).toEqual([expect.stringContaining("post-checkout hook failed")])
    expect(yield* repo.undo()).toMatchObject({ branch: "other", head })
  })
})

describe.skipIf(!hasTools)("where git finds a hook for jj", () => {
  const unset = "git config --global --unset core.hooksPath"
  for (const [name, file, setUp] of [
    ["in .git/hooks", "../clone/.git/hooks/pre-commit", unset],
    ["under a relative core.hooksPath", ".husky/_/pre-commit", "git -C ../clone config core.hooksPath .husky/_"],
    [
      "under one that only the main workspace has",
      "../clone/.husky/_/pre-commit",
      "git -C ../clone config core.hooksPath .husky/_",
    ],
    [
      "by hook.NAME.command",
      "../scan",
      `${unset}; git config --global hook.s.event pre-commit; git config --global hook.s.command "$PWD/../scan"`,
    ],
    [
      "through a global one",
      "../clone/.git/hooks/pre-commit",
      `printf '#!/bin/sh\\nh=$(git rev-parse --git-dir)/hooks/pre-commit; test ! -x $h || $h' >~/hooks/pre-commit; chmod +x ~/hooks/pre-commit`,
    ],
  ]) {
    for (const place of ["colocated jj", "workspace"]) {
      real(matrix(`${name}, in a ${place}`, place !== "workspace"), function* () {
        const { box, repo, script, refused } = yield* inPlace(place)
        yield* Effect.all([script(file, SCANNER), sh(box, setUp), box.write("s", "SECRET\n")])
        yield* refused(repo.commit({ paths: ["s"], message: "m" }))
      })
    }
  }

  real("leaves git's directory as it was, and gives no GIT_DIR where git would not", function* () {
    const { box, repo, hook, log } = yield* inPlace("colocated jj")
    yield* commit({ box, repo }, "m", { a: "a\n" })
    yield* hook("pre-commit", 'echo "[$GIT_DIR]" >~/log; exit 1')
    const state = Effect.map(box.read(".git/HEAD"), (head) => [head, readdirSync(join(box.dir, ".git"))])
    const before = yield* state
    expect(yield* reason(commit({ box, repo }, "m", { a: "b\n" }))).toBe("Rejected")
    expect([yield* log, yield* state]).toEqual(["[]", before])
  })

  real("an explicitly hardened layer starts none", function* () {
    const { box, hook } = yield* inPlace("workspace")
    for (const event of ["pre-commit", "commit-msg", "post-commit", "pre-push"])
      yield* hook(event, "touch ~/log; exit 1")
    yield* box.write("a", "a\n")
    const work = Effect.flatMap(Repo.Repo, (repo) =>
      Effect.zipRight(repo.commit({ paths: ["a"], message: "m" }), repo.push()),
    )
    const { value } = yield* Feedback.collectNotices(
      work.pipe(Effect.provide(Repo.layerHardened(box.dir)), Effect.provide(box.layer)),
    )
    expect([value.outcome, existsSync(join(box.home, "log"))]).toEqual(["created", false])
  })
})
