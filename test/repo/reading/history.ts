// A long history with merges, renames, several authors, tags and branches: a generated one, or that of VCS_HISTORY.
import { execFileSync } from "node:child_process"
import { resolve } from "node:path"
import { Effect } from "effect"
import { Sandbox } from "../../../src/testing/index.js"
import { template } from "../../support/template.js"

const COMMITS = 3000
const authors = ["Ada (core)", "Émile", "Grace", "Linus", "Yukihiro"]
const timeOf = (commit) => 1_600_000_000 + commit * 3600

/** Gives whole numbers below a bound, the same for each seed. */
export const dice = (seed) => {
  let state = seed
  return (bound) => {
    state = (state * 48271 + 11) % 2147483647
    return state % bound
  }
}

const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`
const put = ({ path, lines }) => `M 100644 inline ${path}\n${data(`${lines.join("\n")}\n`)}`

function* script(roll) {
  const pathOf = (n) => `${["src", "src/deep", "docs", "lib x"][roll(4)]}/f${n}.${["ts", "md", "c"][roll(3)]}`
  const files = Array.from({ length: 40 }, (_, n) => ({
    path: pathOf(n),
    lines: Array.from({ length: 20 }, (_, line) => `file ${n} keeps its line ${line}`),
  }))
  const edit = () => {
    const file = files[roll(files.length)]
    file.lines[roll(20)] = `${" ".repeat(roll(3))}call(word${roll(300)}_)`
    return put(file)
  }
  const rename = (n) => {
    const file = files[roll(files.length)]
    const removal = `D ${file.path}\n`
    file.path = pathOf(n)
    return removal + put(file)
  }
  const commit = (n, ref, parents, changes) => {
    const who = `${authors[roll(5)]} <dev${roll(9)}@example.com> ${timeOf(n)} +0200`
    const message = `${["Fix", "Add", "Tune [x]"][roll(3)]} part ${n}\n\nTicket T-${roll(50)}.\n`
    const from = parents.map((mark, at) => `${at === 0 ? "from" : "merge"} :${mark}\n`).join("")
    return `commit refs/heads/${ref}\nmark :${n}\nauthor ${who}\ncommitter ${who}\n${data(message)}${from}${changes}`
  }
  yield commit(1, "main", [], files.map(put).join(""))
  for (let n = 2; n <= COMMITS; n++) {
    if (n % 50 === 0 && n < COMMITS) {
      const change = edit()
      yield commit(n, `topic/${n}`, [n - 1], change)
      yield commit(++n, "main", [n - 2, n - 1], change)
    } else yield commit(n, "main", [n - 1], roll(30) === 0 ? rename(n) : edit() + edit())
    if (n % 20 !== 3) continue
    const name = `v${Math.floor(n / 250)}.${n % 250}${roll(5) === 0 ? "-rc1" : ""}`
    yield roll(2) === 0
      ? `reset refs/tags/${name}\nfrom :${n}\n`
      : `tag ${name}\nfrom :${n}\ntagger T <t@example.com> ${timeOf(n + roll(99)) + n} +0000\n${data(`Release ${n}\n\nNotes.\n`)}`
  }
}

/** The history of a seed, checked out, with an untracked copy of one file on top. */
export const history = template((seed, backend) =>
  Effect.gen(function* () {
    const box = yield* Sandbox.git()
    const source = process.env.VCS_HISTORY
    if (source) yield* box.git("fetch", "-qu", "--tags", resolve(source), "HEAD:main", "refs/heads/*:refs/heads/its/*")
    else {
      const input = [...script(dice(seed))].join("")
      execFileSync("git", ["fast-import", "--quiet"], { cwd: box.dir, env: box.env, input })
    }
    yield* box.git("reset", "-q", "--hard")
    if (backend === "jj") yield* box.jj("git", "init", "--colocate")
    const copied = (yield* box.git("diff", "-z", "--name-only", "--diff-filter=d", "HEAD~1")).split("\0")[0]
    yield* box.write("untracked.txt", yield* box.read(copied))
    return box
  }),
)
