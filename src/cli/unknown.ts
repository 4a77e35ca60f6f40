// What to tell someone who typed a command that does not exist.
import { levensteinDistance } from "@effect/cli/AutoCorrect"
import { defaultConfig } from "@effect/cli/CliConfig"
import { hints } from "./hints.js"
import type { Route } from "./routes.js"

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
  const otherwise = group === undefined ? "see `vcs --help`" : `after "${group}" use ${known.join(", ")}`
  const advice = hints.get(inFull(typed)) ?? suggestion ?? otherwise
  return `There is no command ${JSON.stringify(inFull(typed))}; ${advice}.`
}
