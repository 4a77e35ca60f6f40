import type { Match } from "../../../../repo/model.js"
import { List } from "../../parts/Ask.js"
import { Empty, Title } from "../../parts/basics.js"
import { type Filter, Filters } from "../../parts/Filters.js"
import type { Params } from "../../route.js"
import { lineLink } from "./files.js"

const fields: ReadonlyArray<Filter> = [
  { name: "pattern", label: "Text" },
  { name: "glob", label: "Glob, such as *.ts" },
  { name: "rev", label: "Revision" },
  { name: "regex", label: "Regex", isSwitch: true },
  { name: "ignore_case", label: "Any case", isSwitch: true },
]

const marked = (text: string, literal: string | undefined) =>
  literal === undefined
    ? text
    : text.split(literal).map((part, index) => [index > 0 && <mark key={index}>{literal}</mark>, part])

const Matches = ({
  matches,
  literal,
  rev,
}: {
  matches: ReadonlyArray<Match>
  literal: string | undefined
  rev: string | undefined
}) =>
  [...new Set(matches.map(({ path }) => path))].map((path) => (
    <div key={path} class="card">
      <div class="bar">
        <code>{path}</code>
      </div>
      <div class="code">
        {matches
          .filter((match) => match.path === path)
          .map(({ line, text }) => (
            <a key={line} class="line" href={lineLink(path, line, rev)}>
              <span class="number">{line}</span>
              <code>{marked(text, literal)}</code>
            </a>
          ))}
      </div>
    </div>
  ))

export const Search = ({ pattern, glob, rev, regex, ignore_case }: Params) => (
  <>
    <Title text="Search" />
    <Filters fields={fields} action="Search" />
    {pattern === undefined ? (
      <Empty>Type a text to find in the working copy, or in a revision.</Empty>
    ) : (
      <List
        tool="repo_search"
        args={{
          pattern,
          globs: glob && [glob],
          rev,
          regex: regex && true,
          ignore_case: ignore_case && true,
          limit: 200,
        }}
        empty="No line matches. Try a shorter text, or any case."
      >
        {(matches) => <Matches matches={matches} literal={regex ? undefined : pattern} rev={rev} />}
      </List>
    )}
  </>
)
