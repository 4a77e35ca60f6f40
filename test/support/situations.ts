// Ordinary repositories on which wrappers of git give wrong answers. Each setup starts from `base` and gives the
// sandbox to open.
import { Effect } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { template } from "./template.js"

/** Runs a setup script in a sandbox, stopping at its first failure. */
export const sh = (box, script) => box.run("sh", "-ec", script)

/** The lines 1 to `last`. */
export const numbers = (last) => Array.from({ length: last }, (_, i) => `${i + 1}\n`).join("")

/** A git repository on `main` whose one commit, `base`, holds the file `f` with the lines 1 to 9. */
export const base = template((options?: Sandbox.Options) =>
  Effect.tap(Sandbox.git(options), (box) =>
    Effect.zipRight(box.write("f", numbers(9)), sh(box, "git add f; git commit -qm base")),
  ),
)

const setup =
  (script, dir = ".") =>
  (box) =>
    Effect.as(sh(box, script), box.at(dir))

const edit = (box) => box.write("f", numbers(10))
const executable = (box, path, body) =>
  Effect.zipRight(box.write(path, `#!/bin/sh\n${body}\n`), box.run("chmod", "+x", path))
const config = (box, settings) => Effect.forEach(Object.entries(settings), (pair) => box.git("config", ...pair))
const steps = (list) => (box) => Effect.as(Effect.all(list(box)), box)
const recreate = (flags) => setup(`rm -rf .git; git init -qb main ${flags}; git add f; git commit -qm base`)

export const oddNames = ["n\nl", 'q"x', "t\tab", "é 中.txt"]
export const latin1 = Buffer.from("caf\xe9\r\nend", "latin1")
/** The environment of a French-speaking user, for `notARepository`. */
export const french = { LANG: "C.UTF-8", LANGUAGE: "fr" }

export const situations = {
  oddNames: steps((box) => [...oddNames.map((name) => box.write(name, "x\n")), box.git("add", "--all")]),
  renameThenEdit: steps((box) => [sh(box, "mkdir d; git mv f 'd/a -> b'"), box.write("d/a -> b", numbers(10))]),
  binaryRename: steps((box) => [
    box.write("a.png", Uint8Array.of(0, 1, 2)),
    sh(box, "git add a.png; git commit -qm bin; git mv a.png b.png"),
  ]),
  /** `[id].ts` and `i.ts` are modified, and an edit of `f` is staged. */
  exactCommit: steps((box) => [
    sh(box, "touch '[id].ts' i.ts; git add .; git commit -qm two"),
    ...["[id].ts", "i.ts"].map((name) => box.write(name, "x\n")),
    edit(box),
    box.git("add", "f"),
  ]),
  forcedColour: steps((box) => [
    config(box, { "color.ui": "always", "color.branch": "always", "color.diff": "always" }),
    edit(box),
  ]),
  diffPrefixes: steps((box) => [
    config(box, { "diff.mnemonicPrefix": "true", "diff.noprefix": "true" }),
    box.write("b/g", "x\n"),
    box.git("add", "b"),
  ]),
  externalDiff: steps((box) => [config(box, { "diff.external": "echo" }), edit(box)]),
  signedCommit: steps((box) => [
    box.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", ".git/k"),
    sh(box, "git -c gpg.format=ssh -c user.signingKey=.git/k commit -qS --allow-empty -m signed"),
    config(box, { "log.showSignature": "true" }),
  ]),
  hiddenUntracked: steps((box) => [config(box, { "status.showUntrackedFiles": "no" }), box.write("d/e/n", "")]),
  logEncoding: steps((box) => [
    box.git("commit", "--allow-empty", "-m", "café"),
    config(box, { "i18n.logOutputEncoding": "ISO-8859-1" }),
  ]),
  notARepository: setup("rm -rf .git"),
  noCommits: setup("rm -rf .git; git init -qb main; git add f"),
  detached: setup("git tag v1; git switch -q --detach v1"),
  shallow: (box) =>
    Effect.zipRight(edit(box), setup('git commit -qam two; git clone -q --depth=1 "file://$PWD" ../s', "../s")(box)),
  bare: setup("git clone -q --bare . ../b.git", "../b.git"),
  linkedWorktree: setup("git worktree add -qb side '../w t'", "../w t"),
  submoduleMoved: steps((box) => [
    box.git("clone", ".", "../lib"),
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "../lib", "lib"),
    sh(box, "git commit -qm sub; git -C lib commit -qm up --allow-empty"),
    config(box, { "diff.submodule": "log" }),
  ]),
  sha256: recreate("--object-format=sha256"),
  /** Needs git 2.45. */
  reftable: recreate("--ref-format=reftable"),
  tagNamedAsBranch: setup("git tag main; git commit -qm two --allow-empty"),
  upstreamGone: steps((box) => [
    Sandbox.remote(box),
    sh(box, "git switch -qc x; git push -qu origin x; git -C ../origin.git branch -qD x; git fetch -q --prune"),
  ]),
  crlf: steps((box) => [
    config(box, { "core.autocrlf": "true" }),
    box.write("f", numbers(10).replaceAll("\n", "\r\n")),
  ]),
  latin1: steps((box) => [box.write("l", latin1), sh(box, "git add l; git commit -qm l")]),
  hugeOutput: setup("seq 3000000 >big; git add big"),
  indexLock: steps((box) => [edit(box), box.write(".git/index.lock", "")]),
  silentHook: steps((box) => [executable(box, ".git/hooks/pre-commit", "exit 1"), edit(box)]),
  /** A merge of `x` has stopped: they deleted `f`, and both added `n`. */
  twoConflictKinds: steps((box) => [
    sh(box, "git switch -qc x; git rm -q f; echo x >n; git add n; git commit -qm x; git switch -q main"),
    edit(box),
    sh(box, "echo m >n; git add .; git commit -qm m; ! git merge x"),
  ]),
  /** A rebase of `x` has stopped, and its conflict is resolved and staged. */
  editorInRebase: steps((box) => [
    sh(box, "git switch -qc x; echo x >f; git commit -qam x; git switch -q main; echo m >f; git commit -qam m"),
    sh(box, "! git rebase main x; echo r >f; git add f"),
    config(box, { "core.editor": "sleep 9 #" }),
  ]),
  /** `url` is a loopback server that answers 401. */
  passwordPrompt: (box, url) =>
    steps(() => [
      box.git("remote", "add", "origin", url),
      executable(box, ".git/ask", "sleep 9"),
      config(box, { "core.askPass": `${box.dir}/.git/ask` }),
    ])(box),
  subdirectory: (box) =>
    Effect.as(
      Effect.all([
        box.write("d/main", "x\n"),
        sh(box, "git add d; git commit -qm d"),
        edit(box),
        config(box, { "diff.relative": "true" }),
      ]),
      box.at("d"),
    ),
}
