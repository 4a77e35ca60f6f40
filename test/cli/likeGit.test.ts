// What `vcs` takes in git's spelling, and git's settings, compared with what git itself answers.

import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { layouts, live } from "../support/layouts.js"
import { sampled } from "../support/matrix.js"
import { all, open } from "../support/repos.js"
import { base, sh } from "../support/situations.js"
import { template } from "../support/template.js"
import { json, ok, split, vcs } from "./support.js"

const story = String.raw`
  at() { export GIT_AUTHOR_DATE="$1 12:00Z" GIT_COMMITTER_DATE="$1 12:00Z"; shift; git add -A; git commit -q "$@"; }
  mkdir in out; printf 'pin\nspin\npins\na pin b\n^pin\nPIN\na+b\naab\nÉté\n' >in/words; echo 'pin far' >out/far; echo pin >top
  printf 'int one()\n{\n  return 1;\n}\n\nint two()\n{\n  a: return 2;\n}\n' >in/a.c
  at 2020-01-01 --amend --reset-author -m base; git tag v2.1.0.rc2
  sed -i 's/return 1/return 11/' in/a.c; at 2021-01-01 -m 'fix: one' -m 'See bug 12.' --author 'Ada L <al@example.com>'
  git tag -a v2.1.0 -m release; git switch -qc topic
  sed -i 's/return 2/return 22/' in/a.c; at 2021-06-01 -m 'a fix: two..three' --author 'Bob <ada@example.org>'
  git switch -q main; echo 10 >>f; at 2019-01-01 -m 'Wrong clock' --author 'Émile <e@example.com>'; git tag v2.1.0-beta
  git merge -q --no-ff --no-commit topic; at 2022-01-01 -m Merge; git tag v2.10.0
  git switch -qc aside; echo x >x; at 2022-06-01 -m 'fix aside'; git tag v2.9.0; git switch -q main
  git mv f g; echo 11 >>g; at 2023-01-01 -m Rename`

/** A clone in one layout, and git's own beside it. Both see the same global settings. */
const project = template((name) =>
  Effect.gen(function* () {
    const source = yield* base()
    yield* sh(source, story)
    const [box, oracle] = [source.at("../ours"), source.at("../theirs")]
    for (const { dir } of name === "git" ? [box, oracle] : [oracle]) {
      yield* source.git("clone", "-q", source.dir, dir)
      yield* sh(source.at(dir), "git branch -q topic origin/topic; git branch -q aside origin/aside")
    }
    if (name !== "git") {
      yield* source.jj("git", "clone", name === "jj alone" ? "--no-colocate" : "--colocate", source.dir, box.dir)
      yield* box.jj("bookmark", "track", "topic", "aside", "--remote=origin")
    }
    return { box, oracle, source }
  }),
)

const linesOf = (text) => text.split("\n").filter(Boolean)
const git = (box, line) =>
  box.git(...split(line)).pipe(
    Effect.map((stdout) => ({ code: 0, lines: linesOf(stdout) })),
    Effect.catchTag("ProcessExit", ({ exitCode }) => Effect.succeed({ code: exitCode, lines: [] })),
  )
const items = (box, line) => Effect.map(json(box, line), ({ items }) => items)
const names = (box, line) => Effect.map(items(box, line), (refs) => refs.map(({ name }) => name))
const configure = (box, ...pairs) =>
  Effect.forEach(pairs, (pair) => box.git("config", "--global", "--add", ...split(pair)))

