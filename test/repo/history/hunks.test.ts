import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { applyRuns, parseRuns } from "../../../src/diff/runs.js"
import { splitLines } from "../../../src/diff/text.js"
import { checkAuthorship } from "../../../src/git/client/commit.js"
import { random } from "../../faults/support.js"
import { commitFiles, layouts } from "../../support/layouts.js"
import { matrix } from "../../support/matrix.js"
import { open, real, reason } from "../../support/repos.js"
import { base, numbers, sh } from "../../support/situations.js"
import { short } from "../../support/writes.js"

const stored = (repo, path) => Effect.map(repo.readFile(path), (bytes) => Buffer.from(bytes).toString("latin1"))
const at = (hunks, path) => hunks.filter((hunk) => hunk.path === path).map(({ id }) => id)

const NO_END = "\\ No newline at end of file\n"

it.each([
  ["a\nb\nc\n", "@@ -1,3 +1,3 @@\n-a\n-b\n-c\n+A\n+B\n+C\n", [1, 3, 4, 6], "A\nb\nC\n"],
  ["a\nb\n", "@@ -1,2 +1,2 @@\n-a\n-b\n+A\n+B\n", [3], "a\nb\nA\n"],
  ["a\nb\n", "@@ -1,2 +1,2 @@\n-a\n-b\n+A\n+B\n", [1, 3, 4], "A\nB\nb\n"],
  ["x\r\na", "@@ -1,2 +1,3 @@\n x\r\n-a\n\\ No newline at end of file\n+a\r\n+b\r\n", [3], "x\r\na\r\nb\r\n"],
  ["a\n", "@@ -1 +1,2 @@\n a\n+b\n\\ No newline at end of file\n", [1], "a\nb"],
  ["elm", `@@ -1 +1,2 @@\n-elm\n${NO_END}+ash\n+elm\n`, [2], "ash\nelm"],
  ["elm", `@@ -1 +1,3 @@\n-elm\n${NO_END}+ash\n+elm\n+elm\n`, [2], "ash\nelm"],
  ["elm", `@@ -1 +1,3 @@\n-elm\n${NO_END}+ash\r\n+elm\r\n+fir\r\n`, [2, 4], "ash\r\nelm\r\nfir\r\n"],
  ["elm\nfir\n", `@@ -1,2 +1,2 @@\n-elm\n-fir\n+ash\n+elm\n${NO_END}`, [3], "ash\nelm\nfir\n"],
  ["a\r", `@@ -1 +1,2 @@\n-a\r\n${NO_END}+a\r\n+b\r\n`, [3], "a\r\nb\r\n"],
  ["a\r\nb\r\n", "@@ -1,2 +1,3 @@\n-a\r\n-b\r\n+a\n+x\n+b\n", [4], "a\r\nx\nb\r\n"],
  ["a\n", `@@ -1 +1,3 @@\n a\n+b\0\n+c\0\n${NO_END}`, [1, 2], "a\nb\0\nc\0"],
])("picks lines of %j by %j", (text, patch, lines, expected) => {
  const picks = parseRuns(`header\n${patch}`).map((run) => ({ run, takes: (line) => lines.includes(line) }))
  expect(applyRuns(text, picks)).toBe(expected)
})

it.each([
  [
    { author: " A B<a@b> ", date: "2020-02-03 04:05 -0730" },
    { author: "A B <a@b>", date: "2020-02-03T04:05:00-07:30" },
  ],
  [{ author: "someone" }, "ArgumentRefused"],
  [{ date: "2021-02-30" }, "ArgumentRefused"],
  [{ date: "yesterday" }, "ArgumentRefused"],
])("reads the authorship %j", (given, expected) =>
  expect(Effect.runSync(Effect.catchAll(checkAuthorship(given), ({ _tag }) => Effect.succeed(_tag)))).toEqual(expected),
)

