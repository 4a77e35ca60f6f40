// Only jj 0.40 runs here. What later releases changed is played from their changelog.
import { FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Layer, Stream } from "effect"
import * as Jj from "../../src/jj/Jj.js"
import * as Runner from "../../src/process/Runner.js"
import { parseSavedPosition } from "../../src/repo/jj/savedPosition.js"
import { cloned } from "../parity/support.js"
import { open, real, reason } from "../support/repos.js"
import { sh } from "../support/situations.js"
import { hasTools } from "../support/tools.js"

/** The templates that a release of jj is given to list bookmarks and operations. */
const templatesFor = (version) =>
  Effect.gen(function* () {
    const seen = []
    const answer = ({ args }) => {
      seen.push(args.at(-1))
      return { stdout: args[0] === "--version" ? `jj ${version}\n` : "", stderr: "" }
    }
    const runner = {
      programs: {},
      run: (call) => Effect.sync(() => answer(call)),
      stream: (call) => Stream.drain(Stream.sync(() => answer(call))),
    }
    const jj = yield* Effect.provideService(Jj.make("/r"), Runner.Runner, runner)
    yield* Effect.zipRight(jj.bookmarks.list, Stream.runDrain(jj.operations.log()))
    return seen.join("\n")
  }).pipe(Effect.provide(FileSystem.layerNoop({})))

describe("later releases", () => {
  it.effect.each([
    ["0.40.0", "self.tags()", "added_targets().map"],
    ["0.41.0", "self.attributes()", "added_targets().map"],
    ["0.47.1", "self.attributes()", "added_targets().filter(|each_| each_).map"],
  ])("%s is asked for %s and %s", ([version, ...words]) =>
    Effect.map(templatesFor(version), (templates) => {
      for (const word of words) expect(templates).toContain(word)
    }),
  )
})

/** The real jj, which claims to be another release. `play` stands in for what that one does differently. */
const asRelease = (box, version, play) =>
  Layer.project(box.layer, Runner.Runner, Runner.Runner, (runner) => ({
    ...runner,
    run: (call) => {
      if (call.program !== "jj") return runner.run(call)
      const said = (output) => (call.args.includes("--version") ? { ...output, stdout: `jj ${version}\n` } : output)
      const known = call.args.map((arg) => arg.replace("self.attributes()", "self.tags()"))
      return Effect.map(
        play(known, (args = known) => runner.run({ ...call, args })),
        said,
      )
    },
  }))

describe.skipIf(!hasTools)("tags in later releases", () => {
  for (const [version, flags] of [
    ["0.41.0", []],
    ["0.44.0", ["--tag=glob:*"]],
  ]) {
    real(`a clone of a branch leaves ${version} fetching them`, function* () {
      const { box, origin } = yield* cloned("git")
      const [copy, given] = [box.at("../copy"), []]
      const saving = (args, run) => {
        if (!args.includes("clone")) return run()
        given.push(...args.filter((arg) => arg.startsWith("--tag")))
        const save = copy.jj(
          "config",
          "set",
          "--repo",
          "remotes.origin.fetch-tags",
          `"${given.length > 0 ? "glob:*" : "~*"}"`,
        )
        return Effect.zipLeft(run(args.filter((arg) => !given.includes(arg))), save)
      }
      const jj = yield* Effect.provide(
        Jj.clone(origin.dir, copy.dir, { branch: "main" }),
        asRelease(box, version, saving),
      )
      expect([given, yield* jj.config.get("remotes.origin.fetch-tags")]).toEqual([flags, null])
    })
  }

  for (const layout of ["colocated jj", "plain jj"]) {
    real(`a fetch by 0.44 deletes and moves none, on ${layout}`, function* () {
      const script = "git tag -am note gone; git tag moved; git commit -qm two --allow-empty"
      const { box, peer } = yield* cloned(layout, script)
      const following = (args, run) => {
        if (!args.includes("fetch")) return run()
        const mark = args.filter((arg) => arg.includes("vcs-toolkit.transaction"))
        const changes = [
          ["delete", "gone"],
          ["set", "--allow-move", "moved", "-r", "main"],
        ]
        return Effect.zipLeft(
          run(),
          Effect.forEach(changes, (change) => box.jj(...mark, "tag", ...change)),
        )
      }
      const repo = yield* open({ ...box, layer: asRelease(box, "0.44.0", following) })
      const before = yield* repo.listTags()
      expect(before).toMatchObject([{ name: "gone", message: expect.stringContaining("note") }, { name: "moved" }])
      yield* sh(peer, "git commit -qm three --allow-empty; git push -q origin main")
      expect((yield* repo.fetch()).updated.map(({ name }) => name)).toEqual(["origin/main"])
      expect(yield* repo.listTags()).toEqual(before)
    })
  }
})

describe("SHA-256 ids, which 0.44 can have", () => {
  const id = "a".repeat(64)
  it("are read in the saved position", () =>
    expect(parseSavedPosition(`{"branch":"b","head":"${id}"}`)).toEqual({ branch: "b", head: id }))

  it.effect("are read in a blame", () =>
    Effect.gen(function* () {
      const runner = { programs: {}, run: () => Effect.succeed({ stdout: `${id} a line\n`, stderr: "" }) }
      const jj = yield* Effect.provideService(Jj.make("/r"), Runner.Runner, runner)
      expect(yield* jj.files.annotate("f")).toEqual([{ id, text: "a line" }])
    }).pipe(Effect.provide(FileSystem.layerNoop({}))),
  )
})

describe.skipIf(!hasTools)("a workspace that is also a git worktree, as 0.46 makes them", () => {
  real("counts as colocated, so that git's own merge there is left alone", function* () {
    const { box } = yield* cloned("colocated jj")
    yield* sh(box, "jj workspace add ../w; git worktree add -q --detach ../g; mv ../g/.git ../w/.git")
    const repo = yield* open(box.at("../w"))
    expect(yield* repo.jj.layout).toMatchObject({ colocated: true, headDir: `${box.dir}/.git/worktrees/g` })
    yield* sh(box, "git rev-parse HEAD >.git/worktrees/g/MERGE_HEAD")
    expect(yield* reason(repo.snapshot)).toBe("InProgress")
  })
})
