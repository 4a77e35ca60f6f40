// Guesses about branches, tags, worktrees and remotes.
import { nearest } from "../routes.js"
import { advise, call, type Guess, inRepo, isPlain, run, sameAs, write } from "./Guess.js"

// `vcs tag lst` and `vcs branch show` are mistakes, and no wishes for a name.
const VERBS = [
  ..."list current create delete move rename push add checkout copy edit forget get".split(" "),
  ..."help info new prune remove reset set show status switch track untrack view".split(" "),
]
const isName = (word: string | undefined): boolean =>
  word !== undefined && !/^(ls|rm|mv|del)$/i.test(word) && nearest(word, VERBS) === undefined

export const refGuesses: ReadonlyArray<Guess> = [
  {
    words: ["bookmark set", "branch set"],
    answer: ({ all: [name = "NAME"] }) =>
      advise(`Use ${call("branch", "move", name, "REV")}, or for a new one ${call("branch", "create", name, "REV")}.`),
  },
  { words: ["bookmark"], answer: sameAs("branch") },
  { words: ["workspace"], answer: sameAs("worktree") },
  { words: ["git push"], answer: sameAs("push") },
  { words: ["git fetch"], answer: sameAs("fetch") },
  {
    words: ["branch list", "branch"],
    when: ["a", "all"],
    switches: ["v", "verbose", "l", "list"],
    answer: ({ rest }) => ({
      run: [
        ["branch", "list", ...rest],
        ["branch", "list", "--remote", ...rest],
      ],
    }),
  },
  {
    words: ["branch list", "branch"],
    when: ["v", "verbose"],
    switches: ["l", "list"],
    answer: sameAs("branch", "list"),
  },
  {
    words: ["branch"],
    when: ["u", "set-upstream-to"],
    answer: () => advise("`vcs push REMOTE BRANCH` sets the upstream of a branch that has none."),
  },
  {
    words: ["branch"],
    when: ["m", "M", "move"],
    answer: inRepo(function* ({ all, flags }, repo) {
      const current = all.length === 1 ? yield* repo.currentBranch : null
      return run("branch", "rename", ...(current === null ? [] : [current]), ...all, ...flags)
    }),
  },
  {
    words: ["branch"],
    when: ["d", "D", "delete"],
    answer: (typed) =>
      typed.all.length < 2
        ? undefined
        : write(
            typed,
            typed.all.map((name) => ["branch", typed.has("D") ? "-D" : "-d", "--", name]),
          ),
  },
  {
    words: ["branch create"],
    when: ["r"],
    values: ["r"],
    answer: ({ rest, values }) => run("branch", "create", ...rest, ...values("r")),
  },
  {
    words: ["branch", "tag"],
    switches: ["a", "annotate"],
    values: ["m", "message"],
    answer: (typed) => {
      const { command, words, rest, has, values } = typed
      if (!isName(words[0]) || !isPlain(typed)) return undefined
      const message = values("m", "message").flatMap((paragraph) => ["-m", paragraph])
      return has("a", "annotate") && message.length === 0
        ? advise(`Use ${call(command, "create", ...rest, "-m", "MESSAGE")}.`)
        : run(command, "create", ...message, ...rest)
    },
  },
  {
    words: ["checkout", "switch"],
    when: ["B", "force-create"],
    answer: ({ all: [name = "NAME", rev = "HEAD"] }) =>
      advise(
        `Use ${call("switch", "-c", name, rev)}, or if it exists ${call("branch", "move", name, rev)} and ${call("switch", name)}.`,
      ),
  },
  {
    words: ["checkout", "switch"],
    when: ["detach", "d"],
    answer: inRepo(function* ({ all: [rev = "HEAD", ...more], flags }, repo) {
      return more.length > 0 ? undefined : run("switch", yield* repo.resolve(rev), ...flags)
    }),
  },
  {
    words: ["new"],
    answer: ({ all }) =>
      all.length > 0
        ? undefined
        : advise("`vcs commit -m MESSAGE .` ends the present change, and `vcs new REV` starts one on top of REV."),
  },
  {
    words: ["worktree add"],
    values: ["b"],
    answer: ({ all: [path = "PATH", named], flags, values }) => {
      const [created] = values("b")
      const line = [
        "worktree",
        "create",
        path,
        created ?? named ?? "BRANCH",
        ...(created && named ? ["--base", named] : []),
      ]
      return created === undefined
        ? advise(`Use ${call(...line)}, which creates the branch if it is new.`)
        : run(...line, ...flags)
    },
  },
  { words: ["remote get-url", "remote show"], answer: () => advise("`vcs remote list` has the URLs.") },
  {
    words: ["fetch"],
    when: ["all"],
    answer: inRepo(function* ({ rest }, repo) {
      const remotes = yield* repo.remotes
      return remotes.length === 0
        ? run("fetch", ...rest)
        : { run: remotes.map(({ name }) => ["fetch", "--remote", name, ...rest]) }
    }),
  },
]
