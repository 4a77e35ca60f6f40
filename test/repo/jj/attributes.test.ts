import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { open, real, reason } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { hasTools } from "../../support/tools.js"

const setUp = `git config filter.crypt.clean "tr a-z n-za-m"; git config filter.crypt.smudge "tr a-z n-za-m"
  printf 'secret filter=crypt\\n*.bin filter=crypt\\n*.big filter=absent\\n*.bat eol=crlf\\n' >.gitattributes
  echo password >secret; printf 'a\\r\\n' >run.bat; git add . 2>/dev/null; git commit -qm attributes; jj git init --colocate
  jj config set --user user.name N; jj config set --user user.email n@example.com`

describe.skipIf(!hasTools)("a commit on jj, which ignores .gitattributes", () => {
  real("records nothing that git would have filtered, and says so", function* () {
    const box = yield* Effect.tap(base(), (box) => sh(box, setUp))
    const repo = yield* open(box)
    const commit = (...paths) => Feedback.collectNotices(repo.commit({ paths, message: "m" }))
    yield* sh(box, "echo 10 >>f; echo raw >new.bin; echo raw >new.big; printf 'b\\r\\n' >new.bat")

    for (const path of ["secret", "new.bin"]) expect(yield* reason(commit("f", path))).toBe("Unsupported")
    const { value, notices } = yield* commit(".")
    expect(value.paths).toEqual(["f", "new.bat", "new.big"])
    expect(notices).toEqual(
      [
        '"new.bin", "secret" stayed out',
        '"new.big" went in as on disk',
        '"new.bat" went in with CRLF',
        '"run.bat" stayed out',
      ].map((text) => expect.stringContaining(text)),
    )
    expect([yield* box.git("show", `${value.id}:secret`), yield* box.read("secret")]).toEqual([
      "cnffjbeq",
      "password\n",
    ])
    expect(yield* reason(commit("."))).toBe("NothingToCommit")
  })
})
