// Every write, on an awkward working copy, once as it is and once with a fault. Each time it has changed nothing, or
// all that was there before is in place or comes back with one undo.
import { createHash } from "node:crypto"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Effect, Exit, Fiber, Stream } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import { ProcessExit } from "../../src/process/ProcessError.js"
import * as Runner from "../../src/process/Runner.js"
import { layouts, live } from "../support/layouts.js"
import { beyondUndo, changes, holdings, losses } from "../support/lossless.js"
import { matrix } from "../support/matrix.js"
import { sh } from "../support/situations.js"
import { template } from "../support/template.js"
import { hook } from "../support/writes.js"
import { around, HELPERS, HISTORY, inIndex, onDisk, recipes } from "./awkward.js"
import { full, random, seed } from "./support.js"

const { VCS_FAULTS_SEED, VCS_FAULTS_ROUND } = process.env
const many = full || VCS_FAULTS_SEED !== undefined
const rounds = VCS_FAULTS_ROUND ? [Number(VCS_FAULTS_ROUND)] : [...Array(full ? 40 : many ? 10 : 1).keys()]

// Writes take several times as long on jj, so by default only those run there that put other files on the disk.
const JJ_SAMPLE = ["checkout", "merge", "drop", "restore", "stash", "abort_in_progress", "remove_worktree", "undo"]

it("every repository write has a recipe", () => {
  const writes = catalogue.filter(({ name, access }) => name.startsWith("repo_") && access !== "read")
  expect(Object.keys(recipes).sort()).toEqual(writes.map(({ name }) => name.slice("repo_".length)).sort())
})

/** Gives the function that calls a write, with its commands going through `wrap`. */
const connect = (box, wrap = (_, command) => command) =>
  Effect.gen(function* () {
    const runner = yield* Effect.provide(Runner.Runner, box.layer)
    const wrapped = Effect.provideService(Runner.Runner, {
      ...runner,
      run: (invocation) => wrap(invocation, runner.run(invocation)),
      stream: (invocation) => Stream.unwrap(wrap(invocation, Effect.succeed(runner.stream(invocation)))),
    })
    const session = yield* wrapped(makeSession({ repo: box.dir, allowWrite: true, trustRepo: true }))
    yield* wrapped(session.repo)
    const named = (tool) => catalogue.find(({ name }) => name === `repo_${tool}`)
    return (tool, args = {}) => wrapped(execute(session, named(tool), args))
  })

const history = template((backend) => Effect.tap(layouts[0].make, (box) => sh(box, `BACKEND=${backend}; ${HISTORY}`)))

const prepared = template((backend, given = []) =>
  Effect.tap(history(backend), (box) =>
    Effect.scoped(
      Effect.flatMap(connect(box), (call) =>
        Effect.forEach(given, (step) => (typeof step === "string" ? sh(box, step) : call(...step))),
      ),
    ),
  ),
)

// A copied file has a new inode and change time, which some commands take for an edit.
const fresh = (backend, recipe) =>
  Effect.tap(
    prepared(backend, recipe.given),
    (box) => backend === "git" && sh(box, "git update-index -q --refresh || :"),
  )

// A hook or a filter that fails on its Nth run alone, and not once the write has ended.
const failsAt = (n) => `echo >>~/runs; [ -e ~/ended ] || [ $(wc -l <~/runs) -ne ${n} ]`
const HOOKS = ["pre-commit", "commit-msg", "pre-merge-commit", "pre-rebase", "pre-push", "post-checkout"]
const hooks = (names, n) => `mkdir -p .git/hooks; ${names.map((name) => hook(name, failsAt(n))).join("; ")}`
const SCRIPTED_FAULTS = {
  "a hook refuses": () => hooks(HOOKS, 1),
  "the reference-transaction hook refuses": (n) => hooks(["reference-transaction"], n),
  "a smudge filter fails": (n) => `mkdir -p .git/info; echo '* filter=flaky' >.git/info/attributes
    git config filter.flaky.required true; git config filter.flaky.clean cat
    git config filter.flaky.smudge '${failsAt(n)} && cat'`,
}
const RUNNER_FAULTS = ["fails before", "fails after", "is interrupted before", "is interrupted after"]

