import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { gits } from "../support/tools.js"
import { cases, onStage } from "./cases.js"
import { fired, harden } from "./support.js"

// A pager starts only on a terminal, which `script` supplies.
const onTerminal = (box, command) =>
  process.platform === "darwin"
    ? box.run("script", "-q", "/dev/null", "sh", "-c", command)
    : box.run("script", "-qec", command, "/dev/null")

describe.each(gits)("a repository's settings under $name", (git) => {
  const staged = onStage(git)
  for (const each of cases) {
    staged(`${each.name} starts a program under plain git, and not when hardened`, function* (make) {
      const args = each.trigger.split(" ")
      const plain = yield* make(each)
      yield* Effect.ignore(each.terminal ? onTerminal(plain, `git ${each.trigger}`) : plain.git(...args))
      expect(fired(plain)).toBe(git.minor >= (each.since ?? 0))

      const box = yield* make(each)
      yield* Effect.ignore((yield* harden(box)).git(...args))
      expect(fired(box)).toBe(false)
    })
  }
})
