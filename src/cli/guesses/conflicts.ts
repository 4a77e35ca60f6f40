// Guesses about resolving conflicts, git's `add` among them.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { mapJjErrors } from "../../repo/jj/errors.js"
import type { StatusEntry } from "../../repo/model.js"
import type { Repo } from "../../repo/service.js"
import { type Answer, advise, call, type Guess, inRepo, pathsOr, type Read, run } from "./Guess.js"
import { bothNames, changesAt, inFull, isConflicted, type Paths, pathOf, shown } from "./paths.js"

export const pickSide = (paths: Paths, side: string): Answer =>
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

export const conflictGuesses: ReadonlyArray<Guess> = [
  { words: ["add", "stage"], switches: ["A", "all", "u", "update", "f", "force", "v"], answer: add },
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
]
