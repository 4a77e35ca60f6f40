import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { Effect } from "effect"
import { base, sh } from "../../support/situations.js"
import { template } from "../../support/template.js"

/** Each file and directory under `dir` with its mode and bytes, but the repository's own metadata. */
export const tree = (dir, path = "") => {
  const at = (name) => Buffer.concat([Buffer.from(dir), Buffer.from(name, "latin1")])
  return Object.fromEntries(
    readdirSync(at(path), "latin1").flatMap((name) => {
      const inside = `${path}/${name}`
      if (inside === "/.git" || inside === "/.jj") return []
      const stat = lstatSync(at(inside))
      const mode = (stat.mode & 0o777).toString(8)
      if (stat.isDirectory()) return [[inside, mode], ...Object.entries(tree(dir, inside))]
      return [
        [inside, stat.isFile() ? `${mode} ${readFileSync(at(inside), "latin1")}` : `-> ${readlinkSync(at(inside))}`],
      ]
    }),
  )
}

const GIT = `git for-each-ref refs/heads refs/tags refs/notes; git symbolic-ref -q HEAD || git rev-parse HEAD
  git stash list --format='%H %gs'; git ls-files --stage -v; git diff --cached --name-status --ita-invisible-in-index
  git config --local --list | sort
  for ref in MERGE_HEAD CHERRY_PICK_HEAD REVERT_HEAD REBASE_HEAD; do git rev-parse -q --verify $ref || :; done`

/** All that a rewind promises on git, by the disk and by plain git. */
export const momentOnGit = (box) =>
  Effect.map(sh(box, `export GIT_OPTIONAL_LOCKS=0; ${GIT}`), (git) => ({
    files: tree(box.dir),
    git: git.split("\n"),
    operation: ["rebase-merge", "sequencer"].map(
      (name) => existsSync(`${box.dir}/.git/${name}`) && tree(`${box.dir}/.git/${name}`),
    ),
  }))

export const PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"

const FILES = ["f", "f", "g", "d/a", "d/e/b", "notes", "'sp ace'", ".env", "d/x.log", "$(printf 'caf\\351')"]
const BRANCHES = ["main", "side", "topic"]

/** A repository's first contents. `.env` and `*.log` are ignored. */
export const START = `mkdir -p d/e; seq 20 >g; echo a >d/a; echo b >d/e/b; printf '.env\\n*.log\\n' >.gitignore`

/** What an editor and a shell do to files. `n` makes a content unlike any other. */
export const shellCommands = (pick, n) => {
  // A directory with an ignored name would be ignored as a whole, which checkpoints do not cover.
  const [file, other] = [pick(FILES), pick(FILES.filter((name) => !/env|log/.test(name)))]
  const write = (text) => `mkdir -p $(dirname ${file}); ${text}`
  return [
    write(`echo line ${n} >>${file}`),
    write(`echo line ${n} >>${file}`),
    write(`echo line ${n} >>${file}`),
    write(`printf 'crlf ${n}\\r\\nmixed\\n\\000\\377' >${file}`),
    write(`printf 'crlf ${n}\\r\\nmixed\\n' >>${file}`),
    `sed -i '1s/^/${n} /' ${file}`,
    `: >${file}`,
    `rm -rf ${file}`,
    `rm -rf ${pick(["d", "d/e", "*", "* .env", ".gitignore"])}`,
    `mv ${file} ${other}`,
    `chmod ${pick(["600", "755", "644"])} ${file}`,
    `chmod ${pick(["700", "755"])} d`,
    `rm -rf ${file}; ln -s ${pick(["g", "d", "nowhere"])} ${file}`,
    `rm -rf ${other}; mkdir -p ${other}/empty; echo ${n} >${other}/inner`,
    `mkdir -p empty/${n}`,
    `rm -rf d; echo ${n} >d`,
  ]
}

