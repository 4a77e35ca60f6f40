// A repository with every kind of unsaved work, and the shell command with which an agent destroys it.
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { sh } from "./situations.js"
import { template } from "./template.js"

const WORK = String.raw`
  echo .env > .gitignore; echo one > a.txt; echo one > b.txt; git add -A; git commit -qm base
  git switch -qc idea; echo idea > idea.txt; git add -A; git commit -qm idea; git switch -q main
  echo stashed > a.txt; git stash -q
  printf 'edited\r\n\377' > a.txt; echo staged > b.txt; git add b.txt; echo unstaged >> b.txt
  mkdir notes; echo new > notes/new.sh; chmod 755 notes/new.sh; echo KEY=1 > .env; chmod 600 .env`

export const unsavedWork = template(() => Effect.tap(Sandbox.git(), (box) => sh(box, WORK)))()

export const WRECK = "git reset --hard && git clean -fdx && git branch -D idea && git stash drop"
