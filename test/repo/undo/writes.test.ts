// Undo and redo restore every byte, for each kind of write and of state.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { sampled } from "../../support/matrix.js"
import { all, open } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { everything, GC, given, roundTrip } from "./support.js"

const commit =
  (...paths) =>
  (repo) =>
    repo.commit({ paths, message: "work" })
const stopped = (command) => `git ${command} >/dev/null 2>&1 || :`
const RESOLVED = "echo resolved >f; git add f"

const ORIGIN = "git clone -q --bare . ../o.git; git remote add origin ../o.git; git fetch -q"
const OWN_BYTES = "git config core.autocrlf true; sed -i '2s/$/\\r/' f; chmod 600 f; git add f 2>/dev/null"
const STACK = "git switch -qc top side; echo top >top; git add top; git commit -qm top"

const cases = {
  "a commit over another staged version": [
    "echo 1 >f; git add f; echo 2 >f; echo n >n; git add -N n",
    commit("f", "n"),
  ],
  "a first commit": ["git switch -q --orphan new; echo n >n", commit("n")],
  "a commit on a detached head": ["git switch -q --detach; rm f", commit("f")],
  "a checkout, of line ends that git would not write": [
    "git config core.autocrlf true; sed -i '2s/$/\\r/' f; chmod 600 f; git add f 2>/dev/null; echo edit >kept",
    (repo) => repo.checkout("side"),
  ],
  "a checkout that swaps a directory, a link and odd names": [
    `git switch -qc odd side; git rm -qr d; ln -s .. d; echo x >"$(printf 'caf\\351\\nx')"; chmod +x f; git add .
     git commit -qm odd; git switch -q side`,
    (repo) => repo.checkout("odd"),
  ],
  "a checkout in a sparse worktree": [
    "git switch -q side; git sparse-checkout set other",
    (repo) => repo.checkout("main"),
  ],
  "leaving a detached commit": [
    "git switch -q --detach; echo x >f; git commit -qam x",
    (repo) => repo.checkout("side"),
  ],
  "a merge": ["echo edit >kept", (repo) => repo.merge("side")],
  "a merge into conflicts": [":", (repo) => repo.merge("clash")],
  "a rebase": ["git switch -q side", (repo) => repo.rebase("main")],
  "a rebase into conflicts": ["git switch -q clash", (repo) => repo.rebase("main")],
  "a resolution": [`${stopped("merge clash")}; echo more >>f`, (repo) => repo.resolveConflict("f", "theirs")],
  "continuing a rebase": [`${stopped("rebase main clash")}; ${RESOLVED}`, (repo) => repo.continueInProgress],
  "aborting a merge": [`${stopped("merge clash")}; ${RESOLVED}`, (repo) => repo.abortInProgress],
  "aborting a cherry-pick": [`${stopped("cherry-pick clash")}; echo half >>f`, (repo) => repo.abortInProgress],
  "aborting a rebase, over an edit that git overlooks": [
    `${stopped("rebase main clash")}; git update-index --assume-unchanged kept; echo hidden >kept`,
    (repo) => repo.abortInProgress,
  ],
  "deleting a branch with its settings": [
    "git branch -q --set-upstream-to=main side",
    (repo) => repo.deleteBranch("side", { force: true }),
  ],
  "renaming the current branch into its own folder": [
    "git branch -q --set-upstream-to=side",
    (repo) => repo.renameBranch("main", "main/old"),
  ],
  "deleting an annotated tag": ["git tag -m note v1", (repo) => repo.deleteTag("v1")],
  "creating a tag that is named like a commit's description": [
    ":",
    (repo) => Effect.flatMap(repo.resolve("HEAD"), (id) => repo.createTag(`v1-2-g${id.slice(0, 7)}`)),
  ],
  "a checkout of a remote's branch": [`${ORIGIN}; git branch -qD side; ${OWN_BYTES}`, (repo) => repo.checkout("side")],
  "a fetch into the current branch": [
    `${ORIGIN}; git switch -qc behind main~1; ${OWN_BYTES}`,
    (repo) => repo.fetchRef({ remote: "origin", ref: "refs/heads/side", branch: "behind" }),
  ],
  "a restore of edited, staged and new files": [
    "echo 1 >f; git add f; echo 2 >f; echo n >n; rm kept",
    (repo) => repo.restore({ paths: ["."] }),
  ],
  "a stash": ["echo 1 >f; git add f; echo 2 >f; echo n >n", (repo) => repo.stash()],
  "applying a stash, into conflicts": [
    "git switch -q clash; echo 1 >f; git stash -q; git switch -q main",
    (repo) => repo.unstash(),
  ],
  "discarding a stash": ["echo 1 >f; echo n >n; git stash -qu", (repo) => repo.unstash({ discard: true })],
  "a rewrite under another branch, with notes": [
    "git branch twin; git notes add -m note; echo edit >kept",
    (repo) => repo.amend({ rev: "HEAD~1", paths: ["kept"] }),
  ],
  "moving the current branch under an edit": ["sed -i s/5/five/ f", (repo) => repo.moveBranch("main", "side")],
  "a restack": [`${STACK}; git switch -q side; echo edit >kept`, (repo) => repo.restack()],
  "a restack into conflicts": ["git switch -qc top clash; git rm -q c; git commit -qm top", (repo) => repo.restack()],
  "continuing a rebase of several branches": [
    `git switch -qc top clash; git rm -q c; git commit -qm top; ${stopped("rebase --update-refs main")}; ${RESOLVED}`,
    (repo) => repo.continueInProgress,
  ],
  "continuing a series of picks": [
    `git switch -q side; echo more >>kept; git commit -qm more kept; git switch -q main; chmod 600 kept
     ${stopped("cherry-pick clash side")}; ${RESOLVED}`,
    (repo) => repo.continueInProgress,
  ],
  "aborting a series of picks, over an ignored file": [
    `echo old >a.env; git add -f a.env; git commit -qm env; git switch -qc less; git rm -q a.env; git commit -qm less
     git switch -q main; ${stopped("cherry-pick less clash")}; echo secret >a.env`,
    (repo) => repo.abortInProgress,
  ],
  "adding a remote": [":", (repo) => repo.addRemote("origin", "../origin.git")],
  "creating a worktree": [":", (repo) => repo.createWorktree("../other", { branch: "topic" })],
  "a group of writes": [
    "echo edit >kept",
    (repo) =>
      repo.exclusive(
        Effect.all([
          repo.createBranch("topic", { checkout: true }),
          commit("kept")(repo),
          repo.merge("side"),
          repo.checkout("clash"),
        ]),
        { description: "all at once" },
      ),
  ],
}

