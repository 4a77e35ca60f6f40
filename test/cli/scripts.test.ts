import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Runner from "../../src/process/Runner.js"
import { Sandbox } from "../../src/testing/index.js"
import { finish } from "../support/commands.js"
import { gitWith, layouts, live } from "../support/layouts.js"
import { serve } from "../support/loopback.js"
import { long } from "../support/matrix.js"
import { sh } from "../support/situations.js"
import { template } from "../support/template.js"
import { json, ok, split, vcs, vcsWith } from "./support.js"

const story = String.raw`
  git config --global core.quotePath false
  mkdir -p src/old src/lib; seq 30 >src/a.ts; seq 100 140 >src/old/moved; seq 200 240 >src/lib/up; seq 300 340 >top
  echo gone >gone; printf '\0\1' >bin; printf 'a\r\n\033[1mb\rc\n' >controls
  for name in 'é 中' 'q"x' "$(printf 't\tab')" "$(printf 'n\nl')" 'src/b\s'; do echo pin >"$name"; done
  git add -A; git commit -qm one; git tag -a v1 -m v1
  mkdir src/new; git mv src/old/moved src/new; echo more >>src/new/moved; git mv src/lib/up src; git mv top 'the top'
  git rm -q gone; echo 31 >>src/a.ts; printf '\0\2' >bin; printf '\033[2Jd\r\n' >>controls; echo added >added
  for name in 'é 中' 'q"x' "$(printf 't\tab')" "$(printf 'n\nl')" 'src/b\s'; do echo pin >>"$name"; done
  git add -A; git commit -qm two; git tag light; git commit -q --allow-empty -m three; git branch other HEAD~`

/** A clone in one layout, and git's own beside it. */
const project = template((name) =>
  Effect.gen(function* () {
    const source = yield* Sandbox.git()
    yield* sh(source, story)
    const [box, oracle] = [source.at("../ours"), source.at("../theirs")]
    yield* source.git("clone", "-q", source.dir, oracle.dir)
    if (name === "git") yield* source.git("clone", "-q", source.dir, box.dir)
    else yield* source.jj("git", "clone", name === "jj alone" ? "--no-colocate" : "--colocate", source.dir, box.dir)
    return { box, oracle }
  }),
)

const expectSame = ({ box, oracle }, lines, dir = ".") =>
  Effect.forEach(
    lines,
    (line) =>
      Effect.gen(function* () {
        const [ours, theirs] = [
          yield* vcs(box.at(dir), ...split(line)),
          yield* finish(oracle.at(dir), "git", split(line)),
        ]
        expect(theirs.code, `git ${line}: ${theirs.stderr}`).toBeLessThan(2)
        expect([ours.code, ours.stdout.replace(box.dir, oracle.dir)], `${line}: ${ours.stderr}`).toEqual([
          theirs.code,
          theirs.stdout,
        ])
      }),
    { concurrency: 2 },
  )

