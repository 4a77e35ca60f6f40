import * as fs from "node:fs"
import { join, relative } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { hooksOf, hostNames, hosts } from "../../../src/cli/setup/hosts.js"
import { jsonc } from "../../../src/cli/setup/jsonc.js"
import { catalogue, offeredTools } from "../../../src/operations/catalogue.js"
import * as Repo from "../../../src/repo/Repo.js"
import { version } from "../../../src/version.js"
import { gitWith, layouts, live } from "../../support/layouts.js"
import { long } from "../../support/matrix.js"
import { projectRoot } from "../../support/tools.js"
import { json, ok, vcs, vcsWith } from "../support.js"

const ALL = hostNames.join(" ")

/** Every file, link and directory, outside the repository's own. */
const tree = (dir) =>
  Object.fromEntries(
    fs
      .readdirSync(dir, { recursive: true })
      .filter((path) => !/^\.(git|jj)(\/|$)/.test(path))
      .map((path) => {
        const [file, stat] = [join(dir, path), fs.lstatSync(join(dir, path))]
        const content = stat.isFile() ? fs.readFileSync(file, "latin1") : stat.isSymbolicLink() && fs.readlinkSync(file)
        return [path, [stat.mode, content]]
      }),
  )

const text = (box, path) => fs.readFileSync(join(box.dir, path), "utf8")
const parsed = (box, path) => jsonc.parse(text(box, path).replace("\uFEFF", ""))
const edit = (box, path, change) => {
  const document = JSON.parse(text(box, path))
  change(document)
  return box.write(path, JSON.stringify(document, null, 2))
}
const actions = ({ changes }) => changes.map(({ action, entry }) => `${action} ${entry}`)

const theirs = {
  ".mcp.json": "{}",
  ".claude/settings.json": '\uFEFF{\r\n\t"hooks": { "PreToolUse": [ ] }, // mine\r\n\t"model": "m",\r\n}',
  ".codex/config.toml": '# mine\nmodel = "m"',
  ".codex/hooks.json": "",
  ".cursor/hooks.json": '{"hooks":{"preToolUse":[{"command":"./mine.sh"}]}}\n',
  "dotfiles/gemini.json":
    '{\n    "hooks": {},\n    "mcpServers": {\n        "o": { "env": { "T": "s3cret" } }\n    }\n}\n',
}

for (const { name, backend, make } of layouts) {
  live(long(`sets up every host from a subdirectory, and leaves no trace, on ${name}`, name !== "git"), function* () {
    const box = yield* make
    for (const [path, content] of Object.entries(theirs)) yield* box.write(path, content)
    for (const dir of [".gemini", ".vscode"]) fs.mkdirSync(join(box.dir, dir))
    fs.symlinkSync("../dotfiles/gemini.json", join(box.dir, ".gemini/settings.json"))
    fs.chmodSync(join(box.dir, "dotfiles/gemini.json"), 0o640)
    const [before, below] = [tree(box.dir), box.at("dotfiles")]
    const record = join(box.dir, name === "jj alone" ? ".jj" : ".git", "vcs-setup.json")

    const shown = yield* ok(below, `setup ${ALL} --dry-run`)
    expect(shown).toContain(".gemini/settings.json -> dotfiles/gemini.json\n")
    expect([tree(box.dir), fs.existsSync(record)]).toEqual([before, false])

    const done = yield* ok(below, `setup ${ALL}`)
    expect(done).toMatch(/may not push/)
    expect(shown + done + fs.readFileSync(record, "utf8")).not.toContain("s3cret")
    const after = tree(box.dir)
    expect(after[".gemini/settings.json"]).toEqual(before[".gemini/settings.json"])
    expect(after["dotfiles/gemini.json"][0] & 0o777).toBe(0o640)
    expect(parsed(box, ".claude/settings.json").hooks.PostToolUseFailure[0].hooks[0].command).toBe("vcs hook claude")
    expect(parsed(box, ".cursor/hooks.json")).toMatchObject({
      version: 1,
      hooks: { preToolUse: [{ command: "./mine.sh" }, { command: "vcs hook cursor" }] },
    })
    expect(Object.keys(parsed(box, ".gemini/settings.json").mcpServers)).toEqual(["o", "vcs"])
    expect(text(box, ".agents/skills/vcs/SKILL.md")).toBe(
      fs.readFileSync(join(projectRoot, "skills/vcs/SKILL.md"), "utf8"),
    )

    expect((yield* json(box, `setup ${ALL}`)).changes).toEqual([])
    expect(tree(box.dir)).toEqual(after)

    yield* ok(box, "setup codex --remove")
    expect(tree(box.dir)).toHaveProperty([".agents/skills/vcs/SKILL.md"])
    yield* ok(below, "setup --remove")
    expect([tree(box.dir), fs.existsSync(record)], backend).toEqual([before, false])
  })
}