describe.each(layouts)("on $name", ({ name, backend }) => {
  const row = (title, body) => live(sampled(title, name === "jj alone"), body)
  const comparing = Effect.map(project(name), ({ box, oracle, source }) => {
    const same = (ours, theirs) => (lines) =>
      Effect.forEach(lines, (line) =>
        Effect.gen(function* () {
          const expected = yield* git(oracle, theirs(line))
          expect(expected.code, line).toBe(0)
          expect(yield* ours(line), line).toEqual(expected.lines)
        }),
      )
    const ids = (line) => Effect.map(items(box, `log ${line}`), (commits) => commits.map(({ id }) => id))
    return {
      box,
      oracle,
      source,
      both: (script) => Effect.all([sh(box, script), sh(oracle, script)]),
      logs: same(ids, (line) => `log -s --format=%H ${line}`),
      // jj never shows a commit before its child, whatever their dates.
      ranges: (lines) =>
        Effect.forEach(lines, (line) =>
          Effect.gen(function* () {
            expect((yield* ids(line)).sort(), line).toEqual(
              linesOf(yield* oracle.git("rev-list", ...split(line))).sort(),
            )
          }),
        ),
      refs: same(
        (line) => names(box, line),
        (line) => `${line} --format=%(refname:lstrip=2)`,
      ),
      prints: same(
        (line) => Effect.map(ok(box, line), linesOf),
        (line) => `-c core.abbrev=10 ${line}`,
      ),
      greps: (lines, dir = ".") =>
        Effect.forEach(lines, (line) =>
          Effect.gen(function* () {
            const { code, stdout } = yield* vcs(box.at(dir), "grep", ...split(line))
            expect({ code, lines: linesOf(stdout) }, line).toEqual(
              yield* git(oracle.at(dir), `grep -n --full-name ${line}`),
            )
          }),
        ),
    }
  })

  row("grep takes git's expressions and gives its exit code, and search stays literal", function* () {
    const { box, greps } = yield* comparing
    yield* greps(["^pin", String.raw`-E '\<pin\>'`, "a+b", "-E a+b", "-G a+b", "-F ^pin", String.raw`-P 'pin\s'`])
    yield* greps(["-w pin", "-niw pin", "-v i in/words", "-e spin -e far", "-i ^.TÉ", "absent", "-n ^pin$ top"])
    yield* greps(["pin"], "out")
    expect(yield* ok(box, "grep -l pin")).toBe("in/words\nout/far\ntop\n")
    expect(yield* ok(box, "search ^pin")).toBe("in/words:5:^pin\n")
    expect(yield* ok(box, "search absent")).toBe("")
    expect(yield* vcs(box, "grep", "--json", "absent")).toMatchObject({ code: 1, stderr: "" })
    expect(yield* vcs(box, "grep", "-E", "(")).toMatchObject({ code: 2, stderr: expect.stringContaining("Unmatched") })
    yield* configure(box, "grep.extendedRegexp true")
    yield* greps(["a+b"])
    yield* configure(box, "grep.patternType fixed")
    yield* greps(["^pin", "-G ^pin"])
  })

  row("a search covers what a sparse checkout leaves out", function* () {
    const { box, greps, both, prints } = yield* comparing
    yield* backend === "git"
      ? sh(box, "git status; git sparse-checkout set --sparse-index in")
      : box.jj("sparse", "set", "--clear", "--add=in", "--add=top", "--add=g")
    yield* both("echo pinned >>in/words; rm top")
    expect(yield* sh(box, "ls")).toBe("g\nin")
    yield* greps(["pin", "far", "pin -- out"])
    expect(yield* ok(box, "search far")).toBe("out/far:1:pin far\n")
    yield* prints(["diff HEAD", "diff v2.1.0", "diff --name-only HEAD~", "show HEAD:out/far", "ls-files out"])
    expect(yield* items(box, "blame out/far")).toMatchObject([{ subject: "base", lines: ["pin far"] }])
    expect((yield* items(box, "diff --name-only")).map(({ path }) => path)).toEqual(["in/words", "top"])
    yield* box.write("in/new", "new\n")
    expect(yield* ok(box, "diff --name-only")).toBe("in/new\nin/words\ntop\n")
    expect((yield* items(box, "diff")).map(({ path }) => path)).toEqual(["in/new", "in/words", "top"])
  })

  row("a log's filters are git's expressions, and repeat", function* () {
    const { box, logs } = yield* comparing
    yield* logs([
      "--grep ^fix",
      "--grep FIX",
      "-i --grep ^FIX",
      "--grep 'one|Merge'",
      "-E --grep 'one|Merge'",
      "-F --grep ..",
    ])
    yield* logs([
      "--grep fix --grep Merge",
      "--grep fix --grep bug --all-match",
      "-i --author ^éMILE",
      "--committer Bob",
    ])
    yield* logs([
      "--author ada",
      "--author Ada --author Bob",
      "--author ^Ada --author Bob --grep two",
      "-G 'return [0-9]{2}'",
    ])
    yield* logs(["-S 'return 1.'", "-i -S 'RETURN 11'", "--follow --author ^Sand -- g"])
    expect(yield* items(box, "log --message FIX --author ^Bob")).toMatchObject([{ subject: "a fix: two..three" }])
    for (const line of ["log -E --grep (", "log -G (", "log -m main"])
      expect((yield* vcs(box, ...split(line))).code).toBe(2)
    yield* configure(box, "grep.patternType extended")
    yield* logs(["--grep 'one|Merge'"])
  })

  row("since looks behind a commit with a wrong date", function* () {
    const { box } = yield* comparing
    const found = yield* all((yield* open(box)).log({ since: "2020-01-01", firstParent: true }))
    expect(found.map(({ subject }) => subject)).toEqual(["Rename", "Merge", "fix: one", "base"])
  })

  row("revisions and ranges have git's names", function* () {
    const { box, oracle, ranges, prints } = yield* comparing
    const described = yield* oracle.git("describe", "main")
    yield* ranges([
      "HEAD~^!",
      "HEAD~^-",
      "HEAD~^-2",
      "HEAD~^@",
      "^topic main",
      "main aside ^v2.1.0",
      "aside...main",
      "^main",
    ])
    yield* ranges([
      "topic.. aside",
      ":/aside",
      "':/two..three'",
      "'main^{/^fix}~1'",
      "'HEAD^{/fix: one}..topic'",
      described,
      "@~1",
      "@^^2",
    ])
    yield* ranges([
      "@{u}",
      "topic@{upstream}..@{push}",
      "origin",
      "origin/HEAD~1",
      "v2.1.0^{}",
      "HEAD~^2^!",
      "':/!-Rename' ^main",
    ])
    yield* prints(["show 'HEAD^{/fix: one}:in/a.c'", "diff topic^!", "diff HEAD~^-2", "diff ':/Wrong' @{u}"])
    expect(yield* json(box, "show ':/fix: one'")).toMatchObject({ commit: { subject: "fix: one" } })
    for (const rev of [":/nowhere", "HEAD^{/nowhere}", "@{-1}", "nowhere@{u}", "nowhere^!"]) {
      expect(yield* vcs(box, "log", rev), rev).toMatchObject({ code: 3, stderr: expect.stringContaining("") })
    }
    expect((yield* vcs(box, "show", ":top")).stderr).toContain("the staged file")
    for (const line of ["show HEAD^!", "diff HEAD~^!"]) expect((yield* vcs(box, ...split(line))).code, line).toBe(2)
  })

  row("a dash is the place that was checked out before", function* () {
    const { box } = yield* comparing
    const branchAfter = (line) =>
      Effect.map(Effect.zipRight(ok(box, line), json(box, "branch current")), ({ branch }) => branch)
    expect(yield* vcs(box, "switch", "-")).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("No earlier checkout"),
    })
    expect(yield* branchAfter("switch -c twin")).toBe("twin")
    expect(yield* branchAfter("switch -")).toBe("main")
    expect(yield* branchAfter("checkout -")).toBe("twin")
    expect(yield* branchAfter("checkout v2.1.0")).toBe(null)
    expect(yield* branchAfter("switch aside")).toBe("aside")
    expect(yield* branchAfter("switch @{-2}")).toBe("twin")
    expect(yield* items(box, "log -1 @{-1}")).toMatchObject([{ subject: "fix aside" }])
    expect(yield* items(box, "log -1 @{-2}")).toMatchObject([{ subject: "fix: one" }])
    yield* ok(box, "merge -")
    expect(yield* items(box, "log -1 HEAD^2")).toMatchObject([{ subject: "fix aside" }])
    expect((yield* items(box, "log -1"))[0].subject).toContain("aside")

    // After "--" it is a path, and there is no such file.
    expect((yield* vcs(box, "checkout", "--", "topic")).code).toBe(3)
    expect(yield* json(box, "branch current")).toMatchObject({ branch: "twin" })
    const earlier = yield* vcs(box, "log", "-1", "twin@{1}")
    if (name === "jj alone") expect(earlier).toMatchObject({ code: 6, stderr: expect.stringContaining("no reflog") })
    else {
      expect(earlier.stdout).toContain("Rename")
      expect((yield* vcs(box, "log", "twin@{9}")).code).toBe(3)
    }
    if (backend === "git")
      expect(yield* items(box, "reflog twin@{1}")).toEqual((yield* items(box, "reflog show twin")).slice(1))
  })

  row("lines have git's names, in a log and in a blame of the file on disk", function* () {
    const { box, oracle, logs, both } = yield* comparing
    const ranges = ["3,3", "8,+1", "4,-2", ",2", "7,", "7", "/two/,+3", "/a:.r/,/}/", ":one", "^:two"]
    yield* logs([...ranges.map((range) => `-L ${range}:in/a.c`), "-L 3,3:in/a.c -L 10,10:g", "topic -L :two:in/a.c"])
    expect(yield* items(box.at("in"), "log -L :one:a.c")).toMatchObject([{ subject: "fix: one" }, { subject: "base" }])

    yield* both("sed -i '1i // new' in/a.c")
    for (const range of [...ranges, "2,2 -L 5,6", "3,3 HEAD"]) {
      const theirs = linesOf(yield* oracle.git(...split(`blame -sl --root -L ${range} -- in/a.c`)))
      const runs = yield* items(box, `blame -L ${range} in/a.c`)
      const uncommitted = ({ subject }) => subject === "" || subject.startsWith("Version of")
      expect(
        runs.flatMap((run) =>
          run.lines.map((text, at) => [uncommitted(run) ? "0".repeat(40) : run.id, run.startLine + at, text]),
        ),
        range,
      ).toEqual(
        theirs.map((row) => /^(\w+) +(\d+)\) ?(.*)/.exec(row)).map(([, id, line, text]) => [id, Number(line), text]),
      )
    }
    for (const line of ["blame -L x in/a.c", "blame -L /nowhere/ in/a.c", "log -L :nowhere:in/a.c", "log -L 3"]) {
      expect((yield* vcs(box, ...split(line))).code, line).toBe(2)
    }
  })

  row("tags and branches are sorted as git's keys and settings say", function* () {
    const { box, oracle, refs } = yield* comparing
    yield* ok(box, "tag create v2.1.0.a1 topic")
    yield* oracle.git("tag", "v2.1.0.a1", "topic")
    expect(yield* names(box, "tag --sort version")).toEqual([
      "v2.10.0",
      "v2.9.0",
      "v2.1.0",
      "v2.1.0.rc2",
      "v2.1.0-beta",
      "v2.1.0.a1",
    ])
    yield* refs([
      "tag",
      "tag --sort=-v:refname",
      "tag --sort=-refname --sort=taggerdate",
      "branch --sort=-committerdate",
    ])
    yield* refs([
      "tag -l *rc* v2.9*",
      "tag --contains aside --contains v2.1.0.a1",
      "tag --merged v2.1.0 --merged topic",
    ])
    yield* refs(["branch -l a* t*", "branch --contains aside --contains main"])
    const repo = yield* open(box)
    yield* Effect.all([repo.listTags(), repo.listBranches()])
    yield* configure(
      box,
      "tag.sort -version:refname",
      "branch.sort committerdate",
      "versionsort.suffix .rc",
      "versionsort.suffix -b",
    )
    yield* refs(["tag", "tag -l v2.1.*", "tag --sort=creatordate", "branch", "branch --sort=-HEAD"])
    const configured = linesOf(yield* oracle.git("tag"))
    expect(yield* names(box, "tag --sort version")).toEqual(configured)
    expect((yield* repo.listTags()).map(({ name }) => name)).toEqual(configured)
    expect((yield* repo.listBranches()).map(({ name }) => name)).toEqual(["topic", "aside", "main"])
    expect(yield* names(box, "branch -r --hardened")).toEqual(["origin/topic", "origin/aside", "origin/main"])
    expect(yield* vcs(box, "tag", "--sort=size")).toMatchObject({ code: 2, stderr: expect.stringContaining('"size"') })
  })

  row("diffs obey the settings that say what a change is", function* () {
    const { box, oracle, both, prints } = yield* comparing
    yield* both(String.raw`cp in/words in/copy; printf 'x\nx\nx\na\n' >top`)
    yield* ok(box, "commit -m before .")
    yield* sh(oracle, "git add -A; git commit -qm before")
    yield* both(String.raw`printf 'a\nx\nx\nx\n' >top; echo more >>in/words`)
    const seen = new Set()
    for (const setting of ["diff.context 1", "diff.algorithm patience", "diff.renames copies", "diff.renames false"]) {
      yield* configure(box, setting)
      yield* prints(["diff HEAD~2", "diff HEAD", "diff HEAD~2 HEAD"])
      seen.add((yield* ok(box, "diff HEAD~2")) + (yield* ok(box, "diff HEAD")))
    }
    expect(seen.size).toBe(4)
    expect((yield* items(box, "log -1 --name-status HEAD~"))[0].files.map(({ kind }) => kind)).toEqual([
      "deleted",
      "added",
    ])
  })

  row("authors are mapped as git maps them", function* () {
    const { box, oracle, both, logs } = yield* comparing
    const check = Effect.gen(function* () {
      const authors = (yield* items(box, "log topic")).map(({ author }) => `Author: ${author.name} <${author.email}>`)
      expect(authors).toEqual((yield* oracle.git("log", "topic")).match(/^Author.*/gm))
      yield* logs(["--author Lovelace --author Robert"])
      return authors[0] + authors[1]
    })
    yield* both("echo 'Ada Lovelace <al@example.com>' >.mailmap")
    expect(yield* check).toMatch(/Bob.*Lovelace/)
    expect(yield* items(box, "blame -L 3,3 in/a.c")).toMatchObject([{ author: { name: "Ada Lovelace" } }])
    yield* both("rm .mailmap; echo 'Robert <ada@example.org>' >~/map")
    yield* configure(box, "mailmap.file ~/map")
    expect(yield* check).toMatch(/Robert.*Ada L /)
    yield* configure(box, "log.mailmap false")
    expect(yield* check).toMatch(/Bob.*Ada L /)
  })

  row("ls-files lists what is tracked now, and stash takes paths", function* () {
    const { box, oracle, both, prints } = yield* comparing
    yield* both("echo new >in/new; echo edit >>top; echo edit >>g")
    for (const each of backend === "git" ? [box, oracle] : [oracle]) yield* each.git("add", "in/new")
    yield* prints(["ls-files"])
    expect(yield* ok(box.at("in"), "ls-files")).toBe("a.c\nnew\nwords\n")
    yield* ok(box, "stash top")
    yield* ok(box, "stash -m pop -- g")
    expect((yield* items(box, "status")).map(({ path }) => path)).toEqual(["in/new"])
    expect(yield* vcs(box, "stash", "apply")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("vcs stash pop"),
    })
    expect((yield* vcs(box, "stash", "lst")).code).not.toBe(0)
    expect(yield* items(box, "stash list")).toHaveLength(2)
  })

  row("commit takes two messages, and --fixup makes a commit for a later squash", function* () {
    const { box, oracle, both } = yield* comparing
    for (const line of ["commit -m One -m Two top", "commit --fixup topic top", "commit -a --fixup HEAD~2 -m Why"]) {
      yield* both("echo more >>top")
      yield* Effect.all([ok(box, line), oracle.git(...split(line))])
      const [{ subject, body }] = yield* items(box, "log -1")
      expect(`${subject}\n\n${body}`.trim()).toBe((yield* oracle.git("log", "-1", "--format=%B")).trim())
    }
    expect(yield* items(box, "log origin/main..")).toHaveLength(3)
  })

  if (backend === "jj") {
    live("a search of a conflicted commit sees every side", function* () {
      const { box } = yield* comparing
      yield* sh(box, "echo left >top; jj commit -m left; jj new main; echo right >top; jj new @ 'subject(left)'")
      const found = yield* items(box, "grep -e left -e right -e far @")
      expect(
        found
          .map(({ path, text }) => `${path} ${text.replace(/^\+/, "")}`)
          .filter((it) => !it.includes('"'))
          .sort(),
      ).toEqual(["out/far pin far", "top left", "top right"])
    })
    return
  }

  row("a search of a sparse and partial clone fetches what it lacks, or fails", function* () {
    const { source } = yield* comparing
    const clone = source.at("../partial")
    yield* sh(
      source,
      `git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none "file://$PWD" ../partial`,
    )
    yield* clone.git("config", "remote.origin.url", "../gone")
    expect((yield* vcs(clone, "search", "far")).code).not.toBe(0)
    yield* clone.git("config", "remote.origin.url", source.dir)
    expect(yield* ok(clone, "search far")).toBe("out/far:1:pin far\n")
  })

  row("a search enters submodules under submodule.recurse", function* () {
    const { box, both, greps } = yield* comparing
    yield* both(
      "git -c protocol.file.allow=always submodule -q add $(git remote get-url origin) lib; git commit -qm lib",
    )
    yield* greps(["far"])
    yield* configure(box, "submodule.recurse true")
    yield* greps(["far"])
    expect(yield* ok(box, "search far HEAD")).toBe("lib/out/far:1:pin far\nout/far:1:pin far\n")
  })

  row("status obeys git's settings, and always shows a program the untracked files", function* () {
    const { box } = yield* comparing
    yield* sh(box, "git mv g h; touch loose")
    yield* configure(box, "status.renames false", "status.showUntrackedFiles no")
    expect(yield* ok(box, "status")).not.toContain("loose")
    expect(yield* ok(box, "status -uall")).toContain("loose")
    expect((yield* items(box, "status")).map(({ kind }) => kind)).toEqual(["deleted", "added", "untracked"])
  })

  row("commit --amend takes what is staged", function* () {
    const { box } = yield* comparing
    yield* sh(
      box,
      "git commit -qm empty --allow-empty; echo staged >>top; git add top; echo unstaged >>g; echo later >>top",
    )
    expect(yield* vcs(box, "commit", "--amend", "-m", "New")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("top"),
    })
    yield* box.git("add", "top")
    yield* ok(box, "commit --amend --no-edit")
    expect(yield* box.git("show", "--format=%s", "--name-only")).toBe("empty\n\ntop")
    expect(yield* box.git("status", "--short")).toBe(" M g")
  })

  row("a revision that is a path outside the repository is not compared", function* () {
    const { box } = yield* comparing
    yield* sh(box, "echo secret >../outside; touch ./--")
    expect(yield* vcs(box, "diff", "--from", box.at("../outside").dir)).toMatchObject({ code: 3, stdout: "" })
  })
})
