import { existsSync, readdirSync, statSync } from "node:fs"
import { delimiter, join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect, Redacted } from "effect"
import * as Repo from "../../src/repo/Repo.js"
import { Sandbox } from "../../src/testing/index.js"
import { gits, hasTools, toolsPath } from "../support/tools.js"
import { challenger, fired, harden, husky, noticesOf, plant, real, repository, sh } from "./support.js"

const helper = (password) => `!f() { echo username=owner; echo password=${password}; }; f`

describe.each(["global", "system"])("the user's own %s settings", (scope) => {
  const arrange = (settings, env = {}) =>
    Effect.gen(function* () {
      const elsewhere = yield* Sandbox.empty()
      const system = { GIT_CONFIG_NOSYSTEM: undefined, GIT_CONFIG_SYSTEM: join(elsewhere.dir, "gitconfig") }
      const box = yield* repository({ env: { ...system, ...env } })
      const set = (key, value) => box.git("config", `--${scope}`, "--add", key, value)
      for (const [key, value] of Object.entries(settings)) yield* set(key, value)
      return { box, set, ...(yield* harden(box)) }
    })

  real("identity, line endings and filters decide what is stored", function* () {
    const { box, git } = yield* arrange({
      "author.name": "Owner",
      "core.autocrlf": "true",
      "filter.upper.clean": "tr a-z A-Z",
    })
    yield* box.write(".gitattributes", "b.txt filter=upper\n")
    yield* box.write("b.txt", "loud\r\n")
    yield* git("add", "b.txt")
    yield* git("commit", "-m", "second")
    expect(yield* git("show", "HEAD:b.txt")).toBe("LOUD")
    expect(yield* git("log", "-1", "--format=%an")).toBe("Owner")
  })

  real("a filter takes the place of the repository's filter of the same name", function* () {
    const { box, git } = yield* arrange({ "filter.upper.clean": "tr a-z A-Z" })
    yield* sh(box, "echo 'b.txt filter=upper' > .gitattributes; echo loud > b.txt; git add .; git commit -qm b")
    yield* box.git("config", "filter.upper.clean", yield* plant(box, "../program", "cat"))
    yield* sh(box, "touch -t 200101010000 b.txt")
    expect(yield* git("status", "--porcelain")).toBe("")
    expect(fired(box)).toBe(false)
  })

  real("signing signs", function* () {
    const { box, git, set } = yield* arrange({ "gpg.format": "ssh", "commit.gpgSign": "true" })
    yield* box.run("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", "../key")
    yield* set("user.signingKey", box.at("../key").dir)
    yield* set("gpg.ssh.program", yield* plant(box, "../signer", 'exec ssh-keygen "$@"'))
    yield* git("commit", "--allow-empty", "-m", "signed")
    expect(yield* git("cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE")
    expect(fired(box)).toBe(true)
  })

  real("the ssh command carries a push", function* () {
    const { box, git, set } = yield* arrange({ "ssh.variant": "simple" })
    const remote = yield* Sandbox.remote(box)
    yield* set("core.sshCommand", yield* plant(box, "../ssh", 'exec sh -c "$2"'))
    yield* box.git("remote", "set-url", "origin", `ssh://127.0.0.1${remote.dir}`)
    yield* git("push", "origin", "main")
    expect(yield* remote.git("rev-parse", "main")).toBe(yield* box.git("rev-parse", "main"))
    expect(fired(box)).toBe(true)
  })

  real("the credential helper answers, though the repository clears it and names another", function* () {
    const { host, seen } = yield* challenger
    const { box, git } = yield* arrange({ "credential.helper": helper("own") })
    yield* box.git("config", "--add", "credential.helper", "")
    yield* box.git("config", "--add", "credential.helper", yield* plant(box, "../program"))
    const notices = yield* noticesOf(Effect.flip(git("fetch", `http://${host}/r.git`)))
    expect(seen).toEqual(["owner:own"])
    expect(notices[0]).toContain("only your own credential helpers were asked")
    expect(fired(box)).toBe(false)
  })

  real("safe.directory opens another owner's repository, which is then scanned", function* () {
    const { box, git, set } = yield* arrange({})
    yield* box.git("config", "trailer.x.cmd", "true")
    const { runner } = yield* harden(box)
    const asOther = (...args) =>
      runner.run({ program: "git", args, cwd: box.dir, env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } })
    expect((yield* Effect.flip(asOther("status"))).message).toContain("dubious ownership")
    yield* set("safe.directory", box.dir)
    expect((yield* asOther("log", "--format=%s")).stdout).toBe(`${yield* git("log", "--format=%s")}\n`)
    expect((yield* Effect.flip(asOther("commit", "-m", "x"))).setting).toBe("trailer.x.cmd")
  })

  real("a forbidden protocol stays forbidden", function* () {
    const { box, git } = yield* arrange({ "protocol.file.allow": "never" })
    yield* Sandbox.remote(box)
    yield* box.git("config", "protocol.file.allow", "always")
    expect((yield* Effect.flip(git("fetch", "origin"))).message).toContain("transport 'file' not allowed")
  })
})

