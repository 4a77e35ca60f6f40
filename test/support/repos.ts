import { NodeContext } from "@effect/platform-node"
import { it } from "@effect/vitest"
import { Chunk, Effect, Stream } from "effect"
import * as Repo from "../../src/repo/Repo.js"

/** A test with real processes, files and time, written as a generator. */
export const real = (name, body, timeout?) =>
  it.scopedLive(name, () => Effect.provide(Effect.gen(body), NodeContext.layer), timeout)

/** The repository in a sandbox. */
export const open = (box) => Effect.provide(Repo.make(box.dir), box.layer)

export const all = (stream) => Effect.map(Stream.runCollect(stream), Chunk.toArray)

/** The reason, or else the tag, of the error that an effect fails with. */
export const reason = (effect) => Effect.map(Effect.flip(effect), (error) => error.reason ?? error._tag)
