import { FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Redacted, TestClock } from "effect"
import * as CredentialProvider from "../../src/credentials/CredentialProvider.js"
import { clone, init } from "../../src/git/client/create.js"
import { gitWrites } from "../../src/git/client/writes.js"
import { commands } from "../../src/git/command.js"
import { argv, write } from "../../src/git/write.js"
import * as Runner from "../../src/process/Runner.js"
import { ScriptedExecutor } from "../../src/testing/index.js"

const ID = "a".repeat(40)
const step = (line, reply = {}) => ({ argv: ["git", ...line.split(" ")], ...reply })
const scripted = (use, steps) =>
  Effect.gen(function* () {
    const runner = yield* Runner.make({ env: { GIT_CONFIG_COUNT: "1" } })
    const provider = yield* CredentialProvider.current
    const git = gitWrites({
      git: commands(runner, "/r"),
      provider,
      environment: runner.environment,
      fs: FileSystem.makeNoop({}),
      root: "/r",
    })
    const fiber = yield* Effect.fork(Effect.merge(use(git)))
    yield* Effect.fork(Effect.forever(TestClock.adjust("1 second")))
    return { result: yield* Fiber.join(fiber), calls: yield* ScriptedExecutor.calls }
  }).pipe(Effect.provide(ScriptedExecutor.layer(steps.map((it) => (typeof it === "string" ? step(it) : it)))))

const url = step("remote get-url o", { stdout: "https://Example.com:443/r.git\n" })
const pushUrl = step("remote get-url --push --all o", { stdout: "/o\n" })
const push = (rest, mark) =>
  step(`push --porcelain --no-follow-tags --recurse-submodules=no ${rest}`, {
    stdout: `To /o\n${mark}\ta:b\tx\nDone\n`,
  })
const FETCH = "fetch --refmap= --no-prune-tags --no-recurse-submodules"
const FETCH_B = `${FETCH} --no-prune o +refs/heads/b:refs/remotes/o/b`
const COMMIT = "commit --quiet --no-verbose --cleanup=verbatim"
const PLAIN = "--strategy=ort"
const MERGE = `merge ${PLAIN} --no-edit --no-stat --no-autostash --no-overwrite-ignore`
const REBASE = `-c commit.cleanup=verbatim rebase ${PLAIN} --no-autostash --no-autosquash --no-update-refs --no-fork-point`
const SWITCH = "switch --quiet --no-overwrite-ignore"
const STDIN = "--pathspec-from-file=- --pathspec-file-nul"
const named = (rows) => rows.map((row) => [String(row[0]).replace(/\s+/g, " "), ...row])

