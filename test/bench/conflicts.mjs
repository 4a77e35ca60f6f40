// How many processes it takes to continue a merge whose conflicts were resolved in an editor.
import assert from "node:assert/strict"
import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { open } from "./library.mjs"
import { within } from "./measure.mjs"
import { bare, home } from "./setup.mjs"

const processesFor = async (files) => {
  const cwd = join(home, `conflicts-${files}`)
  mkdirSync(cwd)
  const git = async (...args) => String(await bare("git", args, { cwd })).trim()
  const fill = (text) => {
    for (let n = 0; n < files; n++) writeFileSync(join(cwd, `file${n}`), `${text} ${n}\n`)
  }
  const commit = async (text) => {
    fill(text)
    await git("add", ".")
    await git("commit", "--quiet", "--message", text)
  }
  await git("init", "--quiet", "--initial-branch=theirs")
  await git("config", "user.name", "Owner")
  await git("config", "user.email", "owner@example.com")
  await commit("base")
  await commit("theirs")
  await git("checkout", "--quiet", "-b", "ours", "HEAD~")
  await commit("ours")

  let started = 0
  const counting =
    (start) =>
    (...args) => {
      started++
      return start(...args)
    }
  // The kept `git cat-file` is left out, since only time decides whether it starts again.
  const { repo, close } = await open(cwd, (runner) => ({
    ...runner,
    run: counting(runner.run),
    stream: counting(runner.stream),
  }))
  assert.equal((await Effect.runPromise(repo.merge("theirs"))).conflicts.length, files)
  fill("both")
  await git("add", ".")
  started = 0
  assert.equal((await Effect.runPromise(repo.continueInProgress)).outcome, "completed")
  await close()
  return started
}

export const conflicts = async () => {
  const [few, many] = [await processesFor(10), await processesFor(1000)]
  return [within("continue a merge of 1,000 conflicted files", many, "of 10", few, 1, (count) => `${count} processes`)]
}
