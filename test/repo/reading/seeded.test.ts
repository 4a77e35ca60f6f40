// Random questions about a long history, each compared with what git itself prints.
import { dirname, extname } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { matrix } from "../../support/matrix.js"
import { all, open, real } from "../../support/repos.js"
import { hasTools } from "../../support/tools.js"
import { dice, history } from "./history.js"

const letter = { added: "A", modified: "M", deleted: "D", renamed: "R" }
const row = ({ kind, oldPath, path }) => [letter[kind], ...(oldPath === null ? [] : [oldPath]), path].join("\t")
const wordsOf = (text) => text.match(/[A-Za-z]\w{5,}/g) ?? ["e"]

/** What one round asks about, drawn with plain git from the history itself. */
const draw = (box, roll) =>
  Effect.gen(function* () {
    const pick = (list) => list[roll(list.length)]
    const git = (...args) => Effect.map(box.git(...args), (out) => out.split("\n").filter(Boolean))
    const times = yield* git("log", "--first-parent", "--format=%cI")
    const depth = 1 + roll(Math.floor((times.length * 2) / 3))
    const rev = `main~${depth}`
    const counts = (yield* git("grep", "-Icz", "", "main", "--", "*/*.*")).map((each) => each.slice(5).split("\0"))
    const [file, length] = pick(counts.filter(([, length]) => length > 2))
    const [author, message] = (yield* box.git("log", "-1", "--format=%an%x00%B", `${rev}~9`)).split("\0")
    const [branch, tag] = [pick(yield* git("branch", "--format=%(refname:short)")), pick(yield* git("tag"))]
    return {
      rev,
      file,
      author,
      line: 1 + roll(length - 2),
      top: file.split("/")[0],
      ending: extname(file).slice(1),
      word: pick(wordsOf(yield* box.read(file))),
      copied: pick(wordsOf(yield* box.read("untracked.txt"))),
      said: pick(message.match(/\S+/g)).slice(0, 3),
      since: times.slice(depth, depth + 900).at(-1),
      until: times[depth],
      branches: `${branch.slice(0, 3)}*${branch.at(-1)}`,
      versions: `${tag.slice(0, -2)}*`,
    }
  })

