// The state is a proof, so what is worked out without git is held to git's own answer.

import { execFileSync } from "node:child_process"
import { chmodSync, mkdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Effect } from "effect"
import { expect } from "vitest"
import { currentFiles } from "../../../src/files/Files.js"
import { makeWriter } from "../../../src/repo/git/context.js"
import { userContext } from "../../../src/repo/overview/attributes.js"
import { commitFiles } from "../../../src/repo/overview/commitFiles.js"
import { ownCommits } from "../../../src/repo/overview/ownCommits.js"
import { statusInProcess } from "../../../src/repo/overview/uncommitted.js"
import { toEntries } from "../../../src/repo/status/git.js"
import { random } from "../../faults/support.js"
import { layouts, live } from "../../support/layouts.js"
import { long } from "../../support/matrix.js"
import { open } from "../../support/repos.js"

const dice = (seed) => {
  const next = random(seed)
  return (sides) => Math.floor(next() * sides)
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`

const commit = (mark, time, parents, changes = "") =>
  `reset refs/heads/c${mark}\ncommit refs/heads/c${mark}\nmark :${mark}\ncommitter A <a@example.com> ${1_600_000_000 + time} +0000\n${data(`c${mark}`)}` +
  `${parents.map((parent, at) => `${at === 0 ? "from" : "merge"} :${parent}\n`).join("")}${changes}`

/** A repository with these commits, and the id of each by its mark. */
const imported = (script) =>
  Effect.gen(function* () {
    const box = yield* layouts[0].make
    const git = (args, input?) =>
      execFileSync("git", args, { cwd: box.dir, env: box.env, input, encoding: "utf8", maxBuffer: 1e9 })
    git(["fast-import", "--quiet"], script)
    const rows = git(["for-each-ref", "--format=%(refname:short) %(objectname)"]).trim().split("\n")
    const ids = new Map(rows.map((row) => row.slice(1).split(" ")).map(([mark, id]) => [Number(mark), id]))
    const writer = makeWriter((yield* open(box)).git, yield* currentFiles)
    return { box, git, ids, context: () => userContext(writer, box.dir, box.env) }
  })

/** Edits of files that look like code, whose blank lines and braces git's diff treats specially. */
const randomEdits = (roll, count) => {
  const line = () => ["\n", "\n", "}\n", `shared ${roll(8)}\n`][roll(9)] ?? `line ${roll(1e6)}\n`
  const lines = (most) => Array.from({ length: roll(most) }, line)
  const files = new Map()
  const put = (path, text, mode = "100644") => {
    files.set(path, text)
    return `M ${mode} inline ${path}\n${data(text.join(""))}`
  }
  const remove = (path) => (files.delete(path) ? `D ${path}\n` : "")
  const edited = (text) => {
    const result = [...text]
    for (let left = 1 + roll(3); left > 0; left--) {
      const block = result.splice(roll(result.length + 1), roll(12), ...lines(14))
      if (roll(4) === 0) result.splice(roll(result.length + 1), 0, ...block)
    }
    return result
  }
  const fresh = () => `${["", "src/", "src/deep/", "é x/"][roll(4)]}f${roll(1e5)}`
  const change = () => {
    const path = [...files.keys()][roll(files.size || 1)]
    const text = files.get(path)
    const rare = [
      () => remove(path) + put(fresh(), text),
      () => remove(path) + put(fresh(), edited(text)),
      () => remove(path),
      () => put(path, text, "100755"),
      () => put(path, ["target"], "120000"),
      () => put(path, [...text, "\0"]),
      () => put(path, [...text, "no end"]),
      () => put(fresh(), text),
      () => `M 160000 ${"a".repeat(40)} ${fresh()}\n`,
    ]
    if (files.size < 6 || roll(12) === 0) return put(fresh(), lines(150))
    return rare[roll(45)]?.() ?? put(path, edited(text))
  }
  const changes = () => Array.from({ length: roll(4) }, change).join("")
  return Array.from({ length: count }, (_, at) => commit(at + 1, at, at === 0 ? [] : [at], changes())).join("")
}

// biome-ignore format: a list of words
const IGNORE_RULES = [
  "*.log", "!keep.log", "build", "build/", "/build", "!build/", "a/**", "**/b", "a/**/x", "a/*", "!a/b", "*.py[cod]", "?",
  "x  ", "# x", "/*", "!*/", "(1).*", "é x/", "b/x", "*/", "**", "a/**/",
]

const KINDS = { added: "A", deleted: "D", modified: "M", renamed: "R", typeChanged: "T" }

for (const seed of [1, 2, 3, 4, 5]) {
  live(long(`counts each commit's lines as git log --numstat does, with seed ${seed}`, seed > 1), function* () {
    const { box, git, ids, context } = yield* imported(randomEdits(dice(seed), 250))
    const commits = [...ids].map(([mark, id]) => ({ id, parents: mark === 1 ? [] : [ids.get(mark - 1)], time: 0 }))
    const byGit = (flag, id) =>
      new Map(
        git(["log", "-z", "--format=%x01%H", flag, id])
          .split("\x01")
          .map((text) => [text.slice(0, 40), text.slice(42)]),
      )
    const check = (some) =>
      Effect.gen(function* () {
        const [counts, kinds] = [byGit("--numstat", ids.get(250)), byGit("--name-status", ids.get(250))]
        for (let at = 0; at < some.length; at += 10) {
          const batch = some.slice(at, at + 10)
          for (const [index, { files }] of (yield* commitFiles(context(), batch, 100)).entries()) {
            const names = ({ path, oldPath }) => (oldPath === undefined ? `${path}\0` : `${oldPath}\0${path}\0`)
            const numstat = (file) =>
              `${file.additions ?? "-"}\t${file.deletions ?? "-"}\t${file.oldPath ? "\0" : ""}${names(file)}`
            expect(files.map(numstat).join("")).toBe(counts.get(batch[index].id))
            expect(files.map((file) => `${KINDS[file.kind]}\0${names(file)}`).join("")).toBe(
              kinds.get(batch[index].id).replace(/(^|\0)R\d+\0/g, "$1R\0"),
            )
          }
        }
      })
    yield* check(commits)
    yield* box.write("src/.gitattributes", "f* -diff\n")
    yield* check(commits.slice(0, 20))
  })

  live(long(`lists what is uncommitted as git status does, with seed ${seed}`, seed > 1), function* () {
    const roll = dice(seed)
    const pick = (all) => all[roll(all.length)]
    const { box, git, context } = yield* imported(commit(1, 0, []))
    const repo = yield* open(box)
    const folder = () => pick(["", "", "a/", "a/b/", "build/", "a/build/", "é x/"])
    const name = () => folder() + pick(["x", "y.log", "keep.log", "z.pyc", "build", "b", "(1).txt"])
    const put = (path, write) => {
      // Whatever is in the way goes, so files and directories change places.
      for (let above = dirname(path); above !== "."; above = dirname(above)) {
        Effect.runSync(Effect.ignore(Effect.try(() => rmSync(join(box.dir, above)))))
      }
      rmSync(join(box.dir, path), { recursive: true, force: true })
      mkdirSync(dirname(join(box.dir, path)), { recursive: true })
      write(join(box.dir, path))
    }
    const write = (path, text) => put(path, (file) => writeFileSync(file, text))
    const rules = () => Array.from({ length: roll(4) }, () => pick(IGNORE_RULES)).join(pick(["\n", "\r\n"]))
    const usual = [
      () => write(name(), pick(["one\n", "two\n", "longer\n", ""])),
      () => write(name(), "one\n"),
      () => put(name(), (file) => [writeFileSync(file, pick(["one\n", "two\n"])), utimesSync(file, 1e9, 1e9)]),
      () => put(name(), () => {}),
      () => write(`${folder()}.gitignore`, rules()),
      () => writeFileSync(join(box.dir, ".git/info/exclude"), rules()),
      () => git(["add", "-A"]),
      () => git(["rm", "-rqf", "--cached", "--ignore-unmatch", name()]),
      () => [git(["add", "-A"]), git(["commit", "-qm", "m", "--allow-empty"])],
    ]
    const rare = [
      () => put(name(), (file) => symlinkSync("a", file)),
      () => put(name(), (file) => [writeFileSync(file, "one\n"), chmodSync(file, 0o755)]),
      () => write("crlf", "one\r\n"),
      () => write(".gitattributes", pick(["* text\n", "", "x ident\n"])),
      () => git(["add", "-N", "."]),
    ]
    git(["config", "core.safecrlf", "false"])
    let answered = 0
    for (let step = 0; step < 80; step++) {
      for (let left = 3; left > 0; left--) pick(roll(20) === 0 ? rare : usual)()
      const records = yield* statusInProcess(context(), yield* repo.git.resolveCommit("HEAD"))
      if (records === null) {
        // Most of what needs git would need it at every later step too.
        for (const path of [".gitattributes", "crlf"]) rmSync(join(box.dir, path), { force: true })
        usual.at(-1)()
        continue
      }
      expect(toEntries(records), `step ${step}`).toEqual(yield* repo.status())
      answered++
    }
    expect(answered).toBeGreaterThan(30)

    git(["add", "-A"])
    yield* box.write("../ignored", "mine\n")
    yield* box.write("mine", "")
    git(["config", "--global", "core.excludesFile", join(box.dir, "../ignored")])
    expect((yield* repo.branchState).uncommitted.map(({ path }) => path)).not.toContain("mine")
  })

  live(long(`finds a branch's own commits as git rev-list does, with seed ${seed}`, seed > 1), function* () {
    const roll = dice(seed)
    const parentsOf = (mark) =>
      mark === 1
        ? []
        : [...new Set(Array.from({ length: roll(6) === 0 ? 2 : 1 }, () => Math.max(1, mark - 1 - roll(4))))]
    // Many commits share a second, as those of a script do.
    const script = Array.from({ length: 400 }, (_, at) => commit(at + 1, Math.floor(at / 15), parentsOf(at + 1)))
    const { git, ids, context } = yield* imported(script.join(""))
    for (let round = 0; round < 30; round++) {
      const top = 40 + roll(360)
      const near = () => ids.get(round % 5 === 0 ? 1 + roll(400) : top - roll(30))
      const [head, main, develop] = [ids.get(top), near(), near()]
      const locals = [
        { name: "main", id: main },
        { name: "develop", id: develop },
      ]
      const branches = { branch: "topic", head, locals, remotes: [], defaultBranch: null }
      const { base, commits } = yield* ownCommits(context(), branches, { own: 1000, latest: 0 })
      const found = commits.map(({ id }) => id)
      expect(found.toSorted()).toEqual(
        git(["rev-list", head, `^${main}`, `^${develop}`])
          .split("\n")
          .slice(0, -1)
          .sort(),
      )
      expect(commits.every(({ parents }, at) => parents.every((id) => !found.slice(0, at).includes(id)))).toBe(true)
      expect(locals).toContainEqual(base)
    }
  })
}
