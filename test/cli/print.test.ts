import { expect } from "@effect/vitest"
import { gitWith, live } from "../support/layouts.js"
import { vcs } from "./support.js"

live("prints aligned text without colour in a pipe", function* () {
  const box = yield* gitWith({ a: "a\n", 中: "b\n" })
  yield* box.write("a", "b\n")
  yield* box.write("new", "")
  const head = (yield* box.git("rev-parse", "HEAD")).slice(0, 10)
  expect((yield* vcs(box, "snapshot")).stdout).toBe(`main  ${head}  2 changes  git\n`)
  expect((yield* vcs(box, "status")).stdout).toBe("On main.\nmodified   a\nuntracked  new\n")
  expect((yield* vcs(box, "diff", "a")).stdout).toBe(`${yield* box.git("diff", "--abbrev=10", "a")}\n`)
  expect(yield* vcs(box, "files", "-n", "1")).toMatchObject({
    stdout: "a\n",
    stderr: "There is more; pass --offset 1.\n",
  })
})

live("makes control characters from the repository harmless, and gives a file's exact bytes", function* () {
  const bytes = Buffer.from("caf\xe9\r\n\x1b[2Jend", "latin1")
  const box = yield* gitWith({ "new\nline": "", latin: bytes })
  yield* box.git("commit", "-q", "--allow-empty", "-m", "\x1b]0;title\x07 \u202egnp")
  expect((yield* vcs(box, "log", "-n", "1")).stdout).toContain("\\x1b]0;title\\x07 \\u202egnp")
  expect((yield* vcs(box, "files")).stdout).toBe("latin\nnew\\nline\n")
  expect((yield* vcs(box, "show", "latin")).bytes).toEqual(bytes)
})

live("draws the log as a graph", function* () {
  const box = yield* gitWith({ a: "a\n" })
  const [base, tree] = (yield* box.git("rev-parse", "HEAD", "HEAD^{tree}")).split("\n")
  const side = yield* box.git("commit-tree", tree, "-p", base, "-m", "side")
  const merge = yield* box.git("commit-tree", tree, "-p", base, "-p", side, "-m", "merge")
  const { stdout } = yield* vcs(box, "log", "--graph", merge)
  expect(stdout).toMatch(/^● {3}\w{10} .*merge.*\n├─╮\n│ ● \w{10} .*side.*\n├─╯\n● \w{10} .*base.*\n$/)
  expect((yield* vcs(box, "log", "--graph", "--json")).code).toBe(2)
})
