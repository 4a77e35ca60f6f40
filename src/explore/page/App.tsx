import { signal } from "@preact/signals"
import { Fragment } from "preact"
import { useErrorBoundary, useLayoutEffect } from "preact/hooks"
import { outage, tools } from "./client.js"
import { callFor, useParsed } from "./parts/Ask.js"
import { Empty, Message, type Tab, Tabs } from "./parts/basics.js"
import { Inspector } from "./parts/Inspector.js"
import { useQuery } from "./query.js"
import type { Items, Listed, Values } from "./results.js"
import { go, href, hrefWith, route, target } from "./route.js"
import { sections } from "./screens.js"

const inspecting = signal(true)

const lastName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path

/** The repository's name, and a choice of its worktrees, since agents often work in one of their own. */
const WorktreePicker = () => {
  const [info] = useParsed<Values["repo_info"]>(useQuery(callFor({ tool: "repo_info" }), { unlisted: true }))
  const [list] = useParsed<Listed<Items["repo_worktrees"]>>(
    useQuery({ name: "repo_worktrees", arguments: {} }, { unlisted: true }),
  )
  const worktrees = list?.items ?? []
  if (worktrees.length < 2)
    return (
      info && (
        <span class="place clip" title={info.root}>
          {lastName(info.root)} <span class="badge">{info.backend}</span>
        </span>
      )
    )
  return (
    <select
      aria-label="Worktree"
      value={target.value.worktree ?? info?.root}
      onChange={({ currentTarget }) => go(hrefWith({ worktree: currentTarget.value }))}
    >
      {worktrees.map(({ path, branch }) => (
        <option key={path} value={path}>
          {lastName(path)} ({branch ?? "detached"})
        </option>
      ))}
    </select>
  )
}

const currentSection = () => sections.find(({ screens }) => Object.hasOwn(screens, route.value.path))

const scrolled = new Map<string, number>()
history.scrollRestoration = "manual"
addEventListener("scroll", () => scrolled.set(route.value.hash, scrollY))

const Screen = () => {
  const { hash, path, params } = route.value
  const [error, clearError] = useErrorBoundary()
  useLayoutEffect(() => {
    scrollTo(0, 0)
    document.querySelector("main")?.focus({ preventScroll: true })
  }, [])
  useLayoutEffect(() => {
    if (error) clearError()
    scrollTo(0, scrolled.get(hash) ?? scrollY)
  }, [hash])

  const section = currentSection()
  const [Frame, Content] = [section?.frame ?? Fragment, section?.screens[path]]
  if (error)
    return (
      <p class="failure" role="alert">
        This view could not be drawn ({String(error)}). Reload it, or run its call under Tools.
      </p>
    )
  if (Content === undefined)
    return (
      <Empty>
        There is no such view. <a href={href("/")}>Go to Activity.</a>
      </Empty>
    )
  return (
    <Frame>
      <Content {...params} />
    </Frame>
  )
}

export const App = () => {
  const isReady = tools.value.length > 0
  const tabs = sections.map(
    (section): Tab => [section.name, href(Object.keys(section.screens)[0] ?? "/"), section === currentSection()],
  )
  return (
    <>
      <header>
        <img src="/icon.svg" alt="vcs explore" width={22} height={22} />
        {isReady && <WorktreePicker />}
        <Tabs label="Sections" tabs={tabs} />
        <button
          type="button"
          class="wide"
          aria-pressed={inspecting.value}
          onClick={() => {
            inspecting.value = !inspecting.value
          }}
        >
          Model's view
        </button>
      </header>
      {outage.value && (
        <p class="failure outage" role="alert">
          <span>
            <Message text={outage.value} />
          </span>
        </p>
      )}
      <div class={outage.value ? "columns stale" : "columns"}>
        <main tabIndex={-1}>{isReady && <Screen key={route.value.path} />}</main>
        {isReady && inspecting.value && <Inspector />}
      </div>
    </>
  )
}
