// Which outside changes count as a loss, and that undoing one by its id brings back exactly what it took.
import { expect } from "@effect/vitest"
import { long } from "../../support/matrix.js"
import { open, real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { dirty, momentOnGit, PRUNE } from "./support.js"

const STASH = "git stash -q"
const CLASH = "echo main >>d/a; git commit -qm clash d/a"
const COMMIT = "git commit -qam work"

/** What came before, the command, and what that loses. `f` is edited, `notes` is untracked and `.env` is ignored. */
const losing = [
  [":", "git reset -q --hard; git clean -qfdx", [".env", "f", "notes"]],
  [COMMIT, `git reset -q --hard HEAD~1; ${PRUNE}`, ["refs/heads/main"]],
  [STASH, "git stash drop -q", ["refs/stash"]],
  [":", "git checkout -q -- .", ["f"]],
  [STASH, PRUNE, ["refs/stash"]],
  [":", "rm -rf * .env", [".env", "f", "notes"]],
  [":", ": >notes; echo something else entirely >.env", [".env", "notes"]],
  [":", "git checkout -qf side", ["f"]],
  [":", "git branch -qD side", ["refs/heads/side"]],
  ["git add f", "git reset -q --hard", ["f"]],
  ["git add f; echo more >>f", "git checkout -q f", ["f"]],
  ["git add notes; echo other >notes", "git reset -q", ["notes"]],
  ["seq 200 >notes", "sed -i 2,200d notes", ["notes"]],
  [
    `${CLASH}; git rebase -q --autostash side >/dev/null 2>&1 || :`,
    `rm -r .git/rebase-merge; ${PRUNE}`,
    ["refs/stash"],
  ],
  ["git tag -am one v1", "git tag -d v1", ["refs/tags/v1"]],
  [`git checkout -q --detach; ${COMMIT}`, "git checkout -q main", ["HEAD"]],
  ["git update-index --assume-unchanged f", "git reset -q --hard", ["f"]],
  [`${STASH}; echo second >>g; ${STASH}; echo third >>g; ${STASH}`, "git stash drop -q stash@{1}", ["refs/stash"]],
]

const harmless = [
  [":", "sed -i s/precious/better/ f; echo more >>notes; echo B=2 >>.env"],
  [":", "git stash -qu"],
  [STASH, "git stash pop -q"],
  [COMMIT, "echo more >>f; git commit -q --amend -am work"],
  [":", `echo more >>f; git add .; ${COMMIT}`],
  [":", "mkdir moved; mv notes moved; rm g"],
  ["git add f; echo more >>f", "git add f"],
  [COMMIT, "git rebase -q side"],
  [COMMIT, "git reset -q HEAD~1"],
  [":", "git rm -q --cached g; echo g >>.gitignore; git commit -qm ignore; echo more >>g"],
  [CLASH, "git rebase -q --autostash side >/dev/null 2>&1 || :"],
  [":", "mv notes moved; echo more >>moved"],
  ["git merge -q --squash side >/dev/null; git commit -qm squashed", "git branch -qD side"],
  ["git branch merged; git tag v1", "git branch -qd merged; git tag -d v1"],
  ["git config core.autocrlf true; printf 'crlf\\r\\n' >>g", "git stash -q 2>&1"],
]

for (const [at, [before, command, lost = []]] of [...losing, ...harmless].entries()) {
  const isRepeat = at % losing.length > 3
  real(long(`${command} loses ${lost.join(", ") || "nothing"} after ${before}`, isRepeat), function* () {
    const box = yield* dirty()
    yield* sh(box, before)
    const [repo, state] = [yield* open(box), yield* momentOnGit(box)]
    yield* repo.checkpoint({ author: "agent", next: command })
    yield* sh(box, command)
    const { entry } = yield* repo.checkpoint()
    const description = command.replace(/echo [^;>]+(>+\.env)/, "echo <redacted> $1")
    expect(entry).toMatchObject({ outside: true, author: "agent", description, lost, worktree: box.dir })

    yield* box.write("later", "stays\n")
    yield* repo.undo(entry.id)
    expect(yield* box.read("later")).toBe("stays\n")
    yield* sh(box, "rm later")
    expect(yield* momentOnGit(box)).toEqual(state)
  })
}