describe.each(layouts.slice(0, 2))("hunks on $name", ({ backend, make }) => {
  real(matrix("are exact for line ends, twins, modes, links and binary files", backend === "jj"), function* () {
    const box = yield* make
    const files = {
      crlf: "a\r\nb\r\nc",
      twins: "1\nx\n2\nx\n3\nx\n",
      run: "1\n",
      bin: "\0a",
      gone: "1\n2\n",
      latin: "",
    }
    yield* commitFiles(box, backend, files)
    yield* sh(
      box,
      `printf 'A\\r\\nb\\r\\nC' >crlf; sed -i s/x/y/ twins; echo 2 >>run; chmod +x run; printf '\\0b' >bin; rm gone
      printf 'caf\\351\\ndiff --git a b\\n@@ x\\n' >latin; ln -s run link; touch empty`,
    )
    const repo = yield* open(box)
    const hunks = yield* repo.hunks()
    expect(new Set(hunks.map(({ id }) => id)).size).toBe(12)
    expect(yield* reason(repo.commit({ hunks: [`${at(hunks, "bin")}:1`], message: "m" }))).toBe("Invalid")

    const lines = [`${at(hunks, "gone")}:1`, ` ${at(hunks, "latin")[0].toUpperCase()}:1, 3`]
    const first = [at(hunks, "crlf")[1], at(hunks, "twins")[1], at(hunks, "run")[0], ...at(hunks, "bin")]
    yield* repo.commit({ hunks: [...first, ...lines], message: "some" })
    expect(yield* Effect.forEach(Object.keys(files), (path) => stored(repo, path))).toEqual([
      "a\r\nb\r\nC",
      "1\nx\n2\ny\n3\nx\n",
      "1\n",
      "\0b",
      "2\n",
      "caf\xe9\n@@ x\n",
    ])
    expect(yield* box.git("ls-tree", "main", "run")).toMatch(/^100755/)

    // The other ids still hold, also that of a twin which is the last one left.
    yield* repo.commit({ hunks: [at(hunks, "twins")[0], ...at(hunks, "link"), ...at(hunks, "empty")], message: "more" })
    yield* repo.commit({ hunks: [at(hunks, "twins")[2], at(hunks, "crlf")[0], at(hunks, "run")[1]], message: "rest" })
    expect((yield* repo.status()).map(({ path }) => path)).toEqual(["gone", "latin"])
  })
})

// git looks for a NUL in the first 8,000 bytes only, so a file that starts with this is text.
const DEEP = numbers(2000)

describe.each(layouts.slice(0, 2))("picked lines on $name", ({ backend, make }) => {
  // The old text, the new one, the lines to pick, the text with only those, and the text with all but those.
  const files = {
    nul: [`${DEEP}z\n`, `${DEEP}a\0\nb\0\nz\n`, "1", `${DEEP}a\0\nz\n`, `${DEEP}b\0\nz\n`],
    gains: ["oak\nelm", "oak\nash\nelm\n", "2", "oak\nash\nelm", "oak\nelm\n"],
    loses: ["oak\nelm\n", "oak\nash\nelm", "2", "oak\nash\nelm\n", "oak\nelm"],
    crlf: ["oak\r\nelm", "oak\r\nash\r\nelm\r\n", "2", "oak\r\nash\r\nelm", "oak\r\nelm\r\n"],
    syntax: ["-- a\n", `-- a\n${NO_END}@@ -1 +1 @@\n++ b`, "1,3", `-- a\n${NO_END}++ b`, "-- a\n@@ -1 +1 @@\n"],
  }
  const column = (index) => Object.fromEntries(Object.entries(files).map(([path, row]) => [path, row[index]]))
  const each = (read) => Effect.all(Object.fromEntries(Object.keys(files).map((path) => [path, read(path)])))
  const picked = (hunks) => hunks.map(({ id, path }) => `${id}:${files[path][2]}`)

  for (const write of ["commit", "amend", "split", "restore"]) {
    real(matrix(`keep their bytes and their places through ${write}`, backend === "jj"), function* () {
      const box = yield* make
      yield* commitFiles(box, backend, column(0))
      yield* each((path) => box.write(path, files[path][1]))
      const repo = yield* open(box)
      if (write === "split") yield* repo.commit({ paths: ["."], message: "all" })
      const hunks = picked(yield* repo.hunks(write === "split" ? { rev: "main" } : {}))
      if (write === "restore") {
        yield* repo.restore({ hunks })
        return expect(yield* each(box.read)).toEqual(column(4))
      }
      yield* write === "split" ? repo.split("main", { hunks, message: "m" }) : repo[write]({ hunks, message: "m" })
      const rev = write === "split" ? "main~1" : "main"
      expect(yield* each((path) => Effect.map(repo.readFile(path, { rev }), (b) => Buffer.from(b).toString()))).toEqual(
        column(3),
      )
      expect(yield* each(box.read)).toEqual(column(1))
    })
  }
})

