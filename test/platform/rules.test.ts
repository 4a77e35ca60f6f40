import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, win32 } from "node:path"
import { CommandExecutor, FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Exit, Layer, Schema } from "effect"
import { batches, fitsCommandLine } from "../../src/process/arguments.js"
import { reason } from "../support/repos.js"
import { projectRoot } from "../support/tools.js"
import { simulate } from "./simulate.js"

const on = (platform, title, body, variables = {}) =>
  it.scopedLive(title, () =>
    Effect.flatMap(
      Effect.promise(() => simulate(platform, variables)),
      (system) => Effect.provide(Effect.scoped(Effect.gen(() => body(system))), system.layer),
    ),
  )
const scratch = () => mkdtempSync(join(tmpdir(), "platform-"))
const here = (path: string) => path.replaceAll("\\", "/")

it("one file asks which system this is, and one for a real path", () => {
  const asking = readdirSync(join(projectRoot, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .filter((file) => /process\.platform|fs\.realPath/.test(readFileSync(join(projectRoot, "src", file), "utf8")))
  expect(asking.map(here).sort()).toEqual(["files/paths.ts", "process/platform.ts"])
})

it("batches keep every word in order, and each fits unless it is one word", () => {
  const words = [...Array.from({ length: 3000 }, (_, n) => "x".repeat(n % 200)), "y".repeat(200_000), "z"]
  const lists = batches(words)
  expect(lists.flat()).toEqual(words)
  expect(lists.filter((list) => !fitsCommandLine(list))).toEqual([["y".repeat(200_000)]])
})

describe.runIf(process.platform === "linux")("by the rules of Windows", () => {
  on("win32", "a program is never looked for in the working directory", function* ({ Runner, started, system }) {
    const dir = scratch()
    for (const name of ["git.exe", "gh.exe"]) writeFileSync(join(dir, name), "#!/bin/sh\necho mine\n", { mode: 0o755 })
    const runner = yield* Runner.make({ env: { path: `${win32.normalize(dir)};${system.env.Path}` } })
    expect((yield* runner.run({ program: "git", args: ["--version"], cwd: dir })).stdout).toMatch(/^git version/)
    expect(started[0][0]).toMatch(/^C:\\.*\\git\.exe$/)
    expect(yield* reason(runner.run({ program: "gh", args: [], cwd: dir }))).toBe("ProgramMissing")
    expect(win32.isAbsolute(started[1][0])).toBe(true)
    expect(system.env.NoDefaultCurrentDirectoryInExePath).toBe("1")
  })

  const variables = { Git_Dir: "elsewhere" }
  on(
    "win32",
    "variables are set and removed in any case",
    function* ({ Runner }) {
      const { environment } = yield* Runner.make({ env: { GIT_DIR: undefined, PATH: "C:\\bin" } })
      expect(Object.entries(environment).filter(([name]) => /^(path|git_dir)$/i.test(name))).toEqual([
        ["PATH", "C:\\bin"],
      ])
    },
    variables,
  )

  on("win32", "a command line that is too long is refused before it starts", function* ({ Runner, started }) {
    const args = Array.from({ length: 40 }, () => "a".repeat(1000))
    const error = yield* Effect.flip((yield* Runner.make()).run({ program: "git", args }))
    expect([error.message, started]).toEqual([expect.stringContaining("too long for Windows"), []])
  })

  on("win32", "only a process that still runs is killed", function* ({ Runner, Scripted }) {
    const released = []
    const script = [
      { argv: ["git", "a"], exitCode: 1 },
      { argv: ["git", "b"], hang: true },
    ]
    const watched = Effect.map(CommandExecutor.CommandExecutor, ({ start }) =>
      CommandExecutor.makeExecutor((command) =>
        Effect.acquireRelease(start(command), () => Effect.sync(() => released.push(command))),
      ),
    )
    const calls = yield* Effect.gen(function* () {
      const runner = yield* Runner.make()
      expect(yield* reason(runner.run({ program: "git", args: ["a"] }))).toBe("ProcessExit")
      expect(yield* reason(runner.run({ program: "git", args: ["b"], timeout: 10 }))).toBe("ProcessTimeout")
      return yield* Scripted.calls
    }).pipe(
      Effect.provide(
        Layer.provideMerge(Layer.effect(CommandExecutor.CommandExecutor, watched), Scripted.layer(script)),
      ),
    )
    expect([calls.map(({ signals }) => signals), released]).toEqual([[[], ["SIGTERM"]], []])
  })

  it("git's and jj's settings are looked for where they are", async () => {
    const { platform } = await simulate("win32")
    const env = { USERPROFILE: "C:\\Users\\a", APPDATA: "D:\\Roaming", HOMEDRIVE: "H:", HOMEPATH: "\\gone" }
    expect(platform.gitUserConfigs(env)).toEqual([
      "C:\\Users\\a\\.gitconfig",
      "C:\\Users\\a\\.config\\git\\config",
      "D:\\Roaming\\Git\\config",
    ])
    expect(platform.gitHome({ ...env, HOMEDRIVE: "C:", HOMEPATH: "\\usr" })).toBe("C:\\usr")
    expect(platform.gitHome({ ...env, HOME: "E:\\" })).toBe("E:\\")
    expect(platform.userDirectories({ ...env, XDG_CONFIG_HOME: "X:\\" }, "jj")).toEqual({
      home: "C:\\Users\\a",
      config: "D:\\Roaming\\jj",
    })
  })

  on("win32", "a push to a local repository with a hook is refused, by path or URL", function* ({ Repo, Sandbox }) {
    const box = yield* Sandbox.git()
    yield* Sandbox.commit(box, { a: "a\n" })
    const remote = yield* Sandbox.remote(box)
    yield* remote.write("hooks/pre-receive.exe", "")
    for (const url of [`C:${here(remote.dir)}`, `file:///C:${here(remote.dir)}`, "C:origin.git"]) {
      yield* box.git("remote", "set-url", "origin", url)
      const push = Effect.flatMap(Repo.Repo, (repo) => repo.push())
      const error = yield* Effect.flip(Effect.provide(push, Layer.provide(Repo.layerHardened(box.dir), box.layer)))
      expect(error.message).toMatch(/is on this machine and (has the hook|its path cannot be checked)/)
    }
  })

  on("win32", "undo needs neither an executable bit nor the right to make links", function* ({ Repo, Sandbox }) {
    const box = yield* Sandbox.git()
    yield* Sandbox.commit(box, { run: "one\n" })
    yield* box.git("branch", "bare")
    chmodSync(join(here(box.dir), "run"), 0o755)
    symlinkSync("run", join(here(box.dir), "link"))
    yield* box.git("add", ".")
    yield* box.git("commit", "-m", "Modes")
    const repo = yield* Effect.provide(Repo.make(box.dir), box.layer)
    yield* repo.checkout("bare")
    yield* repo.undo()
    expect([yield* box.read("link"), yield* box.git("branch", "--show-current")]).toEqual(["run", "main"])
  })
})

describe.runIf(process.platform === "linux")("where names have several spellings", () => {
  const hidden = {
    win32: [
      ".GIT\\config",
      "GIT~1/config",
      ".git::$INDEX_ALLOCATION/config",
      "a\\..\\.jj. \\x",
      ".CFG/config",
      "..\\a",
      "D:\\a",
    ],
    darwin: [".GIT/config", ".g\u200cit/config", ".CFG/config", ".Cfg"],
  }
  for (const [platform, names] of Object.entries(hidden)) {
    on(platform, `${platform}: none leads to the metadata`, function* ({ paths, path }) {
      const root = path.normalize(scratch())
      const check = paths.confinement(yield* FileSystem.FileSystem, root, path.join(root, ".cfg"))
      for (const name of names)
        expect([name, Exit.isFailure(yield* Effect.exit(check.file(name)))]).toEqual([name, true])
      expect(yield* check.files([path.join("Src", "git~a.txt"), path.join(root.toUpperCase(), "b")])).toEqual([
        "Src/git~a.txt",
        "b",
      ])
    })

    it(`${platform}: a file renamed by case is under one name, so that undo sees the rename`, async () => {
      const { disk, FilesModule } = await simulate(platform)
      const root = scratch()
      mkdirSync(join(root, "Dir"))
      writeFileSync(join(root, "Dir/Name"), "")
      const present = (...among) =>
        among.filter((name) => disk.folderAt(FilesModule.makeFiles({}), root, among).stat(name) !== undefined)
      expect(present("Dir/name", "Dir/Name", "dir/Name")).toEqual(["Dir/Name"])
      expect(present("dir/name")).toEqual(["dir/name"])
    })
  }

  it("win32: a journal names no file outside the working tree", async () => {
    const { entry } = await simulate("win32")
    const accepts = (name) => Schema.is(entry.Entry.fields.files)([{ name, before: null, after: null }])
    expect(["a/b", "..\\a", "a\\..\\..\\b", ".git\\config", "GIT~1/config"].filter(accepts)).toEqual(["a/b"])
  })

  it("darwin: the machine keeps its name when the network changes the host's", async () => {
    const { platform, system } = await simulate("darwin")
    system.fs.statSync = (path) => (path === "/private/var/db/.AppleSetupDone" ? { ino: 7, birthtimeMs: 9 } : undefined)
    const before = platform.machineName()
    system.hostname = "second.local"
    expect(platform.machineName()).toBe(before)
  })
})
