// Glob patterns, matched in time proportional to the two lengths. A regular expression would try every way to share
// the text among the stars.

/** For each position in the text, whether the pattern so far can end there. */
type Ends = ReadonlyArray<boolean>

const TOKEN = /\*+|\{[^{}]*\}|\[[^[\]]+\]|\\?./gsu

const admits = (token: string, character: string): boolean => {
  const [, negated, ranges] = /^\[(!?)(.+)\]$/su.exec(token) ?? []
  if (ranges === undefined) return token === "?" || token === character || token === `\\${character}`
  const listed = [...ranges.matchAll(/(.)(?:-(.))?/gsu)].some(
    ([, first = "", last = first]) => first <= character && character <= last,
  )
  return listed === (negated === "")
}

const advance = (pattern: string, text: ReadonlyArray<string>, from: Ends): Ends =>
  Array.from(pattern.match(TOKEN) ?? []).reduce((ends: Ends, token) => {
    if (/^\{.*\}$/s.test(token)) {
      const choices = token.slice(1, -1).split(",")
      const reached = choices.map((choice) => advance(choice, text, ends))
      return ends.map((_, at) => reached.some((choice) => choice[at]))
    }
    if (!token.startsWith("*")) return [false, ...text.map((character, at) => !!ends[at] && admits(token, character))]
    let open = false
    return ends.map((here, at) => {
      open = here || (open && (token !== "*" || text[at - 1] !== "/"))
      return open
    })
  }, from)

/** Whether a pattern covers the whole text. It has `?`, `[a-z]`, `[!a]`, `{a,b}`, `**`, and `*`, which stops at a slash. */
export const matchesGlob = (pattern: string, text: string): boolean => {
  const characters = [...text]
  return advance(pattern, characters, [true, ...characters.map(() => false)]).at(-1) === true
}
