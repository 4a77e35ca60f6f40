// What a checkpoint costs with nothing changed, and what a thousand of them add up to.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { Effect } from "effect"
import { cloneOf } from "./history.mjs"
import { open } from "./library.mjs"
import { median, race, within } from "./measure.mjs"
import { EDITED, large, MEGABYTE, pathOf, usual } from "./repositories.mjs"
import { bare, project } from "./setup.mjs"

const CHECKPOINTS = 1000

const megabytes = (bytes) => `${(bytes / MEGABYTE).toFixed(1)} MB`

const editLine = (cwd, file, text) => {
  const path = join(cwd, pathOf(file))
  writeFileSync(path, readFileSync(path, "utf8").replace(/^.*/, `// ${text}`))
}

const command = (cwd, args, input, check) => ({
  run: () => String(execFileSync(process.execPath, [project("dist/bin/vcs.js"), ...args], { cwd, input })),
  check,
})

export const checkpoints = async () => {
  const lines = []
  for (const [name, source] of Object.entries({ usual, large })) {
    const { cwd } = await cloneOf(source(), `checkpoints-${name}`)
    const { repo, close } = await open(cwd)
    const take = () => Effect.runPromise(repo.checkpoint())
    const timed = async () => {
      const start = performance.now()
      return { ...(await take()), time: performance.now() - start }
    }
    for (let file = 0; file < EDITED; file++) editLine(cwd, file, "edited")
    await setTimeout(50)
    const first = await timed()

    const isStatus = (text) => assert.equal(String(text).match(/file\d+\.ts/g).length, EDITED)
    const call = { hook_event_name: "PreToolUse", cwd, tool_name: "Bash", tool_input: { command: "ls" } }
    const times = await race(
      {
        kept: { run: take, check: ({ entry }) => assert.equal(entry, null) },
        git: { run: () => bare("git", ["status"], { cwd }), check: isStatus },
        hook: command(cwd, ["hook", "claude"], JSON.stringify(call), async () => {
          assert(Date.now() - Date.parse((await Effect.runPromise(repo.lastHook)).date) < 500)
        }),
        status: command(cwd, ["status"], "", isStatus),
      },
      { rounds: 21 },
    )

    const costs = []
    for (let n = 0; n < CHECKPOINTS; n++) {
      editLine(cwd, n % 100, `edit ${n}`)
      const { entry, time } = await timed()
      assert.deepEqual(entry.paths, [pathOf(n % 100)])
      costs.push(time)
    }
    await close()
    const size = Number.parseInt(await bare("du", ["-s", "-B1", ".git/vcs-journal"], { cwd }), 10)
    const [early, late] = [median(costs.slice(0, 21)), median(costs.slice(-21))]
    lines.push(
      within(`checkpoint with nothing changed, kept ${name} repository`, times.kept, "`git status`", times.git, 1.5),
      within("`vcs hook` there, whole process", times.hook, "`vcs status`", times.status, 1.3),
      within("the first checkpoint there", first.time, "`git status`", times.git),
      within("the 1,000th of one edited line", late, "the first of those", early, 1.25),
      within("the store on disk after them", size, "the limit", 20 * MEGABYTE, 1, megabytes),
    )
  }
  return lines
}
