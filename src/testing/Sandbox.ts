/** Real, throwaway repositories that see none of the user's configuration and go away with their scope. */
import { dirname, join, resolve } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { realPath } from "../files/paths.js"
import type { ProcessError } from "../process/ProcessError.js"
import { homeVariables } from "../process/platform.js"
import * as Runner from "../process/Runner.js"
import * as Repo from "../repo/Repo.js"

/** A directory with its own home and identity. */
export interface Sandbox {
  readonly dir: string
  /** HOME, which holds `.gitconfig` and `.config/jj/config.toml`. */
  readonly home: string
  /** The whole environment, for processes that a test starts itself. */
  readonly env: Readonly<Record<string, string>>
  /** Provide this below `Repo.layer`, `Git.layer` or `Jj.layer`, so that they run in the sandbox's environment. */
  readonly layer: Layer.Layer<Runner.Runner>
  /** Runs a program in `dir` and gives its stdout without the last newline. */
  readonly run: (program: string, ...args: ReadonlyArray<string>) => Effect.Effect<string, ProcessError>
  readonly git: (...args: ReadonlyArray<string>) => Effect.Effect<string, ProcessError>
  readonly jj: (...args: ReadonlyArray<string>) => Effect.Effect<string, ProcessError>
  /** Writes a file, making its directories. */
  readonly write: (path: string, content: string | Uint8Array) => Effect.Effect<void>
  readonly read: (path: string) => Effect.Effect<string>
  /** The same sandbox, aimed at another directory. `..` is scratch space that goes away too. */
  readonly at: (path: string) => Sandbox
}

/** Settings of a sandbox. */
export interface Options {
  /** Changes to its environment, such as a PATH that finds another git. */
  readonly env?: Runner.Environment | undefined
}

type Needs = CommandExecutor | FileSystem.FileSystem | Scope.Scope

const NAME = "Sandbox"
const EMAIL = "sandbox@example.com"

/** An empty directory. */
export const empty = (options: Options = {}): Effect.Effect<Sandbox, never, Needs> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const base = yield* realPath(fs, yield* fs.makeTempDirectoryScoped({ prefix: "vcs-sandbox-" }))
    const home = join(base, "home")
    const inherited = Object.keys(process.env).filter((name) => /^(GIT|JJ|XDG)_|^EMAIL$/.test(name))
    const runner = yield* Runner.make({
      env: {
        ...Object.fromEntries(inherited.map((name) => [name, undefined])),
        ...homeVariables(home),
        GIT_CONFIG_NOSYSTEM: "1",
        // Naming the user's settings keeps jj from reading /etc/jj as well.
        JJ_CONFIG: join(home, ".config/jj/config.toml"),
        GIT_CEILING_DIRECTORIES: dirname(base),
        ...options.env,
      },
    })

    const aimedAt = (dir: string): Sandbox => {
      const run: Sandbox["run"] = (program, ...args) =>
        Effect.map(runner.run({ program, args, cwd: dir }), ({ stdout }) => stdout.replace(/\n$/, ""))
      return {
        dir,
        home,
        env: runner.environment,
        layer: Layer.succeed(Runner.Runner, runner),
        run,
        git: (...args) => run("git", ...args),
        jj: (...args) => run("jj", ...args),
        write: (path, content) =>
          fs
            .makeDirectory(dirname(resolve(dir, path)), { recursive: true })
            .pipe(Effect.zipRight(fs.writeFile(resolve(dir, path), Buffer.from(content))), Effect.orDie),
        read: (path) => Effect.orDie(fs.readFileString(resolve(dir, path))),
        at: (path) => aimedAt(resolve(dir, path)),
      }
    }

    const sandbox = aimedAt(join(base, "work"))
    yield* fs.makeDirectory(sandbox.dir)
    // git's maintenance goes on in the background, and would still write while the sandbox is copied or removed.
    const gitconfig = `[maintenance]\n\tauto = false\n[user]\n\tname = ${NAME}\n\temail = ${EMAIL}\n`
    yield* sandbox.write(join(home, ".gitconfig"), gitconfig)
    yield* sandbox.write(join(home, ".config/jj/config.toml"), `[user]\nname = "${NAME}"\nemail = "${EMAIL}"\n`)
    return sandbox
  }).pipe(Effect.orDie)

/** A git repository on the branch `main`, with no commits. */
export const git = (options?: Options): Effect.Effect<Sandbox, ProcessError, Needs> =>
  Effect.tap(empty(options), (sandbox) => sandbox.git("init", "--quiet", "--initial-branch=main"))

/** A jj repository with no commits. It is colocated with git unless `colocate` is false. */
export const jj = (
  options: Options & { readonly colocate?: boolean } = {},
): Effect.Effect<Sandbox, ProcessError, Needs> =>
  Effect.tap(empty(options), (sandbox) =>
    sandbox.jj("git", "init", options.colocate === false ? "--no-colocate" : "--colocate"),
  )

/** Makes a bare repository beside a git or jj sandbox, adds it as the remote `name`, and gives a sandbox aimed at it. */
export const remote = (
  sandbox: Sandbox,
  name = "origin",
): Effect.Effect<Sandbox, ProcessError, FileSystem.FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    const bare = sandbox.at(`../${name}.git`)
    yield* sandbox.git("init", "--quiet", "--bare", "--initial-branch=main", bare.dir)
    const isJj = yield* Effect.orDie(fs.exists(join(sandbox.dir, ".jj")))
    yield* isJj ? sandbox.jj("git", "remote", "add", name, bare.dir) : sandbox.git("remote", "add", name, bare.dir)
    return bare
  })

/** Writes these files, by path, and commits them on git or jj. Gives the commit's id. */
export const commit = (
  sandbox: Sandbox,
  files: Readonly<Record<string, string | Uint8Array>>,
  message = `Write ${Object.keys(files).join(", ")}`,
): Effect.Effect<string, Repo.Failure, CommandExecutor | FileSystem.FileSystem> =>
  Effect.gen(function* () {
    yield* Effect.forEach(Object.entries(files), ([path, content]) => sandbox.write(path, content))
    const repo = yield* Repo.make(sandbox.dir)
    return (yield* repo.commit({ paths: Object.keys(files).map((path) => resolve(sandbox.dir, path)), message })).id
  }).pipe(Effect.scoped, Effect.provide(sandbox.layer))
