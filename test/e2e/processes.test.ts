// Starting git is most of what an everyday write costs.
import { readFileSync } from "node:fs"
import { delimiter, join } from "node:path"
import { expect } from "@effect/vitest"
import { overMcp } from "../support/commands.js"
import { real } from "../support/repos.js"
import { base, sh } from "../support/situations.js"

real("a kept server starts few processes for a commit, a restore and a new branch", function* () {
  const box = yield* base()
  yield* sh(
    box,
    `mkdir ~/bin; printf '#!/bin/sh\\necho >>%s/started\\nexec %s "$@"\\n' "$HOME" "$(command -v git)" >~/bin/git
    chmod +x ~/bin/git`,
  )
  const env = { ...box.env, PATH: `${join(box.home, "bin")}${delimiter}${box.env.PATH}` }
  const { call } = yield* overMcp({ dir: box.dir, env }, "--allow-write")
  const started = function* (tool, args) {
    yield* sh(box, "echo more >>f; : >~/started")
    yield* call(tool, args)
    return readFileSync(join(box.home, "started")).length
  }
  yield* started("repo_commit", { paths: ["f"], message: "the first call opens the repository" })
  for (const [tool, args, most] of [
    ["repo_commit", { paths: ["f"], message: "m" }, 8],
    ["repo_restore", { paths: ["f"] }, 5],
    ["repo_create_branch", { name: "new" }, 1],
  ]) {
    expect(yield* started(tool, args), tool).toSatisfy((count) => count > 0 && count <= most)
  }
})
