// Renders any operation's answer: with its own view, or else that of its model, or else field by field.

import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { DiffTotals } from "../diff/model.js"
import type { Operation, Verdict } from "../operations/Operation.js"
import { Batched } from "../operations/repo/batch.js"
import { repoOperations } from "../operations/repo/index.js"
import { WithState } from "../operations/repo/state.js"
import { batchText } from "./repo/batch.js"
import { branchViews, remoteViews, revisionViews } from "./repo/branches.js"
import { diffViews, totalsLine } from "./repo/diff.js"
import { historyViews } from "./repo/history.js"
import { integrateViews } from "./repo/integrate.js"
import { logViews } from "./repo/log.js"
import { stateText, stateViews } from "./repo/state.js"
import { undoViews } from "./repo/undo.js"
import { harmless, harmlessValue, indent, joined, type Paint, table } from "./text.js"
import type { View } from "./view.js"

export interface Renderer {
  /** Whether items can be rendered as they come, having no columns to align. */
  readonly streams: boolean
  /** Set if the text of items and values ends its own lines, and is to be written as it is, in this encoding. */
  readonly verbatim?: "utf8" | "latin1"
  readonly items: (items: ReadonlyArray<unknown>) => string
  readonly value: (value: unknown) => string
  /** The verdict on a value, where its text alone would not tell a script. */
  readonly verdict?: (value: unknown) => Verdict | undefined
  /** What stands before a list: the view of its further fields, such as the commit whose files it holds. */
  readonly header: (page: object) => string
  /** What follows a list: its totals, and how to go on. */
  readonly footer: (page: { readonly nextOffset?: unknown; readonly totals?: unknown }) => string
}

const cell = (value: unknown): string => {
  if (Array.isArray(value)) return value.map(cell).join(", ") || "-"
  return Predicate.isRecord(value) ? Object.values(value).map(cell).join(" ") : String(value ?? "-")
}

const fields = (value: unknown, paint: Paint): string => {
  if (!Predicate.isRecord(value)) return cell(value)
  const entries = Object.entries(value)
  if (entries.length === 1 && !Predicate.isRecord(entries[0]?.[1])) return cell(value)
  const isBlock = ([, field]: [string, unknown]) =>
    Predicate.isRecord(field) || (typeof field === "string" && field.includes("\n"))
  return joined(
    "\n",
    table(entries.filter((entry) => !isBlock(entry)).map(([key, field]) => [paint("dim", key), cell(field)])),
    ...entries.filter(isBlock).map(([key, field]) => `${paint("dim", key)}\n${indent(fields(field, paint).trimEnd())}`),
  )
}

export const rendererFor = (operation: Operation, views: ReadonlyArray<View>, paint: Paint): Renderer => {
  const ofModel = views.filter(({ schema }) => schema === operation.output.schema)
  const view = ofModel.find((it) => it.operation === operation.name) ?? ofModel.find((it) => it.operation === undefined)
  const heading = views.find(({ schema }) => schema === operation.output.extra)
  const cells = (item: unknown): ReadonlyArray<string> =>
    view?.show(item, paint) ?? (Predicate.isRecord(item) ? Object.values(item).map(cell) : [cell(item)])
  const streams = view?.form === "block"
  const stepText = ({ tool, result }: Batched["steps"][number]): string => {
    const step = repoOperations.find(({ name }) => name === tool)
    return step === undefined ? tool : rendererFor(step, views, paint).value(result)
  }
  const own = (value: unknown): string => {
    if (operation.output.schema === Batched && Schema.is(Batched)(value)) return batchText(value, stepText)
    const shown = view?.show(value, paint)
    return shown === undefined ? fields(value, paint) : streams ? shown.join("\n") : table([shown])
  }
  return {
    streams,
    items: (items) => {
      const rows = items.map((item) => cells(harmlessValue(item)))
      return streams ? rows.flat().join("\n") : table(rows)
    },
    value: (raw) => {
      const value = harmlessValue(raw)
      if (operation.output.extra !== WithState || !Schema.is(WithState)(value)) return own(value)
      const { state, ...rest } = value
      return joined("\n", own(rest), state && stateText(state, paint))
    },
    header: (page) => heading?.show(harmlessValue(page), paint)?.join("\n") ?? "",
    footer: ({ nextOffset, totals }) =>
      joined(
        "\n",
        Schema.is(DiffTotals)(totals) && totalsLine(totals, paint),
        typeof nextOffset === "number" && paint("dim", `There is more, from offset ${nextOffset}.`),
      ),
  }
}

/** The parts of an answer's text, as `execute` gives it. */
export const answerParts = ({ output }: Operation, renderer: Renderer, text: string) => {
  const json: unknown = output.form === "Text" ? null : JSON.parse(text)
  if (!Predicate.isRecord(json)) return { header: "", body: harmless(text).replace(/\n$/, ""), footer: "", notes: [] }
  const { notices, hint, items, ...answer } = json
  return {
    header: output.form === "List" ? renderer.header(answer) : "",
    body: Array.isArray(items) ? renderer.items(items) : renderer.value(answer),
    footer: output.form === "List" ? renderer.footer(answer) : "",
    notes: [notices ?? [], hint ?? []].flat().map((notice) => `note: ${harmless(String(notice))}`),
    nextOffset: typeof answer.nextOffset === "number" ? answer.nextOffset : undefined,
  }
}

/** Renders the text of an answer, with its notices. */
export const renderAnswer = (operation: Operation, renderer: Renderer, text: string): string => {
  const { header, body, footer, notes } = answerParts(operation, renderer, text)
  return joined("\n", header, body, footer, ...notes)
}

/** Renders a value that has no view, field by field. */
export const renderFields = (value: unknown, paint: Paint): string => fields(harmlessValue(value), paint)

/** The views of a repository's models. */
export const repoViews: ReadonlyArray<View> = [
  branchViews,
  diffViews,
  historyViews,
  integrateViews,
  logViews,
  remoteViews,
  revisionViews,
  stateViews,
  undoViews,
].flat()
