// Blames and diffs between commits, answered from memory when they are asked again. Names are resolved every time.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Stream from "effect/Stream"
import type { FileDiff } from "../diff/model.js"
import type { Runner } from "../process/Runner.js"
import { type BlameReads, type BlameRun, blameTarget } from "./blame.js"
import { LARGEST_ANSWER, makeCaches } from "./cache.js"
import { checkDiff, type DiffReads } from "./diff.js"
import type { Location } from "./location.js"
import { isObjectId } from "./records.js"
import type { RevisionReads } from "./revisions.js"

type Reads = Pick<DiffReads, "diff"> & BlameReads

/** As much of a diff as was read. */
interface DiffStart {
  readonly files: Chunk.Chunk<FileDiff>
  readonly ended: boolean
}

// A character takes up to two bytes, and each value some more around it.
const weight = (...texts: ReadonlyArray<string>): number => texts.reduce((sum, text) => sum + 2 * text.length + 64, 0)

const weightOfRun = ({ id, author, date, subject, lines }: BlameRun): number =>
  lines.reduce((sum, line) => sum + weight(line), weight(id, author.name, author.email, date, subject))

export const cachedReads = (reads: Reads & RevisionReads, runner: Runner, location: Location): Reads => {
  const cache = makeCaches(runner, location)
  const blames = cache<ReadonlyArray<BlameRun>>()
  const diffs = cache<DiffStart>()

  // A client that is asked only once, as a command's is, should not pay for a cache.
  let questions = 0
  const isFirst = () => questions++ === 0

  // A name that does not resolve is left to the read itself, which says what is wrong with it.
  const idOf = (name: string) =>
    isObjectId(name) ? Effect.succeed(name) : Effect.orElseSucceed(reads.revParse(name), () => null)
  // In a bare repository git takes the mailmap from HEAD, and some versions the attributes.
  const head = location.bare ? idOf("HEAD") : Effect.succeed(null)

  return {
    blame: (path, options = {}) =>
      Effect.gen(function* () {
        if (isFirst() || options.workingCopy || options.mailmapFile) return yield* reads.blame(path, options)
        yield* blameTarget(path, options)
        const [rev, context] = yield* Effect.all([idOf(options.rev ?? "HEAD"), head], { concurrency: 2 })
        const { startLine, endLine, lines, ignoreRevs } = options
        const slot = rev && (yield* blames(JSON.stringify([rev, context, path, startLine, endLine, lines, ignoreRevs])))
        if (!slot) return yield* reads.blame(path, options)
        if (slot.known !== undefined) return slot.known
        const runs = yield* reads.blame(path, { ...options, rev })
        const bytes = runs.reduce((sum, run) => sum + weightOfRun(run), 0)
        if ((yield* head) === context) slot.keep(runs, bytes, [path])
        return runs
      }),

    diff: (options = {}) =>
      Effect.gen(function* () {
        if (options.to === undefined || options.staged === true || isFirst()) return reads.diff(options)
        yield* checkDiff(options)
        const ends = [idOf(options.from ?? "HEAD"), idOf(options.to), head] as const
        const [from, to, context] = yield* Effect.all(ends, { concurrency: 3 })
        const { paths, globs, ignoreWhitespace, maxPatchBytes } = options
        const question = JSON.stringify([
          from,
          to,
          context,
          paths,
          globs,
          ignoreWhitespace,
          options.context,
          maxPatchBytes,
        ])
        const slot = from && to && (yield* diffs(question))
        if (!slot) return reads.diff(options)
        const known = slot.known?.files ?? Chunk.empty()
        if (slot.known?.ended) return Stream.fromChunk(known)

        let files = Chunk.empty<FileDiff>()
        let bytes = 0
        let ended = false
        const collect = (chunk: Chunk.Chunk<FileDiff>) => {
          for (const { path, oldPath, patch } of chunk) bytes += weight(path, oldPath ?? "", patch)
          files = bytes > LARGEST_ANSWER ? Chunk.empty() : Chunk.appendAll(files, chunk)
          return chunk
        }
        const end = Effect.sync(() => {
          ended = true
        })
        const keep = Effect.map(head, (now) => {
          if (now !== context || (!ended && files.length <= known.length)) return
          const paths = Chunk.toReadonlyArray(files).flatMap(({ path, oldPath }) => [path, oldPath ?? path])
          slot.keep({ files, ended }, bytes, paths)
        })
        // git starts only for a reader that wants more than is known.
        const rest = reads.diff({ ...options, from, to }).pipe(
          Stream.mapChunks(collect),
          Stream.concat(Stream.execute(end)),
          Stream.ensuringWith((exit) => (Exit.isSuccess(exit) ? keep : Effect.void)),
          Stream.drop(known.length),
        )
        return Stream.concat(Stream.fromChunk(known), rest)
      }).pipe(Stream.unwrap),
  }
}
