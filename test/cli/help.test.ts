import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { version } from "../../src/version.js"
import { live } from "../support/layouts.js"
import { vcs } from "./support.js"

live("has a version, and help with examples", function* () {
  const box = yield* Sandbox.empty()
  expect((yield* vcs(box, "--version")).stdout).toBe(`${version}\n`)
  expect((yield* vcs(box)).stdout).toMatch(
    /Examples:\n {2}vcs snapshot\n(\P{Cc}|\n)*pr +list {2}for-branch(\P{Cc}|\n)*$/u,
  )
  expect((yield* vcs(box, "pr", "merge", "--help")).stdout).toContain("Example:\n  vcs pr merge 7 squash")
})

live("names the flags of every command in one line, which the overview explains", function* () {
  const box = yield* Sandbox.empty()
  const { stdout } = yield* vcs(box, "commit", "--help")
  expect(stdout.split("\n").filter((line) => /--hardened|--timeout/.test(line))).toEqual([
    expect.stringMatching(/^Every command also takes -C --json .*`vcs --help`/),
  ])
  expect(stdout).toContain("Ids from `vcs hunks`")
  expect((yield* vcs(box, "--help")).stdout).toMatch(/--timeout SECONDS +The deadline/)
})

live("shows aliases beside the command that they lead to, and beside the one whose words they have", function* () {
  const box = yield* Sandbox.empty()
  const help = (...words) => Effect.map(vcs(box, ...words, "--help"), ({ stdout }) => stdout)
  const row = /^ {2}vcs checkout -b +vcs branch create --checkout$/m
  expect(yield* help("checkout")).toMatch(row)
  expect(yield* help("branch", "create")).toMatch(row)
  expect(yield* help("branch")).toMatch(/branch rename +Rename.*vcs branch -D +vcs branch delete --force\n/s)
  expect(yield* help("blame")).toMatch(/vcs annotate <PATH>.*-L LINES = --lines/s)
  expect(yield* help("log")).toMatch(/vcs log REV +vcs log --rev REV\n.* {2}-LIMIT = --limit/s)
  expect(yield* help()).toMatch(/Aliases:\n.* {2}blame +annotate\n/s)
})
