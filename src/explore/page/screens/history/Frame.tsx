import { type Children, type Tab, Tabs } from "../../parts/basics.js"
import { href, route } from "../../route.js"

const tabs = [
  ["Commits", "/history"],
  ["Files", "/history/files"],
  ["Search", "/history/search"],
] as const

export const HistoryFrame = ({ children }: Children) => {
  const { path, params } = route.value
  const current = path === "/history/file" ? "/history/files" : (tabs.find(([, to]) => to === path)?.[1] ?? "/history")
  return (
    <>
      <Tabs
        label="History"
        tabs={tabs.map(([label, to]): Tab => [label, href(to, { rev: params.rev }), to === current])}
      />
      {children}
    </>
  )
}
