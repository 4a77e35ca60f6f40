import { setTimeout } from "node:timers/promises"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { open, real } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { exists } from "../support/writes.js"
import { cloned, commit, configure, lines, parity, parityRow, subjects } from "./support.js"

// The colleague has the user's own name and address, so that only where a commit was made tells whose it is.
const byColleague = ({ peer }, script, branch = "main") =>
  sh(
    peer,
    `save() { echo $1 >$1; git add $1; git commit -qm $1; }
    git fetch -q origin; git checkout -qfB ${branch} origin/${branch}; ${script}; git push -qf origin ${branch}`,
  )

const START = "echo a >a; git add a; git commit -qm a; echo secret >secret; git add secret; git commit -qm secret"

const pulled = (repo, options?) =>
  Effect.map(Feedback.collectNotices(repo.pull(options)), ({ value, notices }) => ({ ...value, notices }))

describe.skipIf(!hasTools)("a pull that rebases", () => {
  parity("leaves out a commit that was forced off, also after other fetches", START, function* (world) {
    const { repo, box, see } = world
    const mine = yield* commit(world, "mine", { mine: "mine\n" })
    yield* byColleague(world, "git reset -q --hard HEAD~; save b")
    yield* repo.fetch()
    yield* byColleague(world, "save c")
    yield* box.write("f", "edited\n")
    const { notices, rewritten } = yield* pulled(repo, { rebase: true })
    expect(notices).toEqual([expect.stringMatching(/left this branch too: \w+ "secret"/)])
    expect(rewritten.map(({ to }) => to !== null)).toEqual([false, true])
    expect(yield* see(subjects(repo))).toEqual(["mine", "c", "b", "a", "base"])
    expect([exists(box, "secret"), yield* box.read("f")]).toEqual([false, "edited\n"])
    if (world.jj) {
      expect(yield* repo.jj.count('description(exact:"secret\\n")')).toBe(0)
      expect((yield* repo.jj.commits({ revset: "@-" }))[0].changeId).toBe(mine.changeId)
    }
    expect(yield* repo.undo()).toMatchObject({ head: mine.id })
    expect([exists(box, "secret"), yield* box.read("f")]).toEqual([true, "edited\n"])
  })

  parity("leaves it out also after a rewrite below it", START, function* (world) {
    const { repo, box, see } = world
    yield* Effect.all([repo.createBranch("topic", { checkout: true }), commit(world, "mine", { mine: "mine\n" })])
    yield* repo.push()
    yield* Effect.all([byColleague(world, "save bad", "topic"), repo.pull()])
    yield* Effect.all([box.write("more", "more\n"), repo.amend({ rev: "HEAD~1", paths: ["more"] })])
    yield* Effect.all([byColleague(world, "git reset -q --hard HEAD~", "topic"), repo.fetch()])
    expect((yield* pulled(repo, { rebase: true })).notices).toEqual([expect.stringMatching(/too: \w+ "bad"/)])
    expect(yield* see(Effect.succeed([exists(box, "bad"), exists(box, "more")]))).toEqual([false, true])
  })

  for (const [how, amend] of Object.entries({
    "added to": ({ box, repo }) => Effect.zipRight(box.write("more", "more\n"), repo.amend({ paths: ["more"] })),
    reworded: ({ repo }) => repo.amend({ message: "better" }),
  })) {
    parityRow(`stops at a commit that was forced off, and that I have ${how}`, START, function* (world) {
      const { repo, see } = world
      yield* Effect.all([repo.createBranch("topic", { checkout: true }), repo.push()])
      yield* Effect.all([byColleague(world, "save bad", "topic"), repo.pull()])
      const { head } = yield* amend(world)
      yield* byColleague(world, "git reset -q --hard HEAD~", "topic")
      expect(yield* see(repo.pull({ rebase: true }))).toEqual({ failed: "NotMerged" })
      expect(yield* repo.resolve("HEAD")).toBe(head)
    })
  }

  for (const [who, removal] of Object.entries({
    I: ({ box, repo }) => Effect.all([box.run("rm", "t"), repo.amend({ paths: ["t"] }), repo.forcePush()]),
    "a colleague": (world) =>
      Effect.all([
        byColleague(world, "git rm -q t; git commit -q --amend --no-edit", "topic"),
        commit(world, "later", { later: "later\n" }),
        world.repo.pull({ rebase: true }),
      ]),
  })) {
    parityRow(`keeps my amendment that puts back what ${who} took out`, START, function* (world) {
      const { repo, box, see } = world
      yield* repo.createBranch("topic", { checkout: true })
      yield* Effect.all([commit(world, "work", { w: "w\n", t: "t\n" }), repo.push(), removal(world)])
      yield* Effect.all([box.write("t", "t\n"), repo.amend({ rev: "origin/topic", paths: ["t"] })])
      expect((yield* pulled(repo, { rebase: true })).notices).toEqual([])
      expect(yield* see(box.read("t"))).toBe("t\n")
    })
  }

  for (const [what, [script, change]] of Object.entries({
    "took a file out": ["rm key", { paths: ["key"] }],
    "took a file out, under a new message": ["rm key", { paths: ["key"], message: "clean" }],
    "changed the message": [":", { message: "better" }],
    "changed white space": ["echo '  w' >w", { paths: ["w"] }],
  })) {
    parityRow(`stops where it would lose my unpushed amendment that ${what}`, START, function* (world) {
      const { repo, box, see } = world
      yield* repo.createBranch("topic", { checkout: true })
      yield* Effect.all([commit(world, "work", { w: "w\n", key: "key\n" }), repo.push(), sh(box, script)])
      const { head } = yield* repo.amend(change)
      yield* byColleague(world, "save theirs", "topic")
      expect(yield* see(repo.pull({ rebase: true }))).toEqual({ failed: "NotMerged" })
      expect(yield* repo.resolve("HEAD")).toBe(head)
      yield* repo.cherryPick(["origin/topic"])
      expect((yield* repo.forcePush()).outcome).toBe("forced")
    })
  }

  parity("stops there too when the colleague has rebased the earlier version", START, function* (world) {
    const { repo, box, see } = world
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(world, "work", { w: "w\n", key: "key\n" }), repo.push(), box.run("rm", "key")])
    yield* repo.amend({ paths: ["key"] })
    yield* byColleague(world, "git reset -q --hard HEAD~; save below; git cherry-pick origin/topic", "topic")
    expect(yield* see(repo.pull({ rebase: true }))).toEqual({ failed: "NotMerged" })
  })

  parity("replays an unpushed amendment that only adds", START, function* (world) {
    const { repo, box, see } = world
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(world, "work", { w: "w\n" }), repo.push(), box.write("more", "more\n")])
    yield* Effect.all([repo.amend({ paths: ["more"] }), byColleague(world, "save theirs", "topic")])
    expect(yield* see(repo.pull({ rebase: true }))).toMatchObject({ outcome: "completed" })
    expect([exists(box, "more"), exists(box, "theirs")]).toEqual([true, true])
  })

  real("keeps an amendment that puts a file back when plain git made every push, on colocated jj", function* () {
    const { box } = yield* cloned("colocated jj")
    yield* sh(
      box,
      `git switch -qc topic; touch w t; git add w t; git commit -qm work; git push -qu origin topic
      git rm -q t; git commit -q --amend --no-edit; git push -qf
      touch t; git add t; GIT_COMMITTER_DATE='@2000000000 +0000' git commit -q --amend --no-edit`,
    )
    yield* (yield* open(box)).pull({ rebase: true })
    expect(exists(box, "t")).toBe(true)
  })

  parity(
    "keeps a commit that was moved to the trunk, and that a rebase has brought from there",
    START,
    function* (world) {
      const { repo, box, see } = world
      yield* Effect.all([repo.createBranch("topic", { checkout: true }), commit(world, "mine", { mine: "mine\n" })])
      yield* Effect.all([repo.push(), byColleague(world, "save fix", "topic"), repo.pull()])
      yield* byColleague(world, "save other; git cherry-pick origin/topic")
      yield* Effect.all([repo.fetch(), repo.rebase("origin/main")])
      yield* byColleague(world, "git reset -q --hard HEAD~", "topic")
      yield* repo.pull({ rebase: true })
      expect(yield* see(Effect.succeed(["mine", "other", "fix"].filter((path) => !exists(box, path))))).toEqual([])
    },
  )

  for (const [what, second, script] of [
    ["amended", "f", "echo x >x; git add x; git commit -q --amend -m better"],
    ["rebased", "g", "git reset -q --hard HEAD~; save b; git cherry-pick origin/main~"],
  ]) {
    parityRow(`keeps my commit of the same second as one that was ${what}`, START, function* (world) {
      const { repo, box, see } = world
      const date = "2021-01-01T00:00:00Z"
      for (const [path, edits] of [
        ["f", { 1: "one" }],
        [second, { 1: "one", 9: "two" }],
      ]) {
        yield* Effect.all([box.write(path, lines(edits)), repo.commit({ paths: [path], message: "wip", date })])
      }
      yield* Effect.all([repo.push(), byColleague(world, `git reset -q --hard HEAD~; ${script}`)])
      expect((yield* pulled(repo, { rebase: true })).notices).toContainEqual(expect.stringContaining("stay on"))
      expect(yield* see(box.read(second))).toContain("two")
    })
  }

  parity("follows a branch that was only forced back", START, function* (world) {
    const { repo, see } = world
    yield* byColleague(world, "git reset -q --hard HEAD~")
    expect(yield* see(repo.pull({ rebase: true }))).toMatchObject({ outcome: "completed", branch: "main" })
    expect(yield* subjects(repo)).toEqual(["a", "base"])
  })

  parity("keeps my pushed commit, from under a colleague's that was forced off with it", START, function* (world) {
    const { repo, see } = world
    yield* commit(world, "draft", { pushed: "pushed\n" })
    yield* repo.amend({ message: "pushed" })
    yield* repo.push()
    yield* byColleague(world, "save bad")
    yield* repo.pull()
    yield* commit(world, "mine", { mine: "mine\n" })
    yield* byColleague(world, "git reset -q --hard HEAD~3; save b")
    const { notices } = yield* pulled(repo, { rebase: true, remote: "origin", branch: "main" })
    expect(notices).toEqual([
      expect.stringMatching(/yours were forced off origin\/main, and stay on this branch: \w+ "pushed" by "\w+"\.$/),
      expect.stringMatching(/"bad".*"secret"/),
    ])
    expect(yield* see(subjects(repo))).toEqual(["mine", "pushed", "b", "a", "base"])
  })

  parity("keeps my commit on the branch when the remote was forced back below it", START, function* (world) {
    const { repo, see } = world
    const { id } = yield* commit(world, "pushed", { pushed: "pushed\n" })
    yield* repo.push()
    yield* byColleague(world, "git reset -q --hard HEAD~")
    const { outcome, notices } = yield* pulled(repo, { rebase: true })
    expect([outcome, notices]).toEqual(["upToDate", [expect.stringContaining('"pushed"')]])
    expect(yield* see(repo.resolve("refs/heads/main"))).toBe(id)
  })

  parity("takes the remote's amended version of my commit", START, function* (world) {
    const { repo, box, see } = world
    yield* commit(world, "pushed", { pushed: "wrong\n" })
    yield* repo.push()
    yield* byColleague(world, "echo right >pushed; git commit -qa --amend --no-edit")
    expect(yield* see(repo.pull({ rebase: true }))).toMatchObject({ outcome: "completed" })
    expect([yield* box.read("pushed"), (yield* subjects(repo)).length]).toEqual(["right\n", 4])
  })

  parity("takes a version of my commit that was cleaned and reworded", START, function* (world) {
    const { repo, box, see } = world
    yield* Effect.all([commit(world, "pushed", { pushed: "one\n", key: "key\n" }), repo.push()])
    yield* byColleague(world, "git rm -q key; git commit -q --amend -m cleaned")
    yield* repo.pull({ rebase: true })
    expect([yield* see(subjects(repo)), exists(box, "key")]).toEqual([["cleaned", "secret", "a", "base"], false])
  })

  for (const [what, amend] of Object.entries({
    "added a line": ({ box, repo }) =>
      Effect.zipRight(box.write("pushed", "one\nfix\n"), repo.amend({ paths: ["pushed"] })),
    "took out a file": ({ box, repo }) => Effect.zipRight(box.run("rm", "key"), repo.amend({ paths: ["key"] })),
    "changed the message": ({ repo }) => repo.amend({ message: "better" }),
  })) {
    parityRow(`stops at a stale copy of a commit in which I ${what}`, START, function* (world) {
      const { repo, peer, see } = world
      yield* repo.createBranch("topic", { checkout: true })
      yield* Effect.all([commit(world, "pushed", { pushed: "one\n", key: "key\n" }), repo.push()])
      yield* sh(peer, "git fetch -q; git switch -q topic; git commit -q --allow-empty -m theirs")
      const { head } = yield* Effect.zipLeft(amend(world), repo.forcePush())
      for (const script of [
        ":",
        "git switch -q main; echo b >b; git add b; git commit -qm b; git rebase -q main topic",
      ]) {
        yield* sh(peer, `${script}; git push -qf origin topic`)
        expect(yield* see(repo.pull({ rebase: true }))).toEqual({ failed: "NotMerged" })
        expect(yield* repo.resolve("refs/heads/topic")).toBe(head)
      }
    })
  }

  parity("takes a version that builds on my amendment", START, function* (world) {
    const { repo, box, peer, see } = world
    yield* repo.createBranch("topic", { checkout: true })
    yield* Effect.all([commit(world, "pushed", { pushed: "one\n" }), repo.push(), box.write("pushed", "fix\n")])
    yield* Effect.all([repo.amend({ paths: ["pushed"] }), repo.forcePush()])
    yield* sh(
      peer,
      "git fetch -q; git switch -q topic; echo m >more; git add more; git commit -q --amend --no-edit; git push -qf",
    )
    expect(yield* see(repo.pull({ rebase: true }))).toMatchObject({ outcome: "completed" })
    expect(yield* repo.resolve("HEAD")).toBe(yield* repo.resolve("origin/topic"))
  })

  parity("keeps my commit that was forced off while another branch was checked out", START, function* (world) {
    const { repo, see } = world
    const { id } = yield* commit(world, "pushed", { pushed: "pushed\n" })
    yield* Effect.all([repo.push(), repo.createBranch("other", { rev: "HEAD~1", checkout: true })])
    yield* Effect.all([byColleague(world, "git reset -q --hard HEAD~; save b"), repo.fetch()])
    expect(yield* repo.resolve("refs/heads/main")).toBe(id)
    yield* Effect.all([repo.checkout("main"), repo.pull({ rebase: true })])
    expect(yield* see(subjects(repo))).toEqual(["pushed", "b", "secret", "a", "base"])
  })

  for (const [whose, date] of [
    ["its own", "2021-01-01T00:00:00Z"],
    ["the first one's", "$(git log -1 --format=%aI origin/main~)"],
    ["the last one's", "$(git log -1 --format=%aI origin/main)"],
  ]) {
    parityRow(`takes a squash of my pushed commits for them, with ${whose} date`, START, function* (world) {
      const { repo, see } = world
      yield* commit(world, "one", { pushed: "one\n" })
      // An author's date has whole seconds.
      yield* Effect.promise(() => setTimeout(1000))
      yield* commit(world, "two", { pushed: "two\n" })
      yield* repo.push()
      yield* byColleague(world, `git reset -q --soft HEAD~2; git commit -qm both --date=${date}`)
      expect(yield* see(repo.pull({ rebase: true }))).toMatchObject({ outcome: "completed" })
      expect(yield* subjects(repo)).toEqual(["both", "secret", "a", "base"])
    })
  }

  parity("can be aborted and continued without what was forced off", START, function* (world) {
    const { repo, see } = world
    const { id } = yield* commit(world, "mine", { b: "mine\n" })
    yield* byColleague(world, "git reset -q --hard HEAD~; save b")
    expect(yield* repo.pull({ rebase: true })).toMatchObject({ conflicts: [{ path: "b" }] })
    expect(yield* see(repo.abortInProgress)).toMatchObject({ head: id, branch: "main" })
    yield* repo.pull({ rebase: true })
    yield* repo.resolveConflict("b", "theirs")
    yield* repo.continueInProgress
    expect(yield* see(subjects(repo))).toEqual(["mine", "b", "a", "base"])
  })

  parity("keeps merges under pull.rebase=merges, and flattens when asked to", START, function* (world) {
    const { repo, see } = world
    yield* configure(world, { "pull.rebase": "merges" })
    yield* repo.createBranch("side", { checkout: true })
    yield* commit(world, "side", { side: "side\n" })
    yield* repo.checkout("main")
    yield* commit(world, "mine", { mine: "mine\n" })
    yield* repo.merge("side", { message: "join" })
    yield* byColleague(world, "git reset -q --hard HEAD~; save b")
    expect(yield* repo.pull()).toMatchObject({ outcome: "completed" })
    expect(yield* see(subjects(repo, { firstParent: true }))).toEqual(["join", "mine", "b", "a", "base"])
    expect(yield* see(subjects(repo, { rev: "HEAD^2" }))).toEqual(["side", "b", "a", "base"])
    expect(yield* repo.pull()).toMatchObject({ outcome: "upToDate" })
    yield* repo.pull({ rebase: true })
    expect((yield* subjects(repo)).sort()).toEqual(["a", "b", "base", "mine", "side"])
  })
})