describe("argv", () => {
  it.effect.each(
    named([
      [(g) => g.add(["a"]), [`add --all ${STDIN}`]],
      [(g) => g.add(["a"], { force: true }), [`add --all --force ${STDIN}`]],
      [(g) => g.unstage(["a"]), [`reset --quiet ${STDIN}`]],
      [(g) => g.commit({ message: "-m" }), [`-c i18n.commitEncoding=UTF-8 ${COMMIT} --file=-`]],
      [(g) => g.amend(), [`${COMMIT} --amend --allow-empty --no-edit`]],
      [(g) => g.createBranch("b", { rev: "r" }), ["branch --no-track b r"]],
      [(g) => g.deleteBranch("b"), ["branch --delete b"]],
      [(g) => g.deleteBranch("b", { force: true }), ["branch --delete --force b"]],
      [(g) => g.renameBranch("a", "b"), ["branch --move a b"]],
      [(g) => g.setUpstream("b", "o/b"), ["branch --set-upstream-to o/b b"]],
      [(g) => g.createTag("t"), ["tag --no-sign t"]],
      [(g) => g.createTag("t", { rev: "r", message: "m" }), ["tag --cleanup=verbatim --file=- t r"]],
      [(g) => g.deleteTag("t"), ["tag --delete t"]],
      [(g) => g.setConfig("a.b", "-1"), ["config --local --replace-all -- a.b -1"]],
      [(g) => g.unsetConfig("a.b"), [step("config --local --unset-all a.b", { exitCode: 5 })]],
      [(g) => g.setRemoteUrl("o", "u", { push: true }), ["remote set-url --push o u"]],
      [(g) => g.switchBranch("b"), [`${SWITCH} --guess b`]],
      [(g) => g.switchToNewBranch("b"), [`${SWITCH} --no-track --create b`]],
      [(g) => g.detach("r"), [`${SWITCH} --detach r`]],
      [(g) => g.reset("r", { mode: "keep" }), ["reset --quiet --keep r --"]],
      [(g) => g.clean({ mode: "dryRun" }), ["clean --dry-run --"], []],
      [(g) => g.clean({ mode: "force", ignored: true, paths: ["*"] }), ["clean --force -x -- :(top,literal)*"], []],
      [(g) => g.merge("b"), ["branch --show-current", `${MERGE} --ff b`], "completed"],
      [
        (g) => g.merge("b", { noCommit: true }),
        ["branch --show-current", `${MERGE} --no-ff --no-commit b`],
        "completed",
      ],
      [(g) => g.rebase("b"), [step(`${REBASE} b`, { exitCode: 1, stdout: "CONFLICT (content)" })], "conflicts"],
      [(g) => g.rebase("b", { after: "a" }), [`${REBASE} --onto b a`], "completed"],
      [
        (g) => g.revert("r", { mainline: 1 }),
        [`-c commit.cleanup=verbatim revert ${PLAIN} --no-edit --mainline=1 r`],
        "completed",
      ],
      [(g) => g.continue("cherryPick"), ["cherry-pick --continue"], "completed"],
      [(g) => g.skip("am"), ["am --skip"], "completed"],
      [(g) => g.abort("bisect"), ["bisect reset"]],
      [(g) => g.fetch("o", { branch: "b" }), [url, FETCH_B]],
      [(g) => g.fetchRef("o", { ref: "p", into: "refs/x" }), [url, `${FETCH} --no-prune --no-tags o p:refs/x`]],
      [(g) => g.push("o", { branch: "b" }), [pushUrl, push("o refs/heads/b:refs/heads/b", " ")], "updated"],
      [(g) => g.pushTag("o", "t"), [pushUrl, push("o refs/tags/t:refs/tags/t", "=")], "upToDate"],
      [(g) => g.deleteRemoteBranch("o", "b"), [pushUrl, push("o :refs/heads/b", "-")], "deleted"],
      [(g) => g.addWorktree("/w", { newBranch: "b" }), ["worktree add --quiet --no-track -b b /w"]],
      [(g) => g.removeWorktree("/w"), ["-c status.showUntrackedFiles=normal worktree remove /w"]],
      [() => init("/d", { branch: "b" }), ["init --quiet --initial-branch=b /d"]],
      [() => clone("u", "/d", { depth: 1 }), ["ls-remote --get-url u", "clone --depth=1 --no-local -- u /d"]],
    ]),
  )("%s", ([, use, steps, expected]) => Effect.map(scripted(use, steps), (it) => expect(it.result).toEqual(expected)))
})

describe("guards refuse before any process starts", () => {
  it.effect.each(
    named([
      [(g) => g.add([])],
      [(g) => g.add([""])],
      [(g) => g.unstage(["a\0b"])],
      [(g) => g.commit({ message: " \n" })],
      [(g) => g.remove([])],
      [(g) => g.move("", "b")],
      [(g) => g.applyPatch("", { strip: -1 })],
      [(g) => g.addSubmodule("-u", "a")],
      [(g) => g.addSubmodule("u", "a", { name: "-f" })],
      [(g) => g.updateMirror("--all")],
      [(g) => g.createBranch("b", { rev: "-f" })],
      [(g) => g.deleteBranch("*")],
      [(g) => g.renameBranch("a", "-M")],
      [(g) => g.setUpstream("b", "-x")],
      [(g) => g.createTag("-d")],
      [(g) => g.setConfig("--global", "x")],
      [(g) => g.addRemote("o", "--mirror")],
      [(g) => g.switchBranch("-")],
      [(g) => g.switchWithStash("@{-1}")],
      [(g) => g.detach("-f")],
      [(g) => g.reset("HEAD", {})],
      [(g) => g.clean({})],
      [(g) => g.clean({ mode: "force", paths: [] })],
      [(g) => g.merge("--abort")],
      [(g) => g.rebase("--root")],
      [(g) => g.cherryPick("r", { mainline: 0 })],
      [(g) => g.stashDrop("")],
      [(g) => g.fetch("--all")],
      [(g) => g.fetch("o", { branch: "*" })],
      [(g) => g.fetch("o", { depth: 0 })],
      [(g) => g.fetchRef("o", { ref: "+a", into: "refs/a" })],
      [(g) => g.lsRemote("-h")],
      [(g) => g.deepen("o", 0)],
      [(g) => g.fetchMergeBase("o", { branch: "*" })],
      [(g) => g.fetchNotes("o", { ref: "a:b" })],
      [(g) => g.pushNotes("--all", { ref: "a" })],
      [(g) => g.push("o", { branch: "HEAD" })],
      [(g) => g.push("o", { branch: "+main" })],
      [(g) => g.push("o", { branch: ":main" })],
      [(g) => g.push("o", { branch: "main", forceIfAt: "" })],
      [(g) => g.push("-f", { branch: "main" })],
      [(g) => g.addWorktree("-f", { detach: ID })],
      [(g) => g.updateSubmodules({ allowProtocols: ["https:file"] })],
      [() => clone("--bare", "/d")],
      [() => init("")],
    ]),
  )("%s", ([, use]) => Effect.map(scripted(use, []), ({ result }) => expect(result._tag).toBe("ArgumentRefused")))
})

