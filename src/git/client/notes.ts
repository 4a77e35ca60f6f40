import * as Effect from "effect/Effect"
import { ArgumentRefused, ProcessExit } from "../../process/ProcessError.js"
import { failedWith, orElseOnExit } from "../../process/retry.js"
import { flag, type Plumbing, type ProcessEffect } from "../command.js"
import type { ClientContext } from "../location.js"
import { isObjectId, outputValue } from "../output.js"
import { writeBlob } from "../plumbing/catFile.js"
import { type ObjectStore, objectStore } from "../plumbing/objectStore.js"
import { forEachRef, swapRefs } from "../plumbing/refs.js"
import { isDirectory, readEntries } from "../plumbing/treeObjects.js"
import { refName } from "../refName.js"
import {
  type Argument,
  argv,
  type Done,
  finishBeforeInterrupt,
  messageText,
  optional,
  type WriteContext,
  write,
} from "../write.js"
import { runFetch } from "./fetch.js"
import { advertisedRefs, connect, endpoint, type NetworkEffect, type RemoteOrUrl } from "./network.js"
import type { ObjectReads } from "./objects.js"
import { type PushOutcome, pushWrites, type SendOptions } from "./push.js"
import { type RevisionReads, revisionReads } from "./revisions.js"

/** A note on a commit, or on another object such as an annotated tag. */
export interface Note {
  /** The full notes ref that holds it. */
  readonly ref: string
  /** The object that it is about, which a shallow clone may lack. */
  readonly id: string
  /** Without its last newline. */
  readonly text: string
}

/** Picks a notes ref. */
export interface NoteOptions {
  /** Such as `ci` or `refs/notes/ci`. Default: git's `core.notesRef`, or `commits`. */
  readonly ref?: string | undefined
}

/** Where a note goes, and whether it may replace one. */
export interface AddNoteOptions extends NoteOptions {
  /** Replaces the note that the commit has. */
  readonly force?: boolean | undefined
}

/** Picks one notes ref, or several. */
export interface NotesOptions {
  /** As for one note, or a pattern in which one `*` stands for any text, such as `release-*`. */
  readonly ref?: string | undefined
}

/** Which notes to fetch, and how to merge them. */
export interface FetchNotesOptions extends NotesOptions {
  /** What to keep where both sides changed a commit's note. Default: git's `notes.mergeStrategy`, or else fail. */
  readonly onConflict?: "ours" | "theirs" | "union" | undefined
}

/** Reading notes. A notes ref that does not exist has none. */
export interface NoteReads {
  /** The note on a revision, without its last newline, or null. As in git, an annotated tag has its own. */
  readonly note: (rev: string, options?: NoteOptions) => ProcessEffect<string | null>
  /** Every note, in order of ref and commit id. It takes the same few processes for any number. */
  readonly notes: (options?: NotesOptions) => ProcessEffect<ReadonlyArray<Note>>
}

/** Adding notes, and exchanging them with a remote. */
export interface NoteWrites {
  /** Puts a note on a commit or an annotated tag. Without `force`, one that it has already is not replaced, and the call fails. */
  readonly addNote: (rev: string, text: string, options?: AddNoteOptions) => Done
  /** Merges the remote's notes, if it has any, into the local ones. A conflict leaves its ref as it was. */
  readonly fetchNotes: (remote: RemoteOrUrl, options?: FetchNotesOptions) => NetworkEffect<void>
  /** Pushes the notes, if there are any, never by force: where the remote has others, it fails until `fetchNotes` has merged them. */
  readonly pushNotes: (
    remote: RemoteOrUrl,
    options?: NotesOptions & Pick<SendOptions, "dryRun" | "skipHooks">,
  ) => NetworkEffect<ReadonlyArray<{ readonly ref: string; readonly outcome: PushOutcome }>>
}

const NOTES = "refs/notes/"

const namesNothing = (rev: string) => new ArgumentRefused({ label: "revision", value: rev, problem: "names no object" })

