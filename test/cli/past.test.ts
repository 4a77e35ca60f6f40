// Earlier moments of the working copy, through the command and the tools.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import { commitFiles, layouts, live } from "../support/layouts.js"
import { open } from "../support/repos.js"
import { numbers, sh } from "../support/situations.js"
import { json, ok, split, vcs } from "./support.js"

const kinds = (box, line) => Effect.map(json(box, line), ({ items }) => items.map((it) => `${it.kind} ${it.path}`))

const fails = (box, line, code, words) =>
  Effect.map(vcs(box, ...split(line)), (result) =>
    expect([line, result.code, result.stderr]).toEqual([line, code, expect.stringContaining(words)]),
  )

/** Calls a tool of a hardened server, and gives the text of its answer or of its failure. */
const tools = (box) =>
  Effect.map(
    Effect.provide(makeSession({ repo: box.dir }), box.layer),
    (session) => (tool, args) =>
      Effect.match(
        execute(
          session,
          catalogue.find(({ name }) => name === `repo_${tool}`),
          args,
        ),
        {
          onSuccess: ({ text }) => text,
          onFailure: ({ message }) => message,
        },
      ),
  )

const WRECK = `seq 9 >f; mv notes moved; rm .env blob; ln -s /etc/hostname link; echo new >modules/x`

/** Uncommitted work, and the id of the outside change that wrecked it. */
const wrecked = ({ make, backend }) =>
  Effect.gen(function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { f: numbers(9), kept: "kept\n", ".gitignore": ".env\nmodules/\n" })
    yield* sh(
      box,
      "seq 10 >f; seq 50 60 >notes; echo KEY=hunter2 >.env; printf 'a\\0b' >blob; mkdir modules; : >modules/x",
    )
    yield* ok(box, "checkpoint")
    yield* sh(box, WRECK)
    return { box, id: (yield* json(box, "checkpoint -m tidy")).entry.id }
  })

describe.each(layouts.slice(0, 2))("on $name", (layout) => {
  live("files are shown and compared as they were, and no object is written", function* () {
    const { box, id } = yield* wrecked(layout)
    const objects = sh(box, "find .git/objects -type f | sort")
    yield* box.write("later", "later\n")
    const before = yield* objects
    expect(yield* ok(box, `show f --at ${id} --start-line 9`)).toBe("9\n10\n")
    expect(yield* ok(box, `show ./blob --at " ${id.toUpperCase()}"`)).toBe("a\0b")
    expect(yield* ok(box, `show kept --at ${id}`)).toBe("kept\n")
    expect(yield* ok(box, "show link --at now")).toBe("/etc/hostname")
    const changed = ["deleted .env", "deleted blob", "modified f", "added link", "renamed moved"]
    expect(yield* kinds(box, `diff --operation ${id}`)).toEqual(changed)
    expect(yield* kinds(box, `diff --stat --at ${id}`)).toEqual(changed.toSpliced(3, 0, "added later"))
    expect(yield* kinds(box, `diff --at ${id} --glob 'l*' --glob '!link'`)).toEqual(["added later"])
    expect(yield* ok(box, `diff --operation ${id} -U0 f`)).toMatch(
      /^diff --git a\/f b\/f\n.*\n@@ -10 \+9,0 @@\n-10\n$/s,
    )
    expect(yield* objects).toBe(before)

    yield* fails(box, `show later --at ${id}`, 3, "There was no file")
    yield* fails(box, `show modules/x --at ${id}`, 3, "lies in an ignored directory")
    yield* fails(box, `diff modules --at ${id}`, 0, "lies in an ignored directory")
    yield* fails(box, `diff typo --at ${id}`, 3, "typo")
    yield* fails(box, "diff --operation 0123456789ab", 3, "names no single operation")
  })
})

describe.each(layouts.slice(0, 2))("on $name", (layout) => {
  live("a commit's entry shows its diff", function* () {
    const box = yield* layout.make
    yield* commitFiles(box, layout.backend, { a: "1\n", b: "1\n" })
    yield* sh(box, "echo 2 >a; echo 2 >b")
    yield* ok(box, "commit -m two a")
    const { id } = (yield* json(box, "op-log")).items.find(({ description }) => /^commit/.test(description))
    expect(yield* ok(box, `diff --operation ${id}`)).toBe(yield* ok(box, "diff HEAD~1 HEAD"))
  })
})

