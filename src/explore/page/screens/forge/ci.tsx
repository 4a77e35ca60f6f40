import type { Check } from "../../../../forge/model.js"
import type { Call } from "../../../protocol.js"
import { shortId } from "../../format.js"
import { List, Text } from "../../parts/Ask.js"
import { ExternalLink, Ref, Section, State, type Tab, Tabs, Time, Title } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { href, hrefWith, integer, type Params } from "../../route.js"

export const Runs = ({ branch }: Params) => (
  <>
    <Title text="CI runs">
      <Filters fields={[{ name: "branch", label: "Branch" }]} action="Filter" />
    </Title>
    <List
      tool="forge_ci_runs"
      args={{ branch }}
      empty="The forge's own CI has no runs here. Outside checks are on each pull request."
    >
      {(runs) => (
        <div class="card">
          {runs.map((run) => (
            <a key={run.id} class="row" href={href("/forge/ci/run", { id: run.id })}>
              <span class="grow">
                <strong>{run.name ?? `Run ${run.id}`}</strong>
                <span class="facts">
                  {run.branch && <Ref name={run.branch} />}
                  <span class="id">{shortId(run.head)}</span>
                  <span>{run.event}</span>
                  <Time date={run.createdAt} />
                </span>
              </span>
              <State is={run.state} />
            </a>
          ))}
        </div>
      )}
    </List>
  </>
)

export const CheckRow = ({ name, state, description, url, jobId }: Check) => (
  <div class="row">
    <State is={state} />
    <span class="grow">
      <strong>{name}</strong> <span class="muted">{description}</span>
    </span>
    {jobId !== null && <a href={href("/forge/ci/log", { id: jobId })}>Log</a>}
    {url !== null && <ExternalLink url={url}>Details</ExternalLink>}
  </div>
)

export const Failures = ({ args }: { args: Call["arguments"] }) => (
  <List tool="forge_ci_failures" args={args} empty={null}>
    {(failures) =>
      failures.map(
        ({ name, log }) =>
          log !== null && (
            <Section key={name} title={`Where ${name} failed`}>
              <pre class="card log">{log}</pre>
            </Section>
          ),
      )
    }
  </List>
)

export const Run = ({ id }: Params) => (
  <>
    <Title text={`Run ${id}`} />
    <List tool="forge_ci_jobs" args={{ run_id: id }} empty="This run has no jobs yet. Reload once it has started.">
      {(jobs) => (
        <>
          <div class="card">
            {jobs.map((job) => (
              <CheckRow key={job.id} {...job} description={null} jobId={job.id} />
            ))}
          </div>
          {jobs.some(({ state }) => state === "failing") && <Failures args={{ run_id: id }} />}
        </>
      )}
    </List>
  </>
)

export const Log = ({ id, tail }: Params) => {
  const tabs = [undefined, "500", "100"].map(
    (n): Tab => [n ? `last ${n} lines` : "from the start", hrefWith({ tail: n }), n === tail],
  )
  return (
    <>
      <Title text={`Log of job ${id}`}>
        <Tabs look="switch" label="Part" tabs={tabs} />
      </Title>
      <Text tool="forge_ci_log" args={{ job_id: id, tail_lines: integer(tail) }}>
        {(log) => <pre class="card log">{log.trim() === "" ? "The log is empty so far." : log}</pre>}
      </Text>
    </>
  )
}
