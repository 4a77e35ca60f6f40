// The journal on disk: what it hides from git, its bounds, and what damage to it does.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { limits } from "../../../src/repo/journal/entry.js"
import { overMcp, vcsBin } from "../../support/commands.js"
import { all, open, real } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools, projectRoot } from "../../support/tools.js"
import { given, history, refused, roundTrip, withLimits } from "./support.js"

const journal = (box) => join(box.dir, ".git/vcs-journal")
const entries = (box) =>
  readdirSync(journal(box))
    .filter((name) => name !== "checkpoints")
    .map((name) => join(journal(box), name))
const descriptions = (repo) => Effect.map(all(repo.opLog), (log) => log.map(({ description }) => description))
const SECRET = "git worktree add -q ../other side; echo hunter2 >../other/.env; chmod 600 ../other/.env"

describe("the journal", () => {
  given("is in no ref or object, keeps a secret private, and can be cleared", SECRET, function* (repo, box) {
    const seen = "git for-each-ref; git log --all --oneline; git cat-file --batch-all-objects --batch-check; git fsck"
    const before = yield* sh(box, seen)
    yield* repo.removeWorktree("../other")
    expect(yield* sh(box, seen)).toBe(before)
    expect(statSync(join(box.dir, yield* sh(box, "grep -rl hunter2 .git"))).mode & 0o777).toBe(0o600)
    expect(yield* repo.clearOpLog).toEqual({ forgotten: 1 })
    expect([yield* sh(box, "grep -rl hunter2 .git || :"), entries(box)]).toEqual(["", []])
  })

  given("leaves with no push or clone", "echo hunter2 >notes", function* (repo, box) {
    yield* repo.restore({ paths: ["notes"] })
    yield* sh(
      box,
      "git init -q --bare ../o.git; git push -q --mirror ../o.git; git clone -q --no-local --mirror . ../copy.git",
    )
    const refs = yield* sh(box, "git for-each-ref")
    for (const other of ["../o.git", "../copy.git"]) {
      expect(yield* sh(box, `git -C ${other} for-each-ref`)).toBe(refs)
      expect(
        yield* sh(box, `git -C ${other} cat-file --batch-all-objects --batch | grep -ras hunter2 - ${other} || :`),
      ).toBe("")
    }
  })

  given("is cleared by the command, which no agent is offered", "echo hunter2 >notes", function* (_, box) {
    const vcs = (...args) => box.run(process.execPath, vcsBin, ...args)
    yield* vcs("restore", "notes")
    expect(yield* vcs("op-log")).toContain('restore "notes"')
    expect(yield* vcs("op-log", "clear")).toBe("Forgot 1 entry.")
    const search = "git gc -q --prune=now; git cat-file --batch-all-objects --batch | grep -ra hunter2 - . || :"
    expect(yield* sh(box, search)).toBe("")
    const tools = yield* (yield* overMcp(box, "--allow-write")).tools
    expect(tools.map(({ name }) => name).filter((name) => /op_log/.test(name))).toEqual(["repo_op_log"])
  })

  given("keeps a remote's address as private as the config", "chmod 600 .git/config", function* (repo, box) {
    yield* repo.addRemote("origin", "../origin.git")
    expect(statSync(join(entries(box)[0], "entry.json")).mode & 0o777).toBe(0o600)
  })

  given(
    "follows no link in its place",
    "mkdir -p ../mine/trash; ln -s ../../mine .git/vcs-journal",
    function* (repo, box) {
      yield* Effect.all([repo.createTag("v1"), repo.clearOpLog])
      expect(yield* sh(box, "ls ../mine")).toBe("trash")
    },
  )

  // The kill tests stop a write at each command. These are the moments between its own calls to the file system.
  const leftovers = {
    "before its draft": "mkdir pending; echo half >pending/next",
    "before its entry was moved into the log": "mv 0* pending; echo half >pending/next",
    "while it forgot an old entry": "mkdir trash; echo old >trash/entry.json",
  }
  for (const [moment, script] of Object.entries(leftovers)) {
    given(`is whole after a write was killed ${moment}`, "echo edit >kept", function* (repo, box) {
      yield* Effect.zipRight(repo.restore({ paths: ["kept"] }), sh(box, `cd .git/vcs-journal; ${script}`))
      yield* repo.undo()
      expect(yield* box.read("kept")).toBe("edit\n")
      expect([yield* repo.clearOpLog, entries(box)]).toEqual([{ forgotten: 2 }, []])
    })
  }

  // Every later release must read this.
  given(
    "undoes an entry of version 1, as docs/undo.md shows it",
    "umask 022; echo new >notes.txt",
    function* (repo, box) {
      const [, text] = /```json\n(.*?)```/s.exec(readFileSync(join(projectRoot, "docs/undo.md"), "utf8"))
      const dir = `.git/vcs-journal/000000001-${JSON.parse(text).id}-${Math.floor(Date.now() / 1000)}-700`
      yield* sh(box, `mkdir -p ${dir}; mv notes.txt ${dir}/$(git hash-object notes.txt)`)
      yield* box.write(`${dir}/entry.json`, text.replace(/\b[0-9a-f]{40}(?=" })/g, yield* repo.resolve("HEAD")))
      yield* repo.undo()
      expect(yield* box.read("notes.txt")).toBe("new\n")
      yield* repo.restore({ paths: ["notes.txt"] })
      const { id, author, date, head, ...shown } = JSON.parse(text)
      const written = JSON.parse(readFileSync(join(entries(box).at(-1), "entry.json"), "utf8"))
      expect(written).toEqual({
        ...shown,
        id: written.id,
        author: written.author,
        date: written.date,
        time: written.time,
        head: written.head,
      })
    },
  )

  given("is each worktree's own", "git worktree add -q ../other side", function* (repo) {
    const other = yield* repo.worktree("../other")
    yield* Effect.all([repo.createTag("here"), other.createTag("there"), repo.undo(), repo.clearOpLog])
    expect(yield* descriptions(other)).toEqual(["create tag there"])
    expect((yield* repo.listTags()).map(({ name }) => name)).toEqual(["there"])
  })

  if (hasTools) {
    real("does not disturb jj", function* () {
      const box = yield* history({})
      yield* (yield* open(box)).deleteBranch("side", { force: true })
      yield* box.jj("git", "init", "--colocate")
      expect(yield* box.jj("log", "-r", "all()", "--no-graph", "-T", "description")).not.toContain("side")
      expect(yield* (yield* open(box)).status()).toEqual([])
    })
  }

  given("forgets the oldest entries, by count, age and bytes", ":", function* (repo, box) {
    const rename = (from, to) => renameSync(entries(box)[0], entries(box)[0].replace(from, to))
    yield* withLimits({ entries: 3 })
    yield* Effect.forEach("abcd", (name) => repo.createTag(name))
    expect(yield* descriptions(repo)).toEqual(["create tag d", "create tag c", "create tag b"])
    limits.entries = 9
    rename(/\d+(-\d+)$/, `${Math.floor(Date.now() / 1000) - 31 * 86_400}$1`)
    yield* repo.createTag("e")
    expect((yield* descriptions(repo)).at(-1)).toBe("create tag c")
    rename(/\d+$/, String(limits.bytes))
    yield* repo.createTag("f")
    expect((yield* descriptions(repo)).at(-1)).toBe("create tag d")
  })

  given("refuses only a write that could destroy more than it can save", SECRET, function* (repo, box) {
    yield* sh(box, "truncate -s 300M ../other/big.env kept")
    expect((yield* Effect.flip(repo.removeWorktree("../other"))).message).toMatch(/256 MiB.*"big\.env"/)
    expect(existsSync(join(box.dir, "../other/big.env"))).toBe(true)
    yield* repo.createBranch("topic", { checkout: true })
    expect(yield* descriptions(repo)).toEqual(["create branch topic"])
  })

  given(
    "leaves large files without edits to git",
    "git config core.autocrlf true; rm f; git checkout -q f",
    function* (repo, box) {
      yield* withLimits({ bytesOfCleanFile: 10 })
      yield* roundTrip(repo, box, repo.checkout("side"))
      expect(readFileSync(join(entries(box)[0], "entry.json"), "utf8")).toContain('"kind":"checkout"')
    },
  )

  const tampered = {
    "is cut short": (text) => text.slice(0, 50),
    "is of a later version": (text) => text.replace('"version":1', '"version":2'),
    "names a path outside": (text) => text.replaceAll('"d/new"', '"../new"'),
    "names a hook": (text) => text.replaceAll('"d/new"', '".git/hooks/pre-commit"'),
  }
  given("does not pass over an entry that it cannot trust", ":", function* (repo, box) {
    yield* Effect.all([repo.createTag("v1"), repo.merge("side")])
    const file = join(entries(box)[1], "entry.json")
    const text = readFileSync(file, "utf8")
    for (const change of Object.values(tampered)) {
      writeFileSync(file, change(text))
      yield* refused(box, repo.undo(), /damaged/)
    }
    const log = (yield* all(repo.opLog)).filter(({ outside }) => !outside)
    expect(log[0].description).toBe("(unreadable)")
    yield* repo.undo(log[1].id)
    expect(yield* repo.listTags()).toEqual([])
  })

  given(
    "notices a damaged copy, and an unreadable draft stops no write",
    "git merge clash >/dev/null || echo edit >>f",
    function* (repo, box) {
      yield* repo.resolveConflict("f", "ours")
      writeFileSync(join(box.dir, yield* sh(box, "grep -rl '<<<<<<<' .git/vcs-journal")), "other")
      yield* sh(box, "rm .git/vcs-journal/checkpoints/contents/*")
      yield* refused(box, repo.undo(), /"f" is missing or damaged/)
      mkdirSync(join(journal(box), "pending"))
      writeFileSync(join(journal(box), "pending/draft.json"), "{")
      yield* repo.createTag("v1")
      expect(yield* descriptions(repo)).toEqual(["create tag v1", "(unreadable)", "resolve f"])
    },
  )
})
