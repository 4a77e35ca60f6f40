// Guesses about uncommitted changes. `vcs restore` discards more than git's commands do, new files and staged
// changes too, so these give it exactly the files that git would have replaced.
import { isAbsolute, join, relative, resolve } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { overlapping, parentsOf } from "../../files/relativePaths.js"
import { commitId, union } from "../../jj/quote.js"
import { limits } from "../../operations/arguments.js"
import { checkPathsIfEmpty } from "../../operations/repo/define.js"
import { inWords, shortId } from "../../render/text.js"
import { mapGitErrors } from "../../repo/git/errors.js"
import { mapJjErrors } from "../../repo/jj/errors.js"
import type { StatusEntry } from "../../repo/model.js"
import { quoted } from "../../repo/RepoError.js"
import type { Repo } from "../../repo/service.js"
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

type Paths = ReadonlyArray<string>

/** As in git, a path starts in the current directory. */
const fromHere = ({ here }: Typed, paths: Paths): Read<Paths> =>
  Effect.map(here, (directory) => paths.map((path) => path && resolve(directory, path)))

const inFull = ({ root }: Repo, paths: Paths): Paths => paths.map((path) => join(root, path))

/** Paths from the root, as a message shows them: below it they are anchored, and so cannot mean a namesake. */
const shown = ({ here }: Typed, repo: Repo, paths: Paths): Read<Paths> =>
  Effect.map(here, (directory) => {
    const near = inFull(repo, paths).map((path) => relative(directory, path))
    return pathsOr(directory === repo.root ? paths : near.map((path) => (isAbsolute(path) ? path : `./${path}`)))
  })

/** The changes at some typed paths, or all of them. */
const changesAt = (typed: Typed, repo: Repo, given: Paths): Read<ReadonlyArray<StatusEntry>> =>
  Effect.flatMap(fromHere(typed, given), (paths) =>
    paths.length === 0 ? repo.status() : checkPathsIfEmpty(repo, { paths }, repo.status({ paths })),
  )

const pathOf = ({ path }: Pick<StatusEntry, "path">): string => path

const bothNames = ({ path, oldPath }: Pick<StatusEntry, "path" | "oldPath">): Paths =>
  oldPath === null ? [path] : [oldPath, path]

const isConflicted = ({ kind }: StatusEntry): boolean => kind === "conflicted"

// jj has no index, and tracks a file as soon as it sees it.
const isNew = ({ kind, staged }: StatusEntry): boolean =>
  kind === "untracked" || (!staged && (kind === "added" || kind === "copied"))

/** The paths that git knows of a change. On jj, the new name of a renamed file would be untracked. */
const trackedPaths = (entry: StatusEntry): Paths => {
  const { path, oldPath, kind, staged } = entry
  if (isNew(entry)) return []
  return kind === "renamed" && oldPath !== null ? [oldPath, ...(staged ? [path] : [])] : [path]
}

const restoring = (repo: Repo, paths: Paths, ...flags: Paths): ReadonlyArray<Paths> =>
  paths.length === 0 ? [] : [["restore", ...flags, "--", ...inFull(repo, paths)]]

const pickHunks = (paths: Paths, ...then: Paths): Answer =>
  advise(
    `Nothing here is interactive; ${call("hunks", ...(paths.length === 0 ? [] : pathsOr(paths)))} lists the changes with ids, and ${call(...then, "--hunk", "ID")} takes those that you name.`,
  )

const pickSide = (paths: Paths, side: string): Answer =>
  advise(
    `Use ${call("conflict", "resolve", ...pathsOr(paths), side)}, which keeps what merged cleanly and marks it resolved; then \`vcs continue\`.`,
  )

/** Whether a change is not yet in the commit that has stopped. On jj that commit is the parent of the working copy. */
const isOutsideStop = ({ jj }: Repo): Read<(entry: StatusEntry) => boolean> =>
  jj === null
    ? Effect.succeed(({ unstaged }) => unstaged === true)
    : Effect.map(mapJjErrors(jj.status()), ({ workingCopy, changes }) => {
        // A merge that was begun with jj is the working copy itself.
        const edited = new Set(workingCopy.parents.length > 1 ? [] : changes.flatMap(bothNames))
        return (entry) => entry.kind === "untracked" || bothNames(entry).some((path) => edited.has(path))
      })

const add = inRepo(function* (typed, repo) {
  const entries = yield* changesAt(typed, repo, typed.all)
  const conflicted = entries.filter(isConflicted).map(pathOf)
  const isNamed = typed.all.length > 0 || typed.has("A", "all", "u", "update")
  const isStopped = (yield* repo.position).operation !== null
  if (isNamed && (isStopped || conflicted.length > 0)) {
    const resolved = new Set(yield* repo.resolvedPaths)
    const edited = entries.filter((entry) => !isConflicted(entry)).filter(yield* isOutsideStop(repo))
    const [left, again] = Arr.partition(edited.map(pathOf), (path) => resolved.has(path))
    const names = yield* shown(typed, repo, left)
    const note =
      left.length === 0
        ? undefined
        : `Only conflicts need adding, so \`vcs continue\` leaves out ${names.join(" ")}; ${call("amend", "--rev", "REV", ...names)} adds that afterwards.`
    const taken = inFull(repo, [...conflicted, ...again])
    if (taken.length > 0) return { run: [["conflict", "resolve", ...typed.flags, ...taken, "file"]], note }
    return note === undefined ? { done: "That is resolved already; `vcs continue` goes on." } : advise(note)
  }
  const paths = typed.has("u", "update") ? ["-a"] : pathsOr(typed.all, typed.has("A", "all") ? "." : "PATH...")
  return advise(`Nothing needs staging; ${call("commit", "-m", "MESSAGE", ...paths)} commits it, new files too.`)
})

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

