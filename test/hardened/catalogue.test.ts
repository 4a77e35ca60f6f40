import { copyFileSync, existsSync, renameSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { catalogue } from "../../src/operations/catalogue.js"
import { execute } from "../../src/operations/execute.js"
import { makeSession } from "../../src/operations/session.js"
import { long, matrix, sampled } from "../support/matrix.js"
import { gits, hasTools } from "../support/tools.js"
import { cases, jjCases, jjLayouts, onStage } from "./cases.js"
import { fired, sh } from "./support.js"
import { tour } from "./tour.js"

const network = [["fetch"], ["create_branch", { name: "new", rev: "main" }], ["push", { branch: "new" }]]
const glance = [["info"], ["snapshot"], ["log"], ["commit", { paths: ["c.txt"], message: "Edit" }]]

/** Where the profile refused the merge, plain git makes the conflict, under the config from before the case. */
const forceConflict = (box, source) =>
  Effect.gen(function* () {
    const config = box.at(".git/config").dir
    if (existsSync(box.at(".jj").dir) || !existsSync(config)) return
    renameSync(config, `${config}.case`)
    copyFileSync(box.at("../clean-config").dir, config)
    const git = "git -c core.hooksPath=/dev/null"
    yield* Effect.ignore(sh(box, `${git} reset -q --hard; ${git} merge ${source}`))
    renameSync(`${config}.case`, config)
    fired(box)
  })

/** Gives the operations that started the program, and the errors of those that failed. */
const walk = (box, steps, settings) =>
  Effect.gen(function* () {
    const session = yield* makeSession({ repo: box.dir, allowWrite: true, hooks: "skip", ...settings })
    const started = []
    const errors = new Map()
    const call = (short, args = {}) =>
      Effect.gen(function* () {
        const operation = catalogue.find(({ name }) => name === `repo_${short}`)
        const outcome = yield* Effect.either(execute(session, operation, args))
        if (outcome._tag === "Left") errors.set(short, outcome.left)
        if (fired(box)) started.push(short)
        return outcome._tag === "Right"
      })
    if (existsSync(box.at(".git/rebase-merge").dir)) yield* call("continue_in_progress")
    for (const step of steps) {
      if (typeof step === "string") yield* Effect.ignore(sh(box, step))
      else if (Array.isArray(step)) yield* call(...step)
      else if (!(yield* call("merge", { source: step.stopsOn }))) yield* forceConflict(box, step.stopsOn)
    }
    return { started, errors }
  }).pipe(Effect.provide(box.layer))

// The current git has every setting that the older one has.
const git = gits.at(-1)

const suite = ({ layout, overridden, hostile }) =>
  describe(long((layout ?? git).name, layout === jjLayouts[1]), () => {
    const staged = onStage(git, layout)

    staged(`each operation succeeds, and none starts the program of: ${overridden.name}`, function* (make) {
      const { started, errors } = yield* walk(yield* make(overridden), tour)
      expect(started).toEqual([])
      expect(Object.fromEntries(errors)).toEqual({})
    })

    staged("the tour notices a program, as it does the hooks of a trusted repository", function* (make) {
      const { started } = yield* walk(yield* make(cases[0]), network, { trustRepo: true })
      expect(started).toContain("fetch")
    })

    for (const each of hostile) {
      // git.test.ts has each case on the commands that reach its program.
      const mark = layout === undefined ? sampled : matrix
      staged(mark(`no operation starts the program of: ${each.name}`), function* (make) {
        const { started, errors } = yield* walk(yield* make(each), each.steps ?? tour)
        expect(started).toEqual([])
        if (each.failing) expect([...errors.keys()].filter((short) => !each.failing.includes(short))).toEqual([])
      })
    }
  })

it("the tour takes in every repository operation", () => {
  expect(new Set(tour.filter(Array.isArray).map(([short]) => `repo_${short}`))).toEqual(
    new Set(catalogue.map(({ name }) => name).filter((name) => name.startsWith("repo_"))),
  )
})

// A tour takes seconds, so cases share one where none can keep another's program from being reached.
const together = (all, names) => ({
  name: names.join(", "),
  setup: names.map((name) => all.find((each) => each.name === name).setup).join("; "),
  tail: "exit 1",
})

const pushing = ["push", "force_push", "tag_push"]
const remote = ["fetch", ...pushing]
// What a refused merge fails, with the steps that build on it.
const merging = ["try_merge", "rebase", "restack", "merge", "revert", "cherry_pick", "unstash", "continue_in_progress"]

/**
 * Each row has the operations that may fail, and then its cases. A setting that only a remote reaches goes beside one
 * that no remote does.
 */
const sharing = [
  [[], "hooks directory", "core.fsmonitor"],
  [[], "core.hooksPath", "core.alternateRefsCommand"],
  [[], "gc.recentObjectsHook", "hook.<n>.command"],
  [remote, "credential.helper", "diff.<n>.textconv"],
  [remote, "credential.<url>.helper", "textconv in a verbose status"],
  [remote, "core.askPass", "diff.external"],
  [remote, "core.sshCommand", "diff.<n>.command"],
  [remote, "core.gitProxy", "core.editor", "core.pager"],
  [remote, "remote.<n>.uploadpack", "sequence.editor", "alias"],
  [remote, "remote.<n>.receivepack", "rebase.instructionFormat"],
  [[...remote, ...merging], "ext:: through insteadOf", "merge.<n>.driver"],
  [[...remote, ...merging], "remote.<n>.vcs", "merge driver in a remerge"],
  [[...pushing, ...merging], "hook of a local remote", "merge driver in a checkout"],
  [[...pushing, ...merging], "hooksPath of a local remote named by file://", "pull.twohead"],
  [[...pushing, ...merging], "hook of a local remote named by pushInsteadOf", "branch.<n>.mergeOptions"],
]
const [overridden, ...shared] = sharing.map(([failing, ...names]) => ({
  ...together(cases, names),
  failing,
}))

suite({
  overridden,
  hostile: [...shared, ...cases.filter(({ name }) => !sharing.flat().includes(name))],
})

describe.skipIf(!hasTools)("jj", () => {
  const settings = [
    "watchman",
    "git.executable-path",
    "ui.diff-formatter",
    "ui.editor",
    "merge-tools",
    "fix.tools",
    "alias",
  ]
  const inStore = [
    "core.fsmonitor",
    "filter.<n>.clean",
    "diff.<n>.textconv",
    "diff.external",
    "merge.<n>.driver",
    "format.pretty verifying",
  ]
  const onRemote = [
    ["hooks directory", "hook.<n>.command", "core.alternateRefsCommand"],
    ["credential.helper", "credential.<url>.helper", "core.askPass"],
  ]
  const hostile = [
    together(cases, inStore),
    ...jjCases
      .filter(({ name }) => /shipped|signer/.test(name))
      .map((each) => ({ ...each, steps: /^ssh/.test(each.name) ? tour : glance })),
    ...[
      ...onRemote.map((names) => together(cases, names)),
      ...cases.filter(({ name, jj }) => jj && !onRemote.flat().includes(name)),
    ].map((each) => ({ ...each, steps: network })),
  ]
  for (const layout of jjLayouts) suite({ layout, overridden: together(jjCases, settings), hostile })
})
