// Plain git says which hooks each operation meets. The profile has to agree, whatever the user chose.

import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { everyHook, vetoes } from "../../src/hardened/commands.js"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import { long } from "../support/matrix.js"
import { gits, hasTools } from "../support/tools.js"
import { jjLayouts, onStage } from "./cases.js"
import { sh } from "./support.js"
import { tour } from "./tour.js"

const hooksOf = (box) => box.at("../hooks").dir
const logOf = (box) => box.at("../hooks.log").dir

/** Leaves exactly these hooks, each of which logs its name. */
const install = (box, events) =>
  Effect.gen(function* () {
    for (const path of [hooksOf(box), logOf(box)]) rmSync(path, { recursive: true, force: true })
    for (const event of events) {
      yield* box.write(`../hooks/${event}`, `#!/bin/sh\necho ${event} >> '${logOf(box)}'\n`)
      chmodSync(`${hooksOf(box)}/${event}`, 0o755)
    }
  })

const firedIn = (box) =>
  existsSync(logOf(box)) ? [...new Set(readFileSync(logOf(box), "utf8").trim().split("\n"))].sort() : []

/** Takes the tour, and hands `visit` each call with its place in the tour. */
const walk = (box, settings, visit) =>
  Effect.gen(function* () {
    // Not in the user's config, which the remote would read too.
    yield* sh(box, `git --git-dir="$(jj git root 2>/dev/null || echo .git)" config core.hooksPath '${hooksOf(box)}'`)
    const session = yield* makeSession({ repo: box.dir, allowWrite: true, ...settings })
    for (const [at, step] of tour.entries()) {
      yield* install(box, [])
      if (typeof step === "string") yield* Effect.ignore(sh(box, step))
      else {
        const [name, args = {}] = Array.isArray(step) ? step : ["merge", { source: step.stopsOn }]
        const operation = catalogue.find((each) => each.name === `repo_${name}`)
        yield* visit(`${at} ${name}`, execute(session, operation, args))
      }
    }
  }).pipe(Effect.provide(box.layer))

// What refreshes the index, and so meets this hook, depends on the clock.
const events = everyHook.filter((event) => event !== "post-index-change")

const hooksMet = (box, settings) =>
  Effect.gen(function* () {
    const met = {}
    yield* walk(box, settings, (step, call) =>
      Effect.map(Effect.zipRight(install(box, events), call), () => {
        met[step] = firedIn(box)
      }),
    )
    return met
  })

const STATE = `git() { command git -c core.hooksPath=/dev/null --no-optional-locks "$@"; }
  if [ -d .jj ]; then jj log -r 'all()' -T 'commit_id ++ bookmarks ++ tags'; else git for-each-ref; git status --porcelain=v2 -b; git stash list; fi
  find . -name .git -prune -o -name .jj -prune -o -type f -exec cksum {} + | sort; git ls-remote ../origin.git`

const suite = (git, layout) =>
  describe(long((layout ?? git).name, layout !== undefined || git !== gits.at(-1)), () => {
    onStage(git, layout)(
      "run meets the hooks that plain git does, and without a choice none that can veto is skipped",
      function* (make) {
        const fresh = make({})
        const plain = yield* hooksMet(yield* fresh, { trustRepo: true })
        expect(Object.values(plain).flat()).toEqual(
          expect.arrayContaining(["pre-commit", "commit-msg", "pre-push", "pre-rebase"]),
        )
        expect(yield* hooksMet(yield* fresh, { hooks: "run" })).toEqual(plain)

        const box = yield* fresh
        yield* walk(box, {}, (step, call) =>
          Effect.gen(function* () {
            const guards = plain[step].filter((event) => vetoes.includes(event))
            const before = guards.length > 0 && (yield* sh(box, STATE))
            for (const event of guards) {
              yield* install(box, [event])
              const outcome = yield* Effect.either(call)
              expect(outcome.left?.message, `${step}, ${event}`).toContain("`vcs trust --hooks run`")
              expect([firedIn(box), yield* sh(box, STATE)], `${step}, ${event}`).toEqual([[], before])
            }
            // Those that cannot veto need no choice.
            yield* install(
              box,
              events.filter((event) => !vetoes.includes(event)),
            )
            yield* call
            expect(firedIn(box)).toEqual([])
          }),
        )
      },
    )
  })

for (const git of gits) suite(git)
if (hasTools) for (const layout of jjLayouts) suite(gits.at(-1), layout)
