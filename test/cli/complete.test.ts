import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { commitFiles, gitWith, layouts, live } from "../support/layouts.js"
import { ok, vcs } from "./support.js"

const offered = (box, line) =>
  Effect.map(vcs(box, "completions", "zsh", "--", ...line.split(" ")), ({ stdout, stderr }) =>
    (stdout + stderr).trim().replaceAll("\n", " "),
  )

const check = (box, cases) =>
  Effect.forEach(Object.entries(cases), ([line, words]) =>
    Effect.map(offered(box, line), (got) => expect(got, line).toBe(words)),
  )

live("completes commands, aliases, flags and choices, also outside a repository", function* () {
  yield* check(yield* Sandbox.empty(), {
    sna: "snapshot",
    "-C . bla": "blame",
    "help pr mer": "merge",
    "branch ren": "rename",
    "log --w": "--worktree",
    "pr merge --sq": "--squash",
    "rebase --con": "--continue",
    "checkout -b": "-b",
    "pr add-labels --lab": "--labels --label",
    "pr list --state m": "merged",
    "pr list --state=m": "--state=merged",
    "pr merge 7 s": "squash",
    "commit -m x a b ": ":files",
    "-C ": ":files",
    "snapshot ": "",
    rew: "rewind",
    "rewind ": "",
    "show --at ": "",
    "checkout m": "",
  })
})

describe.each(layouts.slice(0, 2))("on $name", ({ backend, make }) => {
  live("completes branches where a revision may stand", function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "a\n" })
    yield* ok(box, "branch create topic/one")
    yield* Sandbox.remote(box)
    yield* check(box, {
      "switch ": "main topic/one",
      "branch -d t": "topic/one",
      "branch create t": ":files",
      "checkout -b new m": "main",
      "log main..t": "main..topic/one :files",
      "diff main t": "topic/one :files",
      "diff -- t": ":files",
      "pr create --base m": "main",
      "push ": "origin",
      "push origin t": "topic/one",
    })
    expect(yield* offered(box.at(".."), "-C work merge t")).toBe("topic/one")
  })
})

live("offers no name that a shell would read as code", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.git("branch", "m$(date)")
  expect(yield* offered(box, "switch m")).toBe("main")
})
