// Each situation is asked of git, then handed to jj in both layouts and asked again.

import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { Sandbox } from "../../src/testing/index.js"
import { httpRemote } from "../support/httpRemote.js"
import { matrix } from "../support/matrix.js"
import { open, real, reason } from "../support/repos.js"
import { base, numbers, situations } from "../support/situations.js"
import { hasTools } from "../support/tools.js"
import { outcome, portable } from "./support.js"

const ask = (box) =>
  Effect.gen(function* () {
    const repo = yield* open(box)
    const files = yield* repo.listFiles()
    const reads = [repo.snapshot, repo.status(), repo.diff(), repo.log(), repo.listBranches(), repo.listTags()]
    const [last] = files.slice(-1)
    const more = [
      Effect.map(repo.info, ({ shallow }) => shallow),
      ...(last ? [repo.readFile(last), repo.annotate(last)] : []),
    ]
    return portable([files, ...(yield* Effect.forEach([...reads, ...more], outcome))])
  })

const adopt = (box) =>
  Effect.flatMap(box.git("rev-parse", "--show-toplevel"), (root) => box.at(root).jj("git", "init", "--colocate"))

const given = (name, ...args) => Effect.flatMap(base(), (box) => situations[name](box, ...args))

const same = [
  ...["oddNames", "renameThenEdit", "binaryRename", "exactCommit", "forcedColour", "diffPrefixes", "externalDiff"],
  ...[
    "signedCommit",
    "hiddenUntracked",
    "logEncoding",
    "noCommits",
    "shallow",
    "tagNamedAsBranch",
    "latin1",
    "subdirectory",
  ],
]

describe.skipIf(!hasTools)(matrix("situations"), () => {
  for (const name of same) {
    real(name, function* () {
      const box = yield* given(name)
      const git = yield* ask(box)
      yield* adopt(box)
      if (name === "shallow") {
        expect(yield* (yield* open(box)).snapshot).toMatchObject({ upstream: null })
        yield* box.jj("bookmark", "track", "main", "--remote=origin")
      }
      expect(yield* ask(box)).toEqual(git)
      yield* box.jj("git", "colocation", "disable")
      expect(yield* ask(box)).toEqual(git)
    })
  }

  const adopted = (name, check) =>
    real(name, function* () {
      const box = yield* Effect.tap(given(name), adopt)
      yield* check(yield* open(box), box)
    })

  adopted("detached", function* (repo) {
    expect(yield* repo.currentBranch).toBe("main")
    yield* repo.checkout("v1")
    expect(yield* repo.listBranches()).toMatchObject([{ name: "main", current: false }])
  })

  adopted("upstreamGone", function* (repo) {
    expect(yield* repo.snapshot).toMatchObject({ branch: "x", upstream: null, ahead: null, behind: null })
  })

  adopted("submoduleMoved", function* (repo) {
    expect([yield* repo.status(), yield* repo.listFiles({ paths: ["lib"] })]).toEqual([[], ["lib"]])
  })

  adopted("crlf", function* (repo, box) {
    expect(yield* repo.diffStat()).toMatchObject([{ additions: 1, deletions: 0 }])
    yield* box.jj("config", "set", "--repo", "working-copy.eol-conversion", "input")
    yield* box.write("f", numbers(11).replaceAll("\n", "\r\n"))
    expect(yield* repo.diffStat()).toMatchObject([{ additions: 2, deletions: 0 }])
  })

  adopted("hugeOutput", function* (repo) {
    expect(yield* Feedback.collectNotices(repo.status())).toMatchObject({
      value: [{ path: "big", kind: "untracked" }],
      notices: [expect.stringContaining('did not snapshot "big"')],
    })
    yield* Feedback.collectNotices(repo.commit({ paths: ["big"], message: "big" }))
    expect(yield* outcome(repo.diff({ from: "HEAD~1", maxPatchBytes: 1000 }))).toMatchObject([{ additions: 3_000_000 }])
  })

  adopted("silentHook", function* (repo) {
    expect(yield* reason(repo.commit({ paths: ["f"], message: "m" }))).toBe("Rejected")
  })

  real("indexLock", function* () {
    const box = yield* Effect.flatMap(Effect.tap(base(), adopt), situations.indexLock)
    const repo = yield* open(box)
    expect(yield* reason(repo.status())).toBe("Locked")
    expect(yield* reason(repo.commit({ paths: ["f"], message: "m" }))).toBe("Locked")
    yield* box.run("rm", ".git/index.lock")
    expect(yield* repo.commit({ paths: ["f"], message: "m" })).toMatchObject({ paths: ["f"] })
  })

  real("passwordPrompt", function* () {
    const { url } = yield* httpRemote(yield* Sandbox.empty(), { password: "secret" })
    const repo = yield* open(yield* Effect.tap(given("passwordPrompt", url), adopt))
    expect([yield* reason(repo.fetch()), yield* reason(repo.push())]).toEqual(["Unauthenticated", "Unauthenticated"])
  })

  real("notARepository", function* () {
    const box = yield* given("notARepository")
    yield* box.run("mkdir", ".jj")
    expect(yield* reason(open(box))).toBe("NotARepository")
  })
})
