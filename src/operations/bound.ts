// Turns a result into the text of an answer, within the output budget.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import * as Struct from "effect/Struct"
import { BINARY_PROBE } from "../diff/text.js"
import { drain } from "../process/concurrency.js"
import { BranchState } from "../repo/model.js"
import { cutText, jsonBytes, shrink } from "./cut.js"
import type { Metadata, Result } from "./Operation.js"
import { type Failure, OperationError } from "./OperationError.js"

/** Gives the answer's text once the notices are known, which is only after the result has been read. */
export type FinishAnswer = (notices: ReadonlyArray<string>) => Effect.Effect<string, OperationError>

type Of<Tag> = Extract<Result, { readonly _tag: Tag }>

const noticed = (notices: ReadonlyArray<string>) => (notices.length === 0 ? {} : { notices })

const boundValue =
  ({ value, whole }: Of<"Value">, budget: number, hint: string | undefined): FinishAnswer =>
  (notices) => {
    const answer = { ...value, ...noticed(notices) }
    const text = JSON.stringify(answer)
    const size = Buffer.byteLength(text)
    if (size <= budget) return Effect.succeed(text)
    // What the write did matters more than the state, and a state that was cut would mislead.
    if ("state" in value && Schema.is(BranchState)(value.state)) {
      const left = [...notices, "The branch's state is left out, since it does not fit the output budget."]
      return boundValue({ _tag: "Value", value: Struct.omit(value, "state"), whole }, budget, hint)(left)
    }
    if (whole === undefined) return Effect.succeed(JSON.stringify(shrink({ ...answer, truncated: true, hint }, budget)))
    const message = `The answer is ${size} bytes, over the budget of ${budget}, and would mislead if cut. ${hint}`
    return new OperationError({ reason: "TooLarge", message })
  }

const boundList = (list: Of<"List">, budget: number, hint: string | undefined): Effect.Effect<FinishAnswer, Failure> =>
  Effect.gen(function* () {
    const { offset = 0, limit = Number.POSITIVE_INFINITY } = list.window
    const read: Array<{ readonly item: unknown; readonly json: string }> = []
    let size = 0
    // One item more than can be shown tells whether the list goes on.
    const wantsMore = () => read.length <= limit && (size <= budget || read.length < 2)
    yield* drain(Stream.toChannel(list.items), (chunk) =>
      Effect.sync(() => {
        for (const item of chunk) {
          const json = JSON.stringify(item)
          read.push({ item, json })
          size += Buffer.byteLength(json) + 1
          if (!wantsMore()) return false
        }
        return true
      }),
    )
    const ended = wantsMore() && list.more !== true
    const total = list.total ?? (ended && (read.length > 0 || offset === 0) ? offset + read.length : null)

    return (notices) => {
      const page = (items: ReadonlyArray<string>, cut: boolean): string => {
        const shown = items.length
        const nextOffset = ended && shown === read.length ? null : offset + shown
        const rest = { truncated: cut || nextOffset !== null, shown, total, nextOffset, ...list.extra }
        const tail = JSON.stringify({ ...rest, ...(cut ? { hint } : {}), ...noticed(notices) })
        return `{"items":[${(list.reversed ? items.toReversed() : items).join(",")}],${tail.slice(1)}`
      }
      const items = read.slice(0, limit).map(({ json }) => json)
      let text = page(items, false)
      while (Buffer.byteLength(text) > budget && items.length > 1) {
        items.pop()
        text = page(items, false)
      }
      if (Buffer.byteLength(text) <= budget || read[0] === undefined) return Effect.succeed(text)
      const cut = shrink(read[0].item, Math.max(0, budget - Buffer.byteLength(page([""], true))))
      return Effect.succeed(jsonBytes(cut) < jsonBytes(read[0].item) ? page([JSON.stringify(cut)], true) : text)
    }
  })

export const isBinary = (start: Uint8Array): boolean => start.subarray(0, BINARY_PROBE).includes(0)

const binarySentence = (bytes: number): string => `This is a binary file of ${bytes} bytes, so it is not shown.`

const boundText = ({ bytes }: Of<"Text">, budget: number): Effect.Effect<FinishAnswer, Failure> =>
  Effect.gen(function* () {
    const kept: Array<Uint8Array> = []
    const total = yield* Stream.runFold(bytes, 0, (seen, piece) => {
      if (seen <= Math.max(budget, BINARY_PROBE)) kept.push(piece)
      return seen + piece.length
    })
    const start = Buffer.concat(kept)
    return (notices) => {
      const notes = notices.map((notice) => `[notice: ${notice}]\n`).join("")
      const room = budget - Buffer.byteLength(notes)
      return Effect.succeed(notes + (isBinary(start) ? binarySentence(total) : cutText(start.toString(), room, total)))
    }
  })

/** Reads no more of a result than its answer needs. `budget` may be infinite. */
export const bound = (result: Result, budget: number, { whenCut }: Metadata): Effect.Effect<FinishAnswer, Failure> => {
  switch (result._tag) {
    case "Value":
      return Effect.succeed(boundValue(result, budget, whenCut))
    case "List":
      return boundList(result, budget, whenCut)
    case "Text":
      return boundText(result, budget)
  }
}
