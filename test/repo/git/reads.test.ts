import { describe, expect } from "@effect/vitest"
import { Effect, FastCheck as fc } from "effect"
import { Sandbox } from "../../../src/testing/index.js"
import { all, open, real, reason } from "../../support/repos.js"
import { base, numbers, sh } from "../../support/situations.js"
import { gits } from "../../support/tools.js"

// History with a rename, a note, a tag, an upstream and a submodule, under a working copy with every kind of change.
const busy = (env) =>
  Effect.gen(function* () {
    const box = yield* base({ env })
    yield* Sandbox.remote(box)
    yield* box.write("é.c", "a\n\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\n")
    yield* box.write("bin", Uint8Array.of(0, 1))
    yield* sh(
      box,
      `git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib
      echo '*.c diff=odd' >.gitattributes; seq 20 40 >old; seq 50 60 >moved; echo t >type; echo g >gone
      git add .; git commit -qm café; git push -qu origin main; git notes add -m note; git tag -am v v1; git tag a
      git switch -qc side; echo s >f; git commit -qam side; git switch -q main
      git mv old new; echo 10 >>f; git commit -qam two; git -C lib commit -qm up --allow-empty
      echo s >f; git stash -q; git mv moved moved2; cp f copy; echo 11 >>f; git add copy f; rm gone type; ln -s f type
      sed -i.bak 's/^[bl]$/x/' é.c; rm é.c.bak; mkdir u; echo u >u/new; touch -t 200101010000 bin new`,
    )
    return box
  })

const everything = (repo) =>
  Effect.all({
    ...{ snapshot: repo.snapshot, status: repo.status(), branches: repo.listBranches(), tags: repo.listTags() },
    ...{ remotes: repo.remotes, worktrees: repo.worktrees, files: repo.listFiles(), conflicts: repo.conflicts },
    diff: all(repo.diff()),
    range: all(repo.diff({ from: "a", to: "main" })),
    log: all(repo.log()),
    fileLog: all(repo.log({ paths: ["new"], follow: false })),
    followed: all(repo.log({ paths: ["new"], follow: true, files: true })),
    filtered: all(repo.log({ content: "1", author: "sandbox", message: "o", files: true })),
    lineLog: all(repo.log({ paths: ["f"], startLine: 9 })),
    found: all(repo.search({ pattern: "x", context: 1 })),
    annotated: Effect.all([repo.annotate("f"), repo.annotate("é.c")]),
    file: repo.readFile("é.c"),
    trial: repo.tryMerge("side"),
  })

const settings = `
[core]
  quotePath = true
  abbrev = 20
  bigFileThreshold = 1
  pager = false
[color]
  ui = always
  diff = always
  status = always
[color "blame"]
  repeatedLines = red
[column]
  ui = always
[diff]
  noprefix = true
  srcPrefix = x/
  dstPrefix = y/
  relative = true
  orderFile = absent
  submodule = diff
  suppressBlankEmpty = true
  external = false
  colorMoved = zebra
[diff "odd"]
  textconv = tac
  command = false
[blame]
  ignoreRevsFile = absent
  showEmail = true
  blankBoundary = true
  showRoot = true
  date = relative
  coloring = highlightRecent
[log]
  abbrevCommit = true
  date = relative
  decorate = full
  follow = true
  showSignature = true
  showRoot = false
  mailmap = false
[format]
  pretty = oneline
  excludeDecoration = refs/*
  diffMerges = remerge
[grep]
  patternType = fixed
  lineNumber = false
  fullName = true
[notes]
  displayRef = refs/notes/*
[i18n]
  logOutputEncoding = UTF-16
[status]
  short = true
  branch = false
  aheadBehind = false
  showStash = true
  showUntrackedFiles = no
  submoduleSummary = true
`

