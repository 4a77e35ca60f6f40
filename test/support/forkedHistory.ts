// A remote whose trunk and topic forked long ago, and the shallow clones that CI makes of it.
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { sh } from "./situations.js"
import { template } from "./template.js"

/** Input for `git fast-import`. A commit's name is its message, and `files` are that program's commands. */
const history = () => {
  const marks = new Map()
  const commands = []
  const commit = (ref, name, parents, ...files) => {
    marks.set(name, `:${marks.size + 1}`)
    const links = parents.map((parent, index) => `${index === 0 ? "from" : "merge"} ${marks.get(parent)}`)
    const committer = `committer A <a@example.com> ${1_700_000_000 + marks.size} +0000`
    commands.push(
      `commit ${ref}`,
      `mark ${marks.get(name)}`,
      committer,
      `data ${name.length}`,
      name,
      ...links,
      ...files,
    )
  }
  const put = (path, text) => `M 644 inline ${path}\ndata ${text.length}\n${text}`
  const trunk = (first, last, file) => {
    for (let n = first; n <= last; n++) commit("refs/heads/stable", `m${n}`, [`m${n - 1}`], put(file, `${n}`))
  }
  const manifests = ["a", "a-b", "from", "to", "gone", "trunk"].map((it) => put(`packages/${it}/package.json`, it))
  commit("refs/heads/stable", "m0", [], ...manifests, put("packages/from/moved", "moved\n"))
  trunk(1, 130, "old")
  trunk(131, 135, "packages/trunk/x")
  commit(
    "refs/heads/topic",
    "t1",
    ["m130"],
    put("packages/a-b/x", "1"),
    put("packages/loose/x", "1"),
    "D packages/gone",
  )
  // Both tips are close to m130 and far from m135, so a shallow history shows m130 as their merge base.
  commit("refs/heads/topic", "s0", ["m135"], "")
  for (let n = 1; n <= 25; n++) commit("refs/heads/topic", `s${n}`, [`s${n - 1}`], "")
  commit("refs/heads/topic", "t2", ["t1", "s25"], put("packages/trunk/x", "135"))
  commit("refs/heads/topic", "t3", ["t2"], "R packages/from/moved packages/to/moved")
  commit("refs/heads/side", "side", ["m130"], "")
  trunk(136, 160, "packages/a/x")
  commit("refs/heads/stable", "m161", ["m160", "side"], "")
  commit("refs/pull/1/head", "p1", ["t3"], "")
  commit("refs/heads/orphan", "orphan", [], put("o", "o"))
  return `${commands.join("\n")}\nreset refs/tags/v1\nfrom ${marks.get("m100")}\n`
}

const CLONES = {
  branch: 'git clone -q --depth 1 --branch topic "$URL" .',
  detached: `git init -q; git remote add origin "$URL"
    git fetch -q --depth 1 origin "$(git -C ../origin rev-parse refs/pull/1/head)"; git checkout -q FETCH_HEAD`,
  deep: 'git clone -q --depth 60 --branch topic "$URL" .',
  complete: 'git clone -q --single-branch --branch topic "$URL" .',
  "colocated jj": 'jj git clone --quiet --colocate --depth 1 --branch topic "$URL" .',
  "plain jj": 'jj git clone --quiet --no-colocate --depth 1 --branch topic "$URL" .',
}

/** `box` is a clone of `topic`. The default branch of `origin` is `stable`, and `base` is the merge base of the two. */
export const forkedClone = template((kind, options = {}) =>
  Effect.gen(function* () {
    const root = yield* Sandbox.empty(options)
    yield* root.write("history", history())
    yield* sh(
      root,
      `git init -q --bare -b stable origin; git -C origin fast-import --quiet <history
       URL="file://$PWD/origin"; mkdir clone; cd clone; ${CLONES[kind]}`,
    )
    const origin = root.at("origin")
    return { box: root.at("clone"), origin, base: yield* origin.git("merge-base", "stable", "topic") }
  }),
)
