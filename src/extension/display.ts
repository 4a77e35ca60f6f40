// How a call and its result look in the host's transcript.
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import stringWidth from "string-width"
import type { Operation } from "../operations/Operation.js"
import { forgeViews } from "../render/forge.js"
import { renderAnswer, rendererFor, repoViews } from "../render/render.js"
import { harmless, inline, joined, type Paint, type Tone } from "../render/text.js"
import type { Component, Display, Theme, Tool, ToolResult } from "./host.js"

// biome-ignore lint/suspicious/noControlCharactersInRegex: the theme's colours are escape sequences
const STYLE = /(\x1b\[[\d;:]*m)/
const TAB = 4
const graphemes = new Intl.Segmenter()

// Terminals and hosts disagree on half a flag and on Indic and Thai clusters, so those get the most that any gives.
const columnsOf = (grapheme: string): number => {
  if (/^[ -~]+$/.test(grapheme)) return grapheme.length
  const base = /^\p{Regional_Indicator}/u.test(grapheme) ? 2 : stringWidth(grapheme) || 1
  return base + (grapheme.match(/(?!^)[\p{Letter}\p{Spacing_Mark}]/gu)?.length ?? 0)
}

/** The rows that one harmless line takes, made as they are asked for. Colours carry over from row to row. */
function* rowsOf(line: string, width: number): Generator<string> {
  let row = ""
  let used = 0
  let styles = ""
  for (const [index, piece] of line.split(STYLE).entries()) {
    if (index % 2 === 1) {
      styles += piece
      row += piece
      continue
    }
    for (const { segment } of graphemes.segment(piece.replaceAll("\r", ""))) {
      const drawn = segment === "\t" ? " ".repeat(Math.min(TAB - (used % TAB), width)) : segment
      const columns = columnsOf(drawn)
      if (used > 0 && used + Math.min(columns, width) > width) {
        // A full reset would also end the background that the host draws behind a tool.
        yield styles === "" ? row : `${row}\x1b[22;39m`
        row = styles
        used = 0
      }
      row += columns > width ? "?" : drawn
      used += Math.min(columns, width)
    }
  }
  yield row
}

/** Wraps harmless text to `width` columns, and to `most` rows. Pi stops with an error on a line that is too wide. */
export const fit = (text: string, width: number, most = Number.POSITIVE_INFINITY): Array<string> => {
  const rows: Array<string> = []
  for (const line of text.split("\n")) {
    for (const row of rowsOf(line, Math.max(1, width))) {
      if (rows.push(row) >= most) return rows
    }
  }
  return rows
}

const views = [...repoViews, ...forgeViews]

// Names that the themes of both hosts have.
const colours: Record<Exclude<Tone, "bold">, string> = {
  dim: "dim",
  red: "error",
  green: "success",
  yellow: "warning",
  cyan: "accent",
  magenta: "customMessageLabel",
}

// A host draws each line by itself, so a colour must not span two.
const paintOf =
  (theme: Theme): Paint =>
  (tone, text) =>
    text.replace(/[^\n]+/g, (line) => (tone === "bold" ? theme.bold(line) : theme.fg(colours[tone], line)))

/** Shows `collapsedRows` rows of a text unless expanded. A host asks for the rows on every frame, so they are kept. */
const component = (theme: Theme, { expanded }: Display, collapsedRows: number, text: (paint: Paint) => string) => {
  const paint = paintOf(theme)
  const draw = (width: number): Array<string> => {
    if (expanded) return fit(text(paint), width)
    const rows = fit(text(paint), width, collapsedRows + 2)
    if (rows.length <= collapsedRows + 1) return rows
    return [...rows.slice(0, collapsedRows), ...fit(paint("dim", "… expand for more"), width, 1)]
  }
  let drawn: { readonly width: number; readonly rows: Array<string> } | undefined
  return {
    render: (width) => {
      if (drawn?.width !== width) drawn = { width, rows: draw(width) }
      return drawn.rows
    },
    invalidate: () => {
      drawn = undefined
    },
  } satisfies Component
}

// The arguments are the model's own, not yet decoded, and may still be arriving.
const callLine = ({ name }: Operation, args: unknown, paint: Paint): string => {
  const safe = (text: string) => inline(harmless(text))
  const shown = (value: unknown) =>
    typeof value === "string" && /^[^\s"]+$/.test(value) ? value : JSON.stringify(value)
  const given = Object.entries(Predicate.isRecord(args) ? args : {}).filter(([, value]) =>
    Predicate.isNotNullable(value),
  )
  return joined(
    " ",
    paint("bold", name),
    ...given.map(([key, value]) => paint("dim", `${safe(key)}=`) + safe(shown(value))),
  )
}

const resultText = (operation: Operation, { content, details }: ToolResult, paint: Paint): string => {
  const text = content.map((part) => part.text ?? "").join("\n")
  if (details?.kind !== "answer") return paint(details?.kind === "progress" ? "dim" : "red", harmless(text))
  // The host or another extension may have rewritten the answer.
  const rendered = Either.try(() => renderAnswer(operation, rendererFor(operation, views, paint), text))
  return Either.getOrElse(rendered, () => harmless(text)) || paint("dim", "(nothing)")
}

// Pi's theme is a proxy that answers only to reads, so `in` cannot find it.
const isThemeFirst = (rest: [Theme, Display] | [Display, Theme]): rest is [Theme, Display] =>
  Predicate.isFunction(Reflect.get(rest[0], "fg"))

export const displayOf = (operation: Operation): Pick<Tool, "renderCall" | "renderResult"> => ({
  renderCall: (args, ...rest) => {
    const [theme, display] = isThemeFirst(rest) ? rest : [rest[1], rest[0]]
    return component(theme, display, 2, (paint) => callLine(operation, args, paint))
  },
  renderResult: (result, display, theme) =>
    component(theme, display, 10, (paint) => resultText(operation, result, paint)),
})