describe.each(layouts)("on $name", ({ name, backend }) => {
  live(long("lists are git's, with and without -z", backend === "jj"), function* () {
    const both = yield* project(name)
    const forms = ["--name-only", "--name-status", "--numstat"].flatMap((form) => [form, `${form} -z`])
    yield* expectSame(both, [
      ...forms.map((form) => `diff ${form} v1 HEAD`),
      ...["ACR", "dm"].map((letters) => `diff --name-only --diff-filter=${letters} v1`),
      ...["diff --quiet", "diff --quiet v1", "diff --exit-code", "diff --name-only --exit-code v1 -- bin"],
      ...["ls-files", "ls-files -z", "grep -l pin", "grep -lz pin", "grep -nz pin", "grep --name-only pin HEAD"],
      ...["tag", "tag -l 'v*'", "branch", "branch --show-current", "remote", "merge-base v1 HEAD"],
      ...["log --oneline --name-status -1 v1", "log --oneline --name-only"],
    ])
    yield* expectSame(both, ["ls-files", "ls-files ../bin", "grep -l pin", "diff --name-only v1"], "src")
    expect(yield* ok(both.box, "show -z HEAD~")).toBe(yield* ok(both.box, "diff --name-only -z HEAD~^!"))
    expect((yield* vcs(both.box, "diff", "--exit-code", "v1")).code).toBe(1)
    expect((yield* vcs(both.box, "diff", "--name-only", "--diff-filter=U")).code).toBe(2)
  })

  live(long("rev-parse and describe print git's values", name === "colocated jj"), function* () {
    const both = yield* project(name)
    const parsed = ["HEAD origin/other v1^{commit}", "--short HEAD~", "--short=12 HEAD", "--verify -q nowhere"]
    const named = ["HEAD", "@{u} origin/HEAD refs/tags/v1 HEAD~ heads/main"].map((revs) => `--abbrev-ref ${revs}`)
    const facts = "--show-prefix --is-shallow-repository --show-toplevel --is-inside-work-tree"
    const onGit = backend === "git" ? ["v1 HEAD^{tree} HEAD:bin", "--short v1"] : []
    yield* expectSame(both, [
      ...[...parsed, ...named, ...onGit, facts, "HEAD --abbrev-ref HEAD"].map((rest) => `rev-parse ${rest}`),
      ...[
        "",
        "--tags",
        "--tags --abbrev=0",
        "--long --abbrev=9 v1",
        "--always --match x",
        "--tags --match x --match 'v*'",
      ].map((it) => `describe ${it}`),
    ])
    yield* expectSame(both, [`rev-parse ${facts}`], "src/new")
    if (backend === "git") yield* expectSame(both, ["rev-parse HEAD:./a.ts :0:../bin HEAD:bin"], "src")
    if (name !== "jj alone") {
      yield* expectSame(both, ["rev-parse --is-inside-work-tree --show-prefix"], ".git/refs")
      expect(yield* vcs(both.box.at(".git"), "rev-parse", "--show-toplevel")).toMatchObject({ code: 5, stdout: "" })
    }
    yield* Effect.all([both.box.write("bin", ""), both.oracle.write("bin", "")])
    yield* expectSame(both, ["describe --dirty"])

    expect(yield* json(both.box, "describe --match light HEAD~")).toEqual({ tag: "light", distance: 0, text: "light" })
    expect(yield* json(both.box, "rev-parse --abbrev-ref HEAD")).toEqual({ values: ["main"] })
    const failing = { "describe --exact-match": 3, "rev-parse HEAD nowhere": 3, "rev-parse --verify HEAD v1": 2 }
    for (const [line, code] of Object.entries({ ...failing, "rev-parse HEAD --short": 2 })) {
      expect(yield* vcs(both.box, ...split(line)), line).toMatchObject({ code, stdout: "" })
    }
  })

  live(long("a piped diff applies, byte for byte, and is undone", name === "jj alone"), function* () {
    const { box, oracle } = yield* project(name)
    const edit = String.raw`printf 'caf\351\r\n\033[0m' >>controls; printf '\0\3' >bin; sed -i '15a new' src/a.ts; rm 'q"x'`
    const contents = (where) => sh(where, "cat controls bin src/a.ts | od -c; ls")
    const clean = yield* contents(box)
    yield* sh(box, edit)
    const edited = yield* contents(box)
    const { bytes: patch } = yield* vcs(box, "diff", "--binary", "-U0")
    expect(yield* finish(oracle, "git", ["apply", "--unidiff-zero"], patch)).toMatchObject({ code: 0 })
    expect(yield* contents(oracle)).toBe(edited)

    expect((yield* vcsWith(box, { stdin: patch }, "apply", "-R")).stdout).toContain("Patched 4 files.")
    yield* box.write("../patch", patch)
    expect(yield* json(box.at("src"), "apply --check ../../patch")).toMatchObject({ dryRun: true })
    expect(yield* contents(box)).toBe(clean)
    yield* ok(box, "apply ../patch")
    expect(yield* contents(box)).toBe(edited)
    expect((yield* vcs(box, "apply", "../patch")).code).toBe(5)
    expect(yield* ok(box, "op-log -n 1")).toContain("apply a patch")
    expect(yield* ok(box, "undo")).toContain("Undid apply a patch.")
    expect(yield* contents(box)).toBe(clean)
    for (const stdin of ["", "no patch"]) expect((yield* vcsWith(box, { stdin }, "apply", "-")).code).toBe(2)

    yield* box.write("a.ts", yield* box.read("src/a.ts"))
    for (const [at, [name, ...flags]] of [["a.ts", "-p0"], ["a.ts"], ["a/a.ts"], ["src/a.ts"]].entries()) {
      const stdin = `--- ${name}\n+++ ${name}\n@@ -${at + 2} +${at + 2} @@\n-${at + 2}\n+x\n`
      const { stdout } = yield* vcsWith(box.at("src"), { stdin }, "apply", "--json", ...flags)
      expect(JSON.parse(stdout), name).toMatchObject({ paths: ["src/a.ts"] })
    }
  })
})

