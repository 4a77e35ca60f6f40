import { Value } from "../../parts/Ask.js"
import { integer, type Params } from "../../route.js"
import { Comments, ItemList, ItemTitle, Post } from "./conversation.js"

export const Issues = () => <ItemList kind="issue" />

export const Issue = ({ number }: Params) => (
  <Value tool="forge_issue_view" args={{ number: integer(number) }}>
    {(issue) => (
      <>
        <ItemTitle item={issue} />
        <Post author={issue.author} date={issue.createdAt} body={issue.body}>
          {issue.assignees.length > 0 && <span class="muted">Assigned to {issue.assignees.join(", ")}</span>}
          {issue.milestone && <span class="badge">{issue.milestone}</span>}
        </Post>
        <Comments kind="issue" number={issue.number} />
      </>
    )}
  </Value>
)
