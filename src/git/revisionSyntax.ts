// git's ways to name revisions and ranges, as far as they can be told from the text.

/** One revision or range of those that a log takes. */
export type Range =
  /** `a`, `^a` and `a^@`: a history, one to leave out, and those of the parents. */
  | { readonly kind: "history" | "without" | "parents"; readonly rev: string }
  /** `a^!` */
  | { readonly kind: "alone"; readonly rev: string }
  /** `a..b`, of which `b^-` is a short form, and `a...b`. */
  | { readonly kind: "after" | "either"; readonly from: string; readonly rev: string }

/** Blanks out `:/text`, and the text in `^{/text}` and `@{date}`, whose dots and colons are no syntax. */
export const maskFreeText = (rev: string): string =>
  rev.replace(/^:\/.*|(?<=[@^]\{)[^{}]*(?=\})/gs, (text) => "_".repeat(text.length))

export const parseRange = (text: string): Range => {
  if (text.startsWith("^")) return { kind: "without", rev: text.slice(1) }
  if (text.startsWith(":/")) return { kind: "history", rev: text }
  const dots = /\.{2,3}/.exec(maskFreeText(text))
  if (dots !== null) {
    const [from, rev] = [text.slice(0, dots.index), text.slice(dots.index + dots[0].length)]
    return { kind: dots[0] === ".." ? "after" : "either", from: from || "HEAD", rev: rev || "HEAD" }
  }
  const [, rev = text, sign, parent = ""] = /^(.+)\^(?:([!@])|-(\d*))$/s.exec(text) ?? []
  if (sign !== undefined) return { kind: sign === "!" ? "alone" : "parents", rev }
  return rev === text ? { kind: "history", rev } : { kind: "after", from: `${rev}^${parent}`, rev }
}

/** The revision of `rev:path`, or the whole of any other. */
export const withoutPath = (text: string): string => text.slice(0, `${maskFreeText(text)}:`.indexOf(":"))

/** The N of `@{-N}`, which names an earlier checkout. `-` gives 1. */
export const previousCheckoutNumber = (name: string): number | undefined => {
  const [match, back = 1] = /^(?:-|@\{-([1-9]\d*)\})$/.exec(name) ?? []
  return match === undefined ? undefined : Number(back)
}
