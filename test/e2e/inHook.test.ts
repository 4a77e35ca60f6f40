// The built package, started by git as a hook.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { api, closing, committed } from "../promises/support.js"
import { vcsBin } from "../support/commands.js"
import { long } from "../support/matrix.js"
import { hasTools, projectRoot } from "../support/tools.js"

const sh = (box, script) => box.run("sh", "-ec", script)

const shellHook = async (box, name, script) => {
  await box.write(`${box.home}/hooks/${name}`, `#!/bin/sh\n${script}\n`)
  await sh(box, "chmod +x ~/hooks/*; git config --global core.hooksPath ~/hooks")
}

/** Installs a hook with this body, and gives a function that reads what it returned. */
const hook = async (box, name, body) => {
  const [script, answer] = [`${box.home}/hook.mjs`, `${box.home}/answer`]
  await box.write(
    script,
    `import { readFileSync, writeFileSync } from "node:fs"
    import { openRepo } from ${JSON.stringify(join(projectRoot, "dist/promises/index.js"))}
    const staged = async (it) => (await it.diffStat({ staged: true })).map(({ path }) => path)
    const repo = await openRepo()
    writeFileSync(${JSON.stringify(answer)}, JSON.stringify(await (async () => { ${body} })()))`,
  )
  await shellHook(box, name, `exec "${process.execPath}" "${script}"`)
  return async () => JSON.parse(await box.read(answer))
}

const EDITS = "echo 2 >a; echo 2 >d/b; echo 2 >c; git add c; echo new >n"

const withFiles = async (backend = "git") => {
  const { box, repo } = await committed(backend)
  await box.commit({ "d/b": "1\n", c: "1\n" })
  return { box, repo }
}

describe("a pre-commit hook sees and stages what is being committed", () => {
  it.each([
    ["git commit -a", ".", "git commit -qam m", ["a", "c", "d/b"], ""],
    [
      "git commit FILE, from a directory of a linked worktree",
      "../w",
      "cd d; git commit -qm m b",
      ["d/b"],
      " M a\nM  c",
    ],
    [long("git commit"), ".", "git commit -qm m", ["c"], " M a\n M d/b"],
    [long("git commit -i FILE"), ".", "git commit -qim m a", ["a", "c"], " M d/b"],
    [long("git commit --amend -a"), ".", "git commit -qam m --amend", ["a", "c", "d/b"], ""],
    [
      long("an index elsewhere"),
      ".",
      "cp .git/index ../i; GIT_INDEX_FILE=../i git commit -qam m; cp ../i .git/index",
      ["a", "c", "d/b"],
      "",
    ],
  ])("under %s", async (_, dir, command, seen, status) => {
    const { box: main } = await withFiles()
    if (dir !== ".") await main.git("worktree", "add", "-q", dir)
    const box = main.at(dir)
    const answer = await hook(
      box,
      "pre-commit",
      `const names = await repo.diffStat({ staged: true, namesOnly: true })
      const marked = (await repo.status()).filter((it) => it.staged)
      const seen = [await staged(repo), ...[names, marked].map((all) => all.map(({ path }) => path))]
      await repo.git.add(["n"])
      return seen`,
    )
    await sh(box, `${EDITS}; ${command}`)
    expect(await answer()).toEqual([seen, seen, seen])
    expect([await box.git("show", "HEAD:n"), await box.git("status", "--short")]).toEqual(["new", status])
  })

  it("through vcs, whose writes reach both indexes of git commit FILE", async () => {
    const { box } = await withFiles()
    const vcs = `"${process.execPath}" "${vcsBin}"`
    await shellHook(box, "pre-commit", `${vcs} diff --staged >~/seen; ${vcs} restore a`)
    await sh(box, `${EDITS}; git commit -qm m a d/b`)
    expect((await box.read(`${box.home}/seen`)).match(/^\+\+\+ .*/gm)).toEqual(["+++ b/a", "+++ b/d/b"])
    expect(await box.git("show", "--format=", "--name-only")).toBe("d/b")
    expect(await box.git("status", "--short")).toBe("M  c\n?? n")
  })
})

it.each([
  ["inside another repository", "site"],
  [long("in no repository"), "../site"],
  [long("that another repository has too"), "."],
])("a hook opens the repository of git --git-dir, with a working tree %s", async (_, dir) => {
  const { box } = await withFiles()
  await sh(box, `git clone -q . ${dir}/inner; echo 2 >c; git add c; git init -q --bare ~/X`)
  const answer = await hook(
    box,
    "pre-commit",
    `const { execFileSync } = await import("node:child_process")
    const vcs = (cwd) => execFileSync(process.execPath, [${JSON.stringify(vcsBin)}, "diff", "--staged", "--name-only"], { cwd })
    const outside = openRepo(".", { env: { GIT_PREFIX: undefined } }).then(staged, () => ["c"])
    return [await staged(repo), await staged(await openRepo("inner")), await outside, ...["e", "inner/d"].map(vcs).map(String)]`,
  )
  await sh(box, `cd ${dir}; mkdir e; echo x >e/x; G="git --git-dir=$HOME/X --work-tree=."; $G add e; $G commit -qm m`)
  expect(await answer()).toEqual([["e/x"], [], ["c"], "e/x\n", ""])
})

