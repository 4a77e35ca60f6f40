// The lines between `diff --git` and the first hunk, which say what file changed and how.
import type { ChangeKind } from "./model.js"

/** What the header lines have said so far. */
export interface Header {
  path: string
  oldPath: string | null
  kind: ChangeKind
  binary: boolean
}

const escapes: Readonly<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" }

const letters = new Map(Object.entries(escapes).map(([letter, control]) => [control, letter]))

/** Quotes a path as git does, if it holds a quote, a backslash or a control character. */
export const quote = (path: string): string => {
  const escaped = path
    .replace(/["\\]/g, "\\$&")
    .replace(
      /[^ -~\x80-\uffff]/g,
      (control) => `\\${letters.get(control) ?? control.charCodeAt(0).toString(8).padStart(3, "0")}`,
    )
  return escaped === path ? path : `"${escaped}"`
}

/** Undoes git's C-style quoting of a path, whose bytes are read as Latin-1 before and after. */
export const unquoteRaw = (text: string): string =>
  /^".*"$/s.test(text)
    ? text
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/gs, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (escapes[code] ?? code),
        )
    : text

/** The same for text, where octal escapes are bytes of UTF-8. */
export const unquote = (text: string): string =>
  text.startsWith('"') ? Buffer.from(unquoteRaw(Buffer.from(text).toString("latin1")), "latin1").toString() : text

const withoutPrefix = (name: string): string => name.slice(name.indexOf("/") + 1)

// The two names are the same unless a later line says otherwise, so the line splits in the middle whatever they hold.
const pathOf = (names: string): string => {
  const middle = (names.length - 1) / 2
  if (names[middle] === " ") {
    const before = unquote(names.slice(0, middle))
    const after = unquote(names.slice(middle + 1))
    if (before === after) return after
    if (withoutPrefix(before) === withoutPrefix(after)) return withoutPrefix(after)
  }
  const second = names.endsWith('"') ? names.lastIndexOf(' "b/') : names.lastIndexOf(" b/")
  return withoutPrefix(unquote(names.slice(second + 1)))
}

/** What starts each file of a diff. */
export const FILE_START = "diff --git "

/** Starts a header from its `diff --git` line. */
export const startHeader = (line: string): Header => ({
  path: pathOf(line.slice(FILE_START.length)),
  oldPath: null,
  kind: "modified",
  binary: false,
})

/** Adds what one more line says. */
export const readHeaderLine = (header: Header, line: string): void => {
  const moved = /^(rename|copy) (from|to) /.exec(line)
  if (moved !== null) {
    header.kind = moved[1] === "rename" ? "renamed" : "copied"
    header[moved[2] === "from" ? "oldPath" : "path"] = unquote(line.slice(moved[0].length))
  } else if (line.startsWith("new file mode ") || line === "--- /dev/null") header.kind = "added"
  else if (line.startsWith("deleted file mode ") || line === "+++ /dev/null") header.kind = "deleted"
  else if (line.startsWith("Binary files ") || line === "GIT binary patch") header.binary = true
}
