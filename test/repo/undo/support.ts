import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join } from "node:path"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { limits } from "../../../src/repo/journal/entry.js"
import { sampled } from "../../support/matrix.js"
import { open, real } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"
import { gits } from "../../support/tools.js"

// `side` merges into main, and `clash` conflicts with it in `f`.
const HISTORY = `echo '*.env' >.gitignore; echo kept >kept; git add .; git commit -qm kept
  git switch -qc side; mkdir d; echo new >d/new; sed -i s/^1$/side/ f; git add .; git commit -qm side
  git switch -qc clash main; sed -i s/^9$/clash/ f; echo c >c; git add .; git commit -qm clash
  git switch -q main; sed -i s/^9$/main/ f; git commit -qam main`

export const history = template((env) => Effect.tap(base({ env }), (box) => sh(box, HISTORY)))

/** A test on the history above, after `script`. On an older git, the matrix runs a sample. */
export const given = (name, script, check) => {
  for (const git of gits) {
    real(sampled(`${name}, on ${git.name}`, git !== gits.at(-1)), function* () {
      const box = yield* history(git.env)
      yield* sh(box, script)
      yield* check(yield* open(box), box, git)
    })
  }
}

/** Every file under a directory but git's own, as its mode and bytes by its name. Both are in Latin-1. */
export const filesOf = (root, folder = "") => {
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")])
  const entries = readdirSync(at(folder), "latin1").flatMap((name) => {
    const path = join(folder, name)
    const stat = lstatSync(at(path))
    if (path === ".git") return []
    if (stat.isDirectory()) return Object.entries(filesOf(root, path))
    const text = stat.isSymbolicLink() ? readlinkSync(at(path), "latin1") : readFileSync(at(path), "latin1")
    return [[path, { mode: stat.mode.toString(8), text }]]
  })
  return Object.fromEntries(entries)
}

const STATE = `git for-each-ref; git ls-files --stage -v; git status --porcelain=v2 --branch -uall; git stash list --format='%H %gs'
  git config --local --list | sort; git worktree list; cd "$(git rev-parse --git-dir)"
  git rev-parse -q --verify CHERRY_PICK_HEAD || :; cat MERGE_HEAD MERGE_MSG rebase-merge/* 2>/dev/null || :`

/** All that an undo must put back. */
export const everything = (box) => Effect.map(sh(box, STATE), (git) => ({ git, files: filesOf(box.dir) }))

/** Deletes all that only a reflog keeps. The stash is a reflog too, and stays. */
export const GC = `git reflog expire --expire=now HEAD $(git for-each-ref --format='%(refname)' refs/heads) 2>/dev/null || :
  rm -f .git/ORIG_HEAD; git gc -q --prune=now`

/** Runs a write, and checks that undo and redo each restore all, even though git deletes what it can in between. */
export const roundTrip = (repo, box, write) =>
  Effect.gen(function* () {
    const before = yield* everything(box)
    yield* write
    const after = yield* everything(box)
    expect(after).not.toEqual(before)
    for (const [step, expected] of [
      [repo.undo(), before],
      [repo.redo, after],
      [repo.undo(), before],
    ]) {
      yield* sh(box, GC)
      yield* step
      expect(yield* everything(box)).toEqual(expected)
    }
    yield* sh(box, "git fsck --no-dangling")
  })

/** Checks that an undo refuses with these words, and changes nothing. */
export const refused = (box, undo, words) =>
  Effect.gen(function* () {
    const before = yield* everything(box)
    expect((yield* Effect.flip(undo)).message).toMatch(words)
    expect(yield* everything(box)).toEqual(before)
  })

/** Lowers some of the journal's limits until the scope closes. */
export const withLimits = (lower) =>
  Effect.acquireRelease(
    Effect.sync(() => [{ ...limits }, Object.assign(limits, lower)][0]),
    (usual) => Effect.sync(() => Object.assign(limits, usual)),
  )
