import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { hasTools } from "../support/tools.js"
import { parity, subjects } from "./support.js"

// Each branch has merged the trunk, which has moved on since. `clash` and its kin had a conflict in line 1.
const MERGES = `git branch start; sed -i 1s/.*/main/ f; git commit -qam trunk
  plain() { git switch -qc $1 start; echo a >a; git add a; git commit -qm a; git merge -q --no-commit main; }
  clash() { git switch -qc $1 start; sed -i 1s/.*/topic/ f; git commit -qam topic; git merge -q main || :
    (echo both; seq 2 9) >f; }
  end() { git add -A; git commit -qm merge; }
  plain clean; end
  plain added; echo x >extra; end
  plain edited; echo 10 >>f; end
  plain removed; rm a; end
  plain executable; chmod +x a; end
  plain upstreamed; echo later >later; end
  clash clash; end
  clash beyond; sed -i 7s/.*/seven/ f; end
  clash beside; echo x >extra; end
  git switch -qc third start; echo t >t; git add t; git commit -qm t
  git switch -qc octopus clean~1; git merge -q --no-commit main third; echo x >extra; end
  git switch -qc back main; git revert --no-edit HEAD
  git switch -q main; echo later >later; git add later; git commit -qm later`

describe.skipIf(!hasTools)("a rebase over a merge commit", () => {
  parity("refuses to drop what the merge itself changed", MERGES, function* ({ repo, see }) {
    const paths = { added: "extra", edited: "f", removed: "a", executable: "a", beyond: "f", beside: "extra" }
    for (const [branch, path] of Object.entries({ ...paths, octopus: "extra" })) {
      const { head } = yield* repo.checkout(branch)
      const { reason, message } = yield* Effect.flip(repo.rebase("main"))
      expect([branch, reason, message]).toEqual([branch, "NotMerged", expect.stringContaining(`to "${path}", which`)])
      expect(yield* see(repo.snapshot)).toMatchObject({ head, operation: null })
    }
  })

  parity("goes on if nothing is lost, and meets a resolved conflict again", MERGES, function* ({ repo, see }) {
    for (const branch of ["clean", "upstreamed"]) {
      yield* repo.checkout(branch)
      expect(yield* see(repo.rebase("main"))).toMatchObject({ outcome: "completed" })
      expect(yield* subjects(repo)).toEqual(["a", "later", "trunk", "base"])
    }
    yield* repo.checkout("clash")
    // Here nothing would conflict, so nobody would be asked for the line "both" again.
    expect(yield* see(repo.rebase("origin/back"))).toEqual({ failed: "NotMerged" })
    expect(yield* repo.rebase("main")).toMatchObject({ outcome: "conflicts", conflicts: [{ path: "f" }] })
  })
})
