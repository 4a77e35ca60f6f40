// The operation log. The address names the entry that is open.
import type { OpLogEntry } from "../../../../repo/model.js"
import { shortId } from "../../format.js"
import { List } from "../../parts/Ask.js"
import { Command, CommitLink, Ref, State, Time } from "../../parts/basics.js"
import { hrefWith, route } from "../../route.js"
import { Changes } from "../history/changes.js"

const Move = ({ name, before, after }: OpLogEntry["refs"][number]) => (
  <div class="row compact">
    <span class="grow clip">
      <Ref name={name.replace(/^refs\/(heads|tags|remotes)\//, "")} />
    </span>
    {before === null ? <State is="added" /> : <CommitLink id={before} />}
    <span class="muted">→</span>
    {after === null ? <State is="deleted" /> : <CommitLink id={after} />}
  </div>
)

const Details = ({ id, refs, paths, snapshot, undone }: OpLogEntry) => {
  const moved = refs.find(({ before, after }) => before !== null && after !== null)
  const changesFiles = paths.length > 0 || refs.some(({ name }) => name === "HEAD" || name === "@")
  return (
    <>
      {!snapshot && !undone && <Command line={`vcs undo ${shortId(id)}`} />}
      {refs.length > 0 && (
        <div class="card">
          {refs.map((ref) => (
            <Move key={ref.name} {...ref} />
          ))}
        </div>
      )}
      {changesFiles ? (
        <Changes operation={id} />
      ) : (
        moved && <Changes from={moved.before ?? undefined} to={moved.after ?? undefined} />
      )}
    </>
  )
}

const Entry = ({ id, description, date, snapshot, undone, outside, lost }: OpLogEntry) => {
  const operation = shortId(id)
  const isOpen = route.value.params.operation === operation
  return (
    <li class={snapshot || undone ? "quiet" : undefined}>
      <a class="row" href={hrefWith({ operation: isOpen ? null : operation })} aria-expanded={isOpen}>
        <span class="grow clip">{description.replace(/\b[0-9a-f]{40,}\b/g, shortId)}</span>
        {outside && <State is="outside" />}
        {lost.length > 0 && !undone && <State is="lostWork" />}
        {undone && <State is="undone" />}
        <Time date={date} />
        <span class="id wide">{operation}</span>
      </a>
      {isOpen && (
        <div class="entry">
          <List tool="repo_op_log" args={{ operation }} empty="It is no longer in the log.">
            {(entries) => entries.map((entry) => <Details key={entry.id} {...entry} undone={undone} />)}
          </List>
        </div>
      )}
    </li>
  )
}

export const Timeline = () => (
  <List
    tool="repo_op_log"
    args={{ limit: 25 }}
    live
    empty={
      <>
        No operations yet. Each write through <code>vcs</code> or its tools appears here, and so does each checkpoint.
      </>
    }
  >
    {(entries) => (
      <ol class="timeline">
        {entries.map((entry) => (
          <Entry key={entry.id} {...entry} />
        ))}
      </ol>
    )}
  </List>
)
