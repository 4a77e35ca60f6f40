// Work on real git and jj that needs no shell, so that CI runs it on Windows and macOS too. On Linux it also runs
// under those systems' rules.
import * as path from "node:path"
import { NodeContext } from "@effect/platform-node"
import { describe, expect, it } from "@effect/vitest"
import { Context, Effect, Layer } from "effect"
import * as Repo from "../../src/repo/Repo.js"
import * as Sandbox from "../../src/testing/Sandbox.js"
import { long, matrix } from "../support/matrix.js"
import { all, reason } from "../support/repos.js"
import { hasTools } from "../support/tools.js"
import { simulate } from "./simulate.js"

const native = async () => ({ Repo, Sandbox, path, layer: NodeContext.layer })
const systems = [
  ["this system", native, process.platform !== "linux"],
  ...(process.platform === "linux" ? ["win32", "darwin"].map((name) => [name, () => simulate(name), true]) : []),
]
const backends = hasTools || process.platform !== "linux" ? ["git", "jj"] : ["git"]

for (const [name, load, ignoresCase] of systems) {
  const mark = load === native ? long : matrix
  describe.each(backends)(mark(`%s on ${name}`, process.platform === "linux"), (backend) => {
    const journey = (title, body) =>
      it.scopedLive(title, () =>
        Effect.flatMap(Effect.promise(load), ({ Repo, Sandbox, path, layer }) =>
          Effect.gen(function* () {
            const box = yield* Sandbox[backend]()
            yield* Sandbox.commit(box, { "src/a.txt": "one\n" }, "First")
            const typed = (path) => (ignoresCase ? path.toUpperCase() : path)
            const opened = Layer.provide(Repo.layerHardened(typed(box.dir)), box.layer)
            const repo = Context.get(yield* Layer.build(opened), Repo.Repo)
            yield* body({ box, repo, path, typed })
          }).pipe(Effect.scoped, Effect.provide(layer)),
        ),
      )

    journey("commits by any spelling of a path, and undoes it", function* ({ box, repo, path, typed }) {
      expect(repo.root).toBe(box.dir)
      yield* box.write("src/a.txt", "two\n")
      yield* box.write("src/b.txt", "new\n")
      const paths = [path.join("src", "a.txt"), path.join(typed(box.dir), "src", "b.txt")]
      expect((yield* repo.commit({ paths, message: "Second" })).paths).toEqual(["src/a.txt", "src/b.txt"])
      yield* repo.undo()
      expect((yield* all(repo.log({ paths: ["src"] }))).map(({ subject }) => subject)).toEqual(["First"])
      yield* repo.restore({ paths: ["src/a.txt"] })
      expect(yield* box.read("src/a.txt")).toBe("one\n")
      yield* repo.undo()
      expect(yield* box.read("src/a.txt")).toBe("two\n")
    })

    journey("finds its worktrees, and never removes the main one", function* ({ box, repo, path, typed }) {
      const beside = path.resolve(box.dir, "../beside")
      expect((yield* repo.createWorktree("../beside", { branch: "topic" })).path).toBe(beside)
      expect((yield* repo.worktrees).map((it) => it.path)).toEqual([box.dir, beside])
      const other = yield* repo.worktree(typed(beside))
      expect(other.root).toBe(beside)
      expect(yield* reason(other.removeWorktree(typed(box.dir), { force: true }))).toBe("Invalid")
      expect(yield* reason(other.removeWorktree(typed(beside), { force: true }))).toBe("InUse")
      yield* repo.removeWorktree(typed(beside))
      expect((yield* repo.worktrees).map((it) => it.path)).toEqual([box.dir])
    })

    journey("takes more paths than a command line holds", function* ({ box, repo }) {
      const paths = Array.from({ length: 190 }, (_, n) => `${"long name ".repeat(18)}${n}`)
      yield* Effect.forEach(paths, (file) => box.write(file, "text\n"))
      yield* box.write("left.txt", "text\n")
      expect((yield* repo.stash({ paths })).paths).toHaveLength(190)
      yield* repo.unstash()
      expect((yield* repo.commit({ paths, message: `Many\n\n${"words ".repeat(6000)}` })).paths).toHaveLength(190)
      expect(yield* repo.listFiles({ paths })).toHaveLength(190)
      expect(yield* all(repo.search({ pattern: "text", paths }))).toHaveLength(190)
      expect((yield* all(repo.log({ paths }))).map(({ subject }) => subject)).toEqual(["Many"])
      if (repo.jj === null) return
      const revset = Array.from({ length: 1500 }, (_, n) => `present(absent${n})`)
        .concat("@-")
        .join("|")
      expect(yield* repo.jj.commits({ revset })).toHaveLength(1)
    })

    journey("runs no program that the repository holds", function* ({ box, repo }) {
      for (const file of ["git.exe", "jj.exe", "git.com"]) yield* box.write(file, "not a program\n")
      expect((yield* repo.snapshot).dirty).toBe(true)
    })
  })
}
