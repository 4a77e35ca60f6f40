// Only jj 0.40 runs here. What later releases changed is played from their changelog.
import { FileSystem } from "@effect/platform"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import * as Jj from "../../src/jj/Jj.js"
import * as Runner from "../../src/process/Runner.js"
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
