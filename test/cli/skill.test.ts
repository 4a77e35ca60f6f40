// The skill's examples, each block in a repository of its own, with real ids in place of its capitals.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { splitScript } from "../../src/cli/commands/batch.js"
import { Sandbox } from "../../src/testing/index.js"
import { gitWith, live } from "../support/layouts.js"
import { sh } from "../support/situations.js"
import { template } from "../support/template.js"
import { projectRoot } from "../support/tools.js"
import { json, vcsWith } from "./support.js"

const skill = readFileSync(join(projectRoot, "skills/vcs/SKILL.md"), "utf8")
const blocks = Array.from(skill.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) => block)

const HISTORY = `mkdir src test; seq 60 >src/parser.ts; seq 60 >src/other.ts; echo parse >src/words; echo base | tee README.md >package.json
  save() { git add .; git commit -qm "$1"; }
  conflicting() { sed -i "s/^2$/$1/; s/^20$/$1 too/" src/parser.ts; echo $1 | tee README.md >package.json; }
  save base; git switch -qc feature
  conflicting mine; echo lexer >src/lexer.ts; echo test >test/a; save C1
  for n in 2 3 4; do echo $n >c$n; save C$n; done
  git switch -q main; conflicting theirs; save main; git push -qu origin main; git switch -q feature; git push -qu origin feature`

const EDITS = `sed -i 's/^40$/forty/' src/parser.ts; echo new >test/b; echo note >notes.md
  sed -i 's/^10$/ten/; s/^30$/a\\nb\\nc/; s/^50$/fifty/' src/other.ts`

const project = template(() =>
  Effect.tap(gitWith({ first: "" }), (box) => Effect.zipRight(Sandbox.remote(box), sh(box, HISTORY))),
)

const idsIn = (box) =>
  Effect.gen(function* () {
    yield* sh(box, EDITS)
    yield* json(box, "checkpoint")
    yield* sh(box, "echo more >>notes.md; echo more >>src/words")
    const { entry } = yield* json(box, "checkpoint")
    const hunks = [
      ...(yield* json(box, "hunks src/other.ts")).items,
      ...(yield* json(box, "hunks --rev HEAD~3 src/parser.ts")).items,
    ]
    const commits = (yield* box.git("rev-list", "--reverse", "main..HEAD")).split("\n")
    return Object.fromEntries([
      ["OP", entry.id],
      ...hunks.map(({ id }, index) => [`HUNK${index + 1}`, id]),
      ...commits.map((id, index) => [`C${index + 1}`, id.slice(0, 10)]),
    ])
  })

it("the skill has at most 1,200 words", () => {
  expect(skill.match(/\S+/g).length).toBeLessThanOrEqual(1200)
  expect(blocks.length).toBeGreaterThan(5)
})

for (const block of blocks) {
  live(`the skill's example runs: ${block.split(/ *[#\n]/, 1)[0]}`, function* () {
    const box = yield* project()
    const ids = yield* idsIn(box)
    const script = block.replace(/\b(C\d|HUNK\d|OP)\b/g, (name) => ids[name])
    for (const [text, line, stdin] of script.matchAll(/^vcs (.*?)(?: <<'EOF'\n(.*?)^EOF)?$/gms)) {
      const [words] = yield* splitScript(line)
      const { code, stdout, stderr } = yield* vcsWith(box, { stdin }, ...words)
      if (/^(pr|ci|thread|issue|stack submit)\b/.test(line))
        expect(stderr, text).toContain("No remote is on a known forge")
      else expect(code, `${text}\n${stdout}${stderr}`).toBe(Number(/exit code (\d+)/.exec(line)?.[1] ?? 0))
    }
  })
}
