// Draws a history's lanes beside its commits, with box-drawing characters.
import * as Schema from "effect/Schema"
import { layOut, type Row } from "./graph.js"
import type { Renderer } from "./render.js"
import type { Paint, Tone } from "./text.js"

const tones: ReadonlyArray<Tone> = ["green", "magenta", "cyan", "yellow", "red"]

// By the sides of its cell that a line touches: up, down, left and right.
const glyphs: Readonly<Record<string, string>> = {
  ud: "│",
  lr: "─",
  ul: "╯",
  ur: "╰",
  dl: "╮",
  dr: "╭",
  udl: "┤",
  udr: "├",
  ulr: "┴",
  dlr: "┬",
  udlr: "┼",
}

const draw = ({ lane, edges, cut }: Row<unknown>, text: string, paint: Paint): ReadonlyArray<string> => {
  const above = new Set(edges.map(({ from }) => from))
  const below = new Set(edges.map(({ to }) => to))
  const bends = new Set(edges.flatMap(({ from, to }) => (from === to ? [] : [from, to])))
  const [left, right] = [Math.min(...bends), Math.max(...bends)]
  const columns = Array.from({ length: Math.max(lane, ...above, ...below) + 1 }, (_, column) => column)
  const line = (cell: (column: number) => string) =>
    columns
      .map((column) => cell(column).replace(/\S+/, (ink) => paint(tones[column % tones.length] ?? "dim", ink)))
      .join("")
  const straight = (mark: string) => line((column) => `${column === lane ? mark : above.has(column) ? "│" : " "} `)
  const bend = (column: number) => {
    const toRight = left <= column && column < right
    const sides = { u: above.has(column), d: below.has(column), l: left < column && column <= right, r: toRight }
    const key = Object.entries(sides).reduce((touched, [side, touches]) => (touches ? touched + side : touched), "")
    // A line that only passes is drawn over the one that crosses it.
    const passes = above.has(column) && !bends.has(column) && column !== lane
    return `${passes ? "│" : (glyphs[key] ?? " ")}${toRight ? "─" : " "}`
  }

  const [subject = "", ...details] = text.split("\n")
  return [
    straight("●") + subject,
    ...details.map((detail) => straight(above.has(lane) ? "│" : " ") + detail),
    ...(cut ? [straight("~").trimEnd()] : []),
    ...(bends.size > 0 ? [line(bend).trimEnd()] : []),
  ]
}

const isCommit = Schema.is(Schema.Struct({ id: Schema.String, parents: Schema.Array(Schema.String) }))

/** A renderer of commits that draws their graph. It takes the whole list at once, to know where each line leads. */
export const withGraph = (renderer: Renderer, paint: Paint): Renderer => ({
  ...renderer,
  streams: false,
  items: (items) =>
    layOut(items.filter(isCommit))
      .flatMap((row) => draw(row, renderer.items([row.commit]), paint))
      .join("\n"),
})
