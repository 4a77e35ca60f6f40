// Guesses for git's `reset`, and other ways to unstage or uncommit.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { overlapping } from "../../files/relativePaths.js"
import { commitId, union } from "../../jj/quote.js"
import { limits } from "../../operations/arguments.js"
import { inWords, shortId } from "../../render/text.js"
import { mapGitErrors } from "../../repo/git/errors.js"
import type { StatusEntry } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { type Answer, advise, call, type Guess, inRepo, pathsOr, type Read, run, type Typed, write } from "./Guess.js"
import { bothNames, changesAt, type Paths, pathOf, restoring, shown, trackedPaths } from "./paths.js"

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

export const resetGuesses: ReadonlyArray<Guess> = [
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
]
