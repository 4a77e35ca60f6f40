// Guesses about reading.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { NUMBER_FLAG } from "../../operations/aliases.js"
import { logEntryOf } from "../../repo/log/git.js"
import { advise, call, type Guess, inRepo, isPlain, run, sameAs, type Typed } from "./Guess.js"

// Each is a run of its own.
const MOST_PATCHES = 10

/** The revisions at the start of a line, and the paths after them. */
function* revisionsAndPaths({ words, all, isRevision }: Typed) {
  const revs = yield* Effect.takeWhile(words, isRevision)
  return { revs, paths: all.slice(revs.length) }
}

const logPatches = inRepo(function* (typed, repo) {
  const { revs, paths } = yield* revisionsAndPaths(typed)
  const [limit] = typed.values("n", "limit", "max-count", NUMBER_FLAG)
  const here = yield* typed.here
  const full = paths.map((path) => resolve(here, path))
  const most = Math.min(Number(limit ?? Number.POSITIVE_INFINITY), MOST_PATCHES + 1)
  const log = repo.log({ revs, paths: full.length > 0 ? full : undefined, limit: most })
  const commits = [...(yield* Stream.runCollect(log))]
  if (commits.length === 0) return { done: "There are no such commits." }
  if (commits.length > MOST_PATCHES || !isPlain(typed)) {
    return advise(
      `${call("log", "--brief", ...typed.rest)} lists the commits, and \`vcs show ID\` gives a patch; -p takes only revisions, paths and -n up to ${MOST_PATCHES}.`,
    )
  }
  const ordered = typed.has("reverse") ? commits.toReversed() : commits
  return { run: ordered.map(({ id }) => ["show-commit", ...typed.flags, id, ...full]) }
})

const showSummary = inRepo(function* (typed, repo) {
  const { revs, paths } = yield* revisionsAndPaths(typed)
  const lines = yield* Effect.forEach(revs.length === 0 ? ["HEAD"] : revs, (rev) =>
    Effect.gen(function* () {
      const { id, parents } = yield* logEntryOf(repo, yield* repo.resolve(rev))
      const [parent] = parents
      const header = ["log", ...[id, ...parents.map((it) => `^${it}`)].flatMap((it) => ["--rev", it]), ...typed.flags]
      if (typed.has("s", "no-patch")) return [header]
      if (parent === undefined) return [[...header, "--files"]]
      const form = ["numstat", "name-only", "name-status"].find((name) => typed.has(name)) ?? "stat"
      return [header, ["diff", `--${form}`, "--from", parent, "--to", id, ...typed.globals, "--", ...paths]]
    }),
  )
  return { run: lines.flat() }
})

export const readGuesses: ReadonlyArray<Guess> = [
  { words: ["st"], answer: sameAs("status") },
  { words: ["status"], when: ["b", "branch"], switches: ["s", "short"], answer: sameAs("status") },
  {
    words: ["log", "show"],
    when: ["format", "pretty"],
    values: ["format", "pretty"],
    answer: () =>
      advise("There are no formats; `vcs log --brief` gives ids and subjects, and `vcs log --json` every field."),
  },
  {
    words: ["log", "show"],
    when: ["decorate", "no-decorate", "abbrev-commit"],
    answer: ({ command, rest }) => run(command, ...rest),
  },
  {
    words: ["log"],
    when: ["p", "patch", "u"],
    switches: ["reverse", "stat", "oneline"],
    values: ["n", "limit", "max-count", NUMBER_FLAG],
    answer: logPatches,
  },
  {
    words: ["log"],
    when: ["stat", "numstat", "shortstat", "summary"],
    answer: ({ rest }) => ({ run: [["log", "--files", ...rest]], note: "`vcs show --stat REV` has the line counts." }),
  },
  {
    words: ["log"],
    when: ["all", "branches"],
    answer: inRepo(function* ({ rest, has }, repo) {
      const others = has("all") ? [...(yield* repo.listBranches({ remote: true })), ...(yield* repo.listTags())] : []
      const tips = new Set([...(yield* repo.listBranches()), ...others].flatMap(({ id }) => id ?? []))
      return run("log", ...[...(has("all") ? ["HEAD"] : []), ...tips].flatMap((id) => ["--rev", id]), ...rest)
    }),
  },
  { words: ["show"], when: ["stat", "numstat", "name-only", "name-status", "s", "no-patch"], answer: showSummary },
  { words: ["show", "diff"], when: ["p", "patch", "git"], answer: ({ command, rest }) => run(command, ...rest) },
  { words: ["diff"], when: ["r"], values: ["r"], answer: ({ rest, values }) => run("show", ...values("r"), ...rest) },
  { words: ["diff"], when: ["shortstat", "summary"], answer: sameAs("diff-stat") },
  {
    words: ["diff"],
    when: ["check"],
    answer: () =>
      advise("`vcs conflict list` names the files with conflicts, and `vcs grep '^<<<<<<<'` finds markers."),
  },
  {
    words: ["log", "amend", "squash", "split", "drop", "reorder", "revert", "files", "annotate", "hunks"],
    when: ["r", "revision"],
    values: ["r", "revision"],
    answer: ({ command, rest, values }) =>
      run(command, ...values("r", "revision").flatMap((rev) => ["--rev", rev]), ...rest),
  },
  {
    words: ["file show", "cat"],
    values: ["r"],
    answer: ({ rest, values }) => run("show", ...values("r").flatMap((rev) => ["--rev", rev]), ...rest),
  },
  { words: ["cat-file"], when: ["p"], answer: sameAs("show") },
  { words: ["file list"], answer: sameAs("files") },
  { words: ["file annotate"], answer: sameAs("annotate") },
  {
    words: ["ls-tree"],
    answer: ({ all: [rev = "HEAD", ...paths] }) => advise(`Use ${call("files", "--rev", rev, ...paths)}.`),
  },
  {
    words: ["rev-list", "shortlog", "cherry"],
    answer: ({ all }) => advise(`${call("log", "--brief", ...all)} gives a line for each commit.`),
  },
  { words: ["evolog", "obslog"], answer: sameAs("reflog") },
  { words: ["root"], answer: sameAs("rev-parse", "--show-toplevel") },
  { words: ["version"], answer: sameAs("--version") },
]
