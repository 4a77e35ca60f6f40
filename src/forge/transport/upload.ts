import { basename } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as HttpBody from "@effect/platform/HttpBody"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as Feedback from "../../process/Feedback.js"
import type { Upload } from "./service.js"

const STEP = 1024 * 1024

/** A file as the body of a request. It is read as the connection takes it, with progress for each mebibyte. */
export const fileBody = (fs: FileSystem, { file, size }: Upload): Effect.Effect<HttpBody.HttpBody> =>
  // The client reads the body on a fiber of its own, which would lack the listener for progress.
  Effect.map(Effect.context<never>(), (context) => {
    const message = `Uploading ${basename(file)}`
    const pieces = Stream.mapAccumEffect(fs.stream(file, { chunkSize: STEP, bufferSize: 1 }), 0, (sent, piece) => {
      const current = sent + piece.length
      return Effect.as(Feedback.progress({ message, current, total: size }), [current, piece] as const)
    })
    return HttpBody.stream(Stream.provideContext(pieces, context), "application/octet-stream", size)
  })
