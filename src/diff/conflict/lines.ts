// New lines for a region, in the form that the rest of its file has.
import { toBuffer } from "../text.js"
import type { Region } from "./model.js"

const BOM = "\xef\xbb\xbf"

const textOf = (bytes: Uint8Array): string => toBuffer(bytes).toString("latin1")

const sidesOf = ({ sides }: Region): ReadonlyArray<string> => sides.map(({ content }) => textOf(content))

const endingOf = (region: Region): string =>
  /\r?\n/.exec(sidesOf(region).join("") + textOf(region.content))?.[0] ?? "\n"

const isOpenEnded = (text: string): boolean => text !== "" && !text.endsWith("\n")

const withoutBom = (text: string): string => (text.startsWith(BOM) ? text.slice(BOM.length) : text)

const withBomOf = (region: Region, text: string): Buffer =>
  Buffer.from(sidesOf(region).some((side) => side.startsWith(BOM)) ? BOM + text : text, "latin1")

/** Lines with the region's endings. The last one gets an ending too, unless the file ends here without one. */
export const fitted = (region: Region, lines: Uint8Array): Buffer => {
  const text = withoutBom(textOf(lines))
  const ended = isOpenEnded(text) && !sidesOf(region).some(isOpenEnded) ? `${text}\n` : text
  return withBomOf(region, ended.replace(/\r?\n/g, endingOf(region)))
}

/** Each side's lines in turn. */
export const allSides = (region: Region): Buffer => {
  const join = (text: string, side: string) =>
    (isOpenEnded(text) && side !== "" ? text + endingOf(region) : text) + side
  return withBomOf(region, sidesOf(region).map(withoutBom).reduce(join, ""))
}

/** Some lines at a region, and then others, which get its endings. */
export const followedBy = (region: Region, first: Uint8Array, second: Uint8Array): Buffer => {
  const [text, ending] = [textOf(first), endingOf(region)]
  const more = withoutBom(textOf(second)).replace(/\r?\n/g, ending)
  return Buffer.from((isOpenEnded(text) && more !== "" ? text + ending : text) + more, "latin1")
}
