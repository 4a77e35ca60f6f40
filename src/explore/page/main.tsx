// Starts the page, and its keyboard shortcuts. Those are off while a field has the focus.
import { render } from "preact"
import { App } from "./App.js"
import { readCall } from "./callText.js"
import { loadTools } from "./client.js"
import { go, toolLink } from "./route.js"

const isTyping = ({ target }: Event): boolean => target instanceof Element && target.matches("input, textarea, select")

const step = (by: 1 | -1): void => {
  const rows = [...document.querySelectorAll<HTMLElement>("main a.row, main a.line, main summary, main .more button")]
  const index = rows.findIndex((row) => row.contains(document.activeElement))
  rows[index === -1 ? 0 : index + by]?.focus()
}

const openSection = (index: number) => () => document.querySelectorAll<HTMLElement>("header nav a")[index]?.click()

const shortcuts = new Map<string, () => void>([
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["/", () => document.querySelector<HTMLElement>("main input")?.focus()],
  ...[1, 2, 3, 4].map((n) => [String(n), openSection(n - 1)] as const),
])

addEventListener("keydown", (event) => {
  const action = shortcuts.get(event.key)
  if (action === undefined || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return
  event.preventDefault()
  action()
})
addEventListener("paste", (event) => {
  const call = isTyping(event) ? undefined : readCall(event.clipboardData?.getData("text") ?? "")
  if (call !== undefined) go(toolLink(call))
})

render(<App />, document.body)
void loadTools()
