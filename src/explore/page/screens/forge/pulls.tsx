import { useState } from "preact/hooks"
import type { Thread } from "../../../../forge/model.js"
import type { Overview } from "../../../../forge/review/overview.js"
import { count } from "../../format.js"
import { List, Value } from "../../parts/Ask.js"
import { Section, State, type Tab, Tabs } from "../../parts/basics.js"
import { Counts, Diff, FILES_PER_PAGE, PathFilter } from "../../parts/Diff.js"
import { href, integer, type Params } from "../../route.js"
import { CheckRow, Failures } from "./ci.js"
import { CommentPost, Comments, ItemList, ItemTitle, Post } from "./conversation.js"

export const Pulls = () => <ItemList kind="pr" />

const Blockers = ({ pull: { state, blockers, queueEntry } }: { pull: Overview }) => {
  if (state !== "open") return null
  return (
    <div class={`verdict ${blockers.length === 0 ? "good" : "bad"}`}>
      <strong>
        {blockers.length === 0
          ? "Nothing blocks the merge"
          : `${count(blockers.length, "thing")} in the way of a merge`}
      </strong>
      <ul>
        {blockers.map(({ message }) => (
          <li key={message}>{message}</li>
        ))}
        {queueEntry && <li>It waits in the merge queue ({queueEntry.state}).</li>}
      </ul>
    </div>
  )
}

const Conversation = ({ pull: { number, reviews } }: { pull: Overview }) => (
  <>
    <Value tool="forge_pr_view" args={{ number }}>
      {({ author, createdAt, body }) => <Post author={author} date={createdAt} body={body} />}
    </Value>
    {reviews?.map(({ author, submittedAt, body, state }) => (
      <Post key={author} author={author} date={submittedAt} body={body}>
        <State is={state} />
      </Post>
    ))}
    <Comments kind="pr" number={number} />
  </>
)

const Checks = ({ pull: { number, checks } }: { pull: Overview }) =>
  checks === null || checks.checks.length === 0 ? (
    <p class="empty">No check has reported on the head commit.</p>
  ) : (
    <>
      <div class="card">
        {checks.checks.map((check) => (
          <CheckRow key={check.name} {...check} />
        ))}
      </div>
      {checks.state === "failing" && <Failures args={{ number }} />}
    </>
  )

const ThreadPosts = ({ thread, number }: { thread: Thread; number: number }) => {
  const [whole, setWhole] = useState(false)
  const posts = ({ comments }: Thread) =>
    comments.map((comment) => <CommentPost key={comment.id} comment={comment} onExpand={() => setWhole(true)} />)
  const place = [thread.path ?? "The whole change", thread.line ?? []].flat().join(":")
  return (
    <Section
      title={place}
      aside={
        <>
          {thread.outdated && <State is="outdated" />}
          <State is={thread.resolved ? "resolved" : "unresolved"} />
        </>
      }
    >
      {whole ? (
        <Value tool="forge_thread_view" args={{ number, thread_id: thread.id }}>
          {posts}
        </Value>
      ) : (
        posts(thread)
      )}
    </Section>
  )
}

const Threads = ({ pull: { number } }: { pull: Overview }) => (
  <List tool="forge_thread_list" args={{ number }} empty="Nobody has commented on a line.">
    {(threads) => threads.map((thread) => <ThreadPosts key={thread.id} thread={thread} number={number} />)}
  </List>
)

const Files = ({ pull: { number, totals }, path }: { pull: Overview; path: string | undefined }) => (
  <>
    <PathFilter>
      {totals && (
        <>
          {count(totals.files, "file")} <Counts {...totals} />
        </>
      )}
    </PathFilter>
    <List
      tool="forge_pr_diff"
      args={{ number, paths: path && [path], limit: FILES_PER_PAGE }}
      empty="No file changed here."
    >
      {(files) => <Diff files={files} />}
    </List>
  </>
)

const parts = Object.entries({ Conversation, Checks, Threads, Files })

export const Pull = ({ number, tab = "Conversation", path }: Params) => (
  <Value tool="forge_pr_overview" args={{ number: integer(number) }}>
    {(pull) => {
      const Part = parts.find(([name]) => name === tab)?.[1] ?? Conversation
      const tabs = parts.map(([name]): Tab => [name, href("/forge/pulls/view", { number, tab: name }), name === tab])
      return (
        <>
          <ItemTitle item={pull} />
          <Blockers pull={pull} />
          <Tabs look="switch" label="Pull request" tabs={tabs} />
          <Part pull={pull} path={path} />
        </>
      )
    }}
  </Value>
)
