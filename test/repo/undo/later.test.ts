// What happened after a write either stays, or stops its undo.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { all } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hook, interruptIn, short } from "../../support/writes.js"
import { GC, given, refused } from "./support.js"

const merge = (repo) => repo.merge("side")
const branch = (repo) => repo.createBranch("topic")
const deleted = (repo) => repo.deleteBranch("side", { force: true })
const leave = (repo) => Effect.zipRight(repo.checkout("side"), repo.checkout("main"))
const worktree = (repo) => repo.createWorktree("../other", { branch: "topic" })

const obstacles = {
  "an edit of the same line": [merge, "sed -i s/side/mine/ f", /later edits to "f"/],
  "an edit of a file that would go": [merge, "echo more >>d/new", /later edits to "d\/new"/],
  "a staged edit": [merge, "sed -i s/5/five/ f; git add f", /"f" have been staged/],
  "a commit by git": [merge, "git commit -q --allow-empty -m later", /"main" has moved/],
  "a switch by git": [merge, "git switch -qc other", /head has left "main"/],
  "a merge that git began": [merge, "git merge clash >/dev/null || :", /another operation/],
  "a file in a directory's place": [leave, "echo mine >d", /"d" is in the way/],
  "a link in a directory's place": [leave, "mkdir ../outside; ln -s ../outside d", /"d" is in the way/],
  "a directory in a file's place": [leave, "mkdir -p d/new; echo x >d/new/a.env", /a\.env" is in the way/],
  "a move of the branch that was left": [leave, "git branch keep side; git branch -f side clash", /"side" has changed/],
  "a checkout of the new branch": [branch, "git switch -q topic", /"topic" is checked out/],
  "another worktree": [branch, "git worktree add -q ../other topic", /checked out in .*other/],
  "a rebase in another worktree": [
    branch,
    "git worktree add -q ../other topic; git -C ../other rebase clash >/dev/null 2>&1 || :",
    /rebasing it/,
  ],
  "a new branch of the old name": [deleted, "git branch side", /"side" has changed/],
  "a branch under the old name": [deleted, "git branch side/x", /"side\/x"/],
  "an ignored file in the new worktree": [worktree, "echo x >../other/.env", /holds "\.env"/],
  "commits that git has deleted": [
    (repo, box) => Effect.zipRight(box.git("branch", "twin", "side"), deleted(repo)),
    `git branch -qD twin; ${GC}`,
    /git gc has deleted/,
  ],
}

describe("undo on git", () => {
  for (const [name, [write, later, words]] of Object.entries(obstacles)) {
    given(`refuses after ${name}`, ":", function* (repo, box) {
      yield* Effect.zipRight(write(repo, box), sh(box, later))
      yield* refused(box, repo.undo(), words)
    })
  }

  given("keeps later edits, modes and files", ":", function* (repo, box) {
    yield* merge(repo)
    yield* sh(box, "sed -i s/5/five/ f; chmod +x f; echo mine >d/mine; echo staged >kept; git add kept")
    yield* repo.undo()
    expect(yield* sh(box, "test -x f; echo $(cat f); ls d")).toBe("1 2 3 4 five 6 7 8 main\nmine")
    expect(yield* short(box)).toBe(" M f\nM  kept\n?? d/mine")
    yield* repo.redo
    expect(yield* sh(box, "echo $(cat f); ls d")).toBe("side 2 3 4 five 6 7 8 main\nmine\nnew")
  })

  given("of a commit changes no file, and keeps what was staged later", "echo 1 >f", function* (repo, box) {
    yield* repo.commit({ paths: ["f"], message: "one" })
    yield* sh(box, "echo 2 >f; git add f; echo 3 >f")
    expect((yield* Feedback.collectNotices(repo.undo())).notices).toEqual([expect.stringContaining("stays staged")])
    expect(yield* sh(box, "git log -1 --format=%s; git show :f; cat f")).toBe("main\n2\n3")
  })

  given(
    "leaves a remote alone, and says so",
    "git clone -q --bare . ../o.git; git remote add origin ../o.git",
    function* (repo, box) {
      yield* box.write("f", "pushed\n")
      const { id } = yield* repo.commit({ paths: ["f"], message: "pushed" })
      yield* Effect.all([repo.push(), repo.fetch()])
      yield* refused(box, repo.undo(), /the remote has been changed/)
      const [, commit] = yield* all(repo.opLog)
      const { notices } = yield* Feedback.collectNotices(repo.undo(commit.id))
      expect(notices).toEqual([expect.stringContaining("stays on the remote")])
      expect([yield* repo.resolve("origin/main"), yield* repo.resolve("main")]).toEqual([id, commit.refs[0].before])
    },
  )

  given("says that a remote keeps what plain git has pushed", "git init -q --bare ../o.git", function* (repo, box) {
    const notices = Effect.map(Feedback.collectNotices(repo.undo()), ({ notices }) => notices)
    yield* merge(repo)
    expect(yield* notices).toEqual([])
    yield* Effect.zipRight(repo.redo, sh(box, "git remote add origin ../o.git; git push -q origin main"))
    expect(yield* notices).toEqual([expect.stringContaining("stays on the remote")])
  })

  const meanwhile = {
    rebase: ["post-rewrite", (repo) => repo.rebase("side")],
    restack: ["post-rewrite", (repo) => Effect.zipRight(repo.checkout("side"), repo.restack())],
    rewrite: ["post-rewrite", (repo) => repo.amend({ message: "reworded" })],
    move: ["post-checkout", (repo) => repo.moveBranch("main", "side")],
  }
  for (const [name, [moment, write]] of Object.entries(meanwhile)) {
    const theirs = hook(moment, "git branch theirs clash; echo theirs >kept")
    given(`keeps the branch and the edit that another program made during a ${name}`, theirs, function* (repo, box) {
      yield* Effect.zipRight(write(repo), repo.undo())
      expect(yield* sh(box, "git log -1 --format=%s theirs; cat kept")).toBe("clash\ntheirs")
    })
  }

  given("refuses to go on with picks over an ignored file", ":", function* (repo, box) {
    yield* sh(box, "git switch -q side; echo new >a.env; git add -f a.env; git commit -qm env; git switch -q main")
    yield* Effect.all([repo.cherryPick(["clash", "side"]), repo.resolveConflict("f", "theirs")])
    yield* box.write("a.env", "secret")
    yield* refused(box, repo.continueInProgress, /"a\.env" aside/)
  })

  given("refuses a group with another program's commit in its middle", ":", function* (repo, box) {
    const theirs = box.git("commit", "--allow-empty", "-m", "theirs")
    yield* repo.exclusive(Effect.all([merge(repo), theirs, repo.checkout("clash")]), { description: "both" })
    yield* refused(box, repo.undo(), /another program changed "HEAD"/)
  })

  given("takes back an unfinished write only by its id", "echo 1 >f", function* (repo, box) {
    yield* interruptIn(box, "post-commit", repo.commit({ paths: ["f"], message: "cut" }))
    const [{ id, description }] = yield* all(repo.opLog)
    expect(description).toBe("commit: cut (failed)")
    yield* refused(box, repo.undo(), id)
    yield* repo.undo(id)
    expect(yield* sh(box, "git log -1 --format=%s; git status -s")).toBe("main\n M f")
  })

  given("changes nothing when a hook refuses the refs", ":", function* (repo, box) {
    yield* Effect.zipRight(merge(repo), sh(box, hook("reference-transaction", 'test "$1" != prepared')))
    yield* refused(box, repo.undo(), /hook/)
  })
})
