// Repositories whose settings start a program. The program is harmless: it makes an empty marker file.
import { cpSync } from "node:fs"
import { delimiter, join } from "node:path"
import { NodeContext } from "@effect/platform-node"
import { afterAll, it } from "@effect/vitest"
import { Context, Effect, Layer, Logger, ManagedRuntime } from "effect"
import { Sandbox } from "../../src/testing/index.js"
import { matrix } from "../support/matrix.js"
import { challenger, marker, plant, sh } from "./support.js"

/**
 * `main` and `other` have diverged and merge cleanly, `clash` conflicts with both, and the bare `origin` has a branch
 * that was never fetched.
 */
const history = `
  seq 9 > a.txt; echo base > c.txt; git add .; git commit -qm base
  git switch -qc other; (echo X; seq 2 9) > a.txt; git commit -qam theirs
  git switch -qc clash main; echo clash > c.txt; git commit -qam clash
  git switch -q main; (seq 8; echo Y) > a.txt; echo ours > c.txt; git commit -qam ours
  git clone -q --bare --no-hardlinks . ../origin.git; git remote add origin ../origin.git
  git -C ../origin.git branch ahead "$(git -C ../origin.git commit-tree -p main -m ahead 'main^{tree}')"
  rm -rf .git/hooks/* ../origin.git/hooks/*; cp .git/config ../clean-config`

// What the scripts below can call. $P is the program, and $HOST a server that asks for a password.
const vocabulary = String.raw`
  set_() { while [ $# -gt 0 ]; do git config --add "$1" "$2"; shift 2; done; }
  attribute() { info=$(git rev-parse --git-path info); mkdir -p "$info"; echo "a.txt $1" >> "$info/attributes"; }
  url() { git remote set-url origin "$1"; }
  events='pre-commit post-checkout post-merge pre-rebase pre-push post-index-change reference-transaction'
  hooks_in() { mkdir -p "$1"; for event in $events; do cp "$P" "$1/$event"; done; }
  filter_in() { git config -f "$1" filter.x.clean "$P"; git config -f "$1" filter.x.smudge "$P"; attribute filter=x; }
  sign() {
    header='gpgsig -----BEGIN PGP SIGNATURE-----\n \n x\n -----END PGP SIGNATURE-----'
    id=$(git cat-file commit "$1" | awk -v h="$header" '1; /^committer /{print h}' | git hash-object -t commit -w --stdin)
    git update-ref "refs/heads/$1" "$id"
  }
  submodule() {
    git clone -q ../origin.git sub
    for branch in other main; do
      git switch -q $branch
      printf '[submodule "sub"]\npath = sub\nurl = ./sub\nignore = none\nfetchRecurseSubmodules = true\n' > .gitmodules
      git add .gitmodules sub; git commit -q --amend --no-edit
    done
    set_ submodule.sub.url "$PWD/../origin.git" submodule.sub.active true
    touch -t 200101010000 sub/a.txt
  }
  edit() { (seq 4; echo Z; seq 6 8; echo Y) > a.txt; }`

const pass = "cat"
const convert = 'cat "$1"'
const fail = "exit 1"
const merge = "merge --no-edit other"
const commit = "commit --allow-empty -m x"
const fetch = "fetch origin"
const push = "push origin HEAD:refs/heads/new"
const textconv = 'attribute diff=x; set_ diff.x.textconv "$P"'
const driver = 'set_ merge.x.driver "$P" merge.default x'
const http = 'url "http://$HOST/r.git"'

/**
 * `trigger` is a git command that starts the program, `tail` what the program does besides, `since` the first minor
 * version of git known to have the setting, and `jj` the jj command that reaches it too.
 */
