// One scenario, run on git and on both jj layouts, with the answers compared.
import { dirname } from "node:path"
import { expect } from "@effect/vitest"
import { Effect, identity, Layer, Stream } from "effect"
import * as Feedback from "../../src/process/Feedback.js"
import { Runner } from "../../src/process/Runner.js"
import { clone } from "../../src/repo/clone/clone.js"
import { Sandbox } from "../../src/testing/index.js"
import { sampled } from "../support/matrix.js"
import { open, real } from "../support/repos.js"
import { base, sh } from "../support/situations.js"
import { template } from "../support/template.js"

export const layouts = {
  git: {},
  "colocated jj": { backend: "jj", colocate: true },
  "plain jj": { backend: "jj", colocate: false },
}

const published = template((script) =>
  Effect.gen(function* () {
    const peer = yield* base()
    const origin = yield* Sandbox.remote(peer)
    yield* sh(peer, `${script}\ngit push -q origin --all; git push -q origin --tags`)
    return { peer, origin }
  }),
)

const clones = template((layout, script) =>
  Effect.gen(function* () {
    const { peer, origin } = yield* published(script)
    const box = peer.at("../clone")
    yield* Effect.provide(clone(origin.dir, box.dir, layouts[layout]), box.layer)
    return { box, peer, origin }
  }),
)

/**
 * `box` holds a clone of `origin`, and `peer` is a git repository that pushes there. `script` runs in it first.
 * `adapt` changes `box` before the repository is opened.
 */
export const cloned = (layout, script = ":", adapt = identity) =>
  Effect.gen(function* () {
    const world = yield* clones(layout, script)
    const box = adapt(world.box)
    return { ...world, box, repo: yield* open(box), jj: layout !== "git" }
  })

/** A read's or write's answer, or the kind of its failure. */
export const outcome = (call) =>
  Effect.match(Effect.isEffect(call) ? call : Effect.map(Stream.runCollect(call), (chunk) => [...chunk]), {
    onSuccess: (value) => (value instanceof Uint8Array ? Buffer.from(value).toString("latin1") : value),
    onFailure: (error) => ({ failed: error.reason ?? (error._tag === "ProcessExit" ? error.message : error._tag) }),
  })

/** Takes out the fields that always differ; differences.test.ts asserts what they hold. */
export const portable = (answer, dropped = []) =>
  JSON.parse(
    JSON.stringify(answer ?? null, function (key, value) {
      if (this.backend === "jj" && ["description", "conflictedDescendant"].includes(key)) return undefined
      if (["backend", "changeId", "staged", "unstaged", "label", "stop", ...dropped].includes(key)) return undefined
      return key === "kind" && value === "untracked" ? "added" : value
    }),
  )

/** Commits made on different backends have different ids, so each is named by the order in which it first shows. */
const anonymous = (answers, dir) => {
  const ids = []
  const name = (id) => `commit ${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`
  return JSON.parse(
    JSON.stringify(portable(answers, ["date", "committed"]))
      .replaceAll(dir, "")
      .replace(/\b[0-9a-f]{40}\b/g, name),
  )
}

/**
 * The sandbox, with a second of its own for each command. Within one second git gives a commit that is made again
 * its old id, and jj never does, so the machine's speed would decide which ids are equal.
 */
const withClock = (box) => {
  let second = Math.floor(Date.now() / 1000)
  const later = (command) => ({ ...command, env: { GIT_COMMITTER_DATE: `@${++second} +0000`, ...command.env } })
  const ticking = (runner) => ({ ...runner, run: (command) => runner.run(later(command)) })
  return { ...box, layer: Layer.project(box.layer, Runner, Runner, ticking) }
}

/**
 * `see` runs a call and gives its outcome. Everything seen on each jj layout must be the same as on git.
 * A scenario that `isRow` of a table asserts its own results. It always runs on git, and is sampled on jj.
 */
export const parity = (name, script, scenario, { isRow = false } = {}) => {
  const answersOn = (layout) =>
    Effect.gen(function* () {
      const world = yield* cloned(layout, script, layout === "git" ? withClock : identity)
      const seen = []
      const see = (call) => Effect.tap(outcome(call), (answer) => void seen.push(answer))
      yield* Effect.gen(() => scenario({ ...world, see })).pipe(Feedback.collectNotices)
      return anonymous(seen, dirname(world.box.dir))
    })
  const onGit = Effect.runSync(Effect.cached(answersOn("git")))
  if (isRow) {
    real(`${name}, on git`, function* () {
      expect(yield* onGit).not.toEqual([])
    })
  }
  for (const layout of ["colocated jj", "plain jj"]) {
    real(sampled(`${name}, on ${layout}`, isRow || layout === "plain jj"), function* () {
      const git = yield* onGit
      expect(git).not.toEqual([])
      expect(yield* answersOn(layout)).toEqual(git)
    })
  }
}

export const parityRow = (name, script, scenario) => parity(name, script, scenario, { isRow: true })

/** Writes files and commits them. */
export const commit = ({ box, repo }, message, files) =>
  Effect.zipRight(
    Effect.forEach(Object.entries(files), ([path, content]) =>
      content === null ? box.run("rm", path) : box.write(path, content),
    ),
    repo.commit({ paths: Object.keys(files), message }),
  )

/** The lines 1 to 9, with some replaced. */
export const lines = (changes = {}) => Array.from({ length: 9 }, (_, i) => `${changes[i + 1] ?? i + 1}\n`).join("")

export const subjects = (repo, options?) =>
  Effect.map(Stream.runCollect(repo.log(options)), (log) => [...log].map(({ subject }) => subject))

/** Sets git's settings for the user, where jj's store reads them too. */
export const configure = ({ box }, settings) =>
  Effect.forEach(Object.entries(settings), ([key, value]) => box.git("config", "--global", key, value))
