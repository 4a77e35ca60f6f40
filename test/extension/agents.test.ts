// The real Codex and Gemini CLI, set up by `vcs setup`, on a scripted model server. Only agents.mjs runs these.
import { mkdirSync, symlinkSync } from "node:fs"
import { networkInterfaces } from "node:os"
import { delimiter, join } from "node:path"
import { describe, expect } from "@effect/vitest"
import { Effect } from "effect"
import { finish, serverBin, vcs, vcsBin } from "../support/commands.js"
import { live } from "../support/layouts.js"
import { serve } from "../support/loopback.js"
import { changes, holdings } from "../support/lossless.js"
import { unsavedWork, WRECK } from "../support/wreck.js"

const prefix = process.env.AGENTS_PREFIX

const codex = {
  name: "codex",
  cli: "@openai/codex/bin/codex.js",
  // A person trusts each hook once, in /hooks. Codex's own sandbox would keep the shell out of .git.
  args: ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", "Go."],
  variables: () => ({}),
  settings: (url, dir) => [
    ".codex/config.toml",
    `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false }
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
[projects."${dir}"]
trust_level = "trusted"
`,
  ],
  shell: (cmd) => ({ type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd }) }),
  edit: (path, line) => ({
    type: "custom_tool_call",
    name: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`,
  }),
  ours: (name) => ({ type: "function_call", namespace: "mcp__vcs", name, arguments: "{}" }),
  editTool: "apply_patch",
  events: (call, id) => [
    {
      type: "response.output_item.done",
      item: call ? { ...call, call_id: id } : { type: "message", role: "assistant", content: [] },
    },
    { type: "response.completed", response: { id } },
  ],
}

const gemini = {
  name: "gemini",
  cli: "@google/gemini-cli/bundle/gemini.js",
  args: ["--yolo", "--model", "gemini-2.5-pro", "--prompt", "Go."],
  variables: (url) => ({ GEMINI_API_KEY: "none", GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: "true" }),
  settings: () => [
    ".gemini/settings.json",
    JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
    }),
  ],
  shell: (command) => ({ name: "run_shell_command", args: { command } }),
  edit: (path, line) => ({ name: "write_file", args: { file_path: path, content: `${line}\n` } }),
  ours: (name) => ({ name: `mcp_vcs_${name}`, args: {} }),
  editTool: "write_file",
  events: (functionCall) => {
    const parts = [functionCall ? { functionCall } : { text: "Done." }]
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }]
  },
}

describe.skipIf(prefix === undefined).each([codex, gemini])("$name", (host) => {
  for (const flags of [[], ["--user"]]) {
    live(
      `wrecks a repository after \`${["vcs setup", ...flags].join(" ")}\`, and one command restores it`,
      function* () {
        expect(Object.keys(networkInterfaces())).toEqual(["lo"])
        const box = yield* unsavedWork
        const states = []
        const calls = [host.edit("plan.txt", "the plan"), host.shell(WRECK), host.ours("repo_op_log")]
        const model = yield* serve(async () => {
          const turn = states.push(await Effect.runPromise(holdings(box))) - 1
          const body = host.events(calls[turn], `turn${turn}`).map((event) => `data: ${JSON.stringify(event)}\n\n`)
          return { headers: { "content-type": "text/event-stream" }, body: body.join("") }
        })
        const [file, text] = host.settings(model.url, box.dir)
        yield* box.write(join(box.home, file), text)
        const bin = join(box.home, "bin")
        mkdirSync(bin)
        symlinkSync(vcsBin, join(bin, "vcs"))
        symlinkSync(serverBin, join(bin, "vcs-mcp"))
        const env = { ...box.env, ...host.variables(model.url), PATH: bin + delimiter + box.env.PATH }
        const where = { dir: box.dir, env }
        expect(yield* vcs(where, "setup", host.name, ...flags)).toMatchObject({ code: 0 })

        const ran = yield* finish(where, process.execPath, [join(prefix, "node_modules", host.cli), ...host.args])
        expect(ran.code, ran.stderr).toBe(0)
        const [, before, after] = states
        expect(before["file plan.txt"]).toContain("the plan")
        expect(Object.keys(after).filter((name) => /\.env|plan|idea|stash/.test(name))).toEqual([])

        const [first, , told, last] = model.seen.map(({ body }) => body)
        expect(first).toContain("vcs/SKILL.md")
        const [, id] = /Work was lost .*?`vcs undo (\w+)`/.exec(told) ?? []
        expect(last, "the answer of the server").toMatch(new RegExp(`items\\W+id\\W+${id}`))
        const { items } = JSON.parse((yield* vcs(where, "op-log", "--json")).stdout)
        expect(items).toMatchObject([
          { id, author: host.name, description: expect.stringContaining(WRECK) },
          { author: host.name, description: expect.stringMatching(`${host.editTool} .*plan.txt`) },
        ])
        expect(yield* vcs(where, "undo", id)).toMatchObject({ code: 0 })
        expect(changes(before, yield* holdings(box))).toEqual([])
      },
    )
  }
})
