// jj's commits hold LF, and the bytes on disk must still be those that git leaves there.

import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { cloned, commit, configure, lines, parity } from "../../parity/support.js"
import { sampled } from "../../support/matrix.js"
import { open, real, reason } from "../../support/repos.js"
import { sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const crlf = (text) => text.replaceAll("\n", "\r\n")
const mixed = (text) => text.replace(/([a-z357])\n/g, "$1\r\n")
const forms = { crlf, mixed, lf: (text) => text }

const rules = { auto: "text=auto", text: "text", bat: "eol=crlf", none: "", bin: "-text" }
const files = Object.keys(rules).flatMap((kind) => Object.keys(forms).map((form) => `${form}.${kind}`))
const attributes = Object.entries(rules).map(([kind, rule]) => `*.${kind} ${rule}\\n`)

// `other` changes every file, `ahead` none of them, and `clash` conflicts with `main` in `f`.
const script = `printf '${attributes.join("")}' >.gitattributes
  for file in ${files.join(" ")}; do seq 9 >$file; done; git add .; git commit -qm files
  git switch -qc other; sed -i s/^5$/other/ ${files.join(" ")}; echo new >new.bat; git add .; git commit -qm other
  git switch -qc ahead main; echo ahead >ahead; git add .; git commit -qm ahead
  git switch -qc clash main; echo theirs >f; git commit -qam clash
  git switch -q main; echo ours >f; git commit -qam ours`

const edited = (path, changes = { 1: "a", 9: "z" }) => forms[path.split(".")[0]](lines(changes))

const helpers = ({ box, repo, see }) => {
  const read = Effect.map(
    Effect.forEach(files, (path) => Effect.map(box.read(path), (text) => [path, text])),
    Object.fromEntries,
  )
  return {
    read,
    save: Effect.forEach(files, (path) => box.write(path, edited(path))),
    look: Effect.all([see(read), see(repo.status())]),
    isSaved: Effect.map(read, (found) =>
      expect(found).toEqual(Object.fromEntries(files.map((it) => [it, edited(it)]))),
    ),
  }
}

describe.skipIf(!hasTools)("line endings on disk", () => {
  for (const [autocrlf, statusFirst] of [
    ["false", false],
    ["true", true],
    ["input", false],
  ]) {
    parity(
      sampled(`edits come back as they were, with core.autocrlf=${autocrlf}`, autocrlf !== "true"),
      script,
      function* (world) {
        const { repo, see } = world
        const { save, isSaved } = helpers(world)
        yield* configure(world, { "core.autocrlf": autocrlf })
        const after = (...writes) =>
          Effect.all([save, statusFirst ? repo.status() : Effect.void, ...writes, isSaved, see(repo.status())])
        const restore = repo.restore({ paths: ["."] })
        yield* after(restore, repo.undo())
        yield* after(restore, repo.undo(), repo.redo, repo.undo())
        yield* after(repo.stash(), repo.undo())
        yield* after(repo.commit({ paths: ["."], message: "m" }), repo.checkout("other"), repo.undo(), repo.undo())
      },
    )

    parity(
      sampled(`a written file has git's, with core.autocrlf=${autocrlf}`, autocrlf !== "true"),
      script,
      function* (world) {
        const { box, repo, see, jj } = world
        const { save, look } = helpers(world)
        yield* configure(world, { "core.autocrlf": autocrlf })
        yield* see(box.read("lf.bat"))
        yield* Effect.all([repo.checkout("other"), look, see(box.read("new.bat")), repo.checkout("main"), look])
        expect(yield* box.read("lf.bat")).toBe(crlf(lines()))
        if (jj) expect(yield* box.jj("diff", "--summary")).toBe("")
        yield* Effect.all([save, repo.restore({ paths: ["."] }), look, repo.undo(), repo.redo, look])
        yield* Effect.all([save, repo.commit({ paths: ["."], message: "m" }), repo.checkout("other")])
        yield* Effect.all([repo.restore({ paths: files, from: "main" }), look])

        const there = box.at("../there")
        yield* repo.createWorktree(there.dir, { branch: "there" })
        yield* helpers({ box: there, repo: yield* open(there), see }).look
      },
    )
  }

  for (const layout of ["colocated jj", "plain jj"]) {
    const start = Effect.gen(function* () {
      const world = yield* cloned(layout, script)
      const tools = helpers({ ...world, see: () => Effect.void })
      yield* Effect.zipRight(configure(world, { "core.autocrlf": "true" }), tools.save)
      return { ...world, ...tools }
    })

    real(sampled(`a stash and a rollback keep them, on ${layout}`, layout === "plain jj"), function* () {
      const { box, repo, isSaved } = yield* start
      yield* Effect.all([repo.stash(), repo.checkout("ahead"), repo.unstash(), isSaved])
      yield* Effect.all([repo.undo(), repo.redo, isSaved])

      // The merge has stashed the edits and written its files by the time that the hook refuses it.
      yield* sh(box, "mkdir ~/hooks; printf '#!/bin/sh\\nexit 1\\n' >~/hooks/commit-msg; chmod +x ~/hooks/commit-msg")
      yield* configure({ box }, { "core.hooksPath": "~/hooks", "merge.autoStash": "true" })
      expect(yield* reason(repo.merge("origin/other"))).toBe("Rejected")
      yield* isSaved
    })

    real(sampled(`a rebase, a pull and an abort carry them, on ${layout}`, layout === "plain jj"), function* () {
      const { repo, peer, isSaved } = yield* start
      yield* sh(peer, "echo later >later; git add .; git commit -qm later; git push -q origin main")
      yield* Effect.all([repo.pull(), isSaved, repo.createBranch("topic", { checkout: true })])
      yield* Effect.all([repo.rebase("origin/ahead"), isSaved])
      expect(yield* repo.rebase("origin/clash")).toMatchObject({ outcome: "conflicts" })
      yield* Effect.all([repo.abortInProgress, isSaved])
    })

    real(
      sampled(`discarding a hunk leaves those of the other lines, on ${layout}`, layout === "plain jj"),
      function* () {
        const { repo, read, isSaved } = yield* start
        const hunks = (yield* repo.hunks()).filter(({ path, patch }) => !path.endsWith(".bin") && patch.includes("+z"))
        yield* repo.restore({ hunks: hunks.map(({ id }) => id) })
        const left = files.map((it) => [it, it.endsWith(".bin") ? edited(it) : edited(it).replace("z", "9")])
        expect(yield* read).toEqual(Object.fromEntries(left))
        yield* Effect.all([repo.undo(), isSaved, repo.redo])
        expect(yield* read).toEqual(Object.fromEntries(left))
      },
    )

    real(
      sampled(`a committed file under a filter is in no checkout's way, on ${layout}`, layout === "plain jj"),
      function* () {
        const world = yield* cloned(
          layout,
          "echo '*.big filter=lfs -text' >.gitattributes; git add .; git commit -qm lfs",
        )
        const { box, repo } = world
        yield* box.git("lfs", "install", "--skip-repo")
        yield* Effect.all([repo.createBranch("before"), commit(world, "m", { "a.big": "content\n" })])
        yield* Effect.all([repo.createBranch("first"), commit(world, "m", { "a.big": "more\n" })])
        for (const branch of ["before", "first"]) {
          yield* repo.checkout(branch)
          expect(yield* repo.status()).toEqual([])
          yield* repo.undo()
          expect(yield* box.read("a.big")).toBe("more\n")
        }
        yield* box.write("a.big", "edited\n")
        expect(yield* reason(repo.checkout("first"))).toBe("Dirty")
      },
    )
  }
})
