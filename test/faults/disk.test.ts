// A write that the disk refuses halfway.
import { readdirSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { cloned } from "../parity/support.js"
import { finish, vcsBin } from "../support/commands.js"
import { real } from "../support/repos.js"
import { hasTools } from "../support/tools.js"

const diverged = (content) => `${content} >big; git add big; git commit -qm big
  git switch -qc x; echo x >>big; git commit -qam x; git switch -q main; echo m >>big; git commit -qam m`

describe.each(hasTools ? ["git", "plain jj"] : ["git"])("a resolution past the file size limit, on %s", (layout) => {
  for (const [kind, content] of Object.entries({
    text: "yes | head -c 1000000",
    binary: "head -c 1000000 /dev/zero",
  })) {
    real(`leaves a ${kind} file whole`, function* () {
      const { box, repo } = yield* cloned(layout, diverged(content))
      yield* repo.merge("origin/x")
      const before = [yield* box.read("big"), readdirSync(box.dir)]
      const limited = ["-c", 'ulimit -f 100; exec "$@"', "sh", process.execPath, vcsBin]
      const { code, stderr } = yield* finish(box, "sh", [...limited, "conflict", "resolve", "big", "theirs"])
      expect([code > 0, stderr]).toEqual([true, expect.stringMatching(/EFBIG|too large|SIGXFSZ/)])
      expect([yield* box.read("big"), readdirSync(box.dir)]).toEqual(before)
      expect((yield* repo.resolveConflict("big", "theirs")).remaining).toEqual([])
    })
  }
})