live("with --user, finds the installed hosts without starting one, and leaves no trace", function* () {
  const box = yield* gitWith({ "bin/gemini": "#!/bin/sh\ntouch ran\n" })
  const [home, codex] = ["user", "codex"].map((name) => join(box.dir, name))
  fs.mkdirSync(home)
  const env = { HOME: home, XDG_CONFIG_HOME: "", CLAUDE_CONFIG_DIR: "", GEMINI_CLI_HOME: "", CODEX_HOME: codex }
  const setup = (...args) => vcsWith(box.at("/"), { env: { ...env, PATH: join(box.dir, "bin") } }, "setup", ...args)
  expect(yield* setup("--user")).toMatchObject({ code: 3, stderr: expect.stringContaining("name one of claude") })
  expect(yield* setup("claude")).toMatchObject({ code: 3, stderr: expect.stringContaining("--user") })

  fs.chmodSync(join(box.dir, "bin/gemini"), 0o755)
  fs.mkdirSync(codex)
  fs.writeFileSync(join(home, ".claude.json"), '{\n  "userID": "u"\n}', { mode: 0o600 })
  const before = tree(box.dir)
  const { hosts, notes } = JSON.parse((yield* setup("--user", "--json")).stdout)
  expect(hosts).toEqual(["claude", "codex", "gemini"])
  expect(notes).toContainEqual(expect.stringContaining("vcs or vcs-mcp, which is not on PATH"))
  expect(text(box, "codex/config.toml")).toMatch(/^\[mcp_servers\.vcs\]\n/)
  yield* setup("Cursor", "vscode", "--user")
  expect(parsed(box, "user/.config/Code/User/mcp.json").servers.vcs.args).not.toContain("--repo")
  yield* setup("--user", "--remove")
  expect(tree(box.dir)).toEqual(before)
})

live("a removal keeps what the user has added or edited since, and says so", function* () {
  const box = yield* gitWith({ a: "" })
  yield* ok(box, "setup claude cursor")
  const mine = { type: "command", command: "./mine.sh" }
  yield* edit(box, ".claude/settings.json", (settings) => {
    settings.hooks.PreToolUse[0].hooks.push(mine)
    settings.hooks.PostToolUse[0].matcher = "Bash"
    settings.model = "m"
  })
  yield* edit(box, ".mcp.json", ({ mcpServers }) => mcpServers.vcs.args.push("--allow-write"))
  yield* edit(box, ".cursor/hooks.json", ({ hooks }) => hooks.preToolUse.unshift(mine))
  yield* box.write(".claude/skills/vcs/SKILL.md", "mine\n")
  yield* box.write(".agents/skills/other/SKILL.md", "other\n")
  const kept = ["keep mcpServers.vcs", "keep the skill"]
  const edited = tree(box.dir)

  expect(actions(yield* json(box, "setup claude cursor"))).toEqual(kept)
  expect(tree(box.dir)).toEqual(edited)
  expect(actions(yield* json(box, "setup --remove")).filter((it) => it.startsWith("keep"))).toEqual(kept)
  expect(parsed(box, ".claude/settings.json")).toEqual({
    hooks: { PreToolUse: [{ matcher: hosts.claude.events.PreToolUse, hooks: [mine] }] },
    model: "m",
  })
  expect(parsed(box, ".cursor/hooks.json")).toEqual({ version: 1, hooks: { preToolUse: [mine] } })
  for (const path of [".mcp.json", ".claude/skills/vcs/SKILL.md"]) expect(tree(box.dir)[path]).toEqual(edited[path])
  expect(fs.readdirSync(join(box.dir, ".agents/skills"))).toEqual(["other"])
})

