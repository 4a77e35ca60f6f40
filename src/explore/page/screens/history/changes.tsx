// A commit, and the difference between two.
import type { CommitItem } from "../../../../operations/repo/commitItems.js"
import { count, shortId, shortRev } from "../../format.js"
import { callFor, List, useParsed } from "../../parts/Ask.js"
import { CommitLink, Copy, Ref, Time, Title } from "../../parts/basics.js"
import { Counts, Diff, FILES_PER_PAGE, PathFilter } from "../../parts/Diff.js"
import { useQuery } from "../../query.js"
import type { Listed } from "../../results.js"
import type { Params } from "../../route.js"

const Totals = ({ from, to }: Params) => {
  const call = callFor({ tool: "repo_diff_stat", args: { from, to, limit: 1 } })
  const totals = useParsed<Listed<unknown>>(useQuery(call, { minor: true, live: to === undefined }))[0]?.totals
  return (
    totals && (
      <>
        {count(totals.files, "file")} <Counts {...totals} />
      </>
    )
  )
}

const Header = ({ id, changeId, parents, author, date, subject, body, refs }: CommitItem) => (
  <>
    <Title text={subject || "(no message)"}>
      <Copy text={id}>Copy id</Copy>
    </Title>
    <p class="facts">
      <strong title={author.email}>{author.name}</strong>
      <Time date={date} />
      <span>
        commit <span class="id">{shortId(id)}</span>
      </span>
      {changeId !== null && (
        <span>
          change <span class="id">{shortId(changeId)}</span>
        </span>
      )}
      {parents.map((parent) => (
        <span key={parent}>
          parent <CommitLink id={parent} />
        </span>
      ))}
      <span>
        {refs.map((name) => (
          <Ref key={name} name={name} />
        ))}
      </span>
    </p>
    {body !== "" && <p class="card padded message">{body}</p>}
    <PathFilter>{parents.length > 0 && <Totals from={parents[0]} to={id} />}</PathFilter>
  </>
)

export const Commit = ({ rev, path }: Params) => (
  <List
    tool="repo_show_commit"
    args={{ rev, paths: path && [path], limit: FILES_PER_PAGE }}
    head={({ commit }) => commit && <Header {...commit} />}
    empty={path ? "The commit changes nothing there. Clear the filter." : "The commit changes no file."}
  >
    {(files) => <Diff files={files} rev={rev} />}
  </List>
)

/** The diff of two revisions, or of an entry of the operation log. Without `to` it ends at the working copy. */
export const Changes = ({ from, to, operation, path }: Params) => (
  <List
    tool="repo_diff"
    args={{ from, to, operation, paths: path && [path], limit: FILES_PER_PAGE }}
    live={(to ?? operation) === undefined}
    empty="No file differs."
  >
    {(files) => <Diff files={files} rev={to} />}
  </List>
)

export const Compare = ({ from, to, path }: Params) => (
  <>
    <Title
      text={
        (from ?? to) === undefined
          ? "Uncommitted changes"
          : `${shortRev(from ?? "HEAD")} → ${shortRev(to ?? "working copy")}`
      }
    />
    <PathFilter>
      <Totals from={from} to={to} />
    </PathFilter>
    <Changes from={from} to={to} path={path} />
  </>
)
