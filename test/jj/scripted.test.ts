import { FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber, Stream, TestClock } from "effect"
import * as Jj from "../../src/jj/Jj.js"
import { quote } from "../../src/jj/quote.js"
import { ScriptedExecutor } from "../../src/testing/index.js"

const PINS = [
  "--color=never",
  "--no-pager",
  "--config=ui.log-word-wrap=false",
  "--config=ui.quiet=false",
  '--config=ui.editor="true"',
]
const STAY = "--config=experimental-advance-branches.enabled-branches=[]"
const step = (line, reply = {}) => ({ argv: ["jj", ...PINS, ...line.split(" ")], ...reply })
const version = (number) => ({ argv: ["jj", "--version"], stdout: `jj ${number}-abc\n` })
const remotes = step("--ignore-working-copy git remote list", { stdout: "o /o\n" })
// After a restore, the client looks for bookmarks that now disagree with git's.
const conflictedBookmarks = {
  argv: [
    ...step("--ignore-working-copy bookmark list --conflicted").argv,
    String.raw`--template='{"name":' ++ self.name().escape_json() ++ ',"remote":' ++ if(self.remote(), self.remote().escape_json(), "null") ++ ',"targets":' ++ "[" ++ self.added_targets().map(|each_| stringify(each_.commit_id()).escape_json()).join(",") ++ "]" ++ ',"conflict":' ++ self.conflict() ++ ',"tracked":' ++ self.tracked() ++ "}" ++ "\n"`,
  ],
}

const scripted = (use, steps) =>
  Effect.gen(function* () {
    const call = use(yield* Jj.make("/r"))
    const fiber = yield* Effect.fork(Effect.merge(Effect.isEffect(call) ? call : Stream.runDrain(call)))
    yield* Effect.fork(Effect.forever(TestClock.adjust("1 second")))
    return yield* Fiber.join(fiber)
  }).pipe(
    Effect.provide([
      ScriptedExecutor.layer(steps.map((it) => (typeof it === "string" ? step(it) : it))),
      FileSystem.layerNoop({}),
    ]),
  )

describe("argv", () => {
  it.effect.each([
    ["describe -r @ --message=-m", (jj) => jj.describe("-m")],
    [`${STAY} new`, (jj) => jj.new()],
    [`${STAY} new -o a -o b --message=m --no-edit`, (jj) => jj.new({ onto: ["a", "b"], message: "m", edit: false })],
    ["edit -r a", (jj) => jj.edit("a")],
    [`${STAY} commit --message=m root:"-[a]"`, (jj) => jj.commit({ message: "m", paths: ["-[a]"] })],
    [`${STAY} commit --message=m none()`, (jj) => jj.commit({ message: "m", paths: [] })],
    ["squash --use-destination-message", (jj) => jj.squash()],
    [
      "squash --message=m --keep-emptied --from a --into b",
      (jj) => jj.squash({ message: "m", keepEmptied: true, from: "a", into: "b" }),
    ],
    ['split -r @ --message=m root:"a"', (jj) => jj.split({ message: "m", paths: ["a"] })],
    ["absorb --into a", (jj) => jj.absorb({ into: "a" })],
    ["duplicate -r a --insert-after b --insert-before c", (jj) => jj.duplicate("a", { after: "b", before: "c" })],
    ["abandon -r a -r b --retain-bookmarks", (jj) => jj.abandon(["a", "b"], { retainBookmarks: true })],
    ["revert -r a -o b", (jj) => jj.revert("a", { onto: "b" })],
    ["rebase --source a -o b --skip-emptied", (jj) => jj.rebase({ source: "a", onto: "b", skipEmptied: true })],
    ['bookmark create "a(b)" -r @', (jj) => jj.bookmarks.create("a(b)", "@")],
    ['bookmark set "a" -r @ --allow-backwards', (jj) => jj.bookmarks.set("a", "@", { allowBackwards: true })],
    ['bookmark move exact:"a" --to @', (jj) => jj.bookmarks.move("a", "@")],
    ['bookmark rename "a" "b"', (jj) => jj.bookmarks.rename("a", "b")],
    ['bookmark delete exact:"a*"', (jj) => jj.bookmarks.delete("a*")],
    ['bookmark forget exact:"a"', (jj) => jj.bookmarks.forget("a")],
    ['bookmark track exact:"a" --remote=exact:"o"', (jj) => jj.bookmarks.track("a", "o")],
    ['tag set "v" -r @', (jj) => jj.tags.set("v", "@")],
    ['tag delete exact:"v*"', (jj) => jj.tags.delete("v*")],
    ["diff --git --context=0 --from a", (jj) => jj.files.diff({ from: "a", context: 0 })],
    ['--ignore-working-copy file show --template="" -r @ root-file:"a"', (jj) => jj.readOnly.files.show("a")],
    ["edit -r b", (jj) => jj.readOnly.edit("b")],
    ["workspace add --name=n -r a /w", (jj) => jj.workspaces.add("/w", { name: "n", revision: "a" })],
    ["workspace update-stale", (jj) => jj.workspaces.updateStale],
    ["sparse set --clear --add=-a", (jj) => jj.sparse.set(["-a"])],
    ["config set --user -- a -1", (jj) => jj.config.set("a", -1, { scope: "user" })],
    [
      "operation restore --what=repo abc",
      (jj) => jj.operations.restore("abc", { keepRemotes: true }),
      version("0.40.0"),
      conflictedBookmarks,
    ],
    ["operation revert abc", (jj) => jj.operations.revert("abc"), version("0.40.0"), conflictedBookmarks],
    [
      'git fetch --remote=exact:"o" --branch=exact:"a"',
      (jj) => jj.git.fetch({ remote: "o", bookmarks: ["a"] }),
      remotes,
    ],
    ["git init /d", () => Effect.asVoid(Jj.init("/d"))],
    [
      'git clone --colocate --branch=exact:"a" --depth=1 /u /d',
      () => Effect.asVoid(Jj.clone("/u", "/d", { colocate: true, branch: "a", depth: 1 })),
      version("0.40.0"),
    ],
  ])("%s", ([line, use, ...before]) =>
    Effect.map(scripted(use, [...before, line]), (result) => expect(result).toBeUndefined()),
  )
})

