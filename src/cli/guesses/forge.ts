// Guesses from gh and glab.
import { advise, call, type Guess, run, sameAs } from "./Guess.js"

const reads = [
  "pr view",
  "pr list",
  "pr status",
  "pr checks",
  "issue view",
  "issue list",
  "repo view",
  "release view",
  "release list",
]

export const forgeGuesses: ReadonlyArray<Guess> = [
  { words: ["mr"], answer: sameAs("pr") },
  {
    words: reads,
    when: ["jq", "q", "template"],
    answer: ({ command }) =>
      advise(`${call(...command.split(" "), "--json")} prints every field; filter that in a pipe.`),
  },
  {
    words: reads,
    when: ["json"],
    values: ["json"],
    after: "Invalid",
    answer: ({ command, rest, values }) =>
      /^[a-z]+(,[a-z]+)*$/i.test(values("json").join())
        ? { run: [[...command.split(" "), "--json", ...rest]], note: "--json takes no names; it prints every field." }
        : undefined,
  },
  { words: ["pr checks"], when: ["watch"], switches: ["fail-fast"], answer: sameAs("pr", "checks", "--wait") },
  {
    words: ["pr merge", "pr close"],
    when: ["d"],
    answer: ({ command, rest }) => run(...command.split(" "), "--delete-branch", ...rest),
  },
  { words: ["pr merge"], when: ["s"], answer: sameAs("pr", "merge", "--squash") },
  { words: ["pr merge"], when: ["r"], answer: sameAs("pr", "merge", "--rebase") },
  {
    words: ["pr create"],
    when: ["fill", "f"],
    answer: () => advise("Give the text yourself: `vcs pr create TITLE --body BODY`."),
  },
  {
    words: ["pr edit", "issue edit"],
    when: ["add-label", "remove-label"],
    values: ["add-label", "remove-label"],
    answer: ({ command, all: [number = "NUMBER"], has, values }) => {
      const verb = has("add-label") ? "add" : "remove"
      const labels = values(`${verb}-label`).flatMap((list) => list.split(","))
      return advise(`Use ${call(command.replace(" edit", ""), `${verb}-labels`, number, ...labels)}.`)
    },
  },
  { words: ["run list"], answer: sameAs("ci", "runs") },
  {
    words: ["run rerun"],
    answer: ({ all: [id = "RUN-ID"] }) => advise(`Use ${call("ci", "rerun", id)}, or with --failed-only.`),
  },
  {
    words: ["run view", "run watch"],
    answer: ({ all: [id = "RUN-ID"] }) =>
      advise(
        `${call("ci", "jobs", id)} lists its jobs, ${call("ci", "failures", "--run-id", id)} shows what failed, and \`vcs pr checks --wait\` waits.`,
      ),
  },
]
