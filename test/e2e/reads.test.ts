import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { overCliInProcess, overMcp } from "../support/commands.js"
import { commitFiles, layouts, live } from "../support/layouts.js"
import { long } from "../support/matrix.js"

const argumentsOf = {
  repo_show_file: { path: "é 中.txt", start_line: 2 },
  repo_annotate: { path: "é 中.txt" },
  repo_merge_base: { a: "main", b: "other" },
  repo_try_merge: { source: "other" },
  repo_hunks: { rev: "other" },
  repo_search: { pattern: "two" },
  repo_conflict_regions: { path: "a" },
}

describe.each(layouts)("on $name", ({ name: layout, make, backend }) => {
  const title = "every read gives the SDK's client what `vcs --json` prints, byte for byte"
  live(long(title, layout === "jj alone"), function* () {
    const box = yield* make
    yield* commitFiles(box, backend, { a: "a\n", "é 中.txt": "one\ntwo\n" })
    yield* Sandbox.remote(box)
    const { answer, call, tools } = yield* overMcp(box, "--allow-write")
    yield* call("repo_tag_create", { name: "v1" })
    yield* call("repo_create_branch", { name: "other" })
    for (const branch of ["other", "main"]) {
      yield* call("repo_checkout", { reference: branch })
      yield* box.write("a", `${branch}\n`)
      yield* call("repo_commit", { paths: ["a"], message: branch })
    }
    yield* call("repo_merge", { source: "other" })
    yield* box.write("new", "new\n")

    const cli = yield* overCliInProcess(box, "--hardened")
    const reads = (yield* tools).filter(({ name, annotations }) => name.startsWith("repo_") && annotations.readOnlyHint)
    expect(reads).toHaveLength(25)
    for (const { name } of reads) {
      const [viaMcp, viaCli] = yield* Effect.forEach([answer, cli.answer], (ask) => ask(name, argumentsOf[name]))
      expect({ name, ...viaMcp }).toEqual({ name, text: viaCli.text, isError: false })
    }
    expect((yield* answer("repo_show_file", argumentsOf.repo_show_file)).text).toBe("two\n")
  })
})