live("what the user had before is neither doubled nor removed", function* () {
  const group = (command) => [{ hooks: [{ type: "command", command }] }]
  const hooks = { PreToolUse: group("/opt/bin/vcs hook claude"), PostToolUse: group("vcs hook claude") }
  const box = yield* gitWith({
    ".claude/settings.json": JSON.stringify({ hooks }),
    ".claude/skills/vcs/SKILL.md": fs.readFileSync(join(projectRoot, "skills/vcs/SKILL.md")),
    ".mcp.json": '{"mcpServers":{"vcs":{"command":"mine"}}}',
  })
  const before = tree(box.dir)
  expect(yield* ok(box, "setup claude")).toContain("keep mcpServers.vcs: yours differs")
  expect(parsed(box, ".claude/settings.json").hooks).toMatchObject(hooks)
  yield* ok(box, "setup claude --remove")
  expect(tree(box.dir)).toEqual(before)
})

live("updates what an earlier release wrote, and removes from a clone that has no record", function* () {
  const box = yield* gitWith({ a: "" })
  const before = tree(box.dir)
  const { server } = hosts.claude
  hosts.claude.server = () => ({ command: "vcs-mcp", args: ["--earlier"] })
  try {
    yield* ok(box, `setup ${ALL}`)
  } finally {
    hosts.claude.server = server
  }
  expect(actions(yield* json(box, "setup claude"))).toEqual(["update mcpServers.vcs"])
  expect(parsed(box, ".mcp.json")).toEqual({ mcpServers: { vcs: server(true) } })
  fs.rmSync(join(box.dir, ".git/vcs-setup.json"))
  yield* ok(box, "setup --remove")
  expect(tree(box.dir)).toEqual(before)
})

live("hosts whose files are linked to each other do not overwrite each other", function* () {
  const box = yield* gitWith({ ".mcp.json": "{}\n", ".cursor/rules": "", ".claude/rules": "", ".agents/skills/a": "" })
  fs.symlinkSync("../.mcp.json", join(box.dir, ".cursor/mcp.json"))
  fs.symlinkSync("../.agents/skills", join(box.dir, ".claude/skills"))
  const before = tree(box.dir)
  yield* ok(box, "setup claude cursor")
  expect(actions(yield* json(box, "setup claude cursor"))).toEqual(["keep mcpServers.vcs"])
  yield* ok(box, "setup --remove")
  expect(tree(box.dir)).toEqual(before)
})

live("refuses a file that it cannot use, before it changes any", function* () {
  const box = yield* gitWith({ a: "" })
  const refuses = function* (path, problem) {
    const before = tree(box.dir)
    expect(yield* vcs(box, "setup", ...hostNames)).toMatchObject({ code: 2, stderr: expect.stringMatching(problem) })
    expect(tree(box.dir)).toEqual(before)
    expect(yield* ok(box, "setup --remove")).toBe("There is nothing to remove.\n")
    fs.rmSync(join(box.dir, path), { recursive: true })
  }
  for (const [path, content, problem] of [
    [".vscode/mcp.json", '{\n"servers": {', /\.vscode\/mcp\.json, line 2 is not valid JSON/],
    [".vscode/mcp.json", "[]", /its content is not an object/],
    [".vscode/mcp.json", Buffer.from("\uFEFF{}", "utf16le"), /is not UTF-8/],
    [".gemini/settings.json", '{"hooks":{"AfterTool":{}}}', /"hooks\.AfterTool" is not a list/],
    [".cursor/hooks.json", '{"hooks":null}', /"hooks" is not an object/],
    [".codex/config.toml", "a = 1\na = 2\n", /line 2 is not valid TOML/],
    [".github", "", /needs a directory where the file \.github is/],
  ]) {
    yield* box.write(path, content)
    yield* refuses(path, problem)
  }
  fs.symlinkSync("../elsewhere", join(box.dir, ".mcp.json"))
  yield* refuses(".mcp.json", /is a link to .*elsewhere, which does not exist/)
})

