// Random questions about a long history, each compared with what git itself prints.
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { matrix } from "../../support/matrix.js"
import { all, open, real } from "../../support/repos.js"
import { hasTools } from "../../support/tools.js"
import { authors, COMMITS, dice, history, timeOf } from "./history.js"

const letter = { added: "A", modified: "M", deleted: "D", renamed: "R" }
const row = ({ kind, oldPath, path }) => [letter[kind], ...(oldPath === null ? [] : [oldPath]), path].join("\t")
const iso = (commit) => new Date(timeOf(commit) * 1000).toISOString()

/** Each case is a name, our answer as lines, and git's arguments for the same lines. */
const casesFor = (repo, roll, files) => {
  const pick = (list) => list[roll(list.length)]
  const [file, word, author, rev] = [pick(files), `word${roll(300)}_`, pick(authors), `main~${1 + roll(2000)}`]
  const [since, line, ticket, minor] = [roll(COMMITS - 900), 1 + roll(18), `T-${roll(50)}.`, roll(11)]
  const lines = (read, show) => Effect.map(Effect.isEffect(read) ? read : all(read), (items) => items.flatMap(show))
  const log = (options, ...args) => [lines(repo.log(options), ({ id }) => id), ["log", "--format=%H", ...args]]
  const search = (options, ...args) => [
    lines(repo.search(options), ({ path, line, text, context }) =>
      [`${options.rev ? `${options.rev}:` : ""}${path}`, line, text].join(context ? "-" : ":"),
    ),
    ["grep", "-n", ...args],
  ]
  const names = (options, ...args) => [
    lines(repo.diffStat({ ...options, namesOnly: true }), row),
    ["diff", "--name-status", ...args],
  ]
  const patches = (diff) => lines(diff, ({ patch }) => patch.trimEnd().split("\n"))
  const tags = (options, ...args) => [
    lines(
      repo.listTags(options),
      ({ name, date, message }) => `${name} ${Date.parse(date) / 1000} ${message?.split("\n")[0] ?? ""}`,
    ),
    [
      "-c",
      "versionsort.suffix=-",
      "tag",
      "--format=%(refname:short) %(creatordate:unix) %(if)%(tag)%(then)%(subject)%(end)",
      ...args,
    ],
  ]
  return {
    search: search({ pattern: "call(word7" }, "--untracked", "-F", "call(word7"),
    searchAt: search(
      { pattern: "WORD1\\d_", regex: true, ignoreCase: true, rev, context: 1 },
      "-iEC1",
      "word1[0-9]_",
      rev,
    ),
    searchIn: search(
      { pattern: "call", rev, paths: ["src"], globs: ["*.{ts,c}", "!deep"] },
      "call",
      rev,
      "src/*.ts",
      "src/*.c",
      ":!src/deep",
    ),
    author: log(
      { author: author.toUpperCase(), since: iso(since), until: iso(since + 900) },
      "-F",
      `--author=${author}`,
      `--since=${iso(since)}`,
      `--until=${iso(since + 900)}`,
    ),
    message: log({ message: ticket, rev, skip: 2, limit: 5 }, "-F", `--grep=${ticket}`, "--skip=2", "-5", rev),
    content: log({ content: word }, `-S${word}`),
    follow: log({ paths: [file], follow: true }, "--follow", "--", file),
    lines: log({ paths: [file], startLine: line, endLine: line + 2 }, "-s", `-L${line},${line + 2}:${file}`),
    firstParent: log({ rev: `${rev}..main`, firstParent: true, limit: 300 }, "--first-parent", "-300", `${rev}..main`),
    globs: log({ globs: ["docs/*.md"], limit: 100 }, "-100", "--", "docs/*.md"),
    files: [
      lines(repo.log({ rev, files: true, limit: 250 }), ({ id, files }) => [id, ...files.map(row)]),
      ["log", "--format=%H", "--name-status", "--diff-merges=first-parent", "-250", rev],
    ],
    refs: [
      lines(repo.log({ rev, limit: 200 }), ({ id, refs }) => `${id} ${refs.join(", ")}`),
      ["log", "--format=%H %D", "-200", rev],
    ],
    show: [
      Effect.flatMap(repo.showCommit({ rev }), ({ diff }) => patches(diff)),
      ["-c", "core.abbrev=10", "show", "--format=", "--diff-merges=first-parent", rev],
    ],
    whitespace: [
      patches(repo.diff({ from: rev, to: "main", ignoreWhitespace: true, globs: ["*.c"] })),
      ["-c", "core.abbrev=10", "diff", "-w", rev, "main", "--", "*.c"],
    ],
    names: names({ from: `${rev}~80`, to: rev }, `${rev}~80`, rev),
    namesOnDisk: names({ from: rev, globs: ["*.md"] }, rev, "--", "*.md"),
    listFiles: [repo.listFiles({ globs: ["src/**/*.md"] }), ["ls-files", "src/*.md"]],
    branches: [
      lines(repo.listBranches({ contains: rev, pattern: "top*0" }), ({ name }) => name),
      ["branch", "--list", "--format=%(refname:short)", "--contains", rev, "top*0"],
    ],
    byVersion: tags({ sort: "version", contains: rev }, "--sort=-v:refname", "--contains", rev),
    byDate: tags({ sort: "date", merged: rev, reverse: true }, "--sort=creatordate", "--merged", rev),
    byPattern: tags({ pattern: `v${minor}.*` }, "--list", `v${minor}.*`),
  }
}

const compare = (seed, backend, rounds) =>
  function* () {
    const box = yield* history(seed, backend)
    const repo = yield* open(box)
    const files = yield* repo.listFiles()
    const roll = dice(seed + 1000)
    const filled = new Set()
    for (let round = 0; round < rounds; round++) {
      for (const [name, [ours, args]] of Object.entries(casesFor(repo, roll, files))) {
        const printed = yield* Effect.orElseSucceed(box.git(...args), () => "")
        const theirs = printed
          .split("\n")
          .filter((line) => line !== "" && line !== "--")
          .map((line) => line.replace(/^R\d+/, "R").replace("tag: ", ""))
        expect(yield* ours, `git ${args.join(" ")}`).toEqual(theirs)
        if (theirs.length > 0) filled.add(name)
      }
    }
    expect([...filled].sort()).toEqual(Object.keys(casesFor(repo, roll, files)).sort())
  }

describe("reads of a long history agree with git", () => {
  real("on git", compare(1, "git", 2))
  real(matrix("on git, with another seed"), compare(2, "git", 6))
})

describe.skipIf(!hasTools)("reads of a long history agree with git", () => {
  real(matrix("on jj"), compare(3, "jj", 2))
})
