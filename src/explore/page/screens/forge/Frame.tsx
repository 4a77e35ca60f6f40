// What stands above every forge screen: which repository it is about, and its tabs.
import { callFor, useParsed, ValueOf } from "../../parts/Ask.js"
import { type Children, ExternalLink, type Tab, Tabs } from "../../parts/basics.js"
import { Filters } from "../../parts/Filters.js"
import { useQuery } from "../../query.js"
import type { Values } from "../../results.js"
import { href, route } from "../../route.js"

const tabs = [
  ["Pull requests", "/forge/pulls"],
  ["Issues", "/forge/issues"],
  ["CI", "/forge/ci"],
  ["Releases", "/forge/releases"],
  ["Files", "/forge/files"],
] as const

const choosers = [
  { name: "repo", label: "Another owner/name" },
  { name: "platform", label: "Same forge", choices: ["github", "gitlab", "gitea"] },
]

export const ForgeFrame = ({ children }: Children) => {
  const query = useQuery(callFor({ tool: "forge_repo_view" }), { minor: true })
  const [repository] = useParsed<Values["forge_repo_view"]>(query)
  const current = tabs.find(([, path]) => route.value.path.startsWith(path))?.[1] ?? "/forge/pulls"
  return (
    <>
      <div class="title">
        <strong>
          {repository ? <ExternalLink url={repository.url}>{repository.fullName}</ExternalLink> : "Forge"}
        </strong>
        <Filters fields={choosers} action="Go" to={(params) => href(current, params)} />
      </div>
      <ValueOf query={query}>
        {() => (
          <>
            <Tabs label="Forge" tabs={tabs.map(([label, path]): Tab => [label, href(path), path === current])} />
            {children}
          </>
        )}
      </ValueOf>
    </>
  )
}
