// Guesses about uncommitted changes. `vcs restore` discards more than git's commands do, new files and staged
// changes too, so these give it exactly the files that git would have replaced.
import * as Effect from "effect/Effect"
import { parentsOf } from "../../files/relativePaths.js"
import { quoted } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
import { pickSide } from "./conflicts.js"
import {
  type Answer,
  advise,
  call,
  type Guess,
  inRepo,
  messageOf,
  pathsOr,
  type Read,
  run,
  type Typed,
  write,
} from "./Guess.js"
import {
  bothNames,
  changesAt,
  fromHere,
  inFull,
  isConflicted,
  isNew,
  type Paths,
  pathOf,
  restoring,
  shown,
  trackedPaths,
} from "./paths.js"

const pickHunks = (paths: Paths, ...then: Paths): Answer =>
  advise(
    `Nothing here is interactive; ${call("hunks", ...(paths.length === 0 ? [] : pathsOr(paths)))} lists the changes with ids, and ${call(...then, "--hunk", "ID")} takes those that you name.`,
  )

/** The first typed path that has none of these files. git then changes nothing at the others either. */
const unmatched = (typed: Typed, repo: Repo, given: Paths, files: Paths): Read<string | undefined> =>
  Effect.map(fromHere(typed, given), (paths) => {
    const known = new Set(inFull(repo, [...files, ...parentsOf(files), ...files.slice(0, 1).map(() => ".")]))
    return given[paths.findIndex((path) => !known.has(path))]
  })

/** git's `checkout -- PATH`, which goes back to the index. */
const discardUnstaged = (typed: Typed, repo: Repo, paths: Paths): Read<Answer> =>
  Effect.gen(function* () {
    const entries = yield* changesAt(typed, repo, paths)
    const conflicted = entries.filter(isConflicted).map(pathOf)
    if (conflicted.length > 0) return pickSide(yield* shown(typed, repo, conflicted), "ours")
    const committed = yield* repo.listFiles({ paths: yield* fromHere(typed, paths) })
    const stray = yield* unmatched(typed, repo, paths, [...committed, ...entries.flatMap(trackedPaths)])
    if (stray !== undefined)
      return advise(`No tracked file is at ${quoted(stray)}; \`vcs restore PATH\` removes a new one.`)
    const edited = entries.filter((entry) => entry.unstaged !== false && !isNew(entry))
    const partly = edited.filter(({ staged }) => staged)
    if (partly.length === 0) return write(typed, restoring(repo, edited.flatMap(trackedPaths)))
    const gone = partly.filter(({ kind }) => kind === "deleted")
    const names = yield* shown(typed, repo, (gone.length > 0 ? gone : partly).map(pathOf))
    if (gone.length > 0) {
      return advise(
        `Only the index still holds ${names.join(" ")}, and no command here writes a file from it; ${call("diff", "--staged", "--", ...names)} shows what is staged.`,
      )
    }
    return advise(
      `There are staged changes too, and ${call("restore", ...names)} discards both; to keep some, pick from ${call("hunks", ...names)} for \`vcs restore --hunk ID\`.`,
    )
  })

/** git's `checkout REV -- PATH`, which removes no file. */
const takeFrom = (typed: Typed, repo: Repo, rev: string, given: Paths): Read<Answer> =>
  Effect.gen(function* () {
    const paths = yield* fromHere(typed, given)
    const there = new Set(yield* repo.listFiles({ rev, paths }))
    const stray = yield* unmatched(typed, repo, given, [...there])
    if (stray !== undefined)
      return advise(`${rev} has no ${quoted(stray)}; ${call("files", "--rev", rev)} lists its files.`)
    const differing = [
      ...(yield* repo.diffStat({ from: rev, paths, namesOnly: true })),
      ...(yield* repo.status({ paths })),
    ]
    const names = new Set(differing.flatMap(bothNames))
    const taken = [...names].filter((path) => there.has(path))
    return write(typed, restoring(repo, taken, "--from", rev))
  })

const checkout = inRepo(function* (typed, repo) {
  const { words, literals, all } = typed
  const [first, ...others] = all
  if (first === undefined) return undefined
  if (others.length > 0 && words.length > 0 && (yield* typed.isRevision(first))) {
    return yield* takeFrom(typed, repo, first, others)
  }
  if (literals.length > 0) return words.length === 0 ? yield* discardUnstaged(typed, repo, all) : undefined
  // Without `--`, a word is a path only if it is no revision and git knows a file there.
  if (yield* Effect.isSuccess(repo.resolve(first))) return undefined
  const known = yield* Effect.orElseSucceed(repo.listFiles({ paths: yield* fromHere(typed, [first]) }), () => [])
  return known.length > 0 ? yield* discardUnstaged(typed, repo, all) : undefined
})

const interactive = ["p", "patch", "i", "interactive"]

export const changeGuesses: ReadonlyArray<Guess> = [
  {
    words: ["add", "commit"],
    when: interactive,
    values: ["m", "message"],
    switches: ["amend"],
    answer: (typed) => pickHunks(typed.all, ...(typed.has("amend") ? ["amend"] : ["commit", ...messageOf(typed)])),
  },
  { words: ["checkout", "restore"], when: ["p", "patch"], answer: ({ all }) => pickHunks(all, "restore") },
  { words: ["reset"], when: ["p", "patch"], answer: () => pickHunks([], "commit", "-m", "MESSAGE") },
  {
    words: ["checkout", "restore"],
    when: ["ours", "theirs"],
    answer: ({ all, has }) => pickSide(all, has("ours") ? "ours" : "theirs"),
  },
  { words: ["checkout"], switches: ["f", "force"], after: "UnknownRevision", answer: checkout },
  {
    words: ["clean"],
    answer: inRepo(function* (typed, repo) {
      const added = (yield* changesAt(typed, repo, typed.all.length === 0 ? ["."] : typed.all)).filter(isNew)
      if (added.length === 0) return { done: "There is no new file here, and ignored ones are never removed." }
      return advise(`${call("restore", ...(yield* shown(typed, repo, added.map(pathOf))))} removes the new files.`)
    }),
  },
  {
    words: ["rm", "file untrack"],
    switches: ["cached"],
    answer: ({ all, has }) => {
      const paths = pathsOr(all)
      const untrack = call("commit", "-m", "MESSAGE", ...paths.flatMap((path) => ["--untrack", path]))
      return advise(
        has("cached")
          ? `${untrack} takes it out of the repository, and leaves it on disk.`
          : `Delete it on disk, and then ${call("commit", "-m", "MESSAGE", ...paths)}, or in a conflict ${call("conflict", "resolve", ...paths, "file")}; to keep it on disk, ${untrack}.`,
      )
    },
  },
  {
    words: ["mv"],
    answer: ({ all }) => advise(`Move it on disk, and then ${call("commit", "-m", "MESSAGE", ...pathsOr(all))}.`),
  },
  {
    words: ["commit"],
    when: ["no-edit"],
    answer: inRepo(function* ({ all, flags }, repo) {
      return all.length === 0 && (yield* repo.snapshot).operation === "merge" ? run("continue", ...flags) : undefined
    }),
  },
  {
    words: ["commit"],
    when: ["A"],
    answer: (typed) => advise(`Name "." for everything: ${call("commit", ...typed.rest, ".")}.`),
  },
  { words: ["commit"], when: ["v", "verbose", "o", "only"], answer: ({ rest }) => run("commit", ...rest) },
]
