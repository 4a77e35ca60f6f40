// Six history tasks, each done in a few calls from what the answers show, and judged by git.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { join } from "shlex"
import { commandLine, finish, overCli, overMcp, vcsBin } from "../support/commands.js"
import { gitWith, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

const START = `seq 40 >app; seq 40 >lib; echo docs >docs
  save() { git add .; git commit -qm "$1"; }
  put() { sed -i "s/^$2$/$3/" $1; }
  save base; git switch -qc topic`
const SIX = `for n in 1 2 3 4 5 6; do put app $((n * 5)) c$n; echo $n >f$n; save c$n; done`

const step = (name, args = {}) => ({ tool: `repo_${name}`, arguments: args })
const commit = ({ commits }, subject) => commits.find((it) => it.subject === subject).id
const hunk = (hunks, text) => hunks.find(({ patch }) => patch.includes(`+${text}\n`)).id
const subjects = ({ state }) => state.commits.map(({ subject }) => subject).reverse()
const uncommitted = ({ state }) => state.uncommitted.map(({ path }) => path).sort()

/** `history` is each commit's subject and added lines, oldest first, and `left` the lines that stay uncommitted. */
const tasks = {
  "a selective commit": {
    edits: `put app 3 check; put app 20 'limit\\ndebug'; put app 35 unrelated; echo test >test; echo scratch >notes`,
    most: 2,
    *solve(call, look) {
      const hunks = [hunk(look.hunks, "check"), `${hunk(look.hunks, "limit")}:1-2`]
      const done = yield* call("repo_commit", { branch: "checks", message: "checks", hunks, paths: ["test"] })
      expect([done.state.branch, subjects(done), uncommitted(done)]).toEqual(["checks", ["checks"], ["app", "notes"]])
    },
    branch: "checks",
    history: ["checks: check limit test"],
    left: "debug unrelated scratch",
  },
  "amending three commits": {
    commits: SIX,
    edits: "put app 2 for1; put app 17 for3; echo for5 >>f5; put lib 9 stays",
    most: 2,
    *solve(call, look) {
      const amend = (n) => step("amend", { rev: commit(look, `c${n}`), hunks: [hunk(look.hunks, `for${n}`)] })
      expect(uncommitted(yield* call("repo_batch", { steps: [1, 3, 5].map(amend) }))).toEqual(["lib"])
    },
    history: ["c1: for1 c1 1", "c2: c2 2", "c3: c3 for3 3", "c4: c4 4", "c5: c5 5 for5", "c6: c6 6"],
    left: "stays",
  },
  "a three-way split": {
    commits:
      "put app 3 one; put app 30 two; put lib 3 two; echo three >>docs; save broad; put lib 30 later; save later",
    most: 3,
    *solve(call, look) {
      const rev = commit(look, "broad")
      const { items } = yield* call("repo_hunks", { rev })
      const steps = [
        step("split", { rev, hunks: [hunk(items, "one")], message: "first" }),
        step("split", { rev, paths: ["app", "lib"], message: "second" }),
        step("amend", { rev, message: "third" }),
      ]
      const done = yield* call("repo_batch", { steps })
      expect([done.sameTree, subjects(done)]).toEqual([true, ["first", "second", "third", "later"]])
    },
    history: ["first: one", "second: two two", "third: three", "later: later"],
  },
  "moving a block": {
    commits: SIX,
    most: 2,
    *solve(call, look) {
      const rev = `${commit(look, "c4")}^..${commit(look, "c5")}`
      const done = yield* call("repo_reorder", { rev, after: commit(look, "c1") })
      expect([done.sameTree, subjects(done)]).toEqual([true, ["c1", "c4", "c5", "c2", "c3", "c6"]])
    },
    history: [1, 4, 5, 2, 3, 6].map((n) => `c${n}: c${n} ${n}`),
  },
  "two squashes": {
    commits: SIX,
    most: 2,
    *solve(call, look) {
      const squash = (from, to, message) =>
        step("squash", { rev: `${commit(look, from)}^..${commit(look, to)}`, message })
      const done = yield* call("repo_batch", { steps: [squash("c1", "c2", "low"), squash("c4", "c6", "high")] })
      expect([done.sameTree, subjects(done)]).toEqual([true, ["low", "c3", "high"]])
    },
    history: ["low: c1 c2 1 2", "c3: c3 3", "high: c4 c5 c6 4 5 6"],
  },
  "rebasing a dirty branch through two conflicts": {
    commits: `put app 3 mine; save one; echo free >free; save two; put lib 13 mine; save three
      git switch -q main; put app 3 theirs; put lib 13 theirs; save moved; git switch -q topic`,
    edits: "put lib 30 draft; echo scratch >notes",
    most: 4,
    *solve(call, look) {
      const settle = ({ files: [{ path }] }, how) =>
        call("repo_batch", {
          steps: [step("resolve_conflict", { paths: [path], ...how }), step("continue_in_progress")],
        })
      const first = yield* call("repo_rebase", { onto: look.base })
      const { stop } = (yield* settle(first.stop, { side: "both" })).steps.at(-1).result
      const text = stop.files[0].regions[0].sides.map((side) => side.text.trim()).join("+")
      const done = yield* settle(stop, { region: 0, text })
      expect([done.outcome, uncommitted(done)]).toEqual(["completed", ["lib", "notes"]])
    },
    history: ["one: mine", "two: free", "three: theirs+mine"],
    left: "draft scratch",
  },
}

/** The command, with a batch as its lines on stdin. */
const overCommand = (box) =>
  Effect.map(overCli(box), ({ call }) => ({
    call: (tool, args) => {
      if (tool !== "repo_batch") return call(tool, args)
      const lines = args.steps.map((it) => join(["vcs", ...commandLine(it.tool, it.arguments)])).join("\n")
      return Effect.map(finish(box, process.execPath, [vcsBin, "batch", "--json"], lines), ({ stdout }) =>
        JSON.parse(stdout),
      )
    },
  }))

const added = (patch) => Array.from(patch.matchAll(/^\+(?!\+\+ )(.*)/gm), ([, line]) => line).join(" ")

describe.skipIf(!hasTools).each([
  ["git", "the command", overCommand, false],
  ["jj", "MCP", (box) => overMcp(box, "--allow-write"), false],
  ["git", "MCP", (box) => overMcp(box, "--allow-write"), true],
  ["jj", "the command", overCommand, true],
])("on %s, through %s", (backend, _, connect, isRepeat) => {
  for (const [
    name,
    { commits = ":", edits = ":", most, solve, branch = "topic", history, left = "" },
  ] of Object.entries(tasks)) {
    live(long(`${name} takes ${most} calls`, isRepeat), function* () {
      const box = yield* gitWith({ first: "" })
      yield* sh(box, [START, commits, backend === "jj" ? "jj git init --colocate" : ":", edits].join("\n"))
      const [surface, calls] = [yield* connect(box), []]
      const call = (tool, args) => Effect.tap(surface.call(tool, args), () => calls.push(tool))
      const look = yield* call("repo_snapshot", { full: true })
      yield* Effect.gen(() => solve(call, look))
      expect(calls).toHaveLength(most)

      const log = yield* box.git("log", "--reverse", "--patch", "--format=%x00%s", `main..${branch}`)
      expect(
        log
          .split("\0")
          .slice(1)
          .map((text) => `${text.split("\n", 1)[0]}: ${added(text)}`),
      ).toEqual(history)
      expect(added(yield* sh(box, `export GIT_INDEX_FILE=~/index; git add -A; git diff --cached ${branch}`))).toBe(left)
      expect(yield* box.git("stash", "list")).toBe("")
    })
  }
})
