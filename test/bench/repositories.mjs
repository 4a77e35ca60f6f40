// The generated repositories, and what is known to be in them.
import { execFileSync } from "node:child_process"
import { appendFileSync, closeSync, openSync, rmSync, writeFileSync, writeSync } from "node:fs"
import { join } from "node:path"
import { kept } from "./setup.mjs"

export const DIFF_FILES = 1000
export const EDITED = 20
export const UNTRACKED = 5
export const BLAMED = { path: "CHANGES.txt", lines: 1000 }

const git = (cwd, ...args) => execFileSync("git", args, { cwd, stdio: ["ignore", 2, 2] })

export const pathOf = (file) => `src/package${Math.floor(file / 1000)}/module${Math.floor(file / 50)}/file${file}.ts`

/** Commit 0 adds every file, and commit n edits file n. */
export const contentOf = (file, edited) =>
  Array.from({ length: 40 }, (_, line) =>
    edited && line === 20 ? `// edited in commit ${file}\n` : `export const value${line} = compute(${file}, ${line})\n`,
  ).join("")

export const subjectOf = (commit) => `Change the computation in file ${commit}`

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
const put = (path, text) => `M 100644 inline ${path}\n${data(text)}`

/** `commits` gives each commit's file changes, oldest first. */
const importInto = (dir, commits) => {
  git(dir, "init", "--quiet", "--initial-branch=main")
  const script = join(dir, ".git/import")
  const file = openSync(script, "w")
  let n = 0
  for (const changes of commits) {
    const who = `Author ${n % 20} <author${n % 20}@example.com> ${1_600_000_000 + n * 600} +0100`
    const message = `${subjectOf(n++)}\n\nThe earlier value was computed twice.\nIt is now computed once.\n`
    writeSync(file, `commit refs/heads/main\nauthor ${who}\ncommitter ${who}\n${data(message)}${changes}`)
  }
  closeSync(file)
  execFileSync("git", ["fast-import", "--quiet"], { cwd: dir, stdio: [openSync(script, "r"), 2, 2] })
  rmSync(script)
}

function* history(size) {
  const entries = []
  yield Array.from({ length: size }, (_, file) => put(pathOf(file), contentOf(file, false))).join("")
  for (let n = 1; n < size; n++) {
    // The blamed file gains its lines evenly over the history, but not in the last commits, which the diff spans.
    const due = Math.min(BLAMED.lines, Math.floor((n * BLAMED.lines) / (size - DIFF_FILES - 1)))
    const grows = entries.length < due
    if (grows) entries.push(`Entry ${entries.length} of the list of changes\n`)
    yield put(pathOf(n), contentOf(n, true)) + (grows ? put(BLAMED.path, entries.join("")) : "")
  }
}

const checkOut = (dir) => {
  git(dir, "reset", "--hard", "--quiet")
  // git reads again, at each status, every file that is as new as the index.
  execFileSync("sleep", ["1.1"])
  git(dir, "update-index", "--refresh", "--force-write-index")
}

const project = (size) => (dir) => {
  importInto(dir, history(size))
  // As after a clone: deltas that lead from new to old.
  git(dir, "repack", "-adfq")
  checkOut(dir)
  for (let n = 0; n < EDITED; n++) appendFileSync(join(dir, pathOf(n)), "// not yet committed\n")
  for (let n = 0; n < UNTRACKED; n++) writeFileSync(join(dir, `notes${n}.txt`), "not yet added\n")
}

export const small = () => kept("small-1", project(50))
export const usual = () => kept("usual-1", project(5000))
export const large = () => kept("large-1", project(50_000))

export const usualOnJj = () =>
  kept("usual-jj-1", (dir) => {
    project(5000)(dir)
    execFileSync("jj", ["git", "init", "--colocate", "--quiet"], { cwd: dir })
  })

export const MEGABYTE = 1_000_000

/** One commit that adds `lines.txt`, one that adds `line.txt` with no newline in it, and `untracked.txt`. */
export const heavy = (megabytes) =>
  kept(`heavy-${megabytes}-1`, (dir) => {
    const lines = Array.from({ length: megabytes * 10_000 }, (_, n) => `${String(n).padEnd(99, " filler")}\n`).join("")
    const line = "x".repeat(megabytes * MEGABYTE)
    importInto(dir, [put("README", "read me\n"), put("lines.txt", lines), put("line.txt", line)])
    checkOut(dir)
    writeFileSync(join(dir, "untracked.txt"), lines)
  })

/** As many branches and annotated tags as `count`, each on a commit of its own. */
export const withRefs = (count) =>
  kept(`refs-${count}-1`, (dir) => {
    importInto(
      dir,
      Array.from({ length: count }, (_, n) => put("count", String(n))),
    )
    const ids = String(execFileSync("git", ["rev-list", "main"], { cwd: dir }))
      .trim()
      .split("\n")
    const refs = ids.map(
      (id, n) =>
        `reset refs/heads/topic/${n}\nfrom ${id}\ntag v${n}\nfrom ${id}\ntagger T <t@example.com> 1600000000 +0000\n${data("Release")}`,
    )
    execFileSync("git", ["fast-import", "--quiet"], { cwd: dir, input: refs.join("") })
    git(dir, "pack-refs", "--all")
    checkOut(dir)
  })