const unstage = (typed: Typed, repo: Repo, paths: Paths): Read<Answer> =>
  Effect.map(changesAt(typed, repo, paths), (entries) =>
    entries.some(({ staged }) => staged)
      ? advise("Nothing needs unstaging; `vcs commit -m MESSAGE PATH...` takes only what it names, whatever is staged.")
      : { done: "Nothing is staged there." },
  )

/** Why a drop would lose what git's `reset --soft` keeps in the index, if it would. */
const lostFromIndex = (
  typed: Typed,
  repo: Repo,
  entries: ReadonlyArray<StatusEntry>,
  files: ReadonlyArray<Pick<StatusEntry, "path" | "oldPath" | "kind">>,
) =>
  Effect.gen(function* () {
    if (repo.git === null) return undefined
    const isUncommitted = overlapping(files.flatMap(bothNames))
    const partly = entries.filter((it) => it.staged && it.unstaged && bothNames(it).some(isUncommitted)).map(pathOf)
    if (partly.length > 0) return `discard the staged version of ${(yield* shown(typed, repo, partly)).join(" ")}`
    const added = new Set(files.filter(({ kind, oldPath }) => kind === "added" || oldPath !== null).map(pathOf))
    if (added.size === 0) return undefined
    const listing = yield* mapGitErrors(repo.git.run(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]))
    const ignored = listing.split("\0").filter((path) => added.has(path))
    if (ignored.length === 0) return undefined
    return `leave ${(yield* shown(typed, repo, ignored)).join(" ")} on disk as ignored, where no status or commit sees it`
  })

/** On jj, the commits beside the working copy's line that stand on these, with a bookmark or without. */
const sideCommits = (repo: Repo, ids: Paths): Read<Paths> =>
  repo.jj === null
    ? Effect.succeed([])
    : Effect.map(Stream.runCollect(repo.log({ rev: `(${union(ids.map(commitId))}):: ~ ::@ ~ @::`, limit: 5 })), (all) =>
        Array.from(all, ({ id }) => shortId(id)),
      )

/** git's `reset --soft REV`. A drop would take other commits along, so beside those the files are put back by hand. */
const uncommit = (typed: Typed, repo: Repo, rev: string): Read<Answer> =>
  Effect.gen(function* () {
    const [id, { head, branch }] = [yield* repo.resolve(rev), yield* repo.snapshot]
    if (id === head) return yield* unstage(typed, repo, [])
    if ((yield* repo.mergeBase(id, "HEAD")) !== id) {
      return advise(
        `${rev} is not in this branch's history; ${call("rebase", rev)} moves its commits there, and ${call("branch", "move", branch ?? "BRANCH", rev)} leaves them behind.`,
      )
    }
    const commits = [...(yield* Stream.runCollect(repo.log({ rev: `${id}..HEAD` })))]
    const contains = commits.filter(({ parents }) => parents.includes(id)).map((commit) => commit.id)
    const named = (yield* repo.listBranches({ contains })).filter(({ current }) => !current).map(({ name }) => name)
    const others = named.length > 0 ? named : yield* sideCommits(repo, contains)
    const [files, entries] = [yield* repo.diffStat({ from: id, to: "HEAD", namesOnly: true }), yield* repo.status()]
    const drop = call("drop", `${rev}..HEAD`, "--keep-changes")
    const loss =
      typed.has("soft") || typed.command === "uncommit" ? yield* lostFromIndex(typed, repo, entries, files) : undefined
    if (loss !== undefined) return advise(`${drop} uncommits that, but would ${loss}.`)
    if (others.length === 0) return run("drop", `${id}..HEAD`, "--keep-changes", ...typed.flags)

    const paths = files.flatMap(bothNames)
    const isEdited = entries.flatMap(bothNames).some(overlapping(paths))
    if (branch !== null && head !== null && !isEdited && paths.length <= limits.listLength) {
      return write(typed, [["branch", "move", branch, id], ...restoring(repo, paths, "--from", head)])
    }
    return advise(
      `${drop} uncommits that, but would take it out of ${others.join(", ")} too. To leave those alone, \`vcs stash\` first, and repeat this on a branch.`,
    )
  })

