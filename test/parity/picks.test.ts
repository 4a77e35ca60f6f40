import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { init } from "../../src/repo/clone/clone.js"
import { all, open } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { exists } from "../support/writes.js"
import { layouts, parity, subjects } from "./support.js"

const HISTORY = `save() { echo $2 >$1; git add $1; git commit -qm "$2" -m "$3"; }
  git switch -qc side; save s side "Reviewed-by: Ann"
  git switch -qc topic main; save t topic "Plain words."; git merge -q --no-commit side; echo x >extra; git add extra
  git commit -qm join --author "Ann <ann@example.com>"
  git switch -qc line main; save n one; save n two; git commit -q --allow-empty -m nothing; save m three
  git switch -q main`

/** A new repository of the same layout that has fetched the history, and has no commit of its own. */
const unborn = ({ box, origin, jj }) =>
  Effect.gen(function* () {
    const fresh = box.at("../fresh")
    const layout = !jj ? "git" : exists(box, ".git") ? "colocated jj" : "plain jj"
    yield* Effect.provide(init(fresh.dir, { ...layouts[layout], branch: "new" }), box.layer)
    const repo = yield* open(fresh)
    yield* repo.addRemote("origin", origin.dir)
    yield* repo.fetch()
    return { repo, box: fresh }
  })

describe.skipIf(!hasTools)("picks and reverts", () => {
  parity("take git's other spellings of a range", HISTORY, function* ({ repo, see }) {
    for (const [revs, picked] of [
      [["origin/line^!"], ["three"]],
      [["origin/line^-"], ["three"]],
      [
        ["^main", "origin/line~2"],
        ["two", "one"],
      ],
      [
        ["origin/line~2", "origin/line~3", "^main"],
        ["two", "one"],
      ],
    ]) {
      yield* repo.cherryPick(revs)
      expect(yield* see(subjects(repo))).toEqual([...picked, "base"])
      yield* repo.revert("HEAD^!")
      expect(yield* subjects(repo)).toEqual([`Revert "${picked[0]}"`, ...picked, "base"])
      yield* repo.moveBranch("main", "origin/main")
    }
  })

  parity(
    "a merge is picked against one parent, and a pick can name its origin",
    HISTORY,
    function* ({ repo, box, see }) {
      expect(yield* see(repo.cherryPick(["origin/topic"]))).toEqual({ failed: "Invalid" })
      expect(yield* see(repo.cherryPick(["origin/topic"], { mainline: 3 }))).toEqual({ failed: "Invalid" })
      yield* repo.cherryPick(["origin/topic"], { mainline: 2, recordOrigin: true })
      expect(["t", "extra", "s"].map((path) => exists(box, path))).toEqual([true, true, false])
      yield* repo.cherryPick(["origin/side"], { mainline: 1, recordOrigin: true })
      const from = function* (rev) {
        return `(cherry picked from commit ${yield* repo.resolve(rev)})`
      }
      expect(yield* all(repo.log({ limit: 2 }))).toMatchObject([
        { subject: "side", body: `Reviewed-by: Ann\n${yield* from("origin/side")}` },
        { subject: "join", body: yield* from("origin/topic"), author: { name: "Ann" }, parents: { length: 1 } },
      ])
    },
  )

  parity("a range is reverted newest first, as one write", HISTORY, function* ({ repo, box, see }) {
    const { head } = yield* repo.checkout("line")
    expect(yield* see(repo.revert("HEAD..HEAD"))).toEqual({ failed: "Invalid" })
    expect(yield* see(repo.revert("main..HEAD"))).toMatchObject({ outcome: "completed", previousHead: head })
    expect(yield* subjects(repo, { limit: 3 })).toEqual(['Revert "one"', 'Revert "two"', 'Revert "three"'])
    expect([exists(box, "n"), exists(box, "m")]).toEqual([false, false])
    expect(yield* repo.undo()).toMatchObject({ head })
    yield* repo.checkout("topic")
    expect(yield* see(repo.revert("origin/side..HEAD"))).toEqual({ failed: "Invalid" })
    yield* repo.revert("origin/side..HEAD", { mainline: 1 })
    expect(["t", "extra", "s"].map((path) => exists(box, path))).toEqual([false, false, false])
  })

  parity("a pick starts a branch that has no commits, and an abort ends it again", HISTORY, function* (world) {
    const { see } = world
    const { repo, box } = yield* unborn(world)
    yield* box.write("mine", "mine\n")
    expect(yield* see(repo.cherryPick(["origin/line~1"]))).toMatchObject({ outcome: "upToDate", head: null })
    for (const revs of [["origin/line~2"], ["origin/line~2", "origin/line"], ["origin/line", "origin/line~2"]]) {
      expect(yield* repo.cherryPick(revs)).toMatchObject({ outcome: "conflicts", conflicts: [{ path: "n" }] })
      expect(yield* repo.abortInProgress).toMatchObject({ aborted: "cherryPick", head: null, branch: "new" })
      expect((yield* repo.status()).map(({ path }) => path)).toEqual(["mine"])
    }
    yield* repo.cherryPick(["origin/line~1", "origin/line~2", "origin/line"])
    yield* repo.resolveConflict("n", "theirs")
    expect(yield* see(repo.continueInProgress)).toMatchObject({ outcome: "completed", previousHead: null })
    expect([yield* subjects(repo, { rev: "new" }), yield* box.read("mine")]).toEqual([["three", "two"], "mine\n"])
  })
})
