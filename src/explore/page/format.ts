export const shortId = (id: string): string => id.slice(0, 8)

/** A revision as people know it: a whole id is shortened, and a name is kept. */
export const shortRev = (rev: string): string => (/^([0-9a-f]{40,}|[k-z]{32})$/.test(rev) ? shortId(rev) : rev)

/** Whether a text ends in the mark that the output budget leaves. */
export const isCut = (text: string): boolean => /\n\[truncated: showing \d+ of \d+ bytes\]$/.test(text.slice(-80))

export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`

export const byteCount = (text: string): number => new TextEncoder().encode(text).length

/** `changesRequested` as `changes requested`. */
export const inWords = (name: string): string => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)

const units = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const

const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" })

export const ago = (date: string, now: number): string => {
  const seconds = (Date.parse(date) - now) / 1000
  const unit = units.find(([, length]) => Math.abs(seconds) >= length)
  return unit === undefined ? "just now" : relative.format(Math.trunc(seconds / unit[1]), unit[0])
}