live("the status is git's, and so is a detached head's silence", function* () {
  const { box } = yield* project("git")
  yield* sh(
    box,
    `git switch -q --detach v1; echo other >src/a.ts; git commit -qam other; git merge -q main || true
    echo x >>'é 中'; echo x >>'the top'; rm added; git rm -qf --cached bin; echo x >src/fresh`,
  )
  const both = { box, oracle: box }
  yield* expectSame(both, ["status --porcelain", "status -z", "status --porcelain=v1 -uno", "branch --show-current"])
  yield* expectSame(both, ["status -s", "status --short -z"], "src")
  expect(yield* ok(box, "conflict list -z")).toBe("src/a.ts\0")
  expect(yield* ok(box, "status --paths-only -z src/fresh")).toBe("src/fresh\0")
  const root = yield* box.git("commit-tree", "-m", "root", "HEAD^{tree}")
  yield* expectSame(both, [`merge-base HEAD ${root}`])

  const cut = yield* vcs(box, "ls-files", "-z", "--output-budget", "100")
  expect(cut).toMatchObject({
    stdout: expect.stringMatching(/^added\0.*\0$/s),
    stderr: expect.stringContaining("more"),
  })
  expect((yield* vcsWith(box, { rows: 500 }, "diff", "controls")).stdout).toContain("\\x1b[2J")
})

live("with --json, every failure is JSON on stdout", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const noGit = { ...box, layer: Runner.layer({ env: { ...box.env, PATH: box.home } }) }
  const cases = [
    [box, "--json snapshott", "Invalid", 2],
    [box, "worktree explode --json", "Invalid", 2],
    [box, "--json --wrong", "Invalid", 2],
    [box, "log --typo --json", "Invalid", 2],
    [box, "log --json --rev=--all", "ArgumentRefused", 2],
    [box, "show missing --json", "UnknownPath", 3],
    [box.at(".."), "watch --json", "NotARepository", 3],
    [box, "commit -m x a --json", "NothingToCommit", 5],
    [noGit, "status --json", "ProgramMissing", 6],
    [box, "status --json --timeout 0.000001", "Timeout", 7],
  ]
  for (const [where, line, reason, code] of cases) {
    const ended = yield* vcs(where, ...split(line))
    expect([ended.code, JSON.parse(ended.stdout)], line).toEqual([code, { reason, message: ended.stderr.slice(5, -1) }])
  }
  for (const line of ["commit -m --json a", "status -- --json"]) {
    expect(yield* vcs(box, ...split(line)), line).toMatchObject({ stdout: "", stderr: expect.stringMatching(/^vcs: /) })
  }
})

live("a pipe gets all of a forge's files, and one page of its other lists", function* () {
  const names = Array.from({ length: 1030 }, (_, at) => `t${1000 + at}`)
  const server = yield* serve(({ url }) => {
    const { pathname, searchParams } = new URL(url, "http://127.0.0.1")
    const [page, limit] = ["page", "limit"].map((name) => Number(searchParams.get(name)))
    const sha = "a".repeat(40)
    if (pathname.includes("/lost/")) return { status: 401, body: {} }
    if (pathname.includes("/git/trees/")) {
      return {
        body: {
          tree: names.map((path) => ({ path, type: "blob", mode: "100644", sha })),
          truncated: false,
          total_count: names.length,
        },
      }
    }
    if (pathname.endsWith("/o/r")) return { body: { full_name: "o/r", html_url: "", clone_url: "" } }
    if (!pathname.endsWith("/tags")) return { body: { max_response_items: 50, default_git_trees_per_page: 2000 } }
    const tags = names.slice((page - 1) * limit, page * limit).map((name) => ({ name, commit: { sha } }))
    return { body: tags, headers: { "x-total-count": names.length } }
  })
  const box = yield* Sandbox.empty({ env: { FORGES_GITEA_BASE_URL: server.url, GITEA_TOKEN: "token" } })
  const listed = (line) =>
    Effect.map(vcs(box, ...split(`forge ${line} --platform gitea`)), ({ stdout, stderr }) => ({
      names: stdout.match(/^\S+/gm),
      stderr,
    }))
  const more = (offset) => expect.stringContaining(`--offset ${offset}.`)
  expect(yield* listed("files -R o/r")).toEqual({ names, stderr: "" })
  expect(yield* listed("files -R o/r -n 2 --offset 1")).toEqual({ names: names.slice(1, 3), stderr: more(3) })
  expect(yield* listed("refs tag -R o/r")).toEqual({ names: names.slice(0, 30), stderr: more(30) })
  expect((yield* listed("refs tag -R o/lost --json")).names[0]).toContain('{"reason":"Unauthenticated"')
})
