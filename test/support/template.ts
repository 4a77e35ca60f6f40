// Repositories that are built once and then copied, which takes a millisecond where each git or jj command takes tens.
import { mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"

const isSandbox = (value) => typeof value?.at === "function" && "home" in Object(value)

const readTree = (root, folder = "") =>
  readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name)
    if (entry.isDirectory()) return [{ path }, ...readTree(root, path)]
    if (entry.isSymbolicLink()) return [{ path, link: readlinkSync(join(root, path)) }]
    if (/hooks\/[\w-]+\.sample$/.test(path)) return []
    return [{ path, content: readFileSync(join(root, path), "latin1"), mode: statSync(join(root, path)).mode }]
  })

const freeze = (made) => {
  const { home, env } = isSandbox(made) ? made : Object.values(made).find(isSandbox)
  return { made, env, root: dirname(home), entries: readTree(dirname(home)) }
}

const thaw = ({ made, env, root, entries }) =>
  Effect.gen(function* () {
    const box = yield* Sandbox.empty({
      env: Object.fromEntries(Object.entries(env).filter(([, v]) => !v.includes(root))),
    })
    const copy = dirname(box.home)
    // Remotes, worktrees and jj's settings name absolute paths. Both roots are equally long, so binary files stay whole.
    const moved = (text) => text.replaceAll(root, copy)
    for (const { path, link, content, mode } of entries) {
      if (content !== undefined) writeFileSync(join(copy, path), moved(content), { encoding: "latin1", mode })
      else if (link !== undefined) symlinkSync(moved(link), join(copy, path))
      else mkdirSync(join(copy, path), { recursive: true })
    }
    const revive = (value) => (isSandbox(value) ? box.at(moved(value.dir)) : value)
    return isSandbox(made) ? revive(made) : Object.fromEntries(Object.entries(made).map(([k, v]) => [k, revive(v)]))
  })

/**
 * Wraps a function that builds a sandbox, so that it runs once for each list of JSON arguments and every call gets a
 * copy of its own. It may also give a record of plain values and sandboxes, all from one `Sandbox.empty` through `at`
 * or `Sandbox.remote`. Open a `Repo` on the copy, not inside the template.
 */
export const template = (build) => {
  const frozen = new Map()
  return (...args) =>
    Effect.gen(function* () {
      const key = JSON.stringify(args)
      if (!frozen.has(key)) frozen.set(key, yield* Effect.scoped(Effect.map(build(...args), freeze)))
      return yield* thaw(frozen.get(key))
    })
}
