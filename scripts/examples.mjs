// The TypeScript examples of the manual, and the compiler's opinion of them.
import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))

export const pages = [
  "README.md",
  "SECURITY.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
]

export const readPage = (page) => readFileSync(join(root, page), "utf8")

/** Each example as a file's name and its source. */
export const examples = pages.flatMap((page) =>
  [...readPage(page).matchAll(/^```ts\n(.*?)^```/gms)].map(([, source], index) => [
    `${page.replaceAll("/", "-")}-${index + 1}.mts`,
    source,
  ]),
)

/** Writes the files into `dir` and compiles them there, under `strict`. */
export const compile = (dir, files, options = {}) => {
  for (const [file, source] of files) writeFileSync(join(dir, file), source)
  const compilerOptions = { strict: true, noEmit: true, module: "NodeNext", types: ["node"], ...options }
  writeFileSync(join(dir, "tsconfig.json"), JSON.stringify({ compilerOptions, files: files.map(([file]) => file) }))
  const { stdout, status } = spawnSync(join(root, "node_modules/.bin/tsc"), ["-p", dir], { encoding: "utf8" })
  return { stdout, status }
}
