// What only jj has: states that its own commands leave, its configuration, and undo.
import { describe, expect } from "@effect/vitest"
import { Effect, Layer, Redacted } from "effect"
import * as CredentialProvider from "../../../src/credentials/CredentialProvider.js"
import * as Jj from "../../../src/jj/Jj.js"
import * as Feedback from "../../../src/process/Feedback.js"
import * as Runner from "../../../src/process/Runner.js"
import * as Repo from "../../../src/repo/Repo.js"
import { Sandbox } from "../../../src/testing/index.js"
import { cloned, commit, lines, outcome, subjects } from "../../parity/support.js"
import { httpRemote } from "../../support/httpRemote.js"
import { all, open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const branches = (...names) =>
  names
    .map((it) => `git switch -qc ${it} main; sed -i s/^1$/${it}/ f; git commit -qam ${it}; git switch -q main`)
    .join("\n")

const configure = (box, toml) =>
  Effect.flatMap(box.read(`${box.home}/.config/jj/config.toml`), (old) =>
    box.write(`${box.home}/.config/jj/config.toml`, old + toml),
  )

describe.skipIf(!hasTools)("Repo on jj", () => {
  real("takes one process for a snapshot", function* () {
    const world = yield* cloned("colocated jj")
    yield* commit(world, "ahead", { a: "a\n" })
    yield* world.box.write("f", "edited\n")
    const runner = yield* Effect.provide(Runner.Runner, world.box.layer)
    const programs = []
    const counting = { ...runner, run: (it) => Effect.tap(runner.run(it), () => void programs.push(it.program)) }
    const layer = Repo.layerJj.pipe(
      Layer.provide(Jj.layer(world.box.dir)),
      Layer.provide(Layer.succeed(Runner.Runner, counting)),
    )
    const snapshot = yield* Effect.provide(
      Effect.flatMap(Repo.Repo, (repo) => repo.snapshot),
      layer,
    )
    expect(snapshot).toMatchObject({ branch: "main", ahead: 1, behind: 0, changeCount: 1 })
    expect(programs).toEqual(["jj"])
  })

  real("answers the same under any configuration", function* () {
    const { box, repo } = yield* cloned("plain jj", `${branches("x", "y")}; git tag v1`)
    yield* Effect.all([repo.checkout("x"), box.write("n", "n\n"), repo.merge("origin/y")])
    const ask = Effect.forEach(
      [
        repo.snapshot,
        repo.status(),
        repo.diff(),
        repo.log(),
        repo.listBranches(),
        repo.listTags(),
        repo.remotes,
        repo.worktrees,
        repo.readFile("f", { rev: "@" }),
        repo.listFiles({ rev: "@" }),
        repo.resolve("main"),
        repo.conflictRegions("f"),
        repo.opLog,
      ],
      outcome,
    )
    const before = yield* ask
    expect(before.filter((answer) => answer.failed)).toEqual([])
    yield* configure(
      box,
      `[ui]
      color = "always"
      log-word-wrap = true
      diff-formatter = ["echo", "$left"]
      quiet = true
      bookmark-list-sort-keys = ["name-"]
      default-command = "status"
      [diff.git]
      context = 0
      [templates]
      log = '"log"'
      op_log = '"op"'
      file_show = '"heading"'
      file_list = '"file"'
      [revsets]
      log = "none()"
      [aliases]
      log = ["status"]
      [template-aliases]
      commit_id = '"x"'
      description = '"x"'
      name = '"x"'
      it = '"x"'
      "json(x)" = '"x"'
      [revset-aliases]
      main = "root()"
      HEAD = "root()"
      "trunk()" = "root()"
      `,
    )
    expect(yield* ask).toEqual(before)
    yield* configure(box, `"roots(x)" = "none()"\n`)
    const shadowed = yield* Effect.forEach(
      [
        repo.snapshot,
        repo.log(),
        repo.diff({ from: "main", to: "x" }),
        repo.readFile("f"),
        repo.annotate("f"),
        repo.listFiles(),
        repo.resolve("main"),
        repo.mergeBase("main", "x"),
        repo.tryMerge("main"),
      ],
      outcome,
    )
    expect(shadowed).toEqual(Array(9).fill({ failed: "Unsupported" }))
    // With another number of parameters, jj refuses the revset.
    yield* configure(box, `"bookmarks()" = "none()"\n`)
    for (const call of [repo.snapshot, repo.resolve("main")]) expect(yield* reason(call)).toBe("Unsupported")
  })

  real("refuses a stash where an alias replaces the function that finds it", function* () {
    const { box, repo } = yield* cloned("plain jj")
    yield* box.write("f", "edited\n")
    yield* configure(box, `[revset-aliases]\n"description(x)" = "all()"\n`)
    for (const call of [repo.stash(), repo.stashes]) expect(yield* outcome(call)).toEqual({ failed: "Unsupported" })
  })

  real("reads a position with more fields, and loses no work to a damaged one", function* () {
    const world = yield* cloned("plain jj", branches("x", "y"))
    const { box, repo } = world
    const file = ".jj/vcs-toolkit/position.json"
    const { head } = yield* repo.checkout("x")
    yield* box.jj("bookmark", "create", "twin", "-r", "x")
    yield* box.write(file, `{"branch": "twin", "head": "${head}", "later": [1]}`)
    expect(yield* Feedback.collectNotices(repo.currentBranch)).toEqual({ value: "twin", notices: [] })

    yield* Effect.all([box.write("n", "n\n"), repo.merge("origin/y")])
    const stored = yield* box.read(file)
    const changeId = expect.stringMatching(/^[k-z]{32}$/)
    const onto = yield* repo.resolve("origin/y")
    expect(JSON.parse(stored)).toEqual({
      branch: "twin",
      head,
      stopped: {
        operation: "merge",
        at: changeId,
        tip: changeId,
        onto,
        copied: false,
        keep: [],
        conflicted: expect.any(String),
      },
    })
    for (const damaged of ["", stored.slice(0, 50), stored.replace("merge", "graft")]) {
      yield* box.write(file, damaged)
      expect(yield* Feedback.collectNotices(repo.snapshot)).toMatchObject({
        value: { branch: null, operation: null, conflicted: true },
        notices: [expect.stringContaining("position.json is damaged")],
      })
    }
    expect((yield* Feedback.collectNotices(repo.checkout("twin"))).value).toMatchObject({ branch: "twin", head })
    expect(yield* Feedback.collectNotices(repo.status())).toMatchObject({ value: [{ path: "n" }], notices: [] })
  })

  real("follows what is done with jj itself", function* () {
    const world = yield* cloned("colocated jj", branches("x"))
    const { box, repo } = world
    yield* sh(box, "echo a >a; jj commit -m native")
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", ahead: 1 })
    expect((yield* Feedback.collectNotices(repo.push())).notices).toEqual([expect.stringContaining("were not pushed")])
    expect(yield* subjects(repo, { rev: "main@origin..@-" })).toEqual(["native"])
    expect(yield* subjects(repo, { rev: "subject(native) | root()" })).toEqual(["native"])
    expect(yield* repo.resolve("heads(trunk()..@-)")).toBe(yield* repo.resolve("HEAD"))
    expect(yield* outcome(repo.resolve("trunk()..@-"))).toEqual({ failed: "ArgumentRefused" })
    expect(yield* reason(repo.resolve("all()"))).toBe("UnknownRevision")

    yield* box.jj("new", "x@origin")
    expect(yield* repo.currentBranch).toBeNull()
    yield* sh(box, "jj new main; jj bookmark create blank")
    yield* repo.merge("origin/x")
    expect(yield* commit(world, "on blank", { b: "b\n" })).toMatchObject({ branch: "blank" })
    expect(yield* subjects(repo)).toEqual(["on blank", "x", "base"])

    const id = yield* repo.resolve("blank")
    yield* box.jj("edit", "blank")
    expect((yield* Feedback.collectNotices(repo.checkout("main"))).notices).toEqual([
      expect.stringContaining('"b" stayed behind'),
    ])
    yield* Effect.all([box.jj("edit", "blank"), repo.checkout("blank"), box.write("b", "later\n")])
    expect(yield* repo.resolve("blank")).toBe(id)

    yield* sh(box, "jj restore; git switch -qc made-by-git")
    yield* sh(box, "git commit -qm git --allow-empty")
    expect(yield* repo.currentBranch).toBe("made-by-git")
  })

  real("reads and resolves each style of markers, in a merge that jj began", function* () {
    const script = `printf '=======\\n1\\n-a\\n\\n+z' >f; git commit -qam odd\n${branches("x", "y", "w")}
      for b in x y; do git switch -q $b; printf $b >>f; git commit -qam end; done; git switch -q main`
    const { box, repo } = yield* cloned("plain jj", script)
    const texts = Effect.map(repo.conflictRegions("f"), ({ regions }) =>
      regions.map(({ sides, base }) => [base, ...sides.map(({ text }) => text)]),
    )
    const mergeIn = (style, parents) =>
      sh(box, `jj config set --user ui.conflict-marker-style ${style}; jj new ${parents}`)

    // With more than two sides, jj's git style is its snapshot style.
    for (const style of ["diff", "snapshot"]) {
      yield* mergeIn(style, "x@origin y@origin w@origin")
      expect((yield* texts)[0]).toEqual(["1\n", "x\n", "y\n", "w\n"])
      yield* repo.resolveConflict("f", { side: 2 })
      expect(yield* box.read("f")).toBe("=======\nw\n-a\n\n+z")
    }
    yield* box.jj("restore")
    expect(yield* reason(repo.resolveConflict("f", "theirs"))).toBe("Invalid")
    expect((yield* Feedback.collectNotices(repo.abortInProgress)).value).toMatchObject({ aborted: "merge" })

    yield* repo.checkout("x")
    for (const style of ["diff", "snapshot", "git"]) {
      yield* mergeIn(style, "x y@origin")
      expect(yield* repo.snapshot).toMatchObject({ branch: "x", operation: "merge", conflicted: true, dirty: true })
      expect(yield* texts).toEqual([
        ["1\n", "x\n", "y\n"],
        ["+z", "+zx", "+zy"],
      ])
      yield* repo.resolveConflict("f", "theirs")
      expect(yield* box.read("f")).toBe("=======\ny\n-a\n\n+zy")
    }
    expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", branch: "x" })
    expect(yield* outcome(repo.readFile("f", { rev: "x" }))).toBe("=======\ny\n-a\n\n+zy")
  })

  real("keeps change ids in a rebase, and leaves no stray commit after one or a trial merge", function* () {
    const world = yield* cloned("plain jj", branches("x"))
    const { box, repo } = world
    yield* repo.createBranch("topic", { checkout: true })
    const { changeId } = yield* commit(world, "mine", { f: lines({ 1: "mine" }) })
    const operations = yield* all(repo.opLog)
    yield* repo.tryMerge("origin/x")
    expect(yield* all(repo.opLog)).toEqual(operations)
    yield* box.write("u", "u\n")
    yield* Effect.all([repo.rebase("origin/x"), repo.resolveConflict("f", "theirs"), repo.abortInProgress])
    yield* Effect.all([repo.rebase("origin/x"), repo.resolveConflict("f", "theirs"), repo.continueInProgress])
    expect(yield* all(repo.log({ limit: 1 }))).toMatchObject([{ changeId }])
    expect([yield* repo.jj.count("~::@"), yield* box.read("u")]).toEqual([0, "u\n"])
  })

  for (const layout of ["colocated jj", "plain jj"]) {
    real(`undoes whole writes, one after the other, and keeps later edits: ${layout}`, function* () {
      const world = yield* cloned(layout)
      const { box, repo } = world
      const base = yield* repo.resolve("HEAD")
      yield* repo.createBranch("topic", { checkout: true })
      yield* commit(world, "undone", { a: "a\n", b: "b\n" })
      yield* Effect.all([box.write("a", "edited\n"), repo.snapshot, box.write("late", "late\n"), box.run("rm", "f")])
      expect(yield* repo.undo()).toMatchObject({ undone: { description: /^commit/ }, branch: "topic", head: base })
      expect(yield* repo.listBranches()).toMatchObject([{ id: base }, { id: base }])
      expect(yield* repo.undo()).toMatchObject({ branch: "main", head: base })
      expect(yield* repo.listBranches()).toMatchObject([{ name: "main" }])
      expect(yield* reason(repo.undo())).toBe("NotFound")
      expect(yield* sh(box, "ls; cat a b late")).toBe("a\nb\nlate\nedited\nb\nlate")
      yield* Effect.all([repo.commit({ paths: ["a"], message: "pushed" }), repo.push()])
      expect(yield* reason(repo.undo())).toBe("Unsupported")
    })
  }

  real("undoes beside another workspace's edits, and not another's work", function* () {
    const world = yield* cloned("plain jj")
    const { box, repo } = world
    const side = box.at("../side")
    yield* repo.createWorktree(side.dir, { branch: "side" })
    expect(yield* reason(repo.undo())).toBe("Unsupported")
    const there = yield* repo.worktree(side.dir)
    yield* commit(world, "undone", { a: "a\n" })
    yield* Effect.all([side.write("s", "s\n"), there.snapshot, box.write("late", "late\n")])
    expect(yield* reason(there.undo())).toBe("Unsupported")
    yield* repo.undo()
    expect(yield* repo.status()).toMatchObject([{ path: "a" }, { path: "late" }])
    expect(yield* there.status()).toMatchObject([{ path: "s" }])

    yield* box.jj("restore", "--from=@", "--into=side@")
    expect((yield* Effect.flip(there.status())).message).toContain("jj workspace update-stale")
    yield* box.run("rm", "-r", side.dir)
    expect(yield* Feedback.collectNotices(repo.worktrees)).toMatchObject({
      value: { length: 1 },
      notices: { length: 1 },
    })
    yield* side.write("unrelated", "kept")
    expect(yield* reason(Feedback.collectNotices(repo.removeWorktree(side.dir, { force: true })))).toBe("NotFound")
    expect(yield* side.read("unrelated")).toBe("kept")
  })

  real("starts a new repository on main, with files that jj does not track by itself", function* () {
    const box = yield* Sandbox.jj({ colocate: false })
    const repo = yield* open(box)
    expect(yield* reason(repo.undo())).toBe("NotFound")
    yield* configure(box, '[snapshot]\nauto-track = "none()"\n')
    yield* Effect.all([box.write("d/a", "a\n"), box.write("d/b", "b\n")])
    expect(yield* repo.snapshot).toMatchObject({ branch: "main", head: null, dirty: true })
    expect(yield* repo.commit({ paths: ["d/a"], message: "first" })).toMatchObject({ branch: "main", paths: ["d/a"] })
    expect(yield* repo.status()).toMatchObject([{ path: "d/b", kind: "untracked" }])
  })

  real("names a branch before its first commit", function* () {
    const box = yield* Sandbox.jj()
    const repo = yield* open(box)
    expect(yield* repo.renameBranch("main", "trunk")).toEqual({ name: "trunk", id: null })
    expect([yield* repo.currentBranch, yield* reason(repo.createBranch("x"))]).toEqual(["trunk", "UnknownRevision"])
    expect(yield* repo.createBranch("x", { checkout: true })).toEqual({ name: "x", id: null })
    const { id } = yield* commit({ box, repo }, "first", { a: "a\n" })
    expect(yield* repo.listBranches()).toMatchObject([{ name: "x", id, current: true }])
  })

  real("clones, pushes and fetches with a provider's credential", function* () {
    const { origin, peer } = yield* cloned("git", branches("x"))
    const { url, origin: address, logins } = yield* httpRemote(origin, { password: "secret" })
    const box = peer.at("../private")
    const cloning = (branch) => Repo.clone(url, box.dir, { backend: "jj", branch })
    expect(yield* reason(Effect.provide(cloning("x"), box.layer))).toBe("Unauthenticated")
    yield* Effect.gen(function* () {
      expect(yield* reason(cloning("nope"))).toBe("NotFound")
      yield* cloning("x")
      const repo = yield* open(box)
      expect(yield* subjects(repo, { rev: "origin/main..HEAD" })).toEqual(["x"])
      const { id } = yield* commit({ box, repo }, "m", { a: "a\n" })
      yield* Effect.all([repo.push(), repo.push(), repo.fetch()])
      expect(yield* origin.git("rev-parse", "x")).toBe(id)
    }).pipe(Effect.provide([box.layer, CredentialProvider.layerOrigin(address, { secret: Redacted.make("secret") })]))
    expect(new Set(logins)).toEqual(new Set(["x-access-token:secret"]))
  })
})
