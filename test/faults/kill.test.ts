import { chmodSync, existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import { isDeepStrictEqual } from "node:util"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { overMcp } from "../support/commands.js"
import { eventually, layouts, live } from "../support/layouts.js"
import { long, matrix } from "../support/matrix.js"
import { all, open, reason } from "../support/repos.js"
import { goesBack, observe, scenes, stage } from "./scenes.js"
import { full, hasProc, LOOKING, litter, processesIn } from "./support.js"

/**
 * Calls a tool on a server whose git or jj is a script that lists its commands that write. It holds up the one numbered
 * `step` while the server is killed, and then runs it, if it is to be an `orphan`. Reads are left out, since their
 * number varies between runs.
 */
const serveOnce = (box, backend, [tool, args], { step, orphan } = {}) =>
  Effect.gen(function* () {
    const at = (name) => join(box.dir, "../bin", name)
    const real = yield* box.run("sh", "-c", `command -v ${backend}`)
    const script = `#!/bin/sh
      line=$(printf %s "$*" | tr '\\n' ' ')
      printf %s "$line" | grep -qP '${LOOKING.source}' && exec ${real} "$@"
      printf '%s\\n' "$line" >>${at("commands")}
      if [ "$(wc -l <${at("commands")})" -gt ${step ?? 1000} ] && mkdir ${at("held")} 2>/dev/null; then
        while [ ! -e ${at("killed")} ]; do sleep 0.02; done
        ${orphan ? "" : "exit"}
      fi
      exec ${real} "$@"`
    yield* box.write(at(backend), script)
    chmodSync(at(backend), 0o755)
    const env = { ...box.env, PATH: [at("."), box.env.PATH].join(delimiter) }
    const server = yield* overMcp({ ...box, env }, "--allow-write", "--trust-repo")
    if (step === undefined) yield* server.call(tool, args)
    else {
      const call = yield* Effect.fork(server.answer(tool, args))
      yield* eventually(() => existsSync(at("held")) || call.unsafePoll() !== null)
      process.kill(server.pid, "SIGKILL")
      yield* call.await
      yield* box.write(at("killed"), "")
    }
    return (yield* box.read(at("commands"))).trimEnd().split("\n")
  }).pipe(
    Effect.scoped,
    Effect.tap(() => eventually(() => processesIn(box).length === 0)),
  )

const latestOperation = (repo) =>
  Effect.map(
    all(repo.opLog),
    (log) => log.find(({ snapshot, outside }) => !snapshot && !(outside && repo.backend === "git"))?.id,
  )

/** How a write that is half done on jj gets finished, as docs/undo.md says. `begun` is whether jj recorded any. */
const finishOnJj = ({ name, write }, repo, box, begun) =>
  Effect.gen(function* () {
    const listed = (yield* repo.worktrees).length > 1
    if (name === "remove a worktree" && !listed) return yield* box.run("rm", "-r", "../other")
    if (name === "create a worktree" && listed) {
      expect(yield* reason(repo.undo())).toBe("Unsupported")
      yield* repo.removeWorktree("../other")
    } else if (begun && !goesBack({ name })) yield* repo.undo()
    yield* write(repo)
  })

/** On git the next write, even one that fails, finishes the killed one's entry, and an undo by its id takes it back. */
const undoOnGit = (repo, start) =>
  Effect.gen(function* () {
    expect(yield* reason(repo.deleteTag("none"))).toBe("NotFound")
    const latest = (yield* all(repo.opLog)).find(({ outside }) => !outside)
    if (latest?.id === start) return
    expect(latest.description).toMatch(/ \(killed\)$/)
    expect((yield* Effect.flip(repo.undo())).message).toContain(latest.id)
    yield* repo.undo(latest.id)
  })

const SAMPLE = ["commit", "merge into conflicts", "create a branch and check it out", "undo", "restore"]

describe.skipIf(!hasProc).each(layouts.slice(0, 2))("on $name, a server that is killed", (layout) => {
  for (const scene of scenes.filter(({ name, tool }) => tool && (full || SAMPLE.includes(name)))) {
    live(
      long(
        matrix(
          `during ${scene.name} loses no edit, and the next writes work`,
          scene.name !== "commit" || layout.backend === "jj",
        ),
        !full && layout.backend === "jj" && !["commit", "undo"].includes(scene.name),
      ),
      function* () {
        const { box, intact, reset } = yield* stage(layout, scene)
        const look = (at) => Effect.scoped(Effect.flatMap(open(box), (repo) => at(repo, box)))
        const [start, before] = [yield* look(latestOperation), yield* look(observe)]
        yield* reset
        const commands = yield* serveOnce(box, layout.backend, scene.tool)
        const expected = yield* look(observe)
        let kills = 0
        const fates = full ? [true, false] : [!goesBack(scene)]
        for (const [step, orphan] of [...commands.keys()].flatMap((step) => fates.map((fate) => [step, fate]))) {
          yield* Effect.gen(function* () {
            yield* reset
            yield* serveOnce(box, layout.backend, scene.tool, { step, orphan })
            // An undo takes later edits off the disk, and then puts them back.
            if (!(layout.backend === "jj" ? goesBack(scene) : scene.stashes)) yield* intact
            // A write can skip a command that another run needed, and so end before its last step.
            if (!existsSync(join(box.dir, "../bin/held"))) return
            kills++
            const repo = yield* open(box)
            if (layout.backend === "git" && goesBack(scene)) {
              yield* scene.write(repo)
              expect(yield* observe(repo, box)).toEqual(expected)
            } else if (layout.backend === "git" && !/push|fetch/.test(scene.name)) {
              yield* undoOnGit(repo, start)
              expect(yield* observe(repo, box)).toEqual(before)
            } else if (layout.backend === "jj" && !isDeepStrictEqual(yield* observe(repo, box), expected)) {
              // An orphan that finds its pipes closed may have done nothing.
              yield* finishOnJj(scene, repo, box, (yield* latestOperation(repo)) !== start)
              expect(yield* observe(repo, box)).toEqual(expected)
            }
            yield* intact
            yield* repo.abortInProgress
            expect((yield* repo.commit({ paths: ["untracked"], message: "next" })).paths).toEqual(["untracked"])
            expect((yield* repo.status()).filter(({ staged }) => staged)).toEqual([])
            expect(litter(box)).toEqual([])
          }).pipe(
            Effect.scoped,
            Effect.tapErrorCause(() =>
              Effect.logError(`${scene.name}: killed ${orphan ? "at" : "before"} ${commands[step]}`),
            ),
          )
        }
        expect(kills).toBeGreaterThan(0)
      },
      600_000,
    )
  }
})
