// The ways in which a write has lost work, each with the same input on related writes.
import { existsSync, statSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Either, Fiber } from "effect"
import * as Feedback from "../../../../src/process/Feedback.js"
import * as Runner from "../../../../src/process/Runner.js"
import * as Repo from "../../../../src/repo/Repo.js"
import { eventually } from "../../../support/layouts.js"
import { changesNothing, holdings, losesNothing } from "../../../support/lossless.js"
import { sampled } from "../../../support/matrix.js"
import { base, sh } from "../../../support/situations.js"
import { template } from "../../../support/template.js"
import { gits, hasTools, toolsDir } from "../../../support/tools.js"
import { exists, hook, onEachGit } from "../../../support/writes.js"

const SAVE = `save() { git add -A; git commit -qm "$1"; }; ignore() { echo "$1" >>.git/info/exclude; }; mkdir -p .git/info`
const script = (...parts) => [SAVE, ...parts].join("\n")

// `main` makes a change and reverts it. `side` and the stash make it again, and the current branch `topic` does not.
const offering = template((PATH, start, change, ours) =>
  Effect.tap(base({ env: { PATH } }), (box) =>
    sh(
      box,
      script(
        `echo kept >kept; ${start}; save start; ${change}; save change; git revert --no-edit HEAD
        git switch -qc side; git revert --no-edit HEAD; git switch -qc topic main
        git cherry-pick -n side; git stash -q; echo t >t; ${ours}; save topic`,
      ),
    ),
  ),
)

/** Every write that brings that change to the disk. */
const arrivals = {
  merge: (repo) => repo.merge("side"),
  rebase: (repo) => repo.rebase("side"),
  "cherry-pick": (repo) => repo.cherryPick(["side"]),
  revert: (repo) => repo.revert("main"),
  drop: (repo) => repo.drop("main"),
  restack: (repo) => repo.restack({ onto: "side" }),
  checkout: (repo) => repo.checkout("side"),
  "new branch": (repo) => repo.createBranch("new", { rev: "side", checkout: true }),
  "move branch": (repo) => repo.moveBranch("topic", "side"),
  restore: (repo, path) => repo.restore({ paths: [path], from: "side" }),
  unstash: (repo) => repo.unstash(),
}

const EDIT_F = "sed -i s/^1$/side/ f"
const nested = (path) => `git init -q ${path}; (cd ${path}; echo mine >own; git add own; git commit -qm own)`
const mode = (box, path) => (statSync(join(box.dir, path)).mode & 0o777).toString(8)

