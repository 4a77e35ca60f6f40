// What the undo journal adds to a write, and what that cost grows with.
import assert from "node:assert/strict"
import { appendFileSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Effect } from "effect"
import { cloneOf } from "./history.mjs"
import { all, open } from "./library.mjs"
import { race, within } from "./measure.mjs"
import { large, pathOf, small, usual } from "./repositories.mjs"

const WRITES = 1000

const firstFiles = (count) => Array.from({ length: count }, (_, n) => pathOf(n))

const edit = ({ cwd }, paths) => {
  for (const path of paths) appendFileSync(join(cwd, path), "// edited\n")
}

const committing = (clone, commit, paths = firstFiles(1)) => ({
  before: () => edit(clone, paths),
  run: () => commit(paths),
  check: async () => {
    assert.equal(await clone.git(["status", "--short"]), "")
    assert.equal(await clone.git(["show", "--format=", "--name-only"]), paths.toSorted().join("\n"))
  },
})

const by = (repo) => (paths) => Effect.runPromise(repo.commit({ paths, message: "Edit" }))
const byGit = (clone) => (paths) => clone.git(["commit", "--quiet", "--message=Edit", "--", ...paths])

/** Discarding edits copies each file, and the undo that checks it reads them back. */
const restoring = (clone, repo, paths) => {
  const read = () => paths.map((path) => readFileSync(join(clone.cwd, path), "utf8"))
  let edited
  return {
    before: () => {
      edit(clone, paths)
      edited = read()
    },
    run: () => Effect.runPromise(repo.restore({ paths })),
    check: async () => {
      assert.equal(await clone.git(["status", "--short"]), "")
      await Effect.runPromise(repo.undo())
      assert.deepEqual(read(), edited)
    },
    after: () => clone.git(["checkout", "--quiet", "--", ...paths]),
  }
}

export const journal = async () => {
  const opened = []
  const start = async (source, name) => {
    const clone = await cloneOf(source, `journal-${name}`)
    opened.push(await open(clone.cwd))
    return { clone, repo: opened.at(-1).repo }
  }
  const lines = []

  for (const [name, source] of Object.entries({ usual, large })) {
    const { clone, repo } = await start(source(), name)
    const sides = { ours: committing(clone, by(repo)), theirs: committing(clone, byGit(clone)) }
    const times = await race(sides, { rounds: 15 })
    lines.push(within(`commit a file, ${name} repository`, times.ours, "`git commit`", times.theirs))
    if (name !== "usual") continue
    const [few, many] = [100, 1000].map((count) => restoring(clone, repo, firstFiles(count)))
    const restores = await race({ few, many }, { rounds: 5 })
    lines.push(within("discard the edits to 1,000 files", restores.many, "to 100", restores.few, 10))
  }

  // A tag's creation is little more than its entry, so the journal's own cost shows.
  const tagging = ({ clone, repo }) => {
    let count = 0
    return {
      run: () => Effect.runPromise(repo.createTag(`v${++count}`)),
      check: async () => assert.equal(await clone.git(["rev-parse", `v${count}`]), clone.start),
    }
  }
  const [fresh, used, big] = [await start(small(), "new"), await start(small(), "used"), await start(large(), "big")]
  for (let n = 1; n < WRITES / 2; n++) {
    await Effect.runPromise(Effect.zipRight(used.repo.createTag("old"), used.repo.deleteTag("old")))
  }
  assert.equal((await Effect.runPromise(all(used.repo.opLog))).length, Math.min(WRITES - 2, 500))
  const times = await race({ fresh: tagging(fresh), used: tagging(used), big: tagging(big) }, { rounds: 21 })
  for (const { close } of opened) await close()
  return [
    ...lines,
    within("create a tag, large repository", times.big, "small one", times.fresh, 1.25),
    within("create a tag, as the 1,000th write", times.used, "the first", times.fresh, 1.25),
  ]
}
