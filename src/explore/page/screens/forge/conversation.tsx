// Issues, and what pull requests show alike.
import { useState } from "preact/hooks"
import type { Comment, IssueSummary, PullRequestSummary } from "../../../../forge/model.js"
import { List, Value } from "../../parts/Ask.js"
import { type Children, ExternalLink, Ref, State, type Tab, Tabs, Time, Title } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { Markdown } from "../../parts/Markdown.js"
import { href, hrefWith, integer, type Params, route } from "../../route.js"

type Item = IssueSummary | PullRequestSummary

const kinds = {
  pr: { title: "Pull requests", path: "/forge/pulls/view", states: ["open", "merged", "closed", "all"] },
  issue: { title: "Issues", path: "/forge/issues/view", states: ["open", "closed", "all"] },
}

const Facts = ({ item }: { item: Item }) => (
  <span class="facts">
    <span>#{item.number}</span>
    <span>{item.author}</span>
    <Time date={item.createdAt} />
    {"sourceBranch" in item && item.sourceBranch && item.targetBranch && (
      <span>
        <Ref name={item.sourceBranch} />→ <Ref name={item.targetBranch} />
      </span>
    )}
    {item.labels.map((label) => (
      <span key={label} class="badge">
        {label}
      </span>
    ))}
  </span>
)

const ItemState = ({ item }: { item: Item }) => (
  <State is={"draft" in item && item.draft && item.state === "open" ? "draft" : item.state} />
)

export const ItemList = ({ kind }: { kind: keyof typeof kinds }) => {
  const { title, path, states } = kinds[kind]
  const { state = "open", query } = route.value.params
  const tabs = states.map((each): Tab => [each, hrefWith({ state: each, query: null }), !query && each === state])
  return (
    <>
      <Title text={title}>
        <Tabs look="switch" label="State" tabs={tabs} />
        <Filters fields={[{ name: "query", label: "Words" }]} action="Search" />
      </Title>
      <List
        tool={`forge_${kind}_${query ? "search" : "list"}`}
        args={query ? { query } : { state }}
        empty={`No ${title.toLowerCase()} here. Try another state, or other words.`}
      >
        {(items) => (
          <div class="card">
            {items.map((item) => (
              <a key={item.number} class="row" href={href(path, { number: item.number })}>
                <span class="grow">
                  <strong>{item.title}</strong>
                  <Facts item={item} />
                </span>
                <ItemState item={item} />
              </a>
            ))}
          </div>
        )}
      </List>
    </>
  )
}

export const ItemTitle = ({ item }: { item: Item }) => (
  <>
    <Title text={item.title}>
      <ExternalLink url={item.url}>On the forge</ExternalLink>
    </Title>
    <p class="facts">
      <ItemState item={item} />
      <Facts item={item} />
    </p>
  </>
)

export const Post = ({
  author,
  date,
  body,
  children,
}: Children & { author: string | null; date: string | null; body: string }) => (
  <article class="card post">
    <div class="bar">
      <strong>{author ?? "A deleted account"}</strong>
      <Time date={date} />
      <span class="grow" />
      {children}
    </div>
    {body.trim() === "" ? <p class="markdown muted">No text.</p> : <Markdown text={body} />}
  </article>
)

export const CommentPost = ({ comment, onExpand }: { comment: Comment; onExpand?: () => void }) => (
  <Post author={comment.author} date={comment.createdAt} body={comment.body}>
    {comment.truncated && (
      <button type="button" onClick={onExpand}>
        Read it whole
      </button>
    )}
  </Post>
)

const Expandable = ({ comment, kind, number }: { comment: Comment; kind: string; number: number }) => {
  const [whole, setWhole] = useState(false)
  if (!whole) return <CommentPost comment={comment} onExpand={() => setWhole(true)} />
  return (
    <Value tool="forge_comment_view" args={{ kind, number, comment_id: comment.id }}>
      {(all) => <CommentPost comment={all} />}
    </Value>
  )
}

export const Comments = ({ kind, number }: { kind: keyof typeof kinds; number: number }) => (
  <List tool={`forge_${kind}_comments`} args={{ number }} empty="No comments yet.">
    {(comments) =>
      comments.map((comment) => (
        <Expandable key={comment.id} comment={comment} kind={kind === "pr" ? "pull_request" : kind} number={number} />
      ))
    }
  </List>
)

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
