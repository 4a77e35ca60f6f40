// Takes both sides of regions that git has trimmed, split or joined, as it does in every marker style but diff3.
import { splitLines, toBuffer } from "../text.js"
import { align, bareLines, identityOf, regionNumbers } from "./edits.js"
import { allSides, followedBy } from "./lines.js"
import type { Part, Region } from "./model.js"

type Parts = ReadonlyArray<Part>

const NOTHING: Uint8Array = new Uint8Array()

const sideOf = (part: Part, side: 0 | 1): Uint8Array =>
  part._tag === "Text" ? part.content : (part.sides[side]?.content ?? NOTHING)

/** Each region with its place, in lines of our side (`ours`) and of the two sides together (`start` and `end`). */
const placed = (parts: Parts) => {
  let [ours, both] = [0, 0]
  return parts.flatMap((part, at) => {
    const [from, start, length] = [ours, both, bareLines(sideOf(part, 0)).length]
    ours += length
    both += length + bareLines(sideOf(part, 1)).length
    const next = parts[at + 1]
    const after = next?._tag === "Text" ? next.content : NOTHING
    return part._tag === "Region" ? { region: part, ours: { from, to: ours }, start, end: both, after } : []
  })
}

type Placed = ReturnType<typeof placed>[number]

const overlaps = (a: Placed) => (b: Placed) => a.start < b.end && b.start < a.end

/** The regions that are parts of the same conflicts, with those conflicts. */
const grouped = (regions: ReadonlyArray<Placed>, conflicts: ReadonlyArray<Placed>) => {
  const groups: Array<{ readonly regions: Array<Placed>; readonly conflicts: Set<Placed> }> = []
  for (const region of regions) {
    const [own, last] = [conflicts.filter(overlaps(region)), groups.at(-1)]
    const group =
      last && own.some((it) => last.conflicts.has(it)) ? last : { regions: [], conflicts: new Set<Placed>() }
    if (group !== last) groups.push(group)
    group.regions.push(region)
    for (const conflict of own) group.conflicts.add(conflict)
  }
  return groups
}

/** Our lines of a region and the text below it, with their lines after each conflict that ends there. */
const withTheirs = (was: Placed, now: Placed, ending: ReadonlyArray<Placed>): Uint8Array | null => {
  const textOf = ({ region, after }: Placed) => Buffer.concat([sideOf(region, 0), after])
  const [before, after] = [bareLines(textOf(was)), bareLines(textOf(now))]
  const lines = splitLines(toBuffer(textOf(now)).toString("latin1"))
  const slice = (from: number, to?: number) => Buffer.from(lines.slice(from, to).join(""), "latin1")
  const placeOf = (count: number) => {
    if (before.slice(0, count).every((line, at) => line === after[at])) return count
    const places = align(before, after)
    const above = places.get(count - 1)
    return above === undefined ? (count === before.length ? after.length : places.get(count)) : above + 1
  }
  const pieces: Array<Uint8Array> = []
  let done = 0
  for (const conflict of ending) {
    const place = placeOf(conflict.ours.to - was.ours.from)
    if (place === undefined) return null
    pieces.push(followedBy(now.region, slice(done, place), sideOf(conflict.region, 1)))
    done = place
  }
  return Buffer.concat([...pieces, slice(done)])
}

/** A file's merge as git wrote it, the same merge in the diff3 style, and the file with the edits since. */
export interface Merges {
  readonly original: Parts
  readonly diff3: Parts
  readonly current: Parts
}

/**
 * The current file with our lines and then theirs for each conflict of the regions that are `chosen`, and the regions
 * that this settles: a conflict that git split goes as one. Null if edits hide where a conflict ends.
 */
export const takeBoth = ({ original, diff3, current }: Merges, chosen: ReadonlyArray<Region>) => {
  const [regions, conflicts, open] = [placed(original), placed(diff3), placed(current)]
  const oursOf = (parts: Parts) => Buffer.concat(parts.map((part) => sideOf(part, 0)))
  const numbers = regionNumbers(original, current)
  const onDisk = new Map(open.map((now, index) => [regions[numbers?.[index] ?? -1], now]))
  const same = (a: Placed, b: Placed) => identityOf(a.region) === identityOf(b.region)
  const texts = new Map<Part, Uint8Array>(
    open.flatMap(({ region, after }) =>
      chosen.includes(region) ? [[region, Buffer.concat([allSides(region), after])]] : [],
    ),
  )
  // After a merge with other options, the two cannot be compared.
  for (const group of oursOf(original).equals(oursOf(diff3)) ? grouped(regions, conflicts) : []) {
    const own = [...group.conflicts]
    const isExact = (region: Placed) => own.some((conflict) => same(conflict, region))
    if (own.length === 0 || group.regions.every(isExact)) continue
    if (numbers === null && !open.every((now) => conflicts.some((it) => same(it, now)))) return null
    const pairs = group.regions.flatMap((was) => {
      const now = onDisk.get(was)
      return now === undefined || isExact(now) ? [] : { was, now }
    })
    // Once a part of a conflict is settled in another way, each of the others stands for itself.
    if (pairs.length < group.regions.length || !pairs.some(({ now }) => chosen.includes(now.region))) continue
    for (const { was, now } of pairs) {
      const ending = own.filter((conflict) => group.regions.findLast(overlaps(conflict)) === was)
      const text = same(was, now) ? withTheirs(was, now, ending) : null
      if (text === null) return null
      texts.set(now.region, text)
    }
  }
  const isTaken = (part: Part, above?: Part) => part._tag === "Text" && above !== undefined && texts.has(above)
  const pieces = current.map((part, at) => texts.get(part) ?? (isTaken(part, current[at - 1]) ? NOTHING : part.content))
  return {
    bytes: Buffer.concat(pieces),
    settled: open.flatMap(({ region }, at) => (texts.has(region) ? (numbers?.[at] ?? at) : [])),
  }
}
