// A script that makes one call through `vcs-toolkit/promises`, as a whole process.
import assert from "node:assert/strict"
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { race, within } from "./measure.mjs"
import { EDITED, small, UNTRACKED } from "./repositories.mjs"
import { bare, home, peersDir, project } from "./setup.mjs"

const scripts = {
  "ours.mjs":
    'import { openRepo } from "vcs-toolkit/promises"; console.log((await (await openRepo()).status()).length)',
  "peer.mjs": 'import { simpleGit } from "simple-git"; console.log((await simpleGit().status()).files.length)',
  "ours.cjs": 'require("vcs-toolkit/promises").openRepo().then((r) => r.status()).then((s) => console.log(s.length))',
  "peer.cjs": 'require("simple-git").simpleGit().status().then((s) => console.log(s.files.length))',
}

export const script = async () => {
  const [cwd, dir] = [small(), join(home, "scripts")]
  mkdirSync(join(dir, "node_modules"), { recursive: true })
  symlinkSync(project(""), join(dir, "node_modules/vcs-toolkit"))
  symlinkSync(join(peersDir, "node_modules/simple-git"), join(dir, "node_modules/simple-git"))
  const sides = Object.entries(scripts).map(([name, text]) => {
    writeFileSync(join(dir, name), text)
    const run = () => bare(process.execPath, [join(dir, name)], { cwd })
    return [name, { run, check: (output) => assert.equal(Number(output), EDITED + UNTRACKED) }]
  })
  const times = await race(Object.fromEntries(sides), { rounds: 21 })
  return [
    within("a script that asks for the status, whole process", times["ours.mjs"], "simple-git", times["peer.mjs"], 2),
    within("the same as CommonJS", times["ours.cjs"], "simple-git", times["peer.cjs"], 2),
  ]
}
