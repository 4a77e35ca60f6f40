// A patch as `git apply` reads it: which files it names, and where its hunks are. It is raw text here, so bytes survive.
import { FILE_START, quote, startHeader, unquoteRaw } from "./header.js"
import { type Edit, readEdit } from "./placement.js"

/** The part of a patch that is about one file, in the direction in which it is applied. Its paths are raw. */
export interface Section {
  /** Null for a file that it adds. */
  readonly from: string | null
  /** Null for a file that it deletes. */
  readonly to: string | null
  /** The starts of the ids of the file before and after, if it says. */
  readonly blobs: ReadonlyArray<string>
  /** False for a binary file, a symlink and a submodule. */
  readonly isText: boolean
  /** The line of the patch where its header starts. */
  readonly row: number
  readonly edits: ReadonlyArray<Edit>
}

const GIT_HEADER =
  /^((old|new|deleted file|new file) mode|(dis)?similarity index|(rename|copy) (from|to)|index|---|\+\+\+) /
const INDEX_LINE = /^index ([0-9a-f]{4,})\.\.([0-9a-f]{4,})/
const NO_TEXT = /^(index \S+|.* mode) 1[26]0000\r?$|^(Binary files |GIT binary patch)/
const NO_FILE = /^\/dev\/null(\s|$)/
// A tab comes before the date, unless a mailer has made spaces of it.
const AFTER_NAME = /\t.*| +\d{4}-\d\d-\d\d \d\d:[^\t]*$|\r$/s

const encoded = (text: string): string => Buffer.from(text).toString("latin1")

const nameIn = (text: string): string | null => (NO_FILE.test(text) ? null : unquoteRaw(text.replace(AFTER_NAME, "")))

const stripped = (name: string | null, strip: number): string | null =>
  name?.split(/\/+/).slice(strip).join("/") ?? null

type Names = ReadonlyArray<string | null>

/** A file's header, and the hunks after it. */
interface Part {
  readonly row: number
  readonly header: ReadonlyArray<string>
  readonly edits: Array<Edit>
}

const partsOf = (lines: ReadonlyArray<string>, reverse: boolean): ReadonlyArray<Part> => {
  const parts: Array<Part> = []
  for (let row = 0, end = 1; row < lines.length; row = end++) {
    const line = lines[row] ?? ""
    const edit = readEdit(lines, row, reverse)
    if (edit !== null) {
      parts.at(-1)?.edits.push(edit)
      end = edit.end
      continue
    }
    if (line.startsWith(FILE_START)) while ([GIT_HEADER, NO_TEXT].some((form) => form.test(lines[end] ?? ""))) end++
    else if (line.startsWith("--- ") && lines[end]?.startsWith("+++ ") && lines[end + 1]?.startsWith("@@ -")) end++
    else continue
    parts.push({ row, header: lines.slice(row, end), edits: [] })
  }
  return parts
}

const isPlain = ({ header }: Part): boolean => header[0]?.startsWith("--- ") === true

const plainNames = ({ header }: Part): Names => header.map((line) => nameIn(line.slice(4)))

/** Without `-p`, git drops no directory from the first plain header on whose names have none, or start with its own. */
const withStrips = (parts: ReadonlyArray<Part>, given: number | undefined, directory: string) => {
  const guess = (name: string | null): number | undefined => {
    if (name === null) return undefined
    if (!name.includes("/")) return 0
    const at = [0, 1].find((strip) => directory !== "" && stripped(name, strip)?.startsWith(`${directory}/`))
    return at === undefined ? undefined : at + directory.split("/").length
  }
  let known = given
  return parts.map((part) => {
    const [before, after] = isPlain(part) ? plainNames(part).map(guess) : []
    if ((before ?? after) === after) known ??= after
    return { part, strip: known ?? 1 }
  })
}

/** Both names of a plain header stand for one file: the second, unless that only adds an ending to the first. */
const plainPaths = (part: Part, strip: number): Names => {
  const [before = null, after = null] = plainNames(part).map((name) => stripped(name, strip))
  if (before === null || after === null) return [before, after]
  const path = after === "" || (before !== "" && after.startsWith(before)) ? before : after
  return [path, path]
}

const gitPaths = ({ header }: Part, strip: number): Names => {
  const rest = (start: RegExp) => header.find((line) => start.test(line))?.replace(start, "")
  const side = (named: RegExp, moved: RegExp, absent: RegExp) => {
    if (rest(absent) !== undefined) return null
    const [name, movedName] = [rest(named), rest(moved)]
    if (name !== undefined) return stripped(nameIn(name), strip)
    const path =
      movedName === undefined
        ? encoded(startHeader(Buffer.from(header[0] ?? "", "latin1").toString()).path)
        : nameIn(movedName)
    return stripped(path, Math.max(strip - 1, 0))
  }
  return [
    side(/^--- /, /^(rename|copy) from /, /^new file mode /),
    side(/^\+\+\+ /, /^(rename|copy) to /, /^deleted file mode /),
  ]
}

/** The sections of a patch, in the order in which git applies them. */
export const sectionsOf = (
  lines: ReadonlyArray<string>,
  reverse: boolean,
  strip: number | undefined,
): ReadonlyArray<Section> => {
  const directed = <A>(items: ReadonlyArray<A>) => (reverse ? items.toReversed() : items)
  return directed(withStrips(partsOf(lines, reverse), strip, "")).map(({ part, strip }) => {
    const { row, header, edits } = part
    const [from = null, to = null] = directed(isPlain(part) ? plainPaths(part, strip) : gitPaths(part, strip))
    const blobs = directed(header.flatMap((line) => INDEX_LINE.exec(line)?.slice(1) ?? []))
    return { from, to, blobs, isText: !header.some((line) => NO_TEXT.test(line)), row, edits }
  })
}

/** A patch as it must be to do from the root what git does with it in a directory, where its plain headers start. */
export const fromDirectory = (patch: string, directory: string, strip: number | undefined): string => {
  if (directory === "") return patch
  const lines = patch.split("\n")
  for (const { part, strip: dropped } of withStrips(partsOf(lines, false), strip, encoded(directory))) {
    if (!isPlain(part)) continue
    for (const [side, path] of plainPaths(part, dropped).entries()) {
      if (path === null || path === "") continue
      const line = part.header[side] ?? ""
      const name = quote(`${"a/".repeat(strip ?? 1)}${encoded(directory)}/${path}`)
      const ending = AFTER_NAME.exec(line.slice(4))?.[0] ?? ""
      lines[part.row + side] = line.slice(0, 4) + name + ending
    }
  }
  return lines.join("\n")
}
