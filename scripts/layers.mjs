// Holds src/ to the layers of docs/architecture.md: imports point down only, and form no cycle. And within repo/,
// only a transaction can reach the disk or start a command of its own choice. The types cover the clients' writes.
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join, sep } from "node:path"

/** What each folder of src/ stands on. It may import these, and whatever they may. */
const layers = {
  process: [],
  credentials: [],
  diff: [],
  files: ["process"],
  hardened: ["files"],
  git: ["hardened", "credentials", "diff"],
  jj: ["git"],
  repo: ["jj"],
  forge: ["files", "credentials", "diff"],
  stack: ["repo", "forge"],
  operations: ["stack"],
  render: ["operations"],
  mcp: ["operations"],
  promises: ["testing"],
  extension: ["render"],
  explore: ["render"],
  cli: ["render", "mcp", "explore"],
  testing: ["operations"],
}

/** Packages that one layer keeps to itself. */
const owners = { "@modelcontextprotocol/": "mcp" }

/** The ways to change a repository that no type can rule out. */
const WRITES = [
  /\bfs\s*\.(?:write|append|rename|remove|rm|unlink|truncate|copy|link|symlink|chmod|chown|utimes|open|sink|makeDirectory)\w*/g,
  /(?<=^import (?!type )[^"]*)(?:\* as \w+|\b(?<!type )(?!type\b|exists|l?stat|read|watch\b|FSWatcher\b|from\b)\w+)(?=[^"]*"(?:node:)?fs(?:\/promises)?")/gm,
  /\bgit\s*\.run\(|\brunRaw\(|\bclient\s*\.run\(|\bwrites: "/g,
  /(?<=^import [^"]*)\b(?:writableFolder|replaceFile|writeSynced|makeSharedDirectory|makeWriter|plumbingOf|applyPlan)\b(?=[^"]*")/gm,
]

/** Where those may be used: the transactions, what they are built from, and the making of a repository. */
const MAY_WRITE =
  /^repo\/(?:(?:jj\/)?transaction\/|undo\/journal\/|clone\/|(?:lock|disk|folder|jj\/pin|git\/context|(?:git|jj)\/backend)\.ts$)/

const root = process.argv[2] ?? "src"
const layerOf = (file) => (file.includes(sep) ? file.split(sep)[0] : null)
const reaches = (from, to) => from === to || layers[from].some((below) => reaches(below, to))

const IMPORT = /^(?:import|export)\b[^"=(]*?(?<=from |import )"([^"]+)"|\bimport\("([^"]+)"\)/gm
const problems = []
const graph = new Map()

for (const file of readdirSync(root, { recursive: true }).filter((path) => /\.tsx?$/.test(path))) {
  const layer = layerOf(file)
  if (layer !== null && !(layer in layers)) {
    problems.push(`${file} is in no layer; add ${layer} to scripts/layers.mjs.`)
    continue
  }
  graph.set(file, [])
  const source = readFileSync(join(root, file), "utf8")
  if (layer === "repo" && !MAY_WRITE.test(file.replaceAll(sep, "/"))) {
    for (const [use] of WRITES.flatMap((pattern) => [...source.matchAll(pattern)])) {
      problems.push(`${file} uses ${use.replace(/[\s(]/g, "")} outside a transaction.`)
    }
  }
  for (const [, loaded, lazy] of source.matchAll(IMPORT)) {
    const name = loaded ?? lazy
    const owner = Object.entries(owners).find(([prefix]) => name.startsWith(prefix))?.[1] ?? layer
    if (owner !== layer) problems.push(`${file} imports ${name}, which only ${owner}/ may.`)
    if (!name.startsWith(".")) continue
    const stem = join(dirname(file), name.replace(/\.js$/, ""))
    const target = existsSync(join(root, `${stem}.tsx`)) ? `${stem}.tsx` : `${stem}.ts`
    const below = layerOf(target)
    const allowed = layer === null || (below === null ? target !== "index.ts" : reaches(layer, below))
    if (!allowed) problems.push(`${file} imports ${target}, which is not below ${layer}/.`)
    if (loaded) graph.get(file).push(target)
  }
}

const done = new Set()
const visit = (file, path) => {
  if (path.includes(file)) problems.push(`A cycle: ${[...path.slice(path.indexOf(file)), file].join(" > ")}.`)
  else if (!done.has(file)) {
    for (const target of new Set(graph.get(file))) visit(target, [...path, file])
    done.add(file)
  }
}
for (const file of graph.keys()) visit(file, [])

for (const problem of problems) console.error(problem)
process.exitCode = problems.length === 0 ? 0 : 1
