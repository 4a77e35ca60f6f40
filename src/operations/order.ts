// Clients that cap the number of tools drop the last ones, so a tool that users rely on never moves down the list.
import type { Metadata } from "./Operation.js"

const released = `
  repo_info repo_snapshot repo_status repo_diff repo_diff_stat repo_log repo_show_file repo_annotate repo_list_files
  repo_branches repo_current_branch repo_tags repo_remotes repo_worktrees repo_merge_base repo_op_log repo_commit
  repo_checkout repo_new_child repo_create_branch repo_delete_branch repo_rename_branch repo_tag_create
  repo_tag_delete repo_fetch repo_push repo_create_worktree repo_remove_worktree repo_undo repo_conflicts
  repo_conflict_regions repo_try_merge repo_merge repo_rebase repo_resolve_conflict repo_continue_in_progress
  repo_abort_in_progress forge_pr_list forge_pr_for_branch forge_pr_create forge_pr_search forge_pr_view
  forge_pr_comments forge_pr_edit forge_pr_comment forge_pr_add_labels forge_pr_remove_labels forge_pr_files
  forge_pr_diff forge_pr_mark_ready forge_pr_merge forge_pr_close forge_pr_checkout forge_pr_overview forge_pr_review
  forge_thread_list forge_thread_view forge_thread_reply forge_thread_resolve forge_thread_unresolve forge_pr_checks
  forge_ci_failures forge_ci_runs forge_ci_jobs forge_ci_log forge_ci_rerun forge_issue_list forge_issue_create
  forge_issue_search forge_issue_view forge_issue_comments forge_issue_edit forge_issue_comment forge_issue_add_labels
  forge_issue_remove_labels forge_issue_close forge_issue_reopen forge_comment_view forge_release_list
  forge_release_view forge_release_create forge_release_delete forge_info forge_auth_status forge_auth_reload
  forge_user_view forge_repo_view forge_repo_list forge_template_list forge_template_view forge_code_search
  forge_commit_list forge_commit_view
`
  .trim()
  .split(/\s+/)

const rank = ({ name }: Pick<Metadata, "name">): number =>
  released.includes(name) ? released.indexOf(name) : released.length

/** The tools of the first release in their order, then the others as given. */
export const inListOrder = <A extends Pick<Metadata, "name">>(operations: ReadonlyArray<A>): ReadonlyArray<A> =>
  operations.toSorted((a, b) => rank(a) - rank(b))

/** The same holds for `core` alone, where the tools that joined late go last. */
export const inCoreOrder = <A extends Pick<Metadata, "core">>(operations: ReadonlyArray<A>): ReadonlyArray<A> =>
  operations.toSorted((a, b) => Number(a.core === "late") - Number(b.core === "late"))
