// Adds an entry to a draft or takes it out, and tells setup's own entries from the user's.
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import { invalid, type OperationError } from "../../operations/OperationError.js"
import type { Draft, FileRecord } from "./drafts.js"
import { type Entry, type Found, parseFor } from "./entries.js"
import { type Path, type Shape, valueAt } from "./format.js"

/** What became of an entry. One that is `kept` is the user's, for the reason given. */
export type Outcome =
  { readonly action: "add" | "update" | "remove" } | { readonly action: "keep"; readonly reason: string } | undefined

// A host may write its file anew, with the keys in another order.
const digestOf = (value: unknown): string => {
  const sorted = JSON.stringify(value, (_, inner: unknown) =>
    Predicate.isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  )
  return createHash("sha256").update(sorted).digest("hex")
}

/** The containers on the way to a value, as the record names them. */
const containersOf = (path: Path): ReadonlyArray<string> => path.map((_, depth) => path.slice(0, depth).join("."))

/** Without a record everything counts as setup's own, except a file that a link leads to. */
const recordOf = ({ record, file, real }: Draft): FileRecord =>
  record ?? { isNew: file === real, entries: {}, containers: file === real ? {} : { "": "" }, made: [] }

const shapeOf = ({ containers }: FileRecord, path: Path): Shape => {
  const found = containersOf(path).filter((name) => name in containers)
  return { depth: found.length, space: containers[found.at(-1) ?? ""] ?? undefined }
}

/** The parsed file, or what is wrong with it. */
export const documentOf = (draft: Draft, entry: Entry, shown: string): Effect.Effect<unknown, OperationError> =>
  Effect.try({
    try: () => parseFor(entry, draft.text ?? ""),
    catch: (error) => invalid(`In ${shown}, ${error instanceof Error ? error.message : error}; mend it first.`),
  })

/** Forgets a record whose entries are all gone: the file is no longer the one that it describes. */
export const forgetIfStale = (draft: Draft, entries: ReadonlyArray<Entry>, document: unknown): void => {
  const isGone = (id: string) => entries.some((entry) => entry.id === id && entry.find(document) === undefined)
  if (Object.keys(draft.record?.entries ?? {}).every(isGone)) draft.record = undefined
}

const withEntry = (draft: Draft, id: string, digest: string | null): FileRecord => {
  const record = draft.record ?? { isNew: draft.text === null, entries: {}, containers: {}, made: [] }
  return { ...record, entries: { ...record.entries, [id]: digest } }
}

const insert = (draft: Draft, { id, format, path, value, item = value }: Entry): void => {
  const record = withEntry(draft, id, digestOf(value))
  const { text, shape } = format.insert(draft.text ?? "", path, item)
  const names = containersOf(path)
  const made = [...new Set([...record.made, ...names.slice(shape.depth)])]
  const found = Record.fromEntries(
    names.map((name, index) => [name, index === shape.depth - 1 ? (shape.space ?? null) : null]),
  )
  const containers = Record.filter({ ...found, ...record.containers }, (_, name) => !made.includes(name))
  draft.text = text
  draft.record = { ...record, containers, made }
}

/** The text without an entry that is as this release or an earlier one wrote it. Undefined for any other. */
const without = (draft: Draft, { id, format, value }: Entry, found: Found): string | undefined => {
  const record = recordOf(draft)
  if (![digestOf(value), record.entries[id]].includes(digestOf(found.value))) return undefined
  const rest = format.remove(draft.text ?? "", found.path, shapeOf(record, found.path))
  return rest === draft.text ? undefined : rest
}

/** Adds an entry, or brings one from an earlier release up to date. */
export const add = (draft: Draft, entry: Entry, document: unknown): Outcome => {
  const found = entry.find(document)
  if (found !== undefined) {
    if (entry.part === "version" || digestOf(found.value) === digestOf(entry.value)) return undefined
    const rest = without(draft, entry, found)
    if (rest === undefined)
      return { action: "keep", reason: "yours differs; to get ours, delete it and run this again" }
    draft.text = rest
  }
  insert(draft, entry)
  return { action: found === undefined ? "add" : "update" }
}

/** Records an entry that setup did not add as the user's, so that a removal gives back what was there. */
export const leaveToUser = (draft: Draft, { id }: Entry): void => {
  draft.record = withEntry(draft, id, draft.record?.entries[id] ?? null)
}

/** Takes an entry out. Without a record, as in a fresh clone, whatever setup would have written counts as its own. */
export const remove = (draft: Draft, entry: Entry, document: unknown): Outcome => {
  const { isNew, entries, containers } = recordOf(draft)
  const found = entry.find(document)
  const rest = found && without(draft, entry, found)
  if (draft.record !== undefined) draft.record = { ...draft.record, entries: Record.remove(entries, entry.id) }
  if (found === undefined) return undefined

  const wasThere = entries[entry.id] === null
  // Hooks that the user has added since need the version.
  const isNeeded = valueAt(document, ["hooks"]) !== undefined && !("hooks" in containers)
  if (entry.part === "version" && (wasThere || isNeeded || rest === undefined)) return undefined
  if (rest === undefined) return { action: "keep", reason: "it is not as setup writes it; delete it yourself" }
  if (entry.part === "skill" && !isNew && !(entry.id in entries))
    return { action: "keep", reason: "setup did not make the file behind this link" }
  if (wasThere) return { action: "keep", reason: "it was there before setup; to remove it too, run this again" }
  draft.text = rest === "" && isNew ? null : rest
  return { action: "remove" }
}
