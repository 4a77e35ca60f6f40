// `vcs batch` and `repo_batch`: how steps are read, allowed and reported.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { splitScript } from "../../src/cli/commands/batch.js"
import { createMcpServer } from "../../src/mcp/index.js"
import { gitWith, live } from "../support/layouts.js"
import { connectTo } from "../support/mcp.js"
import { sh } from "../support/situations.js"
import { state } from "../support/writes.js"
import { vcsWith } from "./support.js"

const words = (script) => Effect.runSync(Effect.merge(Effect.mapError(splitScript(script), ({ message }) => message)))

it.each([
  [
    "vcs drop a\r\n\r\n  # note\r\ndrop b # why\r\n",
    [
      ["vcs", "drop", "a"],
      ["drop", "b"],
    ],
  ],
  ["a -m 'x\n\n# y; z' b; c && d \\\n e", [["a", "-m", "x\n\n# y; z", "b"], ["c"], ["d", "e"]]],
  [`a -m "it's \\"#7\\" in \`f\`" b#c $'x\\ny' ""`, [["a", "-m", 'it\'s "#7" in `f`', "b#c", "x\ny", ""]]],
  ["a\nb -m it's", "Step 2 has a ' that is not closed."],
  [
    'a "\\$x \\`y\\` \\\\$z";# note\nb c\\ #d',
    [
      ["a", "$x `y` \\$z"],
      ["b", "c #d"],
    ],
  ],
  ['a "on $(date)"', expect.stringContaining("runs no shell")],
  ["a | b", expect.stringContaining("runs no shell")],
  ['a -m "$(cat x)"', expect.stringContaining("runs no shell")],
  ["a \\", [["a"]]],
])("reads %j", (script, expected) => expect(words(script)).toEqual(expected))

const batch = (box, stdin, ...flags) => vcsWith(box, { stdin }, "batch", ...flags)
const subjects = (box) => box.git("log", "--format=%s")

live("each line is read at its turn, from the directory of the batch", function* () {
  const box = yield* gitWith({ a: "a\n", "sub/b": "b\n" })
  yield* sh(box, "echo more >>a; echo more >>sub/b")
  const script = "\ufeffvcs commit -m one b\nswitch -c topic\ncommit -am two\nsquash HEAD -m both"
  const { code, stdout } = yield* batch(box, script, "-C", "sub")
  expect([code, stdout]).toEqual([0, expect.stringContaining("Ran 4 steps")])
  expect(yield* box.git("log", "--format=%s", "--name-only", "-1", "topic")).toBe("both\n\na\nsub/b")
})

live("a bad line changes nothing, and is named", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.write("a", "edited\n")
  const before = yield* state(box)
  for (const [line, code, said] of [
    ["push", 2, 'Step 2: "push" is no local write'],
    ["log", 2, 'Step 2: "log" is no local write'],
    ["drop --nothing", 2, "Step 2: There is no flag --nothing"],
    ["drop HEAD -C ..", 2, "Give --directory to `vcs batch`"],
    ["reword HEAD -m two", 2, "`vcs amend"],
    ["commit --branch '' -m two a", 2, "--branch is empty"],
    ["undo", 2, "cannot be part of a batch"],
    ["drop nothing", 3, "Step 2 of 2 (drop) failed, so no step took effect."],
  ]) {
    expect(yield* batch(box, `commit -m one a\n${line}`), line).toMatchObject({
      code,
      stderr: expect.stringContaining(said),
    })
    expect(yield* state(box)).toBe(before)
  }
  expect((yield* batch(box, "")).stderr).toContain("1 to 100 steps")
  const dry = yield* batch(box, "commit -m one a", "--dry-run", "--json")
  expect(JSON.parse(dry.stdout)).toMatchObject({ dryRun: true, state: { uncommitted: [] } })
  expect(yield* state(box)).toBe(before)
})

live("a stop on conflicts ends it, and keeps the steps so far", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* sh(box, "git switch -qc side; echo side >a; git commit -qam side; git switch -q main; echo main >a")
  const { code, stdout } = yield* batch(box, "commit -m main a\nmerge side\ntag create v1", "--json")
  expect([code, JSON.parse(stdout)]).toMatchObject([
    9,
    { outcome: "conflicts", skipped: 1, state: { operation: "merge" } },
  ])
  expect([yield* subjects(box), yield* box.git("tag")]).toEqual([expect.stringMatching(/^main\n/), ""])
})

live("the gate applies to each step before any runs, and no step is a command of its own", function* () {
  const box = yield* gitWith({ a: "a\n" })
  yield* box.git("worktree", "add", "-q", "../side")
  const server = createMcpServer({ repo: box.dir, allowTools: ["repo_batch", "repo_create_branch", "repo_undo"] })
  const { call } = yield* connectTo(server)
  const before = yield* state(box)
  const create = { tool: "repo_create_branch", arguments: { name: "next" } }
  for (const [step, error] of [
    [{ tool: "repo_drop", arguments: { rev: "HEAD" } }, /^repo_drop is disabled/],
    [{ tool: "repo_op_log_clear" }, /no local write/],
    [{ tool: "repo_batch", arguments: { steps: [create] } }, /no local write/],
    [
      { tool: "repo_commit", arguments: { message: "m", no_verify: true } },
      /^Step 2: There is no argument "no_verify"/,
    ],
    [{ ...create, arguments: { name: "there", worktree: "../side" } }, /acts on one worktree/],
  ]) {
    expect((yield* call("repo_batch", { steps: [create, step] })).error).toMatch(error)
    expect(yield* state(box)).toBe(before)
  }
  const steps = JSON.stringify([{ tool: "mcp__vcs__repo_create_branch", arguments: '{"name":"next"}' }])
  expect(yield* call("repo_batch", { steps })).toMatchObject({ steps: [{ result: { name: "next" } }] })
})