describe("guards refuse before any process", () => {
  const slots = {
    revision: (jj, value) => jj.edit(value),
    revset: (jj, value) => jj.log({ revset: value }),
    destination: (jj, value) => jj.rebase({ onto: ["a", value] }),
    "new bookmark": (jj, value) => jj.bookmarks.create(value, "@"),
    bookmark: (jj, value) => jj.bookmarks.delete(value),
    tag: (jj, value) => jj.tags.set(value, "@"),
    remote: (jj, value) => jj.git.fetch({ remote: value }),
    "pushed bookmark": (jj, value) => jj.git.push({ remote: "o", bookmark: value }),
    URL: (_, value) => Jj.clone(value, "/d"),
    directory: (_, value) => Jj.init(value),
    workspace: (jj, value) => jj.workspaces.forget(value),
    setting: (jj, value) => jj.config.get(value),
    operation: (jj, value) => jj.operations.restore(value),
  }
  it.effect.each([
    ...Object.entries(slots).map(([slot, use]) => [slot, use, ["", " ", "--config=a=b", "a\0"]]),
    ["path", (jj, path) => jj.commit({ message: "m", paths: [path] }), ["", "a\0"]],
    ["list of revisions", (jj, revisions) => jj.abandon(revisions), [[]]],
    ["limit", (jj, limit) => jj.commits({ revset: "@", limit }), [-1, 0.5]],
    ["name that git cannot store", (jj, name) => jj.bookmarks.set(name, "@"), ["a b", "a*", "HEAD"]],
  ])("%s", ([, use, values]) =>
    Effect.forEach(values, (value) =>
      Effect.map(
        scripted((jj) => use(jj, value), []),
        (error) => expect(error._tag).toBe("ArgumentRefused"),
      ),
    ),
  )
})

describe("failures", () => {
  const repeated = step("edit -r a", { exitCode: 255, stderr: "Newly-created commit abc already exists" })
  it.effect.each([
    ["an old jj is named", [step("edit -r a", { exitCode: 2 }), version("0.39.0")], "UnsupportedVersion"],
    ["another failure stays", [step("edit -r a", { exitCode: 1 }), version("0.40.0")], "ProcessExit"],
    ["a missing jj is not asked again", [step("edit -r a", { missing: true })], "ProgramMissing"],
    ["a repeated commit is made a second later", [repeated, "edit -r a"], undefined],
  ])("%s", ([, steps, tag]) =>
    Effect.map(
      scripted((jj) => jj.edit("a"), steps),
      (result) => expect(result?._tag).toBe(tag),
    ),
  )

  it.effect("a stream whose snapshot repeats a commit starts again a second later, once", () =>
    Effect.gen(function* () {
      const read = (jj) => Stream.mkString(Stream.decodeText(jj.files.show("f")))
      const show = step('file show --template="" -r @ root-file:"f"')
      const failing = { ...repeated, ...show }
      expect(yield* scripted(read, [failing, { ...show, stdout: "text" }])).toBe("text")
      expect((yield* scripted(read, [failing, failing, version("0.40.0")]))._tag).toBe("ProcessExit")
    }),
  )

  it.effect("a template's error on stdout is no answer", () =>
    Effect.map(
      scripted((jj) => jj.count("@"), [step("log --count -r @", { stdout: "<Error: x>" })]),
      (error) => expect(error._tag).toBe("UnparsableOutput"),
    ),
  )
})

it("quotes with the escapes that jj has", () => {
  expect(quote('a"\\\n\x01\x7fé😀')).toBe('"a\\"\\\\\\x0a\\x01\\x7fé😀"')
})

it.effect.each([
  ["0.45.0", "o"],
  ["0.46.0", 'exact:"o"'],
])("a push on jj %s names its remote as %s", ([number, remote]) =>
  scripted(
    (jj) => jj.git.push({ remote: "o", bookmark: "a" }),
    [remotes, version(number), `git push --remote=${remote} --bookmark=exact:"a"`],
  ),
)
