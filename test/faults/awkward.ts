// What the search for lost work is made of: a history, a way to call each write on it, and what to put in its way.
import { dirname } from "node:path"

// `side` merges into main: it edits, adds and deletes, and swaps files, directories and links. `clash` conflicts, and
// then adds a file. `flat` has a file for the submodule `lib`. The remote has main's first commit, and `ahead`.
export const HISTORY = `put() { mkdir -p "$(dirname $1)"; seq -f "$1 %g" 9 >$1; }
  save() { git add -A; git commit -qm $1; }
  git init -q --template= -b main ../clone; (cd ../clone; put own; save own); mkdir ../outside; echo outside >../outside/f
  echo '*.env' >.gitignore; for file in kept a/b/f a/g gone/x swap dir/y old/o; do put $file; done
  [ $BACKEND = jj ] || cp -R ../clone lib; save base
  git switch -qc side; sed -i 1s/$/side/ a/b/f; put new/deep/n; rm -r gone; save side
  rm -r swap dir; put swap/z; ln -s a dir; save swaps
  git switch -qc clash main; sed -i 9s/$/clash/ a/b/f; put c/c; save clash; put later/l; save later
  git switch -qc flat main; rm -rf lib; put lib; save flat
  git switch -q main; [ $BACKEND = jj ] || { rmdir lib; cp -R ../clone lib; }
  git clone -q --bare --template= . ../origin.git; git remote add origin ../origin.git; git fetch -q
  git branch -qu origin/main; git -C ../origin.git branch ahead clash; git tag v1
  sed -i 9s/$/main/ a/b/f; put m/one; save one; sed -i 1s/$/two/ a/g; put m/two; rm -r old; save two
  [ $BACKEND = git ] || { jj git init --colocate; jj bookmark track main side --remote origin; }`

const SIDE = ["a/b/f", "new/deep/n", "gone/x", "swap", "swap/z", "dir", "dir/y", "m/one"]
const CLASH = ["a/b/f", "c/c", "later/l", "m/one"]
const OWN = ["a/b/f", "a/g", "m/one", "m/two", "old/o"]
const EDITED = ["a/g", "m/two", "fresh/n"]

const EDIT = "sed -i 1s/$/edit/ a/g m/two; mkdir fresh; echo new >fresh/n"
const NAMED = { paths: ["a", "m/two", "fresh"] }
const merging = [["merge", { source: "clash" }]]
const rebasing = [
  ["checkout", { reference: "clash" }],
  ["rebase", { onto: "main" }],
]
const resolve = ["resolve_conflict", { path: "a/b/f", side: "theirs" }]
const onSide = [["checkout", { reference: "side" }]]
const stashed = [EDIT, ["stash", {}]]
const merged = [["merge", { source: "side" }]]
const worktree = ["create_worktree", { path: "../other", branch: "other" }]

/**
 * The calls of each write, by its tool's name without `repo_`. `touches` are the paths that it reads or changes, under
 * `within`. `given` are the scripts and calls that come first. One that has `commits` cannot take back git's commit.
 */
export const recipes = {
  commit: [{ args: { ...NAMED, message: "new" }, given: [EDIT], touches: EDITED, commits: true }],
  amend: [{ args: { ...NAMED, rev: "main" }, given: [EDIT], touches: EDITED }],
  batch: [
    {
      args: { steps: [{ tool: "repo_stash" }, { tool: "repo_checkout", arguments: { reference: "side" } }] },
      given: [EDIT],
      touches: [...EDITED, ...SIDE],
    },
  ],
  absorb: [{ args: {}, given: [EDIT], touches: EDITED }],
  squash: [{ args: { rev: "main" }, touches: OWN }],
  split: [{ args: { rev: "main", paths: ["a/g"], message: "lower" }, touches: OWN }],
  reorder: [{ args: { rev: "main", before: "main~1" }, touches: OWN }],
  drop: [{ args: { rev: "main" }, touches: OWN }],
  restore: [
    { args: { paths: ["."] }, given: [EDIT], touches: EDITED },
    { name: "from a revision", args: { paths: ["."], from: "side" }, touches: SIDE },
    { name: "over a submodule", args: { paths: ["lib"], from: "flat" }, touches: ["lib/own"], only: "git" },
  ],
  checkout: [{ args: { reference: "side" }, touches: SIDE }],
  new_child: [{ args: { reference: "side" }, touches: SIDE }],
  create_branch: [{ args: { name: "new", rev: "side", checkout: true }, touches: SIDE }],
  move_branch: [{ args: { name: "main", rev: "side" }, touches: SIDE }],
  delete_branch: [{ args: { name: "clash", force: true }, touches: CLASH }],
  rename_branch: [{ args: { old_name: "main", new_name: "renamed" }, touches: OWN }],
  tag_create: [{ args: { name: "v2" }, touches: OWN }],
  tag_delete: [{ args: { name: "v1" }, touches: OWN }],
  merge: [
    { args: { source: "side" }, touches: SIDE },
    { name: "into conflicts", args: { source: "clash" }, touches: CLASH },
    { name: "over a submodule", args: { source: "flat" }, touches: ["lib/own"], only: "git" },
  ],
  rebase: [{ args: { onto: "side" }, touches: [...SIDE, ...OWN] }],
  restack: [{ args: { onto: "main" }, given: onSide, touches: [...SIDE, ...OWN] }],
  cherry_pick: [{ args: { revs: ["side~1", "side"] }, touches: SIDE }],
  revert: [{ args: { rev: "main" }, touches: OWN }],
  resolve_conflict: [{ args: resolve[1], given: merging, touches: ["a/b/f"] }],
  continue_in_progress: [
    { name: "in a merge", args: {}, given: [...merging, resolve], touches: CLASH, commits: true },
    { name: "in a rebase", args: {}, given: [...rebasing, resolve], touches: CLASH },
  ],
  abort_in_progress: [
    { name: "in a merge", args: {}, given: merging, touches: CLASH },
    { name: "in a rebase", args: {}, given: rebasing, touches: CLASH },
  ],
  stash: [{ args: {}, given: [EDIT], touches: EDITED }],
  unstash: [
    { args: {}, given: stashed, touches: EDITED },
    { name: "to discard", args: { discard: true }, given: stashed, touches: EDITED },
  ],
  fetch: [{ args: {}, touches: OWN }],
  push: [{ args: {}, touches: OWN }],
  force_push: [{ args: {}, given: [...onSide, ["amend", { message: "reworded" }]], touches: SIDE }],
  tag_push: [{ args: { names: ["v1"] }, touches: OWN }],
  create_worktree: [{ args: worktree[1], touches: ["other", "other/a/g"], within: ".." }],
  remove_worktree: [
    { args: { path: "../other" }, given: [worktree], touches: OWN, within: "../other" },
    { name: "by force", args: { path: "../other", force: true }, given: [worktree], touches: OWN, within: "../other" },
  ],
  undo: [{ args: {}, given: merged, touches: SIDE }],
  redo: [{ args: {}, given: [...merged, ["undo", {}]], touches: SIDE }],
}

