// Rewrites of the commit under 50 others, against `git rebase -i`.
import assert from "node:assert/strict"
import { appendFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { open } from "./library.mjs"
import { faster, race, within } from "./measure.mjs"
import { large, pathOf, usual } from "./repositories.mjs"
import { bare, home } from "./setup.mjs"

const ABOVE = 50
const rev = `HEAD~${ABOVE}`

/** A clean clone, with `branches` more branches spread over its old history. */
export const cloneOf = async (source, name, branches = 0) => {
  const cwd = join(home, name)
  const git = async (args, env) => String(await bare("git", args, { cwd, env: { ...process.env, ...env } })).trim()
  await bare("git", ["clone", "--quiet", source, cwd])
  await git(["remote", "remove", "origin"])
  for (const pair of ["user.name Owner", "user.email owner@example.com", "maintenance.auto false", "gc.auto 0"]) {
    await git(["config", ...pair.split(" ")])
  }
  const make = `git rev-list HEAD~1000 | head -${branches} | sed 's,.*,create refs/heads/& &,' | git update-ref --stdin`
  if (branches > 0) await bare("sh", ["-c", make], { cwd })
  await bare("sh", ["-c", `git pack-refs --all; sleep 1.1; git update-index -q --really-refresh`], { cwd })
  const [start, size] = [await git(["rev-parse", "HEAD"]), Number(await git(["rev-list", "--count", "HEAD"]))]
  return { cwd, git, start, file: pathOf(size - 1 - ABOVE) }
}

const rebase = (git, verb, env) =>
  git(["rebase", "--quiet", "-i", `${rev}~`], { GIT_SEQUENCE_EDITOR: `sed -i 1s/pick/${verb}/`, ...env })

const cases = {
  reword: {
    times: 5,
    ours: (repo) => repo.amend({ rev, message: "Reworded" }),
    git: ({ git }) => rebase(git, "reword", { GIT_EDITOR: "echo Reworded >" }),
  },
  drop: { times: 3, ours: (repo) => repo.drop(rev), git: ({ git }) => rebase(git, "drop") },
  amend: {
    times: 3,
    edit: ({ cwd, file }) => appendFileSync(join(cwd, file), "// amended\n"),
    ours: (repo, { file }) => repo.amend({ rev, paths: [file] }),
    git: async ({ git, file }) => {
      await git(["commit", "--quiet", "--fixup", rev, file])
      await git(["rebase", "--quiet", "-i", "--autosquash", `${rev}~2`], { GIT_SEQUENCE_EDITOR: "true" })
    },
  },
}

/** Our side and git's. Each must end with the trees and messages that the first to run ended with. */
const sidesIn = (clone, { edit, ours, git }) => {
  let expected
  let opened
  const shared = {
    before: async () => {
      edit?.(clone)
      opened = await open(clone.cwd)
    },
    check: async () => {
      assert.notEqual(await clone.git(["rev-parse", "HEAD"]), clone.start)
      assert.equal(await clone.git(["status", "--short"]), "")
      const log = await clone.git(["log", `-${ABOVE + 2}`, "--format=%T %an %ad %B"])
      expected ??= log
      assert.equal(log, expected)
    },
    after: async () => {
      await opened.close()
      await clone.git(["reset", "--quiet", "--hard", clone.start])
      // Or the next round would find its new objects already written.
      await clone.git(["reflog", "expire", "--expire=now", "HEAD", "main"])
      await bare("sh", ["-c", "rm -rf .git/objects/??"], { cwd: clone.cwd })
    },
  }
  return {
    ours: { ...shared, run: () => Effect.runPromise(ours(opened.repo, clone)) },
    git: { ...shared, run: () => git(clone) },
  }
}

export const history = async () => {
  const clone = await cloneOf(usual(), "history")
  const lines = []
  for (const [name, each] of Object.entries(cases)) {
    const { ours, git } = await race(sidesIn(clone, each), { rounds: 7 })
    lines.push(faster(`${name} under ${ABOVE} commits`, ours, "`git rebase -i`", git, each.times))
  }
  const sides = {
    usual: sidesIn(clone, cases.reword).ours,
    large: sidesIn(await cloneOf(large(), "history-large", 2000), cases.reword).ours,
  }
  const times = await race(sides, { rounds: 7 })
  return [...lines, within("that reword, large repository with 2,000 branches", times.large, "usual one", times.usual)]
}
