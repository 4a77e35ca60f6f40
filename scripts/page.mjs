// Bundles the page of `vcs explore` for browsers.
import { build } from "esbuild"

export const bundlePage = (outdir) =>
  build({
    entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((name) => `src/explore/page/${name}`),
    loader: { ".html": "copy", ".svg": "copy" },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    logLevel: "warning",
  })
