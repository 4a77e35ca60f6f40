// The committed files, and one of them with or without its blame.
import type { AnnotatedRun } from "../../../../repo/model.js"
import { shortRev } from "../../format.js"
import { List, Text } from "../../parts/Ask.js"
import { Tabs, Time, Title } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { highlight, languageOf } from "../../parts/highlight.js"
import { Earlier, Later, Lines, linesFrom, Paths, Source, WINDOW } from "../../parts/Source.js"
import { href, hrefWith, type Params } from "../../route.js"

const filters = [
  { name: "path", label: "Directory" },
  { name: "glob", label: "Glob, such as *.ts" },
  { name: "rev", label: "Revision" },
]

export const Files = ({ rev, path, glob }: Params) => (
  <>
    <Title text="Files" />
    <Filters fields={filters} action="Filter" />
    <List
      tool="repo_list_files"
      args={{ rev, paths: path && [path], globs: glob && [glob], limit: 200 }}
      empty="No committed file is here. Clear a filter, or commit one."
    >
      {(paths) => <Paths paths={paths} to="/history/file" rev={rev} />}
    </List>
  </>
)

/** The link to a line, in the part of the file that holds it. */
export const lineLink = (path: string, line: number, rev: string | undefined): string =>
  href("/history/file", { path, rev, line, start: line > WINDOW / 2 ? line - 50 : undefined })

const Blame = ({ runs, path, first }: { runs: ReadonlyArray<AnnotatedRun>; path: string; first: number }) => {
  const code = highlight(runs.flatMap(({ lines }) => lines.map((line) => line.trimEnd())).join("\n"), languageOf(path))
  return (
    <>
      <div class="card code">
        {runs.map(({ id, startLine, lines, author, date, subject }) => (
          <div key={startLine} class="blame">
            <a href={href("/history/commit", { rev: id })} title={`${author.name}: ${subject}`}>
              <span class="grow clip">{subject}</span>
              <Time date={date} />
            </a>
            <div>
              <Lines code={code.slice(startLine - first, startLine - first + lines.length)} first={startLine} />
            </div>
          </div>
        ))}
      </div>
      {code.length > WINDOW && <Later start={first + WINDOW} />}
    </>
  )
}

export const File = ({ path = "", rev, blame, start }: Params) => {
  const args = { path, rev, ...linesFrom(start) }
  const first = args.start_line
  return (
    <>
      <Title text={path}>
        <a href={href("/history", { path, rev })}>Its commits</a>
        <Tabs
          look="switch"
          label="View"
          tabs={[
            ["File", hrefWith({ blame: null }), !blame],
            ["Blame", hrefWith({ blame: "on" }), Boolean(blame)],
          ]}
        />
      </Title>
      <p class="facts">
        <span>
          As committed in <span class="id">{shortRev(rev ?? "HEAD")}</span>
        </span>
        <Earlier first={first} />
      </p>
      {blame ? (
        <List tool="repo_annotate" args={args} empty="The file is empty.">
          {(runs) => <Blame runs={runs} path={path} first={first} />}
        </List>
      ) : (
        <Text tool="repo_show_file" args={args}>
          {(text) => <Source text={text} path={path} first={first} />}
        </Text>
      )}
    </>
  )
}
