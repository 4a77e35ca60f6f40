// What checkpoints do on jj beyond a return to each moment: single undos, losses, the log and other workspaces.
import { describe, expect } from "@effect/vitest"
import { Effect, Layer } from "effect"
import { Runner } from "../../../src/process/Runner.js"
import { long } from "../../support/matrix.js"
import { all, open, real, reason } from "../../support/repos.js"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"
import { hasTools } from "../../support/tools.js"
import { momentOnJj, START, tree, workspaces } from "./support.js"

const HISTORY = `${START}; git add .; git commit -qm start
  git checkout -qb side; echo side >side; git add .; git commit -qm side
  git checkout -q main; echo main >main; git add .; git commit -qm main; echo SECRET=1 >.env`
const EDITS = "sed -i 1s/^/edit/ g; echo my notes >notes"

const made = template((kind) =>
  Effect.flatMap(
    Effect.tap(base(), (box) => sh(box, HISTORY)),
    workspaces[kind],
  ),
)

/** A workspace with uncommitted work. `run` gives the entry of a command, between two calls of a hook. */
const working = (kind) =>
  Effect.gen(function* () {
    const box = yield* made(kind)
    const repo = yield* Effect.zipRight(sh(box, EDITS), open(box))
    const run = (next) =>
      repo.checkpoint({ author: "agent", next }).pipe(
        Effect.zipRight(sh(box, next)),
        Effect.zipRight(repo.checkpoint({ author: "agent" })),
        Effect.map(({ entry }) => entry),
      )
    return { box, repo, run }
  })

const GRAPH = `jj log --no-graph -r 'all()' -T 'separate(" ", change_id, parents.map(|p| p.change_id()), local_bookmarks, working_copies, description.first_line()) ++ "\\n"' | sort`

