// Cutting text and values down to a number of bytes, with a mark that says so.
import * as Predicate from "effect/Predicate"

const MARK = /\n\[truncated: showing \d+ of (\d+) bytes\]$/

export const withTruncationMark = (shown: string, totalBytes: number): string =>
  `${shown}\n[truncated: showing ${Buffer.byteLength(shown)} of ${totalBytes} bytes]`

export const jsonBytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value))

const firstBytes = (text: string, bytes: number): string =>
  text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes))).read)

/** The text, or as much of its start as fits in `budget` together with the mark. */
export const cutText = (text: string, budget: number, totalBytes = Buffer.byteLength(text)): string =>
  totalBytes <= budget && Buffer.byteLength(text) <= budget
    ? text
    : withTruncationMark(
        firstBytes(text, budget - withTruncationMark("", totalBytes).length - String(budget).length),
        totalBytes,
      )

const LIST_MARK = /^\[truncated: showing \d+ of (\d+) items\]$/

/** The whole length of a list that was cut, or undefined. */
export const markedLength = (texts: ReadonlyArray<string>): number | undefined =>
  Number(LIST_MARK.exec(texts.at(-1) ?? "")?.[1]) || undefined

/** The first texts of a list, and a last item that says how many it has. */
export const cutList = (texts: ReadonlyArray<string>, length: number): ReadonlyArray<string> => {
  const whole = markedLength(texts)
  if (texts.length - (whole === undefined ? 0 : 1) <= length) return texts
  return [...texts.slice(0, length), `[truncated: showing ${length} of ${whole ?? texts.length} items]`]
}

// Shorter strings are ids, paths and URLs, which are of no use in part.
const LONG_TEXT = 200

const clip = (value: unknown, textBytes: number, listLength: number): unknown => {
  if (typeof value === "string") {
    if (value.length <= LONG_TEXT || (value.length <= textBytes && Buffer.byteLength(value) <= textBytes)) return value
    const earlier = MARK.exec(value.slice(-80))
    const text = earlier === null ? value : value.slice(0, -earlier[0].length)
    return withTruncationMark(
      firstBytes(text, textBytes),
      earlier === null ? Buffer.byteLength(value) : Number(earlier[1]),
    )
  }
  if (Array.isArray(value)) {
    const kept = typeof value[0] === "string" ? cutList(value, listLength) : value.slice(0, listLength)
    return kept.map((item) => clip(item, textBytes, listLength))
  }
  if (!Predicate.isRecord(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, clip(field, textBytes, listLength)]))
}

const largest = (low: number, high: number, fits: (n: number) => boolean): number => {
  if (low >= high) return low
  const middle = Math.ceil((low + high) / 2)
  return fits(middle) ? largest(middle, high, fits) : largest(low, middle - 1, fits)
}

/** Cuts a value's long texts to an equal share so that its JSON fits; its lists only if that is not enough. */
export const shrink = (value: unknown, budget: number): unknown => {
  const fits = (textBytes: number, listLength: number) => jsonBytes(clip(value, textBytes, listLength)) <= budget
  const listLength = fits(0, budget) ? budget : largest(2, budget, (length) => fits(LONG_TEXT, length))
  return clip(
    value,
    largest(0, budget, (bytes) => fits(bytes, listLength)),
    listLength,
  )
}
