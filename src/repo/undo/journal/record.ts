// What goes around every write on git: the state before is on disk when it starts, and the entry when it has ended.
import { randomBytes } from "node:crypto"
import { statSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Feedback from "../../../process/Feedback.js"
import type { Answer } from "../../common.js"
import { attempt } from "../../folder.js"
import type { Context } from "../../git/context.js"
import { explained } from "../../git/errors.js"
import { prepareIndex } from "../../git/recover.js"
import type { AroundWrite, Intent } from "../../guard.js"
import { Grouping, type Recorder, Recording } from "../recording.js"
import { saveStates } from "./contents.js"
import { Entry, type Heading, VERSION } from "./entry.js"
import { commitEntry, Draft, finish } from "./finish.js"
import { editedFiles, fingerprint, idOf, observe, readRefs } from "./observe.js"
import * as Store from "./store.js"
import { saveWorktree } from "./worktrees.js"

const { parts } = Store

const LONGEST_DESCRIPTION = 200

const newId = (): string => randomBytes(6).toString("hex")

const firstLine = (text: string): string => (text.split(/[\r\n]/, 1)[0] ?? "").slice(0, LONGEST_DESCRIPTION)

/** Finishes the entry of a write that was killed. If that cannot be done, its copies are kept all the same. */
const recover = (context: Context): Answer<void> =>
  Effect.gen(function* () {
    if (!(yield* Store.resumePending(context))) return
    const dir = Store.pendingOf(context)
    const entry = Store.readJson(dir, parts.entry, Entry)
    if (entry !== null) return yield* commitEntry(context, entry)
    if (Store.readPart(dir, parts.draft) === null) return yield* Store.discardPending(context)
    yield* Effect.ignore(prepareIndex(context))
    yield* Effect.fromNullable(Store.readJson(dir, parts.draft, Draft)).pipe(
      Effect.flatMap((draft) => finish(context, draft, "killed")),
      Effect.orElse(() => Store.commitPending(context, newId(), () => true)),
    )
  })

const begin = (context: Context, intent: Intent, group: Heading["group"]) =>
  Effect.gen(function* () {
    const { client } = context
    const dir = Store.pendingOf(context)
    const extent = { reach: client.bare ? "refs" : (intent.reach ?? "everything"), refs: intent.refs ?? null } as const
    const heading: Heading = {
      version: VERSION,
      id: newId(),
      description: firstLine(intent.description),
      author: `${process.env.USER ?? process.env.USERNAME ?? ""}@${hostname()}`,
      date: new Date().toISOString().replace(/\.\d+/, ""),
      kind: "write",
      reverses: null,
      group,
      remote: intent.remote ?? false,
    }
    yield* Store.openPending(context)
    const seen = yield* attempt(() => fingerprint(context))
    const [before, edited] = yield* Effect.all([observe(context, extent, dir), editedFiles(context, extent)], {
      concurrency: 2,
    })
    const started = yield* attempt(() => {
      const { mode } = statSync(join(client.commonDir, "config"), { throwIfNoEntry: false }) ?? {}
      Store.writePart(dir, parts.config, Store.readPart(client.commonDir, "config") ?? "", mode)
      return statSync(join(dir, parts.config)).ctimeMs
    })

    let draft: Draft = { heading, extent, before, started, files: [], worktrees: [] }
    const update = (changed: Partial<Draft>) =>
      attempt(() => {
        draft = { ...draft, ...changed }
        Store.writePart(dir, parts.draft, JSON.stringify(draft))
      })
    const saveFiles = (paths: Iterable<string>) =>
      Effect.suspend(() => {
        const fresh = new Set(client.bare ? [] : paths)
        for (const [path] of draft.files) fresh.delete(path)
        const saving = { root: client.root, into: dir, head: draft.before.head.id }
        return Effect.flatMap(saveStates(context, saving, [...fresh]), (files) =>
          update({ files: [...draft.files, ...files] }),
        )
      })
    const recorder: Recorder = {
      saveFiles,
      saveRefs: (names) =>
        Effect.gen(function* () {
          const { extent, before } = draft
          if (extent.refs === null) return
          const refs = [...new Map([...(yield* readRefs(context, names)), ...before.refs])]
          yield* update({ extent: { ...extent, refs: [...extent.refs, ...names] }, before: { ...before, refs } })
        }),
      expectWorktree: (path) => Effect.suspend(() => update({ worktrees: [...draft.worktrees, [path, null]] })),
      saveWorktree: (path) =>
        Effect.gen(function* () {
          const saved = yield* saveWorktree(context, path, dir)
          if (saved === null) return []
          yield* update({ worktrees: [...draft.worktrees, [path, saved]] })
          return saved.files.flatMap(([name, state]) => (name === ".git" || state === null ? [] : [name]))
        }),
      startsHere: Effect.gen(function* () {
        const isSame = (yield* attempt(() => fingerprint(context))) === seen
        if (isSame && (yield* idOf(context, "HEAD")) === before.head.id) return
        yield* update({ before: yield* observe(context, draft.extent, dir) })
      }),
      reverses: (kind, { id, description }) =>
        update({ heading: { ...heading, kind, reverses: id, description, group: null } }),
    }
    yield* saveFiles(edited)
    return { recorder, draft: () => draft }
  })

/** Records each write of a worktree in its journal. A write that cannot be recorded does not start. */
export const journaled =
  (context: Context): AroundWrite =>
  (intent, write) =>
    Effect.uninterruptibleMask((restore) =>
      Effect.gen(function* () {
        yield* restore(recover(context))
        const group = yield* Grouping
        const { root } = context.client
        const part = group?.entries.get(root) ?? 0
        const { recorder, draft } = yield* Effect.onError(
          restore(begin(context, intent, group && { id: group.id, description: firstLine(group.description), part })),
          () => Effect.ignore(Store.discardPending(context)),
        )
        const exit = yield* Effect.exit(restore(Effect.provideService(write, Recording, recorder)))
        yield* Effect.matchEffect(finish(context, draft(), Exit.isSuccess(exit) ? "done" : "failed"), {
          onSuccess: (added) => Effect.sync(() => added && group?.entries.set(root, part + 1)),
          onFailure: ({ message }) => Feedback.notice(`This write could not be recorded for undo: ${message}`),
        })
        return yield* exit
      }),
    ).pipe(explained)
