// Temporary files and directories, which last as long as a scope.
import { dirname, join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Files } from "../files/Files.js"
import { within } from "../files/paths.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import type { Environment } from "../process/Runner.js"
import type { Plumbing } from "./command.js"
import { alternates } from "./inherited.js"

/** A failure of the file system, as the client reports it. */
export const unusable =
  (label: string, value: string) =>
  (error: PlatformError): ArgumentRefused =>
    new ArgumentRefused({ label, value, problem: `cannot be used (${error.description ?? error._tag})` })

/** Runs synchronous calls to the file system, which throw, on the files under `root`. */
export const onDisk = <A>(root: string, run: () => A): Effect.Effect<A, ArgumentRefused> =>
  Effect.try({
    try: run,
    catch: (error) => new ArgumentRefused({ label: "directory", value: root, problem: `cannot be used (${error})` }),
  })

/** A directory outside the repository, for what a read makes git write. */
export const scratchDirectory = (fs: Files): Effect.Effect<string, ArgumentRefused, Scope.Scope> =>
  Effect.mapError(fs.makeTempDirectoryScoped({ prefix: "vcs-toolkit-" }), unusable("temporary directory", "$TMPDIR"))

/** The path of a file with this content, in such a directory. */
export const scratchFile = (
  fs: Files,
  name: string,
  text: string,
): Effect.Effect<string, ArgumentRefused, Scope.Scope> =>
  Effect.map(scratchFiles(fs, [{ path: name, bytes: Buffer.from(text) }]), (dir) => join(dir, name))

/** Such a directory with some files in it. One whose path leads out of it is left out. */
export const scratchFiles = (
  fs: Files,
  files: ReadonlyArray<{ readonly path: string; readonly bytes: Uint8Array }>,
): Effect.Effect<string, ArgumentRefused, Scope.Scope> =>
  Effect.tap(scratchDirectory(fs), (dir) =>
    Effect.forEach(
      files.filter(({ path }) => within(dir, join(dir, path)) !== null),
      ({ path, bytes }) =>
        fs
          .makeDirectory(dirname(join(dir, path)), { recursive: true })
          .pipe(
            Effect.zipRight(fs.writeFile(join(dir, path), bytes)),
            Effect.mapError(unusable("temporary file", path)),
          ),
    ),
  )

/** The environment in which git reads the repository's objects, and writes new ones to `dir`. */
export const scratchObjectsEnv = (dir: string, commonDir: string) => ({
  GIT_OBJECT_DIRECTORY: dir,
  GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(join(commonDir, "objects")),
})

/** Commands in such an environment. */
export const withVariables = (git: Plumbing, env: Environment): Plumbing => ({
  run: (command) => git.run({ ...command, env: { ...env, ...command.env } }),
})

/** Such an environment for the client's diffs, which can then compare trees that the repository does not have. */
export class ScratchObjects extends Context.Reference<ScratchObjects>()("vcs-toolkit/ScratchObjects", {
  defaultValue: (): Environment => ({}),
}) {}
