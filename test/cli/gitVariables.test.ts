import { expect } from "@effect/vitest"
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { gitWith, live } from "../support/layouts.js"
import { split, vcsWith } from "./support.js"

/** A home with its store inside it, one committed file, and a project of its own. */
const dotfiles = Effect.gen(function* () {
  const home = yield* Sandbox.empty()
  yield* home.git("init", "-q", "--bare", "-b", "dots", ".dot[files]")
  yield* home.git("init", "-q", "-b", "project", "project")
  const env = { GIT_DIR: `${home.dir}/.dot[files]`, GIT_WORK_TREE: home.dir }
  const git = (...args) => home.git(`--git-dir=${env.GIT_DIR}`, "--work-tree=.", ...args)
  yield* home.write(".config/a", "1\n")
  yield* git("add", ".config")
  yield* git("commit", "-qm", "base")
  return { home, env, git }
})

const run = (box, env, line) =>
  Effect.map(vcsWith(box, { env }, "--json", ...split(line)), ({ code, stdout, stderr }) =>
    code === 0 ? JSON.parse(stdout) : { error: stderr },
  )

live("dotfiles are read and written, hardened too, and their store is never a file of theirs", function* () {
  const { home, env, git } = yield* dotfiles
  yield* home.at(home.home).write(".config/git/ignore", "*.log\n/project")
  for (const path of [".config/a", ".bashrc", "x.log"]) yield* home.write(path, "2\n")

  for (const flags of ["", "--hardened"]) {
    const { items } = yield* run(home, env, `status ${flags}`)
    expect(items.map(({ path }) => path).sort()).toEqual([".bashrc", ".config/a"])
  }
  expect(yield* run(home.at(".config"), env, "commit -m Edit ./a")).toMatchObject({ paths: [".config/a"] })
  expect((yield* run(home, env, "commit -m Store .dot[files]/config")).error).toContain("own metadata")
  expect(yield* run(home, env, "commit -m All . --hardened")).toMatchObject({ branch: "dots", paths: [".bashrc"] })
  expect(yield* git("ls-tree", "-r", "--name-only", "HEAD")).toBe(".bashrc\n.config/a")

  yield* run(home, env, "worktree create ../side side")
  expect(yield* run(home, env, "branch current --worktree ../side")).toEqual({ branch: "side" })
})

live("the variables are an instruction from the user, and a last resort from a hook or with -C", function* () {
  const { home, env, git } = yield* dotfiles
  const [project, elsewhere, ordinary] = [home.at("project"), yield* Sandbox.empty(), yield* gitWith({ f: "" })]
  const hook = { ...env, GIT_EXEC_PATH: "/usr/lib/git-core" }
  const rootOf = (box, variables, flags = "") =>
    Effect.map(run(box, variables, `info ${flags}`), ({ root, error }) => root ?? error)

  expect(yield* rootOf(project, env)).toBe(home.dir)
  expect(yield* rootOf(home, { GIT_DIR: ".dot[files]", GIT_WORK_TREE: "." })).toBe(home.dir)
  expect(yield* rootOf(elsewhere, { GIT_DIR: env.GIT_DIR })).toBe(env.GIT_DIR)
  expect(yield* rootOf(elsewhere, { GIT_DIR: `${ordinary.dir}/.git` })).toBe(ordinary.dir)
  expect(yield* rootOf(ordinary, { GIT_WORK_TREE: elsewhere.dir })).toBe(elsewhere.dir)
  expect(yield* rootOf(ordinary, { GIT_DIR: "nothing" })).toContain("nothing' is missing")

  expect(yield* rootOf(home, env, "-C project")).toBe(project.dir)
  expect(yield* rootOf(project, env, "-C ../.config")).toBe(home.dir)
  expect(yield* rootOf(project, hook)).toBe(project.dir)
  expect(yield* rootOf(home, hook)).toBe(home.dir)
  expect(yield* rootOf(elsewhere, hook)).toContain("is not in a git or jj repository")

  // As vcsh sets it up.
  yield* git("config", "core.bare", "false")
  yield* git("config", "core.worktree", "..")
  expect(yield* rootOf(elsewhere, { GIT_DIR: env.GIT_DIR })).toBe(home.dir)
})

live("a hook's own environment does not follow it into another repository", function* () {
  const [box, other] = [yield* gitWith({ f: "" }), yield* gitWith({ g: "" })]
  yield* box.git("worktree", "add", "-q", "../linked")
  yield* box.write(".git/hooks/pre-commit", `#!/bin/sh\nenv >"${box.dir}/../env"\n`)
  yield* box.run("chmod", "+x", ".git/hooks/pre-commit")
  yield* box.at("../linked").git("commit", "-q", "--allow-empty", "-m", "Run the hook")
  const env = Object.fromEntries(
    [...(yield* box.read("../env")).matchAll(/^(GIT_\w+)=(.*)$/gm)].map(([, ...pair]) => pair),
  )
  expect(env.GIT_DIR).toContain("worktrees/linked")

  expect((yield* run(box.at("../linked"), env, "branch current")).branch).toBe("linked")
  expect((yield* run(other, env, "files")).items).toEqual(["g"])
})
