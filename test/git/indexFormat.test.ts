// What is read from git's own files without a process must be what git lists.
import { readFileSync } from "node:fs"
import { expect } from "@effect/vitest"
import { listIndexFile } from "../../src/git/plumbing/indexFormat.js"
import { Sandbox } from "../../src/testing/index.js"
import { real } from "../support/repos.js"
import { sh } from "../support/situations.js"

const ENTRIES = `long=$(printf 'd%.0s' $(seq 200)); mkdir -p $long/$long
  for name in a ab abc abcd abcde abcdef abcdefg abcdefgh 'é 中' $long/$long/deep z; do echo $name >"$name"; done
  ln -s a link; chmod +x ab; git add .; git commit -qm all; echo new >intent; git add -N intent
  git update-index --assume-unchanged a abc; git update-index --skip-worktree abc abcd
  id=$(git rev-parse :z); printf "0 $id\\tz\\n100644 $id 1\\tz\\n100755 $id 3\\tz\\n" | git update-index --index-info`

for (const objectFormat of ["sha1", "sha256"]) {
  real(`the index's file gives git's own list, with ${objectFormat}`, function* () {
    const box = yield* Sandbox.git()
    yield* sh(box, `rm -rf .git; git init -q --object-format=${objectFormat}; ${ENTRIES}`)
    const list = () => listIndexFile(readFileSync(`${box.dir}/.git/index`), { objectFormat })
    for (const version of [3, 4]) {
      const listed = yield* sh(box, `git update-index --index-version ${version}; git ls-files -z --stage -v`)
      expect(String(list())).toBe(listed.replace("0\tintent", "N\tintent"))
    }
    yield* sh(box, "git update-index --split-index")
    expect(list()).toBeNull()
  })
}
