import { basename } from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { currentFiles } from "../../files/Files.js"
import * as Feedback from "../../process/Feedback.js"
import { type ForgeEffect, orElseOn, refuse } from "../ForgeEffect.js"
import type { ForgeError } from "../ForgeError.js"
import type { Forge } from "../service.js"
import type { Upload } from "../transport/service.js"

export const alreadyReleased = (tag: string): Effect.Effect<never, ForgeError> =>
  refuse("Conflict", `A release already has the tag ${tag}; delete it or choose another tag.`)

/** The commit that a revision names on the forge, if it names one. */
export const commitAt = (commits: Forge["commits"], rev: string | undefined): ForgeEffect<string | undefined> =>
  commits
    .list({ rev })
    .page({ limit: 1 })
    .pipe(
      Effect.map(({ items }) => items[0]?.id),
      orElseOn(["NotFound"], undefined),
    )

/** The commit of a tag, if the forge has it. `commitAt` would take a branch of that name as well. */
export const taggedCommit = (refs: Forge["refs"], tag: string): ForgeEffect<string | undefined> =>
  refs.list("tag").stream.pipe(
    Stream.find(({ name }) => name === tag),
    Stream.runHead,
    Effect.map((found) => Option.getOrUndefined(found)?.id),
  )

/** The commit for a new release's tag. Forges ignore the target when the tag exists, so the two must agree. */
export const targetCommit = (
  { commits, refs }: Pick<Forge, "commits" | "refs">,
  tag: string,
  target: string | undefined,
): ForgeEffect<string | undefined> =>
  Effect.gen(function* () {
    if (target === undefined) return undefined
    const [wanted, named] = yield* Effect.all([commitAt(commits, target), commitAt(commits, tag)], { concurrency: 2 })
    if (wanted === undefined) {
      return yield* refuse("NotFound", `The forge has no revision ${JSON.stringify(target)}; check that it was pushed.`)
    }
    if (named === undefined || named === wanted) return wanted
    const tagged = (yield* taggedCommit(refs, tag)) ?? wanted
    if (tagged === wanted) return wanted
    const where = `${tag} is already at ${tagged.slice(0, 12)}, which is not ${target}`
    return yield* refuse("Conflict", `${where}; leave out the target, or choose another tag.`)
  })

/** A file and the name of its asset. */
export interface Asset {
  readonly name: string
  readonly upload: Upload
}

const assetOf = (file: string): ForgeEffect<Asset> =>
  Effect.flatMap(Effect.provide(currentFiles, NodeFileSystem.layer), (files) => {
    const name = basename(file)
    const found = files.probe(file)
    if (found?.isFile()) return Effect.succeed({ name, upload: { file, size: Number(found.size) } })
    const problem = found ? "is not a file; pack a directory into an archive first" : "cannot be read; check its path"
    return refuse("Invalid", `${JSON.stringify(name)} ${problem}.`)
  })

/** Checks every file, then sends each in turn. `taken` holds the names of the release's assets. */
export const uploadAll = (
  files: ReadonlyArray<string>,
  taken: ReadonlyArray<string>,
  send: (asset: Asset) => ForgeEffect<unknown>,
): ForgeEffect<void> =>
  Effect.gen(function* () {
    if (files.length === 0) return yield* refuse("Invalid", "Give at least one file.")
    const assets = yield* Effect.forEach(files, assetOf)
    const names = new Set(taken)
    for (const { name } of assets) {
      if (names.has(name)) {
        return yield* refuse(
          "Conflict",
          `The release would have two assets named ${JSON.stringify(name)}; rename the file.`,
        )
      }
      names.add(name)
    }
    for (const [index, asset] of assets.entries()) {
      const done = assets.slice(0, index).map(({ name }) => name)
      yield* Feedback.progress({ message: `Uploading ${asset.name}`, current: 0, total: asset.upload.size })
      yield* Effect.onError(send(asset), () =>
        index === 0 ? Effect.void : Feedback.notice(`These were uploaded before that: ${done.join(", ")}.`),
      )
    }
  })