live("takes the first checkpoint, which a removal deletes only while nothing has been recorded", function* () {
  const box = yield* gitWith({ a: "committed\n", ".gitignore": ".env\n" })
  yield* box.write(".env", "SECRET=1\n")
  yield* box.write("a", "edited\n")
  const stored = () =>
    [box.home, join(box.dir, ".git")]
      .flatMap((dir) => fs.readdirSync(dir, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile() && /vcs-/.test(relative(box.home, entry.parentPath)))
  const home = tree(box.home)
  yield* ok(box, "setup claude --dry-run")
  expect(stored()).toEqual([])
  yield* ok(box, "setup claude")
  expect(stored()).not.toEqual([])
  yield* ok(box, "setup --remove")
  expect([stored(), tree(box.home)]).toEqual([[], home])

  yield* ok(box, "setup claude")
  yield* box.git("checkout", "--", "a")
  expect(yield* ok(box, "setup --remove")).toContain("The checkpoints stay")
  const { items } = yield* json(box, "op-log")
  expect(items).toMatchObject([{ description: "vcs setup --remove" }, { lost: ["a"] }])
  yield* ok(box, `undo ${items[1].id}`)
  expect(yield* box.read("a")).toBe("edited\n")
})

live("the doctor says which hosts are set up, and whether checkpoints arrive", function* () {
  const box = yield* gitWith({ ".claude/settings.json": '{"disableAllHooks":true}' })
  expect(yield* ok(box, "setup claude codex")).toContain("disableAllHooks in .claude/settings.json turns the hooks off")
  fs.rmSync(join(box.dir, ".codex/config.toml"))
  expect(yield* json(box, "doctor")).toMatchObject({
    agents: [
      { host: "claude", scope: "project", server: true, hooks: false, skill: true },
      { host: "codex", scope: "project", server: false, hooks: true, skill: true },
    ],
    checkpoints: { lastHook: null },
  })
  yield* Effect.flatMap(Repo.Repo, (repo) => repo.checkpoint({ author: "codex" })).pipe(
    Effect.provide(Repo.layer(box.dir)),
    Effect.provide(box.layer),
  )
  expect(yield* ok(box, "doctor")).toMatch(/no server; run `vcs setup codex`.*arrived from codex \d+s ago/s)
})

it.each(hostNames)("the server of %s can undo, writes only locally, and fits", (host) => {
  const { args } = hosts[host].server(true)
  const [toolsets, allowTools] = ["--toolsets", "--allow-tools"].map((flag) => args[args.indexOf(flag) + 1].split(","))
  const names = offeredTools({ toolsets, allowTools }).map(({ name }) => name)
  expect(names).toEqual(expect.arrayContaining([...allowTools, "repo_undo", "repo_op_log", "repo_restore"]))
  expect(catalogue.filter(({ name, access }) => names.includes(name) && access === "remoteWrite")).toEqual([])
  expect(names.length).toBeLessThanOrEqual(host === "cursor" ? 40 : 56)
})

it("the plugin for Claude Code has what setup writes, and is packed", () => {
  const read = (path) => JSON.parse(fs.readFileSync(join(projectRoot, path), "utf8"))
  const { name, mcpServers, hooks, ...plugin } = read(".claude-plugin/plugin.json")
  expect(plugin.version).toBe(version)
  expect(mcpServers).toEqual({ vcs: hosts.claude.server(false) })
  expect(hooks).toEqual(Object.fromEntries(hooksOf("claude").map(([event, item]) => [event, [item]])))
  expect(read(".claude-plugin/marketplace.json").plugins).toEqual([{ name, source: "./" }])
  expect(read("package.json").files).toEqual(expect.arrayContaining([".claude-plugin", "skills"]))
})
