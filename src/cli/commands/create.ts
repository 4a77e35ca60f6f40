// The commands that make a repository, and so act on none.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Hardened from "../../hardened/Hardened.js"
import { type Failure, invalid } from "../../operations/OperationError.js"
import * as Runner from "../../process/Runner.js"
import { harmless } from "../../render/text.js"
import * as Repo from "../../repo/Repo.js"
import { choiceValue, commandSettings, firstValue, globalFlags, numberValue } from "../flags.js"
import type { Flag, FlagValues, Program, Services, Subcommand } from "../Subcommand.js"
import { Process, print, withNotices, withProgress } from "../terminal.js"

const backends = Repo.Backend.literals

const layoutFlags: ReadonlyArray<Flag> = [
  { name: "backend", value: "KIND", choices: backends, description: "Default: git" },
  { name: "no-colocate", description: "With jj: keep the git store inside .jj" },
  { name: "branch", aliases: ["b"], value: "NAME", description: "Start on this branch" },
]

const layout = (given: FlagValues) =>
  Effect.map(choiceValue(given, "backend", backends), (backend) => ({
    backend,
    colocate: given.has("no-colocate") ? false : undefined,
    branch: firstValue(given, "branch"),
  }))

/** Makes the repository at `root` under the line's settings, and says so. */
const create = (
  given: FlagValues,
  root: string,
  done: string,
  making: Effect.Effect<void, Failure, Services>,
): Program =>
  Effect.gen(function* () {
    const { trustRepo, trustConfig, timeoutSeconds } = yield* commandSettings(given)
    const { env } = yield* Process
    yield* (trustRepo ? making : Effect.provide(making, Hardened.layer({ config: trustConfig }))).pipe(
      Effect.provide(Runner.layer({ env, timeout: timeoutSeconds ? timeoutSeconds * 1000 : undefined })),
      withProgress,
      withNotices,
    )
    yield* print(given.has("json") ? JSON.stringify({ root }) : `${done} ${harmless(root)}`)
    return 0
  })

/** `vcs init`. */
export const init: Subcommand = {
  words: "init",
  description: "Start a repository, for git or for jj. With jj, a git repository that is there becomes colocated.",
  example: "my-project --backend jj --branch main",
  positionals: ["into"],
  flags: () => [
    { name: "into", value: "DIR", description: "Default: the current directory" },
    ...layoutFlags,
    ...globalFlags,
  ],
  run: (given) =>
    Effect.gen(function* () {
      const { repo = "." } = yield* commandSettings(given)
      const root = resolve(repo, firstValue(given, "into") ?? ".")
      return yield* create(given, root, "Started a repository in", Repo.init(root, yield* layout(given)))
    }),
}

/** `vcs clone`. */
export const clone: Subcommand = {
  words: "clone",
  description: "Clone a repository into a new or empty directory, for git or for jj.",
  example: "https://git.example.com/my-org/my-project.git --backend jj",
  positionals: ["url", "into"],
  flags: () => [
    { name: "url", value: "URL", required: true, description: "" },
    { name: "into", value: "DIR", description: "Default: the repository's name" },
    ...layoutFlags,
    { name: "depth", value: "N", description: "Fetch only this many commits" },
    ...globalFlags,
  ],
  run: (given) =>
    Effect.gen(function* () {
      const { repo = "." } = yield* commandSettings(given)
      const url = firstValue(given, "url")?.trim() ?? ""
      const name =
        firstValue(given, "into") ??
        url
          .replace(/(?<!\/)\/+$/, "")
          .replace(/\/?\.git$/i, "")
          .split(/[/:\\]/)
          .at(-1)
      if (!name) return yield* invalid("The URL does not end in a name; give a directory.")
      const root = resolve(repo, name)
      const cloning = Repo.clone(/^\.\.?[\\/]/.test(url) ? resolve(repo, url) : url, root, {
        ...(yield* layout(given)),
        depth: yield* numberValue(given, "depth"),
      })
      return yield* create(given, root, "Cloned into", cloning)
    }),
}
