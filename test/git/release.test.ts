// What release tools ask of git: notes, and fetches and pushes by URL from a detached head.
import { existsSync } from "node:fs"
import { expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import * as Git from "../../src/git/Git.js"
import * as Hardened from "../../src/hardened/Hardened.js"
import { Runner } from "../../src/process/Runner.js"
import { Sandbox } from "../../src/testing/index.js"
import { httpRemote } from "../support/httpRemote.js"
import { long } from "../support/matrix.js"
import { real, reason } from "../support/repos.js"
import { base, sh } from "../support/situations.js"
import { template } from "../support/template.js"
import { gits } from "../support/tools.js"

const world = template((env = gits.at(-1).env) =>
  Effect.gen(function* () {
    const peer = yield* base({ env })
    const origin = yield* Sandbox.remote(peer)
    yield* sh(peer, `git commit -qm two --allow-empty; git push -q origin main; git clone -q ${origin.dir} ../clone`)
    return { box: peer.at("../clone"), peer, origin }
  }),
)
const client = (box) => Effect.provide(Git.make(box.dir), box.layer)
const texts = (git, ref) => Effect.map(git.notes({ ref }), (notes) => notes.map(({ text }) => text).sort())

const requireLogin = ({ headers }, response) =>
  headers.authorization === undefined && response.writeHead(401, { "www-authenticate": "Basic" }).end()

for (const { name, env } of gits) {
  const mark = (title) => long(`${title}, on ${name}`, env !== gits.at(-1).env)

  real(mark("a note is kept as written, on the object that git would pick"), function* () {
    const { box } = yield* world(env)
    const git = yield* client(box)
    yield* sh(box, "git tag -am v1 v1; git config core.notesRef refs/notes/mine")
    expect([yield* git.note("v1", { ref: "ci" }), yield* git.notes()]).toEqual([null, []])
    yield* git.addNote("v1^{commit}", "# é  \r\n\n\n-m", { ref: "ci" })
    expect(yield* git.note("HEAD", { ref: "refs/notes/ci" })).toBe("# é  \n\n\n-m")
    expect(yield* reason(git.addNote("HEAD", "other", { ref: "ci" }))).toBe("ProcessExit")
    yield* Effect.all([git.addNote("HEAD", "new", { ref: "ci", force: true }), git.addNote("HEAD", "default")])
    expect(yield* sh(box, "git notes --ref ci show; git notes --ref mine show")).toBe("new\ndefault")
    yield* Effect.all([git.addNote("v1", "ours", { ref: "a" }), box.git("notes", "--ref=b", "add", "-mgit's", "v1")])
    expect(yield* box.git("notes", "--ref=a", "show", "v1")).toBe("ours")
    expect([yield* git.note("v1", { ref: "b" }), yield* git.note("HEAD", { ref: "b" })]).toEqual(["git's", null])
    expect(yield* git.pushNotes("origin", { ref: "none" })).toEqual([])
    const refused = [
      git.addNote("1".repeat(40), "x"),
      git.note("nope"),
      git.addNote("HEAD", " "),
      ...["refs/heads/main", "a b", "*"].map((ref) => git.addNote("HEAD", "x", { ref })),
    ]
    expect(new Set(yield* Effect.forEach(refused, reason))).toEqual(new Set(["ArgumentRefused"]))
  })

  real(mark("no helper stores a token that stands in a URL as the user"), function* () {
    const { box, origin } = yield* world(env)
    const { url, logins } = yield* httpRemote(origin, { intercept: requireLogin })
    const git = yield* client(box)
    yield* box.git("config", "credential.helper", "store --file=.git/stored")
    expect(yield* git.lsRemote(url.replace("//", "//token:@"), { branches: true })).toHaveLength(1)
    expect([logins[0], existsSync(`${box.dir}/.git/stored`)]).toEqual(["token:", false])
  })

  real(mark("a commit's dates are stored as given, in any year"), function* () {
    const { box } = yield* world(env)
    const git = yield* client(box)
    for (const date of ["2150-06-07T08:09:10-03:30", "1970-01-01T02:00:01+02:00"]) {
      yield* git.commit({ message: "m", allowEmpty: true, date, committerDate: date })
      expect(yield* box.git("log", "-1", "--format=%aI %cI")).toBe(`${date} ${date}`)
    }
    expect(yield* reason(git.amend({ date: "1969-12-31T23:00:00-02:00" }))).toBe("ArgumentRefused")
  })

  real(mark("an exchange of notes loses those of neither side"), function* () {
    const { box, peer, origin } = yield* world(env)
    const [git, ref] = [yield* client(box), "ci"]
    // A setting that would have any plain fetch overwrite them.
    yield* box.git("config", "--add", "remote.origin.fetch", "+refs/notes/*:refs/notes/*")
    yield* Effect.all([git.addNote("HEAD", "ours", { ref }), git.fetchNotes("origin", { ref })])
    const theirs = (script) => sh(peer, `${script}; git push -q origin 'refs/notes/*'`)
    yield* theirs("git notes --ref ci add -m theirs HEAD~; git notes --ref other add -m other")
    expect((yield* Effect.flip(git.pushNotes("origin", { ref }))).message).toContain("rejected")
    yield* git.fetchNotes("origin", { ref })
    expect(yield* texts(git, "*")).toEqual(["ours", "theirs"])
    expect(yield* git.pushNotes(origin.dir, { ref: "c*" })).toEqual([{ ref: "refs/notes/ci", outcome: "updated" }])

    yield* theirs("git fetch -q origin 'refs/notes/*:refs/notes/*'; git notes --ref ci add -fm second")
    yield* git.addNote("HEAD", "first", { ref, force: true })
    expect((yield* Effect.flip(git.fetchNotes("origin", { ref }))).message).toContain("onConflict")
    expect(yield* git.note("HEAD", { ref })).toBe("first")
    yield* git.fetchNotes(origin.dir, { ref: "*", onConflict: "union" })
    expect(yield* texts(git, "*")).toEqual(["first\n\nsecond", "other", "theirs"])
  })
}

real("a fetch takes a branch, refspecs and the pruning of tags together", function* () {
  const { box, peer } = yield* world()
  yield* sh(peer, "git commit -qm three --allow-empty; git push -q origin main main:refs/pull/1/head")
  yield* box.git("tag", "gone")
  const refspecs = ["refs/pull/1/head:refs/heads/pr"]
  yield* (yield* client(box)).fetch("origin", { branch: "main", refspecs, prune: true, pruneTags: true })
  expect(yield* box.git("tag")).toBe("")
  expect(yield* sh(box, "git log -1 --format=%s origin/main; git log -1 --format=%s pr")).toBe("three\nthree")
})

real("every note is read, however git has spread them over directories", function* () {
  const { box } = yield* world()
  const head = (ref) => `commit ${ref}\ncommitter A <a@b> 1 +0000\ndata 0\n`
  const numbers = Array.from({ length: 300 }, (_, n) => `${n + 1}`)
  const commits = numbers.map((n) => head("refs/heads/many").replace("\n", `\nmark :${n}\n`))
  const notes = numbers.map((n) => `N inline :${n}\ndata ${n.length}\n${n}\n`)
  yield* box.write("input", [...commits, head("refs/notes/commits"), ...notes].join(""))
  expect(yield* sh(box, "git fast-import --quiet <input; git ls-tree refs/notes/commits")).toContain(" tree ")
  const ids = (yield* box.git("rev-list", "--reverse", "many")).split("\n")
  const expected = ids.map((id, n) => ({ ref: "refs/notes/commits", id, text: numbers[n] }))
  expect(yield* (yield* client(box)).notes()).toEqual(expected.sort((a, b) => (a.id < b.id ? -1 : 1)))
})

real("a URL's credentials reach the remote, and neither argv nor an error", function* () {
  const { box, origin } = yield* world()
  const { url, logins } = yield* httpRemote(origin, { password: "s3cr/t" })
  const [good, bad, token] = ["me:s3cr%2Ft", "me:s3cold", "s3ctoken"].map((login) => url.replace("//", `//${login}@`))
  const words = []
  const spy = (runner) => ({
    ...runner,
    run: (it) =>
      Effect.zipRight(
        Effect.sync(() => words.push(...it.args)),
        runner.run(it),
      ),
  })
  const git = yield* client({ ...box, layer: Layer.project(box.layer, Runner, Runner, spy) })
  yield* sh(box, `git switch -qd; git commit -qm three --allow-empty; git tag v1; git notes add -m n`)
  yield* sh(box, "echo 'exit 1' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push")
  const refs = origin.git("for-each-ref", "--format=%(refname) %(subject)")
  const push = { branch: "HEAD", remoteBranch: "main", tags: true, skipHooks: true }

  for (const wrong of [bad, token]) {
    const error = yield* Effect.flip(git.push(wrong, { ...push, dryRun: true }))
    expect(error.message).toMatch(/Authentication failed|could not read/)
    expect(JSON.stringify(error) + error.message).not.toContain("s3c")
  }
  expect(logins).toContain("s3ctoken:")
  expect([yield* git.push(good, { ...push, dryRun: true }), yield* refs]).toEqual(["updated", "refs/heads/main two"])
  yield* Effect.all([git.push(good, push), git.pushNotes(good, { skipHooks: true })])
  expect(yield* refs).toMatch(/^refs\/heads\/main three\nrefs\/notes\/commits .*\nrefs\/tags\/v1 three$/)

  yield* sh(box, "git tag -d v1; git update-ref -d refs/notes/commits")
  yield* git.fetch(good, { refspecs: ["+refs/heads/main:refs/heads/copy"], tags: true })
  yield* Effect.all([git.fetchNotes(good), git.lsRemote(good), git.fetchMergeBase(good)])
  expect([yield* git.note("copy"), yield* git.note("v1")]).toEqual(["n", "n"])
  expect(words.join(" ")).not.toContain("s3c")
})

real("the hardened profile lets notes through, and no program that the repository names", function* () {
  const { box, origin } = yield* world()
  const git = yield* Effect.provide(Git.make(box.dir), Layer.provideMerge(Hardened.layer(), box.layer))
  const fired = box.at("../fired").dir
  yield* sh(box, `git config core.editor 'touch ${fired}'; git config core.fsmonitor 'touch ${fired}'`)
  yield* Effect.all([
    git.addNote("HEAD", "n"),
    git.pushNotes(origin.dir),
    git.addNote("HEAD~", "m"),
    git.fetchNotes("origin"),
  ])
  expect([yield* git.note("HEAD"), yield* texts(git, undefined)]).toEqual(["n", ["m", "n"]])

  yield* sh(box, `git config merge.x.driver 'touch ${fired}'`)
  expect(yield* reason(git.fetchNotes("origin"))).toBe("Untrusted")
  yield* sh(box, `git config remote.origin.uploadpack 'touch ${fired}'; git rev-parse HEAD >.git/shallow`)
  const calls = [
    git.fetchNotes("origin"),
    git.deepen("origin", 1),
    git.unshallow("origin"),
    git.fetchMergeBase("origin"),
  ]
  expect(new Set(yield* Effect.forEach(calls, reason))).toEqual(new Set(["Untrusted"]))
  expect(existsSync(fired)).toBe(false)
})