/** The full name of a notes ref, or with `isPattern` of a pattern for some. */
const notesRef = (git: Plumbing, given: string | undefined, isPattern = false): ProcessEffect<string> => {
  if (given === undefined) return outputValue(git, { args: ["notes", "get-ref"] })
  if (given.startsWith("refs/") && !given.startsWith(NOTES)) {
    return new ArgumentRefused({ label: "notes ref", value: given, problem: `is not under ${NOTES}` })
  }
  const ref = NOTES + given.replace(/^(refs\/)?notes\//, "")
  return Effect.mapBoth(refName(isPattern ? ref.replace("*", "x") : ref), {
    onSuccess: () => ref,
    onFailure: ({ problem }) => new ArgumentRefused({ label: "notes ref", value: given, problem }),
  })
}

/** The object that git's notes mean by a name. An annotated tag is not followed to its commit. */
const notedObject = ({ revParse }: RevisionReads, rev: string): ProcessEffect<string> =>
  Effect.flatMap(revParse(rev), (id) => (id === null ? namesNothing(rev) : Effect.succeed(id)))

const matches = (pattern: string, ref: string): boolean => {
  const [start = "", end] = pattern.split("*")
  return end === undefined ? ref === start : ref.startsWith(start) && ref.slice(start.length).endsWith(end)
}

/** The local notes refs that match, each with its commit or its tree. */
const localNotes = (git: Plumbing, pattern: string, field: "objectname" | "tree") =>
  Effect.map(forEachRef(git, ["refname", field], NOTES), (rows) =>
    rows.flatMap(([ref = "", id = ""]) => (matches(pattern, ref) && id !== "" ? [[ref, id] as const] : [])),
  )

/** An object in a notes tree. Its path, without the slashes, is a commit's id or the start of some. */
interface TreeItem {
  readonly ref: string
  readonly path: string
  readonly id: string
}

/** The files in some trees, with one round trip for each level. */
const filesIn = (store: ObjectStore, trees: ReadonlyArray<TreeItem>): ProcessEffect<ReadonlyArray<TreeItem>> =>
  Effect.gen(function* () {
    if (trees.length === 0) return []
    yield* store.preload(trees.map(({ id }) => id))
    const files: Array<TreeItem> = []
    const below: Array<TreeItem> = []
    for (const { ref, path, id } of trees) {
      for (const [name, entry] of yield* readEntries(store, id)) {
        const list = isDirectory(entry) ? below : files
        list.push({ ref, path: path + name, id: entry.id })
      }
    }
    return files.concat(yield* filesIn(store, below))
  })

const textOf = (bytes: Buffer): string => bytes.toString().replace(/\n$/, "")

export const noteReads = (
  context: ClientContext,
  { readObjects }: ObjectReads,
  revisions: RevisionReads,
): NoteReads => {
  const { git } = context
  const newStore = () => objectStore({ client: { ...context, readObjects }, git })
  return {
    note: (rev, options = {}) =>
      Effect.gen(function* () {
        const [ref, id] = [yield* notesRef(git, options.ref), yield* notedObject(revisions, rev)]
        const blob = yield* outputValue(git, { args: ["notes", `--ref=${ref}`, "list", id] })
        return textOf(yield* newStore().read(blob))
      }).pipe(orElseOnExit(/^error: no note found/im, null)),
    notes: (options = {}) =>
      Effect.gen(function* () {
        const store = newStore()
        const trees = yield* localNotes(git, yield* notesRef(git, options.ref, true), "tree")
        const roots = trees.map(([ref, id]) => ({ ref, path: "", id }))
        const files = (yield* filesIn(store, roots)).filter(({ path }) => isObjectId(path))
        files.sort((a, b) => ((a.ref === b.ref ? a.path < b.path : a.ref < b.ref) ? -1 : 1))
        yield* store.preload(files.map(({ id }) => id))
        return yield* Effect.forEach(files, ({ ref, path, id }) =>
          Effect.map(store.read(id), (bytes) => ({ ref, id: path, text: textOf(bytes) })),
        )
      }),
  }
}

export const noteWrites = (context: WriteContext): NoteWrites => {
  const { git } = context
  const revisions = revisionReads(git)

  const merge = (ref: string, id: string, strategy: FetchNotesOptions["onConflict"]) => {
    const run = (...args: ReadonlyArray<Argument | undefined>) =>
      write(git, argv("notes", `--ref=${ref}`, "merge", ...args))
    const conflict = new ProcessExit({
      command: "git notes",
      exitCode: 1,
      stdout: "",
      stderr: `Both sides changed the note of one commit in ${ref}, which stays as it was; say with onConflict which to keep.`,
    })
    return run(
      optional(strategy, (name) => `--strategy=${name}`),
      id,
    ).pipe(
      Effect.catchIf(failedWith(/^Automatic notes merge failed/m), () => Effect.zipRight(run("--abort"), conflict)),
      // git would refuse every later merge while this one is left open.
      finishBeforeInterrupt,
    )
  }

  return {
    addNote: (rev, text, { ref: given, force } = {}) =>
      Effect.gen(function* () {
        const [stdin, ref] = [yield* messageText(text), yield* notesRef(git, given)]
        const id = yield* notedObject(revisions, rev)
        // git would take a mistyped whole id.
        if ((yield* revisions.revParse(`${id}^{object}`)) === null) return yield* namesNothing(rev)
        // From a blob git takes the text as it is. From anywhere else it would tidy the white space.
        const blob = yield* writeBlob(git, stdin)
        yield* write(git, argv("notes", `--ref=${ref}`, "add", ...flag("--force", force), "-C", blob, id))
      }),
    fetchNotes: (remote, { ref: given, onConflict } = {}) =>
      Effect.gen(function* () {
        const [pattern, from] = [yield* notesRef(git, given, true), yield* connect(context, remote)]
        const { refs } = yield* advertisedRefs(context, from, [pattern])
        const local = new Map(yield* localNotes(git, pattern, "objectname"))
        const changed = refs.filter(([ref, id]) => matches(pattern, ref) && local.get(ref) !== id)
        const [first, ...more] = yield* Effect.forEach(changed, ([ref]) => refName(ref))
        if (first === undefined) return
        // Without a destination, the fetch moves no ref.
        yield* runFetch(context, from, ["--no-prune", "--no-tags", "--no-write-fetch-head"], [first], more)
        const created = changed.flatMap(([name, to]) => (local.has(name) ? [] : [{ name, from: null, to }]))
        yield* swapRefs(git, created, "notes: fetched")
        for (const [ref, id] of changed) if (local.has(ref)) yield* merge(ref, id, onConflict)
      }),
    pushNotes: (remote, { ref: given, dryRun, skipHooks } = {}) =>
      Effect.gen(function* () {
        const pattern = yield* notesRef(git, given, true)
        // A mistyped remote fails also where there is nothing to push.
        yield* endpoint(context, remote, "push")
        const refs = (yield* localNotes(git, pattern, "objectname")).map(([ref]) => ref)
        const updates = refs.map((ref) => ({ source: ref, target: ref }))
        const outcomes = yield* pushWrites(context).pushRefs(remote, updates, { dryRun, skipHooks })
        return outcomes.map((outcome, index) => ({ ref: refs[index] ?? "", outcome }))
      }),
  }
}