describe.skipIf(!hasTools)("checkpoints on jj", () => {
  for (const [kind, command, lost, isInCi] of [
    ["plain", "jj restore", ["g", "notes"]],
    ["plain", "jj abandon @-", ["main"], true],
    ["plain", "jj abandon", ["g", "notes"]],
    ["plain", "jj abandon side", ["side"]],
    ["plain", "jj bookmark delete side", []],
    ["plain", "rm notes .env", [".env", "notes"]],
    ["colocated", "jj restore", ["g", "notes"]],
    ["colocated", "jj abandon @-", ["main"]],
    ["colocated", "jj abandon", ["g", "notes"]],
    ["colocated", "jj bookmark delete side", []],
    ["colocated", "git reset -q --hard", ["g"]],
    ["colocated", "git clean -qfdx -e .jj", [".env", "notes"], true],
    ["colocated", "git stash -q; git stash drop -q", ["g"]],
    ["colocated", "git branch -qD side", ["refs/heads/side"]],
  ]) {
    for (const later of [
      "echo later >>d/a",
      "echo later >>d/a; jj status",
      "echo later >>d/a; jj bookmark create later -r 'root()+'",
    ]) {
      real(long(`undoes ${command} after ${later}, ${kind}`, !isInCi || !later.includes("bookmark")), function* () {
        const { box, repo, run } = yield* working(kind)
        const [files, graph] = [tree(box.dir), yield* sh(box, `${GRAPH.replace("jj", "jj --ignore-working-copy")}`)]
        const entry = yield* run(command)
        expect(entry).toMatchObject({ description: command, outside: true, lost, worktree: box.dir })
        yield* run(later)
        if (lost.length > 0 && !later.includes("bookmark") && !command.startsWith("jj")) {
          expect((yield* Effect.flip(repo.undo())).message).toContain(entry.id)
        }
        yield* repo.undo(entry.id)
        expect(tree(box.dir)).toEqual({ ...files, "/d/a": "644 a\nlater\n" })
        expect((yield* sh(box, GRAPH)).replace(" later", "")).toBe(graph)
        expect((yield* repo.operation(entry.id)).undone).toBe(true)
        expect(yield* reason(repo.undo(entry.id))).toBe("Invalid")
        yield* repo.redo
        expect((yield* repo.operation(entry.id)).undone).toBe(false)
      })
    }
  }

  for (const kind of ["plain", "colocated"]) {
    real(long(`ordinary work loses nothing, and shows once, ${kind}`, kind !== "plain"), function* () {
      const { repo, run } = yield* working(kind)
      const commands = [
        "jj new side",
        "jj edit 'files(notes)'",
        "echo more >>notes",
        "jj rebase -o side",
        "jj commit -m work g",
        "jj squash -u",
        "jj new main",
      ]
      for (const command of commands) expect(yield* run(command)).toMatchObject({ description: command, lost: [] })
      yield* repo.createBranch("own")
      const log = (yield* all(repo.opLog)).filter(({ snapshot }) => !snapshot).slice(0, commands.length + 1)
      expect(log.map(({ description }) => description)).toEqual([
        expect.stringContaining("own"),
        ...commands.toReversed(),
      ])
      expect(log.map(({ outside }) => outside)).toEqual([false, ...commands.map(() => true)])
    })

    real(long(`a bare undo takes back a plain command, unless more was lost, ${kind}`, kind !== "plain"), function* () {
      const { box, repo, run } = yield* working(kind)
      const before = tree(box.dir)
      const restored = yield* run("jj restore")
      yield* repo.undo()
      expect([tree(box.dir), (yield* repo.operation(restored.id)).undone]).toEqual([before, true])
      // jj cannot make the same commit twice, as it would within one second.
      const { id } = yield* run("sleep 1; jj restore; rm .env")
      expect((yield* Effect.flip(repo.undo())).message).toContain(`undo ${id}`)
      yield* repo.undo(id)
      expect(tree(box.dir)).toEqual(before)
    })

    real(long(`goes by the ids of jj's operations, also without checkpoints, ${kind}`), function* () {
      const { box, repo } = yield* working(kind)
      const before = tree(box.dir)
      yield* sh(box, "jj restore; echo later >>d/a; jj describe -m later; echo unseen >>g")
      const [, restore] = (yield* all(repo.opLog)).filter(({ snapshot }) => !snapshot)
      const after = tree(box.dir)
      yield* repo.rewind(restore.id)
      expect([tree(box.dir), yield* sh(box, "jj log --no-graph -r @ -T description")]).toEqual([before, ""])
      yield* repo.redo
      expect(tree(box.dir)).toEqual(after)
      yield* repo.undo(restore.id.slice(0, 12))
      expect(
        yield* sh(box, "head -1 g; tail -1 g; cat notes d/a; jj log --no-graph -r '@ | divergent()' -T description"),
      ).toBe("edit1\nunseen\nmy notes\na\nlater\nlater")
    })

    real(long(`a secret is not tracked while its rule is gone, ${kind}`, kind === "plain"), function* () {
      const { box, repo, run } = yield* working(kind)
      const before = tree(box.dir)
      const { id } = yield* run("jj new; rm .gitignore")
      yield* repo.rewind(id)
      expect(tree(box.dir)).toEqual(before)
      const git = kind === "plain" ? "git --git-dir .jj/repo/store/git" : "git"
      expect(yield* sh(box, `jj status >/dev/null; ${git} cat-file -e $(git hash-object .env) || echo absent`)).toBe(
        "absent",
      )
    })

    real(long(`a rewind leaves another workspace alone, ${kind}`), function* () {
      const { box, repo, run } = yield* working(kind)
      const before = tree(box.dir)
      const { id } = yield* run("jj commit -m mine; rm .env")
      yield* run(
        "jj workspace add ../other -r side; cd ../other; echo theirs >theirs; jj commit -m theirs; jj bookmark create theirs -r @-",
      )
      yield* run("jj abandon @-")
      const after = tree(box.dir)
      yield* repo.rewind(id)
      expect(tree(box.dir)).toEqual(before)
      const commits = "jj log --no-graph -r 'description(glob:mine*) | theirs | divergent()' -T description"
      expect(yield* sh(box, `jj status >/dev/null; cd ../other; cat theirs; ${commits}`)).toBe("theirs\ntheirs")
      yield* repo.redo
      expect(tree(box.dir)).toEqual(after)
    })

    real(long(`with nothing changed, a checkpoint starts no process, ${kind}`, kind === "plain"), function* () {
      const box = yield* made(kind)
      const started = []
      const counting = (runner) => ({
        ...runner,
        run: (it) =>
          Effect.zipRight(
            Effect.sync(() => started.push(it)),
            runner.run(it),
          ),
      })
      const repo = yield* open({ ...box, layer: Layer.project(box.layer, Runner, Runner, counting) })
      const before = yield* Effect.zipRight(sh(box, EDITS), momentOnJj(box))
      yield* Effect.zipRight(Effect.sleep(20), repo.checkpoint())
      expect(started.splice(0)).not.toEqual([])
      expect([(yield* repo.checkpoint()).entry, started]).toEqual([null, []])
      expect(yield* momentOnJj(box)).toEqual(before)
    })
  }

  real(long("works in a stale workspace, and during a merge of git's"), function* () {
    const { box, repo, run } = yield* working("colocated")
    const before = yield* momentOnJj(box)
    const merge = yield* run("git merge --no-commit side; rm notes")
    expect((yield* all(repo.opLog))[0]).toEqual(merge)
    yield* repo.rewind(merge.id)
    expect(yield* momentOnJj(box)).toEqual(before)
    const stale = yield* run("jj --ignore-working-copy new side; rm notes")
    yield* repo.rewind(stale.id)
    expect(yield* momentOnJj(box)).toEqual(before)
    yield* sh(box, "jj status")
  })

  real("the files come back after git clean has deleted .jj with them", function* () {
    const { box, repo } = yield* working("colocated")
    const before = tree(box.dir)
    yield* Effect.zipRight(repo.checkpoint(), sh(box, "git clean -qfdx"))
    const left = yield* open(box)
    const { entry } = yield* left.checkpoint()
    expect([left.backend, entry.lost]).toEqual(["git", [".env", "notes"]])
    yield* left.undo(entry.id)
    expect(tree(box.dir)).toEqual(before)
  })

  real(long("leaving a commit that was being edited loses nothing"), function* () {
    const { run } = yield* working("plain")
    yield* run("jj commit -m first; rm notes; jj commit -m second; jj edit 'subject(first)'")
    expect((yield* run("jj new main")).lost).toEqual([])
  })

  real(long("once jj's log is cleared, files still come back, and a rewind refuses"), function* () {
    const { box, repo, run } = yield* working("plain")
    const { id } = yield* run("jj status; rm .env")
    yield* sh(box, "jj op abandon ..@-")
    expect(yield* reason(repo.rewind(id))).toBe("NotFound")
    yield* repo.undo(id)
    expect(yield* box.read(".env")).toBe("SECRET=1\n")
  })

  real("after `jj op abandon` a loss is told and undone, and nothing returns to jj's root", function* () {
    const { box, repo, run } = yield* working("plain")
    const files = tree(box.dir)
    const { id, lost } = yield* run("jj restore; jj op abandon ..@-")
    expect(lost).toEqual(["g", "notes"])
    yield* repo.undo(id)
    const oldest = yield* sh(box, "jj op log --no-graph -T 'id ++ \"\\n\"' | tail -2 | head -1")
    expect([yield* reason(repo.rewind(oldest)), yield* reason(repo.undo())]).toEqual(["NotFound", "NotFound"])
    expect([tree(box.dir), yield* sh(box, "jj log --no-graph -r main -T description")]).toEqual([files, "main"])
  })

  real("the undo that brings an ignore rule back untracks what jj took in meanwhile", function* () {
    const { box, repo, run } = yield* working("plain")
    const { id } = yield* run("rm .gitignore")
    yield* Effect.all([run("jj status"), run("echo later >later"), repo.undo(id)])
    expect(yield* sh(box, "jj diff --name-only; cat .env")).toBe("g\nlater\nnotes\nSECRET=1")
  })

  real(long("git's move of the head is undone after jj has imported it and a file was edited"), function* () {
    const { box, repo, run } = yield* working("colocated")
    const graph = yield* sh(box, `jj describe --quiet -m wip; ${GRAPH}`)
    const { id } = yield* run("git reset -q --hard HEAD~1")
    yield* Effect.all([run("jj status"), run("echo later >later"), repo.undo(id)])
    expect([yield* sh(box, GRAPH), yield* box.read("later")]).toEqual([graph, "later\n"])
  })

  real(long("`jj op restore` loses the files of the commits that it hides"), function* () {
    const { box, run } = yield* working("plain")
    const start = yield* sh(box, "jj op log -n1 --no-graph -T id; echo new >new; jj commit --quiet -m new")
    expect((yield* run(`jj op restore ${start}`)).lost).toContain("new")
  })

  real(long("a checkpoint that names one of jj's own files is refused"), function* () {
    const { box, repo, run } = yield* working("plain")
    const { id } = yield* run("rm notes")
    yield* sh(box, `sed -i 's|"notes"|".jj/planted"|g' .jj/vcs-toolkit/checkpoints/*${id}*`)
    expect(yield* reason(repo.undo(id))).toBe("Unsupported")
    expect(yield* sh(box, "ls .jj")).not.toContain("planted")
  })

  real(long("an undo that must refuse halfway changes nothing"), function* () {
    const { box, repo, run } = yield* working("colocated")
    const { id } = yield* run("jj bookmark set -B side -r main; rm .env")
    yield* run("jj bookmark set -B side -r main-")
    const before = yield* momentOnJj(box)
    expect(yield* reason(repo.undo(id))).toBe("NotMerged")
    expect(yield* momentOnJj(box)).toEqual(before)
  })
})
