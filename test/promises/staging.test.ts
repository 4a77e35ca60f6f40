// What hooks and release tools do with the index, the stash and commits.
import { expect, it } from "vitest"
import { long } from "../support/matrix.js"
import { hasTools } from "../support/tools.js"
import { api, closing, committed } from "./support.js"

const sh = (box, script) => box.run("sh", "-ec", script)
const state = (box) => sh(box, "git status --short; git diff --binary | cksum; git diff --cached --binary | cksum")
const paths = (files) => files.map(({ path }) => path)

const edited = async () => {
  const { box, repo } = await committed()
  await box.commit({ bin: "\0a", gone: "1\n", touched: "\0t", latin: "x\n", tool: "1\n" })
  await sh(
    box,
    String.raw`echo staged >>a; git add a; echo unstaged >>a; printf '\0b\377' >bin; rm gone; touch -t 200101010000 touched
    printf 'caf\351\r\nend' >latin; chmod +x tool; echo u >untracked`,
  )
  return { box, git: repo.git }
}

it("the unstaged patch applies again after a restore from the index, whatever the settings", async () => {
  const { box, git } = await edited()
  await sh(box, "echo i >intended; git add -N intended; git config diff.noprefix true; git config diff.context 0")
  const before = await state(box)
  for (const namesOnly of [true, false]) {
    expect(paths(await git.diffStat({ unstaged: true, namesOnly }))).toEqual([
      "a",
      "bin",
      "gone",
      "intended",
      "latin",
      "tool",
    ])
  }
  const patch = await git.patch({ unstaged: true })
  const many = Array.from({ length: 300 }, (_, at) => `no${at}`)
  expect(await git.patch({ unstaged: true, paths: [...many, "latin"] })).toEqual(
    await git.patch({ unstaged: true, paths: ["./latin"] }),
  )
  await git.restoreFromIndex(["."])
  expect([await box.read("a"), (await git.patch({ unstaged: true })).length]).toEqual(["a\nstaged\n", 0])
  await git.applyPatch(patch)
  expect(await state(box)).toBe(before)
  await expect(git.patch({ unstaged: true, staged: true })).rejects.toThrow("cannot be given with")
  await expect(git.restoreFromIndex([])).rejects.toThrow("is empty")
})

it(long("a conflicted file's unstaged changes are those against our side"), async () => {
  const { box, repo } = await committed()
  await sh(
    box,
    "git switch -qc x; echo x >a; git commit -qam x; git switch -q -; echo y >a; git commit -qam y; ! git merge x",
  )
  expect(paths(await repo.git.diffStat({ unstaged: true, namesOnly: true }))).toEqual(["a"])
  expect(await repo.git.diffStat({ unstaged: true })).toMatchObject([{ path: "a", additions: 4 }])
})

it("a created stash changes nothing until it is stored, and brings everything back", async () => {
  const { box, git } = await edited()
  const before = await state(box)
  const id = await git.stashCreate({ message: "--backup" })
  expect([await state(box), await git.stashes()]).toEqual([before, []])
  await expect(git.stashStore("HEAD")).rejects.toThrow("is not a stash commit")
  await git.stashStore(id, { message: "Backup" })
  expect(await git.stashes()).toEqual([{ id, message: "Backup" }])
  await git.reset("HEAD", { mode: "hard" })
  await sh(box, "touch -t 200201010000 touched")
  expect(await git.stashCreate()).toBeNull()
  await git.stashPop(id, { index: true })
  expect(await state(box)).toBe(before)

  await git.stashPush({ keepIndex: true })
  expect(await box.git("status", "--short")).toBe("M  a\n?? untracked")
})

it("no restore or stash destroys what neither a patch nor an entry holds", async () => {
  const { box, repo } = await committed()
  const { git } = repo
  await box.commit({ config: "1\n", "s.txt": "1\n", "s/s": "1\n", ".gitignore": "*.log\n" })
  await sh(box, "rm -r config s; mkdir -p config/d; echo x >config/d/x.log; echo s >s; echo 2 >a")
  const before = await state(box)
  await expect(git.restoreFromIndex(["a", "config"])).rejects.toThrow('"config/d/x.log" is not tracked')
  await expect(git.restoreFromIndex(["s/s"])).rejects.toThrow('"s" is not tracked')
  await expect(git.stashPush({ keepIndex: true })).rejects.toThrow('"s" is not tracked')
  expect(await state(box)).toBe(before)
  await git.restoreFromIndex(["a"])
  await sh(box, "git rm -q --cached config")
  await expect(git.stashPush({ includeUntracked: true })).rejects.toThrow('"config/d/x.log" is not tracked')
  await sh(box, "rm config/d/x.log; git reset -q; git update-index --assume-unchanged a s.txt; echo hidden >s.txt")
  await git.restoreFromIndex(["config"])
  await expect(git.stashPush({ includeUntracked: true })).rejects.toThrow('"s.txt" has edits')
  await sh(box, "echo 1 >s.txt; git rev-parse HEAD >.git/MERGE_HEAD")
  await expect(git.stashPush({ keepIndex: true })).rejects.toThrow("during a merge")
  await git.stashPush({ includeUntracked: true })
  expect([await box.git("show", "stash^3:s"), await box.read("config")]).toEqual(["s", "1\n"])
})

