// What to tell a model that calls a tool which does not exist.
import { catalogue, operations } from "./catalogue.js"
import { isEnabled } from "./gate.js"
import type { Operation } from "./Operation.js"
import type { Settings } from "./settings.js"

const REWRITES = "use repo_amend, repo_squash, repo_reorder, repo_split or repo_drop"

/** What to do in place of git's, jj's and gh's commands that no one tool stands for. */
const advice: ReadonlyArray<readonly [names: RegExp, text: string]> = [
  [/^pull$/, "use repo_fetch, and then repo_merge or repo_rebase"],
  [
    /^(add|stage|rm|mv)$/,
    'repo_commit takes new and deleted paths too; in a conflict, use repo_resolve_conflict with side "file"',
  ],
  [/^unstage$/, "repo_commit takes only the paths that it is given, whatever is staged"],
  [
    /^(reset|uncommit)$/,
    "repo_drop with keep_changes uncommits, repo_restore discards changes, and repo_move_branch moves a branch",
  ],
  [/^(clean|discard|checkout_file)$/, "use repo_restore"],
  [/^(reword|fixup|edit|commit_amend)$/, "use repo_amend"],
  [/^(rebase_interactive|interactive_rebase)$/, REWRITES],
  [/^describe$/, "repo_amend changes a message, and repo_tags lists the tags"],
  [/^rev_parse$/, "repo_log with rev and limit 1 gives a commit's id"],
  [/^diff_(staged|cached|unstaged)$/, "use repo_diff, which takes staged"],
  [/^resolve$/, "use repo_resolve_conflict"],
  [/^pr_force_merge$/, "use forge_pr_merge, whose accept names what to overlook"],
]

const PREFIX = /^(?:mcp__.*__)?(?:(?:repo|forge|vcs|git|jj|gh|github|gitlab|gitea)_)*/

/** A name without what only says whose it is: `git-status`, `repoStatus` and `repo_status` are all `status`. */
const stemOf = (name: string): string =>
  name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[-. ]/g, "_")
    .toLowerCase()
    .replace(PREFIX, "")
    .replace(/pull_request|merge_request|^mr(?=_)/, "pr")

/** The stems of an operation's name and of the words that run it as a command. */
const stemsOf = ({ name, command: [words], aliases = [], asCommand }: Operation): ReadonlyArray<string> =>
  [
    name,
    words,
    ...(asCommand?.aliases ?? aliases).flatMap(({ words, flag = [] }) =>
      words === undefined ? [] : [[words, ...flag.slice(-1)].join(" ")],
    ),
  ].map(stemOf)

const pairsOf = (stem: string): ReadonlySet<string> =>
  new Set(stem.split("_").flatMap((word) => Array.from(` ${word}`, (letter, at) => letter + (word[at] ?? " "))))

/** The share of letter pairs that two stems have in common, which forgives a slip and another order of words. */
const likeness = (a: string, b: string): number => {
  const [one, other] = [pairsOf(a), pairsOf(b)]
  return (2 * [...one].filter((pair) => other.has(pair)).length) / (one.size + other.size)
}

const adviceOn = (name: string): string => {
  const stem = stemOf(name)
  const written = advice.find(([names]) => names.test(stem))
  if (written !== undefined) return written[1]
  const ranked = operations
    .map((operation) => ({ operation, score: Math.max(...stemsOf(operation).map((each) => likeness(stem, each))) }))
    .filter(({ score }) => score >= 0.55)
    .sort((a, b) => b.score - a.score)
  const near = ranked
    .map(({ operation }) => operation)
    .filter(({ subject }) => !/^(repo|forge)_/.test(name) || name.startsWith(subject))
  const exact = ranked.filter(({ score }) => score === 1).map(({ operation }) => operation)
  const tools = (exact.length > 0 ? exact : near).filter((it) => !it.commandOnly)
  const names = tools
    .slice(0, 3)
    .map(({ name }) => name)
    .join(" or ")
  if (names !== "") return `${exact.length > 0 ? "use" : "the nearest is"} ${names}`
  return exact[0] === undefined ? "list the tools" : `only the command \`vcs ${exact[0].command[0]}\` does that`
}

/** The message for a name that is no tool. It names those that do the job, and says which of them are disabled. */
export const noSuchTool = (settings: Settings, typed: string): string => {
  const name = typed.slice(0, 100)
  const next = adviceOn(name)
  const named: ReadonlyArray<string> = next.match(/\w+_\w+/g) ?? []
  const disabled = catalogue.filter((tool) => named.includes(tool.name) && !isEnabled(settings, tool))
  const caveat = disabled.length === 0 ? "" : ` Disabled here: ${disabled.map((tool) => tool.name).join(", ")}.`
  return `There is no tool ${JSON.stringify(name)}; ${next}.${caveat}`
}
