// Compares a file as the merge left it with what edits have made of it since.
import { diffArrays } from "diff"
import { splitLines, toBuffer } from "../text.js"
import type { Part, Region } from "./model.js"

type Parts = ReadonlyArray<Part>

// Comparing takes time by the square of this.
const MAX_EDITS = 2000
const CONTEXT_LINES = 3
const REGION = "\nregion"

const linesOf = (bytes: Uint8Array): ReadonlyArray<string> => splitLines(toBuffer(bytes).toString("latin1"))

/** Lines without their endings, a character for each byte. */
export const bareLines = (bytes: Uint8Array): ReadonlyArray<string> =>
  linesOf(bytes).map((line) => line.replace(/\r?\n$/, ""))

/** What two regions have in common if they are the same conflict: their sides, whatever their labels and line ends. */
export const identityOf = ({ sides }: Region): string => JSON.stringify(sides.map(({ content }) => bareLines(content)))

/** A region counts twice, so that it is found by its place even once its sides are edited. No line has a newline. */
const tokensOf = (parts: Parts): ReadonlyArray<string> =>
  parts.flatMap((part) => (part._tag === "Region" ? [REGION, `\n${identityOf(part)}`] : bareLines(part.content)))

const regionsAmong = (tokens: ReadonlyArray<string>): ReadonlyArray<number> =>
  tokens.flatMap((token, index) => (token === REGION ? index : []))

/** Where each token of `from` that was kept is in `to`. */
export const align = (from: ReadonlyArray<string>, to: ReadonlyArray<string>): ReadonlyMap<number, number> => {
  const places = new Map<number, number>()
  let [a, b] = [0, 0]
  for (const { added, removed, count } of diffArrays([...from], [...to], { maxEditLength: MAX_EDITS }) ?? []) {
    if (!added && !removed) for (let n = 0; n < count; n++) places.set(a + n, b + n)
    if (!added) a += count
    if (!removed) b += count
  }
  return places
}

/** The number that each region of `current` has in `original`, from 0. Null if that cannot be told. */
export const regionNumbers = (original: Parts, current: Parts): ReadonlyArray<number> | null => {
  const [before, now] = [tokensOf(original), tokensOf(current)]
  const [all, left] = [regionsAmong(before), regionsAmong(now)]
  if (all.length === left.length) return all.map((_, number) => number)
  const places = align(now, before)
  const numberAt = new Map(all.map((place, number) => [place, number]))
  const numbers = left.flatMap((at) => numberAt.get((places.get(at + 1) ?? (places.get(at) ?? -1) + 1) - 1) ?? [])
  return new Set(numbers).size === left.length ? numbers : null
}

/** The bytes of a resolved file, from `start` up to `end`, that took a region's place. */
export interface Replacement {
  readonly region: Region
  readonly start: number
  readonly end: number
}

/** What took the place of each region, where the lines around it are unchanged and leave no doubt. */
export const replacements = (original: Parts, resolved: Uint8Array): ReadonlyArray<Replacement> => {
  const [before, after] = [tokensOf(original), bareLines(resolved)]
  const forwards = align(before, after)
  const backwards = align(before.toReversed(), after.toReversed())
  const backPlace = (at: number) => after.length - 1 - (backwards.get(before.length - 1 - at) ?? Number.NaN)

  /** Where the token at `from` is now, going by the few that follow it in one direction. */
  const placeOf = (from: number, step: 1 | -1): number | null => {
    if (before[from] === undefined) return step === 1 ? after.length : -1
    const run = Array.from({ length: CONTEXT_LINES }, (_, n) => before[from + n * step] ?? REGION)
    const context = run.slice(
      0,
      [...run, REGION].findIndex((token) => token.startsWith("\n")),
    )
    const reach = (context.length - 1) * step
    const place = forwards.get(from + reach)
    if (context.length === 0 || place !== backPlace(from + reach)) return null
    return context.every((line, n) => after[place - reach + n * step] === line) ? place - reach : null
  }

  const offsets = [0]
  for (const line of linesOf(resolved)) offsets.push((offsets.at(-1) ?? 0) + line.length)
  const regions = original.filter((part) => part._tag === "Region")
  return regionsAmong(before).flatMap((at, number) => {
    const [region, above, below] = [regions[number], placeOf(at - 1, -1), placeOf(at + 2, 1)]
    if (region === undefined || above === null || below === null || below <= above) return []
    return { region, start: offsets[above + 1] ?? 0, end: offsets[below] ?? 0 }
  })
}