// None of these writes through a link. git may refuse a path that an earlier script has made awkward already.
export const HELPERS = `TOP=$(dirname "$HOME")
  parent() { case $1 in */*) parent \${1%/*}; [ -d \${1%/*} ] && [ ! -L \${1%/*} ] || { rm -f \${1%/*}; mkdir \${1%/*}; }; esac; }
  clear() { parent $1; rm -rf $1; }
  file() { clear $1; echo "mine at $1" >$1; }
  edit() { parent $1; if [ -f $1 ] && [ ! -L $1 ]; then sed -i "\${2:-5}s/$/ mine/" $1; else file $1; fi; }
  ignore() { mkdir -p "$TOP/work/.git/info"; echo "/$1" >>"$TOP/work/.git/info/exclude"; }
  tracked() { { git ls-files --stage -- $1 | grep ^100 | cut -f2; echo kept; } | head -1; }
  clone() { clear $1; cp -R "$TOP/clone" $1; echo mine >>$1/own; }
  try() { git "$@" || :; }`

const hidden = (flag) => (path) => `at=$(tracked ${path}); try update-index --${flag} $at; edit $at`

const sparseWithout = (path) =>
  `try sparse-checkout set --sparse-index $(ls -d */ | grep -vx '${path.split("/")[0]}/' | tr -d /)`

/** Scripts that make a path awkward, on either backend. */
export const onDisk = {
  "an edit": (path) => `edit ${path}`,
  "a deletion": (path) => `clear ${path}`,
  "a file": (path) => `file ${path}`,
  "a directory": (path) => `clear ${path}; file ${path}/inner`,
  "a link to a directory outside": (path) => `clear ${path}; ln -s ${path.replace(/[^/]+/g, "..")}/outside ${path}`,
  "a dangling link": (path) => `clear ${path}; ln -s nowhere ${path}`,
  "an ignored file": (path) => `file ${path}; ignore ${path}`,
  "an ignored directory": (path) => `clear ${path}; file ${path}/inner; ignore ${path}`,
  "a directory with an ignored file": (path) => `file ${path}/secret.env`,
  "a large file": (path) => `clear ${path}; yes ${path} | head -c 1100000 >${path}`,
  "a private file": (path) => `edit ${path}; chmod 600 ${path}`,
  "a private directory": (path) =>
    `parent ${path}/inner; chmod 700 ${path}; [ -n "$(ls -A ${path})" ] || file ${path}/inner`,
  "a clone": (path) => `clone ${path}`,
  "an ignored clone": (path) => `clone ${path}; ignore ${path}`,
}

/** Those that need git's index. */
export const inIndex = {
  "an assume-unchanged edit": hidden("assume-unchanged"),
  "a skip-worktree edit": hidden("skip-worktree"),
  "a staged and an unstaged edit": (path) => `edit ${path} 3; try add -f ${path}; sed -i '$s/$/ later/' ${path}`,
  "an intent to add": (path) => `file ${path}; try add -fN ${path}`,
  "a file that left the index": (path) => `try rm -qrf --cached $(tracked ${path})`,
  "an ignored file that left the index": (path) => `at=$(tracked ${path}); try rm -qf --cached $at; ignore $at`,
  "a sparse checkout that leaves it out": sparseWithout,
  "an edit outside a sparse checkout": (path) => `${sparseWithout(path)}; edit ${path}`,
  "an edited submodule": (path) => `clone ${path}; try rm -qrf --cached ${path}; try add -f ${path}`,
}

/** A path, one above it and one under it. */
export const around = (path) => [path, path, path.includes("/") ? dirname(path) : path, `${path}/under`]
