// Between tool calls, transcripts and command lines.
import { Effect, Record } from "effect"
import { split } from "shlex"
import { expect, it } from "vitest"
import { readLine } from "../../src/cli/argv.js"
import { commands } from "../../src/cli/commands/index.js"
import { parseLine } from "../../src/cli/parse.js"
import { syntaxOf } from "../../src/cli/routes.js"
import { commandLine, readCall } from "../../src/explore/page/callText.js"
import { catalogue } from "../../src/operations/catalogue.js"
import { parametersOf } from "../../src/operations/parameters.js"

const args = { rev: "a: (b)", limit: 5 }
const json = JSON.stringify(args)

it.each([
  `{"name":"repo_log","arguments":${json}}`,
  `{"content":[{"type":"text"},{"type":"tool_use","name":"mcp__my_repo_tools__repo_log","input":${json}}]}`,
  `{"type":"function","function":{"name":"vcs_repo_log","arguments":${JSON.stringify(json)}}}`,
  `{"jsonrpc":"2.0","method":"tools/call","params":{"name":"repo_log","arguments":${json}}}`,
  `\`\`\`json\r\n{"tool":"repo_log","args":${json}}\r\n\`\`\`\r\n`,
  ` repo_log ${json}`,
  `vcs.repo_log(${json})`,
  '⏺ vcs - repo_log (MCP)(rev: "a: (b)", limit: 5)',
  'repo_log(rev="a: (b)", limit=5)',
])("reads the call %s", (text) => expect(readCall(text)).toEqual({ name: "repo_log", arguments: args }))

it("reads every tool's bare name, and nothing that is no call", () => {
  for (const { name } of catalogue) expect(readCall(name)).toEqual({ name, arguments: {} })
  for (const text of ["", "hello", "7", "{", '{"name":"Bash"}', "repo_log {limit", "repo_log is a tool"]) {
    expect(readCall(text), text).toBeUndefined()
  }
})

const sample = (shape, word) => {
  if (shape.type === "array") return [sample(shape.items, word), sample(shape.items, "second")]
  return { integer: 7, boolean: true }[shape.type] ?? shape.choices?.[0] ?? word
}

// A subcommand may take a list where its tool takes one value, and a link for a number.
const asText = Record.map((value) => [value].flat().map(String))

it.each(["plain", "-it's $HOME; `a`\nb"])("vcs reads the command of every read as its call, with %j", (word) => {
  for (const { name, command, input } of catalogue.filter(({ access }) => access === "read")) {
    const parameters = parametersOf(input.ast)
    const given = Object.fromEntries(parameters.map((each) => [each.name, sample(each.shape, word)]))
    const words = split(commandLine({ command, parameters }, { name, arguments: given }))
    const syntax = syntaxOf({ command: commands.find(({ words }) => words === command[0]) })
    const line = readLine(syntax, words.slice(1 + command[0].split(" ").length))
    const values = Effect.runSync(Effect.flatMap(line, (read) => parseLine(syntax, read)))
    expect(asText(values), name).toEqual(asText(given))
  }
})
