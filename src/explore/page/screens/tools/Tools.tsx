// Any read of the catalogue, from a form or from a pasted call.
import { useState } from "preact/hooks"
import type { Call } from "../../../protocol.js"
import { isRecord, parseJson, readCall } from "../../callText.js"
import { toolNamed, tools } from "../../client.js"
import { ListOf, TextOf, ValueOf } from "../../parts/Ask.js"
import { Section, Title } from "../../parts/basics.js"
import { Data } from "../../parts/Data.js"
import { useQuery } from "../../query.js"
import { go, href, type Params, toolLink } from "../../route.js"
import { ToolForm } from "./ToolForm.js"

const Paste = () => {
  const [text, setText] = useState("")
  const call = readCall(text)
  return (
    <form
      class="paste"
      onSubmit={(event) => {
        event.preventDefault()
        if (call !== undefined) go(toolLink(call))
      }}
    >
      <textarea
        aria-label="A tool call"
        rows={2}
        spellcheck={false}
        placeholder={'Paste a tool call from a transcript, such as {"name": "repo_log", "arguments": {"limit": 5}}'}
        onInput={(event) => {
          const { value } = event.currentTarget
          const pasted = event.inputType === "insertFromPaste" ? readCall(value) : undefined
          setText(value)
          if (pasted !== undefined) go(toolLink(pasted))
        }}
      />
      <button type="submit" class="primary" disabled={call === undefined}>
        Run
      </button>
      {call === undefined && text.trim() !== "" && (
        <p class="muted" role="status">
          No call yet. Give a tool's name and its arguments as JSON, such as <code>repo_log {'{"limit": 5}'}</code>.
        </p>
      )}
    </form>
  )
}

const Catalogue = () => (
  <>
    <Title text="Tools" />
    <Paste />
    {[...new Set(tools.value.map(({ toolset }) => toolset))].map((toolset) => (
      <Section key={toolset} title={toolset}>
        <div class="card">
          {tools.value
            .filter((tool) => tool.toolset === toolset)
            .map(({ name, description }) => (
              <a key={name} class="row tool" href={href("/tools", { name })}>
                <code>{name}</code>
                <span class="muted">{description}</span>
              </a>
            ))}
        </div>
      </Section>
    ))}
  </>
)

const Result = ({ call }: { call: Call }) => {
  const query = useQuery(call)
  switch (toolNamed(call.name)?.form) {
    case "List":
      return (
        <ListOf
          query={query}
          empty="The list is empty. Try other arguments."
          head={({ items, total, nextOffset, notices, hint, truncated, shown, ...further }) =>
            Object.keys(further).length > 0 && (
              <div class="card padded">
                <Data value={further} />
              </div>
            )
          }
        >
          {(items) => (
            <div class="result">
              <Data value={items} />
            </div>
          )}
        </ListOf>
      )
    case "Value":
      return (
        <ValueOf query={query}>
          {(value) => (
            <div class="card padded">
              <Data value={value} />
            </div>
          )}
        </ValueOf>
      )
    default:
      return <TextOf query={query}>{(text) => <pre class="card log">{text}</pre>}</TextOf>
  }
}

export const Tools = ({ name, args }: Params) => {
  if (name === undefined) return <Catalogue />
  const tool = toolNamed(name)
  const given = parseJson(args ?? "")
  const call = isRecord(given) ? { name, arguments: given } : undefined
  return (
    <>
      <Title text={name}>
        <a href={href("/tools")}>All tools</a>
      </Title>
      {tool && <p class="muted">{tool.description}</p>}
      {tool && <ToolForm key={`${name} ${args}`} tool={tool} given={call?.arguments} />}
      {(call || !tool) && (
        <Section title="Result">
          <Result call={call ?? { name, arguments: {} }} />
        </Section>
      )}
    </>
  )
}
