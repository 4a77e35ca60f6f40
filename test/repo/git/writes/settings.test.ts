// Each write is compared with git's own under the same settings, and then undone.
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../../src/process/Feedback.js"
import { reason } from "../../../support/repos.js"
import { sh } from "../../../support/situations.js"
import { onEachGit, short, state } from "../../../support/writes.js"

const SAVE = "save() { echo $2 >$1; git add $1; git commit -qm $2; }"
const REMOTE = `git clone -q --bare . ../o.git; git -C ../o.git branch far; git remote add origin ../o.git; git fetch -q origin
  git branch -q -u origin/main`
const SIGNING = `ssh-keygen -qt ed25519 -N '' -f ~/k; git config gpg.format ssh; git config user.signingKey ~/k
  echo "* $(cat ~/k.pub)" >~/signers; git config gpg.ssh.allowedSignersFile ~/signers`

// Without ids, which differ by the clock.
const SHAPE = `for ref in $(git for-each-ref --format='%(refname)' refs/heads refs/tags); do
    echo $ref; git log --graph --format='%T %B' $ref; done
  git tag --format='%(objecttype) %(if)%(contents:signature)%(then)signed%(end)'
  git status --porcelain; git diff; git config --get-regexp '^branch\\..*\\.' || :`

const cases = [
  [
    "commit.cleanup",
    "git config commit.cleanup strip; echo x >f",
    "commit -qam 'a\n\n# b\n\n\nc'",
    (repo) => repo.commit({ paths: ["f"], message: "a\n\n# b\n\n\nc" }),
  ],
  [
    "merge.log and a branch's sign-off",
    `git switch -qc x; save x x; git switch -q main; git config merge.log true
    git config branch.main.mergeOptions '--no-ff --signoff'`,
    "merge -q --no-edit x",
    (repo) => repo.merge("x"),
  ],
  [
    "merge.verifySignatures",
    `${SIGNING}; git switch -qc x; git commit -qS --allow-empty -m x; git switch -q main
    git config merge.verifySignatures true`,
    "merge -q x",
    (repo) => repo.merge("x"),
  ],
  [
    "rebase.updateRefs and rebaseMerges",
    `git switch -qc x; save a a; git branch low; git switch -qc side main; save s s
    git switch -q main; save m m; git switch -q x; git merge -q --no-edit side
    git config rebase.updateRefs true; git config rebase.rebaseMerges rebase-cousins`,
    "rebase -q --rebase-merges=rebase-cousins main",
    (repo) => repo.rebase("main"),
  ],
  [
    "rebase.forkPoint, which is only for a rebase that names nothing",
    `save gone gone; git switch -qc x; save a a
    git branch -f main main~; git config rebase.forkPoint true`,
    "rebase -q main",
    (repo) => repo.rebase("main"),
  ],
  [
    "a local upstream that was rewritten",
    `git switch -qc x -t main; git switch -q main; save a a; git switch -q x
    git merge -q main; save b b; git switch -q main; echo c >a; git commit -qa --amend --no-edit; git switch -q x
    git config pull.rebase true`,
    "pull -q",
    (repo) => repo.pull(),
  ],
  [
    "branch.autoSetupMerge=true and autoSetupRebase",
    `${REMOTE}; git config branch.autoSetupMerge true
    git config branch.autoSetupRebase remote`,
    "switch -qc x origin/far",
    (repo) => repo.createBranch("x", { rev: "origin/far", checkout: true }),
  ],
  ...["always", "inherit"].map((value) => [
    `branch.autoSetupMerge=${value}`,
    `${REMOTE}; git config branch.autoSetupMerge ${value}`,
    "branch -q x",
    (repo) => repo.createBranch("x"),
  ]),
  [
    "autoSetupRebase for a worktree",
    `${REMOTE}; git config branch.autoSetupRebase always`,
    "worktree add -q ../by-git far",
    (repo) => repo.createWorktree("../w", { branch: "far" }),
  ],
  [
    "tag.forceSignAnnotated",
    `${SIGNING}; git config tag.forceSignAnnotated true`,
    "tag -m one v1",
    (repo) => repo.createTag("v1", { message: "one" }),
  ],
  [
    "stash.index=false",
    "echo x >f; echo n >n; git add .; git stash -q; git config stash.index false",
    "stash pop -q",
    (repo) => repo.unstash(),
  ],
]

onEachGit("git's settings", (given) => {
  for (const [name, setup, command, write] of cases) {
    given(name, `${SAVE}; ${setup}`, function* (repo, box) {
      const before = [yield* state(box), yield* sh(box, SHAPE)]
      const expected = yield* sh(box, `cp -a . ../copy; cd ../copy; git ${command} >/dev/null; ${SHAPE}`)
      const { outcome } = yield* write(repo)
      expect(yield* sh(box, SHAPE)).toBe(expected)
      if (outcome !== "upToDate") yield* repo.undo()
      expect([yield* state(box), yield* sh(box, SHAPE)]).toEqual(before)
    })
  }

  given("commit.cleanup can leave no message", "git config commit.cleanup strip; touch n", function* (repo) {
    expect(yield* reason(repo.commit({ paths: ["n"], message: "#7" }))).toBe("Invalid")
  })

  given(
    "rerere.autoUpdate stages an earlier resolution, which undo takes back",
    `${SAVE}; git switch -qc x; save f x; git switch -q main; save f m; git config rerere.enabled true
     git config rerere.autoUpdate true; ! git merge x; save f r; git reset -q --hard HEAD^`,
    function* (repo, box) {
      const before = yield* state(box)
      const { value, notices } = yield* Feedback.collectNotices(repo.merge("x"))
      expect([value.outcome, value.conflicts, yield* short(box)]).toEqual(["conflicts", [], "M  f"])
      expect(notices).toEqual([expect.stringContaining("as they were resolved before")])
      yield* repo.undo()
      expect(yield* state(box)).toBe(before)
      yield* Effect.zipRight(repo.merge("x"), repo.continueInProgress)
      expect(yield* box.git("show", "HEAD:f")).toBe("r")
    },
  )

  given(
    "submodule.recurse has a pull update the submodules",
    `${SAVE}; git config --global protocol.file.allow always; git clone -q . ../lib; git submodule -q add ../lib lib
     git commit -qm sub; ${REMOTE}; git clone -q --recurse-submodules ../o.git ../peer; git config submodule.recurse true
     cd ../lib; save new new; cd ../peer; git -C lib pull -q origin main; git commit -qam up; git push -q`,
    function* (repo, box) {
      yield* repo.pull()
      expect([yield* box.read("lib/new"), yield* short(box)]).toEqual(["new\n", ""])
    },
  )

  given("worktree.useRelativePaths", "git config worktree.useRelativePaths true", function* (repo, box) {
    yield* repo.createWorktree("../w", { branch: "w" })
    yield* sh(box, "echo edit >../w/f")
    yield* Effect.zipRight(repo.removeWorktree("../w", { force: true }), repo.undo())
    expect(yield* sh(box, "git -C ../w status -sb")).toBe("## w\n M f")
  })
})
