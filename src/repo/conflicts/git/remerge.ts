// Merges a conflicted file's versions again, for what the markers on disk do not show.

import * as Effect from "effect/Effect"
import * as Conflict from "../../../diff/Conflict.js"
import { toBuffer } from "../../../diff/text.js"
import { MARKER_SIZE, type MergeInputs, mergeFile } from "../../../git/plumbing/merge.js"
import type { GitContext } from "../../git/context.js"
import type { Failure } from "../../RepoError.js"
import type { Parts } from "../regions.js"

/** A version to resolve to. */
export type Side = "ours" | "theirs" | "base"

const sectionOf = (region: Conflict.Region, side: Side): Uint8Array =>
  (side === "base" ? region.bases[0] : region.sides[side === "ours" ? 0 : 1])?.content ?? region.content

/** The file with every region resolved to one side. */
export const resolveTo = (parts: Parts, side: Side): Uint8Array =>
  Conflict.resolve(parts, (region) => sectionOf(region, side))

/** The merge of three versions, with each region's base; null if they are binary. */
export const remerge = ({ fs, git }: GitContext, versions: MergeInputs): Effect.Effect<Parts | null, Failure> =>
  Effect.map(mergeFile(git, fs, versions), (merged) =>
    merged === null ? null : Conflict.parse(merged, { minMarkerSize: MARKER_SIZE, versions }),
  )

const same = (a: Conflict.Region, b: Conflict.Region): boolean =>
  (["ours", "theirs"] as const).every((side) => Buffer.compare(sectionOf(a, side), sectionOf(b, side)) === 0)

/**
 * The file on disk with every region resolved to its base; null when edits are in the way. The markers cannot be
 * trusted for this: the merge style has no base, and zdiff3 shows one that also covers lines outside the region.
 */
export const resolveToBase = (context: GitContext, parts: Parts, versions: MergeInputs) =>
  Effect.gen(function* () {
    const fresh = yield* remerge(context, versions)
    if (fresh === null) return null
    const unused = [...Conflict.regions(fresh)]
    let allFound = true
    const resolved = Conflict.resolve(parts, (region) => {
      const match = unused.splice(0, unused.findIndex((other) => same(region, other)) + 1).at(-1)
      allFound &&= match !== undefined
      return sectionOf(match ?? region, "base")
    })
    if (allFound) return resolved
    // The regions on disk have other bounds, so take the remerged ones and carry any edits over.
    const edited = { base: resolveTo(fresh, "ours"), ours: resolveTo(parts, "ours"), theirs: resolveTo(fresh, "base") }
    const carried = yield* remerge(context, edited)
    return carried === null || Conflict.regions(carried).length > 0 ? null : Conflict.render(carried)
  })

/** The shortest run of remerged parts from `start` whose sides contain a region's lines, if there is one. */
const runContaining = (fresh: Parts, start: number, region: Conflict.Region) => {
  const textOf = (run: Parts, side: Side) => `\n${toBuffer(resolveTo(run, side)).toString("latin1")}`
  const contains = (run: Parts) =>
    (["ours", "theirs"] as const).every((side) => textOf(run, side).includes(textOf([region], side)))
  for (let end = start + 1; end <= fresh.length; end++) {
    const run = fresh.slice(start, end)
    if (run.at(-1)?._tag === "Text") continue
    if (contains(run)) return Conflict.regions(run).length > 1 && contains(run.slice(1)) ? null : run
    if (resolveTo(run.slice(1), "ours").length > region.content.length) break
  }
  return null
}

/**
 * Each region's base, for markers that show none; null for one that was edited. git's default style trims, splits and
 * joins regions, so a base can cover lines around its region, as zdiff3's does.
 */
const basesOf = (context: GitContext, regions: ReadonlyArray<Conflict.Region>, versions: MergeInputs) =>
  Effect.map(remerge(context, versions), (parts) => {
    const fresh = parts ?? []
    const all = Conflict.regions(fresh)
    let next = 0
    return regions.map((region, index) => {
      const countAlike = (among: ReadonlyArray<Conflict.Region>) => among.filter((other) => same(other, region)).length
      // Of several regions with the same sides, some were edited; only its position can say which this one is.
      if (countAlike(all) > countAlike(regions)) {
        const placed = all.length === regions.length ? all[index] : undefined
        return placed !== undefined && same(placed, region) ? sectionOf(placed, "base") : null
      }
      for (let start = next; start < fresh.length; start++) {
        const first = fresh[start]
        const run = first?._tag === "Region" ? runContaining(fresh, start, region) : null
        if (run === null) continue
        // A region that git split stays in use for its other parts.
        next = first?._tag === "Region" && same(first, region) ? start + 1 : start + run.length - 1
        return resolveTo(run, "base")
      }
      return null
    })
  })

/** The parts, with a base for each region whose markers show none, where one can be found. */
export const withBases = (context: GitContext, parts: Parts, versions: MergeInputs): Effect.Effect<Parts, Failure> => {
  const regions = Conflict.regions(parts)
  if (regions.every(({ bases }) => bases.length > 0)) return Effect.succeed(parts)
  return Effect.map(basesOf(context, regions, versions), (found) => {
    const bases = new Map(regions.map((region, index) => [region, found[index]]))
    return parts.map((part) => {
      const content = part._tag === "Region" && part.bases.length === 0 ? bases.get(part) : null
      return content ? { ...part, bases: [{ label: "base", content }] } : part
    })
  })
}

// Such markers are longer than usual, and their labels are `ref:path` or name a temporary branch.
const isNested = ({ sides }: Conflict.Region): boolean =>
  sides.every(({ label }) => /\S:\S|^Temporary merge branch/.test(label))

/**
 * Resolves each nested conflict to a side, or gives the same value if there is none. When git merges a file twice, as
 * for renames on both sides or several merge bases, it stores the first merge in an index stage, markers included.
 */
export const unnest = (content: Uint8Array, side: "ours" | "theirs", markerSize: number): Uint8Array => {
  const parts = Conflict.parse(content, { minMarkerSize: markerSize + 1 })
  if (!Conflict.regions(parts).some(isNested)) return content
  const chosen = (region: Conflict.Region) => (isNested(region) ? region.sides[side === "theirs" ? 1 : 0] : undefined)
  return Conflict.resolve(parts, (region) => chosen(region)?.content ?? region.content)
}
