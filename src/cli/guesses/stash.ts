// Guesses about stashes.
import { advise, call, type Guess, inRepo, run } from "./Guess.js"

export const stashGuesses: ReadonlyArray<Guess> = [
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