real("any added lines of git's own diff land in their places, and any removed ones leave theirs", function* () {
  const box = yield* base()
  const next = random()
  const pick = (list) => list[Math.floor(next() * list.length)]
  const cases = Array.from({ length: 300 }, () => {
    const end = pick(["\n", "\r\n"])
    // No two lines are alike, so there is one right answer.
    const all = Array.from({ length: 1 + Math.floor(next() * 7) }, (_, n) => ({
      text: `${pick(["", "\\ ", "@@ -1 +1 @@", "-- ", "+", " ", "diff --git "])}${n}${pick(["", "", "\0", "\r "])}`,
      shared: next() < 0.5,
      picked: next() < 0.5,
    }))
    const textOf = (lines) =>
      lines
        .map(({ text }) => text + end)
        .join("")
        .slice(0, pick([undefined, -end.length]))
    const grows = next() < 0.5
    const [few, many] = [textOf(all.filter(({ shared }) => shared)), textOf(all)]
    return { all, grows, before: grows ? few : many, after: grows ? many : few }
  })
  const bare = (line) => line.replace(/\r?\n$/, "")
  for (const [n, { before }] of cases.entries()) yield* box.write(`c/${n}`, before)
  yield* box.git("add", "c")
  for (const [n, { after }] of cases.entries()) yield* box.write(`c/${n}`, after)
  yield* sh(box, "git diff --text -U2 >../patch")
  const patches = (yield* box.read("../patch")).split(/(?<=\n)(?=diff --git a)/)
  expect(patches.length).toBeGreaterThan(200)

  for (const patch of patches) {
    const { all, grows, before, after } = cases[/c\/(\d+)/.exec(patch)[1]]
    const taking = (wanted) =>
      applyRuns(
        before,
        parseRuns(patch).map((run) => ({ run, takes: (n) => wanted(bare([...run.removed, ...run.added][n - 1])) })),
      )
    expect([taking(() => false), taking(() => true)], patch).toEqual([before, after])
    const some = taking((line) => all.some(({ text, shared, picked }) => text === line && !shared && picked))
    expect(splitLines(some).map(bare), patch).toEqual(
      all.filter(({ shared, picked }) => shared || picked === grows).map(({ text }) => text),
    )
  }
})

describe("hunks on git", () => {
  const given = (name, script, check) =>
    real(name, function* () {
      const box = yield* Effect.tap(base(), (box) => sh(box, script))
      yield* check(yield* open(box), box)
    })

  given("refuses a twin once its file has changed", "sed -i '2a x' f; sed -i '7a x' f", function* (repo, box) {
    const [{ id }] = yield* repo.hunks()
    yield* sh(box, "sed -i '1i top' f")
    expect(yield* reason(repo.commit({ hunks: [id], message: "m" }))).toBe("NotFound")
  })

  given(
    "leaves the other staged hunks staged, and stores no file that was not chosen",
    "sed -i 's/^1$/staged/; s/^3$/junk/' f; git add f; sed -i 's/^5$/chosen/; s/^9$/unstaged/' f; echo secret >u",
    function* (repo, box) {
      const ids = at(yield* repo.hunks(), "f")
      yield* repo.commit({ hunks: [ids[2]], message: "m" })
      yield* repo.restore({ hunks: [ids[1]] })
      expect(yield* box.git("show", ":f")).toBe("staged\n2\n3\n4\nchosen\n6\n7\n8\n9")
      expect(yield* box.read("f")).toBe("staged\n2\n3\n4\nchosen\n6\n7\n8\nunstaged\n")
      yield* repo.amend({ hunks: [ids[3]] })
      expect(yield* short(box)).toBe("M  f\n?? u")
      expect(yield* sh(box, "git cat-file -e $(git hash-object u) || echo absent")).toBe("absent")
    },
  )

  given(
    "goes through filters and line-ending conversion, both ways",
    `git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z'
    echo 'f filter=up eol=crlf' >.git/info/attributes; sed -i 's/^1$/one/; s/^5$/five/; s/^9$/nine/; s/$/\\r/' f`,
    function* (repo, box) {
      const ids = at(yield* repo.hunks(), "f")
      yield* repo.commit({ hunks: [ids[0]], message: "m" })
      expect(yield* stored(repo, "f")).toBe("ONE\n2\n3\n4\n5\n6\n7\n8\n9\n")
      yield* repo.restore({ hunks: [ids[1]] })
      expect(yield* box.read("f")).toBe("one\n2\n3\n4\n5\n6\n7\n8\nnine\n".replaceAll("\n", "\r\n"))
    },
  )

  given("makes the first commit of a branch", "git switch -q --orphan new; seq 3 >n", function* (repo) {
    yield* repo.commit({ hunks: [`${at(yield* repo.hunks(), "n")}:2-3`], message: "m" })
    expect(yield* stored(repo, "n")).toBe("2\n3\n")
  })

  given(
    "restores staged, deleted and replaced files, and leaves what is ignored or another repository",
    `mkdir d; echo 1 >d/x; echo 1 >e; echo '*.log' >.gitignore; git add .; git commit -qm more
    git mv f g; rm e; mkdir e; echo 1 >e/y; echo 2 >d/x; git add d; echo 1 >d/x; echo keep >d/k.log; git init -q inner`,
    function* (repo, box) {
      expect((yield* repo.restore({ paths: ["."] })).paths).toEqual(["d/x", "e", "e/y", "f", "g"])
      expect([yield* short(box), yield* box.read("d/k.log")]).toEqual(["?? inner/", "keep\n"])
      expect(yield* reason(repo.restore({ paths: ["d/k.log"] }))).toBe("UnknownPath")
    },
  )
})
