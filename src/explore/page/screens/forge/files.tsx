import { List, Text } from "../../parts/Ask.js"
import { Title } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { Earlier, linesFrom, Paths, Source } from "../../parts/Source.js"
import type { Params } from "../../route.js"

const filters = [
  { name: "path", label: "Directory" },
  { name: "rev", label: "Revision" },
]

export const ForgeFiles = ({ rev, path }: Params) => (
  <>
    <Title text="Files">
      <Filters fields={filters} action="Filter" />
    </Title>
    <List
      tool="forge_file_list"
      args={{ rev, paths: path && [path], limit: 200 }}
      empty="No file is here. Clear a filter, or push one."
    >
      {(paths) => <Paths paths={paths} to="/forge/files/view" rev={rev} />}
    </List>
  </>
)

export const ForgeFile = ({ path = "", rev, start }: Params) => {
  const lines = linesFrom(start)
  return (
    <>
      <Title text={path}>
        <Earlier first={lines.start_line} />
      </Title>
      <Text tool="forge_file_view" args={{ path, rev, ...lines }}>
        {(text) => <Source text={text} path={path} first={lines.start_line} />}
      </Text>
    </>
  )
}
