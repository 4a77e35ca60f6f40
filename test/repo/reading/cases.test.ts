// What a generated history does not hold: odd input, settings, and jj's conflicts.
import { chmodSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { parseGlobs, selects } from "../../../src/git/globs.js"
import { catalogue } from "../../../src/operations/catalogue.js"
import { execute } from "../../../src/operations/execute.js"
import { makeSession } from "../../../src/operations/session.js"
import { Repo } from "../../../src/repo/service.js"
import { Sandbox } from "../../../src/testing/index.js"
import { json, ok, vcs } from "../../cli/support.js"
import { finish, vcsBin } from "../../support/commands.js"
import { matrix } from "../../support/matrix.js"
import { all, open, real, reason } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"
import { hasTools } from "../../support/tools.js"

const project = template((backend) =>
  Effect.gen(function* () {
    const source = yield* base()
    yield* source.write("src/n\nl.ts", "-x Été\r\n")
    yield* sh(
      source,
      `mkdir -p 'src/[id]' dist; echo needle | tee kept.log 'src/[id]/a.ts' dist/a.ts 'a*b' >/dev/null; printf 'needle\\0' >bin
      git add .; git commit -qm files --author 'Ann <a@example.com>'; git tag v1
      git mv f g; echo '*.log' >.gitignore; git add .; git commit -qm move --author 'Bob <b@example.com>'
      sed -i 's/^5$/  5/' g; git commit -qam indent`,
    )
    const box = backend === "git" ? source : source.at("../jj")
    if (backend === "jj") yield* source.jj("git", "clone", "--no-colocate", source.dir, box.dir)
    yield* sh(box, "echo needle | tee new ignored.log")
    return box
  }),
)

const subjects = (repo, options) => Effect.map(all(repo.log(options)), (log) => log.map(({ subject }) => subject))
const paths = (items) => items.map(({ path }) => path).sort()

describe.each(hasTools ? ["git", "jj"] : ["git"])("on %s", (backend) => {
  real("a search takes its pattern as data, and sees the files that are not ignored", function* () {
    const box = yield* project(backend)
    const repo = yield* open(box)
    const found = yield* all(repo.search({ pattern: "needle" }))
    expect(paths(found)).toEqual(["a*b", "dist/a.ts", "kept.log", "new", "src/[id]/a.ts"])
    expect(yield* all(repo.search({ pattern: "-x éTÉ", ignoreCase: true }))).toEqual([
      { path: "src/n\nl.ts", line: 1, text: "-x Été" },
    ])
    expect(paths(yield* all(repo.search({ pattern: "e", paths: ["src/[id]", "new"], globs: ["*.ts"] })))).toEqual([
      "src/[id]/a.ts",
    ])
    expect(yield* all(repo.search({ pattern: "e", paths: ["src"], globs: ["dist/*"] }))).toEqual([])
    yield* sh(box, "mkdir ../out; echo secret >../out/a; ln -s ../out out; ln -s ../out/a link")
    for (const globs of [[], ["out/a"]]) expect(yield* all(repo.search({ pattern: "secret", globs }))).toEqual([])
    for (const pattern of ["", "a\nb"]) expect(yield* reason(all(repo.search({ pattern })))).toBe("ArgumentRefused")

    yield* box.write("min.js", `${"é".repeat(90_000)}mark${"y".repeat(90_000)}\nmark\n`)
    const { items } = yield* json(box, "grep mark --output-budget 50000")
    expect(items).toMatchObject([{ text: expect.stringMatching(/^é{125}marky{371}$/), truncated: true }, { line: 2 }])
  })

  real("a log follows renames when asked or told to, and else says where it ends", function* () {
    const box = yield* project(backend)
    const repo = yield* open(box)
    expect((yield* json(box, "log g")).notices).toEqual([expect.stringContaining('renamed the file from "f"')])
    expect((yield* json(box, "log kept.log")).notices).toBeUndefined()
    // git alone would miss the rename, which another author made, and skip commits that it never shows.
    expect(yield* subjects(repo, { paths: ["g"], follow: true, author: "sandbox" })).toEqual(["indent", "base"])
    expect(yield* subjects(repo, { paths: ["g"], follow: true, skip: 2 })).toEqual(["base"])
    expect(yield* subjects(repo, { content: "NEEDLE", author: "ann" })).toEqual([])
    yield* box.git("config", "--global", "log.follow", "yes")
    expect(yield* subjects(repo, { paths: ["g"] })).toEqual(["indent", "move", "base"])
    expect(yield* subjects(repo, { paths: ["g"], follow: false })).toEqual(["indent", "move"])
  })

  real("blame looks through the commits that a setting names, whatever else its file holds", function* () {
    const box = yield* project(backend)
    const repo = yield* open(box)
    const blamed = Effect.map(repo.annotate("g", { startLine: 5, endLine: 5 }), ([{ subject }]) => subject)
    yield* box.git("config", "--global", "blame.ignoreRevsFile", "revs")
    expect([yield* blamed, yield* blamed]).toEqual(["indent", "indent"])
    yield* box.write("revs", `secret\n${"a".repeat(40)}\r\n${yield* repo.resolve("HEAD")} # indent\r\n`)
    expect(yield* blamed).toBe("base")
  })

  real(matrix("a path with a star is a file's name or an error", backend === "jj"), function* () {
    const repo = yield* open(yield* project(backend))
    const options = { paths: ["g", "*.ts"] }
    for (const read of [
      repo.status(options),
      repo.diffStat(options),
      repo.listFiles(options),
      all(repo.log(options)),
    ]) {
      expect(yield* Effect.flip(read)).toMatchObject({ reason: "UnknownPath", message: expect.stringMatching(/globs/) })
    }
    expect(yield* repo.diffStat({ paths: ["a*b"] })).toEqual([])
  })

  real("a kept list of refs is read again as soon as one changes", function* () {
    const box = yield* project(backend)
    const repo = yield* open(box)
    const names = Effect.map(Effect.all([repo.listTags(), repo.listBranches()]), (lists) =>
      lists.flat().map(({ name }) => name),
    )
    const settled = Effect.zipRight(Effect.sleep("50 millis"), names)
    const create = (kind, name) =>
      backend === "git" ? box.git(kind, name) : box.jj(kind === "tag" ? kind : "bookmark", "set", name, "-r@-")
    yield* create("tag", "deep/a")
    expect(yield* settled).toEqual(["deep/a", "v1", "main"])
    expect(yield* repo.listTags()).toBe(yield* repo.listTags())
    yield* create("tag", "deep/b")
    expect(yield* settled).toEqual(["deep/a", "deep/b", "v1", "main"])
    yield* create("branch", "side")
    expect(yield* names).toEqual(["deep/a", "deep/b", "v1", "main", "side"])
    expect(yield* repo.listTags({ pattern: "*b" })).toMatchObject([
      { date: expect.stringMatching(/^20/), message: null },
    ])
  })
})

real("globs select the same files with and without git", function* () {
  const repo = yield* open(yield* project("git"))
  const files = yield* repo.listFiles()
  const cases = { "*.ts": 3, "/*.ts": 0, "src/*.ts": 1, "src/**": 2, "dist/": 1, "./d?st/a.ts": 1, "\\[id]": 1 }
  for (const [glob, count] of Object.entries({ ...cases, "**/a.*": 2, "[^a-f]": 1, "{g,bin}": 2, "!*.{ts,log}": 4 })) {
    const globs = yield* parseGlobs([glob])
    const listed = yield* repo.listFiles({ globs: [glob] })
    expect(listed, glob).toHaveLength(count)
    expect(
      files.filter((path) => selects(globs, path)),
      glob,
    ).toEqual(listed)
  }
  for (const glob of ["!", "../*", "{a,b}".repeat(40)])
    expect(yield* reason(parseGlobs([glob]))).toBe("ArgumentRefused")
})

real("git's spellings reach the new reads", function* () {
  const box = yield* project("git")
  const listed = (line, field = "path") => Effect.map(json(box, line), ({ items }) => items.map((item) => item[field]))
  yield* sh(box, "echo 10 >>g; git add g; touch -t 200101010000 bin; echo x >>kept.log; git switch -qc topic")
  const index = yield* box.run("cksum", ".git/index")
  expect(yield* listed("diff --staged")).toEqual(["g"])
  expect(yield* listed("diff --cached --stat")).toEqual(["g"])
  expect(yield* listed("diff -w HEAD~ HEAD")).toEqual([])
  expect(yield* ok(box, "diff --name-status")).toBe("M\tg\nM\tkept.log\nA\tnew\n")
  expect(yield* box.run("cksum", ".git/index")).toBe(index)
  expect(yield* ok(box, "show HEAD")).toMatch(
    /^[0-9a-f]{40} {2}\[main, topic\]\nSandbox <.*\n\n {4}indent\n\ndiff --git a\/g /,
  )
  expect(yield* listed("show v1 dist")).toEqual(["dist/a.ts"])
  expect(yield* ok(box, "grep -ni NEEDLE v1 -- dist")).toBe("dist/a.ts:1:needle\n")
  expect(yield* json(box, "grep needle v1")).toEqual(yield* json(box, "grep -e needle v1"))
  expect(yield* json(box, "grep needle v1")).toEqual(yield* json(box, "search needle --rev v1"))
  expect(yield* listed("search main")).toEqual([])
  expect(yield* listed("grep -e -x src")).toEqual(["src/n\nl.ts"])
  expect(yield* listed("log --oneline -S needle", "subject")).toEqual(["files"])
  expect(yield* listed("log -L 4,5:g -i --grep IND", "subject")).toEqual(["indent"])
  expect(yield* listed("branch --list 't*' --contains v1", "name")).toEqual(["topic"])
  expect(yield* listed("tag --merged HEAD", "name")).toEqual(["v1"])
  expect((yield* listed("reflog", "description")).join("\n")).toBe(yield* box.git("reflog", "--format=%gs"))
  expect(yield* vcs(box, "log", "--since", "2 weks ago")).toMatchObject({ code: 2 })
})

real("the tools list only the refs that a program's own `listTags` and `listBranches` give", function* () {
  const repo = yield* open(yield* project("git"))
  const own = Layer.succeed(Repo, {
    ...repo,
    listTags: () => Effect.succeed([]),
    listBranches: () => Effect.succeed([]),
  })
  const session = yield* makeSession({}, { repo: own })
  for (const operation of catalogue.filter(({ name }) => /^repo_(tags|branches)$/.test(name))) {
    for (const args of [{}, { pattern: "*" }]) {
      expect(JSON.parse((yield* execute(session, operation, args)).text).items).toEqual([])
    }
  }
})

real("the default branch is the remote's, and a deleted upstream shows", function* () {
  const box = yield* base()
  const repo = yield* open(box)
  const defaultBranch = Effect.map(repo.info, (info) => info.defaultBranch)
  expect(yield* defaultBranch).toBe("main")
  yield* box.git("branch", "-m", "dev/next")
  expect(yield* defaultBranch).toBeNull()
  yield* Sandbox.remote(box)
  yield* sh(box, "git branch main; git push -qu origin --all; git remote set-head origin dev/next")
  expect(yield* defaultBranch).toBe("dev/next")
  yield* box.git("update-ref", "-d", "refs/remotes/origin/main")
  expect(yield* repo.listBranches()).toMatchObject([{ upstreamGone: false }, { name: "main", upstreamGone: true }])
})

describe.skipIf(process.getuid() === 0 && process.platform !== "linux")(
  "an untracked file that may not be read",
  () => {
    real("is left out with a notice", function* () {
      const box = yield* base()
      yield* sh(box, "echo x >open; echo x >closed; ln -s closed link")
      chmodSync(box.at("closed").dir, 0)
      // root reads every file until it gives that up.
      const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : ["env"]
      for (const [line, expected] of [
        [["diff-stat"], ["link", "open"]],
        [["grep", "x"], ["open"]],
      ]) {
        const ended = yield* finish(box, asUser[0], [...asUser.slice(1), process.execPath, vcsBin, "--json", ...line])
        const { items, notices } = JSON.parse(ended.stdout || ended.stderr)
        expect([paths(items), notices]).toEqual([expected, [expect.stringContaining('"closed"')]])
      }
    })
  },
)

describe.skipIf(!hasTools)("on jj", () => {
  real("a revset is exactly its commits, and conflicts show", function* () {
    const box = yield* project("jj")
    const repo = yield* open(box)
    expect(yield* subjects(repo, { rev: "conflicts()" })).toEqual([])
    expect(yield* reason(repo.diffStat({ staged: true }))).toBe("Unsupported")
    yield* sh(box, "jj describe -m lower; echo a >g; jj new -m upper; echo b >g; jj edit @-; echo c >g")
    const snapshot = yield* repo.snapshot
    expect(snapshot).toMatchObject({ description: "lower", conflicted: false, conflictedDescendant: true })
    expect(snapshot.changeId).toBe(yield* box.jj("log", "-Gr@", "-Tchange_id"))
    expect(yield* all(repo.log({ rev: "conflicts()", files: true }))).toMatchObject([
      { subject: "upper", conflicted: true },
    ])
    expect(yield* ok(box, "log 'conflicts()'")).toMatch(/^\w{10} {2}[k-z]{8} {2}\S+ {2}upper .* conflicted\n$/)
    expect(yield* subjects(repo, { rev: "@+", limit: 2 })).toEqual(["upper", "lower"])
    expect(yield* subjects(repo, { rev: "@ | v1 | v1-", author: "sandbox", skip: 1 })).toEqual(["base"])
    expect(yield* subjects(repo, { rev: "@+", content: "needle" })).toEqual(["lower", "files"])
    expect(yield* json(box, "grep needle @+ -g *.ts")).toMatchObject({
      items: [{ path: "dist/a.ts" }, { path: "src/[id]/a.ts" }],
    })
    expect(yield* repo.listFiles({ rev: "@+", globs: ["?"] })).toEqual(["g"])
    const { diff } = yield* repo.showCommit({ rev: "@+" })
    expect(yield* all(diff)).toMatchObject([{ path: "g", patch: expect.stringContaining("+<<<<<<<") }])
    const versions = yield* all(repo.reflog())
    expect(versions.map(({ id }) => id).join("")).toBe(yield* box.jj("evolog", "-G", "-Tcommit.commit_id()"))
    expect(versions[0].description).toBe("snapshot working copy")
  })
})
