import { NodeContext } from "@effect/platform-node"
import { it } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { template } from "./template.js"
import { hasTools } from "./tools.js"

/** A test on the real clock, with real processes and a scope. */
export const live = (name, body, timeout?) =>
  it.scopedLive(name, () => Effect.gen(body).pipe(Effect.provide(NodeContext.layer)), timeout)

/** The kinds of repository, for `describe.each`. */
export const layouts = [
  { name: "git", backend: "git", make: template(Sandbox.git)() },
  ...(hasTools
    ? [
        { name: "colocated jj", backend: "jj", make: template(Sandbox.jj)() },
        { name: "jj alone", backend: "jj", make: template(Sandbox.jj)({ colocate: false }) },
      ]
    : []),
]

/** Writes files and commits everything onto `main`, with the backend's own commands. */
export const commitFiles = (box, backend, files, message = "base") =>
  Effect.gen(function* () {
    for (const [path, content] of Object.entries(files)) yield* box.write(path, content)
    if (backend === "git") {
      yield* box.git("add", "-A")
      yield* box.git("commit", "-qm", message)
    } else {
      yield* box.jj("commit", "-m", message)
      yield* box.jj("bookmark", "set", "main", "-r", "@-")
    }
  })

/** A git repository with one commit. */
export const gitWith = (files) => Effect.tap(layouts[0].make, (box) => commitFiles(box, "git", files))

/** Waits for a condition that some other process brings about. */
export const eventually = (condition) =>
  Effect.suspend(() => (condition() ? Effect.void : Effect.fail("The condition never held."))).pipe(
    Effect.tapError(() => Effect.sleep("25 millis")),
    Effect.retry({ times: 1200 }),
  )
