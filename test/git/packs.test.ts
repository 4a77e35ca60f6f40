import { expect } from "@effect/vitest"
import { packUnreachable } from "../../src/git/plumbing/objectStore.js"
import { plumbingOf } from "../../src/git/service.js"
import { onEachGit } from "../support/writes.js"

const SMALL_FILES = `git switch -qc gone; long=$(printf 'n%.0s' $(seq 200))
  for n in $(seq 200); do echo $n >$long$n; done
  git add .; git commit -qm many; git switch -q --detach; git branch -qD gone`

onEachGit("a pack of abandoned commits", (given) => {
  given("is made when it fits its limit and the list of its objects does not", SMALL_FILES, function* ({ git }) {
    const pack = yield* packUnreachable(plumbingOf(git), ["HEAD"], [], 20_000)
    // The header counts the objects: the files, their tree and the commit.
    expect(Buffer.from(pack).readUInt32BE(8)).toBe(202)
  })
})