describe("retries", () => {
  const fails = (line, stderr) => step(line, { exitCode: 128, stderr })
  const reset = "fatal: Connection reset by peer"
  const locked = fails("tag --delete t", "Unable to create 't.lock': File exists.")
  const fetch = (g) => g.fetch("o", { branch: "b" })
  it.effect.each([
    ["a transient fetch failure", fetch, [url, fails(FETCH_B, reset), FETCH_B], undefined],
    ["it only twice", fetch, [url, ...Array(3).fill(fails(FETCH_B, reset))], "ProcessExit"],
    ["no refused login", fetch, [url, fails(FETCH_B, "Authentication failed")], "ProcessExit"],
    [
      "no push",
      (g) => g.pushTag("o", "t"),
      [pushUrl, { ...push("o refs/tags/t:refs/tags/t", "!"), exitCode: 1, stderr: reset }],
      "ProcessExit",
    ],
    ["a held lock", (g) => g.deleteTag("t"), [locked, "tag --delete t"], undefined],
    ["a held lock only so often", (g) => g.deleteTag("t"), Array(7).fill(locked), "ProcessExit"],
  ])("%s", ([, use, steps, tag]) => Effect.map(scripted(use, steps), ({ result }) => expect(result?._tag).toBe(tag)))
})

describe("credentials", () => {
  const fetchWith = (resolve, steps) =>
    Effect.provide(
      scripted((g) => g.fetch("o", { branch: "b" }), steps),
      CredentialProvider.layer(resolve),
    )
  const secret = (text) => () => Effect.succeed({ secret: Redacted.make(text) })

  it.effect("go after the inherited settings, for the normalised origin", () =>
    Effect.map(fetchWith(secret("s"), [url, FETCH_B]), ({ calls }) =>
      expect(calls[1].env).toMatchObject({
        GIT_CONFIG_COUNT: "3",
        GIT_CONFIG_KEY_1: "credential.https://example.com.helper",
        GIT_CONFIG_VALUE_1: "",
      }),
    ),
  )

  it.effect("leave the ambient login alone when empty", () =>
    Effect.map(fetchWith(secret(""), [url, FETCH_B]), ({ calls }) => expect(calls[1].env.GIT_CONFIG_COUNT).toBe("1")),
  )

  it.effect.each([secret("a\nb"), () => new CredentialProvider.CredentialError({ message: "Locked." })])(
    "stop the command when unusable",
    (resolve) => Effect.map(fetchWith(resolve, [url]), ({ result }) => expect(result._tag).toBe("CredentialError")),
  )
})

it.effect("lets a write of a ref finish before an interruption ends it, lest git leave its lock", () =>
  Effect.gen(function* () {
    const started = yield* Effect.makeLatch()
    let isFinished = false
    const finish = Effect.sync(() => {
      isFinished = true
    })
    const git = { run: () => Effect.all([started.open, Effect.sleep("500 millis"), finish]) }
    const fiber = yield* Effect.fork(write(git, argv("branch", "--delete", "topic")))
    yield* Effect.all([started.await, Fiber.interruptFork(fiber), TestClock.adjust("500 millis"), Fiber.await(fiber)])
    expect(isFinished).toBe(true)
  }),
)