const VARIANTS = /remote's branch|fetch into|series of picks|several branches|into conflicts$|detached|first commit/

describe("undo and redo on git", () => {
  for (const [name, [script, write]] of Object.entries(cases)) {
    given(sampled(name, VARIANTS.test(name)), script, (repo, box) => roundTrip(repo, box, write(repo)))
  }

  given("a removed worktree returns with its ignored, staged and edited files", ":", function* (repo, box) {
    const other = box.at("../other")
    yield* box.git("worktree", "add", "-q", other.dir, "side")
    yield* sh(other, "echo secret >.env; chmod 600 .env")
    expect((yield* Feedback.collectNotices(repo.removeWorktree(other.dir))).notices).toEqual([
      expect.stringMatching(/"\.env".*undo/),
    ])
    yield* repo.undo()
    yield* sh(other, "echo 1 >f; git add f; echo 2 >f; rm kept; git init -q inner; ln -s f link")
    const before = yield* everything(other)
    expect(before.files[".env"]).toEqual({ mode: "100600", text: "secret\n" })
    yield* repo.removeWorktree(other.dir, { force: true })
    yield* sh(box, GC)
    yield* repo.undo()
    expect(yield* everything(other)).toEqual(before)
    expect(yield* sh(other, "git show :f; git -C inner rev-parse --git-dir")).toBe("1\n.git")
  })

  given(
    "a stopped rebase can be continued after its abort was undone",
    stopped("rebase main clash"),
    function* (repo, box) {
      yield* Effect.all([repo.abortInProgress, sh(box, GC), repo.undo(), repo.resolveConflict("f", "theirs")])
      expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed", branch: "clash" })
    },
  )

  given("a bare repository", "git clone -q --bare . ../bare.git", function* (_, box) {
    const repo = yield* open(box.at("../bare.git"))
    const { id } = yield* repo.deleteBranch("side", { force: true })
    yield* repo.undo()
    expect(yield* repo.resolve("side")).toBe(id)
  })

  given("reftable and SHA-256", ":", function* (_, box, { minor }) {
    const flags = minor >= 45 ? "--ref-format=reftable" : ""
    yield* sh(
      box,
      `git init -q --object-format=sha256 ${flags} -b main ../new; git fast-export --all | git -C ../new fast-import --quiet`,
    )
    const other = box.at("../new")
    yield* sh(other, `git reset -q --hard; ${stopped("cherry-pick clash")}`)
    const repo = yield* open(other)
    yield* roundTrip(repo, other, repo.abortInProgress)
  })

  given("the log tells what each write changed, and undo goes further back", "echo edit >kept", function* (repo) {
    const start = yield* repo.resolve("HEAD")
    const { id } = yield* repo.commit({ paths: ["kept"], message: "subject\n\nbody" })
    yield* Effect.all([repo.createTag("v1"), repo.checkout("main"), Effect.flip(repo.createTag("v1"))])
    expect((yield* repo.undo()).undone).toMatchObject({ description: "create tag v1", undone: true })
    expect(yield* repo.undo()).toMatchObject({ branch: "main", head: start, previousHead: id })
    expect((yield* Effect.flip(repo.undo())).reason).toBe("NotFound")
    yield* repo.redo
    const log = yield* all(repo.opLog)
    expect(log.map(({ description, undone }) => [description, undone])).toEqual([
      ["redo: commit: subject", false],
      ["undo: commit: subject", true],
      ["undo: create tag v1", false],
      ["create tag v1", true],
      ["commit: subject", false],
    ])
    expect(log[1].undoes).toBe(log[4].id)
    expect(log[4]).toMatchObject({
      paths: ["kept"],
      refs: ["HEAD", "refs/heads/main"].map((name) => ({ name, before: start, after: id })),
    })
    yield* repo.createBranch("later")
    expect((yield* Effect.flip(repo.redo)).reason).toBe("NotFound")
    expect((yield* repo.undo(` ${log[4].id.slice(0, 8).toUpperCase()}`)).head).toBe(start)
    expect((yield* repo.listBranches()).map(({ name }) => name)).toContain("later")
    expect((yield* Effect.flip(repo.undo(log[4].id))).message).toMatch(/undone already/)
    expect((yield* Effect.flip(repo.undo(""))).reason).toBe("NotFound")
  })
})
