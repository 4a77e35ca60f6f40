import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { reason } from "../../../support/repos.js"
import { sh } from "../../../support/situations.js"
import { onEachGit } from "../../../support/writes.js"

const fork = (ours, theirs) =>
  `git switch -qc x; ${theirs}; git commit -qam x; git switch -q main; ${ours}; git commit -qam m; ! git merge x`
const renamedTwice = fork("git mv f a; sed -i s/5/m/ a", "git mv f b; sed -i s/5/x/ b")
const withLine = (line) => `1\n2\n3\n4\n${line}\n6\n7\n8\n9`

onEachGit("markers that git stored in a stage", (given) => {
  for (const [side, path, line] of [
    ["ours", "a", "m"],
    ["theirs", "b", "x"],
  ]) {
    for (const edit of [":", "echo edited | tee a b"]) {
      given(
        `go when both renames are resolved as ${side}, after ${edit}`,
        `${renamedTwice}; ${edit}`,
        function* (repo, box) {
          for (const conflict of yield* repo.conflicts) yield* repo.resolveConflict(conflict.path, side)
          yield* repo.continueInProgress
          expect(yield* box.git("ls-tree", "--name-only", "HEAD")).toBe(path)
          expect([yield* box.git("show", `HEAD:${path}`), yield* box.git("status", "-s")]).toEqual([withLine(line), ""])
        },
      )
    }
  }

  given("stop a file that is taken as it is", renamedTwice, function* (repo, box) {
    expect(yield* reason(repo.resolveConflict("a", "file"))).toBe("Conflicted")
    yield* box.git("add", "-A")
    expect(yield* reason(repo.continueInProgress)).toBe("Conflicted")
  })

  const crissCross = `${fork("sed -i s/5/m/ f", "sed -i s/5/x/ f")}; git checkout -q --ours f; git commit -qam m2
    git switch -q x; ! git merge main~; git checkout -q --ours f; git commit -qam x2; git switch -q main; ! git merge x`
  given("are no base to go back to", crissCross, function* (repo, box) {
    expect((yield* Effect.flip(repo.resolveConflict("f", "base"))).message).toContain("several bases")
    yield* repo.resolveConflict("f", "theirs")
    expect(yield* box.read("f")).toBe(`${withLine("x")}\n`)
  })
})

onEachGit("the base of a region in git's default style", (given) => {
  const far = "seq 10 30 >>f; git commit -qam more"
  for (const [name, ours, theirs, bases] of [
    ["equal sides with different bases", "s/^2$/m/; s/^20$/m/", "s/^2$/x/; s/^20$/x/", ["2\n", "20\n"]],
    ["regions that git joined", "s/^2$/m/; s/^4$/m/", "s/^2$/x/; s/^4$/x/", ["2\n3\n4\n"]],
    ["a region that git trimmed", "s/^2$/same/; s/^3$/m/", "s/^2$/same/; s/^3$/x/", ["2\n3\n"]],
    ["a deleted side", "/^2$/d; /^20$/d", "s/^2$/x/; s/^20$/y/", ["2\n", "20\n"]],
  ]) {
    given(name, `${far}; ${fork(`sed -i '${ours}' f`, `sed -i '${theirs}' f`)}`, function* (repo, box) {
      const found = Effect.map(repo.conflictRegions("f"), ({ regions }) => regions.map(({ base }) => base))
      expect(yield* found).toEqual(bases)
      yield* sh(box, "sed -i '0,/^x$/s//edited/' f")
      expect(yield* found).toEqual([null, ...bases.slice(1)])
    })
  }
})
