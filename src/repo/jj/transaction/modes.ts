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

const Entries = Schema.Array(Schema.Tuple(InsidePath, Schema.Int))

const Modes = Schema.Struct({ version: Schema.Literal(1), files: Entries, directories: Entries })

const NONE: typeof Modes.Type = { version: 1, files: [], directories: [] }

const decode = Schema.decodeOption(Schema.parseJson(Modes))

/** Records which of these raw paths are private, and gives the effect that makes them so again. */
export const savePrivateModes = (writer: Writer, paths: ReadonlyArray<string>): Answer<Answer<void>> =>
  Effect.gen(function* () {
    if (isWindows) return Effect.void
    const { root } = writer.jj
    const file = join(pinDirectory(writer), "modes.json")
    const text = yield* Effect.orElseSucceed(writer.fs.readFileString(file), () => "")
    const stored = Option.getOrElse(decode(text), () => NONE)
    const modes = yield* attempt(() => {
      const disk = folder(root)
      const found = paths.map((path) => ({ path, stat: disk.stat(path) }))
      // A private file can return after a directory or a link has had its place.
      const updated = (entries: typeof Entries.Type, isKind: "isFile" | "isDirectory") => [
        ...entries.filter(([path]) => !disk.stat(path)?.[isKind]()),
        ...found.flatMap(({ path, stat }) =>
          stat?.[isKind]() && isPrivate(stat.mode) ? [[path, stat.mode & 0o777] as const] : [],
        ),
      ]
      return {
        ...NONE,
        files: updated(stored.files, "isFile"),
        directories: updated(stored.directories, "isDirectory"),
      }
    })
    if (JSON.stringify(modes) !== JSON.stringify(stored)) {
      const bytes = Buffer.from(`${JSON.stringify(modes)}\n`)
      yield* onDisk(Effect.zipRight(makeStateDirectory(writer), writeSynced(writer.fs, file, bytes)))
    }
    return attempt(() => {
      keepPrivate(writableFolder(root), modes.directories, "directory")
      keepPrivate(writableFolder(root), modes.files, "file")
    })
  })
