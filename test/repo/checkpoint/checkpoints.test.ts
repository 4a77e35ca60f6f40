// Checkpoints beside our own writes, what they keep secret, what they leave alone, and their bounds.
import { readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { inflateSync } from "node:zlib"
import { expect } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { all, open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { withLimits } from "../undo/support.js"
import { dirty, momentOnGit, PRUNE } from "./support.js"

const given = (name, check) =>
  real(name, function* () {
    const box = yield* dirty()
    yield* check(yield* open(box), box)
  })

const filesUnder = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((name) => join(dir, name))
    .filter((file) => statSync(file).isFile())

/** The files under a directory that hold a text, compressed or not. */
const holding = (dir, text) =>
  filesUnder(dir).filter((file) => {
    const bytes = readFileSync(file)
    return (bytes[0] === 0x78 ? inflateSync(bytes) : bytes).includes(text)
  })

const after = (repo, box, script) =>
  Effect.map(Effect.zipRight(sh(box, script), repo.checkpoint()), ({ entry }) => entry)

given("a bare undo refuses after a reset that lost work, and names both entries", function* (repo, box) {
  yield* repo.commit({ message: "good", paths: ["notes"] })
  yield* sh(box, "git reset -q --hard")
  const { message } = yield* Effect.flip(repo.undo())
  const [loss, commit] = yield* all(repo.opLog)
  expect([loss, commit]).toMatchObject([
    { outside: true, lost: ["f"] },
    { outside: false, description: "commit: good" },
  ])
  expect(message).toContain(`undo ${loss.id} gets that back, and undo ${commit.id} takes back the write`)

  yield* sh(box, "sed -i 1s/^/later/ f")
  yield* repo.undo(loss.id)
  expect(yield* box.read("f")).toMatch(/^later1\n.*precious work\n$/s)
  expect((yield* repo.undo()).undone.id).toBe(commit.id)
})

given("our own writes are no outside changes, but what a write of refs alone finds is one", function* (repo, box) {
  expect((yield* repo.checkpoint()).entry).toBeNull()
  yield* Effect.all([repo.stash(), repo.checkout("side"), repo.createTag("v1"), repo.undo(), repo.checkout("main")])
  expect((yield* repo.checkpoint()).entry).toBeNull()
  const side = yield* repo.resolve("side")
  yield* sh(box, "git branch -qD side")
  yield* Effect.all([repo.createBranch("side"), repo.checkpoint()])
  const [created, deleted] = yield* all(repo.opLog)
  expect([created, deleted]).toMatchObject([{ outside: false }, { lost: ["refs/heads/side"] }])
  yield* repo.rewind(deleted.id)
  expect(yield* repo.resolve("side")).toBe(side)
  // The rewind has taken back the branch's creation, so this goes on to the write before it.
  expect((yield* repo.undo()).undone.description).toBe("check out main")
})

given("one file returns as it was, and a moment out of reach is refused", function* (repo, box) {
  const { date } = yield* repo.checkpoint()
  yield* sh(box, "rm .env notes; echo new >d/new; echo changed >d/a")
  expect(yield* repo.restore({ paths: [".env", "d"], at: date })).toEqual({
    paths: [".env", "d/a", "d/new"],
    removed: ["d/new"],
  })
  expect(yield* sh(box, "cat .env d/a; ls . d")).toBe("PASSWORD=hunter2\na\n.:\nd\nf\ng\n\nd:\na\ne")
  expect(yield* reason(repo.restore({ paths: ["typo"], at: date }))).toBe("UnknownPath")
  expect((yield* Effect.flip(repo.rewind("10 minutes ago"))).message).toMatch(/does not reach back/)
})

given("no copy of an ignored file, and no secret of a command, is in the repository", function* (repo, box) {
  yield* repo.checkpoint({ author: "agent", next: "PASSWORD=hunter2 ./deploy" })
  yield* after(repo, box, "cp .env backup; git remote add origin https://me:hunter2@example.invalid/r")
  yield* after(repo, box, "rm backup; git remote remove origin; echo hunter2 one >key")
  yield* after(repo, box, "echo hunter2 two >key")
  const entry = yield* after(repo, box, "echo key >>.gitignore; sed -i 1iA=1 .env; echo B=1 >>.env")
  yield* sh(box, "echo C=1 >>.env")
  yield* Effect.all([repo.rewind(entry.id), repo.redo, repo.rewind((yield* all(repo.opLog)).at(-1).id)])
  expect(holding(join(box.dir, ".git"), "hunter2")).toEqual([])
  const copies = holding(box.home, "hunter2")
  expect(new Set(copies.map((file) => statSync(file).mode & 0o777))).toEqual(new Set([0o600]))
  yield* repo.clearOpLog
  expect([holding(box.home, "hunter2"), yield* all(repo.opLog)]).toEqual([[], []])
})

given("a checkpoint changes nothing of git's, works under git's lock, and gives up on ours", function* (repo, box) {
  const seen = () =>
    filesUnder(join(box.dir, ".git"))
      .filter((file) => !file.includes("/vcs-"))
      .map((file) => [file, statSync(file).ctimeMs])
  yield* repo.checkpoint()
  yield* sh(box, "git add notes; git stash -q; git branch -qD side; touch g .git/index.lock")
  const before = seen()
  expect((yield* repo.checkpoint()).entry.lost).toEqual(["refs/heads/side"])
  expect(seen()).toEqual(before)

  const started = yield* Effect.makeLatch()
  const holder = yield* Effect.fork((yield* open(box)).exclusive(Effect.zipRight(started.open, Effect.never)))
  expect(yield* Effect.zipRight(started.await, reason(repo.checkpoint({ waitMillis: 100 })))).toBe("Locked")
  yield* Fiber.interrupt(holder)
})

given("what comes into view or leaves it is no change, and another worktree's branch stays", function* (repo, box) {
  yield* sh(box, "git worktree add -q ../other side; mkdir out.log; echo built >out.log/a; git init -q nested")
  const { date } = yield* repo.checkpoint()
  expect((yield* after(repo, box, "rm .gitignore; git -C ../other commit -q --allow-empty -m theirs")).paths).toEqual([
    ".gitignore",
  ])
  yield* repo.rewind(date)
  expect(yield* sh(box, "cat out.log/a; git log -1 --format=%s side; ls -A nested")).toBe("built\ntheirs\n.git")
  expect((yield* repo.checkpoint()).entry).toBeNull()
})

given("what is too large is named once, and a rewind leaves it", function* (repo, box) {
  yield* withLimits({ bytesOfFile: 100, filesOfDirectory: 3 })
  const { date } = yield* repo.checkpoint()
  yield* sh(box, "seq 100 >big; mkdir many; touch many/1 many/2 many/3 many/4; rm notes")
  expect((yield* repo.checkpoint()).unsaved).toEqual(["many/", "big"])
  yield* sh(box, "seq 100 >>big; touch many/5")
  expect(yield* repo.checkpoint()).toMatchObject({ entry: null, unsaved: [] })
  const { notices } = yield* Feedback.collectNotices(repo.rewind(date))
  expect(notices.join()).toContain('"big"')
  expect(yield* sh(box, "ls big notes many/5")).toBe("big\nmany/5\nnotes")
})

given(
  "many checkpoints push out neither a write nor a loss, and the first moment stays within reach",
  function* (repo, box) {
    yield* withLimits({ checkpoints: 8, entries: 4 })
    const [state, { date }] = [yield* momentOnGit(box), yield* repo.checkpoint()]
    yield* repo.createTag("v1")
    const loss = yield* after(repo, box, "rm notes")
    for (let n = 0; n < 40; n++) yield* Effect.zipRight(box.write("g", `edit ${n}\n`), repo.checkpoint())
    const log = yield* all(repo.opLog)
    expect(log.length).toBeLessThan(16)
    expect(log.slice(-2)).toMatchObject([{ id: loss.id }, { description: "create tag v1" }])
    expect(readdirSync(join(box.dir, ".git/vcs-journal/checkpoints/contents")).length).toBeLessThan(20)
    yield* repo.rewind(date)
    expect(yield* momentOnGit(box)).toEqual(state)
  },
)

given(
  "files that are too many to read still return, also from a filter and with other line ends",
  function* (repo, box) {
    yield* sh(
      box,
      `git config filter.rot.clean 'tr a-z n-za-m'; printf 'rot filter=rot\\ncrlf text\\n' >.gitattributes
    echo plain >rot; printf 'a\\r\\nb\\n' >crlf; ln -s g link; chmod 600 g; git add . 2>&1; git commit -qm converted
    git update-index --assume-unchanged d/a; echo A >d/a`,
    )
    yield* withLimits({ filesToRead: 3 })
    const [state, { date }] = [yield* momentOnGit(box), yield* repo.checkpoint()]
    yield* Effect.zipRight(sh(box, "rm -r *"), repo.rewind(date))
    expect(yield* momentOnGit(box)).toEqual(state)
  },
)

given("a rebase returns with its autostash, after one command has dropped and pruned that", function* (repo, box) {
  yield* sh(box, "echo main >>d/a; git commit -qm clash d/a; git rebase -q --autostash side >/dev/null 2>&1 || :")
  yield* repo.checkpoint()
  yield* repo.undo((yield* after(repo, box, `git rebase --abort 2>&1; git reset -q --hard; ${PRUNE}`)).id)
  expect(yield* sh(box, "git rebase --abort >/dev/null 2>&1; tail -1 f")).toBe("precious work")
})

given(
  "files return that a large one replaced or whose directory became ignored, also with no home",
  function* (repo, box) {
    yield* withLimits({ bytesOfFile: 100 })
    yield* sh(box, "mkdir drafts; echo precious >drafts/one")
    const { date } = yield* repo.checkpoint()
    yield* after(repo, box, "echo drafts/ >>.gitignore; seq 100 >notes")
    expect((yield* after(repo, box, "rm -r drafts .env")).lost).toEqual([".env", "drafts/one"])
    yield* repo.rewind(date)
    expect(yield* sh(box, "cat drafts/one notes")).toBe("precious\nhours of thinking")
    yield* repo.redo
    expect(yield* sh(box, "tail -1 notes; rm -r ~/.local")).toBe("100")
    expect((yield* Feedback.collectNotices(repo.rewind(date))).notices.join()).toMatch(
      /no checkpoint has a copy.*"\.env"/,
    )
    expect(yield* box.read("notes")).toBe("hours of thinking\n")
  },
)

given("another worktree's stash is no loss when it is popped there, and a rewind leaves it", function* (repo, box) {
  yield* sh(box, "git worktree add -q ../other side; cd ../other; echo theirs >>g; git stash -q")
  const { date } = yield* repo.checkpoint()
  expect((yield* after(repo, box, "git -C ../other stash pop -q")).lost).toEqual([])
  yield* after(repo, box, "cd ../other; echo more >>g; git stash -qm second")
  yield* repo.rewind(date)
  expect(yield* sh(box, "git stash list --format=%s")).toContain("On side: second")
})

given("a hook hears once of a loss that another checkpoint found first", function* (repo, box) {
  yield* repo.checkpoint({ author: "agent", next: "rm notes" })
  const { id } = yield* after(repo, box, "rm notes")
  yield* repo.checkpoint({ author: "agent", isUnheard: true })
  expect(yield* repo.checkpoint({ author: "agent" })).toMatchObject({ entry: null, missed: [{ id }] })
  expect((yield* repo.checkpoint({ author: "agent" })).missed).toEqual([])
})

given("a damaged state starts anew, and an earlier loss can still be undone", function* (repo, box) {
  const { date } = yield* repo.checkpoint()
  const loss = yield* after(repo, box, "rm notes")
  expect(yield* after(repo, box, "truncate -s 300 .git/vcs-journal/checkpoints/state")).toBeNull()
  expect(yield* reason(repo.rewind(date))).toBe("NotFound")
  yield* repo.undo(loss.id)
  expect(yield* box.read("notes")).toBe("hours of thinking\n")
})
