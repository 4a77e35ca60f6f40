import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { isPresent } from "../../files/paths.js"
import { isShortList, type RevOptions } from "../../git/arguments.js"
import { ignoredRevs } from "../../git/client/blame.js"
import { checkIgnore } from "../../git/client/ignores.js"
import { indexFiles } from "../../git/client/trees.js"
import { SUBMODULE } from "../../git/plumbing/treeObjects.js"
import { failedWith } from "../../process/retry.js"
import { type GitContext, requireWorkingTree } from "../git/context.js"
import { mapGitErrors, toRepoError } from "../git/errors.js"
import { blameUnknownRevision, resolve } from "../git/revisions.js"
import { foreignMailmap } from "../log/git.js"
import { type Failure, quoted, repoError } from "../RepoError.js"
import type { FileReads } from "./files.js"

/** Committed files, on git. `root` is where the paths in settings start. */
export const gitFiles = (context: GitContext, root = context.client.root): FileReads => {
  const { client: git } = context
  const notAFile = (path: string, rev = "HEAD"): Effect.Effect<never, Failure> =>
    Effect.gen(function* () {
      const found = yield* git.objectInfo(`${yield* resolve(git, rev)}:${path === "." ? "" : path}`)
      // `cat-file` also calls an object missing when a partial clone fails to fetch it.
      const listed = found === null ? yield* git.listTree({ rev, paths: [path] }) : []
      if (listed.some((entry) => entry.path === path && entry.mode !== SUBMODULE)) {
        return yield* repoError(
          "NotFound",
          `The content of ${quoted(path)} at ${rev} is not in this clone and could not be fetched; run a fetch to learn why.`,
        )
      }
      const problem = found?.type === "tree" ? "is a directory" : "is not a committed file"
      const next = path.startsWith(":")
        ? "git's `:path`, the staged file, cannot be read here, but a diff shows what is staged"
        : "list the files there, whose paths start at the root"
      return yield* repoError("UnknownPath", `The path ${quoted(path)} ${problem} at ${rev}; ${next}.`)
    })

  const blob = (path: string, options: RevOptions = {}) =>
    Effect.matchEffect(git.blob(path, options), {
      onSuccess: (found) => (found === null ? notAFile(path, options.rev) : Effect.succeed(found)),
      onFailure: blameUnknownRevision(git, options.rev),
    })

  return {
    readFile: (path, options) => Effect.flatMap(blob(path, options), ({ bytes }) => bytes),
    streamFile: (path, options) => Stream.unwrap(Effect.map(blob(path, options), ({ stream }) => stream)),
    annotate: (path, options = {}) =>
      Effect.gen(function* () {
        const ignoreRevs = yield* ignoredRevs(context.git, context.fs, root)
        // A sparse checkout has left the file out, or it is deleted.
        const workingCopy = options.workingCopy && !git.bare && (yield* isPresent(context.fs, join(root, path)))
        const mailmapFile = yield* foreignMailmap(context, root)
        return yield* git.blame(path, { ...options, ignoreRevs, workingCopy, mailmapFile })
      }).pipe(
        Effect.catchAll((error) =>
          failedWith(/fatal: no such path/)(error)
            ? notAFile(path, options.rev)
            : blameUnknownRevision(git, options.rev ?? "HEAD")(error),
        ),
      ),
    search: (options) =>
      Effect.gen(function* () {
        if (options.rev === undefined) yield* requireWorkingTree(context)
        const rev = options.rev === undefined ? undefined : yield* resolve(git, options.rev)
        return Stream.mapError(git.search({ ...options, rev }), toRepoError<never>)
      }).pipe(Stream.unwrap),
    // git reads its whole index for each path, so a long list is first narrowed by the rules alone.
    ignored: (paths) =>
      (isShortList(paths) ? Effect.succeed(paths) : checkIgnore(context.git, paths, "--no-index")).pipe(
        Effect.flatMap(git.ignored),
        mapGitErrors,
      ),
    listFiles: (options = {}) =>
      options.workingCopy && options.rev === undefined && !git.bare
        ? mapGitErrors(indexFiles(context.git, options))
        : Effect.catchTag(git.listFiles(options), "ProcessExit", (error) =>
            options.rev === undefined
              ? Effect.flatMap(git.isUnborn, (unborn) =>
                  unborn ? Effect.succeed([]) : Effect.fail(toRepoError(error)),
                )
              : blameUnknownRevision(git, options.rev)(error),
          ),
  }
}
