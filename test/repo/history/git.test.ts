import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import * as Repo from "../../../src/repo/Repo.js"
import { matrix } from "../../support/matrix.js"
import { open, real, reason } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"
import { gits } from "../../support/tools.js"
import { exists, hook, short, state } from "../../support/writes.js"

// On top of base: one changes line 1 of f and adds a, two changes line 5, and three adds c.
const stack = template((env) =>
  Effect.tap(base({ env }), (box) =>
    sh(
      box,
      `sed -i s/^1$/one/ f; echo a >a; git add .; git commit -qm one
      sed -i s/^5$/two/ f; git commit -qam two; echo c >c; git add .; git commit -qm three`,
    ),
  ),
)

const message = (effect) => Effect.map(Effect.flip(effect), (error) => error.message)
const notices = (effect) => Effect.map(Feedback.collectNotices(effect), ({ notices }) => notices.join("\n"))

describe.each(gits)("rewriting on $name", ({ env }) => {
  const given = (name, script, check) =>
    real(name, function* () {
      const box = yield* Effect.tap(stack(env), (box) => sh(box, script))
      yield* check(yield* open(box), box)
    })

  given(
    "keeps authors, dates, messages, encodings and notes",
    `printf 'caf\\351\\n\\n# hash \\n' >../m
    git -c i18n.commitEncoding=latin1 commit -q --allow-empty --cleanup=verbatim -F ../m --author='A Jr. <a@b>' --date='2001-02-03T04:05:06-07:30' 2>&1
    git notes add -m note HEAD; git notes --ref other add -m other HEAD~1`,
    function* (repo, box) {
      const facts = sh(
        box,
        "git cat-file commit HEAD | grep -av '^parent\\|^committer' | od -c; git log -2 --notes='*' --format=%N",
      )
      const before = yield* facts
      expect((yield* repo.amend({ rev: "HEAD~4", message: "root" })).rewritten).toHaveLength(5)
      expect(yield* facts).toBe(before)
      expect(before).toMatch(/note\s+other/)
    },
  )

  given(
    "keeps the resolution in a merge, and what a clean one added",
    `git switch -qc side HEAD~2; sed -i s/^5$/side/ f; git commit -qam side; git switch -q main
    git merge -q side >../log || sed -i '/^[<=>]/d' f; git commit -qam resolved
    git switch -qc clean HEAD~1; echo d >d; git add d; git commit -qm d; git switch -q main
    git merge -q --no-commit clean 2>&1; echo evil >evil; git add evil; git commit -qm evil; echo A >a`,
    function* (repo, box) {
      const { previousHead, branches } = yield* repo.amend({ rev: "side~1", paths: ["a"] })
      expect(branches.map(({ name }) => name)).toEqual(["clean", "main", "side"])
      expect(yield* box.git("diff", "--name-only", previousHead, "HEAD")).toBe("a")
      expect(yield* box.git("rev-list", "--merges", "--count", "HEAD")).toBe("2")
      expect(yield* reason(repo.squash("HEAD"))).toBe("Invalid")
    },
  )

  given(
    "keeps staged, unstaged and untracked work, in the files that it changes too",
    "sed -i s/^3$/staged/ f; echo s >s; git add .; sed -i s/^9$/unstaged/ f; echo u >u; echo i >i; git add -N i",
    function* (repo, box) {
      const before = yield* short(box)
      yield* repo.drop("HEAD~2")
      expect(yield* short(box)).toBe(before)
      expect(yield* box.git("show", ":f")).toBe("1\n2\nstaged\n4\ntwo\n6\n7\n8\n9")
      expect(yield* box.read("f")).toBe("1\n2\nstaged\n4\ntwo\n6\n7\n8\nunstaged\n")
      expect(exists(box, "a")).toBe(false)
    },
  )

  given(
    "changes nothing when it refuses, and says why",
    `sed -i s/^two$/again/ f; git rm -q a; git commit -qam again; echo a >.git/info/exclude; echo mine >a; echo edit >>c
    git branch held HEAD~3; git worktree add -q ../held held`,
    function* (repo, box) {
      const [before, id] = [yield* state(box), yield* box.git("rev-parse", "--short=10", "HEAD")]
      expect(yield* message(repo.drop("HEAD~2"))).toContain(`${id} ("again") would conflict in "f"`)
      expect(yield* message(repo.drop("HEAD~1"))).toContain('Uncommitted changes to "c"')
      expect(yield* message(repo.drop("HEAD"))).toContain('Ignored files would be overwritten; move "a"')
      expect(yield* message(repo.amend({ rev: "held", message: "m" }))).toMatch(/"held" would move.*\/held;/)
      yield* sh(box.at("../held"), "GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi HEAD~1 2>&1")
      expect(yield* message(repo.amend({ rev: "held", message: "m" }))).toContain('"held" is being rebased')
      expect(yield* state(box)).toBe(before)
    },
  )

  given(
    "runs the hooks where they are trusted",
    `${hook("pre-commit", "git diff --cached --name-only >>~/ran; ! grep -q bad a")}
    ${hook("commit-msg", 'grep -qv wip "$1" && echo Checked: yes >>"$1"')}
    ${hook("post-rewrite", 'echo "$1" >>~/ran; cat >>~/ran')}; echo bad >a; echo s >s; git add s`,
    function* (repo, box) {
      expect(yield* reason(repo.amend({ rev: "HEAD~2", paths: ["a"] }))).toBe("Rejected")
      expect(yield* reason(repo.amend({ message: "wip" }))).toBe("Rejected")
      yield* box.write("a", "good\n")
      const { rewritten } = yield* repo.amend({ rev: "HEAD~2", paths: ["a"], message: "new" })
      const ran = `a\na\nrebase\n${rewritten.map(({ from, to }) => `${from} ${to}\n`).join("")}`
      expect(yield* box.read("../home/ran")).toBe(ran)
      expect(yield* box.git("log", "-1", "--format=%B", "HEAD~2")).toBe("new\nChecked: yes\n")

      const hardened = yield* Effect.provide(Effect.provide(Repo.Repo, Repo.layerHardened(box.dir)), box.layer)
      expect(yield* notices(hardened.amend({ message: "wip" }))).toContain("Hooks were skipped (commit-msg)")
      yield* box.write("a", "bad\n")
      yield* repo.commit({ paths: ["a"], message: "wip", skipHooks: true })
      expect(yield* box.read("../home/ran")).toBe(ran)
    },
  )

  given(
    "signs as configured, and says when signatures go",
    `printf '#!/bin/sh\\ncat >/dev/null; printf "\\\\n[GNUPG:] SIG_CREATED \\\\n" >&2; printf -- "-----BEGIN PGP SIGNATURE-----\\\\n\\\\nx\\\\n-----END PGP SIGNATURE-----\\\\n"' >~/gpg
    chmod +x ~/gpg; git config gpg.program ~/gpg; git config commit.gpgSign true`,
    function* (repo, box) {
      const signed = sh(box, "git log --format=raw | grep -c ^gpgsig || true")
      const authors = box.git("log", "--format=%an %ae %ad")
      const before = yield* authors
      yield* repo.reorder("HEAD", { before: "HEAD~1" })
      yield* repo.reorder("HEAD", { before: "HEAD~1" })
      expect([yield* signed, yield* authors]).toEqual(["2", before])
      yield* box.git("config", "commit.gpgSign", "false")
      expect(yield* notices(repo.amend({ message: "new" }))).toContain("without signatures")
      expect(yield* signed).toBe("1")
    },
  )

  given("leaves a file to its merge driver", "echo 'f merge=binary' >.git/info/attributes", function* (repo) {
    expect(yield* reason(repo.drop("HEAD~2"))).toBe("Conflicted")
  })

  given("moves a detached head, and keeps a branch's last commit", "git switch -q --detach", function* (repo, box) {
    const { branch, head, branches } = yield* repo.drop("HEAD~1..", { keepChanges: true })
    expect({ branch, branches }).toEqual({ branch: null, branches: [{ name: "main", id: head }] })
    expect(yield* short(box)).toBe("?? c")
    yield* repo.squash("HEAD~2..")
    yield* repo.squash("HEAD")
    expect(yield* message(repo.drop("HEAD"))).toContain("without a commit")
  })

  given(
    matrix("leaves files outside a sparse checkout off the disk"),
    "mkdir far; echo 1 >far/x; git add .; git commit -qm far; echo 2 >far/x; git commit -qam more; git sparse-checkout set near",
    function* (repo, box) {
      yield* repo.drop("HEAD")
      expect([yield* short(box), exists(box, "far")]).toEqual(["", false])
    },
  )

  given(
    matrix("refuses the end of a shallow clone"),
    "git clone -q --depth 2 file://$PWD ../shallow; git -C ../shallow remote remove origin",
    function* (_, box) {
      const repo = yield* open(box.at("../shallow"))
      expect(yield* message(repo.amend({ rev: "HEAD~1", message: "m" }))).toContain("shallow clone")
      expect((yield* repo.amend({ message: "m" })).rewritten).toHaveLength(1)
    },
  )

  given(
    matrix("works with SHA-256, and with names that are not UTF-8"),
    `rm -rf .git; git init -qb main --object-format=sha256; git add .; git commit -qm base
    for n in 1 2; do echo $n >"$(printf 'caf\\351')$n"; git add .; git commit -qm $n; done`,
    function* (repo, box) {
      yield* repo.drop("HEAD~1")
      expect(yield* sh(box, "git fsck --strict --no-dangling; git status -s; git ls-files 'caf*'")).toBe('"caf\\3512"')
    },
  )
})
