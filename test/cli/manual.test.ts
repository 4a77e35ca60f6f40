// Every command line that the manual shows is one that `vcs` reads. None is run.
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { programOf } from "../../src/cli/dispatch.js"
import { Process } from "../../src/cli/terminal.js"
import { gitWith, live } from "../support/layouts.js"
import { projectRoot } from "../support/tools.js"
import { split } from "./support.js"

// The reference of the tools is generated from the commands.
const pages = [
  "README.md",
  "skills/vcs/SKILL.md",
  ...readdirSync(join(projectRoot, "docs")).map((name) => `docs/${name}`),
]
  .filter((page) => page.endsWith(".md") && page !== "docs/tools.md")
  .map((page) => readFileSync(join(projectRoot, page), "utf8"))

const spellings = /## Coming from git(.*?)A word that/s.exec(pages.join())[1].match(/(?<=^\|.*[ |]`)[^`]+(?=`)/gm)
// Some lines that start with `vcs` are output.
const whole = pages.flatMap((page) => page.match(/(?<=^(\$ )?vcs )(?!- |\w+:)[^\n]+/gm) ?? [])
const mentioned = pages.flatMap((page) => page.match(/(?<=`vcs )(?!- |\w+:)[^`\n]+/g) ?? [])

const placeholders = {
  COMMAND: "log",
  SHELL: "zsh",
  REV: "main",
  A: "main",
  B: "main",
  "A...B": "main...main",
  "REV:PATH": "main:f",
}
const wordsOf = (line) =>
  split(
    line
      .replace(/ +(#|\|\|?|&&|>) .*| <<.*/, "")
      .replace(/ \[([^\]]+)\]/g, " $1")
      .replaceAll("…", ""),
  ).map((word) => placeholders[word] ?? word)

live("every command line of the manual parses", function* () {
  const box = yield* gitWith({ f: "1\n" })
  yield* box.write("f", "2\n")
  const problemWith = (line) =>
    programOf(wordsOf(line)).pipe(
      Effect.match({ onSuccess: () => [], onFailure: ({ message }) => [`vcs ${line}: ${message}`] }),
      Effect.provideService(Process, { ...process, env: box.env, cwd: () => box.dir }),
      Effect.provide(box.layer),
    )
  const problems = (lines) => Effect.map(Effect.forEach(new Set(lines), problemWith), (found) => found.flat())
  expect(Math.min(whole.length, mentioned.length, spellings.length)).toBeGreaterThan(40)
  // A sentence may name a command or a flag without what it needs. docs/extending.md adds `tag rename`.
  const named = (yield* problems([...mentioned, ...spellings])).filter(
    (it) => !/is required|needs a value|^vcs tag rename/.test(it),
  )
  expect([...(yield* problems(whole)), ...named]).toEqual([])
})
