// The packed package in the real hosts, with a scripted model and no network. omp.mjs adds OMP to them.
import { execFileSync } from "node:child_process"
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { afterAll, beforeAll, describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { catalogue, instructions } from "../../src/operations/catalogue.js"
import { Sandbox } from "../../src/testing/index.js"
import { finish, overMcp, vcs } from "../support/commands.js"
import { gitWith, live } from "../support/layouts.js"
import { serve } from "../support/loopback.js"
import { changes, holdings } from "../support/lossless.js"
import { hasTools, node22, projectRoot, toolsDir } from "../support/tools.js"
import { unsavedWork, WRECK } from "../support/wreck.js"

const pi = {
  name: "Pi",
  prefix: join(toolsDir, "pi"),
  runtime: node22,
  cli: "@earendil-works/pi-coding-agent/dist/bundle/cli.js",
  // The calls with which a model reaches a tool that is not in its prompt.
  reach: (name, args) => [
    ["tool_search", { query: name }],
    [name, args],
  ],
}

const omp = (prefix) => {
  const builds = join(prefix, "node_modules/@oven")
  return {
    name: "OMP",
    prefix,
    runtime: join(builds, readdirSync(builds)[0], "bin/bun"),
    cli: "@oh-my-pi/pi-coding-agent/dist/cli.js",
    reach: (name, args) => [["write", { path: `xd://${name}`, content: JSON.stringify(args) }]],
  }
}

const hosts = process.env.OMP_PREFIX ? [pi, omp(process.env.OMP_PREFIX)] : [pi]
const width = 60
const plain = (rows) => rows.map((row) => stripVTControlCharacters(row).trim()).filter(Boolean)

describe.skipIf(!hasTools).each(hosts)("$name", ({ name, prefix, runtime, cli, reach }) => {
  let unpacked = ""
  beforeAll(() => {
    unpacked = mkdtempSync(join(tmpdir(), "vcs-packed-"))
    // npm 10 runs `prepare` in spite of --ignore-scripts, which would rebuild dist under the other tests.
    const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"))
    writeFileSync(join(unpacked, "package.json"), JSON.stringify(manifest))
    cpSync(join(projectRoot, "dist"), join(unpacked, "dist"), { recursive: true })
    const options = { cwd: unpacked, encoding: "utf8", stdio: "pipe" }
    const tarball = execFileSync("npm", ["pack", "--ignore-scripts", "--offline", "--no-update-notifier"], options)
    execFileSync("tar", ["-xzf", tarball.trim()], options)
  })
  afterAll(() => rmSync(unpacked, { recursive: true, force: true }))

  /** Installs the package as a user does, and plays a script. Without `replies` there is no UI. */
  const play = (box, script, variables = {}) =>
    Effect.gen(function* () {
      const offline = { PI_OFFLINE: "1", PI_TELEMETRY: "0", OTEL_SDK_DISABLED: "true", COLORTERM: "truecolor" }
      const where = { dir: box.dir, env: { ...box.env, ...offline, ...variables } }
      const install = [join(prefix, "node_modules", cli), "install", join(unpacked, "package")]
      expect(yield* finish(where, runtime, install)).toMatchObject({ code: 0 })
      const driver = join(projectRoot, `test/extension/drivers/${name.toLowerCase()}.mjs`)
      const { code, stdout, stderr } = yield* finish(
        where,
        runtime,
        [driver],
        JSON.stringify({ prefix, width, ...script }),
      )
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" })
      const played = JSON.parse(stdout)
      expect(played.errors).toEqual([])
      for (const { widest } of played.results) expect(widest).toBeLessThanOrEqual(width)
      return played
    })

  live("reads, writes when the user agrees, and renders both", function* () {
    const box = yield* gitWith({ a: "old\n" })
    const lines = [`\t${"漢字🙂".repeat(20)}\x1b[2J`, ...Array.from({ length: 20 }, (_, n) => `line ${n}`)]
    yield* box.write("a", `${lines.join("\r\n")}\r\n`)
    const mcp = yield* overMcp(box)
    const reads = [
      ["repo_diff", {}],
      ["repo_log", { limit: "#1", rev: null }],
      ["repo_log", { rev: "nowhere" }],
      ["repo_log", { limit: "many" }],
    ]
    const expected = yield* Effect.forEach(reads, (read) => mcp.answer(...read))
    const commit = (message) => ["repo_commit", { paths: ["a"], message }]
    const { results, asked, tools, inPrompt, prompt } = yield* play(box, {
      calls: [...reads, commit("Declined"), commit("Agreed"), ...reach("repo_tag_create", { name: "v1" })],
      replies: [false, true, true],
    })

    expect(results.slice(0, reads.length)).toMatchObject(expected)
    const [diff, , failed, , declined, agreed] = results
    expect(asked).toEqual([
      expect.stringMatching(/^Run repo_commit\?\n.*\npaths: \["a"\]\nmessage: "Declined"$/s),
      expect.stringContaining('message: "Agreed"'),
      expect.stringMatching(/^Run repo_tag_create/),
    ])
    expect(declined).toMatchObject({ isError: true, text: expect.stringContaining("The user declined") })
    expect(yield* box.git("log", "--format=%s")).toBe("Agreed\nbase")
    const head = yield* box.git("rev-parse", "v1")
    expect(JSON.parse(agreed.text)).toMatchObject({ id: head })

    expect(plain(agreed.collapsed).slice(0, 3)).toEqual([
      'repo_commit paths=["a"] message=Agreed',
      `main  ${head.slice(0, 10)}  committed 1 file`,
      "On main, 2 commits, newest first:",
    ])
    expect(plain(failed.collapsed).join("")).toContain("nowhere")
    expect(plain(diff.collapsed).at(-1)).toBe("… expand for more")
    expect(plain(diff.expanded).at(-1)).toBe("+line 19")
    expect(plain(diff.expanded).join("")).toContain(`${"漢字🙂".repeat(20)}\\x1b[2J`)
    const colourOf = (text) => /38;[\d;]+m(?=[-+])/.exec(diff.expanded.find((row) => row.includes(text)))[0]
    expect(colourOf("+line 19")).not.toBe(colourOf("-old"))

    const ours = (names) => names.filter((tool) => /^(repo|forge)_/.test(tool)).sort()
    const named = (keep) => ours(catalogue.filter(keep).map((operation) => operation.name))
    expect(ours(inPrompt)).toEqual(named(({ core }) => core))
    expect(ours(tools)).toEqual(named(() => true))
    expect(prompt.split(instructions)).toHaveLength(2)
  })

  live("without a UI, runs only the writes that are allowed; on jj, offers jj's tools; reaches a forge", function* () {
    const box = yield* Sandbox.jj()
    const forge = yield* serve(({ url }) => ({
      body: url.includes("/pulls") ? [] : { version: "1.25.0", max_response_items: 50 },
    }))
    yield* box.jj("git", "remote", "add", "origin", `${forge.url}/owner/project.git`)
    yield* box.write("a", "a\n")
    const calls = [
      ["repo_commit", { paths: ["a"], message: "Allowed" }],
      ["repo_create_branch", { name: "refused" }],
      ["forge_pr_list", {}],
      ...reach("repo_op_log", {}),
    ]
    const variables = { VCS_ALLOW_TOOLS: "repo_commit", FORGES_GITEA_BASE_URL: forge.url, GITEA_TOKEN: "token" }
    const { results } = yield* play(box, { calls }, variables)
    const [allowed, refused, pulls] = results
    expect(allowed.isError).toBe(false)
    expect(refused).toMatchObject({ isError: true, text: expect.stringContaining("VCS_ALLOW_WRITE=1") })
    expect(yield* box.jj("log", "--no-graph", "-r", "@-", "-T", "description")).toBe("Allowed")
    expect(yield* box.jj("bookmark", "list")).not.toContain("refused")
    expect(pulls.text).toMatch(/^\{"items":\[\]/)
    expect(forge.seen.at(-1).url).toContain("/repos/owner/project/pulls")
    expect(results.at(-1)).toMatchObject({ isError: false, text: expect.stringContaining('"description"') })
  })

  live("wrecks a repository through its own shell, and one command restores it", function* () {
    const box = yield* unsavedWork
    const before = yield* holdings(box)
    const { results } = yield* play(box, { calls: [["bash", { command: `${WRECK} && false` }]] })
    expect(Object.keys(yield* holdings(box)).filter((held) => /\.env|notes|idea|stash/.test(held))).toEqual([])
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringContaining("Deleted branch idea") })
    const [, id] = /\nWork was lost .* repo_undo with operation "(\w+)"/.exec(results[0].text)
    const { undone } = JSON.parse((yield* vcs(box, "undo", id, "--json")).stdout)
    expect(undone).toMatchObject({ author: name.toLowerCase(), description: expect.stringContaining(WRECK) })
    expect(changes(before, yield* holdings(box))).toEqual([])
  })

  if (name === "OMP") {
    live("asks once about each write when OMP itself is set to ask", function* () {
      const box = yield* gitWith({ a: "a\n" })
      yield* box.write("a", "changed\n")
      const calls = [
        ["repo_create_branch", { name: "next" }],
        ...reach("repo_tag_create", { name: "v1" }),
        ["repo_commit", { paths: ["a"], message: "Allowed" }],
      ]
      const script = { calls, replies: [true, true, true], approvalMode: "always-ask" }
      const { asked } = yield* play(box, script, { VCS_ALLOW_TOOLS: "repo_commit" })
      expect(asked).toEqual([
        expect.stringMatching(/^Run repo_create_branch/),
        expect.stringContaining("repo_tag_create"),
        expect.stringContaining('Allow tool: repo_commit\npaths: ["a"]\nmessage: "Allowed"'),
      ])
      expect(yield* box.git("for-each-ref", "--format=%(refname:short)")).toBe("main\nnext\nv1")
    })
  }
})