describe.skipIf(!hasTools)("a pull", () => {
  parity("obeys git's settings in git's order", START, function* (world) {
    const { repo, see } = world
    yield* byColleague(world, "save b")
    yield* configure(world, { "pull.ff": "false" })
    yield* repo.pull()
    expect((yield* subjects(repo))[0]).toBe("Merge remote-tracking branch 'origin/main'")
    yield* repo.undo()
    yield* commit(world, "mine", { mine: "mine\n" })
    const outcomeOf = function* (settings, options?) {
      yield* configure(world, settings)
      const result = yield* see(Effect.as(repo.pull(options), "done"))
      if (result !== "done") return result.failed
      const [subject] = yield* subjects(repo)
      yield* repo.undo()
      return subject === "mine" ? "rebased" : "merged"
    }
    expect(yield* outcomeOf({ "pull.ff": "only", "pull.rebase": "true" })).toBe("NotMerged")
    expect(yield* outcomeOf({}, { rebase: false })).toBe("merged")
    expect(yield* outcomeOf({ "pull.ff": "true", "merge.ff": "only" })).toBe("rebased")
    expect(yield* outcomeOf({ "branch.main.rebase": "no" })).toBe("merged")
    expect(yield* outcomeOf({ "branch.main.rebase": "interactive" })).toBe("Unsupported")
  })
})
