// GitLab runs a line such as `/merge` in a description or a note as a command, and removes it from the text.
import * as Effect from "effect/Effect"
import * as Feedback from "../../process/Feedback.js"

// Any word counts, because the commands differ by version and edition. A path such as /usr/bin is never one.
const COMMAND = /^\/[\p{L}\w-]+(\s|$)/u
const OPENING = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/
const LIST_ITEM = /^ {0,3}(?:[-*+]|\d+[.)]) +/
const BLOCK_START = /^\s*($|```|~~~|#|>|(?:[-*+]|\d+[.)]) )/
// What can make GitLab pair up fences differently: HTML, a multi-line quote, math, or a stray backtick or fence.
const CONFUSING = /^\s*(<|>>>|\$\$)|`|~~~/
const FRONT_MATTER = /^(---|\+\+\+|;;;)/

const isOutside = (line: string, margin: number): boolean => /^ *\S/.test(line.slice(0, margin))

/** Where a fence's code ends: at its closing line, with the list item that holds it, or with the text. */
const endOfCode = (lines: ReadonlyArray<string>, from: number, fence: string, margin: number): number => {
  const closing = new RegExp(`^ {0,${margin + 3}}${fence[0]}{${fence.length},}[ \\t]*$`)
  let index = from
  while (index < lines.length && !closing.test(lines[index] ?? "") && !isOutside(lines[index] ?? "", margin)) index++
  return index
}

/**
 * Text that renders the same and holds no command. A command must start its line, and Markdown ignores a space
 * there. Older servers find code blocks with a regular expression and newer ones with a Markdown parser, so a block
 * is left alone only when both are sure to see it. Any other is indented with its fence, which Markdown undoes.
 */
export const escapeQuickActions = (text: string): string => {
  const written = text.split("\n")
  // GitLab drops every carriage return before it looks.
  const lines = written.map((line) => line.replaceAll("\r", ""))
  const first = lines.findIndex((line) => line.trim() !== "")
  let plain = !lines.slice(0, first + 2).some((line) => FRONT_MATTER.test(line))
  // The indentation of the open list item's content, and whether unindented text would still continue its paragraph.
  let [margin, inParagraph] = [0, false]
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? ""
    const continues: boolean = inParagraph && !BLOCK_START.test(line)
    const outside = isOutside(line, margin) && !continues
    if (margin === 0 || outside) margin = LIST_ITEM.exec(line)?.[0].length ?? 0
    const content = continues ? line : line.slice(margin)
    const fence = OPENING.exec(content)?.[1]
    inParagraph = continues || (fence === undefined && /^ {0,3}[^\s#]/.test(content))
    if (fence === undefined) {
      // A space at the very start would not survive trimming.
      if (COMMAND.test(line)) written[index] = (index === first ? "\\" : " ") + written[index]
      plain &&= !CONFUSING.test(line.replace(/`[^`]+`/g, "code"))
      continue
    }
    const end = endOfCode(lines, index + 1, fence, margin)
    const code = lines.slice(index + 1, end)
    plain &&= /^```[\w:+-]*$/.test(line) && lines[end] === "```" && code.length > 0
    plain &&= !code.some((line) => /```|^\s*>>>/.test(line))
    if (!plain && code.some((line) => COMMAND.test(line))) {
      for (let at = index; at < end; at++) {
        const shift = line.startsWith(fence) ? lines[at] !== "" : COMMAND.test(lines[at] ?? "")
        if (shift) written[at] = ` ${written[at]}`
      }
    }
    index = isOutside(lines[end] ?? "", margin) ? end - 1 : end
  }
  return written.join("\n")
}

/** A body as it must be sent to stay text, with a notice if that differs from what was given. */
export const escapeBody = (body: string): Effect.Effect<string> => {
  const escaped = escapeQuickActions(body)
  const notice = "A line that starts with a slash was escaped, so GitLab shows it instead of running a quick action."
  return escaped === body ? Effect.succeed(body) : Effect.as(Feedback.notice(notice), escaped)
}

export const escapeOptionalBody = (body: string | undefined): Effect.Effect<string | undefined> =>
  body === undefined ? Effect.succeed(undefined) : escapeBody(body)
