// What the tools answer that have a screen of their own. The models are the server's, as types only.
import type { DiffTotals, FileDiff, FileStat } from "../../diff/model.js"
import type * as Forge from "../../forge/model.js"
import type { CiFailure } from "../../forge/review/ci.js"
import type { Overview } from "../../forge/review/overview.js"
import type { CommitItem } from "../../operations/repo/commitItems.js"
import type * as Repo from "../../repo/model.js"

export interface Values {
  readonly repo_info: Repo.Info
  readonly repo_snapshot: Repo.Snapshot
  readonly forge_repo_view: Forge.Repository
  readonly forge_pr_overview: Overview
  readonly forge_pr_view: Forge.PullRequest
  readonly forge_issue_view: Forge.Issue
  readonly forge_comment_view: Forge.Comment
  readonly forge_thread_view: Forge.Thread
  readonly forge_release_view: Forge.Release
}

export interface Items {
  readonly repo_op_log: Repo.OpLogEntry
  readonly repo_conflicts: Repo.ConflictedPath
  readonly repo_worktrees: Repo.Worktree
  readonly repo_branches: Repo.Branch
  readonly repo_stack: Repo.StackBranch
  readonly repo_tags: Repo.Ref
  readonly repo_log: CommitItem
  readonly repo_search: Repo.Match
  readonly repo_show_commit: FileDiff
  readonly repo_diff: FileDiff
  readonly repo_diff_stat: FileStat
  readonly repo_list_files: string
  readonly repo_annotate: Repo.AnnotatedRun
  readonly forge_pr_list: Forge.PullRequestSummary
  readonly forge_pr_search: Forge.PullRequestSummary
  readonly forge_pr_comments: Forge.Comment
  readonly forge_pr_diff: FileDiff
  readonly forge_thread_list: Forge.Thread
  readonly forge_issue_list: Forge.IssueSummary
  readonly forge_issue_search: Forge.IssueSummary
  readonly forge_issue_comments: Forge.Comment
  readonly forge_ci_runs: Forge.CiRun
  readonly forge_ci_jobs: Forge.CiJob
  readonly forge_ci_failures: CiFailure
  readonly forge_file_list: string
  readonly forge_release_list: Forge.ReleaseSummary
}

/** What any JSON answer may carry besides. */
export interface AnswerNotes {
  readonly notices?: ReadonlyArray<string>
  readonly hint?: string
}

/** One page of a list, with the further fields that some lists have. */
export interface Listed<A> extends AnswerNotes {
  readonly items: ReadonlyArray<A>
  readonly shown: number
  readonly truncated: boolean
  readonly total: number | null
  readonly nextOffset: number | null
  readonly totals?: DiffTotals
  readonly commit?: CommitItem
}
