// The commands that make a repository, and so need no client.
import { resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as Effect from "effect/Effect"
import * as CredentialProvider from "../../credentials/CredentialProvider.js"
import { positional } from "../../process/arguments.js"
import * as Feedback from "../../process/Feedback.js"
import { ArgumentRefused, type ProcessError } from "../../process/ProcessError.js"
import * as Runner from "../../process/Runner.js"
import { lineOfText } from "../arguments.js"
import { type Command, commands, flag, type Plumbing } from "../command.js"
import { asLines, outputLines } from "../output.js"
import { branchName } from "../refName.js"
import { argv, optional, type WriteContext } from "../write.js"
import { withoutPassword } from "./credentials.js"
import { depthFlag } from "./fetch.js"
import { networkOptions, progressFlag, resolveUrl } from "./network.js"

/** What kind of repository to start. */
export interface InitOptions {
  /** The first branch. Default: the user's `init.defaultBranch`. */
  readonly branch?: string | undefined
  readonly bare?: boolean | undefined
}

/** What to clone. */
export interface CloneOptions {
  /** The branch to check out. Default: the remote's. */
  readonly branch?: string | undefined
  /** Fetches only this many commits, of that branch alone. */
  readonly depth?: number | undefined
  /** Makes no working tree. */
  readonly bare?: boolean | undefined
  /** Makes a bare copy of every ref, which `updateMirror` keeps current. */
  readonly mirror?: boolean | undefined
  /** Makes a partial clone, such as `blob:none`. git fetches what is left out when it is needed. */
  readonly filter?: string | undefined
  /** Checks out only these directories, and the files that lie directly in the directories above them. */
  readonly sparse?: ReadonlyArray<string> | undefined
}

const currentContext: Effect.Effect<WriteContext, never, CommandExecutor> = Effect.zipWith(
  Runner.current,
  CredentialProvider.current,
  (runner, provider) => ({ git: commands(runner, process.cwd()), provider, environment: runner.environment }),
)

const directory = (dir: string) => Effect.map(positional("directory", dir), (dir) => resolve(dir))

const branchFlag = (name: string, branch: string | undefined) =>
  optional(branch, (branch) => Effect.map(branchName(branch), () => `${name}=${branch}`))

/** Makes an empty repository, and its directory if need be. */
export const init = (
  dir: string,
  { branch, bare }: InitOptions = {},
): Effect.Effect<void, ProcessError, CommandExecutor> =>
  Effect.gen(function* () {
    const flags = [...flag("--bare", bare), branchFlag("--initial-branch", branch)]
    yield* (yield* currentContext).git.run({ args: yield* argv("init", "--quiet", ...flags, directory(dir)) })
  })

const sparseDirectory = (value: string) =>
  Effect.flatMap(lineOfText("sparse directory", value), () => {
    const steps = value.split("/").filter((step) => step !== "" && step !== ".")
    return steps.length === 0 || steps.includes("..")
      ? new ArgumentRefused({ label: "sparse directory", value, problem: "is not a directory below the root" })
      : Effect.succeed(steps.join("/"))
  })

/** Adds directories to a sparse clone. A partial one fetches their files now, and so needs the network. */
const checkOutOnly = (git: Plumbing, dirs: ReadonlyArray<string>, where: Omit<Command, "args">) =>
  Effect.gen(function* () {
    // git would take a name such as `[id]` for a pattern, and refuse it.
    yield* git.run({ ...where, args: ["sparse-checkout", "set", "--cone", "--skip-checks", "--", ...dirs] })
    const stdin = asLines(dirs.map((dir) => `HEAD:${dir}`))
    const kinds = yield* outputLines(git, { ...where, args: ["cat-file", "--batch-check=%(objecttype)"], stdin })
    const unknown = dirs.filter((_, at) => kinds[at] !== "tree").map((dir) => JSON.stringify(dir))
    if (unknown.length > 0) yield* Feedback.notice(`The cloned commit has no directory ${unknown.join(", ")}.`)
  })

/** Clones into a directory that is absent or empty. `Repo.clone` also cleans up after every kind of failure. */
export const clone = (
  address: string,
  dir: string,
  { branch, depth, bare, mirror, filter, sparse }: CloneOptions = {},
): Effect.Effect<void, ProcessError | CredentialProvider.CredentialError, CommandExecutor> =>
  withoutPassword(address, (url) =>
    Effect.gen(function* () {
      const context = yield* currentContext
      if (sparse !== undefined && (bare || mirror)) {
        return yield* new ArgumentRefused({
          label: "option",
          value: "sparse",
          problem: "needs a working tree, which a bare clone or a mirror lacks",
        })
      }
      const dirs = yield* Effect.forEach(sparse ?? [], sparseDirectory)
      const flags = [
        ...flag("--bare", bare),
        ...flag("--mirror", mirror),
        ...flag("--sparse", sparse !== undefined),
        ...flag(`--filter=${filter}`, filter !== undefined),
        branchFlag("--branch", branch),
        depthFlag(depth),
        // git would ignore the depth and the filter of a clone from a plain path.
        ...flag("--no-local", depth !== undefined || filter !== undefined),
        ...(yield* progressFlag),
      ]
      const args = yield* argv("clone", ...flags, "--", positional("URL", url), directory(dir))
      const network = yield* networkOptions(context, yield* resolveUrl(context, url))
      const { stderr } = yield* context.git.run({ ...network, args })
      if (stderr.includes("filtering not recognized by server")) {
        yield* Feedback.notice("The server does not filter, so the clone has every object.")
      }
      if (dirs.length > 0) yield* checkOutOnly(context.git, dirs, { ...network, cwd: resolve(dir) })
    }),
  )
