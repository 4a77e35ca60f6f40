// Copies commits out of git's reach. A checkpoint comes after the damage, and one command can both abandon commits and
// prune them, so what no remote has is also backed up beforehand.

import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { stagedAgainst } from "../../git/plumbing/indexState.js"
import { areConnected, objectId, packUnpushed, packUnreachable } from "../../git/plumbing/objectStore.js"
import type { RepoEffect } from "../common.js"
import { tryDisk } from "../folder.js"
import type { GitContext, ObjectContext } from "../git/context.js"
import type { Copies } from "../journal/copies.js"
import { blobsOf, type Changes, limits } from "../journal/entry.js"
import { idsIn, unreferencedObjects } from "../journal/objects.js"
import type { Source } from "./source.js"
import type { Metadata, State } from "./state.js"

type Backups = State["backups"]

export const NO_BACKUPS: Backups = { packs: [], tips: [], bytes: 0, stamp: "" }

/** Past these, the backups start anew with a single pack. */
const MOST = { packs: 200, bytes: 64 * 2 ** 20 }

const save = ({ client }: GitContext, copies: Copies, pack: Uint8Array | null) =>
  tryDisk(() => {
    if (pack === null) return { packs: [], bytes: 0 }
    const id = objectId(client.objectFormat, "blob", pack)
    // A pack can hold an ignored file that was stashed, or a secret that the user is purging from the history.
    const privately = Option.liftThrowable(copies.put)(id, pack, { isIgnored: true })
    return { packs: [id], bytes: Option.getOrElse(privately, () => copies.put(id, pack)) }
  })

/** The packs that bring back what some changes have abandoned, and the room that they took. */
export const packAbandoned = (context: ObjectContext, copies: Copies, changes: Changes, backups: Backups) =>
  Effect.gen(function* () {
    const [tips, { id }] = [yield* unreferencedObjects(context, changes, copies.get), changes.head.after]
    if (tips.size === 0) return { packs: [], bytes: 0 }
    const pack = yield* packUnreachable(context.git, tips, id === null ? [] : [id], limits.bytesOfWrite)
    const { packs, bytes } = yield* save(context, copies, pack)
    return { packs: (yield* areConnected(context.git, tips)) ? packs : [...backups.packs, ...packs], bytes }
  }).pipe(Effect.orElseSucceed(() => ({ packs: backups.packs, bytes: 0 })))

/** Adds what has been committed, staged or stashed since the last backup. It gives `backups` itself if nothing has. */
export const backUp = (source: Source, metadata: Metadata, backups: Backups): RepoEffect<Backups> =>
  Effect.gen(function* () {
    const { head, refs, stash, stamps, operationFiles } = metadata
    const named = operationFiles.flatMap(([, file]) => idsIn(file && source.copies.get(file.id)))
    const stamp = [head.id, stamps.refs, stamps.stash, stamps.index, ...named].join()
    if (stamp === backups.stamp) return backups
    const context = yield* source.objects
    const staged = metadata.index.length === 0 ? [] : yield* stagedAgainst(context.git, context.client, head.id)
    const ids = [head.id, ...named, ...refs.map(([, id]) => id), ...stash.map(([id]) => id)].filter((id) => id !== null)
    const tips = [...new Set([...ids, ...staged.flatMap((change) => blobsOf(change.staged))])]
    const old = backups.packs.length < MOST.packs && backups.bytes < MOST.bytes ? backups : NO_BACKUPS
    const known = new Set(old.tips)
    const added = tips.filter((id) => !known.has(id))
    const without = (others: ReadonlyArray<string>) => packUnpushed(context.git, added, others, limits.bytesOfBackup)
    // With no remote, the first backup would be the whole history.
    const pack = yield* (added.length === 0 ? Effect.succeed(null) : without(old.tips)).pipe(
      Effect.orElse(() => without([...old.tips, ...(head.id === null ? [] : [head.id])])),
      Effect.orElseSucceed(() => null),
    )
    const { packs, bytes } = yield* save(context, source.copies, pack)
    return { packs: [...old.packs, ...packs], tips, bytes: old.bytes + bytes, stamp }
  })
