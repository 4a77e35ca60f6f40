// The common forms of gitignore(5), for a caller that can ask git about the others. Text and paths are raw.

/** One line of an ignore file. */
export interface IgnoreRule {
  /** For a path from the file's directory, which ends in a slash if it is a directory. */
  readonly pattern: RegExp
  readonly ignores: boolean
}

const SEGMENT = /^(?:[^\\[*]|\*(?!\*)|\[(?:a-[a-z]|A-[A-Z]|\d-9|[\w.])+\])+$/
// With more, a regular expression could take very long to fail.
const MOST_STARS = 4

const segmentSource = (segment: string): string =>
  segment.replace(/\[.*?\]|[^\w]/gs, (token) =>
    token.length > 1 ? token : token === "*" ? "[^/]*" : token === "?" ? "[^/]" : `\\${token}`,
  )

const parseRule = (line: string): IgnoreRule | null => {
  const [, negation, glob = "", slash] = /^(!?)(.*?)(\/?)$/s.exec(line) ?? []
  const segments = glob.includes("/") ? glob.replace(/^\//, "").split("/") : ["**", glob]
  const isPlain = segments.every((segment) => segment === "**" || SEGMENT.test(segment))
  if (!isPlain || (glob.match(/\*+/g)?.length ?? 0) > MOST_STARS) return null
  const parts = segments.map((segment, index) => {
    const isLast = index === segments.length - 1
    if (segment === "**") return isLast ? "(?:[^/]+/)*[^/]+" : "(?:[^/]+/)*"
    return isLast ? `(?=[^/])${segmentSource(segment)}` : `${segmentSource(segment)}/`
  })
  return { pattern: new RegExp(`^${parts.join("")}${slash ? "/" : "/?"}$`), ignores: negation === "" }
}

/** The rules of an ignore file, of which the last that matches decides. Null if one has a rarer form. */
export const parseIgnoreRules = (text: string): ReadonlyArray<IgnoreRule> | null => {
  const lines = text.replace(/^\xef\xbb\xbf/, "").split(/\r?\n/)
  const rules = lines.flatMap((line) => (/^(#| *$)/.test(line) ? [] : [parseRule(line.replace(/(?<! ) +$/, ""))]))
  return rules.every((rule) => rule !== null) ? rules : null
}
