// What jj does not see survives our writes: ignored files, large files and permissions.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { ProcessExit } from "../../../src/process/ProcessError.js"
import { Runner } from "../../../src/process/Runner.js"
import { translate } from "../../../src/repo/jj/errors.js"
import { cloned, commit, lines, subjects } from "../../parity/support.js"
import { matrix, sampled } from "../../support/matrix.js"
import { real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const LARGE = "head -c 2000000 /dev/urandom"
const ignoring = "printf '.env\\nvendor\\n' >.gitignore; git add .; git commit -qm ignore"
const branch = (name, script) =>
  `git switch -qc ${name} main; ${script}; git add -Af; git commit -qm ${name}; git switch -q main`
const rival = branch("x", "sed -i s/^1$/x/ f")

/** Every file's mode and content, and every directory's mode. */
const disk = (box) =>
  sh(
    box,
    "find . -mindepth 1 \\( -path ./.jj -o -path ./.git \\) -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} \\; | sort",
  )

const state = ({ box, repo }) =>
  Effect.all([
    repo.status(),
    repo.snapshot,
    repo.listBranches(),
    repo.stashes,
    disk(box),
    sh(box, "git rev-parse HEAD 2>&1 || :"),
  ])

/** Expects a write to fail for this reason and to change nothing. */
const refused = (world, write, why = "Dirty") =>
  Effect.gen(function* () {
    const before = yield* state(world)
    expect(yield* reason(write)).toBe(why)
    expect(yield* state(world)).toEqual(before)
  })

const changed = (repo) => Effect.map(repo.status(), (entries) => entries.map(({ path }) => path))

/** Whether any version of the working copy has held a text. */
const wasSnapshotted = (box, text) =>
  Effect.map(sh(box, `git --git-dir "$(jj git root)" cat-file --batch-all-objects --batch`), (all) =>
    all.includes(text),
  )

/** Lets a test step in around each command. */
const intercepting = (around) => (box) => ({
  ...box,
  layer: Layer.project(box.layer, Runner, Runner, (runner) => ({
    ...runner,
    run: (command) => around(command, runner.run, box),
  })),
})

for (const layout of ["colocated jj", "plain jj"]) {
  describe.skipIf(!hasTools)(`Losing nothing, on ${layout}`, () => {
    const row = (name, body) => real(sampled(name, layout === "plain jj"), body)
    for (const [kind, script] of [
      ["a large file", `${LARGE} >new`],
      ["a file outside auto-track", "jj config set --repo snapshot.auto-track 'none()'; echo new >new"],
    ]) {
      row(`keeps ${kind} through restore, commit, undo and a refusal`, function* () {
        const world = yield* cloned(layout)
        const { box, repo } = world
        yield* sh(box, script)
        const before = yield* disk(box)
        yield* refused(world, repo.restore({ paths: ["new", "nope"] }), "UnknownPath")
        yield* repo.restore({ paths: ["new"] })
        expect(yield* disk(box)).not.toContain("./new")
        yield* repo.undo()
        expect(yield* disk(box)).toBe(before)
        yield* repo.redo
        expect(yield* disk(box)).not.toContain("./new")

        yield* sh(box, script)
        const again = yield* disk(box)
        yield* repo.commit({ paths: ["new"], message: "new" })
        yield* repo.undo()
        expect([yield* disk(box), yield* subjects(repo)]).toEqual([again, ["base"]])
      })
    }

    row("commits no secret after its ignore rule was stashed", function* () {
      const { box, repo } = yield* cloned(layout)
      yield* sh(box, "echo .env >.gitignore; echo hunter2 >.env")
      const { notices } = yield* Feedback.collectNotices(repo.stash())
      expect(notices).toEqual([expect.stringContaining('No .gitignore names ".env"')])
      expect(yield* changed(repo)).toEqual([])
      yield* repo.unstash()
      expect(yield* repo.commit({ paths: ["."], message: "all" })).toMatchObject({ paths: [".gitignore"] })
      expect([yield* box.read(".env"), yield* wasSnapshotted(box, "hunter2")]).toEqual(["hunter2\n", false])
      expect(yield* sh(box, 'cat "$(jj git root)/info/exclude"')).not.toContain("vcs-toolkit")
    })

    row("keeps ignoring what was ignored, and no more, when a checkout or an undo takes the rules away", function* () {
      const rules = "mkdir 'a [b]'; printf '*.log\\n!keep.log\\n/out/\\n' >'a [b]/.gitignore'; echo dist >.gitignore"
      const { box, repo } = yield* cloned(
        layout,
        `${branch("rules", rules)}; ${branch("built", "mkdir dist; echo 1 >dist/a")}`,
      )
      yield* repo.checkout("rules")
      yield* sh(box, "mkdir dist; echo hunter2 >dist/b; cd a*; mkdir -p out x/y; echo hunter2 | tee out/o x/y/z.log")
      yield* repo.undo()
      expect(yield* changed(repo)).toEqual([])
      yield* repo.checkout("built")
      yield* sh(box, "cd a*; touch x/new new.log")
      expect(yield* changed(repo)).toEqual(["a [b]/new.log", "a [b]/x/new"])
      expect(yield* wasSnapshotted(box, "hunter2")).toBe(false)
    })

    row("keeps a secret from a read that snapshots in the middle of a write", function* () {
      const reading = intercepting((command, run, box) =>
        Effect.tap(run(command), () => (command.args.includes("restore") ? box.jj("status") : Effect.void)),
      )
      const { box, repo } = yield* cloned(layout, ":", reading)
      yield* sh(box, "echo .env >.gitignore; echo hunter2 >.env")
      expect(yield* repo.restore({ paths: [".gitignore"] })).toMatchObject({ removed: [".gitignore"] })
      expect(yield* wasSnapshotted(box, "hunter2")).toBe(false)
    })

    row("refuses to bring a rule that has jj track an ignored file", function* () {
      const world = yield* cloned(layout, `${ignoring}; ${branch("x", "echo '!.env' >>.gitignore")}`)
      yield* world.box.write(".env", "hunter2\n")
      yield* refused(world, world.repo.merge("origin/x"))
      expect(yield* wasSnapshotted(world.box, "hunter2")).toBe(false)
    })

    for (const [kind, path, make] of [
      ["an ignored file", ".env", "echo hunter2 >.env"],
      ["an ignored clone", "vendor", "git init -q vendor; echo hunter2 >vendor/work"],
      ["a large file", "data", `${LARGE} >data`],
    ]) {
      row(`spares ${kind} that a drop or an undo would replace`, function* () {
        const world = yield* cloned(layout, `${ignoring}; ln -s f ${path}; git add -f ${path}; git commit -qm link`)
        const { box, repo } = world
        yield* commit(world, "remove", { [path]: null, f: "other\n" })
        yield* sh(box, make)
        yield* refused(world, repo.drop("HEAD"))
        yield* sh(box, `mv ${path} ../away`)
        yield* repo.drop("HEAD")
        yield* repo.undo()
        yield* sh(box, `mv ../away ${path}`)
        yield* refused(world, repo.redo)
        yield* sh(box, `mv ${path} ../away`)
        yield* repo.redo
        expect(yield* sh(box, `readlink ${path}`)).toMatch(/^f\s*$/)
        expect([yield* changed(repo), yield* wasSnapshotted(box, "hunter2")]).toEqual([[], false])
      })
    }

    row(matrix("refuses a `!` rule in a directory that had no tracked file"), function* () {
      const world = yield* cloned(layout, `${ignoring}; ${branch("x", "mkdir d; echo '!.env' >d/.gitignore")}`)
      yield* sh(world.box, "mkdir d; echo hunter2 >d/.env")
      yield* refused(world, world.repo.merge("origin/x"))
      expect(yield* wasSnapshotted(world.box, "hunter2")).toBe(false)
    })

    row("refuses an undo that would put a file in the place of a later one's directory", function* () {
      const world = yield* cloned(layout, branch("x", "rm f; mkdir f; echo z >f/z"))
      const { box, repo } = world
      yield* Effect.zipRight(repo.merge("origin/x"), box.write("f/mine", "mine\n"))
      yield* refused(world, repo.undo())
      yield* sh(box, "mv f/mine .")
      const before = yield* disk(box)
      yield* repo.undo()
      expect(yield* box.read("f")).toBe(lines())
      expect(yield* Effect.zipRight(repo.redo, disk(box))).toBe(before)
    })

    row(matrix("undoes beside a clone that has replaced a file since"), function* () {
      const { box, repo } = yield* cloned(layout)
      yield* Effect.zipRight(repo.createBranch("topic"), sh(box, "rm f; git init -q f; echo work >f/work"))
      const before = yield* disk(box)
      yield* repo.undo()
      expect([yield* disk(box), yield* repo.listBranches()]).toMatchObject([before, [{ name: "main" }]])
    })

    row("writes no file into a nested clone", function* () {
      const world = yield* cloned(layout, branch("x", "mkdir -p lib/deep; echo 1 >lib/deep/a"))
      yield* sh(world.box, "git init -q lib; echo work >lib/work")
      yield* refused(world, world.repo.merge("origin/x"))
    })

    row(matrix("refuses to bring a file back under one that has replaced its directory"), function* () {
      const edit = (name) => branch(name, `echo ${name} >d/a`)
      const world = yield* cloned(
        layout,
        `mkdir d; echo 1 >d/a; git add d; git commit -qm d; ${edit("x")}; ${edit("y")}`,
      )
      const { box, repo } = world
      yield* sh(box, "rm -r d; echo mine >d")
      yield* refused(world, repo.restore({ paths: ["d/a"] }))
      yield* Effect.all([repo.restore({ paths: ["d"] }), repo.checkout("y"), repo.merge("origin/x")])
      yield* sh(box, "rm -r d; echo mine >d")
      yield* refused(world, repo.abortInProgress)
      yield* refused(world, repo.resolveConflict("d/a", "theirs"))
    })

    row(matrix("rolls back although a command of the rollback fails"), function* () {
      const faults = [new ProcessExit({ command: "jj", exitCode: 1, stdout: "", stderr: "injected" })]
      const flaky = intercepting((command, run) =>
        Effect.suspend(() => (command.args.join(" ").includes("operation restore") && faults.pop()) || run(command)),
      )
      const world = yield* cloned(layout, ignoring, flaky)
      yield* sh(world.box, "rm f; mkdir f; echo hunter2 >f/.env")
      yield* refused(world, world.repo.stash())
      expect(faults).toEqual([])
    })

    row(matrix("brings back what was first recorded in the middle of a group"), function* () {
      const { box, repo } = yield* cloned(layout)
      yield* sh(box, `${LARGE} >new`)
      const before = yield* disk(box)
      const writes = Effect.zipRight(repo.createBranch("topic"), repo.restore({ paths: ["new"] }))
      yield* repo.exclusive(writes, { description: "both" })
      yield* repo.undo()
      expect([yield* disk(box), yield* repo.listBranches()]).toMatchObject([before, [{ name: "main" }]])
      expect(yield* Effect.zipRight(repo.redo, disk(box))).not.toContain("./new")
    })

    row(matrix("keeps a file private that returns after a link has had its place"), function* () {
      const { box, repo } = yield* cloned(layout, branch("x", "ln -s f key"))
      yield* sh(box, "echo key >key; chmod 600 key")
      const before = yield* disk(box)
      yield* Effect.zipRight(repo.restore({ paths: ["key"], from: "origin/x" }), repo.undo())
      expect(yield* disk(box)).toBe(before)
    })

    row("spares a directory with an ignored file that has replaced a tracked file", function* () {
      const world = yield* cloned(layout, ignoring)
      yield* sh(world.box, "rm f; mkdir -m 700 f; echo hunter2 >f/.env; echo a >f/a")
      yield* refused(world, world.repo.stash())
      yield* refused(world, world.repo.restore({ paths: ["f"] }))
      expect(yield* wasSnapshotted(world.box, "hunter2")).toBe(false)
    })

    row("spares an edited submodule that was a file", function* () {
      const link =
        "git rm -q sub; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; git commit -qm sub"
      const world = yield* cloned(layout, `echo file >sub; git add sub; git commit -qm file; ${link}`)
      yield* sh(world.box, "git init -q sub; echo work >sub/work")
      yield* refused(world, world.repo.restore({ paths: ["sub"], from: "HEAD~1" }))
      yield* refused(world, world.repo.revert("HEAD"))
    })

    row("spares an ignored file that a continue or an abort would replace", function* () {
      const world = yield* cloned(layout, `${ignoring}; ${rival}`)
      const { box, repo } = world
      yield* commit(world, "mine", { f: lines({ 1: "mine" }) })
      yield* sh(box, "echo theirs >.env; : >.gitignore")
      yield* repo.commit({ paths: ["."], message: "env" })
      expect(yield* repo.rebase("origin/x")).toMatchObject({ outcome: "conflicts" })
      yield* box.write(".env", "hunter2\n")
      yield* refused(world, repo.abortInProgress)
      yield* repo.resolveConflict("f", "theirs")
      yield* refused(world, repo.continueInProgress)
      yield* box.run("rm", ".env")
      expect(yield* repo.continueInProgress).toMatchObject({ outcome: "completed" })
      expect([yield* box.read(".env"), yield* changed(repo)]).toEqual(["theirs\n", []])
    })

    row("leaves an untracked secret on the disk through undo and redo", function* () {
      const { box, repo } = yield* cloned(layout, "echo secret >.env; git add .; git commit -qm env")
      yield* box.write(".gitignore", ".env\n")
      yield* repo.commit({ paths: [".gitignore"], untrack: [".env"], message: "untrack" })
      const before = yield* disk(box)
      for (const step of [repo.undo(), repo.redo]) expect(yield* Effect.zipRight(step, disk(box))).toBe(before)
      expect([yield* repo.listFiles(), yield* changed(repo)]).toEqual([[".gitignore", "f"], []])
    })

    row("puts back what a killed write had moved aside", function* () {
      const { box, repo } = yield* cloned(layout, ignoring)
      yield* sh(box, "cd .jj/vcs-toolkit; mkdir -p aside-1/vendor; echo work >aside-1/vendor/w")
      yield* repo.createBranch("next")
      expect(yield* box.read("vendor/w")).toBe("work\n")
    })

    row("keeps private files and directories private", function* () {
      const { box, repo } = yield* cloned(layout, rival)
      yield* sh(box, "mkdir -m 700 keys; echo key >keys/id; chmod 600 keys/id f")
      const before = yield* disk(box)
      for (const [there, back] of [
        [repo.restore({ paths: ["keys"] }), repo.undo()],
        [repo.stash(), repo.unstash()],
        [repo.checkout("x"), repo.checkout("main")],
      ]) {
        yield* there
        expect(yield* disk(box)).toContain("./f f 600")
        expect(yield* Effect.zipRight(back, disk(box))).toBe(before)
      }
      yield* box.run("chmod", "644", "f")
      yield* repo.checkout("x")
      expect(yield* disk(box)).toContain("./f f 644")
    })

    for (const [how, trap] of [
      ["fails", "trap '' XFSZ"],
      ["is killed", "ulimit -c 0"],
    ]) {
      row(`changes nothing when jj ${how} for lack of room during a checkout`, function* () {
        const limited = intercepting((command, run) =>
          command.args.includes("rebase")
            ? run({
                ...command,
                program: "sh",
                args: ["-c", `${trap}; ulimit -f 200; exec jj "$@"`, "sh", ...command.args],
              })
            : run(command),
        )
        const world = yield* cloned(layout, branch("x", "echo x >f; head -c 500000 /dev/zero >m; echo z >z"), limited)
        yield* world.box.write("mine", "mine\n")
        yield* refused(world, world.repo.checkout("x"), "DiskFull")
      })
    }

    row("takes back a resolution, with the edits that it replaced", function* () {
      const world = yield* cloned(layout, rival)
      const { box, repo } = world
      yield* commit(world, "mine", { f: lines({ 1: "mine" }) })
      yield* repo.merge("origin/x")
      yield* box.write("f", "by hand\n")
      yield* repo.resolveConflict("f", "ours")
      expect(yield* box.read("f")).toBe(lines({ 1: "mine" }))
      yield* repo.undo()
      expect([yield* box.read("f"), yield* repo.conflicts]).toMatchObject(["by hand\n", [{ path: "f" }]])
    })

    row("finds the markers in a file that was saved as UTF-16", function* () {
      const world = yield* cloned(layout, rival)
      const { box, repo } = world
      yield* commit(world, "mine", { f: lines({ 1: "mine" }) })
      yield* repo.merge("origin/x")
      yield* box.write("f", Buffer.from(`\ufeff${yield* box.read("f")}`, "utf16le"))
      yield* refused(world, repo.resolveConflict("f", "file"), "Conflicted")
    })

    row("resolves a conflict between UTF-16 files only by a whole side", function* () {
      const utf16 = (text) => `printf '${text}\\n' | iconv -t UTF-16 >u`
      const script = `${utf16("base")}; git add u; git commit -qm u; ${branch("x", utf16("x"))}; ${branch("y", utf16("y"))}`
      const world = yield* cloned(layout, script)
      const { box, repo } = world
      yield* Effect.zipRight(repo.checkout("y"), repo.merge("origin/x"))
      yield* refused(world, repo.resolveConflict("u", "file"), "Conflicted")
      yield* repo.resolveConflict("u", "theirs")
      expect(readFileSync(join(box.dir, "u"), "utf16le")).toBe("\ufeffx\n")
    })

    row("refuses in a dry run of absorb what the real run refuses", function* () {
      const world = yield* cloned(layout)
      const { box, repo } = world
      yield* commit(world, "mine", { g: "1\n" })
      yield* sh(box, "jj workspace add ../other; echo 2 >g")
      for (const dryRun of [true, false]) yield* refused(world, repo.absorb({ dryRun }), "InUse")
    })

    row(matrix("leaves in a dry run of absorb, and in the real one, a hunk that would conflict"), function* () {
      const world = yield* cloned(layout)
      const { box, repo } = world
      yield* commit(world, "add", { old: lines(), g: lines() })
      yield* commit(world, "rename", { old: null, new: lines(), g: lines({ 9: "nine" }) })
      yield* sh(box, "sed -i s/^2$/two/ new g")
      for (const dryRun of [true, false]) {
        expect(yield* repo.absorb({ dryRun })).toMatchObject({
          absorbed: [{ path: "g", subject: "add" }],
          left: [{ path: "new", reason: expect.stringContaining("cannot merge") }],
        })
      }
      expect(yield* changed(repo)).toEqual(["new"])
    })

    for (const [name, call, work] of [
      ["jj", (repo) => repo.fetch(), "echo g >g; jj commit -m theirs; jj bookmark create theirs -r @-"],
      ["git", (repo) => repo.fetch(), 'git --git-dir "$(jj git root)" branch theirs origin/main'],
      [
        "git, for a ref",
        (repo) => repo.fetchRef({ ref: "refs/heads/main", branch: "pr" }),
        'git --git-dir "$(jj git root)" branch theirs origin/main',
      ],
    ] as const) {
      row(`undoes nothing that another program did during a fetch: ${name}`, function* () {
        const meanwhile = intercepting((command, run, box) =>
          command.args.includes("fetch") ? Effect.zipRight(Effect.orDie(sh(box, work)), run(command)) : run(command),
        )
        const { box, peer, repo } = yield* cloned(layout, ":", meanwhile)
        yield* sh(peer, "git commit -qm more --allow-empty; git push -q origin main")
        yield* call(repo)
        yield* Effect.ignore(repo.undo())
        yield* sh(box, "jj git export; jj git import")
        expect((yield* repo.listBranches()).map(({ name }) => name)).toContain("theirs")
      })
    }
  })
}

describe("jj's failures", () => {
  for (const [stderr, why] of [
    ["2: No space left on device (os error 28)", "DiskFull"],
    ["2: Disk quota exceeded (os error 122)", "DiskFull"],
    ["Could not acquire lock\n2: Permission denied (os error 13)", "PermissionDenied"],
    ["2: Read-only file system (os error 30)", "PermissionDenied"],
    ["git@host: Permission denied (publickey).", "Unauthenticated"],
  ]) {
    real(`${JSON.stringify(stderr)} is ${why}`, function* () {
      const error = new ProcessExit({ command: "jj new", exitCode: 255, stdout: "", stderr })
      expect(yield* reason(Effect.fail(translate(error)))).toBe(why)
    })
  }
})

describe.skipIf(!hasTools)("a directory that a symlink has replaced", () => {
  real("is restored without touching what the link leads to, and undo brings the link back", function* () {
    const { box, repo } = yield* cloned("colocated jj", "mkdir d; echo ours >d/f; git add d; git commit -qm d")
    yield* sh(box, "mkdir ../out; echo theirs >../out/f; rm -r d; ln -s ../out d")
    yield* repo.restore({ paths: ["."] })
    expect(yield* sh(box, "echo $(cat d/f ../out/f)")).toMatch(/^ours theirs\s*$/)
    yield* repo.undo()
    expect(yield* sh(box, "echo $(readlink d; cat ../out/f)")).toMatch(/^\.\.\/out theirs\s*$/)
  })
})
