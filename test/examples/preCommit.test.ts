import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { api, closing, committed } from "../promises/support.js"
import { long } from "../support/matrix.js"
import { hasTools, projectRoot } from "../support/tools.js"
import { installedExample } from "./installed.js"

const source = readFileSync(join(projectRoot, "examples/pre-commit.mjs"), "utf8")

const install = async (box, script = installedExample("pre-commit.mjs")) => {
  await box.write("../hooks/pre-commit", `#!/bin/sh\nexec "${process.execPath}" "${script}"\n`)
  await box.run("chmod", "+x", "../hooks/pre-commit")
  await box.git("config", "--global", "core.hooksPath", join(box.dir, "../hooks"))
}
const sh = (box, script) => box.run("sh", "-ec", script)
const stored = async (box, path) => await sh(box, `git show 'HEAD:${path}'; echo`)

it("runs no raw command, and the manual shows it as it is", () => {
  expect(source).not.toMatch(/\.run(Raw)?\(/)
  expect(readFileSync(join(projectRoot, "docs/hooks.md"), "utf8")).toContain(source)
})

it("formats a first commit of every kind of file, and leaves unstaged edits alone", async () => {
  const box = closing(await api.openSandbox())
  await install(box)
  const odd = ["-n", "[id].ts", 'é "q"\tb\nc', ":(x)"]
  for (const name of [...odd, "i.ts", "gone", "linked"]) await box.write(name, "x \n")
  await sh(
    box,
    String.raw`printf 'a \0 \n' >binary; printf 'caf\351 \r\nend\t' >latin; echo 'run ' >tool; chmod +x tool; ln -s 'to ' link
    echo 'staged ' >part; git add .; git rm -q --cached i.ts
    echo 'unstaged ' >>part; rm gone linked; ln -s i.ts linked; git commit -qm First`,
  )
  for (const name of odd) expect([await stored(box, name), await box.read(name)]).toEqual(["x\n", "x\n"])
  expect(await Promise.all(["binary", "link", "part", "gone", "tool"].map((name) => stored(box, name)))).toEqual([
    "a \0 \n",
    "to ",
    "staged\n",
    "x\n",
    "run\n",
  ])
  expect(readFileSync(join(box.dir, "latin"), "latin1")).toBe("café\r\nend")
  expect([await box.read("part"), await box.read("i.ts")]).toEqual(["staged \nunstaged \n", "x \n"])
  expect(await box.git("ls-tree", "HEAD", "tool")).toMatch(/^100755/)
  expect(await box.git("status", "--short")).toBe(" D gone\n T linked\n M part\n?? i.ts")
})

it.each([
  ["git commit -qam m", "a\n", "b\n", "?? new"],
  ["git commit -qm m a", "a\n", "old\n", "D  gone\nM  kept\nR  from -> to\n?? new"],
  [long("git commit -qim m a"), "a\n", "b\n", "?? new"],
])("formats what is committed by %s", async (command, a, kept, status) => {
  const { box } = await committed()
  await box.commit({ a: "old\n", kept: "old\n", gone: "gone\n", from: "moved\n" })
  await install(box)
  await sh(box, "echo 'a ' >a; echo 'b ' >kept; git add kept; git rm -q gone; git mv from to; echo 'n ' >new")
  await sh(box, command.replace("[long]", ""))
  expect([await stored(box, "a"), await stored(box, "kept"), await box.read("new")]).toEqual([a, kept, "n \n"])
  expect(await box.git("status", "--short")).toBe(status)
})

it.each(hasTools ? ["git", "jj"] : ["git"])("formats what repo.commit commits, on %s", async (backend) => {
  const { box, repo } = await committed(backend)
  await install(box)
  await sh(box, "echo 'a2 ' >a; echo 'b ' >b")
  await repo.commit({ paths: ["a"], message: "m" })
  expect([await stored(box, "a"), await box.read("a"), await box.read("b")]).toEqual(["a2\n", "a2\n", "b \n"])
  expect((await repo.status()).map(({ path }) => path)).toEqual(["b"])
})

it(long("keeps the CRLF of a checkout"), async () => {
  const { box } = await committed()
  await install(box)
  await sh(box, String.raw`git config core.autocrlf true; printf 'b \r\n' >a; git commit -qam m`)
  expect([await stored(box, "a"), await box.read("a"), await box.git("diff")]).toEqual(["b\n", "b\r\n", ""])
})

it("updates a filtered file, unless that would lose what the filter strips or an edit that git overlooks", async () => {
  const { box } = await committed()
  await install(box)
  await sh(
    box,
    `git config filter.r.clean 'grep -v output | tr a-z n-za-m'; git config filter.r.smudge 'tr a-z n-za-m'
    echo '*.r filter=r' >.gitattributes; echo 'abc ' | tee f.r hidden >o.r; echo output >>o.r; chmod +x f.r; git add .
    git update-index --assume-unchanged hidden; echo edit >>hidden; git commit -qm m`,
  )
  expect(await Promise.all([stored(box, "f.r"), ...["f.r", "o.r", "hidden"].map((name) => box.read(name))])).toEqual([
    "nop\n",
    "abc\n",
    "abc \noutput\n",
    "abc \nedit\n",
  ])
  expect(await box.git("status", "--short")).toBe(" M o.r")
})

it.each([
  ["git commit -qm m", 9],
  [long("git commit -qm m a"), 2],
])("the manual's hook for a formatter of files keeps a merge and every edit, under %s", async (command, line) => {
  const { box } = await committed()
  await box.commit({ a: "1\n2\n3\n4\n5\n6\n7\n8\n9\n", hidden: "1\n" })
  const [, code] = readFileSync(join(projectRoot, "docs/hooks.md"), "utf8").match(/```js\n(import \{ exec.*?)```/s)
  const script = installedExample(`on-files-${line}.mjs`)
  writeFileSync(script, code.replace('"my-formatter", [', '"sh", [process.env.HOME + "/format", '))
  await install(box, script)
  await box.write(`${box.home}/format`, `perl -pi -e 's/ +$//' "$@"; rm ~/works`)
  const isPartial = line === 2
  await sh(
    box,
    `${isPartial ? "" : "git merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m side HEAD^{tree})"}
    perl -pi -e 's/1/one /' a hidden; git add .; git update-index --assume-unchanged hidden; echo edit >>hidden
    perl -pi -e 's/${line}/edit/' a`,
  )
  const state = () => sh(box, "git diff; git diff --cached; cat hidden; ls .git | grep -E 'MERGE_HEAD|patch' || true")
  const before = await state()
  await expect(sh(box, command.replace("[long]", ""))).rejects.toMatchObject({ exitCode: 1 })
  expect(await state()).toBe(before)
  await sh(box, `touch ~/works; ${command.replace("[long]", "")}`)
  expect(await stored(box, "a")).toMatch(isPartial ? /^one\nedit\n/ : /^one\n2\n.*9\n$/s)
  expect([await box.read("a"), await box.read("hidden")]).toEqual([
    expect.stringMatching(/^one\n.*edit/s),
    "one \nedit\n",
  ])
  expect((await box.git("show", "-s", "--format=%p")).split(" ")).toHaveLength(isPartial ? 1 : 2)
})

it("changes nothing if the formatter throws", async () => {
  const { box, first } = await committed()
  const failing = installedExample("pre-commit-failing.mjs")
  writeFileSync(failing, source.replace("async (text) =>", '$& text.startsWith("bad") ? Promise.reject("no") :'))
  await install(box, failing)
  await sh(box, "echo 'good ' >a; echo 'bad ' >b; git add .; echo edit >>b")
  const state = () => sh(box, "git diff; git diff --cached; git stash list")
  const before = await state()
  await expect(box.git("commit", "-m", "m")).rejects.toMatchObject({ exitCode: 1 })
  expect([await state(), await box.git("rev-parse", "HEAD")]).toEqual([before, first])
})
