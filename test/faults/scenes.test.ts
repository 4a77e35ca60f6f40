import { describe, expect, it } from "@effect/vitest"
import { Effect, Fiber } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { overMcp } from "../support/commands.js"
import { layouts, live } from "../support/layouts.js"
import { long, matrix } from "../support/matrix.js"
import { open } from "../support/repos.js"
import { observe, scenes, stage } from "./scenes.js"
import { full, litter } from "./support.js"

// Each of these changes one ref, or is a checkout.
const SIMPLE = ["repo_new_child", "repo_rename_branch", "repo_tag_create", "repo_tag_delete"]

it("every repository write has a scene, and so is interrupted, killed and run under load", () => {
  const writes = catalogue.filter(({ name, access }) => name.startsWith("repo_") && access !== "read")
  expect(new Set([...SIMPLE, ...scenes.flatMap(({ tool }) => tool?.[0] ?? [])])).toEqual(
    new Set(writes.map(({ name }) => name)),
  )
})

const SAMPLE = ["drop", "stash", "restack"]

describe.each(layouts.slice(0, 2))("on $name, a server that is busy with reads", (layout) => {
  for (const scene of scenes.filter(({ name, tool }) => tool && (full || SAMPLE.includes(name)))) {
    live(
      long(matrix(`does ${scene.name} as an idle one does, and answers each read`), !full && scene.name !== "stash"),
      function* () {
        const { box, intact, reset } = yield* stage(layout, scene)
        const outcome = (readers) =>
          Effect.gen(function* () {
            yield* reset
            const { answer, call } = yield* overMcp(box, "--allow-write", "--timeout", "0")
            const writing = yield* Effect.fork(call(...scene.tool))
            const read = Effect.gen(function* () {
              expect(yield* answer("repo_status")).toMatchObject({ isError: false })
              const shown = yield* answer("repo_show_file", { path: "kept", rev: "origin/clash" })
              expect(shown).toEqual({ text: "kept\n", isError: false })
              expect(yield* answer("repo_op_log", { limit: 2 })).toMatchObject({ isError: false })
            }).pipe(Effect.repeat({ until: () => writing.unsafePoll() !== null }))
            yield* Effect.all([Fiber.join(writing), ...Array(readers).fill(read)], { concurrency: "unbounded" })
            yield* intact
            return yield* observe(yield* open(box), box)
          }).pipe(Effect.scoped)
        expect(yield* outcome(4)).toEqual(yield* outcome(0))
        expect(litter(box)).toEqual([])
      },
      600_000,
    )
  }
})
