import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { positional } from "../process/guards.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { withoutCredentials } from "../process/redact.js"
import { depthFlag, type NetworkEffect, networkOptions, progressFlag, resolveUrl } from "./fetch.js"
import { trackedFiles } from "./indexFile.js"
import type { Location } from "./location.js"
import { absent, destination, removeEmpty } from "./newPaths.js"
import { branchName } from "./refName.js"
import { remoteReads } from "./remotes.js"
import { protocolEnvironment } from "./submodules.js"
import { type Argument, argv, type WriteContext } from "./write.js"

/** How a new submodule is cloned and recorded. */
export interface SubmoduleAddOptions {
  /** The branch to check out and to record in `.gitmodules`. Default: the remote's, which is not recorded. */
  readonly branch?: string | undefined
  /** Default: the path. */
  readonly name?: string | undefined
  readonly depth?: number | undefined
  /** The only protocols to use. Default: git's own rule, under which a local path needs `["file"]`. */
  readonly allowProtocols?: ReadonlyArray<string> | undefined
}

/** New submodules. */
export interface SubmoduleAdding {
  /** Clones a repository to a path, and stages it with `.gitmodules`. A failure leaves no clone behind. */
  readonly addSubmodule: (url: string, path: string, options?: SubmoduleAddOptions) => NetworkEffect<void>
}

// git 2.39 knows neither `--branch=x` nor `--name=x` here.
const spacedOption = (
  name: string,
  value: string | undefined,
  guard: (value: string) => Argument,
): ReadonlyArray<Argument> => (value === undefined ? [] : [name, guard(value)])

export const submoduleAdding = (context: WriteContext, fs: FileSystem, location: Location): SubmoduleAdding => ({
  addSubmodule: (url, given, { branch, name, depth, allowProtocols } = {}) =>
    Effect.gen(function* () {
      const { git } = context
      const value = withoutCredentials(url)
      if (value !== url) {
        const problem = "was given with credentials, which .gitmodules would publish; leave them out"
        return yield* new ArgumentRefused({ label: "URL", value, problem })
      }
      const path = yield* destination(fs, location.root, given)
      const allowed = allowProtocols === undefined ? {} : yield* protocolEnvironment(allowProtocols)
      const args = yield* argv(
        ...["submodule", "add", ...(yield* progressFlag)],
        ...spacedOption("--branch", branch, branchName),
        ...spacedOption("--name", name, (name) => positional("submodule name", name)),
        ...[depthFlag(depth), "--", positional("URL", url), path],
      )
      // A relative URL is on the server of one of the remotes.
      const urls = /^\.\.?\//.test(url)
        ? (yield* remoteReads(git).remotes).map((remote) => remote.url)
        : yield* resolveUrl(context, url)
      const network = yield* networkOptions(context, urls)

      // git keeps a clone that it could not check out, which then stands in the way of the next try.
      const places = [join(location.root, path), join(location.gitDir, "modules", name ?? path)]
      const made = yield* Effect.forEach(places, (place) => absent(fs, place))
      const cleanUp = Effect.gen(function* () {
        if ((yield* trackedFiles(git, [path])).includes(path)) return
        for (const [own, ...above] of made) {
          if (own !== undefined) yield* fs.remove(own, { recursive: true, force: true })
          yield* removeEmpty(fs, above)
        }
      })
      yield* Effect.onError(git.run({ ...network, args, env: { ...network.env, ...allowed } }), () =>
        Effect.ignore(cleanUp),
      )
    }),
})
