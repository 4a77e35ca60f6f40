import { join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { ArgumentRefused } from "../process/ProcessError.js"

/** A failure of the file system, as the client reports it. */
export const unusable =
  (label: string, value: string) =>
  (error: PlatformError): ArgumentRefused =>
    new ArgumentRefused({ label, value, problem: `cannot be used (${error.description ?? error._tag})` })

/** A directory outside the repository, for what a read makes git write. */
export const scratchDirectory = (fs: FileSystem): Effect.Effect<string, ArgumentRefused, Scope.Scope> =>
  Effect.mapError(fs.makeTempDirectoryScoped({ prefix: "vcs-toolkit-" }), unusable("temporary directory", "$TMPDIR"))

/** The environment in which git reads the repository's objects, and writes new ones to `dir`. */
export const objectsAside = (dir: string, commonDir: string) => ({
  GIT_OBJECT_DIRECTORY: dir,
  // Quoted, because a colon would otherwise separate two directories.
  GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${join(commonDir, "objects").replace(/["\\]/g, "\\$&")}"`,
})
