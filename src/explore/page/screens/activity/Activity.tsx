import type { Snapshot } from "../../../../repo/model.js"
import { count, inWords } from "../../format.js"
import { List, Value } from "../../parts/Ask.js"
import { type Children, CommitLink, Fold, Section, State, Title } from "../../parts/basics.js"
import { Counts, FileHeading, Patch } from "../../parts/Diff.js"
import { href } from "../../route.js"
import { Timeline } from "./Timeline.js"

const Fact = ({ name, children }: Children & { name: string }) => (
  <div>
    <dt>{name}</dt>
    <dd>{children}</dd>
  </div>
)

const Position = ({ branch, head, upstream, ahead, behind, changeCount, conflicted, operation }: Snapshot) => (
  <dl class="card position">
    <Fact name="Branch">{branch === null ? "Detached" : <a href={href("/history")}>{branch}</a>}</Fact>
    <Fact name="Head">{head === null ? "No commits yet" : <CommitLink id={head} />}</Fact>
    <Fact name={upstream ?? "Upstream"}>
      {upstream === null ? "None" : ahead === null ? "Gone" : `${ahead} ahead, ${behind} behind`}
    </Fact>
    <Fact name="Working copy">
      {changeCount === 0 ? "Clean" : count(changeCount, "change")} {conflicted && <State is="conflicted" />}
    </Fact>
    {operation !== null && <Fact name="In progress">{inWords(operation)}</Fact>}
  </dl>
)

const Conflicts = () => (
  <Section title="Conflicts">
    <List tool="repo_conflicts" live empty="All are resolved.">
      {(files) => (
        <div class="card">
          {files.map(({ path, kind }) => (
            <div key={path} class="row">
              <code class="grow">{path}</code>
              <State is={kind} />
            </div>
          ))}
        </div>
      )}
    </List>
  </Section>
)

const Uncommitted = () => (
  <List
    tool="repo_diff_stat"
    args={{ limit: 12 }}
    live
    head={({ totals }) => (
      <div class="heading">
        <h2>Uncommitted changes</h2>
        {totals && totals.files > 0 && (
          <>
            <Counts {...totals} />
            <a href={href("/history/compare")}>Whole diff</a>
          </>
        )}
      </div>
    )}
    empty="Everything is committed. Edits appear here as they are made."
  >
    {(files) => (
      <div class="card">
        {files.map((file) => (
          <Fold key={file.path} class="file" summary={<FileHeading file={file} />}>
            {() => (
              <List
                tool="repo_diff"
                args={{ paths: [file.oldPath ?? [], file.path].flat() }}
                live
                empty="It is as committed again."
              >
                {(diffs) => diffs.map((diff) => <Patch key={diff.path} file={diff} />)}
              </List>
            )}
          </Fold>
        ))}
      </div>
    )}
  </List>
)

export const Activity = () => (
  <>
    <Title text="Activity">
      <span class="live">Live</span>
    </Title>
    <Value tool="repo_snapshot" live>
      {(snapshot) => (
        <>
          <Position {...snapshot} />
          {snapshot.conflicted && <Conflicts />}
          <section aria-label="Uncommitted changes">
            <Uncommitted />
          </section>
          <Section title="Operations">
            <Timeline />
          </Section>
        </>
      )}
    </Value>
  </>
)