live("an ignored file's content goes to a person who names it, and to no tool", function* () {
  const { box, id } = yield* wrecked(layouts[0])
  expect(yield* ok(box, `show .env --at ${id}`)).toBe("KEY=hunter2\n")
  expect(yield* ok(box, `diff .env --at ${id}`)).toContain("-KEY=hunter2")
  const whole = yield* vcs(box, "diff", ".", "--at", id)
  expect(whole.stdout).not.toContain(".env")
  expect(whole.stderr).toContain('left out (".env"); name one by its path')

  const call = yield* tools(box)
  for (const args of [{ at: id }, { operation: id }]) {
    expect(JSON.parse(yield* call("diff", { ...args, paths: [".env"] }))).toMatchObject({
      items: [{ path: ".env", kind: "deleted", patch: "", deletions: null }],
      notices: [expect.stringContaining("restored but not shown")],
    })
  }
  expect(yield* call("show_file", { path: ".env", at: id })).toContain("restored but not shown")
  // One that has not changed since would be read from the disk.
  yield* ok(box, `restore .env --at ${id}`)
  expect(yield* box.read(".env")).toBe("KEY=hunter2\n")
  expect(yield* call("show_file", { path: ".env", at: "now" })).toContain("restored but not shown")
  yield* sh(box, "echo notes >>.gitignore")
  expect(yield* call("diff", { operation: id, globs: ["notes"] })).toContain('left out (\\"notes\\")')
})

live("a checkpoint names the rewind that returns to it, and a rewind needs its moment", function* () {
  const { box, id } = yield* wrecked(layouts[0])
  const [, back] = /^Nothing .*\nTo return here: vcs (rewind \S+)\n$/.exec(yield* ok(box, "checkpoint"))
  yield* ok(box, "branch create topic")
  for (const line of ["rewind", 'rewind ""', `rewind --operation ${id}`]) yield* fails(box, line, 2, "WHEN is required")
  yield* fails(box, "undo --to=", 2, "--to needs")
  yield* fails(box, "rewind in 10 minutes", 2, '"in 10 minutes" is neither an id nor a time')
  yield* fails(box, "rewind 10 minutes ago", 3, "does not reach back")
  for (const line of [
    `undo ${id} --to now`,
    "show HEAD:f --at now",
    "diff --staged --at now",
    `diff main --operation ${id}`,
  ]) {
    yield* fails(box, line, 2, "give only one of them")
  }
  yield* ok(box, `rewind ${id}`)
  expect(yield* box.read("f")).toBe(numbers(10))
  yield* ok(box, back)
  expect([yield* box.read("f"), yield* ok(box, "branch")]).toEqual([numbers(9), "* main\n"])
})

live("an entry that lost work stands out, and its paths take no whole page", function* () {
  const box = yield* layouts[0].make
  const repo = yield* open(box)
  yield* sh(box, "for n in $(seq 100 129); do echo $n >$n; done")
  yield* repo.checkpoint({ author: "claude", next: "rm 1* \x1b[2J" })
  yield* sh(box, "rm 1*")
  yield* repo.checkpoint({ author: "claude" })
  const line = /^\w{10} {2}\S+ {2}LOST {2}\[claude\] rm 1\* \\x1b\[2J \(lost 100, 101, 102 and 27 more\)\n$/
  expect(yield* ok(box, "op-log")).toMatch(line)
  expect(yield* ok(box, "op-log --output-budget 5000")).toMatch(line)
  const call = yield* tools(box)
  const [{ id, lost }] = JSON.parse(yield* call("op_log", {})).items
  expect(lost.slice(19)).toEqual(["119", "[truncated: showing 20 of 30 items]"])
  expect(JSON.parse(yield* call("op_log", { operation: id })).items[0].lost).toHaveLength(30)
})

live(
  "a file that no checkpoint copied is not shown as it is now, and a deleted one is found where it was",
  function* () {
    const box = yield* layouts[0].make
    yield* sh(
      box,
      "echo big >.gitignore; seq 300000 >big; mkdir d; echo inner >d/n; echo outer >n; git init -q nested; : >nested/x",
    )
    yield* ok(box, "checkpoint")
    yield* sh(box, "echo small >big; rm d/n")
    const { id } = (yield* json(box, "checkpoint")).entry
    yield* fails(box, `show big --at ${id}`, 3, "was too large to copy")
    yield* fails(box, `show nested/x --at ${id}`, 3, "lies in another repository")
    yield* sh(box, "rm n")
    expect(yield* ok(box.at("d"), `show n --at ${id}`)).toBe("inner\n")
  },
)

live("among many paths too, a tracked file is not ignored", function* () {
  const box = yield* layouts[0].make
  yield* sh(box, "echo '1?' >.gitignore; : >11; git add -f 11")
  const paths = numbers(300).trim().split("\n")
  expect(yield* (yield* open(box)).ignored(paths)).toEqual(paths.slice(9, 19).toSpliced(1, 1))
})
