import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { matrix } from "../support/matrix.js"
import { hasTools } from "../support/tools.js"
import { commit, lines, parity } from "./support.js"

const SIDES = `seq 9 >n; git add n; git commit -qm numbers
  git switch -qc topic; echo a >a; git add a; git commit -qm a
  git switch -q main; sed -i s/1/one/ n; git commit -qam trunk`

describe.skipIf(!hasTools)(matrix("undo"), () => {
  parity("takes back each move of commits or edits", SIDES, function* ({ repo, box, see }) {
    yield* repo.checkout("topic")
    yield* Effect.all([box.write("n", lines({ 9: "nine" })), box.write("new", "new\r\n")])
    const files = box.run("sh", "-c", "grep . *")
    const state = Effect.all([repo.listBranches(), repo.status(), repo.stashes, files])
    const undoes = (write) =>
      Effect.gen(function* () {
        const before = yield* state
        yield* write
        expect(yield* state).not.toEqual(before)
        yield* repo.undo()
        expect(yield* state).toEqual(before)
      })
    for (const write of [repo.rebase("main"), repo.moveBranch("topic", "main"), repo.revert("HEAD")])
      yield* undoes(write)
    yield* undoes(repo.stash())
    yield* repo.stash({ message: "again" })
    for (const write of [repo.unstash(), repo.unstash({ discard: true }), repo.cherryPick(["main"])])
      yield* undoes(write)
    yield* undoes(repo.merge("main", { message: "Take main" }))
    yield* see(repo.unstash())
    expect(yield* box.read("new")).toBe("new\r\n")
  })

  parity("does not fool a forced push, and a dropped commit may go", SIDES, function* (world) {
    const { repo, peer, origin, see } = world
    yield* repo.checkout("topic")
    yield* peer.run(
      "sh",
      "-ec",
      "git switch -q topic; echo t >t; git add t; git commit -qm theirs; git push -q origin topic",
    )
    yield* repo.fetch()
    yield* repo.merge("origin/topic")
    yield* repo.drop("HEAD")
    yield* Effect.zipRight(repo.undo(), repo.undo())
    yield* commit(world, "ours", { o: "o\n" })
    expect(yield* see(repo.forcePush())).toEqual({ failed: "Rejected" })
    yield* repo.rebase("origin/topic")
    yield* repo.drop("HEAD~1")
    expect(yield* see(repo.forcePush())).toMatchObject({ outcome: "forced" })
    expect(yield* origin.git("log", "-2", "--format=%s", "topic")).toBe("ours\na")
  })
})
