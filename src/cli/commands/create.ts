// The commands that make a repository, and so act on none.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Hardened from "../../hardened/Hardened.js"
import { choice, flag, integer, optional } from "../../operations/arguments.js"
import { type Failure, invalid } from "../../operations/OperationError.js"
import * as Runner from "../../process/Runner.js"
import { harmless } from "../../render/text.js"
import * as Repo from "../../repo/Repo.js"
import { commandSettings, GlobalFlags, textOption } from "../flags.js"
import { type Program, type Services, subcommand } from "../Subcommand.js"
import { Process, print, withNotices, withProgress } from "../terminal.js"

const layoutFields = {
  backend: optional(choice(Repo.Backend.literals, "Default: git")),
  no_colocate: flag("With jj: keep the git store inside .jj"),
  branch: textOption("NAME", "Start on this branch", "b"),
}

const layout = ({ backend, no_colocate, branch }: Schema.Struct.Type<typeof layoutFields>) => ({
  backend,
  colocate: no_colocate ? false : undefined,
  branch,
})

/** Makes the repository at `root` under the line's settings, and says so. */
const create = (
  flags: GlobalFlags,
  root: string,
  done: string,
  making: Effect.Effect<void, Failure, Services>,
): Program =>
  Effect.gen(function* () {
    const { trustRepo, trustConfig, timeoutSeconds } = yield* commandSettings(flags)
    const { env } = yield* Process
    yield* (trustRepo ? making : Effect.provide(making, Hardened.layer({ config: trustConfig }))).pipe(
      Effect.provide(Runner.layer({ env, timeout: timeoutSeconds ? timeoutSeconds * 1000 : undefined })),
      withProgress,
      withNotices,
    )
    yield* print(flags.json ? JSON.stringify({ root }) : `${done} ${harmless(root)}`)
    return 0
  })

/** `vcs init`. */
export const init = subcommand({
  words: "init",
  description: "Start a repository, for git or for jj. With jj, a git repository that is there becomes colocated.",
  example: "my-project --backend jj --branch main",
  positionals: ["into"],
  input: Schema.Struct({
    into: textOption("DIR", "Default: the current directory"),
    ...layoutFields,
    ...GlobalFlags.fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const { repo = "." } = yield* commandSettings(flags)
      const root = resolve(repo, flags.into ?? ".")
      return yield* create(flags, root, "Started a repository in", Repo.init(root, layout(flags)))
    }),
})

/** `vcs clone`. */
export const clone = subcommand({
  words: "clone",
  description: "Clone a repository into a new or empty directory, for git or for jj.",
  example: "https://git.example.com/my-org/my-project.git --backend jj",
  positionals: ["url", "into"],
  input: Schema.Struct({
    url: Schema.String.annotations({ description: "The repository to clone" }),
    into: textOption("DIR", "Default: the repository's name"),
    ...layoutFields,
    depth: optional(integer(0, "Fetch only this many commits")),
    ...GlobalFlags.fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const { repo = "." } = yield* commandSettings(flags)
      const url = flags.url.trim()
      const name =
        flags.into ??
        url
          .replace(/(?<!\/)\/+$/, "")
          .replace(/\/?\.git$/i, "")
          .split(/[/:\\]/)
          .at(-1)
      if (!name) return yield* invalid("The URL does not end in a name; give a directory.")
      const root = resolve(repo, name)
      const cloning = Repo.clone(/^\.\.?[\\/]/.test(url) ? resolve(repo, url) : url, root, {
        ...layout(flags),
        depth: flags.depth,
      })
      return yield* create(flags, root, "Cloned into", cloning)
    }),
})
