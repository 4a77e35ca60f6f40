// When git merges a file twice over, as for renames on both sides or several merge bases, it stores the first merge in
// a stage, markers included. Those are no content of any commit.
import * as Conflict from "../../../diff/Conflict.js"

// Such markers are longer than usual, and their labels are `ref:path` or name a temporary branch.
const isNested = ({ sides }: Conflict.Region): boolean =>
  sides.every(({ label }) => /\S:\S|^Temporary merge branch/.test(label))

/** The content with each nested conflict resolved to a side; the same value if it has none. */
export const unnest = (content: Uint8Array, side: "ours" | "theirs", markerSize: number): Uint8Array => {
  const parts = Conflict.parse(content, { minMarkerSize: markerSize + 1 })
  if (!Conflict.regions(parts).some(isNested)) return content
  const chosen = (region: Conflict.Region) => (isNested(region) ? region.sides[side === "theirs" ? 1 : 0] : undefined)
  return Conflict.resolve(parts, (region) => chosen(region)?.content ?? region.content)
}
