// Guesses about rewriting history.
import * as Stream from "effect/Stream"
import { shortId } from "../../render/text.js"
import { advise, call, type Guess, inRepo, messageOf, pathsOr, run, sameAs } from "./Guess.js"

const REWRITES =
  "`vcs squash A..B -m MESSAGE`, `vcs amend --rev REV -m MESSAGE` or with paths, `vcs reorder REV --before OTHER`, `vcs split REV PATH -m MESSAGE` or `vcs drop REV`; `vcs batch` runs several, one to a line of stdin"

// Without a base, git would look as far as the upstream, which a new branch does not have.
const MOST_COMMITS = 200

const autosquash = inRepo(function* ({ all: [base] }, repo) {
  const newest = yield* Stream.runCollect(repo.log({ rev: base && `${base}..HEAD`, limit: MOST_COMMITS }))
  const commits = [...newest].reverse()
  const calls = commits.flatMap(({ id, subject }, position) => {
    const [, named] = /^(?:(?:fixup|squash)! )+(.+)/.exec(subject) ?? []
    const earlier = named === undefined ? [] : commits.slice(0, position)
    const target =
      earlier.find((it) => it.subject === named) ??
      earlier.find((it) => it.id.startsWith(named ?? "") || it.subject.startsWith(named ?? ""))
    return target === undefined ? [] : [call("squash", shortId(id), "--into", shortId(target.id))]
  })
  return advise(
    calls.length === 0
      ? `No fixup! commit here names an earlier one. To rewrite, use ${REWRITES}.`
      : `Fold each fix into its commit: ${calls.join(", ")}.`,
  )
})

export const historyGuesses: ReadonlyArray<Guess> = [
  { words: ["rebase"], when: ["autosquash"], answer: autosquash },
  {
    words: ["rebase"],
    when: ["i", "interactive"],
    answer: () => advise(`Nothing here is interactive; use ${REWRITES}.`),
  },
  { words: ["histedit", "arrange"], answer: () => advise(`Nothing here is interactive; use ${REWRITES}.`) },
  {
    words: ["rebase", "cherry-pick", "revert"],
    when: ["skip"],
    answer: () =>
      advise(
        "`vcs conflict resolve PATH... ours` and `vcs continue` leave out the commit's conflicting changes. To leave out all of it, `vcs abort`, and start again without it; `vcs drop REV` takes it off a branch.",
      ),
  },
  {
    words: ["rebase"],
    values: ["onto", "d", "destination", "o"],
    answer: inRepo(function* ({ all, flags, values }, repo) {
      const [onto] = values("onto", "d", "destination", "o")
      const [upstream, branch, extra] = all
      if (extra !== undefined || (onto ?? branch) === undefined) return undefined
      const line = ["rebase", onto ?? upstream ?? "", ...(onto && upstream ? ["--from", upstream] : []), ...flags]
      const isHere = branch === undefined || branch === "HEAD" || branch === (yield* repo.currentBranch)
      return isHere ? run(...line) : advise(`Use ${call("switch", branch)}, and then ${call(...line)}.`)
    }),
  },
  {
    words: ["merge"],
    when: ["squash"],
    answer: ({ all: [source = "BRANCH"] }) =>
      advise(`Use ${call("cherry-pick", `HEAD..${source}`)}, and then \`vcs squash OLD-HEAD..HEAD -m MESSAGE\`.`),
  },
  {
    words: ["describe", "desc"],
    when: ["m", "message"],
    values: ["m", "message", "r"],
    answer: (typed) => {
      const [rev = "@"] = [...typed.values("r"), ...typed.all]
      // To jj, `@` is the uncommitted changes.
      return rev === "@"
        ? advise(
            `${call("commit", ...messageOf(typed), ".")} commits the changes, and ${call("amend", ...messageOf(typed))} rewords the last commit.`,
          )
        : run("amend", "--rev", rev, ...messageOf(typed), ...typed.flags)
    },
  },
  {
    words: ["reword"],
    values: ["m", "message", "r", "rev"],
    answer: (typed) => {
      const [rev = "HEAD", extra] = [...typed.values("r", "rev"), ...typed.all]
      const line = ["amend", "--rev", rev, ...messageOf(typed)]
      const isWhole = typed.has("m", "message") && extra === undefined
      return isWhole ? run(...line, ...typed.flags) : advise(`Use ${call(...line)}.`)
    },
  },
  {
    words: ["fixup", "edit"],
    answer: ({ all: [rev = "REV", ...paths] }) =>
      advise(
        `Edit the files where you are; ${call("amend", "--rev", rev, ...pathsOr(paths))} puts them into that commit.`,
      ),
  },
  {
    words: ["abandon"],
    answer: ({ all: [rev = "REV"] }) =>
      advise(`${call("drop", rev)} removes a commit, and \`vcs restore .\` the uncommitted changes.`),
  },
  {
    words: ["squash"],
    values: ["into", "t"],
    answer: ({ all, flags, values }) =>
      all.length > 0 || flags.some((flag) => /^(-r|--from|--rev)/.test(flag))
        ? undefined
        : advise(
            `${call("amend", "--rev", values("into", "t")[0] ?? "HEAD", ".")} puts the uncommitted changes into a commit, and \`vcs squash A..B\` folds commits.`,
          ),
  },
  {
    words: ["squash"],
    when: ["from"],
    values: ["from"],
    answer: ({ rest, values }) => run("squash", ...values("from"), ...rest),
  },
  {
    words: ["duplicate", "pick"],
    answer: ({ all }) => advise(`${call("cherry-pick", all[0] ?? "REV")} copies a commit onto this branch.`),
  },
  { words: ["backout"], answer: sameAs("revert") },
  {
    words: ["move"],
    answer: ({ all: [rev = "REV"] }) => advise(`Use ${call("reorder", rev, "--before", "OTHER")}, or --after.`),
  },
  { words: ["op log", "operation log", "oplog"], answer: sameAs("op-log") },
  { words: ["op undo", "op revert"], answer: sameAs("undo") },
  {
    words: ["op restore"],
    answer: () => advise("`vcs undo --to ID` returns to just before an entry of `vcs op-log`."),
  },
]