/** git's `reset --hard`, and with `keep` its `reset --keep`. */
const moveTo = (typed: Typed, repo: Repo, rev: string, keep: boolean): Read<Answer> =>
  Effect.gen(function* () {
    const [id, { head, branch }] = [yield* repo.resolve(rev), yield* repo.snapshot]
    const move = branch === null ? ["checkout", id] : ["branch", "move", branch, id]
    const tracked = keep ? [] : (yield* repo.status()).flatMap(trackedPaths)
    return write(typed, [...restoring(repo, tracked), ...(id === head ? [] : [move])])
  })

const reset = inRepo(function* (typed, repo) {
  const { words, literals, has } = typed
  const { operation } = yield* repo.snapshot
  if (operation !== null)
    return advise(`\`vcs abort\` gives up the ${inWords(operation)} in progress, with its changes.`)
  const [first = ""] = words
  const isMove = has("soft", "hard", "keep", "merge")
  const hasRev = words.length > 0 && (isMove || literals.length > 0 || (yield* typed.isRevision(first)))
  const [rev, paths] = hasRev ? [first, typed.all.slice(1)] : ["HEAD", typed.all]
  if (paths.length > 0 && (isMove || rev !== "HEAD")) {
    return advise(`${call("restore", "--from", rev, ...pathsOr(paths))} makes files what they are there, on disk too.`)
  }
  if (paths.length > 0) return yield* unstage(typed, repo, paths)
  if (has("soft", "mixed") || !isMove) return yield* uncommit(typed, repo, rev)
  return yield* moveTo(typed, repo, rev, has("keep", "merge"))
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
  { words: ["add", "stage"], switches: ["A", "all", "u", "update", "f", "force", "v"], answer: add },
  { words: ["checkout"], switches: ["f", "force"], after: "UnknownRevision", answer: checkout },
  {
    words: ["reset"],
    when: ["h", "help"],
    answer: () =>
      advise("It stands for `vcs drop --keep-changes`, `vcs restore` or `vcs branch move`; see their help."),
  },
  { words: ["reset"], switches: ["soft", "mixed", "hard", "keep", "merge"], answer: reset },
  {
    words: ["uncommit"],
    answer: inRepo(function* (typed, repo) {
      const [rev] = typed.all
      if (rev === undefined) return yield* uncommit(typed, repo, "HEAD~1")
      return run("drop", "--keep-changes", ...typed.rest)
    }),
  },
  {
    words: ["restore"],
    when: ["staged", "S"],
    switches: ["worktree", "W"],
    answer: inRepo(function* (typed, repo) {
      if (!typed.has("worktree", "W")) return yield* unstage(typed, repo, typed.all)
      if (typed.all.length === 0) return undefined
      return write(typed, restoring(repo, (yield* changesAt(typed, repo, typed.all)).flatMap(trackedPaths)))
    }),
  },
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
  { words: ["conflicts"], answer: ({ rest }) => run("conflict", "list", ...rest) },
  {
    words: ["resolve", "mergetool"],
    switches: ["l", "list", "ours", "theirs"],
    answer: ({ all, rest, flags, has }) => {
      if (has("ours", "theirs")) return run("conflict", "resolve", ...rest, has("ours") ? "ours" : "theirs")
      if (all.length === 0 || has("l", "list")) return run("conflict", "list", ...flags)
      if (/^(ours|theirs|both|base|file)$/.test(all.at(-1) ?? "")) return run("conflict", "resolve", ...rest)
      return advise(
        `Use ${call("conflict", "resolve", ...pathsOr(all), "SIDE")}, with ours, theirs, both, or file for your edit.`,
      )
    },
  },
  {
    words: ["stash save"],
    answer: ({ all, flags }) => run("stash", "push", ...flags, ...(all.length > 0 ? ["-m", all.join(" ")] : [])),
  },
  {
    words: ["stash apply"],
    answer: ({ all }) => advise(`Use ${call("stash", "pop", ...all)}, which also drops the stash.`),
  },
  {
    words: ["stash branch"],
    answer: ({ all: [name = "NAME"] }) => advise(`Use ${call("switch", "-c", name)}, and then \`vcs stash pop\`.`),
  },
  { words: ["stash clear"], answer: () => advise("Use `vcs stash drop` for each.") },
  { words: ["stash create"], answer: () => advise("Use `vcs stash`, which also takes the changes off the disk.") },
  {
    words: ["stash show"],
    switches: ["p", "patch", "stat"],
    answer: inRepo(function* ({ all: [name = "0"], flags, has }, repo) {
      const stashes = yield* repo.stashes
      const position = /^(?:stash@\{)?(\d{1,3})\}?$/.exec(name)?.[1]
      const stash = position === undefined ? stashes.find(({ id }) => id.startsWith(name)) : stashes[Number(position)]
      if (stash === undefined) return advise("There is no such stash; `vcs stash list` shows them.")
      return run(has("p", "patch") ? "diff" : "diff-stat", "--from", `${stash.id}^`, "--to", stash.id, ...flags)
    }),
  },
  {
    words: ["stash"],
    when: ["p", "patch"],
    answer: () =>
      advise("A stash takes whole files, as in `vcs stash PATH...`; `vcs hunks` has ids for `vcs commit --hunk ID`."),
  },
]