/** What an agent does with plain git, much of it destructive. */
export const gitCommands = (pick, n) => {
  const [file, branch] = [pick(FILES), pick(BRANCHES)]
  return [
    `git add ${file}`,
    "git add -A",
    `git add -N ${file}`,
    `git commit -qam ${n}`,
    `git add -A; git commit -qm ${n}`,
    `git commit -q --amend -am ${n}`,
    "git reset -q --hard",
    `git reset -q ${pick(["--hard", "--soft", "--mixed"])} HEAD~1`,
    `git reset -q --hard HEAD~1; ${PRUNE}`,
    "git checkout -q -- .",
    `git clean -q${pick(["fd", "fdx"])}`,
    `git rm -qrf ${pick(["", "--cached"])} ${file}`,
    `git stash -q ${pick(["", "-u", "-a"])} -m ${n}`,
    `git stash -q -m ${n}`,
    `git stash ${pick(["pop", "drop", "drop stash@{1}", "clear"])}`,
    `git stash drop; ${PRUNE}`,
    `git checkout -qf ${branch}`,
    `git checkout -qB ${branch}`,
    "git checkout -q --detach",
    `git branch -D ${branch}`,
    `git branch -D ${branch}; ${PRUNE}`,
    `git branch -u main ${branch}`,
    `git tag -f ${pick(["", `-am ${n}`])} v1`,
    "git tag -d v1",
    `git ${pick(["merge --no-edit", "rebase", "cherry-pick"])} ${branch}`,
    `git ${pick(["merge --no-edit", "rebase", "cherry-pick"])} ${branch}`,
    "git merge --abort || git rebase --abort || git cherry-pick --abort",
    "git add -A; GIT_EDITOR=true git rebase --continue",
    `git update-index --${pick(["assume-unchanged", "skip-worktree", "no-skip-worktree"])} ${file}`,
    PRUNE,
  ]
}

/** On `main`, with an edit to `f`, the untracked `notes`, the ignored `.env`, and a commit that only `side` has. */
export const dirty = template(() =>
  Effect.tap(base(), (box) =>
    sh(
      box,
      `${START}; git add .; git commit -qm start
      git checkout -qb side; echo side >>d/a; git commit -qam side; git checkout -q main
      echo precious work >>f; echo hours of thinking >notes; echo PASSWORD=hunter2 >.env`,
    ),
  ),
)

const JJ = `jj() { command jj --ignore-working-copy "$@"; }
  jj log --no-graph -r 'all()' -T 'separate(" ", commit_id, local_bookmarks, tags, working_copies, description.first_line()) ++ "\\n"' | sort`

/** jj notes an intent to add a file even above or under another entry, which git could not write again. */
const isClashingIntent = (line, lines) => {
  const path = /^H \d+ e69de29\w+ 0\t"?(.*)/.exec(line)?.[1]
  const others = lines.flatMap((other) => /^H \d+ \w+ 0\t"?(.*)/.exec(other)?.[1] ?? [])
  const isUnder = (a, b) => a.startsWith(`${b.replace(/"$/, "")}/`)
  return path !== undefined && others.some((other) => isUnder(other, path) || isUnder(path, other))
}

/** The same on jj. It takes no snapshot, which would hide what a checkpoint must see by itself. */
export const momentOnJj = (box) =>
  Effect.zipWith(
    existsSync(`${box.dir}/.git`) ? momentOnGit(box) : Effect.sync(() => ({ files: tree(box.dir) })),
    sh(box, JJ),
    ({ git = [], ...moment }, jj) => {
      const position = `${box.dir}/.jj/vcs-toolkit/position.json`
      return {
        ...moment,
        git: git.filter((line) => !isClashingIntent(line, git)),
        jj: jj.split("\n"),
        position: existsSync(position) && JSON.parse(readFileSync(position, "utf8")),
      }
    },
  )

/** What an agent does with plain jj. */
export const jjCommands = (pick, n) => {
  const [file, branch] = [pick(FILES.slice(0, -1)), pick(BRANCHES)]
  return [
    "jj status",
    "jj new",
    `jj new ${branch}`,
    `jj new @ ${branch}`,
    `jj edit ${branch}`,
    `jj commit -m ${n}`,
    `jj describe -m ${n}`,
    "jj restore",
    `jj restore --from ${branch} ${file}`,
    "jj abandon",
    `jj abandon ${pick(["@-", branch])}`,
    "jj squash -u",
    `jj rebase -o ${branch}`,
    `jj rebase -r @ -o ${branch}`,
    `jj bookmark set -B ${branch} -r ${pick(["@", "@-"])}`,
    `jj bookmark delete ${branch}`,
    "jj tag set --allow-move v1 -r @-",
    "jj undo",
    `jj file untrack ${file}`,
  ]
}

/** Makes each kind of workspace from a git repository. */
export const workspaces = {
  colocated: (box) => Effect.as(sh(box, "jj git init --colocate"), box),
  plain: (box) => Effect.as(sh(box, "jj git init --colocate; jj git colocation disable"), box),
  secondary: (box) =>
    Effect.as(sh(box, "jj git init --colocate; jj workspace add ../second; cp .env ../second"), box.at("../second")),
}
