// A write that the disk refuses halfway, or forgets in a power cut.
import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync, statSync } from "node:fs"
import { basename } from "node:path"
import { FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { ProcessExit } from "../../src/process/ProcessError.js"
import { toRepoError } from "../../src/repo/git/errors.js"
import * as Repo from "../../src/repo/Repo.js"
import { cloned } from "../parity/support.js"
import { everything } from "../repo/undo/support.js"
import { finish, vcsBin } from "../support/commands.js"
import { real } from "../support/repos.js"
import { base, sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

const diverged = (content) => `${content} >big; git add big; git commit -qm big
  git switch -qc x; echo x >>big; git commit -qam x; git switch -q main; echo m >>big; git commit -qam m`

describe.each(hasTools ? ["git", "plain jj"] : ["git"])("a resolution past the file size limit, on %s", (layout) => {
  for (const [kind, content] of Object.entries({
    text: "yes | head -c 1000000",
    binary: "head -c 1000000 /dev/zero",
  })) {
    real(`leaves a ${kind} file whole`, function* () {
      const { box, repo } = yield* cloned(layout, diverged(content))
      yield* repo.merge("origin/x")
      const before = [yield* box.read("big"), readdirSync(box.dir)]
      const limited = ["-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath, vcsBin]
      const { code, stderr } = yield* finish(box, "sh", [...limited, "conflict", "resolve", "big", "theirs"])
      expect([code > 0, stderr]).toEqual([true, expect.stringMatching(/EFBIG|too large|SIGXFSZ/)])
      expect([yield* box.read("big"), readdirSync(box.dir)]).toEqual(before)
      expect((yield* repo.resolveConflict("big", "theirs")).remaining).toEqual([])
    })
  }
})

describe("the only copy is synced while the original is still there", () => {
  for (const [verb, script, write] of [
    ["restore", ":", (repo) => repo.restore({ paths: ["f"] })],
    ["stash", ":", (repo) => repo.stash()],
    [
      "abort",
      "git commit -qam m; git checkout -q HEAD~1; echo x >f; git commit -qam x; ! git merge main",
      (repo) => repo.abortInProgress,
    ],
  ]) {
    real(verb, function* () {
      const box = yield* base()
      yield* sh(box, `echo edited >f; ${script}; echo only >f`)
      const fs = yield* Effect.provide(FileSystem.FileSystem, box.layer)
      const synced = []
      const note = (path) =>
        Effect.map(Effect.option(box.read("f")), ({ value }) => {
          if (value === "only\n") synced.push(statSync(path).isFile() ? readFileSync(path, "utf8") : basename(path))
        })
      const open = (path, options) =>
        Effect.map(fs.open(path, options), (file) =>
          Object.create(file, { sync: { value: Effect.zipRight(file.sync, note(path)) } }),
        )
      const watched = Effect.provideService(Repo.make(box.dir), FileSystem.FileSystem, { ...fs, open })
      yield* Effect.flatMap(Effect.provide(watched, box.layer), write)
      expect(yield* box.read("f")).not.toBe("only\n")
      expect(synced).toEqual(expect.arrayContaining(["only\n", "pending", "vcs-journal"]))
    })
  }
})

const works = ([program, ...args]) => spawnSync(program, args).status === 0

// Root is bound by permissions once it gives up the right to override them.
const UNPRIVILEGED = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : ["env"]
// What is mounted here is seen by nobody else, and goes with the process.
const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
const canMount = works([...OWN_MOUNTS, "mount", "-t", "tmpfs", "none", process.env.HOME])

const fill = (
  dir,
) => `mkdir -p ${dir}; cp -a ${dir} ~/copy; mount -t tmpfs -o size=1m none ${dir}; cp -a ~/copy/. ${dir}
  cat /dev/zero >${dir}/filler 2>/dev/null || :`
const FULL = /^vcs: There is no room to write a file \(.+\); free some space/
const DENIED = /^vcs: A file may not be used \(.+\); check its permissions/

/** Runs `vcs` after a script that makes the disk refuse, and checks its words and that nothing changed. */
const refuses = ([program, ...flags], script, line, words) =>
  function* () {
    const box = yield* base()
    yield* sh(box, "echo 10 >>f; mkdir ../place")
    const before = yield* everything(box)
    const command = [...flags, "sh", "-ec", `${script}; exec "$@"`, "sh", process.execPath, vcsBin, ...line.split(" ")]
    const { code, stderr } = yield* finish(box, program, command)
    yield* sh(box, "chmod -R u+w .git ../place")
    expect([code > 0, stderr]).toEqual([true, expect.stringMatching(words)])
    expect([yield* everything(box), readdirSync(box.at("../place").dir)]).toEqual([before, []])
  }

describe.skipIf(!canMount)("a full disk has its own reason", () => {
  for (const [what, dir, line] of [
    ["our lock", ".git/vcs-toolkit-lock", "branch create x"],
    ["an object", ".git/objects", "commit -m m f"],
    ["a ref", ".git/refs", "branch create x"],
    ["a clone", "../place", "clone . ../place/new"],
    ["a new repository", "../place", "init ../place/new"],
  ]) {
    real(`for ${what}`, refuses(OWN_MOUNTS, fill(dir), line, FULL))
  }
  real(
    "unlike a read-only one, which is a permission error",
    refuses(OWN_MOUNTS, "mount --bind -o ro .git .git", "commit -m m f", DENIED),
  )
})

describe.skipIf(!canMount)("a write that fills the disk halfway is rolled back", () => {
  const LARGE = "git switch -qc big; seq 30000 | tee -a f >z; git add z; git commit -qam big; git switch -q main"
  for (const [line, script] of Object.entries({
    "restore f": "seq 60000 >f; git commit -qam large; echo mine >f",
    "branch move main big": `${LARGE}; sed -i 1s/$/mine/ f`,
    "merge big": `${LARGE}; git commit -q --allow-empty -m main; echo mine >new`,
    abort: `git switch -qc side; echo side >f; git commit -qam side; git switch -q main; echo main >f; echo 1 >c; git add c
      git commit -qam main; seq 60000 >z; git add z; git commit -qm large; ! git rebase side; echo mine >c`,
  })) {
    real(line, function* () {
      const box = yield* base()
      yield* sh(box, script)
      const run = `cp -a . ~/copy; mount -t tmpfs -o size=4m none .; cd "$PWD"; cp -a ~/copy/. .; git status >/dev/null
        state() { git status --porcelain=2 --branch; cat [a-z]*; }; state >~/before
        head -c 120000 /dev/zero >.git/room; cat /dev/zero >.git/filler 2>/dev/null || :; rm .git/room
        "$@" || :; rm .git/filler; state | cmp - ~/before`
      const [program, ...flags] = OWN_MOUNTS
      const command = [...flags, "sh", "-ec", run, "sh", process.execPath, vcsBin, ...line.split(" ")]
      expect(yield* finish(box, program, command)).toMatchObject({ code: 0, stderr: expect.stringMatching(FULL) })
    })
  }
})

describe.skipIf(!works([...UNPRIVILEGED, "true"]))("a permission error has its own reason", () => {
  for (const [what, script, line] of [
    ["our lock", "chmod a-w .git", "branch create x"],
    ["an object", "chmod -R a-w .git/objects", "commit -m m f"],
    ["a ref", "chmod a-w .git/refs/heads", "branch create x"],
    ["a scratch file", "chmod a-w ../place; export TMPDIR=$PWD/../place", "hunks"],
    ["a clone", "chmod a-w ../place", "clone . ../place/new"],
    ["a new repository", "chmod a-w ../place", "init ../place/new"],
  ]) {
    real(`for ${what}`, refuses(UNPRIVILEGED, script, line, DENIED))
  }
})

it.each([
  ["fatal: sha1 file '.git/index.lock' write error. Out of diskspace\nfatal: Unable to write index.", "DiskFull"],
  ["fatal: unable to write loose object file: Disk quota exceeded", "DiskFull"],
  ["fatal: write error: File too large\nfatal: fetch-pack: invalid index-pack output", "DiskFull"],
  ["error: index-pack died of signal 25", "DiskFull"],
  ["error: failed to write new configuration file .git/config.lock", "DiskFull"],
  ["error: unable to write file big", "DiskFull"],
  ["error: Unable to create '.git/index.lock': Permission denied\nfatal: Unable to write index.", "PermissionDenied"],
  ["error: Unable to create '.git/index.lock': File exists.\nfatal: Unable to write index.", "Locked"],
  ["git@host: Permission denied (publickey).\nfatal: Could not read from remote repository.", "Unauthenticated"],
  ["fatal: unable to access 'https://host/': Failed to connect to host port 443: Permission denied", undefined],
  ["fatal: remote error: cannot read it: Permission denied", undefined],
  ["remote: fatal: write error: No space left on device\nfatal: early EOF", undefined],
  ["warning: unable to access '.gitignore': Permission denied\nfatal: bad object x", undefined],
  ["error: lint.log: Permission denied\nerror: failed to push some refs to 'origin'", "Rejected"],
  ["error: cache: No space left on device\nNot committing merge; use 'git commit' to complete the merge.", "Rejected"],
])("git's %j has the reason %s", (said, reason) => {
  const exit = new ProcessExit({ command: "git", exitCode: 128, stdout: "", stderr: `${said}\n` })
  expect(toRepoError(exit).reason).toBe(reason)
})
