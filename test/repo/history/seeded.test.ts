// Random rewrites of random histories must give the trees that `git rebase -i` gives, and conflict where it does.
import { describe, expect } from "@effect/vitest"
import { Effect, Either, Random } from "effect"
import * as Feedback from "../../../src/process/Feedback.js"
import { layouts } from "../../support/layouts.js"
import { matrix } from "../../support/matrix.js"
import { open, real } from "../../support/repos.js"
import { numbers, sh } from "../../support/situations.js"

const COMMITS = 7
const ROUNDS = 4
const SEEDS = Number(process.env.HISTORY_SEEDS ?? 6)

const below = (n) => Random.nextIntBetween(0, n)

/** Changes one of the files. jj follows no renames, so those are for git alone. */
const edit = (files, label, { renames }) =>
  Effect.gen(function* () {
    const names = Object.keys(files)
    const name = names[yield* below(names.length)]
    const lines = files[name].split(/(?<=\n)/)
    const [kind, at] = [yield* below(12), yield* below(lines.length)]
    const { [name]: content, ...others } = files
    if (kind === 0) return { ...files, [`d${at % 2}/${label}`]: numbers(12).replaceAll("\n", ` ${label}\n`) }
    if (kind === 1 && names.length > 2) return others
    if (kind === 2 && renames) return { ...others, [`moved/${label}`]: content }
    lines.splice(at, kind % 3 === 0 ? 0 : 1, ...(kind === 11 ? [] : [kind === 6 ? "}\n" : `${label}\n`]))
    return { ...files, [name]: lines.join("") }
  })

const history = (options) =>
  Effect.gen(function* () {
    let files = { f: numbers(30), "d0/g": numbers(20).replaceAll("0\n", "0\n}\n").replace(/\d+/g, "g$&") }
    let script = ""
    for (let n = 0; n <= COMMITS; n++) {
      if (n > 0) files = yield* edit(files, `c${n}`, options)
      if (n > 0 && (yield* below(3)) === 0) files = yield* edit(files, `c${n}b`, options)
      script += `commit refs/heads/main\ncommitter A <a@example.com> ${1e9 + n} +0000\ndata <<E\nc${n}\nE\ndeleteall\n`
      for (const [path, text] of Object.entries(files)) script += `M 644 inline ${path}\ndata ${text.length}\n${text}\n`
    }
    return script
  })

/** A rewrite of `count` commits: the call, and the same as a list of steps for git. `line` is a change to amend with. */
const rewriteOf = (count) =>
  Effect.gen(function* () {
    const [kind, a, step] = [yield* below(5), yield* below(count), yield* below(count - 1)]
    const b = (a + 1 + step) % count
    const rev = (index) => `HEAD~${count - 1 - index}`
    const picks = Array.from({ length: count }, (_, index) => ["pick", index])
    const without = picks.filter(([, index]) => index !== a)
    const around = (list, index, make) => list.flatMap((row) => (row[1] === index ? make(row) : [row]))
    const [low, high] = [Math.min(a, b), Math.max(a, b)]
    return [
      { name: `drop ${a}`, call: (repo) => repo.drop(rev(a)), todo: without },
      {
        name: `move ${a} before ${b}`,
        call: (repo) => repo.reorder(rev(a), { before: rev(b) }),
        todo: around(without, b, (row) => [["pick", a], row]),
      },
      {
        name: `move ${a} after ${b}`,
        call: (repo) => repo.reorder(rev(a), { after: rev(b) }),
        todo: around(without, b, (row) => [row, ["pick", a]]),
      },
      {
        name: `squash ${high} into ${low}`,
        call: (repo) => repo.squash(rev(high), { into: rev(low) }),
        todo: around(picks.toSpliced(high, 1), low, (row) => [row, ["fixup", high]]),
      },
      {
        name: `amend ${a}`,
        call: (repo) => repo.amend({ rev: rev(a), paths: ["."] }),
        todo: around(picks, a, (row) => [row, ["fixup", count]]),
        line: 1 + (yield* below(10)),
      },
    ][kind]
  })

const TREES = "git log --format=%T main --"

const withGit = (model, { todo, line }, count) =>
  Effect.gen(function* () {
    const extra = line === undefined ? 0 : 1
    if (extra) yield* sh(model, "git commit -qam fixup")
    const steps = todo.map(([verb, index]) => `${verb} $(git rev-parse HEAD~${count + extra - 1 - index})`)
    const output = yield* sh(
      model,
      `cat >../todo <<E\n${steps.join("\n")}\nE
      if GIT_SEQUENCE_EDITOR='cp ../todo' git rebase -qi --empty=keep HEAD~${count + extra} >../log 2>&1; then ${TREES}
      else grep -q CONFLICT ../log && echo conflict || echo other; git rebase --abort; git reset -q --hard HEAD~${extra}; fi`,
    )
    return output
  })

describe.each(layouts.slice(0, 2))("random rewrites on $name", ({ backend }) => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    real(matrix(`seed ${seed}`, seed > (backend === "git" ? 2 : 1)), function* () {
      yield* Effect.gen(function* () {
        const box = yield* layouts[0].make
        const model = box.at("../model")
        yield* box.write("../script", yield* history({ renames: backend === "git" }))
        yield* sh(box, "git fast-import --quiet <../script; git reset -q --hard; cp -R . ../model")
        if (backend === "jj") yield* box.jj("git", "init", "--colocate")
        const repo = yield* open(box)

        let before = yield* sh(model, TREES)
        for (let round = 0; round < ROUNDS; round++) {
          const count = before.split("\n").length - 1
          const rewrite = yield* rewriteOf(count)
          const change = `f=$(git ls-tree -r --name-only main | tail -1); sed -i '${rewrite.line}s/^/r${round} /' $f`
          if (rewrite.line) yield* Effect.forEach([box, model], (each) => sh(each, change))
          const expected = yield* withGit(model, rewrite, count)
          // git also stops where a fixup leaves a commit empty, which is no conflict.
          if (expected === "other") return
          const result = yield* Effect.either(rewrite.call(repo))
          const got = Either.isRight(result) ? yield* sh(box, TREES) : result.left.message
          // git goes through with a new order that changes the last commit's files.
          if (
            expected !== "conflict" &&
            /^(move|squash)/.test(rewrite.name) &&
            expected.slice(0, 40) !== before.slice(0, 40)
          ) {
            expect(got, rewrite.name).toMatch(/would leave other content/)
            return expect(yield* sh(box, TREES)).toBe(before)
          }
          if (expected === "conflict") {
            expect(got, rewrite.name).toMatch(/would conflict/)
            expect(yield* sh(box, TREES)).toBe(before)
            if (rewrite.line) yield* repo.restore({ paths: ["."] })
          } else {
            expect(got, rewrite.name).toBe(expected)
            before = expected
          }
          expect(yield* repo.status(), rewrite.name).toEqual([])
        }
        yield* box.git("fsck", "--strict", "--no-dangling")
      }).pipe(Effect.withRandom(Random.make(seed)), Feedback.collectNotices)
    })
  }
})
