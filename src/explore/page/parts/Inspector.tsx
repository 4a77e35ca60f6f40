// Beside every view: the calls that made it, and what a model would have got from them.
import { signal } from "@preact/signals"
import { useMemo } from "preact/hooks"
import { commandLine, parseJson } from "../callText.js"
import { toolNamed } from "../client.js"
import { byteCount, count } from "../format.js"
import { type Page, shown } from "../query.js"
import { toolLink } from "../route.js"
import { Copy, Fold } from "./basics.js"
import { highlighted } from "./highlight.js"

const indented = signal(true)

const Body = ({ page: { call, text, isError } }: { page: Page }) => {
  const tool = toolNamed(call.name)
  const isJson = !isError && tool?.form !== "Text"
  const isIndented = isJson && indented.value
  const answer = useMemo(
    () => (isIndented ? highlighted(JSON.stringify(parseJson(text), null, 2), "json") : text),
    [text, isIndented],
  )
  return (
    <>
      {Object.keys(call.arguments).length > 0 && <code class="arguments">{JSON.stringify(call.arguments)}</code>}
      <div class="actions">
        Copy
        <Copy text={JSON.stringify(call)}>tool call</Copy>
        {tool && <Copy text={commandLine(tool, call)}>command</Copy>}
        <Copy text={text}>answer</Copy>
        <a href={toolLink(call)}>Edit</a>
      </div>
      <pre class="answer">{answer}</pre>
    </>
  )
}

export const Inspector = () => {
  const pages = shown.value.flatMap((query) => query.pages.value)
  const bytes = pages.map(({ text }) => byteCount(text))
  return (
    <aside class="inspector" aria-label="What a model gets">
      <div class="heading">
        <h2>What a model gets</h2>
        <span class="muted">
          {count(
            bytes.reduce((sum, size) => sum + size, 0),
            "byte",
          )}
        </span>
        <label class="check">
          <input
            type="checkbox"
            checked={indented.value}
            onChange={() => {
              indented.value = !indented.value
            }}
          />{" "}
          Indent
        </label>
      </div>
      {pages.length === 0 && <p class="muted">The tool calls behind a view appear here.</p>}
      {pages.map((page, index) => (
        <Fold
          key={`${index === 0} ${JSON.stringify(page.call)}`}
          open={index === 0}
          summary={
            <>
              <code class={page.isError ? "minus" : undefined}>{page.call.name}</code>
              <span class="muted">{count(bytes[index] ?? 0, "byte")}</span>
            </>
          }
        >
          {() => <Body page={page} />}
        </Fold>
      ))}
    </aside>
  )
}