describe.each(gits)("reads on $name", ({ env }) => {
  real("answer the same under any presentation settings, and change nothing on disk", function* () {
    const box = yield* busy(env)
    const disk = sh(box, "find . -type f -exec cksum {} + | sort; find . -newer ../stamp")
    yield* box.write("../stamp", "")
    const before = yield* disk
    const plain = yield* everything(yield* open(box))
    expect(yield* disk).toBe(before)

    expect(plain.snapshot).toMatchObject({ upstream: "origin/main", ahead: 1, behind: 0, changeCount: 8 })
    expect(plain.branches).toMatchObject([{ name: "main", ahead: 1, behind: 0 }, { name: "side" }])
    expect(plain.status.map(({ path, kind }) => `${kind} ${path}`)).toEqual([
      ...["added copy", "modified f", "deleted gone", "modified lib", "renamed moved2", "typeChanged type"],
      ...["untracked u/new", "modified é.c"],
    ])
    expect(plain.diff.map(({ path, kind }) => [path, kind])).toEqual(
      plain.status.map(({ path, kind }) => [path, kind === "untracked" ? "added" : kind]),
    )
    expect(plain.fileLog).toHaveLength(1)
    expect(plain.trial).toEqual({ clean: false, conflicts: ["f"] })

    yield* box.write(`${box.home}/.gitconfig`, settings)
    expect(yield* everything(yield* open(box))).toEqual(plain)
  })

  real("give a commit's parts, and the same author and date in log and annotate", function* () {
    const box = yield* base({ env })
    yield* box.write("f", `0\n${numbers(9)}`)
    yield* box.write(".mailmap", "Author <new@example.com> <old@example.com>\n")
    const by = ["--author=Old <old@example.com>", "--date=2020-01-02T03:04:05-03:30", "--cleanup=verbatim"]
    yield* box.git("commit", "-a", ...by, "-m", "first\r\n\r\n  indented\n\nlast\n\n")
    const repo = yield* open(box)
    const [commit, root] = yield* all(repo.log())
    const shared = {
      id: yield* repo.resolve(":/first"),
      author: { name: "Author", email: "new@example.com" },
      date: "2020-01-02T03:04:05-03:30",
      subject: "first",
    }
    expect(commit).toEqual({
      ...shared,
      changeId: null,
      committer: { name: "Sandbox", email: "sandbox@example.com" },
      committed: expect.stringMatching(/^20\d\d-.*Z$/),
      conflicted: false,
      parents: [root.id],
      body: "  indented\n\nlast",
    })
    expect(root.date).toMatch(/:\d\d(Z|[+-](?!00:00)\d\d:\d\d)$/)
    expect(yield* repo.annotate("f", { endLine: 3 })).toEqual([
      { ...shared, startLine: 1, lines: ["0"] },
      { id: root.id, author: root.author, date: root.date, subject: "base", startLine: 2, lines: ["1", "2"] },
    ])
    expect(yield* repo.annotate("f", { startLine: 10, endLine: 99 })).toMatchObject([{ startLine: 10, lines: ["9"] }])
    expect(yield* all(repo.log({ skip: 1, limit: 2 ** 40 }))).toEqual([root])
    expect(yield* all(repo.log({ rev: "HEAD~..", limit: 5 }))).toEqual([commit])
    expect(yield* all(repo.log({ rev: "HEAD..HEAD" }))).toEqual([])
  })

  real("name the revision or path at fault", function* () {
    const box = yield* base({ env })
    yield* sh(
      box,
      "mkdir d; echo x >d/x; git add d; git commit -qm d; git branch o $(git commit-tree -m o HEAD^{tree})",
    )
    const repo = yield* open(box)
    const taking = (rev) => [
      ...[repo.resolve(rev), all(repo.log({ rev })), repo.readFile("f", { rev }), repo.annotate("f", { rev })],
      ...[repo.listFiles({ rev }), repo.diffStat({ from: rev }), all(repo.diff({ from: "main", to: rev }))],
      ...[repo.mergeBase("main", rev), repo.tryMerge(rev)],
    ]
    for (const rev of ["nope", "1".repeat(40), "@{upstream}", "HEAD:f"]) {
      for (const read of taking(rev)) {
        expect(yield* Effect.flip(read)).toMatchObject({
          reason: "UnknownRevision",
          message: expect.stringContaining(rev),
        })
      }
    }
    expect((yield* Effect.flip(all(repo.log({ rev: "main..nope" })))).message).toContain('"nope"')
    for (const read of [repo.readFile, repo.annotate, (path) => all(repo.streamFile(path))]) {
      expect(yield* reason(read("nope"))).toBe("UnknownPath")
      for (const dir of ["d", "."]) expect((yield* Effect.flip(read(dir))).message).toContain("is a directory")
    }
    expect((yield* Effect.flip(repo.annotate("f", { startLine: 20 }))).message).toContain("has only 9 lines")
    expect(yield* repo.mergeBase("main", "o")).toBeNull()
    expect(yield* reason(repo.tryMerge("o"))).toBe("Invalid")
    expect(yield* reason(repo.diffStat({ from: "o", mergeBase: true }))).toBe("Invalid")
  })

  real("compare from the merge base", function* () {
    const box = yield* base({ env })
    yield* sh(
      box,
      "git branch x; echo m >m; git add m; git commit -qm m; git switch -q x; echo 10 >>f; git commit -qam x",
    )
    const repo = yield* open(box)
    expect(yield* repo.diffStat({ from: "main", to: "x" })).toMatchObject([{ path: "f" }, { path: "m" }])
    expect(yield* repo.diffStat({ from: "main", to: "x", mergeBase: true })).toMatchObject([{ path: "f" }])
    expect(yield* repo.diffStat({ from: "main", mergeBase: true })).toMatchObject([{ path: "f" }])
    expect(yield* repo.diffStat({ to: "main", mergeBase: true })).toMatchObject([{ path: "m", kind: "added" }])
    expect(yield* repo.tryMerge("main")).toEqual({ clean: true, conflicts: [] })
  })

  real("diff untracked files as a commit would record them", function* () {
    const box = yield* base({ env })
    yield* box.write("bin", Uint8Array.of(0))
    yield* sh(
      box,
      `echo k >kept; git add kept bin; git commit -qm kept; git update-index --split-index; git rm -q --cached kept
      mv f g; chmod +x bin; echo ignored >.git/info/exclude; touch ignored; git init -q nested; ln -s /absent link`,
    )
    const before = yield* box.run("ls", "-R", ".git")
    const repo = yield* open(box)
    expect(yield* repo.diffStat()).toMatchObject([
      { path: "bin", kind: "modified", binary: true },
      { path: "g", oldPath: "f", kind: "renamed", binary: false },
      { path: "link", kind: "added", additions: 1 },
    ])
    expect(yield* repo.status({ paths: ["kept"] })).toMatchObject([
      { kind: "deleted", staged: true },
      { kind: "untracked" },
    ])
    expect(yield* box.run("ls", "-R", ".git")).toBe(before)
  })

  real("take 20,000 paths", function* () {
    const box = yield* base({ env })
    yield* sh(box, "mkdir d; echo x >d/x; git add d; git commit -qm d; echo y >>d/x; echo y >>f; touch d/u dd")
    const paths = [...Array.from({ length: 20_000 }, (_, i) => `absent/${"long".repeat(30)}/${i}`), "d"]
    const repo = yield* open(box)
    expect(yield* repo.status({ paths })).toMatchObject([{ path: "d/u" }, { path: "d/x" }])
    expect(yield* repo.diffStat({ paths })).toMatchObject([{ path: "d/u" }, { path: "d/x" }])
    expect(yield* repo.listFiles({ paths })).toEqual(["d/x"])
    expect(yield* all(repo.log({ paths }))).toMatchObject([{ subject: "d" }])
  })

  real("tell each operation in progress", function* () {
    const box = yield* base({ env })
    yield* sh(box, "git switch -qc x; for n in a b; do echo $n >f; git commit -qam $n; done; git switch -q main")
    yield* sh(box, "echo m >f; git commit -qam m")
    const repo = yield* open(box)
    for (const [operation, start, end] of [
      ["rebase", "! git rebase --apply x", "git rebase --abort"],
      ["am", "! git format-patch -1 --stdout x | git am", "git am --abort"],
      ["cherryPick", "! git cherry-pick x~ x; git commit -qam picked", "git cherry-pick --quit"],
      ["revert", "! git revert x", "git revert --abort"],
      ["bisect", "git bisect start", "git bisect reset"],
    ]) {
      yield* sh(box, start)
      expect(yield* repo.snapshot).toMatchObject({ operation, branch: "main" })
      yield* sh(box, end)
    }
    expect(yield* repo.snapshot).toMatchObject({ operation: null })
  })

  real("list peeled tags, and remotes without credentials", function* () {
    const box = yield* base({ env })
    yield* sh(box, "git tag -am a a; git tag -am b b a; git remote add o https://user:secret@127.0.0.1/r.git")
    const repo = yield* open(box)
    const id = yield* repo.resolve("b")
    expect(yield* repo.listTags()).toMatchObject(["a", "b"].map((name) => ({ name, id })))
    expect(yield* repo.remotes).toEqual([{ name: "o", url: "https://127.0.0.1/r.git" }])
  })

  real("give diffs of random edits that agree with numstat and apply back", function* () {
    const line = fc.constantFrom(
      "a\n",
      "b\r\n",
      "\n",
      "-- x\n",
      "++ y\n",
      "@@ -1 +1 @@\n",
      "diff --git a/x b/x\n",
      "\\",
      "é",
    )
    const content = fc.option(fc.array(line, { maxLength: 30 }).map((lines) => lines.join("")))
    const name = fc.array(fc.constantFrom(...' "\\\té*-a', " b/x"), { maxLength: 5 }).map((parts) => parts.join(""))
    const files = fc.sample(fc.tuple(name, content, content), { seed: 1, numRuns: 200 })
    const box = yield* base({ env })
    const put = (side) =>
      Effect.forEach(files, (file, i) =>
        file[side] === null ? Effect.void : box.write(`d/${i}${file[0]}`, file[side]),
      )
    yield* put(1)
    yield* sh(box, "git add d; git commit -qm before; rm -r d")
    yield* put(2)
    const diff = yield* all((yield* open(box)).diff())

    yield* box.git("add", "--all")
    const counted = diff.map(({ additions, deletions, path, oldPath }) =>
      [additions, deletions, oldPath === null ? `${path}\0` : `\0${oldPath}\0${path}\0`].join("\t"),
    )
    expect(counted.join("")).toBe(yield* box.git("diff", "--cached", "--numstat", "-z"))
    const tree = yield* box.git("write-tree")
    yield* box.write("../patch", diff.map(({ patch }) => patch).join(""))
    expect(yield* sh(box, "git reset -q; git apply --cached ../patch; git write-tree")).toBe(tree)
  })
})
