// Generates the parts of the docs that follow from the code. Rewrite them with `npx vitest run test/docs -u`.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { SchemaAST } from "effect"
import { expect, it } from "vitest"
import { commands } from "../../src/cli/commands/index.js"
import { spellingOf, usage } from "../../src/cli/help.js"
import { features } from "../../src/forge/features.js"
import * as gitea from "../../src/forge/gitea/server.js"
import * as github from "../../src/forge/github/server.js"
import * as gitlab from "../../src/forge/gitlab/server.js"
import { catalogue } from "../../src/operations/catalogue.js"
import { toolsets } from "../../src/operations/Operation.js"
import { isShared, parametersOf } from "../../src/operations/parameters.js"
import { projectRoot } from "../support/tools.js"

const code = (text) => `\`${text}\``
const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n")

const typeOf = (shape) => {
  if (shape.type === "array") return `list of ${typeOf(shape.items)}`
  if (shape.type === "object") return code(`{${shape.fields.map(({ name }) => name).join(", ")}}`)
  return shape.choices?.map(code).join(", ") ?? shape.type
}

const fieldsOf = ({ ast }) => {
  if (SchemaAST.isUnion(ast)) return ast.types.map((ast) => fieldsOf({ ast })).join(" or ")
  const names = SchemaAST.isTypeLiteral(ast)
    ? ast.propertySignatures.map((f) => f.name + (f.isOptional ? "?" : ""))
    : null
  return names === null ? "strings" : code(`{${names.join(", ")}}`)
}

const answerOf = ({ form, schema, extra }) =>
  ({
    Text: "plain text",
    Value: `${fieldsOf(schema)}${extra ? `, and ${fieldsOf(extra)}` : ""}`,
    List: `a list of ${fieldsOf(schema)}${extra ? `, and ${fieldsOf(extra)}` : ""}`,
  })[form]

const entry = (operation) => {
  const { name, description, access, destructive, idempotent, core, command, input, output } = operation
  const traits = [
    access === "read" ? "read" : "write",
    destructive && "destructive",
    idempotent && "idempotent",
    core && "core",
  ]
  const subcommand = commands.find(({ words }) => words === command[0])
  const aliases = (subcommand.aliases ?? []).map((alias) => code(spellingOf(subcommand, alias)))
  const parameters = parametersOf(input.ast).filter((parameter) => !isShared(parameter))
  return [
    `### ${name}`,
    `${description} *(${traits.filter(Boolean).join(", ")})*`,
    [
      `- Command: ${code(usage(subcommand))}`,
      ...(aliases.length > 0 ? [`- Aliases: ${aliases.join(", ")}`] : []),
      ...parameters.map(
        (p) =>
          `- ${code(p.name + (p.required ? "" : "?"))} (${typeOf(p.shape)})${p.description ? `: ${p.description}` : ""}`,
      ),
      `- Answers ${answerOf(output)}`,
    ].join("\n"),
  ].join("\n\n")
}

it("docs/tools.md is the catalogue", async () => {
  const page = [
    "# Tool reference",
    "Generated from the operation catalogue, by toolset. `?` marks an optional argument. Lists also take `limit` and `offset`, " +
      "`repo_*` tools take `worktree`, and `forge_*` tools take `platform`, `owner` and `repo`: see [mcp.md](mcp.md).",
    ...toolsets.flatMap((toolset) => [
      `## ${toolset}`,
      ...catalogue.filter((each) => each.toolset === toolset).map(entry),
    ]),
  ]
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/tools.md")
})

it("the support matrix in docs/forges.md is what the code answers", async () => {
  const range = (from, to, name) => Array.from({ length: to - from + 1 }, (_, n) => name(from + n))
  const servers = {
    GitHub: [github, [null]],
    GitLab: [gitlab, range(14, 19, (major) => range(0, 11, (minor) => `${major}.${minor}`)).flat()],
    Gitea: [gitea, range(20, 30, (minor) => `1.${minor}`)],
    Forgejo: [gitea, range(7, 20, (major) => `${major}.0+gitea-1.22.0`)],
  }
  const support = (feature) =>
    Object.values(servers).map(([{ unsupported }, versions]) => {
      const first = versions.findIndex((version) => !unsupported(version).includes(feature))
      return first === -1 ? "no" : first === 0 ? "yes" : `from ${versions[first].split("+")[0]}`
    })
  const rows = features.map((feature) => [code(feature), ...support(feature)])
  const matrix = table(
    ["Operation, or `operation:option`", ...Object.keys(servers)],
    [
      ...rows.filter((row) => row.slice(1).some((cell) => cell !== "yes")),
      ["Everything else", "yes", "yes", "yes", "yes"],
    ],
  )
  const page = readFileSync(join(projectRoot, "docs/forges.md"), "utf8")
  expect(page).toContain("<!-- matrix -->")
  await expect(page.replace(/(?<=<!-- matrix -->\n).*(?=<!-- \/matrix -->)/s, () => `${matrix}\n`)).toMatchFileSnapshot(
    "../../docs/forges.md",
  )
})
