// Reads what a built package offers, as flat lists of facts. `release.json` is what these gave for the release.
import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"

/** The tools that a server with these settings lists. */
export const listTools = async (createMcpServer, settings) => {
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair()
  await createMcpServer(settings).connect(serverSide)
  const client = new Client({ name: "test", version: "0" })
  await client.connect(clientSide)
  const { tools } = await client.listTools()
  await client.close()
  return tools
}

/** Each value that a JSON Schema takes, as `path: type` or `path = choice`. */
export const accepted = (schema, path = "") => [
  ...(schema.enum?.map((choice) => `${path} = ${choice}`) ?? [schema.type ?? []].flat().map((t) => `${path}: ${t}`)),
  ...(schema.anyOf ?? []).flatMap((member) => accepted(member, path)),
  ...(schema.items ? accepted(schema.items, `${path}[]`) : []),
  ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => accepted(inner, `${path}.${name}`)),
]

/** The paths that a JSON Schema insists on. */
export const required = (schema, path = "") => [
  ...(schema.required ?? []).map((name) => `${path}.${name}`),
  ...(schema.items ? required(schema.items, `${path}[]`) : []),
  ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => required(inner, `${path}.${name}`)),
]

/** A command's slots, in order, and its flags as `--name`, `--name takes a value`, `-n means --name` and so on. */
export const readHelp = async (root, command) => {
  const [program, ...words] = command.split(" ")
  const bin = join(root, "dist/bin", `${program}.js`)
  const { stdout } = await promisify(execFile)(process.execPath, [bin, ...words, "--help"])
  const usage = new RegExp(`^ +${command} (.*)\\[flags\\]$`, "m").exec(stdout)[1]
  const flags = [...stdout.matchAll(/^ {2}((?:--?[\w-]+(?:, )?)+)( [^ \n]+)?(.*)$/gm)].flatMap(
    ([, all, value, rest]) => {
      const [name, ...aliases] = all.split(", ").reverse()
      const choices = /One of ([^.]+)/.exec(rest)?.[1].split(", ") ?? []
      return [
        value ? `${name} takes a value` : name,
        ...aliases.map((alias) => `${alias} means ${name}`),
        ...choices.map((choice) => `${name} = ${choice}`),
        ...(/Repeatable/.test(rest) ? [`${name} repeats`] : []),
      ]
    },
  )
  return { usage: usage.match(/--\S+ \S+|\S+/g) ?? [], flags }
}
