// What to tell someone who typed a command that does not exist.
import { levensteinDistance } from "@effect/cli/AutoCorrect"
import { defaultConfig } from "@effect/cli/CliConfig"
import type { Route } from "./routes.js"

// What git, jj, gh and glab have taught people to type.
const hints = new Map([
  ["add", "`vcs commit` takes new files too"],
  ["bookmark", "use `vcs branch`"],
  ["mr", "use `vcs pr`"],
  ["version", "use `vcs --version`"],
  ["workspace", "use `vcs worktree`"],
])

const nearest = (typed: string, known: ReadonlyArray<string>): string | undefined =>
  known
    .map((word) => ({ word, distance: levensteinDistance(typed, word, defaultConfig) }))
    .filter(({ distance }) => distance <= (typed.length > 4 ? 2 : 1))
    .sort((a, b) => a.distance - b.distance)[0]?.word

/** `group` is the first word, if that was right. */
export const noSuchCommand = (routes: ReadonlyArray<Route>, group: string | undefined, typed: string): string => {
  const paths = routes.map(({ words }) => words.split(" "))
  const known = [
    ...new Set(
      paths.flatMap(([first, second]) => (group === undefined ? first : first === group ? second : undefined) ?? []),
    ),
  ]
  const inFull = (word: string) => (group === undefined ? word : `${group} ${word}`)
  const near = nearest(typed, known)
  const suggestion = near && `the nearest is \`vcs ${inFull(near)}\``
  const advice =
    group === undefined
      ? (hints.get(typed) ?? suggestion ?? "see `vcs --help`")
      : (suggestion ?? `after "${group}" use ${known.join(", ")}`)
  return `There is no command ${JSON.stringify(inFull(typed))}; ${advice}.`
}