it("a stash entry goes by any of its names, and another name changes nothing", async () => {
  const { box, repo } = await committed()
  const { git } = repo
  await sh(box, "for n in 1 2 3; do echo $n >a; git stash -q; done; echo 4 >a")
  const [created, [, second, first]] = [await git.stashCreate(), await git.stashes()]
  await git.restoreFromIndex(["a"])
  for (const name of [created, "stash@{3}"]) await expect(git.stashPop(name)).rejects.toThrow("is not in the stash")
  await git.stashDrop(second.id.slice(0, 8))
  await git.stashPop("stash@{0}")
  expect([await box.read("a"), await git.stashes()]).toEqual(["3\n", [first]])
})

it("staging contents keeps modes, flags and the disk, and is all or nothing", async () => {
  const { box, git } = await edited()
  await sh(box, "git add tool; git update-index --assume-unchanged tool")
  const fixes = [
    { path: "./a", content: "é\r\n" },
    { path: "tool", content: Uint8Array.of(0, 255) },
  ]
  const before = await git.indexedFiles()
  await expect(git.stageContents([...fixes, { path: "untracked", content: "" }])).rejects.toThrow("add it first")
  expect(await git.indexedFiles()).toEqual(before)
  await git.stageContents(fixes)
  const files = await git.indexedFiles({ paths: ["./a", "tool"] })
  expect(files).toMatchObject([
    { path: "a", mode: "100644" },
    { path: "tool", mode: "100755" },
  ])
  const contents = await git.readObjects(files.map(({ id }) => id))
  expect(contents.map((bytes) => Buffer.from(bytes).toString("hex"))).toEqual(["c3a90d0a", "00ff"])
  expect([await box.read("a"), await box.git("ls-files", "-v", "tool")]).toEqual(["a\nstaged\nunstaged\n", "h tool"])
})

const people = { committer: "Bot <bot@example.com>", committerDate: "2020-02-03T04:05:06+02:00", signOff: true }
const FORMAT = "--format=%an|%cn <%ce>|%cI|%(trailers:separator=)"
const BY_BOT = "Sandbox|Bot <bot@example.com>|2020-02-03T04:05:06+02:00|Signed-off-by: Bot <bot@example.com>"

it.each(hasTools ? ["git", "jj"] : ["git"])("an empty commit takes no change with it, on %s", async (backend) => {
  const box = closing(await api.openSandbox({ backend }))
  const repo = await box.open()
  expect((await repo.commit({ message: "Root", allowEmpty: true })).paths).toEqual([])
  await box.commit({ a: "a\n" })
  await sh(box, "echo b >b; git add b")
  const { id, paths: none } = await repo.commit({ message: "Empty", allowEmpty: true, ...people })
  expect([none, await box.git("show", FORMAT, id)]).toEqual([[], BY_BOT])
  expect((await repo.commit({ message: "Unchanged", paths: ["a"], allowEmpty: true })).paths).toEqual([])
  expect(paths(await repo.status())).toEqual(["b"])
  await repo.undo()
  expect((await repo.commit({ message: "Full", paths: ["b"], allowEmpty: true })).paths).toEqual(["b"])
  expect((await repo.log()).slice(0, 2).map(({ subject }) => subject)).toEqual(["Full", "Empty"])
})

it("the git client sets a committer, and a wrong option is named", async () => {
  const { box, repo } = await committed()
  await repo.git.amend(people)
  expect(await box.git("log", FORMAT)).toBe(BY_BOT)
  await expect(repo.commit({ message: "m", paths: "a" })).rejects.toThrow("options.paths must be an array.")
  await expect(repo.commit({ message: "m", allowEmpty: 1 })).rejects.toThrow("options.allowEmpty must be a boolean.")
  await expect(repo.commit({ message: "m", allowEmpty: true, committer: "Bot" })).rejects.toThrow("Name <email>")
  await expect(repo.commit({ message: "m" })).rejects.toThrow('name "." for everything')
})