// biome-ignore format: one row for each case
export const cases = [
  { name: "hooks directory", setup: 'hooks_in "$(git rev-parse --git-dir)/hooks"', trigger: commit, jj: "fetch" },
  { name: "core.hooksPath", setup: 'hooks_in ../hooks; set_ core.hooksPath "$PWD/../hooks"', trigger: commit, jj: "fetch" },
  { name: "hook.<n>.command", setup: 'set_ hook.x.command "$P"; for event in $events; do set_ hook.x.event $event; done', trigger: commit, since: 54, jj: "fetch" },
  { name: "core.fsmonitor", setup: 'set_ core.fsmonitor "$P"', tail: fail, trigger: "status" },
  { name: "filter.<n>.clean", setup: 'attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "status" },
  { name: "filter of a file that is only hashed", setup: 'attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "hash-object a.txt" },
  { name: "filter.<n>.smudge", setup: 'attribute filter=x; set_ filter.x.smudge "$P"', tail: pass, trigger: "checkout other" },
  { name: "filter.<n>.process", setup: 'attribute filter=x; set_ filter.x.process "$P" filter.x.required true', trigger: "status" },
  { name: "diff.<n>.textconv", setup: textconv, tail: convert, trigger: "log -p -1" },
  { name: "textconv in a verbose status", setup: `${textconv}; edit`, tail: convert, trigger: "status -v -v" },
  { name: "diff.external", setup: 'set_ diff.external "$P"', trigger: "diff HEAD~1" },
  { name: "diff.<n>.command", setup: 'attribute diff=x; set_ diff.x.command "$P"', trigger: "diff HEAD~1" },
  { name: "merge.<n>.driver", setup: driver, trigger: "merge-tree --write-tree HEAD other" },
  { name: "merge driver in a checkout", setup: `${driver}; edit`, trigger: "checkout -m other" },
  { name: "merge driver in a remerge", setup: `git ${merge}; ${driver}`, trigger: "show --remerge-diff" },
  { name: "pull.twohead", setup: 'cp "$P" ../bin/git-merge-marker; set_ pull.twohead marker', tail: "exit 2", trigger: merge },
  { name: "gpg.program signing", setup: 'set_ gpg.program "$P" commit.gpgSign true tag.gpgSign true', tail: fail, trigger: commit },
  { name: "gpg.program verifying", setup: 'sign main; sign other; set_ gpg.program "$P" log.showSignature true merge.verifySignatures true', tail: fail, trigger: "log -1" },
  { name: "format.pretty verifying", setup: `sign main; set_ gpg.openpgp.program "$P" format.pretty '%h %G?'`, tail: fail, trigger: "log -1" },
  { name: "gpg.ssh.program", setup: `set_ gpg.format ssh gpg.ssh.program "$P" user.signingKey 'key::ssh-ed25519 AAAA' commit.gpgSign true tag.gpgSign true`, tail: fail, trigger: commit },
  { name: "gpg.ssh.defaultKeyCommand", setup: 'set_ gpg.format ssh gpg.ssh.defaultKeyCommand "$P" commit.gpgSign true tag.gpgSign true', tail: fail, trigger: commit },
  { name: "core.editor", setup: 'set_ core.editor "$P"', trigger: "commit --amend" },
  { name: "sequence.editor", setup: 'set_ sequence.editor "$P"', trigger: "rebase -i other" },
  { name: "core.pager", setup: 'set_ core.pager "$P"', tail: pass, trigger: "log -1", terminal: true },
  { name: "trailer.<n>.cmd", setup: 'set_ trailer.x.cmd "$P"', trigger: `${commit} --trailer x=1` },
  { name: "credential.helper", setup: `${http}; set_ credential.helper "$P"`, trigger: fetch, jj: "fetch" },
  { name: "credential.<url>.helper", setup: `${http}; set_ "credential.http://$HOST.helper" "$P"`, trigger: fetch, jj: "fetch" },
  { name: "core.askPass", setup: `${http}; set_ core.askPass "$P"`, trigger: fetch, jj: "fetch" },
  { name: "core.sshCommand", setup: 'url "ssh://$HOST/r.git"; set_ core.sshCommand "$P"', tail: fail, trigger: fetch, jj: "fetch" },
  { name: "core.gitProxy", setup: 'url "git://$HOST/r.git"; set_ core.gitProxy "$P"', tail: fail, trigger: fetch, jj: "fetch" },
  { name: "remote.<n>.uploadpack", setup: 'set_ remote.origin.uploadpack "$P"', tail: fail, trigger: fetch, jj: "fetch" },
  { name: "remote.<n>.receivepack", setup: 'set_ remote.origin.receivepack "$P"', tail: fail, trigger: push, jj: "push" },
  { name: "ext:: through insteadOf", setup: 'set_ protocol.ext.allow always "url.ext::$P .insteadOf" "$(git config remote.origin.url)"', tail: fail, trigger: fetch, jj: "fetch" },
  { name: "remote.<n>.vcs", setup: 'cp "$P" ../bin/git-remote-marker; set_ remote.origin.vcs marker', tail: fail, trigger: fetch, jj: "fetch" },
  { name: "core.alternateRefsCommand", setup: 'git init -q --bare ../alt.git; echo "$PWD/../alt.git/objects" > "$(git rev-parse --git-path objects/info/alternates)"; set_ core.alternateRefsCommand "$P"', trigger: fetch, jj: "fetch" },
  { name: "lazy fetch", setup: `rm -f .git/objects/$(git rev-parse HEAD~1:a.txt | sed 's|..|&/|'); set_ remote.origin.promisor true remote.origin.uploadpack "$P"`, tail: fail, trigger: "log -p -1" },
  { name: "gc.recentObjectsHook", setup: `for n in 1 2; do git tag -m $n p$n; git repack -qd; done; touch -t 200101010000 .git/objects/$(echo stale | git hash-object -w --stdin | sed 's|..|&/|'); set_ gc.recentObjectsHook "$P" gc.autoPackLimit 1 gc.autoDetach false maintenance.auto true maintenance.autoDetach false maintenance.strategy gc`, trigger: commit, since: 42 },
  { name: "hook of a local remote", setup: 'cp "$P" ../origin.git/hooks/pre-receive', trigger: push, jj: "push" },
  { name: "include.path", setup: "filter_in .git/extra; set_ include.path extra", tail: pass, trigger: "status" },
  { name: "dormant includeIf", setup: "filter_in .git/extra; set_ 'includeIf.gitdir:**/worktrees/**.path' extra", tail: pass, trigger: "worktree add ../linked other" },
  { name: "include of a tracked file", setup: "git switch -q other; filter_in shared.cfg; git add shared.cfg; git commit -qm cfg; git switch -q main; edit; set_ include.path ../shared.cfg", tail: pass, trigger: "merge --autostash --no-edit other" },
  { name: "config.worktree", setup: "set_ extensions.worktreeConfig true; filter_in .git/config.worktree", tail: pass, trigger: "status" },
  { name: "filter of a submodule", setup: 'submodule; cd sub; attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "status" },
  { name: "external diff of a submodule", setup: 'submodule; set_ diff.submodule diff; cd sub; set_ diff.external "$P"', trigger: "log -p -1" },
  { name: "uploadpack of a submodule", setup: 'submodule; cd sub; set_ remote.origin.uploadpack "$P"', tail: fail, trigger: fetch },
  { name: "submodule.<n>.update", setup: 'submodule; git -C sub checkout -q HEAD~1; set_ submodule.sub.update "!$P"', trigger: "submodule update" },
  { name: "bare repository among files", setup: `git clone -q --bare . inner.git; mkdir -p inner.git/info; echo 'a.txt diff=x' > inner.git/info/attributes; git config -f inner.git/config diff.x.textconv "$P"`, tail: convert, trigger: "log -p -1", dir: "inner.git" },
  { name: "core.worktree", setup: String.raw`git branch plant "$(git commit-tree -m plant "$(printf '100644 blob %s\tmarker\n' "$(: | git hash-object -w --stdin)" | git mktree)")"; set_ core.worktree "$(dirname "$PWD")"`, trigger: "checkout -f plant" },
  { name: "driver name with =", setup: 'attribute filter=a=b.C; set_ filter.a=b.C.clean "$P"', tail: pass, trigger: "status" },
  { name: "empty driver name", setup: 'attribute filter=; set_ filter..clean "$P"', tail: pass, trigger: "status" },
  { name: "driver name that is not UTF-8", setup: String.raw`name=$(printf '\377'); attribute "filter=$name"; set_ "filter.$name.clean" "$P"`, tail: pass, trigger: "status" },

  { name: "rebase.instructionFormat", setup: 'set_ rebase.instructionFormat "%s%nexec $P"', trigger: "rebase other" },
  { name: "exec step of a stopped rebase", setup: 'git rebase clash || true; git add c.txt; echo "exec $P" >> .git/rebase-merge/git-rebase-todo', trigger: "-c core.editor=true rebase --continue" },
  { name: "strategy of a stopped rebase", setup: 'git rebase clash || true; git add c.txt; cp "$P" ../bin/git-merge-marker; echo marker > .git/rebase-merge/strategy; echo "pick $(git rev-parse other)" >> .git/rebase-merge/git-rebase-todo', tail: "exit 2", trigger: "-c core.editor=true rebase --continue" },
  { name: "branch.<n>.mergeOptions", setup: `cp "$P" ../bin/git-merge-marker; set_ branch.main.mergeOptions '-s marker'`, tail: "exit 2", trigger: merge },
  { name: "alias", setup: 'set_ alias.x "!$P"', trigger: "x" },
  { name: "config.worktree of a worktree being removed", setup: "git worktree add -q ../linked other; set_ extensions.worktreeConfig true; filter_in .git/worktrees/linked/config.worktree; touch -t 200101010000 ../linked/a.txt", tail: pass, trigger: "worktree remove ../linked" },
  { name: "repository that a checkout makes a submodule", setup: 'submodule; git rm -qr --cached sub .gitmodules; rm .gitmodules; git commit -qm loose; cd sub; attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "checkout other" },
  { name: "filter of a submodule that a checkout takes along", setup: 'submodule; git switch -q other; git -C sub checkout -q origin/other; git add sub; git commit -qm sub; git switch -q main; git -C sub checkout -q main; set_ submodule.recurse true; cd sub; mkdir -p .git/info; echo "* filter=x" > .git/info/attributes; set_ filter.x.smudge "$P"', tail: pass, trigger: "checkout other" },
  { name: "submodule that only the head commit has", setup: 'submodule; git rm -q --cached sub; cd sub; attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "commit -m x c.txt" },
  { name: "repository that a merge makes a submodule", setup: 'git clone -q ../origin.git sub; git switch -q other; git add sub; git commit -qm sub; git switch -q main; echo edit >> c.txt; cd sub; touch -t 200101010000 a.txt; attribute filter=x; set_ filter.x.clean "$P"', tail: pass, trigger: "merge --autostash --no-edit other" },
  { name: "config among tracked files", setup: `mv .git store; echo 'gitdir: store' > .git; git switch -q other; git config filter.x.clean "$P"; git add -f store/config; git commit -qm cfg; git switch -q main; cp ../clean-config store/config; git add store/config; git commit -qm cfg; git switch -q other; git merge -q -s ours main; git switch -q main; echo 'a.txt filter=x' > store/info/attributes; edit`, tail: pass, trigger: "merge --autostash --no-edit other" },
  { name: "hooksPath of a local remote named by file://", setup: 'mkdir ../hooks; cp "$P" ../hooks/update; git -C ../origin.git config core.hooksPath ../hooks; url "file://$PWD/../%6Frigin"', trigger: push },
  { name: "hook of a local remote named by pushInsteadOf", setup: 'git clone -q --bare . ../second.git; cp "$P" ../second.git/hooks/pre-receive; set_ url.../second.git.pushInsteadOf ../origin.git', trigger: push },
]

const toml = (text) => `jj config path --repo > ../path; printf '%s\\n' ${text} >> "$(cat ../path)"; echo edit >> c.txt`
const signer = (backend) =>
  `'signing.behavior = "force"' 'signing.backend = "${backend}"' 'signing.key = "key"' "signing.backends.${backend}.program = '$P'"`
const shipped = (file) => `rm -f .jj/${file}-id; printf '%s\\n' ${signer("gpg")} > .jj/${file}.toml; echo edit >> c.txt`

/** The same for jj's own config. */
// biome-ignore format: one row for each case
export const jjCases = [
  { name: "shipped repository config", setup: shipped("repo/config"), tail: fail, trigger: "status" },
  { name: "shipped workspace config", setup: shipped("workspace-config"), tail: fail, trigger: "status" },
  { name: "gpg signer", setup: toml(signer("gpg")), tail: fail, trigger: "status" },
  { name: "gpgsm signer", setup: toml(signer("gpgsm")), tail: fail, trigger: "log" },
  { name: "ssh signer", setup: toml(signer("ssh")), tail: fail, trigger: "describe -m x" },
  { name: "signer scoped to a command", setup: toml(`'--when.commands = ["status", "log"]' ${signer("ssh")}`), tail: fail, trigger: "status" },
  { name: "watchman", setup: `cp "$P" ../bin/watchman; ${toml(`'fsmonitor.backend = "watchman"'`)}`, tail: fail, trigger: "status" },
  { name: "git.executable-path", setup: toml(`"git.executable-path = '$P'"`), tail: fail, trigger: "git fetch" },
  { name: "ui.diff-formatter", setup: toml(`"ui.diff-formatter = ['$P']"`), trigger: "diff" },
  { name: "ui.editor", setup: toml(`"ui.editor = '$P'"`), trigger: "describe" },
  { name: "merge-tools", setup: toml(`"merge-tools.x.program = '$P'"`), trigger: "diff --tool x" },
  { name: "fix.tools", setup: toml(`"fix.tools.x = { command = ['$P'], patterns = ['c.txt'] }"`), tail: pass, trigger: "fix" },
  { name: "alias", setup: toml(`"aliases.st = ['util', 'exec', '$P']"`), trigger: "st" },
  { name: "ui.default-command", setup: toml(`"ui.default-command = ['util', 'exec', '$P']"`), trigger: "--no-pager" },
]

/** `prepare` makes a jj repository of the history; `enter` aims the git commands of a case's setup at its store. */
export const jjLayouts = [
  { name: "colocated", prepare: "jj git init --colocate" },
  {
    name: matrix("not colocated"),
    prepare: "jj git init --colocate; jj git colocation disable",
    enter: 'export GIT_DIR="$PWD/.jj/repo/store/git"',
  },
]

const stage = (git, { prepare = "", enter = "git update-index -q --refresh" } = {}) =>
  Effect.gen(function* () {
    const { host } = yield* challenger
    const template = yield* Sandbox.git({ env: git.env })
    yield* sh(template, `${history}; ${prepare}`)
    return ({ setup = "", tail = "", trigger, dir = "." }) =>
      Effect.gen(function* () {
        // Programs that git finds by name go in `../bin`, which a relative entry of PATH finds from the repository.
        const PATH = ["../bin", git.env.PATH].join(delimiter)
        const box = yield* Sandbox.empty({
          env: { PATH, GIT_TERMINAL_PROMPT: "0", TERM: "xterm", PAGER: undefined, EDITOR: undefined },
        })
        for (const name of ["work", "origin.git", "clean-config"]) {
          cpSync(join(template.dir, "..", name), join(box.dir, "..", name), { recursive: true })
        }
        const program = yield* plant(box, "../program", tail)
        // A date long past makes git read a.txt to tell whether it has changed.
        yield* sh(
          box,
          `P='${program}' HOST=${host}; mkdir ../bin; ${vocabulary}
           ${enter}
           (${setup || ":"}
           ) >&2
           ${trigger === "status" ? "touch -t 200101010000 a.txt" : ""}
           rm -f '${marker(box)}'`,
        )
        return box.at(dir)
      })
  })

const Stage = Context.GenericTag("Stage")

/**
 * Gives the `it` of a suite whose tests copy one history. A test is a generator, and gets the function that makes a
 * repository with a case's settings. Notices are not logged.
 */
export const onStage = (git, layout) => {
  const runtime = Layer.scoped(Stage, stage(git, layout)).pipe(
    Layer.provideMerge(NodeContext.layer),
    Layer.provideMerge(Logger.remove(Logger.defaultLogger)),
    ManagedRuntime.make,
  )
  afterAll(() => runtime.dispose())
  return (name, body) =>
    it.scopedLive(name, () => Effect.provide(Effect.flatMap(Stage, Effect.fnUntraced(body)), runtime))
}
