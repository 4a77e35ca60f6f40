import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import * as Conflict from "../../src/diff/Conflict.js"
import { regionNumbers, replacements } from "../../src/diff/conflict/edits.js"
import { isLockFile } from "../../src/diff/lockFiles.js"
import { withNewLines } from "../../src/repo/conflicts/regions.js"
import { describeConflicts } from "../../src/repo/conflicts/stop.js"

const marked = (ours = "a\n", theirs = "b\n") => `<<<<<<< x\n${ours}=======\n${theirs}>>>>>>> y\n`
const raw = (text) => Buffer.from(text, "latin1")

describe("new lines for a region", () => {
  const resolved = (file, lines, options?) =>
    withNewLines("f", Conflict.parse(raw(file), options), lines, false).pipe(
      Effect.match({ onSuccess: (bytes) => Buffer.from(bytes).toString("latin1"), onFailure: (it) => it.message }),
      Effect.runSync,
    )

  it("take the file's line endings, last newline and BOM", () => {
    expect(resolved(`1\n${marked()}2\n`.replaceAll("\n", "\r\n"), { text: "x\ny" })).toBe("1\r\nx\r\ny\r\n2\r\n")
    expect(resolved(`1\n${marked()}2\n`, { text: "x\r\n" })).toBe("1\nx\n2\n")
    expect(resolved(`1\n${marked()}2\n`, { text: "" })).toBe("1\n2\n")
    const unended = { versions: { ours: raw("1\na"), theirs: raw("1\nb") } }
    expect(resolved(`1\n${marked()}`, { text: "x" }, unended)).toBe("1\nx")
    expect(resolved(`1\n${marked()}`, "both", unended)).toBe("1\na\nb")
    const bom = "\xef\xbb\xbf"
    expect(resolved(marked(`${bom}a\n`, `${bom}b\n`), "both")).toBe(`${bom}a\nb\n`)
    expect(resolved(marked(`${bom}a\n`, `${bom}b\n`), { text: "x" })).toBe(`${bom}x\n`)
    expect(resolved(`caf\xe9\n${marked()}`, { text: "x" })).toBe("caf\xe9\nx\n")
  })

  it("are refused where they would damage the file", () => {
    expect(resolved(`caf\xe9\n${marked()}`, { text: "é" })).toContain("not in UTF-8")
    expect(resolved(marked(), { text: "x\n>>>>>>> y" })).toContain("Line 2 of the text is a conflict marker")
    expect(resolved(`1\n${marked()}2\n`, { text: "1\nx\n2\n" })).toContain("repeats the rest")
  })
})

it("regions that look alike keep their numbers, whichever are settled", () => {
  const file = (open) => Conflict.parse([0, 1, 2, 3].map((n) => `gap\n${open.includes(n) ? marked() : "a\n"}`).join(""))
  for (let bits = 0; bits < 16; bits++) {
    const open = [0, 1, 2, 3].filter((n) => bits & (1 << n))
    expect(regionNumbers(file([0, 1, 2, 3]), file(open))).toEqual(open)
  }
  expect(regionNumbers(file([0]), file([0, 1]))).toBe(null)
})

it("an edit counts as a region's resolution only where its bounds are sure", () => {
  const found = (original, edited) =>
    replacements(Conflict.parse(original), raw(edited)).map(({ start, end }) => edited.slice(start, end))
  expect(found(`1\n${marked()}}\n2\n3\n4\n`, "1\nx\n}\n}\n2\n3\nelsewhere\n")).toEqual(["x\n}\n"])
  expect(found(`${marked()}1\n${marked()}`, "1\ny")).toEqual(["", "y"])
  expect(found(`1\n${marked()}2\n`, "1\nx\nchanged\n")).toEqual([])
  expect(found(`${marked()}\n${marked()}`, "x\n\ny\n\nz\n")).toEqual([])
})

it("a description is bounded, and marks each file that it cuts", () => {
  const paths = Array.from({ length: 100 }, (_, n) => ({ path: `f${n}`, kind: "bothModified" }))
  const region = (text) => ({ startLine: 1, endLine: 5, base: null, sides: [{ label: "HEAD", text }] })
  const read = []
  const files = Effect.runSync(
    describeConflicts({
      conflicts: Effect.succeed(paths),
      conflictSides: Effect.succeed({ operation: "merge", ours: "one", theirs: "two" }),
      conflictRegions: (path) =>
        Effect.sync(() => ({
          ...paths[read.push(path) - 1],
          regions: Array(4).fill(region("x".repeat(path === "f0" ? 5000 : 1))),
        })),
    }),
  )
  expect([read.length, files.length, files.flatMap(({ regions }) => regions).length]).toEqual([10, 100, 30])
  expect(files[0]).toMatchObject({ ours: "one", regions: [], note: "Not shown: 4 of its 4 regions." })
  for (const { regions, truncated = false } of files) expect(truncated).toBe(regions.length < 4)
})

it("a lock file is known by its name, in any directory", () => {
  const paths = ["web/package-lock.json", "Cargo.lock", "go.sum", "src/lock.ts", "yarn.lock/notes", "my-go.sum"]
  expect(paths.filter(isLockFile)).toEqual(paths.slice(0, 3))
})
