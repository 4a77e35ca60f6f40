import { count, shortRev } from "../../format.js"
import { List } from "../../parts/Ask.js"
import { type Children, Section, State, Title } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { Graph } from "../../parts/Graph.js"
import { hrefWith, type Params, route } from "../../route.js"

const filters = [
  { name: "rev", label: "Revision or a..b" },
  { name: "message", label: "Message" },
  { name: "author", label: "Author" },
  { name: "path", label: "Path" },
]

const RefLink = ({ name, children }: Children & { name: string }) => (
  <a href={hrefWith({ rev: name })} title={name} aria-current={route.value.params.rev === name ? "page" : undefined}>
    <span class="grow clip">{name}</span>
    {children}
  </a>
)

const Refs = () => (
  <div class="refs">
    <Section title="Stack">
      <List tool="repo_stack" minor empty="None here.">
        {(branches) =>
          [...branches].reverse().map(({ name, commits, needsRestack }) => (
            <RefLink key={name} name={name}>
              {needsRestack ? <State is="needsRestack" /> : <small class="muted">{count(commits, "commit")}</small>}
            </RefLink>
          ))
        }
      </List>
    </Section>
    <Section title="Branches">
      <List tool="repo_branches" args={{ limit: 15 }} minor empty="None yet.">
        {(branches) =>
          branches.map(({ name, current, ahead, behind }) => (
            <RefLink key={name} name={name}>
              <small class="muted">
                {ahead ? `↑${ahead}` : ""} {behind ? `↓${behind}` : ""}
              </small>
              {current && <small class="plus">current</small>}
            </RefLink>
          ))
        }
      </List>
    </Section>
    <Section title="Tags">
      <List tool="repo_tags" args={{ sort: "date", limit: 15 }} minor empty="None yet.">
        {(tags) => tags.map(({ name }) => <RefLink key={name} name={name} />)}
      </List>
    </Section>
  </div>
)

export const Log = ({ rev, message, author, path }: Params) => {
  const isFiltered = Boolean(message || author || path)
  return (
    <>
      <Title text={rev === undefined ? "Commits" : `Commits of ${shortRev(rev)}`} />
      <Filters fields={filters} action="Filter" />
      <div class="beside">
        <div>
          <List
            tool="repo_log"
            args={{ rev, message, author, paths: path && [path], limit: 100 }}
            empty={
              isFiltered || rev ? (
                "No commit matches. Clear a filter."
              ) : (
                <>
                  No commits yet. <code>vcs commit</code> makes the first.
                </>
              )
            }
          >
            {(commits) => <Graph commits={commits} lines={!isFiltered} />}
          </List>
        </div>
        <Refs />
      </div>
    </>
  )
}
