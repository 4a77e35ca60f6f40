// What the editors of JSON and TOML share. Each edit is a splice, so every other byte of a file stays.
import * as Predicate from "effect/Predicate"

/** The keys and indexes that lead to a value. */
export type Path = ReadonlyArray<string | number>

/** What a removal must know to give back the text from before an insertion. */
export interface Shape {
  /** How many of the containers on the way to the value were there, from the outermost. */
  readonly depth: number
  /** The white space inside the innermost of those, if it held nothing else. */
  readonly space?: string | undefined
}

/** A file format. Only `parse` takes a malformed text. */
export interface Format {
  /** The value of a text, or undefined for a blank one. It throws a SyntaxError that names the line. */
  readonly parse: (text: string) => unknown
  /** Adds a value where there is none, and the containers that lead to it. An index appends to its list. */
  readonly insert: (text: string, path: Path, value: unknown) => { readonly text: string; readonly shape: Shape }
  /** Takes a value out, and the containers beyond the shape's depth that this leaves empty. */
  readonly remove: (text: string, path: Path, shape: Shape) => string
}

/** What a path leads to, or undefined. */
export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((inside, key) => (Predicate.hasProperty(inside, String(key)) ? inside[key] : undefined), value)

/** The line ending that a text uses. */
export const endingOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? "\n"

/** A text with `insertion` in place of a range. */
export const splice = (text: string, start: number, end: number, insertion = ""): string =>
  text.slice(0, start) + insertion + text.slice(end)
