import { expect } from "@effect/vitest"
import { Effect } from "effect"
import * as Runner from "../../src/process/Runner.js"
import { gitWith, live } from "../support/layouts.js"
import { vcs } from "./support.js"

live("answers bad input with one sentence on stderr and a distinct exit code", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.write("../latin", Buffer.from("caf\xe9", "latin1"))
  yield* box.git("tag", "v1")
  const noGit = { ...box, layer: Runner.layer({ env: { ...box.env, PATH: box.home } }) }
  const cases = [
    [box, ["commit", "-m", "x", "--typo", "a"], 2, /no flag --typo/],
    [box, ["commit", "a"], 2, /--message is required/],
    [box, ["log", "--rev"], 2, /needs a value/],
    [box, ["log", "--rev=--all"], 2, /flag/],
    [box, ["snapshot", "extra"], 2, /one too many/],
    [box, ["snapshott"], 2, /no command "snapshott"; the nearest is `vcs snapshot`/],
    [box, ["pr", "craete"], 2, /the nearest is `vcs pr create`/],
    [box, ["add", "a"], 2, /`vcs commit -m MESSAGE a` commits it/],
    [box, ["conflict", "resolve", "a", "--theirs"], 2, /Give theirs without the dashes/],
    [box, ["pr", "merge", "7"], 2, /STRATEGY is required, as one of merge, squash, rebase/],
    [box, ["push", "origin", "v1"], 2, /v1 is a tag/],
    [box, ["branch", "prune"], 2, /use list, current/],
    [box, ["--wrong"], 2, /no flag --wrong/],
    [box, ["files", "main", "a"], 2, /main is a revision; give it with --rev, or write/],
    [box, ["diff", "--from", "v1", "main"], 2, /main is a revision; give it with --from or --to/],
    [box, ["commit", "-F", "../latin", "a"], 2, /not UTF-8/],
    [box, ["log", "--rev", "nowhere"], 3, /nowhere/],
    [box, ["show", "missing"], 3, /missing/],
    [box, ["-C", "/no/such/place", "status"], 3, /no\/such\/place/],
    [box.at(".."), ["status"], 3, /repository/],
    [box, ["commit", "-m", "x", "a"], 5, /nothing|no change/i],
    [box, ["redo"], 3, /no operation to redo/],
    [noGit, ["status"], 6, /git was not found/],
  ]
  yield* Effect.forEach(
    cases,
    ([where, args, code, cause]) =>
      Effect.map(vcs(where, ...args), (ended) => {
        expect({ args, ...ended }).toMatchObject({ args, code, stdout: "", stderr: expect.stringMatching(cause) })
        expect(ended.stderr).toMatch(/^vcs: .*\.\n$/)
      }),
    { concurrency: 2 },
  )
})