/** Each case is a name, our answer as lines, and git's arguments for the same lines. */
const casesFor = (repo, drawn) => {
  const { rev, file, author, line, top, ending, word, copied, said, since, until, branches, versions } = drawn
  const siblings = `${dirname(file)}/*.${ending}`
  const lines = (read, show) => Effect.map(Effect.isEffect(read) ? read : all(read), (items) => items.flatMap(show))
  const log = (options, ...args) => [lines(repo.log(options), ({ id }) => id), ["log", "--format=%H", ...args]]
  const search = (options, ...args) => [
    lines(repo.search(options), ({ path, line, text, context }) =>
      [`${options.rev ? `${options.rev}:` : ""}${path}`, line, text].join(context ? "-" : ":"),
    ),
    ["grep", "-In", ...args],
  ]
  const names = (options, ...args) => [
    lines(repo.diffStat({ ...options, namesOnly: true }), row),
    ["diff", "--name-status", ...args],
  ]
  const patches = (diff) => lines(diff, ({ patch }) => patch.split("\n").slice(0, -1))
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
    search: search({ pattern: copied }, "--untracked", "-F", copied),
    searchAt: search(
      { pattern: `${word.slice(0, -1).toUpperCase()}\\w`, regex: true, ignoreCase: true, rev, context: 1 },
      "-iEC1",
      `${word.slice(0, -1)}[a-z0-9_]`,
      rev,
    ),
    searchIn: search(
      { pattern: "(", rev, paths: [top], globs: [`*.{${ending},c}`, "!deep"] },
      "-Fe",
      "(",
      rev,
      "--",
      `${top}/*.${ending}`,
      `${top}/*.c`,
      `:!${top}/deep`,
    ),
    author: log(
      { author: author.toUpperCase(), since, until },
      "-i",
      "-F",
      `--author=${author}`,
      `--since=${since}`,
      `--until=${until}`,
    ),
    message: log({ message: said, rev, skip: 2, limit: 5 }, "-i", "-F", `--grep=${said}`, "--skip=2", "-5", rev),
    content: log({ content: word }, `-S${word}`),
    follow: log({ paths: [file], follow: true }, "--follow", "--", file),
    lines: log({ paths: [file], startLine: line, endLine: line + 2 }, "-s", `-L${line},${line + 2}:${file}`),
    firstParent: log({ rev: `${rev}..main`, firstParent: true, limit: 300 }, "--first-parent", "-300", `${rev}..main`),
    globs: log({ globs: [siblings], limit: 100 }, "-100", "--", `:(glob)${siblings}`),
    files: [
      lines(repo.log({ rev, files: true, limit: 250 }), ({ id, files }) => [id, ...files.map(row)]),
      ["log", "--format=%H", "--name-status", "--diff-merges=first-parent", "-250", rev],
    ],
    refs: [
      lines(repo.log({ rev, limit: 200, refs: true }), ({ id, refs }) => `${id} ${refs.join(", ")}`),
      ["log", "--format=%H %D", "-200", rev],
    ],
    show: [
      Effect.flatMap(repo.showCommit({ rev }), ({ diff }) => patches(diff)),
      ["-c", "core.abbrev=10", "show", "--format=", "--diff-merges=first-parent", rev],
    ],
    whitespace: [
      patches(repo.diff({ from: rev, to: "main", ignoreWhitespace: true, globs: [`*.${ending}`] })),
      ["-c", "core.abbrev=10", "diff", "-w", rev, "main", "--", `*.${ending}`],
    ],
    names: names({ from: `${rev}~80`, to: rev }, `${rev}~80`, rev),
    namesOnDisk: names({ from: rev, globs: [`*.${ending}`] }, rev, "--", `*.${ending}`),
    listFiles: [repo.listFiles({ globs: [`${top}/**/*.${ending}`] }), ["ls-files", `${top}/*.${ending}`]],
    branches: [
      lines(repo.listBranches({ contains: rev, pattern: branches }), ({ name }) => name),
      ["branch", "--list", "--format=%(refname:short)", "--contains", rev, branches],
    ],
    byVersion: tags({ sort: "version", contains: rev }, "--sort=-v:refname", "--contains", rev),
    byDate: tags({ sort: "date", merged: rev, reverse: true }, "--sort=creatordate", "--merged", rev),
    byPattern: tags({ pattern: versions }, "--list", versions),
  }
}

const compare = (seed, backend, rounds) =>
  function* () {
    const box = yield* history(seed, backend)
    const repo = yield* open(box)
    const roll = dice(seed + 1000)
    const answered = {}
    for (let round = 0; round < rounds; round++) {
      for (const [name, [ours, args]] of Object.entries(casesFor(repo, yield* draw(box, roll)))) {
        const foundNothing = ({ exitCode }) => args[0] === "grep" && exitCode === 1
        const printed = yield* Effect.catchIf(box.git(...args), foundNothing, () => Effect.succeed(""))
        // A match comes without its line ending, and a patch with it.
        const theirs = (args[0] === "grep" ? printed.replaceAll("\r\n", "\n") : printed)
          .split("\n")
          .filter((line) => line !== "" && line !== "--")
          .map((line) => line.replace(/^R\d+/, "R").replace("tag: ", ""))
        expect(yield* ours, `git ${args.join(" ")}`).toEqual(theirs)
        answered[name] ||= theirs.length > 0
      }
    }
    expect(Object.keys(answered).filter((name) => !answered[name])).toEqual([])
  }

describe("reads of a long history agree with git", () => {
  real("on git", compare(1, "git", 2))
  real(matrix("on git, with another seed"), compare(2, "git", 6))
})

describe.skipIf(!hasTools)("reads of a long history agree with git", () => {
  real(matrix("on jj"), compare(3, "jj", 2))
})
