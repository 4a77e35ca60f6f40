// Commits as rows, with the lines of history beside them.
import { useMemo } from "preact/hooks"
import type { CommitItem } from "../../../operations/repo/commitItems.js"
import { type Edge, layOut } from "../../../render/graph.js"
import { shortId } from "../format.js"
import { href } from "../route.js"
import { Ref, State, Time } from "./basics.js"

// As `.commit` in the styles.
const HEIGHT = 34
const LANE = 14
const MAX_LANES = 12
const COLOURS = 6

const x = (lane: number): number => LANE * (lane + 0.5)

// Each row draws the lower half of the lines that come in, and the upper half of those that leave.
const Line = ({ edge: { from, to }, top }: { edge: Edge; top: number }) => (
  <path
    class={`lane${Math.max(from, to) % COLOURS}`}
    d={`M${x(from)} ${top}C${x(from)} ${top + HEIGHT / 2} ${x(to)} ${top + HEIGHT / 2} ${x(to)} ${top + HEIGHT}`}
  />
)

/** `lines` is false for a filtered log, whose commits are not each other's parents. */
export const Graph = ({ commits, lines }: { commits: ReadonlyArray<CommitItem>; lines: boolean }) =>
  useMemo(() => {
    const rows = layOut(lines ? commits : commits.map((commit) => ({ ...commit, parents: [] })))
    const widest = rows.reduce((most, { lane, edges }) => Math.max(most, lane, ...edges.map(({ to }) => to)), 0)
    return (
      <div class="card">
        {rows.map(({ commit, lane, edges, cut }, index) => (
          <a key={commit.id} class="row commit" href={href("/history/commit", { rev: commit.id })}>
            <svg width={LANE * Math.min(widest + 1, MAX_LANES)} height={HEIGHT} aria-hidden="true">
              {rows[index - 1]?.edges.map((edge, key) => (
                <Line key={key} edge={edge} top={-HEIGHT / 2} />
              ))}
              {(cut ? [...edges, { from: lane, to: lane }] : edges).map((edge, key) => (
                <Line key={key} edge={edge} top={HEIGHT / 2} />
              ))}
              <circle
                class={`lane${lane % COLOURS} ${commit.parents.length > 1 ? "merge" : ""}`}
                cx={x(lane)}
                cy={HEIGHT / 2}
                r={3.5}
              />
            </svg>
            <span class="grow clip">
              {commit.refs?.map((name) => (
                <Ref key={name} name={name} />
              ))}
              {commit.conflicted && <State is="conflicted" />}
              {commit.subject || <span class="muted">(no message)</span>}
            </span>
            <span class="muted clip wide author">{commit.author.name}</span>
            <Time date={commit.date} />
            <span class="id wide">{shortId(commit.id)}</span>
          </a>
        ))}
      </div>
    )
  }, [commits, lines])