real("a caller's credential helper stays in force, and alone", function* () {
  const { host, seen } = yield* challenger
  const box = yield* repository()
  yield* box.git("config", "--global", "credential.helper", helper("own"))
  yield* box.git("config", "credential.helper", yield* plant(box, "../program"))
  const key = `credential.http://${host}.helper`
  const env = {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: key,
    GIT_CONFIG_VALUE_0: "",
    GIT_CONFIG_KEY_1: key,
    GIT_CONFIG_VALUE_1: Redacted.make(helper("passed")),
  }
  const { runner } = yield* harden(box)
  yield* Effect.flip(runner.run({ program: "git", args: ["fetch", `http://${host}/r.git`], cwd: box.dir, env }))
  expect(seen).toEqual(["owner:passed"])
  expect(fired(box)).toBe(false)
})

for (const [program, ...fetch] of [["git", "fetch"], ...(hasTools ? [["jj", "git", "fetch"]] : [])]) {
  real(`${program}: a remote helper is refused with the setting that allows it, which then does`, function* () {
    const box = yield* repository({ env: { PATH: ["../bin", toolsPath].join(delimiter) } })
    yield* plant(box, "../bin/git-remote-own", "exit 1")
    yield* box.git("remote", "add", "origin", "own::place")
    if (program === "jj") yield* box.jj("git", "init", "--colocate")
    const attempt = Effect.flip((yield* harden(box))[program](...fetch))
    expect(yield* attempt).toMatchObject({
      setting: "protocol.own.allow",
      message: expect.stringContaining("set protocol.own.allow to user in your global git config"),
    })
    expect(fired(box)).toBe(false)
    yield* box.git("config", "--global", "protocol.own.allow", "user")
    expect((yield* attempt)._tag).toBe("ProcessExit")
    expect(fired(box)).toBe(true)
  })
}

