// The source as another system would run it: with its `process.platform`, its `node:path` and a disk that ignores case.
// Files and programs are this machine's, so Windows's `C:\tmp\A` and `\tmp\a` are both /tmp/a.
import * as fs from "node:fs"
import * as os from "node:os"
import { posix, win32 } from "node:path"
import { Command, CommandExecutor, FileSystem } from "@effect/platform"
import { NodeContext } from "@effect/platform-node"
import { Context, Effect, Layer, Option } from "effect"
import { build } from "esbuild"
import { projectRoot } from "../support/tools.js"

const modules = {
  Repo: "repo/Repo",
  Runner: "process/Runner",
  Sandbox: "testing/Sandbox",
  Scripted: "testing/ScriptedExecutor",
  disk: "repo/folder",
  FilesModule: "files/Files",
  entry: "repo/journal/entry",
  paths: "repo/confinement",
  platform: "process/platform",
}

const bundle = async () => {
  const contents = Object.entries(modules).map(([name, file]) => `export * as ${name} from "./src/${file}.ts"`)
  const { outputFiles, metafile } = await build({
    stdin: { contents: contents.join("\n"), resolveDir: projectRoot },
    ...{ bundle: true, write: false, metafile: true, format: "cjs", platform: "node", packages: "external" },
  })
  const names = new Set(Object.values(metafile.outputs)[0].imports.map(({ path }) => path))
  const imported = await Promise.all([...names].map(async (name) => [name, await import(name)]))
  return {
    run: new Function("require", "process", "module", outputFiles[0].text),
    imported: Object.fromEntries(imported),
  }
}
let bundled: ReturnType<typeof bundle> | undefined

const caseOnDisk = (path: string): string => {
  const [dir, name] = [posix.dirname(path), posix.basename(path)]
  if (dir === path || fs.existsSync(path)) return path
  const parent = caseOnDisk(dir)
  const names = fs.existsSync(parent) && fs.statSync(parent).isDirectory() ? fs.readdirSync(parent) : []
  return posix.join(parent, names.find((it) => it.toLowerCase() === name.toLowerCase()) ?? name)
}

/** The modules, a layer to run them on, the commands that they start, and what they know of the system. */
export const simulate = async (platform: "win32" | "darwin", variables: Record<string, string> = {}) => {
  const isWindows = platform === "win32"
  const slashes = (text: string) => (isWindows ? text.replace(/^C:/i, "").replaceAll("\\", "/") : text)
  const toReal = (path: unknown) => caseOnDisk(slashes(String(path)))
  const fromReal = (path: string) => (isWindows ? win32.normalize(path) : path)
  const inText = (text: string) =>
    isWindows && slashes(text).replace(/\/+/g, "/").includes(os.tmpdir()) ? slashes(text.replace("C:", "")) : text

  const takingPaths = (methods: object) =>
    Object.fromEntries(
      Object.entries(methods).map(([name, method]) => {
        if (typeof method !== "function" || /^(makeTemp|[A-Z])/.test(name)) return [name, method]
        const isPath = (arg: unknown, index: number) => at.includes(index) && typeof arg !== "number"
        const at = /^(rename|copy|link)/.test(name) ? [0, 1] : /^symlink/.test(name) ? [1] : [0]
        return [name, (...args) => method(...args.map((arg, index) => (isPath(arg, index) ? toReal(arg) : arg)))]
      }),
    )
  const nodeFs = takingPaths(fs)
  nodeFs.realpathSync = { native: (path: string) => fromReal(fs.realpathSync(toReal(path))) }
  if (isWindows) {
    nodeFs.symlinkSync = () => {
      throw Object.assign(new Error("EPERM"), { code: "EPERM" })
    }
    for (const name of ["statSync", "lstatSync"]) {
      const read = nodeFs[name]
      nodeFs[name] = (...args) => {
        const stats = read(...args)
        if (stats?.isFile()) stats.mode &= typeof stats.mode === "bigint" ? ~0o111n : ~0o111
        return stats
      }
    }
  }

  const env = { ...process.env, ...variables }
  if (isWindows) {
    const bin = fs.mkdtempSync(posix.join(os.tmpdir(), "bin-"))
    for (const name of ["git", "jj"]) {
      const found = env.PATH.split(":").find((dir) => fs.existsSync(posix.join(dir, name)))
      if (found !== undefined) fs.symlinkSync(posix.join(found, name), posix.join(bin, `${name}.exe`))
    }
    env.Path = [".", "", `"C:${fromReal(bin)}"`].join(";")
    delete env.PATH
  }

  const started: Array<Array<string>> = []
  const layer = Layer.effectContext(
    Effect.gen(function* () {
      const [real, executor] = yield* Effect.all([FileSystem.FileSystem, CommandExecutor.CommandExecutor])
      // Node's own `realpath` follows links, and otherwise keeps the spelling that it was given.
      const realPath = (path: string) =>
        Effect.map(real.realPath(toReal(path)), (found) =>
          fromReal(found.toLowerCase() === slashes(path).toLowerCase() ? path : found),
        )
      const makeTempDirectoryScoped = (options) =>
        Effect.map(
          real.makeTempDirectoryScoped({ ...options, directory: options?.directory && toReal(options.directory) }),
          fromReal,
        )
      const start = (given) => {
        const [{ command, args, cwd, env }] = Command.flatten(given)
        started.push([command, ...args])
        const values = Object.fromEntries([...env].map(([name, value]) => [name, inText(value)]))
        return Command.make(slashes(command), ...args.map(inText)).pipe(
          // This machine's git would take the drive in a remote's path for a host.
          Command.env({ ...values, PATH: process.env.PATH, GIT_ALLOW_PROTOCOL: "file" }, { extendEnv: false }),
          Command.workingDirectory(toReal(Option.getOrElse(cwd, () => "/"))),
          executor.start,
        )
      }
      return Context.make(FileSystem.FileSystem, { ...takingPaths(real), realPath, makeTempDirectoryScoped }).pipe(
        Context.add(CommandExecutor.CommandExecutor, CommandExecutor.makeExecutor(start)),
      )
    }),
  ).pipe(Layer.provide(NodeContext.layer))

  bundled ??= bundle()
  const { run, imported } = await bundled
  const system = { hostname: "first.local", fs: nodeFs, env }
  const swapped = {
    "node:path": isWindows ? win32 : posix,
    "node:os": { hostname: () => system.hostname, devNull: os.devNull },
    "node:fs": nodeFs,
    "node:fs/promises": takingPaths(fs.promises),
  }
  const module = { exports: {} }
  const host = Object.create(process, { platform: { value: platform }, env: { value: env } })
  run((name: string) => swapped[name] ?? imported[name], host, module)
  return { ...module.exports, layer, started, system, path: swapped["node:path"] }
}
