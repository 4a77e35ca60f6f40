// Keeps the names of our classes, the errors among them, through bundling and minifying. esbuild's `keepNames` for a
// whole bundle would also rename each of its functions at start-up.
import { readFile } from "node:fs/promises"
import { transform } from "esbuild"

export const classNames = {
  name: "class-names",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/, namespace: "file" }, async ({ path }) => {
      const source = await readFile(path, "utf8")
      if (!/^(export )?class \w+ extends (?!Context\.)/m.test(source)) return undefined
      return { contents: (await transform(source, { loader: "ts", keepNames: true, sourcefile: path })).code }
    }),
}