describe.each(gits)("everyday repositories under $name", ({ env }) => {
  real("husky: a commit works and names the hooks that it skipped", function* () {
    const box = yield* repository({ env })
    yield* husky(box)
    yield* plant(box, ".husky/pre-commit")
    const { git } = yield* harden(box)
    expect(yield* noticesOf(git("commit", "--allow-empty", "-m", "x"))).toEqual([
      "Hooks were skipped (pre-commit); --trust-repo runs them.",
    ])
    expect(yield* noticesOf(Effect.all([git("status"), git("switch", "-c", "side")]))).toEqual([])
    expect(fired(box)).toBe(false)
  })

  real("submodules: status sees an edit inside one, and commit, switch and update work", function* () {
    const box = yield* repository({ env })
    yield* sh(box, "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib")
    const { git, runner } = yield* harden(box)
    yield* git("commit", "-m", "lib")
    yield* box.write("lib/a.txt", "edited\n")
    expect(yield* Effect.all([git("status", "--short"), noticesOf(git("status"))])).toEqual([" m lib", []])
    yield* git("switch", "-c", "side")
    expect(yield* (yield* harden(box.at("lib"))).git("status", "--short")).toBe(" M a.txt")

    yield* box.git("clone", "-q", ".", "../copy")
    const update = { program: "git", args: ["submodule", "update", "--init"], cwd: box.at("../copy").dir }
    expect((yield* Effect.flip(runner.run(update))).stderr).toContain("transport 'file' not allowed")
    yield* runner.run({ ...update, env: { GIT_ALLOW_PROTOCOL: "file" } })
    expect(yield* box.read("../copy/lib/a.txt")).toMatch(/^1\n/)
  })

  real("a submodule's worktree can be removed, though it inherits core.worktree", function* () {
    const box = yield* repository({ env })
    yield* sh(box, "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib")
    const { git } = yield* harden(box.at("lib"))
    yield* git("worktree", "add", "../../side")
    yield* git("worktree", "remove", "../../side")
    expect(existsSync(box.at("../side").dir)).toBe(false)
  })

  real("a partial clone fetches what it lacks", function* () {
    const box = yield* repository({ env })
    yield* sh(box, 'git config uploadpack.allowFilter true; git clone -qn --filter=blob:none "file://$PWD" ../partial')
    expect(yield* (yield* harden(box.at("../partial"))).git("show", "HEAD:a.txt")).toMatch(/^1\n/)
  })

  real("a partial clone with its own ssh command names it when it cannot fetch", function* () {
    const box = yield* repository({ env })
    yield* sh(box, 'git config uploadpack.allowFilter true; git clone -qn --filter=blob:none "file://$PWD" ../partial')
    const partial = box.at("../partial")
    yield* partial.git("config", "core.sshCommand", "ssh -i key")
    const read = (trust) =>
      Effect.flatMap(Repo.Repo, (repo) =>
        Effect.all([repo.readFile("a.txt"), repo.annotate("a.txt")], { mode: "either" }),
      ).pipe(Effect.provide(Repo.layerHardened(partial.dir, trust)), Effect.provide(box.layer))
    const refused = { left: { message: expect.stringMatching(/could not be fetched|--trust-config/) } }
    expect(yield* read()).toMatchObject([refused, refused])
    expect((yield* Effect.flip((yield* harden(partial)).git("log", "-p"))).setting).toBe("core.sshcommand")
    const [file] = yield* read({ config: [{ key: "core.sshCommand", value: "ssh -i key" }] })
    expect(Buffer.from(file.right).toString()).toMatch(/^1\n/)
  })

  real("a local bare remote takes a push, and can be read itself", function* () {
    const box = yield* repository({ env })
    const remote = yield* Sandbox.remote(box)
    const { git } = yield* harden(box)
    expect(yield* noticesOf(Effect.all([git("push", "-u", "origin", "main"), git("push"), git("fetch")]))).toEqual([])
    expect(yield* (yield* harden(remote)).git("log", "--format=%s")).toBe("first")
  })

  real("an include and fsmonitor leave the repository readable, and commits working", function* () {
    const box = yield* repository({ env })
    yield* box.write(".git/extra", "[author]\nname = Included\n")
    yield* sh(box, "git config include.path extra; git config core.fsmonitor true; echo 10 >> a.txt")
    const { git } = yield* harden(box)
    expect(yield* git("status", "--short")).toBe(" M a.txt")
    yield* git("commit", "-am", "second")
    expect(yield* git("log", "-1", "--format=%an")).toBe("Included")
  })
})

