// jj ignores .gitattributes, and its commits must hold what git's would.
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Repo from "../../../src/repo/Repo.js"
import { cloned, commit, lines, parity } from "../../parity/support.js"
import { matrix } from "../../support/matrix.js"
import { all, open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const crlf = (text) => text.replaceAll("\n", "\r\n")

const attributes = (text) => `printf '${text}\\n' >.gitattributes; git add .gitattributes; git commit -qm attributes`

const contents = {
  plain: "a\r\nb\r\n",
  mixed: "a\nb\r\nc",
  late: `${"a\n".repeat(4095)}b\r\n`,
  loneCr: "a\rb\r\n",
  nul: "a\0\r\n",
  controls: "\x01\x02\r\n",
  endOfFile: "a\r\n\x1a",
}

describe.skipIf(!hasTools)("line endings", () => {
  const kinds = { auto: "text=auto", text: "text", bat: "eol=crlf", lf: "text=auto eol=lf", bin: "-text", none: "" }
  const rules = Object.entries(kinds).map(([kind, rule]) => `*.${kind} ${rule}`)
  const earlier = `for k in ${Object.keys(kinds).join(" ")}; do printf 'a\\r\\n' >old.$k; done; git add .; git commit -qm old`

  for (const autocrlf of ["false", "input"]) {
    parity(
      `a commit stores git's bytes, with core.autocrlf=${autocrlf}`,
      `${earlier}; ${attributes(rules.join("\\n"))}`,
      function* (world) {
        const { box, repo, see } = world
        yield* box.git("config", "--global", "core.autocrlf", autocrlf)
        const files = Object.keys(kinds).flatMap((kind) =>
          Object.entries({ ...contents, old: "a\r\nb\r\n" }).map(([name, text]) => [`${name}.${kind}`, text]),
        )
        yield* see(commit(world, "m", Object.fromEntries(files)))
        for (const [path, text] of files) {
          yield* see(
            Effect.map(repo.readFile(path, { rev: "HEAD" }), (bytes) => [
              path,
              Buffer.from(bytes).toString().slice(-12),
            ]),
          )
          expect(yield* box.read(path)).toBe(text)
        }
        yield* see(repo.status())
        yield* see(repo.commit({ paths: ["."], message: "nothing" }))
      },
    )
  }

  parity(
    "core.safecrlf refuses what it does on git",
    `${earlier}; ${attributes(rules.join("\\n"))}`,
    function* (world) {
      yield* world.box.git("config", "--global", "core.safecrlf", "true")
      const { plain, mixed } = contents
      const files = {
        "a.auto": mixed,
        "b.auto": "a\n",
        "old.auto": mixed,
        "a.bat": "a\n",
        "b.bat": plain,
        "a.bin": mixed,
      }
      const refused = yield* Effect.filter(Object.entries(files), ([path, text]) =>
        Effect.isFailure(commit(world, "m", { [path]: text })),
      )
      expect(yield* world.see(Effect.succeed(refused.map(([path]) => path)))).toEqual(["a.auto", "a.bat"])
    },
  )

  const clash = "git switch -qc x; sed -i s/^1$/x/ f; git commit -qam x; git switch -q main"

  parity(
    "every write and read takes a CRLF file as git does",
    `${attributes("* text=auto")}; ${clash}`,
    function* ({ box, repo, see, jj }) {
      const save = (changes) => box.write("f", crlf(lines(changes)))
      const after = (write) => Effect.all([write, see(repo.readFile("f", { rev: "HEAD" })), see(repo.status())])
      yield* Effect.zipRight(save({}), see(repo.diffStat()))
      if (jj) expect(yield* repo.status()).toEqual([])
      yield* save({ 1: "a", 9: "z" })
      yield* see(repo.diffStat())
      const [first] = yield* see(repo.hunks())
      yield* after(repo.commit({ hunks: [first.id], message: "a" }))
      yield* after(repo.amend({ paths: ["f"] }))
      yield* Effect.zipRight(save({ 1: "b", 9: "z" }), after(repo.absorb()))
      yield* after(repo.undo())
      yield* after(repo.redo)
      expect(yield* box.read("f")).toBe(crlf(lines({ 1: "b", 9: "z" })))
      if (jj) expect(yield* box.jj("diff", "--summary")).toBe("")

      // Saved again, the file is in the way of nothing.
      yield* Effect.zipRight(save({ 1: "b", 9: "z" }), see(repo.merge("origin/x")))
      yield* Effect.zipRight(save({ 1: "both" }), repo.resolveConflict("f", "file"))
      yield* after(repo.continueInProgress)
      yield* Effect.all([repo.moveBranch("main", "HEAD~1"), repo.merge("origin/x"), sh(box, "sed -i 's/$/\\r/' f")])
      yield* repo.resolveConflict("f", "theirs")
      yield* after(repo.continueInProgress)
    },
  )
})

describe.skipIf(!hasTools)("filters", () => {
  real("a commit on jj holds what they give", function* () {
    const world = yield* cloned("colocated jj", attributes("secret* filter=crypt\\n*.big filter=absent\\nid ident"))
    const { box, repo } = world
    yield* box.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    const stored = (path) => box.git("show", `main:${path}`)
    yield* commit(world, "m", { secret: "password\n", "a.big": "raw\n", id: "$Id: 1 $\n" })
    expect(yield* Effect.forEach(["secret", "a.big", "id"], stored)).toEqual(["cnffjbeq", "raw", "$Id$"])
    expect(yield* box.read("secret")).toBe("password\n")
    expect(yield* reason(repo.commit({ paths: ["."], message: "m" }))).toBe("NothingToCommit")

    expect([yield* repo.status(), yield* all(repo.diff()), yield* repo.hunks()]).toEqual([[], [], []])
    expect(yield* repo.snapshot).toMatchObject({ dirty: false })

    yield* box.write("secret", "other\n")
    expect(yield* repo.status()).toMatchObject([{ path: "secret" }])
    expect(yield* all(repo.diff())).toMatchObject([{ patch: expect.stringContaining("-cnffjbeq\n+bgure") }])
    const hunks = (yield* repo.hunks()).map(({ id }) => id)
    expect(yield* reason(repo.restore({ hunks }))).toBe("Unsupported")
    for (const [text, cipher, write] of [
      ["other", "bgure", repo.commit({ hunks, message: "m" })],
      ["a", "n", repo.absorb()],
      ["b", "o", repo.amend({ paths: ["."] })],
    ]) {
      yield* Effect.zipRight(box.write("secret", `${text}\n`), write)
      expect([yield* stored("secret"), yield* box.read("secret")]).toEqual([cipher, `${text}\n`])
    }
  })

  real("a merge that jj began is committed through them too", function* () {
    const world = yield* cloned(
      "colocated jj",
      `${attributes("secret filter=crypt")}; git branch x; git commit -qm two --allow-empty; git switch -q x; git commit -qm x --allow-empty; git switch -q main`,
    )
    const { box, repo } = world
    yield* sh(box, 'git config filter.crypt.clean "tr a-z n-za-m"; jj new main x@origin; echo password >secret')
    const { head } = yield* repo.continueInProgress
    expect(yield* box.git("show", `${head}:secret`)).toBe("cnffjbeq")
  })
})

describe.skipIf(!hasTools)("a push of LFS files from jj", () => {
  const withLfs = (layout) =>
    Effect.gen(function* () {
      const world = yield* cloned(layout, attributes("*.bin filter=lfs -text"))
      yield* world.box.git("lfs", "install", "--skip-repo")
      // git-lfs puts its own hook wherever there is none.
      yield* sh(world.box, "mkdir ~/hooks; git config --global core.hooksPath ~/hooks")
      yield* sh(
        world.box,
        "printf '#!/bin/sh\\necho ran >>~/log; test ! -e stop\\n' >~/hooks/pre-push; chmod +x ~/hooks/pre-push",
      )
      yield* commit(world, "big", { "a.bin": "large content\n" })
      const objects = join(world.origin.dir, "lfs/objects")
      return { ...world, uploaded: () => (existsSync(objects) ? readdirSync(objects).length : 0) }
    })

  for (const layout of ["colocated jj", "plain jj"]) {
    real(matrix(`uploads their content once the hook has passed, on ${layout}`, layout === "plain jj"), function* () {
      const { box, repo, origin, uploaded } = yield* withLfs(layout)
      yield* box.write("stop", "")
      expect([yield* reason(repo.push()), uploaded()]).toEqual(["Rejected", 0])
      yield* Effect.zipRight(sh(box, "rm stop ~/log"), repo.push())
      expect([uploaded(), yield* sh(box, "cat ~/log")]).toEqual([1, "ran"])
      expect(yield* origin.git("show", "main:a.bin")).toMatch(/^version https:\/\/git-lfs/)
    })
  }

  real("uploads it under the hardened profile", function* () {
    const { box, uploaded } = yield* withLfs("plain jj")
    yield* Effect.flatMap(Repo.Repo, (repo) => repo.push()).pipe(
      Effect.provide(Repo.layerHardened(box.dir)),
      Effect.provide(box.layer),
    )
    expect(uploaded()).toBe(1)
  })

  real("sends no pointer whose content is nowhere", function* () {
    const { box, repo, origin } = yield* withLfs("colocated jj")
    yield* sh(box, "rm -r .git/lfs a.bin ~/hooks/pre-push")
    expect((yield* Effect.flip(repo.push())).message).toContain("(missing) a.bin")
    expect(yield* origin.git("log", "-1", "--format=%s", "main")).toBe("attributes")
  })
})

describe.skipIf(!hasTools)("git's index, which jj rewrites", () => {
  real("hides no edit of the same size, made in the second of a git commit", function* () {
    const { box } = yield* cloned("colocated jj")
    // These make the index's times fit the edited file, as they do within that second.
    yield* sh(
      box,
      `git config core.trustCtime false; echo old >f; touch -t 202001010000 f; git commit -qam old
      echo new >f; touch -t 202001010000 f`,
    )
    const repo = yield* open(box)
    expect(yield* all(repo.diff())).toMatchObject([{ path: "f", additions: 1, deletions: 1 }])
    expect(yield* repo.hunks()).toMatchObject([{ patch: expect.stringContaining("-old\n+new") }])
  })
})