/** Runs a write on a new copy, with at most one fault. */
const attempt = ({ backend, tool, recipe, setUp }, fault = {}) =>
  Effect.gen(function* () {
    const box = yield* fresh(backend, recipe)
    const pristine = backend === "jj" && tool === "remove_worktree" ? yield* holdings(box) : {}
    yield* sh(box, `(${HELPERS}\ncd ${recipe.within ?? "."}\n${setUp})\n${fault.script ?? ""}`)
    const commands = []
    let fiber = null
    const call = yield* connect(box, ({ program, args }, command) =>
      Effect.suspend(() => {
        if (fiber === null || commands.push(`${program} ${args.join(" ")}`) - 1 !== fault.step) return command
        const strike = fault.kind.startsWith("fails")
          ? new ProcessExit({ command: program, exitCode: 128, stdout: "", stderr: "fatal: injected\n" })
          : Effect.zipRight(Fiber.interruptFork(fiber), Effect.yieldNow())
        return fault.kind.endsWith("before") ? Effect.zipRight(strike, command) : Effect.zipLeft(command, strike)
      }),
    )
    const remote = tool.endsWith("push") ? box.git("ls-remote", "origin") : Effect.void
    const [before, remoteBefore] = [yield* holdings(box), yield* remote]
    fiber = yield* Effect.fork(Effect.zipRight(Effect.yieldNow(), call(tool, recipe.args)))
    const exit = yield* Fiber.await(fiber)
    fiber = null
    yield* box.write(`${box.home}/ended`, "")
    const [after, sent] = [yield* holdings(box), (yield* remote) !== remoteBefore]
    return { box, call, commands, exit, pristine, before, after, sent }
  })

/** Holdings without what differs between two runs of one write: commit ids, settings and the labels of markers. */
const outline = (held) =>
  Object.fromEntries(
    Object.entries(held)
      .filter(([name]) => !name.startsWith("config filter."))
      .map(([name, value]) => [
        name.replace(/^stash \w+/, "stash"),
        /^(ref|head|state|stash) /.test(name)
          ? value.replace(/\b[0-9a-f]{7,40}\b/, "")
          : value.replace(/([<|>%+\\-]{7}).*?\\n/g, "$1"),
      ]),
  )

/** What is wrong with a run. `whole` is what the write leaves when it succeeds without a fault. */
const problemsOf = ({ backend, tool, recipe }, { box, call, exit, pristine, before, after, sent }, whole) =>
  Effect.gen(function* () {
    if (Exit.isFailure(exit)) {
      if (Cause.isDie(exit.cause)) return [`a defect: ${Cause.pretty(exit.cause)}`]
      const changed = changes(before, after)
      const left = whole && changes(outline(whole), outline(after))
      const committed = recipe.commits && left?.every((line) => !/^(ref|head) /.test(line))
      const pastReturn = sent || left?.length === 0 || committed
      if (changed.length > 0 && !pastReturn) return ["it failed, and yet changed:", ...changed]
    }
    if (backend === "jj" && tool.endsWith("_worktree")) {
      // jj cannot undo these, so without `force` only what is committed may go.
      const content = (value) => value?.replace(/^\d+ (directory)?/, "") || undefined
      const own = Object.entries(before).filter(([name, value]) => content(value) !== content(pristine[name]))
      return recipe.args.force ? [] : losses(Object.fromEntries(own), after)
    }
    // A write that did not finish may have to be named.
    const byId = Effect.flatMap(call("op_log", { limit: 1 }), ({ text }) =>
      call("undo", { operation: JSON.parse(text).items[0]?.id }),
    )
    const back = call(tool === "undo" ? "redo" : "undo")
    // So may a redo, since a bare undo takes back all of the first write, in whose way the awkward things can be.
    const undo = (Exit.isFailure(exit) || tool === "redo") && backend === "git" ? Effect.orElse(back, () => byId) : back
    const lost = yield* beyondUndo(box, before, after, undo)
    return lost.length === 0 ? [] : ["beyond one undo:", ...lost]
  })

