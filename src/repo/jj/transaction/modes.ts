// jj makes each file and directory anew, open to whomever the umask allows. Private ones are made private again, also
// when they return in a later write.

import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { isWindows } from "../../../process/platform.js"
import type { Answer } from "../../common.js"
import { writeSynced } from "../../disk.js"
import { attempt, folder, writableFolder } from "../../folder.js"
import { onDisk } from "../../git/context.js"
import { isPrivate, keepPrivate } from "../../permissions.js"
import type { Writer } from "../context.js"
import { makeStateDirectory, pinDirectory } from "../pin.js"

// The file may have come with the repository.
const InsidePath = Schema.String.pipe(Schema.filter((path) => !/(^|\/)\.{0,2}(\/|$)|\0/.test(path)))

const Modes = Schema.Struct({
  version: Schema.Literal(1),
  modes: Schema.Array(Schema.Tuple(InsidePath, Schema.Int)),
})

const decode = Schema.decodeOption(Schema.parseJson(Modes))

/** Records which of these raw paths are private, and gives the effect that makes them so again. */
export const savePrivateModes = (writer: Writer, paths: ReadonlyArray<string>): Answer<Answer<void>> =>
  Effect.gen(function* () {
    if (isWindows) return Effect.void
    const { root } = writer.jj
    const file = join(pinDirectory(writer), "modes.json")
    const text = yield* Effect.orElseSucceed(writer.fs.readFileString(file), () => "")
    const stored = Option.getOrUndefined(decode(text))?.modes ?? []
    const modes = yield* attempt(() => {
      const disk = folder(root)
      const absent = stored.filter(([path]) => disk.stat(path) === undefined)
      const present = paths.flatMap((path) => {
        const found = disk.stat(path)
        if (found === undefined || found.isSymbolicLink() || !isPrivate(found.mode)) return []
        return [[path, found.mode & 0o777] as const]
      })
      return [...absent, ...present]
    })
    if (JSON.stringify(modes) !== JSON.stringify(stored)) {
      const bytes = Buffer.from(`${JSON.stringify({ version: 1, modes })}\n`)
      yield* onDisk(Effect.zipRight(makeStateDirectory(writer), writeSynced(writer.fs, file, bytes)))
    }
    return attempt(() => void keepPrivate(writableFolder(root), modes))
  })
