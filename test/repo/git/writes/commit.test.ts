import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../../src/process/Feedback.js"
import { reason } from "../../../support/repos.js"
import { latin1, numbers, oddNames, sh, situations } from "../../../support/situations.js"
import { exists, hook, interruptIn, onEachGit, short, state } from "../../../support/writes.js"

const commit = (repo, ...paths) => repo.commit({ paths, message: "m" })
const partlyStaged = "echo 10 >>f; git add f; echo 11 >>f; echo n >new; echo i >intent; git add -N intent"

onEachGit("commit", (given, minor) => {
  for (const [name, paths, left = "", committed = paths] of [
    ["oddNames", oddNames],
    ["renameThenEdit", ["d/a -> b", "f"]],
    ["binaryRename", ["b.png"], "", ["a.png", "b.png"]],
    ["exactCommit", ["[id].ts"], "M  f\n M i.ts"],
    ["forcedColour", ["f"]],
    ["hiddenUntracked", ["d"], "", ["d/e/n"]],
    ["noCommits", ["f"]],
    ["submoduleMoved", ["lib"]],
    ["subdirectory", ["f"]],
  ]) {
    given(name, situations[name], function* (repo, box) {
      const made = yield* commit(repo, ...paths)
      expect(made).toEqual({
        id: yield* box.git("rev-parse", "HEAD"),
        changeId: null,
        branch: "main",
        paths: committed,
      })
      expect(yield* short(box)).toBe(left)
    })
  }

  for (const [name, branch] of [
    ["detached", null],
    ["shallow", "main"],
    ["linkedWorktree", "side"],
    ["sha256", "main"],
    ["tagNamedAsBranch", "main"],
    ...(minor >= 45 ? [["reftable", "main"]] : []),
  ]) {
    given(name, situations[name], function* (repo, box) {
      yield* box.write("l", latin1)
      expect(yield* commit(repo, "l")).toMatchObject({ id: yield* box.git("rev-parse", "HEAD"), branch, paths: ["l"] })
      expect(Buffer.from(yield* repo.readFile("l"))).toEqual(latin1)
      expect(yield* short(box)).toBe("")
    })
  }

  given("crlf", situations.crlf, function* (repo, box) {
    yield* commit(repo, "f")
    expect(`${yield* box.git("cat-file", "blob", "HEAD:f")}\n`).toBe(numbers(10))
  })

  for (const [name, expected] of [
    ["bare", "NoWorkingTree"],
    ["silentHook", "Rejected"],
    ["twoConflictKinds", "InProgress"],
  ]) {
    given(name, situations[name], function* (repo) {
      expect(yield* reason(commit(repo, "f"))).toBe(expected)
    })
  }

  given("indexLock", situations.indexLock, function* (repo, box) {
    expect(yield* reason(commit(repo, "f"))).toBe("Locked")
    expect(exists(box, ".git/index.lock")).toBe(true)
    expect(yield* box.git("rev-list", "--count", "HEAD")).toBe("1")
  })

  given("changes nothing when refused or interrupted", partlyStaged, function* (repo, box) {
    const before = yield* state(box)
    const all = commit(repo, "f", "new", "intent")
    yield* interruptIn(box, "pre-commit", all)
    yield* sh(box, hook("commit-msg", "echo needs a ticket; exit 3"))
    expect(yield* Effect.flip(all)).toMatchObject({ reason: "Rejected", message: expect.stringContaining("a ticket") })
    expect(yield* state(box)).toBe(before)
    expect(yield* sh(box, "ls .git")).not.toMatch(/vcs-index|\.lock/)
  })

  given("updates the index when interrupted after the commit exists", partlyStaged, function* (repo, box) {
    yield* interruptIn(box, "post-commit", commit(repo, "f", "new", "intent"))
    expect(yield* short(box)).toBe("")
    expect(yield* box.git("show", "HEAD:f")).toMatch(/11$/)
  })

  given(
    "takes what a hook staged",
    `echo 10 >>f; ${hook("pre-commit", "echo 11 >>f; git add f")}`,
    function* (repo, box) {
      yield* commit(repo, "f")
      expect(yield* short(box)).toBe("")
    },
  )

  given(
    "takes deletions, swaps of file and directory, links, staged modes and names that are not UTF-8",
    `mkdir d e; touch d/x e/x gone kept run; git add .; git commit -qm more; git config core.fileMode false
     rm -r d e f gone; mkdir f; touch d f/x "f/$(printf '\\351')"; ln -s f e
     git update-index --chmod=+x run; git rm -q --cached kept; echo kept >.git/info/exclude`,
    function* (repo, box) {
      yield* commit(repo, ".")
      expect(yield* box.git("ls-tree", "-r", "--format=%(objectmode) %(path)", "HEAD")).toBe(
        '100644 d\n120000 e\n100644 f/x\n100644 "f/\\351"\n100755 run',
      )
      expect([yield* short(box), exists(box, "kept")]).toEqual(["", true])
    },
  )

  given(
    "keeps the files that a sparse checkout hides",
    "mkdir a b; touch a/x b/x; git add .; git commit -qm ab; git sparse-checkout set --sparse-index a; echo 1 >a/x",
    function* (repo, box) {
      expect((yield* commit(repo, ".")).paths).toEqual(["a/x"])
      expect(yield* short(box)).toBe("")
    },
  )

  given(
    "takes a rename whole, and leaves a new file at the old name",
    "git mv f g; echo new >f",
    function* (repo, box) {
      expect((yield* commit(repo, "g")).paths).toEqual(["f", "g"])
      expect([yield* short(box), yield* box.read("f")]).toEqual(["?? f", "new\n"])
    },
  )

  for (const edit of [":", "echo 10 >>f"]) {
    given(`takes a removal from the index, after ${edit}`, `git rm -q --cached f; ${edit}`, function* (repo, box) {
      expect(yield* repo.status()).toMatchObject([
        { path: "f", kind: "deleted", staged: true },
        { path: "f", kind: "untracked", staged: false },
      ])
      const { value, notices } = yield* Feedback.collectNotices(commit(repo, "f"))
      expect([value.paths, notices]).toEqual([["f"], [expect.stringContaining("stayed on disk")]])
      expect([yield* box.git("ls-tree", "HEAD"), yield* short(box)]).toEqual(["", "?? f"])
    })
  }

  given("refuses paths that it would not commit", "echo .env >.gitignore; touch .env n", function* (repo, box) {
    expect(yield* reason(commit(repo, "n", ".env"))).toBe("Invalid")
    expect(yield* reason(commit(repo, "n", "*"))).toBe("UnknownPath")
    expect(yield* reason(commit(repo, "f"))).toBe("NothingToCommit")
    expect(yield* reason(commit(repo))).toBe("ArgumentRefused")
    yield* sh(box, "echo 10 >>f; git add f; seq 9 >f")
    expect(yield* reason(commit(repo, "f"))).toBe("NothingToCommit")
    yield* box.git("add", "--force", ".env")
    expect((yield* commit(repo, "n", ".env")).paths).toEqual([".env", "n"])
  })

  given(
    "keeps the message as it is, but for CRLF and a byte order mark",
    "touch n; git config commit.verbose true; git config i18n.commitEncoding latin1",
    function* (repo, box) {
      const message = "#7 café \n\n\n# ------------------------ >8 ------------------------\n-m\n"
      yield* repo.commit({ paths: ["n"], message: `\uFEFF${message.replaceAll("\n", "\r\n")}` })
      expect(`${yield* box.git("cat-file", "commit", "HEAD")}\n`.replace(/^.*?\d{4}\n\n/s, "")).toBe(message)
    },
  )

  given("takes 20,000 paths", "mkdir d; cd d; seq 20001 | xargs touch", function* (repo, box) {
    const paths = Array.from({ length: 20_000 }, (_, n) => `d/${n + 1}`)
    expect((yield* repo.commit({ paths, message: "m" })).paths).toEqual(paths.toSorted())
    expect(yield* short(box)).toBe("?? d/20001")
  })

  const inner = "git worktree add -qb w w; git init -q d/unborn; touch n"
  given("leaves out the repositories inside this one", inner, function* (repo) {
    expect(yield* reason(commit(repo, "n", "w"))).toBe("Invalid")
    expect(yield* Feedback.collectNotices(commit(repo, "."))).toMatchObject({
      value: { paths: ["n"] },
      notices: ['Other repositories were left out: "d/unborn", "w".'],
    })
  })

  given("says when a path, or every change, is in a submodule", situations.submoduleMoved, function* (repo, box) {
    const refusal = (path) => Effect.map(Effect.flip(commit(repo, path)), ({ message }) => message)
    expect(yield* refusal("lib/f")).toContain("is in a submodule")
    yield* commit(repo, "lib")
    expect(yield* refusal("lib")).toContain("Nothing has changed")
    yield* box.write("lib/f", "edited")
    for (const path of ["lib", "."]) expect(yield* refusal(path)).toContain('inside the submodule "lib"')
    expect(yield* refusal("f")).toContain("Nothing has changed")
  })

  given("says how to set a missing identity", "touch n; git config user.name ''", function* (repo) {
    expect((yield* Effect.flip(commit(repo, "n"))).message).toMatch(/^git does not know who you are; set user.name/)
  })
})