describe.skipIf(!hasTools)("git-lfs", () => {
  const withLfs = (...flags) =>
    Effect.gen(function* () {
      const box = yield* repository()
      const remote = yield* Sandbox.remote(box)
      yield* box.git("lfs", "install", ...flags)
      yield* box.git("lfs", "track", "*.bin")
      yield* box.write("big.bin", "large content\n")
      return { box, remote, ...(yield* harden(box)) }
    })

  for (const flags of [[], ["--local"]]) {
    real(`installed ${flags[0] ?? "globally"}, it stores pointers, checks out content and uploads it`, function* () {
      const { box, remote, git } = yield* withLfs(...flags)
      const work = Effect.flatMap(Repo.Repo, (repo) =>
        Effect.all([
          repo.commit({ paths: ["."], message: "big" }),
          repo.checkout("HEAD~1"),
          repo.checkout("main"),
          repo.push(),
        ]),
      )
      const notices = yield* noticesOf(
        work.pipe(Effect.provide(Repo.layerHardened(box.dir)), Effect.provide(box.layer)),
      )
      expect(notices).toEqual([])
      expect(yield* git("show", "HEAD:big.bin")).toMatch(/^version https:\/\/git-lfs/)
      expect(yield* box.read("big.bin")).toBe("large content\n")
      expect(yield* git("status", "--porcelain")).toBe("")
      expect(readdirSync(join(remote.dir, "lfs/objects"))).toHaveLength(1)
    })
  }

  real("a failed upload fails the push, and the repository's own pre-push hook does not run", function* () {
    const { host } = yield* challenger
    const { box, remote, git } = yield* withLfs()
    yield* sh(box, `git add .; git commit -qm big; git config lfs.url http://${host}/lfs`)
    yield* plant(box, ".git/hooks/pre-push")
    expect((yield* Effect.flip(git("push", "origin", "main")))._tag).toBe("ProcessExit")
    expect(yield* remote.git("branch")).toBe("")
    expect(fired(box)).toBe(false)
  })

  real("a push fails, as plain git's does, when the content is neither here nor there", function* () {
    const { box, remote, git } = yield* withLfs()
    yield* sh(box, "git add .; git commit -qm big; rm -r .git/lfs big.bin")
    expect((yield* Effect.flip(git("push", "origin", "main"))).stdout).toContain("(missing) big.bin")
    expect(yield* remote.git("branch")).toBe("")
  })

  for (const trust of [{ config: [{ key: "core.hooksPath", value: "it's hooks" }] }, { hooks: "run" }]) {
    real(`under ${JSON.stringify(trust)}, a push asks the hook and then uploads`, function* () {
      const { box, remote } = yield* withLfs()
      yield* sh(box, `git add .; git commit -qm big; git config core.hooksPath "it's hooks"`)
      const { git } = yield* harden(box, trust)
      yield* plant(box, "it's hooks/pre-push", "exit 1")
      yield* Effect.flip(git("push", "origin", "main"))
      expect(existsSync(join(remote.dir, "lfs"))).toBe(false)

      yield* plant(
        box,
        "it's hooks/pre-push",
        'echo "$1" > ../seen; cut -d" " -f3 >> ../seen; git config core.hooksPath >> ../seen',
      )
      expect(yield* noticesOf(git("push", "origin", "main"))).toEqual([])
      expect(yield* box.read("../seen")).toBe("origin\nrefs/heads/main\nit's hooks\n")
      expect(readdirSync(join(remote.dir, "lfs/objects"))).toHaveLength(1)
    })
  }

  real("its other hooks run too, and make a lockable file read-only", function* () {
    const { box, git } = yield* withLfs()
    yield* sh(box, "git lfs track --lockable '*.bin'; chmod u+w big.bin; git add .")
    expect(yield* noticesOf(git("commit", "-m", "big"))).toEqual([])
    expect(statSync(box.at("big.bin").dir).mode & 0o200).toBe(0)
  })

  real("a push by jj itself, which would leave the content behind, is refused", function* () {
    const { box, remote, jj } = yield* withLfs()
    yield* sh(box, "git add .; git commit -qm big; jj git init --colocate")
    const error = yield* Effect.flip(jj("git", "push", "--remote=origin", "--bookmark=main"))
    expect([error.message, yield* remote.git("branch")]).toEqual([expect.stringContaining("LFS pointers"), ""])
  })

  const download = "rm -r big.bin .git/lfs/objects"
  const transfer = (key) => `git config ${key} "$P"; git config lfs.standalonetransferagent x; ${download}`
  for (const [name, setup, trigger] of [
    ["an extension", 'git config lfs.extension.x.clean "$P"; touch -t 200101010000 big.bin', "status"],
    [
      "an extension hidden in a value",
      'git config a.b "c\nlfs.extension.x.clean=$P"; touch -t 200101010000 big.bin',
      "status",
    ],
    [
      "an extension hidden in a key",
      'git config "lfs.extension.x.clean=$P .y" z; touch -t 200101010000 big.bin',
      "status",
    ],
    ["a transfer agent", transfer("lfs.customtransfer.x.path"), "restore big.bin"],
    ["a transfer agent inside a longer key", transfer("a.lfs.customtransfer.x.path"), "restore big.bin"],
    [
      "an ssh command",
      `git config core.sshCommand "$P"; git config lfs.url ssh://127.0.0.1/r; ${download}`,
      "restore big.bin",
    ],
  ]) {
    real(`${name} starts a program under plain git, and not when hardened`, function* () {
      const { box, git } = yield* withLfs()
      yield* sh(box, "git add .; git commit -qm big; git config lfs.transfer.maxretries 1")
      yield* sh(box, `P=${yield* plant(box, "../program", "exit 1")}; ${setup}; cp -Rp . ../plain`)
      yield* Effect.ignore(box.at("../plain").git(...trigger.split(" ")))
      expect(fired(box)).toBe(true)
      const outcome = yield* Effect.either(noticesOf(git(...trigger.split(" "))))
      expect(outcome.left?.message ?? outcome.right[0]).toContain("--trust-config")
      expect(fired(box)).toBe(false)
    })
  }
})
