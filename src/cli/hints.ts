/** What git, jj, gh and glab have taught people to type, and what to do here. None of these is taken for a path. */
export const hints: ReadonlyMap<string, string> = new Map([
  ["add", "`vcs commit` takes new files too"],
  ["bookmark", "use `vcs branch`"],
  ["mr", "use `vcs pr`"],
  ["stash apply", "use `vcs stash pop`, which also drops the stash"],
  ["stash branch", "use `vcs switch -c NAME`, and then `vcs stash pop`"],
  ["stash clear", "use `vcs stash drop` for each"],
  ["stash create", "use `vcs stash`"],
  ["stash save", "use `vcs stash -m MESSAGE`"],
  ["stash show", "use `vcs stash list`, and `vcs show` with an id from it"],
  ["version", "use `vcs --version`"],
  ["workspace", "use `vcs worktree`"],
])
