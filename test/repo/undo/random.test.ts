// Random writes, edits and plain git commands, and then an undo of all that can be undone.
// Each edit adds a line that is like no other, and no plain command destroys one, so any loss is ours.
import { createHash } from "node:crypto"
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { expect } from "@effect/vitest"
import { Effect, Either } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { random } from "../../faults/support.js"
import { matrix } from "../../support/matrix.js"
import { all, open, real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { gits } from "../../support/tools.js"
import { everything, filesOf, GC, history } from "./support.js"

const FILES = ["f", "f", "kept", "c", "d/new", "d/e/deep", "notes", "a.env"]
const BRANCHES = ["main", "side", "clash", "topic"]

const plainCommands = (pick) => [
  "git add --update",
  `git add ${pick(FILES)}`,
  "git commit -qam plain",
  "git stash -q",
  `git switch -q --no-overwrite-ignore ${pick(BRANCHES)}`,
  GC,
]

/** Each write with arguments that often fit. One that is refused is checked like any other. */
const writesOn = (repo, pick, { edited, isStopped }) => {
  const [path, branch] = [pick(edited.length > 0 ? edited : FILES), pick(BRANCHES)]
  const resolve = Effect.flatMap(repo.conflicts, (conflicts) =>
    repo.resolveConflict(conflicts[0]?.path ?? path, pick(["ours", "theirs"])),
  )
  if (isStopped) return { resolve, continue: repo.continueInProgress, abort: repo.abortInProgress }
  return {
    commit: repo.commit({ paths: [path], message: "ours" }),
    "commit all": repo.commit({ paths: ["."], message: "all" }),
    amend: repo.amend({ paths: [path] }),
    absorb: repo.absorb(),
    squash: repo.squash("HEAD"),
    reorder: repo.reorder("HEAD", { before: "HEAD~1" }),
    drop: repo.drop("HEAD"),
    restore: repo.restore({ paths: [path] }),
    "restore all": repo.restore({ paths: ["."], from: branch }),
    stash: repo.stash(),
    unstash: repo.unstash(),
    discard: repo.unstash({ discard: true }),
    checkout: repo.checkout(branch),
    create: repo.createBranch("topic", { checkout: true }),
    delete: repo.deleteBranch(branch, { force: true }),
    move: repo.moveBranch(pick(BRANCHES), branch),
    merge: repo.merge(branch),
    rebase: repo.rebase(branch),
    restack: repo.restack({ onto: "main" }),
    pick: repo.cherryPick([branch]),
    revert: repo.revert("HEAD"),
  }
}

const blobId = (text) => createHash("sha1").update(`blob ${text.length}\0${text}`, "latin1").digest("hex")
const texts = (files) => Object.values(files).map(({ text }) => text)
const editsIn = (files) => new Set(texts(files).flatMap((text) => text.match(/edit \d+;/g) ?? []))

/** The ids of all that git and the journal hold, once git has deleted what it can. This follows docs/undo.md. */
const recoverable = (box) =>
  Effect.gen(function* () {
    const objects = yield* sh(
      box,
      `${GC}; for pack in $(find .git/vcs-journal -name objects.pack); do git unpack-objects -q <$pack; done
       git cat-file --batch-all-objects --batch-check='%(objectname)'`,
    )
    const journal = join(box.dir, ".git/vcs-journal")
    const copies = readdirSync(journal, { recursive: true }).filter((path) => /\/[0-9a-f]{40}$/.test(path))
    const kept = [...copies.map((path) => readFileSync(join(journal, path), "latin1")), ...texts(filesOf(box.dir))]
    return new Set([...objects.split("\n"), ...kept.map(blobId)])
  })

function* play(seed, steps) {
  const next = random(Math.imul(seed, 0x9e3779b1))
  const pick = (items) => items[Math.floor(next() * items.length)]
  const box = yield* history(gits[seed % gits.length].env)
  // git then keeps other bytes than the disk has.
  if (seed % 2 === 1) yield* sh(box, "git config core.autocrlf input")
  const repo = yield* open(box)
  const [story, made, replaced] = [[], new Map(), new Map()]

  /** Runs a write of ours, and notes each content that it takes off the disk. */
  const run = (name, write) =>
    Effect.gen(function* () {
      const before = yield* everything(box)
      const result = yield* Effect.either(Feedback.collectNotices(write))
      const after = yield* everything(box)
      story.push(Either.isRight(result) ? name : `${name}: ${result.left.message}`)
      for (const text of texts(before.files)) {
        if (!texts(after.files).includes(text)) replaced.set(blobId(text), `${name} replaced ${JSON.stringify(text)}`)
      }
      return { before, after, isDone: Either.isRight(result) }
    })

  const undo = (id) =>
    Effect.gen(function* () {
      const write = made.get(id)
      const { before, after, isDone } = yield* run(`undo ${write.name}`, repo.undo(id))
      if (!isDone) expect(after, story.join("\n")).toEqual(before)
      if (isDeepStrictEqual(before, write.after)) expect(sorted(after), story.join("\n")).toEqual(sorted(write.before))
      const later = [...editsIn(before.files)].filter((edit) => Number(/\d+/.exec(edit)) > write.step)
      expect([...editsIn(after.files)], story.join("\n")).toEqual(expect.arrayContaining(later))
      return isDone
    })

  const edit = (step) => {
    const path = pick(FILES)
    const file = join(box.dir, path)
    const lines = existsSync(file) ? readFileSync(file, "latin1").split(/(?<=\n)/) : []
    lines.splice(Math.floor(next() * (lines.length + 1)), 0, `edit ${step};${pick(["\n", "\n", "\r\n", "\xe9\n"])}`)
    story.push(`edit ${path}`)
    return Effect.map(box.write(path, Buffer.from(lines.join(""), "latin1")), () =>
      chmodSync(file, pick([0o644, 0o644, 0o600, 0o755])),
    )
  }

  let undone = 0
  for (let step = 0; step < steps; step++) {
    const turn = next()
    if (turn < 0.35) yield* edit(step)
    else if (turn < 0.45) {
      story.push(pick(plainCommands(pick)))
      yield* Effect.ignore(sh(box, story.at(-1)))
    } else {
      const status = yield* repo.status()
      const isStopped = (yield* repo.snapshot).operation !== null || status.some(({ kind }) => kind === "conflicted")
      const [name, write] = pick(
        Object.entries(writesOn(repo, pick, { edited: status.map((it) => it.path), isStopped })),
      )
      const { before, after } = yield* run(name, write)
      const latest = (yield* all(repo.opLog)).find(({ outside }) => !outside)
      const isRecorded = latest?.undoes === null && !made.has(latest.id)
      if (!isRecorded) expect(after, story.join("\n")).toEqual(before)
      else made.set(latest.id, { name, step, before, after })
      if (!isRecorded || next() < 0.6) continue
      expect(yield* undo(latest.id), story.join("\n")).toBe(true)
      undone++
      if (next() < 0.7) expect(sorted((yield* run("redo", repo.redo)).after), story.join("\n")).toEqual(sorted(after))
    }
  }

  for (const { id, undone: isUndone } of yield* all(repo.opLog)) {
    if (made.has(id) && !isUndone && (yield* undo(id))) undone++
  }
  const held = yield* recoverable(box)
  expect(
    [...replaced].flatMap(([id, what]) => (held.has(id) ? [] : what)),
    story.join("\n"),
  ).toEqual([])
  yield* sh(box, "git fsck --no-dangling")
  expect(Math.min(undone, replaced.size)).toBeGreaterThan(0)
}

// A stash entry that returns goes on top.
const sorted = ({ git, files }) => ({
  git: git
    .split("\n")
    .filter((line) => !line.endsWith("refs/stash"))
    .sort(),
  files,
})

const SEEDS = process.env.VCS_TEST_LONG ? 40 : 2

for (let seed = 1; seed <= SEEDS; seed++) {
  real(matrix(`random work loses nothing, with the seed ${seed}`, seed > 1), () => play(seed, seed > 1 ? 60 : 40))
}
