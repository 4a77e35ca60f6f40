// How git says no to a write. Where git 2.39 and later ones differ, a pattern has both wordings.
import type { ProcessError } from "../../process/ProcessError.js"
import { notSigned } from "../messages.js"
import type { RepoErrorReason } from "../RepoError.js"

/** One thing that git can say. */
export interface Row {
  /** A pattern is tried on stderr and then on stdout. */
  readonly when: RegExp | ((error: ProcessError) => boolean)
  readonly reason: RepoErrorReason
  /** Receives the pattern's groups. */
  readonly message: (...groups: ReadonlyArray<string>) => string
}

const firstOf = (list: string): string => {
  const names = list.trim().split(/\n\t/)
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "")
}

// What a hook or the remote printed is usually the explanation.
const printed = (text: string): string => {
  const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^remote: /, "").trim())
  const said = lines.filter((line) => line !== "" && !/^hint:|^error: failed to push|^[A-Z][a-z ]+: +\d/.test(line))
  return said.length === 0 ? "" : ` (${said.join("; ").slice(-2000)})`
}

// `(?<!.)` ties a pattern to the start of the text, so that a long one is searched once.
export const refusals: ReadonlyArray<Row> = [
  {
    when: /^refs\/heads\/(\S+) \[rejected\] \((fetch first|non-fast-forward)\)/m,
    reason: "Rejected",
    message: (branch) =>
      `The remote's ${branch} has commits that this one lacks (non-fast-forward); fetch, merge or rebase, and push again.`,
  },
  {
    when: /^refs\/heads\/(\S+) \[rejected\] \(stale info\)/m,
    reason: "Rejected",
    message: (branch) => `The remote's ${branch} moved during the push, and stays as it is; push again.`,
  },
  {
    when: /^refs\/tags\/(\S+) \[rejected\] \(already exists\)/m,
    reason: "AlreadyExists",
    message: (tag) => `The remote has another tag ${tag}, which is never replaced; tag the commit under a new name.`,
  },
  {
    when: /(?<!.)(.*)^refs\/\S+ \[(?:remote )?rejected\] \(([^\n]*)\)/ms,
    reason: "Rejected",
    message: (said, why) => `The remote refused the push: ${why}${printed(said)}; see to that and push again.`,
  },
  {
    when: /^fatal: Commit (\w+) (?:does not have a|has an? \w+) GPG signature/m,
    reason: "Rejected",
    message: notSigned,
  },
  {
    when: /^Aborting commit due to empty commit message/m,
    reason: "Invalid",
    message: () => "commit.cleanup or a hook left nothing of the message; write a line that is no comment.",
  },
  {
    when: /^The following submodule paths contain changes that can\nnot be found on any remote:\n +(.+)/m,
    reason: "Rejected",
    message: (path) => `The submodule ${path} has commits that none of its remotes has; push it first.`,
  },
  {
    when: /(?<!.)(?!.*^fatal: )(.*)^error: failed to push some refs[^\r\n]*(?:[\r\n]\s*)?$(?!.)/ms,
    reason: "Rejected",
    message: (said) => `The pre-push hook refused the push${printed(said)}; see to what it checks and push again.`,
  },
  {
    when: /(?<!.)(.*)^(?:Not committing merge;|\w+: The pre-rebase hook refused|fatal: [^\r\n]*aborted by [\w -]{0,40}hook)/ms,
    reason: "Rejected",
    message: (said) => `A hook refused the operation${printed(said)}; see to what it checks and try again.`,
  },
  {
    when: /would be (?:overwritten|removed) by \w+:\n((?:[\t ].*\n)+)/,
    reason: "Dirty",
    message: (paths) =>
      `Uncommitted changes to ${firstOf(paths)} are in the way; commit them or move them aside first.`,
  },
  {
    when: /^error: (?:cannot rebase: You|Updating the following directories would lose)|^You must edit all merge conflicts/m,
    reason: "Dirty",
    message: () => "Uncommitted changes are in the way; commit them or move them aside first.",
  },
  {
    when: /^error: Entry '(.+)' not uptodate/m,
    reason: "Dirty",
    message: (path) => `Later edits to ${path} would be lost; move them aside, or stage them to give them up.`,
  },
  {
    when: /^fatal: '(.+)' contains modified or untracked files/m,
    reason: "Dirty",
    message: (path) => `The worktree ${path} has uncommitted changes; commit them, or force its removal to lose them.`,
  },
  {
    when: /^(?:Author|Committer) identity unknown/m,
    reason: "Invalid",
    message: () => "git does not know who you are; set user.name and user.email with git config.",
  },
  {
    when: /^error: you need to resolve your current index first/m,
    reason: "Conflicted",
    message: () => "Conflicts remain; resolve them first.",
  },
  {
    when: /branch '(\S+)' (?:checked out|used by worktree) at '(.+)'| '(\S+)' is already (?:checked out|used by worktree) at '(.+)'/,
    reason: "InUse",
    message: (a, b, branch = a, dir = b) =>
      `The branch ${branch.replace(/^refs\/heads\//, "")} is checked out in ${dir}; work there, or switch it to another.`,
  },
  {
    when: /^fatal: branch refs\/heads\/(\S+) is being (rebased|bisected) at (.+)/im,
    reason: "InProgress",
    message: (branch, how, dir) => `The branch ${branch} is being ${how} in ${dir}; finish or abort that first.`,
  },
  {
    when: /^fatal: cannot remove a locked working tree/m,
    reason: "InUse",
    message: () => "The worktree is locked; run git worktree unlock on it first.",
  },
  {
    when: /^error: the branch '(.+)' is not fully merged/im,
    reason: "NotMerged",
    message: (branch) => `The branch ${branch} has commits that are not merged; merge it, or force its deletion.`,
  },
  {
    when: /^fatal: (?:a (branch) named |(tag) )?'(.+)' already exists/im,
    reason: "AlreadyExists",
    message: (branch, tag, name) => `The ${branch ?? tag ?? "path"} ${name} exists already; pick another name.`,
  },
  {
    when: / 'refs\/\w+\/(\S+)' exists; cannot create 'refs\/\w+\/(\S+)'/,
    reason: "AlreadyExists",
    message: (other, name) =>
      `${name} cannot exist beside ${other}, since one is the other's folder; pick another name.`,
  },
  {
    when: /^fatal: invalid reference: (.+)/m,
    reason: "UnknownRevision",
    message: (name) => `There is no branch or revision "${name}"; check its spelling, fetch it, or create the branch.`,
  },
  {
    when: /^fatal: '(.+)' matched multiple \(\d+\) remote tracking branches/m,
    reason: "Invalid",
    message: (name) => `Several remotes have a branch ${name}; create it from one of them, such as origin/${name}.`,
  },
  {
    when: /^error: No such remote:? '(.+)'/m,
    reason: "NotFound",
    message: (name) => `There is no remote "${name}"; list the remotes.`,
  },
  {
    when: /^fatal: (?:couldn't find remote ref (?:refs\/heads\/)?|Remote branch )(\S+)/m,
    reason: "NotFound",
    message: (name) => `The remote has no "${name}"; check its spelling, or push it first.`,
  },
  {
    when: /^fatal: (?:repository )?'(.+)' (?:does not exist|not found|does not appear to be a git repository)/m,
    reason: "NotFound",
    message: (url) => `There is no repository at ${url}; check the address, and that you may read it.`,
  },
]
