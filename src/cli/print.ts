// Prints a result for a person. Long lists and files are printed as they are read.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isBinary } from "../operations/bound.js"
import type { Result } from "../operations/Operation.js"
import { type Failure, invalid } from "../operations/OperationError.js"
import type { Renderer } from "../render/render.js"
import { harmless } from "../render/text.js"
import { Process, print, write, writeStdout } from "./terminal.js"

// A pipe or a file gets the exact bytes; a terminal must not be driven by them.
const printBytes = (bytes: Stream.Stream<Uint8Array, Failure>): Effect.Effect<void, Failure> =>
  Effect.flatMap(Process, ({ stdout }) =>
    stdout.isTTY
      ? bytes.pipe(
          Stream.tap((piece) =>
            isBinary(piece) ? invalid("The file is binary; redirect it to a file.") : Effect.void,
          ),
          Stream.decodeText(),
          Stream.runForEach((text) => write(harmless(text))),
        )
      : Stream.runForEach(bytes, writeStdout),
  )

const printList = (list: Extract<Result, { readonly _tag: "List" }>, renderer: Renderer) =>
  Effect.gen(function* () {
    const { offset = 0, limit = Number.MAX_SAFE_INTEGER - 1 } = list.window
    const wanted = Stream.take(list.items, limit + 1)
    let read = 0
    const printSome = (chunk: Chunk.Chunk<unknown>) => {
      const items = Chunk.toReadonlyArray(Chunk.take(chunk, limit - read))
      read += chunk.length
      return print(renderer.items(items))
    }
    yield* print(renderer.header({ ...list.extra }))
    yield* renderer.streams
      ? Stream.runForEachChunk(wanted, printSome)
      : Effect.flatMap(Stream.runCollect(wanted), printSome)
    yield* print(renderer.footer({ ...list.extra }))
    return read > limit || list.more ? offset + Math.min(read, limit) : undefined
  })

/** Prints a result, and gives the offset of the rest of a list that goes on. */
export const printResult = (result: Result, renderer: Renderer): Effect.Effect<number | undefined, Failure> => {
  switch (result._tag) {
    case "Value":
      return Effect.as(print(renderer.value(result.value)), undefined)
    case "List":
      return printList(result, renderer)
    case "Text":
      return Effect.as(printBytes(result.bytes), undefined)
  }
}