const ending = (exit) =>
  Exit.isSuccess(exit) ? "succeeded" : Exit.isInterrupted(exit) ? "interrupted" : Cause.squash(exit.cause).message

/** Plays one round, and gives a report for each of its two runs that went wrong. */
const play = (title, backend, tool, recipe, round) =>
  Effect.gen(function* () {
    const next = random(createHash("sha1").update(`${seed} ${title} ${round}`).digest().readUInt32BE())
    const below = (n) => Math.floor(next() * n)
    const pick = (list) => list[below(list.length)]
    const scripts = { ...onDisk, ...(backend === "git" && recipe.within !== ".." && inIndex) }
    const things = Array.from({ length: 1 + below(3) }, () => [
      pick(Object.keys(scripts)),
      pick(around(pick(recipe.touches))),
    ])
    const scene = { backend, tool, recipe, setUp: things.map(([thing, path]) => scripts[thing](path)).join("\n") }
    const report = (run, fault, problems) =>
      problems.length === 0
        ? []
        : [
            `VCS_FAULTS_SEED=${seed} VCS_FAULTS_ROUND=${round} npx vitest run test/faults/lossless -t '${title} loses'`,
            `write: repo_${tool} ${JSON.stringify(recipe.args)}`,
            `set-up: ${things.map(([thing, path]) => `${thing} at ${path}`).join(", then ")}`,
            `fault: ${fault}`,
            `ending: ${ending(run.exit)}`,
            ...problems.slice(0, 12).map((line) => `  ${line.slice(0, 400)}`),
          ].join("\n")

    const plain = yield* attempt(scene)
    const first = report(plain, "none", yield* problemsOf(scene, plain))

    const kind = pick([...RUNNER_FAULTS, ...(backend === "git" ? Object.keys(SCRIPTED_FAULTS) : [])])
    // A write looks first and acts last, so later commands are likelier.
    const step = Math.floor(Math.sqrt(next()) * plain.commands.length)
    const nth = 1 + below(3)
    const fault = kind in SCRIPTED_FAULTS ? { script: SCRIPTED_FAULTS[kind](nth) } : { kind, step }
    const faulty = yield* attempt(scene, fault)
    const told = fault.script
      ? `${kind} (${nth})`
      : `it ${kind} command ${step}, ${faulty.commands[step]?.slice(0, 300)}`
    const whole = Exit.isSuccess(plain.exit) ? plain.after : undefined
    return [first, report(faulty, told, yield* problemsOf(scene, faulty, whole))].flat()
  }).pipe(Effect.scoped)

for (const { backend } of layouts.slice(0, 2)) {
  describe(matrix(`awkward working copies on ${backend}`, backend === "jj"), () => {
    for (const [tool, list] of Object.entries(recipes)) {
      for (const recipe of list.filter(({ only = backend }) => only === backend)) {
        if (backend === "jj" && !many && !(JJ_SAMPLE.includes(tool) && recipe === list[0])) continue
        const title = `${backend}: ${[tool, recipe.name].filter(Boolean).join(" ")}`
        live(
          `${title} loses nothing`,
          function* () {
            const reports = yield* Effect.forEach(rounds, (round) => play(title, backend, tool, recipe, round))
            if (reports.flat().length > 0) expect.fail(`\n${reports.flat().join("\n\n")}\n`)
          },
          1_200_000,
        )

        // A recipe that is always refused would lose nothing too. A submodule is in the way by itself.
        if (recipe.only === undefined) {
          live(matrix(`${title} succeeds with nothing in its way`), function* () {
            const call = yield* Effect.flatMap(fresh(backend, recipe), (box) => connect(box))
            expect(ending(yield* Effect.exit(call(tool, recipe.args)))).toBe("succeeded")
          })
        }
      }
    }
  })
}
