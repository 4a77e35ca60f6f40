// Holds src/ to the layers of docs/architecture.md, and repo/ to the order of its topics: imports point down only, and
// form no cycle. And within repo/, only a transaction can reach the disk or start a command of its own choice. The
// types cover the clients' writes.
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

/** The folders of repo/, lowest first. A file may import from its own folder and from earlier rows. */
const topics = [
  ["shared"],
  ["clone", "compare", "conflicts", "hunks", "log", "patch", "status", "tags", "undo"],
  ["branches", "diff", "files"],
  ["commit"],
  ["restore", "stash", "watch"],
  ["integrate"],
  ["overview", "remotes", "stack"],
  ["history", "pull", "worktrees"],
  ["assembly"],
]

/** The files of repo/ that put the topics together, and those that every topic builds on. */
const ASSEMBLY = /^(?:Repo|assemble|knownPaths|model|service|spans|successors|(?:git|jj)\/backend)\.ts$/
const SHARED = /^(?:(?:checkpoint|git|jj|journal|transaction)\/|[^/]+$)/

/** Packages that one layer keeps to itself. */
const owners = { "@modelcontextprotocol/": "mcp" }

/** The ways to change a repository that no type can rule out. */
const WRITES = [
  /\bfs\s*\.(?:write|append|replace|rename|remove|rm|unlink|truncate|copy|link|symlink|chmod|chown|l?utimes|open|sink|mkdir|makeDirectory)\w*/g,
  /\bgit\s*\.run\(|\brunRaw\(|\bclient\s*\.run\(|\bwrites: "/g,
  /(?<=^import [^"]*)\b(?:writableFolder|replaceFile|makeSharedDirectory|makeWriter|plumbingOf|applyPlan)\b(?=[^"]*")/gm,
]

/** Where those may be used: the transactions, what they are built from, and the making of a repository. */
const MAY_WRITE =
  /^repo\/(?:(?:jj\/)?transaction\/|journal\/|checkpoint\/|clone\/|(?:lock|folder|jj\/savedPosition|git\/context|(?:git|jj)\/backend)\.ts$)/

/** The `Files` service, and what runs before there is one: the search for a program, and the launcher. */
const MAY_IMPORT_FS = /^(?:files\/|(?:process\/platform|cli\/bin\/launch)\.ts$)/

const posix = (file) => file.replaceAll(sep, "/")
const root = process.argv[2] ?? "src"
const layerOf = (file) => (file.includes(sep) ? file.split(sep)[0] : null)
const reaches = (from, to) => from === to || layers[from].some((below) => reaches(below, to))
const topicOf = (file) => {
  const path = file.split(sep).slice(1).join("/")
  return ASSEMBLY.test(path) ? "assembly" : SHARED.test(path) ? "shared" : path.split("/")[0]
}
const rowOf = (topic) => topics.findIndex((row) => row.includes(topic))

const IMPORT = /^(?:import|export)\b[^"=(]*?(?<=from |import )"([^"]+)"|\bimport\("([^"]+)"\)/gm
const problems = []
const graph = new Map()

for (const file of readdirSync(root, { recursive: true }).filter((path) => /\.tsx?$/.test(path))) {
  const layer = layerOf(file)
  if (layer !== null && !(layer in layers)) {
    problems.push(`${file} is in no layer; add ${layer} to scripts/layers.mjs.`)
    continue
  }
  if (layer === "repo" && rowOf(topicOf(file)) === -1) {
    problems.push(`${file} is in no row of topics; add ${topicOf(file)} to scripts/layers.mjs.`)
    continue
  }
  graph.set(file, [])
  const source = readFileSync(join(root, file), "utf8")
  if (layer === "repo" && !MAY_WRITE.test(posix(file))) {
    for (const [use] of WRITES.flatMap((pattern) => [...source.matchAll(pattern)])) {
      problems.push(`${file} uses ${use.replace(/[\s(]/g, "")} outside a transaction.`)
    }
  }
  for (const [, loaded, lazy] of source.matchAll(IMPORT)) {
    const name = loaded ?? lazy
    const owner = Object.entries(owners).find(([prefix]) => name.startsWith(prefix))?.[1] ?? layer
    if (owner !== layer) problems.push(`${file} imports ${name}, which only ${owner}/ may.`)
    if (/^(?:node:)?fs\b/.test(name) && !MAY_IMPORT_FS.test(posix(file)))
      problems.push(`${file} imports ${name}; use the Files service.`)
    if (/^(?:node:)?child_process$/.test(name) && posix(file) !== "cli/pager.ts")
      problems.push(`${file} imports ${name}; use the Runner service.`)
    if (!name.startsWith(".")) continue
    const stem = join(dirname(file), name.replace(/\.js$/, ""))
    const target = existsSync(join(root, `${stem}.tsx`)) ? `${stem}.tsx` : `${stem}.ts`
    const below = layerOf(target)
    const allowed = layer === null || (below === null ? target !== "index.ts" : reaches(layer, below))
    if (!allowed) problems.push(`${file} imports ${target}, which is not below ${layer}/.`)
    if (posix(file).startsWith("git/plumbing/") && /^git\/(?:client\/|(?:Git|service)\.ts)/.test(posix(target)))
      problems.push(`${file} imports ${target}: the client stands on the plumbing.`)
    if (layer === "repo" && below === "repo") {
      const [from, to] = [topicOf(file), topicOf(target)]
      if (from !== to && rowOf(to) >= rowOf(from))
        problems.push(`${file} imports ${target}: ${to} is not below ${from}.`)
    }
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
