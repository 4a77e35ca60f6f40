// A literal pathspec matches one spelling only: given `./a` or an absolute path, git finds nothing and succeeds.
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { fromRoot, isNormal, resolveLinks } from "../files/paths.js"
import { ArgumentRefused } from "../process/ProcessError.js"
import { filePath, type PathsOptions } from "./arguments.js"

type Normalized<A> = Effect.Effect<A, ArgumentRefused>

/** Turns each spelling of a path inside the root into the one that git prints, and refuses the others. */
export interface Normalizer {
  readonly path: (path: string) => Normalized<string>
  readonly paths: (paths: ReadonlyArray<string>) => Normalized<ReadonlyArray<string>>
  readonly options: <O extends PathsOptions | undefined>(options: O) => Normalized<O>
}

export const normalizer = (fs: FileSystem, root: string): Normalizer => {
  const path: Normalizer["path"] = (value) =>
    Effect.gen(function* () {
      const inside = yield* fromRoot(root, yield* filePath(value), (other) => resolveLinks(fs, other))
      if (inside === null)
        return yield* new ArgumentRefused({ label: "path", value, problem: "is outside the repository" })
      // A closing slash keeps a file of that name from matching.
      return value.endsWith("/") && inside !== "." ? `${inside}/` : inside
    })
  const paths: Normalizer["paths"] = (all) => (all.every(isNormal) ? Effect.succeed(all) : Effect.forEach(all, path))
  return {
    path,
    paths,
    options: (options) =>
      options?.paths === undefined
        ? Effect.succeed(options)
        : Effect.map(paths(options.paths), (paths) => ({ ...options, paths })),
  }
}
