import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { invalid, type OperationError } from "./OperationError.js"

const NEWLINE = 10

/** Lines `first` to `last` of a stream of bytes, counted from 1 and unchanged. Reading stops after the last. */
export const lineRange = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  first = 1,
  last = Number.POSITIVE_INFINITY,
): Stream.Stream<Uint8Array, E> =>
  first === 1 && last === Number.POSITIVE_INFINITY
    ? bytes
    : bytes.pipe(
        Stream.mapAccum(1, (lineAtStart, piece) => {
          let line = lineAtStart
          let position = 0
          const advanceTo = (target: number) => {
            while (line < target && position < piece.length) {
              const newline = piece.indexOf(NEWLINE, position)
              position = newline === -1 ? piece.length : newline + 1
              if (newline !== -1) line++
            }
            return position
          }
          const part = piece.subarray(advanceTo(first), advanceTo(last + 1))
          return [line, { part, done: line > last }]
        }),
        Stream.takeUntil(({ done }) => done),
        Stream.map(({ part }) => part),
        Stream.filter((part) => part.length > 0),
      )

/** The arguments that pick lines of a file. */
interface Lines {
  readonly path: string
  readonly start_line?: number | undefined
  readonly end_line?: number | undefined
}

export const checkLines = ({ start_line = 1, end_line = start_line }: Lines): Effect.Effect<void, OperationError> =>
  end_line < start_line ? invalid(`The end line ${end_line} is before the start line ${start_line}.`) : Effect.void

export const linesOf = <E>(
  file: Stream.Stream<Uint8Array, E>,
  { path, start_line = 1, end_line }: Lines,
): Stream.Stream<Uint8Array, E | OperationError> => {
  const lines = lineRange(file, start_line, end_line)
  const message = `The file ${JSON.stringify(path)} ends before line ${start_line}; ask for an earlier line.`
  return start_line === 1 ? lines : Stream.orElseIfEmptyStream(lines, () => Stream.fail(invalid(message)))
}
