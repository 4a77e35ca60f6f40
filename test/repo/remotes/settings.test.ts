// git's settings for a fetch, a push and a rewrite. Where one is obeyed, git itself gives the expected value.

import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { catalogue } from "../../../src/operations/catalogue.js"
import { execute } from "../../../src/operations/execute.js"
import { makeSession } from "../../../src/operations/session.js"
import * as Feedback from "../../../src/process/Feedback.js"
import { cloned, commit, layouts } from "../../parity/support.js"
import { real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"
import { onEachGit } from "../../support/writes.js"

const REFS = "git for-each-ref --format='%(refname) %(objectname)'"

/** Two remotes that have moved on since the last fetch, and a tag and a note that are only here. */
const FETCHED = `git branch old; git branch kept; git clone -q --bare . ../o.git; git clone -q --bare . ../p.git
  git remote add origin "$PWD/../o.git"; git remote add peer "$PWD/../p.git"; git fetch -q --all
  git tag mine; git notes --ref=mine add -m mine
  for r in o p; do (cd ../$r.git; git branch -qD old; new=$(git commit-tree -p main -m new 'main^{tree}')
    for ref in heads/main heads/kept heads/me/x tags/v1 pull/1/head; do git update-ref refs/$ref $new; done
    git notes add -m theirs main); done`

onEachGit("a fetch", (given) => {
  const ADD = "git config --add remote.origin.fetch"
  for (const [script, remote] of [
    ["git config fetch.prune false"],
    ["git config fetch.prune true; git config remote.origin.prune false"],
    ["git config fetch.prune true; git config fetch.pruneTags true"],
    ["git config fetch.prune true; git config remote.origin.tagOpt --no-tags"],
    ["git config fetch.prune true; git config remotes.both 'origin peer'", "both"],
    ["git remote set-branches origin main 'me/*'"],
    ["git config remote.origin.fetch '+refs/heads/*:refs/remotes/up/*'"],
    [`git config fetch.prune true; ${ADD} '^refs/heads/me/*'; ${ADD} '+refs/pull/*/head:refs/remotes/pr/*'`],
    [`${ADD} 'refs/notes/*:refs/notes/*'`],
  ]) {
    given(`gives git's refs after ${script}`, `${FETCHED}; ${script}`, function* (repo, box) {
      const byGit = yield* sh(box, `cp -R . ../twin; cd ../twin; git fetch -q ${remote ?? ""}; ${REFS}`)
      yield* repo.fetch({ remote })
      expect(yield* sh(box, REFS)).toBe(byGit)
    })
  }

  given("saves the tags that it prunes", `${FETCHED}; git config fetch.prune true`, function* (repo, box) {
    yield* box.git("config", "remote.origin.pruneTags", "true")
    expect((yield* repo.fetch()).updated).toContainEqual(expect.objectContaining({ name: "tags/mine", id: null }))
    yield* repo.undo()
    expect(yield* box.git("tag")).toBe("mine")
  })

  given(
    "gives a tool no power over tags that its user withheld",
    `${FETCHED}; git config fetch.prune true; git config fetch.pruneTags true; git config push.followTags true
     git config submodule.recurse true; git switch -qc topic; git commit -q --allow-empty -m topic; git tag -am v v2`,
    function* (_, box) {
      const tagsAfter = (...allowTools) =>
        Effect.gen(function* () {
          const session = yield* makeSession({ repo: box.dir, allowTools: ["repo_fetch", "repo_push", ...allowTools] })
          for (const tool of ["repo_push", "repo_fetch"]) {
            yield* execute(
              session,
              catalogue.find(({ name }) => name === tool),
              {},
            )
          }
          return yield* sh(box, "echo $(git tag) / $(git -C ../o.git tag); git commit -q --allow-empty -m more")
        }).pipe(Effect.provide(box.layer))
      expect(yield* tagsAfter()).toBe("mine v1 v2 / v1")
      expect(yield* tagsAfter("repo_tag_push", "repo_tag_delete")).toBe("v1 v2 / v1 v2")
    },
  )

  given("moves no branch, and says so", `${FETCHED}; ${ADD} '+refs/heads/*:refs/heads/*'`, function* (repo, box) {
    const before = yield* box.git("branch", "-v")
    const { value, notices } = yield* Feedback.collectNotices(repo.fetch())
    expect(value.updated.map(({ name }) => name)).toContain("origin/kept")
    expect([notices, yield* box.git("branch", "-v")]).toEqual([[expect.stringContaining("refs/heads/*")], before])
  })

  given(
    "goes on in the submodules",
    `git config --global protocol.file.allow always; git clone -q --bare . ../sub.git; git submodule -q add "$PWD/../sub.git" sub
     git commit -qm sub; ${FETCHED}; git -C ../sub.git branch new`,
    function* (repo, box) {
      const seen = Effect.zipRight(repo.fetch(), box.at("sub").git("branch", "-r"))
      expect(yield* seen).not.toContain("new")
      yield* box.git("config", "submodule.recurse", "true")
      expect(yield* seen).toContain("origin/new")
    },
  )
})

onEachGit("a rewrite", (given) => {
  const MESSAGE = "\n subject  \n\n\n# hash\n; semicolon\n"
  given("cleans a new message as git does", "git commit -q --allow-empty -m top", function* (repo, box) {
    const stored = sh(box, "git cat-file commit HEAD | sed '1,/^$/d'; echo end")
    for (const script of ["commit.cleanup whitespace", "commit.cleanup strip", "core.commentChar ';'"]) {
      yield* Effect.zipRight(sh(box, `git config ${script}`), repo.amend({ message: MESSAGE }))
      const ours = yield* stored
      yield* box.git("commit", "--amend", "--allow-empty", "-m", MESSAGE)
      expect(ours).toBe(yield* stored)
    }
    expect((yield* Effect.flip(repo.amend({ message: "; only" }))).message).toContain("commit.cleanup")
  })

  given("copies notes as notes.rewrite says", "git commit -q --allow-empty -m top", function* (repo, box) {
    const noteAfter = (rev) =>
      Effect.gen(function* () {
        yield* sh(box, "git notes add -fm note")
        yield* repo.amend({ rev, message: `of ${rev}` })
        return yield* sh(box, "git notes show || :")
      })
    yield* box.git("config", "notes.rewrite.amend", "false")
    expect([yield* noteAfter("HEAD"), yield* noteAfter("HEAD~1")]).toEqual(["", "note"])
  })
})

describe.skipIf(!hasTools).each(Object.keys(layouts))("on %s", (layout) => {
  const inGit = ({ box, jj }, script) => sh(box, `${jj ? 'export GIT_DIR="$(jj git root)"' : ":"}; ${script}`)
  const names = ({ updated }) => updated.map(({ name }) => name)

  real("a push takes its annotated tags along under push.followTags", function* () {
    const world = yield* cloned(layout)
    const { id } = yield* commit(world, "one", { a: "a\n" })
    yield* inGit(world, `git tag -am v v1 ${id}; git tag light ${id}; git config push.followTags true`)
    const { value, notices } = yield* Feedback.collectNotices(world.repo.push())
    expect([value.outcome, notices, yield* world.origin.git("tag")]).toEqual([
      "updated",
      [expect.stringContaining("v1")],
      "v1",
    ])
  })

  real("a push without a branch is refused where git would send another", function* () {
    const world = yield* cloned(layout, "git branch other")
    const { repo, origin } = world
    yield* Effect.all([repo.checkout("other"), commit(world, "o", { o: "o\n" }), repo.checkout("main")])
    yield* commit(world, "one", { a: "a\n" })
    const before = yield* sh(origin, REFS)
    for (const [script, said] of [
      ["push.default matching", 'push.default=matching would push "other"'],
      ["remote.origin.push other", "leaves main out"],
      ["remote.origin.push main; git config --add remote.origin.push main:copy", "refs/heads/copy"],
      ["remote.origin.mirror true", "remote.origin.mirror"],
    ]) {
      yield* inGit(world, `git config ${script}`)
      for (const push of [repo.push(), repo.forcePush()]) expect((yield* Effect.flip(push)).message).toContain(said)
    }
    yield* inGit(world, "git config push.recurseSubmodules only")
    expect((yield* Effect.flip(repo.push({ branch: "main" }))).message).toContain("recurseSubmodules")
    expect(yield* sh(origin, REFS)).toBe(before)
    yield* inGit(world, "git config --unset push.recurseSubmodules")
    expect((yield* repo.push({ branch: "main" })).outcome).toBe("updated")
  })

  real("push.pushOption reaches the remote", function* () {
    const world = yield* cloned(layout)
    yield* sh(
      world.origin,
      `git config receive.advertisePushOptions true; mkdir -p hooks
       printf '#!/bin/sh\\necho $GIT_PUSH_OPTION_0 >option' >hooks/pre-receive; chmod +x hooks/pre-receive`,
    )
    yield* Effect.all([commit(world, "one", { a: "a\n" }), inGit(world, "git config push.pushOption ci.skip")])
    yield* world.repo.push()
    expect(yield* world.origin.read("option")).toBe("ci.skip\n")
  })

  real("a fetch goes by fetch.all and by the remote's branches, unless it is for every one", function* () {
    const world = yield* cloned(layout)
    const { repo, origin } = world
    yield* Effect.forEach(["second", "skipped"], (name) => repo.addRemote(name, origin.dir))
    yield* inGit(world, "git config fetch.all true; git config remote.skipped.skipFetchAll true")
    yield* Effect.all([inGit(world, "git remote set-branches origin main"), origin.git("branch", "new")])
    expect(names(yield* repo.fetch())).toEqual(["second/main", "second/new"])
    expect(names(yield* repo.fetch({ remote: "origin", everyBranch: true }))).toEqual(["origin/new"])
  })

  if (layout === "git") return
  real("a fetch names the settings that jj cannot obey", function* () {
    const world = yield* cloned(layout, "git branch old")
    yield* Effect.all([inGit(world, "git config fetch.prune false"), world.origin.git("branch", "-D", "old")])
    expect((yield* Feedback.collectNotices(world.repo.fetch())).notices).toEqual([expect.stringContaining("jj cannot")])
  })
})
