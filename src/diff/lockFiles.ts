// The files in which package managers pin versions. A tool writes them, so nobody reads or merges them by the line.

const NAMES = new Set([
  ...["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock"],
  ...["poetry.lock", "uv.lock", "pdm.lock", "pipfile.lock", "pylock.toml", "pixi.lock", "conda-lock.yml"],
  ...["cargo.lock", "go.sum", "go.work.sum", "gopkg.lock", "conan.lock", "module.bazel.lock", "gradle.lockfile"],
  ...["gemfile.lock", "gems.locked", "composer.lock", "mix.lock", "rebar.lock", "pubspec.lock", "renv.lock"],
  ...["podfile.lock", "package.resolved", "cartfile.resolved", "packages.lock.json", "paket.lock"],
  ...["flake.lock", "stack.yaml.lock", "cabal.project.freeze", "chart.lock", ".terraform.lock.hcl"],
])

/** Whether a path, with slashes, is that of a package manager's lock file. */
export const isLockFile = (path: string): boolean => NAMES.has(path.slice(path.lastIndexOf("/") + 1).toLowerCase())