it("a hook's index does not follow it anywhere else", async () => {
  const { box } = await withFiles()
  await sh(
    box,
    `git worktree add -q ../w; git clone -q . ../other; git -c protocol.file.allow=always submodule -q add ../other sub
    git commit -qm sub; for dir in ../w ../other sub; do touch $dir/own; git -C $dir add own; done`,
  )
  const answer = await hook(
    box,
    "pre-commit",
    `await repo.git.addWorktree("../added", { detach: "HEAD" })
    const others = await Promise.all([
      ...["../w", "../other", "sub"].flatMap((dir) => [openRepo(dir), repo.git.at(dir)]),
      repo.worktree("../w"),
      openRepo("../other", { env: process.env }),
      openRepo("../other", { hardened: true }),
    ])
    return Promise.all([openRepo(".", { hardened: true }), openRepo("../added"), ...others].map(async (it) => staged(await it)))`,
  )
  await sh(box, "echo 2 >a; git commit -qam m")
  expect(await answer()).toEqual([["a"], [], ...Array(9).fill(["own"])])
  expect(await box.git("show", "--format=", "--name-only")).toBe("a")
})

it("an index in env is the opened repository's, wherever it is", async () => {
  const { box } = await withFiles()
  await sh(box, "git worktree add -q ../w; cp .git/index ../i; echo 2 >a; echo 2 >c")
  const real = await sh(box, "cksum .git/index")
  const repo = closing(await api.openRepo(box.dir, { env: { ...box.env, GIT_INDEX_FILE: "../i" } }))
  await repo.git.add(["a", "c"])
  await repo.restore({ paths: ["c"] })
  expect(await sh(box, "GIT_INDEX_FILE=../i git status --short")).toBe("M  a")
  expect(await repo.diffStat({ staged: true })).toMatchObject([{ path: "a" }])
  expect(await (await repo.worktree("../w")).status()).toEqual([])
  await repo.undo()
  expect(await sh(box, "GIT_INDEX_FILE=../i git status --short")).toBe("M  a\nM  c")
  expect(await sh(box, "cksum .git/index")).toBe(real)
})

it("a pre-receive hook sees the pushed commits, and can write to another repository", async () => {
  const { box } = await withFiles()
  const remote = await box.remote()
  await sh(box, "git push -q origin main; git clone -q . ../other; git checkout -qb side HEAD~")
  await box.commit({ pushed: "1\n" }, "Pushed")
  const answer = await hook(
    remote,
    "pre-receive",
    `const [, id] = readFileSync(0, "utf8").split(" ")
    const other = await openRepo(${JSON.stringify(join(box.dir, "../other"))})
    await other.createTag("seen")
    const [{ subject }] = await repo.log({ rev: id })
    return [subject, await repo.git.tryMerge(id, { into: "main" }), await other.git.objectInfo(id)]`,
  )
  await box.git("push", "-q", "origin", "side")
  expect(await answer()).toMatchObject(["Pushed", { conflicts: [] }, null])
  expect(await box.at("../other").git("tag")).toBe("seen")
})

const places = [
  ["git", {}],
  ...(hasTools
    ? [
        ["jj", { backend: "jj", colocate: false }],
        [long("colocated jj"), { backend: "jj" }],
      ]
    : []),
]

it.each(places)("a hook of our own commit stages, and is refused a write of its own, on %s", async (_, options) => {
  const box = closing(await api.openSandbox(options))
  await box.commit({ a: "1\n" })
  const repo = await box.open()
  const answer = await hook(
    box,
    "pre-commit",
    `const seen = await staged(repo)
    await repo.exclusive(() => repo.git.add(["n"]))
    return [seen, await repo.createTag("t").catch(({ reason, message }) => reason + ": " + message)]`,
  )
  await sh(box, "echo 2 >a; echo new >n; echo other >o")
  expect((await repo.commit({ paths: ["a"], message: "m" })).paths).toEqual(["a", "n"])
  expect(await answer()).toEqual([["a"], expect.stringMatching(/^Locked: This runs in a hook/)])
  expect((await repo.status()).map(({ path }) => path)).toEqual(["o"])
  expect(existsSync(join(box.dir, ".git/index.lock"))).toBe(false)
})

it.runIf(hasTools)(long("a hook of plain git commit sees the index in a colocated workspace"), async () => {
  const { box } = await withFiles("jj")
  const answer = await hook(box, "pre-commit", "return [repo.backend, await staged(repo)]")
  await sh(box, "echo 2 >a; git commit -qam m")
  expect(await answer()).toEqual(["git", ["a"]])
})
