import { indent, inWords, type Paint, type Tone } from "../text.js"

const tones: Readonly<Record<string, Tone>> = {
  open: "green",
  passing: "green",
  approved: "green",
  mergeable: "green",
  conflicting: "red",
  blocked: "yellow",
  behind: "yellow",
  merged: "magenta",
  closed: "red",
  failing: "red",
  cancelled: "red",
  changesRequested: "red",
  pending: "yellow",
  unresolved: "yellow",
}

export const state = (word: string, paint: Paint): string => paint(tones[word] ?? "dim", inWords(word))

export const section = (title: string, body: string, paint: Paint): string =>
  body && `${paint("bold", title)}\n${indent(body)}`