onEachGit("losing nothing", (given, minor) => {
  /** A test of each write. The one named `first` runs on every git, and the others on the newest, sampled. */
  const withEach = (writes, first, name, setup, check) => {
    for (const [verb, write] of Object.entries(writes)) {
      if (verb !== first && minor !== gits.at(-1).minor) continue
      given(sampled(`${name}: ${verb}`, verb !== first), setup, (repo, box) => check(repo, box, write))
    }
  }

  /** `change` arrives at `path`, in a working copy that `local` has made awkward. */
  const arriving = (first, name, { start = ":", change = EDIT_F, ours = ":", local = ":", path = "f" }, check) =>
    withEach(
      arrivals,
      first,
      name,
      ({ env }) => Effect.tap(offering(env.PATH, start, change, ours), (box) => sh(box, script(local))),
      function* (repo, box, arrival) {
        const write = arrival(repo, path)
        yield* check ? Effect.gen(() => check(repo, box, write)) : losesNothing(repo, box, write)
      },
    )

  // So a refusal below is for the obstacle, and not for a mistake in this file.
  arriving("merge", "with nothing in the way, the change arrives", {}, function* (_, box, write) {
    yield* write
    expect(yield* box.read("f")).toMatch(/^side\n/)
  })

  describe("a refused or failed write changes nothing", () => {
    for (const flag of ["assume-unchanged", "skip-worktree"]) {
      arriving("merge", `an edit under ${flag}, and one in the way`, {
        local: `git update-index --${flag} kept; echo hidden >>kept; sed -i s/^1$/mine/ f`,
      })
    }

    if (hasTools) {
      const lfs = join(toolsDir, "programs/bin/git-lfs")
      const missing = {
        start: `git config filter.lfs.process '"${lfs}" filter-process'; git config filter.lfs.required true
          git config core.hooksPath /dev/null; mkdir d; echo 'big filter=lfs' >.gitattributes; echo 1 | tee d/a d/big d/gone`,
        change: "echo 2 | tee d/a d/big d/z; rm d/gone",
        local: "rm -r .git/lfs/objects",
        path: "d",
      }
      arriving("drop", "a missing LFS object", missing, function* (_, box, write) {
        expect((yield* changesNothing(box, write)).message).toMatch(/lfs|filter/i)
      })
    }

    given(
      "a merge whose hook edits a merged file and refuses keeps only that edit, after an undo by id",
      script(
        `git switch -qc side; ${EDIT_F}; save side; git switch -q main; echo m >m; save main`,
        hook("pre-merge-commit", "echo hook >>f; exit 1"),
      ),
      function* (repo, box) {
        const { notices } = yield* Feedback.collectNotices(Effect.flip(repo.merge("side")))
        expect(yield* box.git("diff", "--cached")).toBe("")
        yield* repo.undo(/undo (\w+) takes them back/.exec(notices.join())[1])
        expect(yield* box.read("f")).toBe(`${yield* box.git("show", "HEAD:f")}\nhook\n`)
      },
    )

    arriving("rebase", "a file in place of a directory", {
      start: "mkdir d; echo x >d/x",
      local: "rm -r d; echo mine >d; echo edited >>kept",
    })
  })

  describe("what is on disk is saved or spared", () => {
    for (const [kind, change] of Object.entries({ symlink: "ln -s kept lib", file: "echo theirs >lib" })) {
      arriving("merge", `an ignored clone where a ${kind} arrives`, {
        change,
        local: `ignore lib; ${nested("lib")}`,
        path: "lib",
      })
    }

    const submodule = {
      start: "mkdir lib; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib",
      change: "git rm -q --cached lib; rmdir lib; echo file >lib",
      local:
        "git clone -q . ../lib; rmdir lib; mv ../lib lib; git -C lib checkout -q $(git rev-parse :lib); echo mine | tee lib/f lib/new",
      path: "lib",
    }
    arriving("restore", "an edited submodule where a file arrives", submodule, function* (repo, box, write) {
      yield* losesNothing(repo, box, write)
      expect([yield* box.read("lib/f"), exists(box, "lib/.git/HEAD")]).toEqual(["mine\n", true])
    })

    arriving("merge", "an ignored file where a renamed directory takes a new one", {
      start: "mkdir old; seq 20 >old/a; seq 30 60 >old/b",
      change: "echo theirs >old/x",
      ours: "git mv old new",
      local: "ignore new/x; echo mine >new/x",
      path: "old",
    })

    arriving("merge", "an ignored file at the name that git gives a file beside a directory", {
      change: "mkdir k; echo theirs >k/k",
      ours: "echo ours >k",
      local: "ignore '*~*'; echo mine | tee k~HEAD 'k~Updated upstream' k~side",
      path: "k",
    })

    for (const index of ["--sparse-index", "--no-sparse-index"]) {
      const SPARSE = `mkdir in out; echo 1 | tee in/a out/z; save start; git branch side; echo 2 >out/z; save second
        git switch -q side; echo s >s; save side; git switch -q main; git sparse-checkout set ${index} in`
      withEach(
        {
          "stash and back": (repo) => Effect.zipRight(repo.stash(), repo.unstash()),
          rebase: (repo) => repo.rebase("side"),
        },
        "stash and back",
        `edits outside a sparse checkout stay, with ${index}`,
        script(SPARSE, "mkdir out new; echo mine | tee out/z new/n"),
        function* (repo, box, write) {
          yield* write(repo)
          expect([yield* box.read("out/z"), yield* box.read("new/n")]).toEqual(["mine\n", "mine\n"])
        },
      )
      given(
        `a change outside a sparse checkout leaves a sound index, with ${index}`,
        script(SPARSE),
        function* (repo, box) {
          for (const write of [repo.drop("HEAD"), repo.undo()]) {
            yield* write
            expect(yield* box.git("write-tree")).toBe(yield* box.git("rev-parse", "HEAD^{tree}"))
            expect([yield* box.git("status", "--porcelain"), exists(box, "out")]).toEqual(["", false])
          }
        },
      )
    }

    const STOPPING = `git switch -qc side; echo side >f; save one; echo theirs >later; save two
      git switch -q main; echo main >f; save main`
    for (const [verb, stop] of Object.entries({
      rebase: "git rebase main side",
      "cherry-pick": "git cherry-pick side~1 side",
    })) {
      given(
        `continuing a ${verb} whose next commit adds a file that is here and ignored`,
        script(STOPPING, `! ${stop}; echo both >f; git add f; ignore later; echo mine >later`),
        function* (repo, box) {
          yield* losesNothing(repo, box, Feedback.collectNotices(repo.continueInProgress), function* ({ notices }) {
            // Undo is no help to someone who is not told.
            if ((yield* box.read("later")) !== "mine\n") expect(notices.join()).toContain("later")
          })
        },
      )
    }

    given(
      "an abort removes an arrived file whose time alone has changed",
      script(STOPPING, "! git merge side; touch -d 2020-01-01 later"),
      function* (repo, box) {
        yield* repo.abortInProgress
        expect(yield* box.git("status", "--porcelain")).toBe("")
      },
    )

    const RECURSING = `git init -q sub; (cd sub; echo 1 >a; save one); git submodule -q add ./sub; save sub
      git switch -qc side; (cd sub; echo theirs >b; save two); save moved
      git -C sub checkout -q HEAD~1; git switch -qc topic main; git config submodule.recurse true`
    const switches = { checkout: arrivals.checkout, "move branch": arrivals["move branch"] }
    withEach(switches, "move branch", "a submodule follows", script(RECURSING), function* (repo, box, write) {
      yield* write(repo)
      expect(yield* box.read("sub/b")).toBe("theirs\n")
    })
    withEach(
      switches,
      "checkout",
      "an ignored file in a submodule that would follow",
      script(RECURSING, "(cd sub; mkdir -p .git/info; ignore b; echo mine >b)"),
      function* (repo, box, write) {
        expect(yield* changesNothing(box, write(repo))).toMatchObject({ reason: "Dirty" })
      },
    )

    given(
      "aborting a rebase whose branch has a file that is here and ignored",
      script(STOPPING, "! git rebase main side; ignore later; echo mine >later"),
      function* (repo, box) {
        yield* losesNothing(repo, box, repo.abortInProgress)
      },
    )

    withEach(
      {
        stash: (repo) => repo.stash(),
        "stash of that path": (repo) => repo.stash({ paths: ["f"] }),
        restore: (repo) => repo.restore({ paths: ["f"] }),
        rebase: (repo) => repo.rebase("side"),
        merge: (repo) => repo.merge("side"),
      },
      "stash",
      "a directory with an ignored file in place of a tracked file",
      script(
        "git switch -qc side; echo s >s; save side; git switch -q main; echo m >m; save main",
        "ignore .env; rm f; mkdir f; echo secret >f/.env",
      ),
      function* (repo, box, write) {
        yield* losesNothing(repo, box, write(repo))
      },
    )

    const untracked = { start: "echo secret >.env", local: "git rm -q --cached .env; ignore .env" }
    arriving(
      "rebase",
      "a file that left the index and is ignored stays on disk",
      untracked,
      function* (repo, box, write) {
        yield* losesNothing(repo, box, write, function* () {
          expect(yield* box.read(".env")).toBe("secret\n")
        })
      },
    )
  })

  describe("another program's work is never ours", () => {
    const WAIT = "touch ~/reached; while [ -d ~ ] && [ ! -e ~/go ]; do sleep 0.02; done"
    const REMOTE = `git switch -qc side; echo s >s; save side; git switch -q main; git clone -q --bare . ../origin.git
      git remote add origin ../origin.git; git branch earlier; echo m >m; save main
      git config remote.origin.uploadpack '${WAIT}; git upload-pack'
      git config remote.origin.receivepack '${WAIT}; git receive-pack'`

    for (const [name, slowHook, write] of [
      ["a fetch", null, (repo) => repo.fetch()],
      ["a fetch of a ref", null, (repo) => repo.fetchRef({ remote: "origin", ref: "refs/heads/side", branch: "got" })],
      ["a push", null, (repo) => repo.push({ branch: "earlier" })],
      ["a merge's hook", "post-merge", (repo) => repo.merge("side")],
      ["a checkout's hook", "post-checkout", (repo) => repo.checkout("side")],
      ["a new branch's hook", "post-checkout", (repo) => repo.createBranch("new", { rev: "side", checkout: true })],
    ]) {
      given(
        `a plain commit during ${name} survives our undo`,
        script(REMOTE, slowHook ? hook(slowHook, WAIT) : ""),
        function* (repo, box) {
          const writing = yield* Effect.fork(write(repo))
          yield* eventually(() => existsSync(join(box.home, "reached")))
          yield* sh(box, "echo theirs >foreign; git add foreign; git commit -qm foreign")
          const [branch, commit] = [yield* box.git("branch", "--show-current"), yield* box.git("rev-parse", "HEAD")]
          yield* sh(box, "touch ~/go")
          yield* Fiber.join(writing)
          const undone = yield* Effect.either(repo.undo())
          if (Either.isLeft(undone)) expect(undone.left._tag).toBe("RepoError")
          expect(yield* box.git("rev-parse", branch)).toBe(commit)
          yield* box.git("switch", branch)
          expect([yield* box.read("foreign"), yield* box.git("status", "--porcelain")]).toEqual(["theirs\n", ""])
        },
      )
    }

    const during = function* (box, write, theirs) {
      const writing = yield* Effect.fork(write)
      yield* eventually(() => existsSync(join(box.home, "reached")))
      yield* sh(box, `${theirs}; touch ~/go`)
      yield* Fiber.join(writing)
    }
    given(
      "a stash during a merge stays made",
      script(REMOTE, hook("post-merge", WAIT), "echo mine >f"),
      function* (repo, box) {
        yield* during(box, repo.merge("side"), "git stash -q")
        yield* repo.undo()
        expect([yield* box.git("status", "--porcelain"), yield* box.git("show", "stash:f")]).toEqual(["", "mine"])
      },
    )
    given(
      "a note that is added during a rebase stays",
      script(REMOTE, hook("post-rewrite", WAIT)),
      function* (repo, box) {
        yield* during(box, repo.rebase("side"), "git notes --ref ci add -m passed side")
        yield* repo.undo()
        expect(yield* box.git("notes", "--ref", "ci", "show", "side")).toBe("passed")
      },
    )

    for (const [what, command, theirs, write] of [
      ["branch", "branch", "git branch new HEAD~1", (repo) => repo.createBranch("new")],
      ["tag", "tag", "git tag new HEAD~1", (repo) => repo.createTag("new")],
      ["merge", "merge", "! git merge side", (repo) => repo.merge("side")],
    ]) {
      given(
        `a ${what} that plain git makes just before ours stays`,
        script("git switch -qc side; echo side >f; save side; git switch -q main; echo main >f; save main"),
        function* (_, box) {
          const runner = yield* Effect.provide(Runner.Runner, box.layer)
          let made = null
          const run = (invocation) =>
            Effect.gen(function* () {
              if (invocation.args.includes(command)) made ??= yield* Effect.zipRight(sh(box, theirs), holdings(box))
              return yield* runner.run(invocation)
            })
          const repo = yield* Effect.provideService(Repo.make(box.dir), Runner.Runner, { ...runner, run })
          yield* Effect.either(write(repo))
          expect(yield* holdings(box)).toEqual(made)
          expect(yield* Effect.flip(repo.undo())).toMatchObject({ reason: "NotFound" })
        },
      )
    }

    withEach(
      {
        restack: (repo) => repo.restack(),
        amend: (repo) => repo.amend({ message: "other" }),
        drop: (repo) => repo.drop("HEAD"),
        "move branch": (repo) => repo.moveBranch("top", "main"),
        "delete branch": (repo) => repo.deleteBranch("top", { force: true }),
        "rename branch": (repo) => repo.renameBranch("top", "other"),
      },
      "restack",
      "a branch that another worktree is rebasing stays",
      script(`git switch -qc low; echo l >l; save low; git switch -qc top; echo t >t; save top
        git switch -q main; echo m >m; save main; git switch -q low
        git worktree add -q ../w top; ! git -C ../w rebase --exec false HEAD~1`),
      function* (repo, box, write) {
        const top = yield* box.git("rev-parse", "top")
        yield* losesNothing(repo, box, write(repo), function* () {
          expect(yield* box.git("rev-parse", "top")).toBe(top)
        })
        expect(yield* sh(box, "cd ../w; git rebase --continue >&2; git branch --show-current")).toBe("top")
      },
    )
  })

  describe("an ignored file stays ignored, and a private one private", () => {
    given(
      "a rule that is not committed yet, through a stash and back",
      "echo .env >.gitignore; echo secret >.env",
      function* (repo, box) {
        yield* Effect.all([repo.stash(), repo.unstash(), repo.commit({ paths: ["."], message: "all" })])
        expect([yield* box.git("ls-files"), yield* box.read(".env")]).toEqual([".gitignore\nf", "secret\n"])
      },
    )

    const CLOSED = "mkdir -m 700 keys; echo secret >keys/id; chmod 600 keys/id"
    const stopped = (end) => (repo) => Effect.all([repo.rebase("side"), ...end(repo)])
    withEach(
      {
        "an aborted rebase": stopped((repo) => [repo.abortInProgress]),
        "a continued rebase": stopped((repo) => [repo.resolveConflict("f", "theirs"), repo.continueInProgress]),
        "another branch": (repo) => Effect.all([repo.checkout("side"), repo.checkout("main")]),
      },
      "an aborted rebase",
      "a private file returns private",
      script(
        `git switch -qc side; echo side >f; save side; git switch -q main; echo main >f; save main; ${CLOSED}; save keys`,
      ),
      function* (repo, box, write) {
        yield* write(repo)
        expect([mode(box, "keys"), mode(box, "keys/id")]).toEqual(["700", "600"])
      },
    )
    given("a private file returns private from the stash", CLOSED, function* (repo, box) {
      yield* Effect.all([repo.stash(), repo.unstash()])
      expect([mode(box, "keys"), mode(box, "keys/id")]).toEqual(["700", "600"])
    })
    arriving(
      "merge",
      "a private file that is renamed stays private",
      { change: "git mv f g", local: "chmod 600 f", path: "." },
      function* (_, box, write) {
        yield* write
        expect(mode(box, "g")).toBe("600")
      },
    )

    const keepsModes = function* (repo, box, write) {
      yield* write
      expect(exists(box, "private/key")).toBe(false)
      yield* repo.undo()
      expect([mode(box, "private"), mode(box, "private/key")]).toEqual(["700", "600"])
    }
    const [KEY, CLOSE] = ["mkdir private; echo secret >private/key", "chmod 700 private; chmod 600 private/key"]
    withEach(
      { restore: (repo) => repo.restore({ paths: ["private/key"] }), stash: (repo) => repo.stash() },
      "restore",
      "undo gives a new file's directory its mode back",
      `${KEY}; ${CLOSE}`,
      (repo, box, write) => keepsModes(repo, box, write(repo)),
    )
    arriving(
      "checkout",
      "undo gives a tracked file's directory its mode back",
      { start: KEY, change: "rm -r private", local: CLOSE, path: "private" },
      keepsModes,
    )
  })

  describe("bytes are exact", () => {
    given(
      "a rebase gives an edited file back with what its filter hides",
      script(`echo 'f filter=strip' >.gitattributes; git config filter.strip.clean 'grep -v output'; save start
        git switch -qc side; echo s >s; save side; git switch -q main; echo m >m; save main; printf 'edit\\noutput\\n' >f`),
      function* (repo, box) {
        yield* repo.rebase("side")
        expect(yield* box.read("f")).toBe("edit\noutput\n")
      },
    )

    const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le")
    const encoded = (box) =>
      Effect.gen(function* () {
        yield* box.write(".gitattributes", "u working-tree-encoding=UTF-16\n")
        for (const [text, move] of [
          ["base", "git switch -qc side"],
          ["side", "git switch -q main"],
          ["main", ":"],
        ]) {
          yield* Effect.zipRight(box.write("u", utf16(`${text}\n`)), sh(box, script(`save ${text}; ${move}`)))
        }
        return box
      })
    withEach(
      { merge: arrivals.merge, rebase: arrivals.rebase, "cherry-pick": arrivals["cherry-pick"] },
      "merge",
      "markers in a UTF-16 file are not committed",
      encoded,
      function* (repo, box, write) {
        expect((yield* write(repo)).outcome).toBe("conflicts")
        const finish = Effect.zipRight(repo.resolveConflict("u", "file"), repo.continueInProgress)
        expect(yield* Effect.flip(finish)).toMatchObject({ reason: "Conflicted" })
        yield* Effect.zipRight(box.write("u", utf16("both\n")), finish)
        expect(yield* box.git("show", "main:u")).toBe("both")
      },
    )
  })

  describe("a write does all that was asked, or says so", () => {
    for (const flag of ["skip-worktree", "assume-unchanged"]) {
      const hidden = script(`echo g >g; save g; git update-index --${flag} f; echo edited | tee f g`)
      withEach(
        {
          commit: (repo) => repo.commit({ paths: ["f", "g"], message: "both" }),
          amend: (repo) => repo.amend({ paths: ["f", "g"] }),
        },
        "commit",
        `a named file under ${flag} is recorded`,
        hidden,
        function* (repo, box, write) {
          yield* write(repo)
          expect(yield* box.git("show", "HEAD:f", "HEAD:g")).toBe("edited\nedited")
        },
      )
      withEach(
        { restore: (repo) => repo.restore({ paths: ["f", "g"] }), stash: (repo) => repo.stash({ paths: ["f", "g"] }) },
        "restore",
        `a named file under ${flag} is not passed over`,
        hidden,
        function* (repo, box, write) {
          yield* losesNothing(repo, box, write(repo), function* () {
            expect(yield* box.read("f")).toMatch(/^1\n/)
          })
        },
      )
    }

    withEach(
      {
        amend: (repo) => repo.amend({ paths: ["b"] }),
        reword: (repo) => repo.amend({ message: "other" }),
        absorb: (repo) => repo.absorb(),
        squash: (repo) => repo.squash("HEAD"),
        split: (repo) => repo.split("HEAD", { paths: ["c"], message: "lower" }),
        drop: (repo) => repo.drop("HEAD~1"),
      },
      "amend",
      "a child branch with an old committer date follows",
      script(`git switch -qc topic; echo a >a; save a; echo b | tee b c; save b; git switch -qc child; echo d >d
        git add d; GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm child; git switch -q topic; echo edited >b`),
      function* (repo, box, write) {
        const old = yield* box.git("rev-parse", "topic")
        yield* write(repo)
        const [topic, below] = (yield* box.git("rev-parse", "topic", "child~1")).split("\n")
        expect([topic === old, below]).toEqual([false, topic])
      },
    )

    given(
      "an absorb with a hunk in a merge=binary file does what its dry run said",
      script(`echo 'f merge=binary' >.gitattributes; echo g >g; save start; git switch -qc topic
        sed -i s/^1$/one/ f; echo one >g; save one; sed -i s/^9$/nine/ f; save nine; sed -i s/one/fixed/ f g`),
      function* (repo, box) {
        const placed = ({ absorbed, left }) => ({ absorbed, left })
        const before = yield* holdings(box)
        const planned = placed(yield* repo.absorb({ dryRun: true }))
        expect(yield* holdings(box)).toEqual(before)
        expect(placed(yield* repo.absorb())).toEqual(planned)
        expect(yield* box.git("show", "HEAD~1:g")).toBe("fixed")
      },
    )
  })

  describe("git decides a merge of lines", () => {
    // One letter to a line. Lined up at their unique lines these look apart, and in git's diff they overlap.
    for (const [old, ours, theirs] of [
      ["beab", "be", "bae"],
      ["dfbfcad", "dfbad", "dfbaefc"],
      ["baddc", "dfaabddc", "bddc"],
    ]) {
      const put = (letters, file = "f") => `printf '%s\\n' ${[...letters].join(" ")} >${file}`
      const sides = `${put(old, "../old")}; ${put(ours, "../ours")}; ${put(theirs, "../theirs")}`
      for (const [verb, history, write] of [
        [
          "drop",
          `${put(ours)}; save ours; ${put(old)}; save old; ${put(theirs)}; save theirs`,
          (repo) => repo.drop("HEAD~1"),
        ],
        [
          "amend",
          `${put(old)}; save old; git switch -qc child; ${put(theirs)}; save theirs; git switch -q main; ${put(ours)}`,
          (repo) => repo.amend({ paths: ["f"] }),
        ],
      ]) {
        given(
          `${verb} conflicts where ${old} became ${ours} and ${theirs}`,
          script(sides, history),
          function* (repo, box) {
            expect(yield* sh(box, "git merge-file -p ../ours ../old ../theirs || :")).toContain("<<<<<<<")
            expect(yield* changesNothing(box, write(repo))).toMatchObject({ reason: "Conflicted" })
          },
        )
      }
    }
  })
})
