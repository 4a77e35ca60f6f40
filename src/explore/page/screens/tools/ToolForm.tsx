// A form made from a tool's parameters.
import type { Parameter, Shape } from "../../../../operations/parameters.js"
import type { Call, Tool } from "../../../protocol.js"
import { parseJson } from "../../callText.js"
import { count } from "../../format.js"
import { callFor } from "../../parts/Ask.js"
import { reload, shown } from "../../query.js"
import { go, route, toolLink } from "../../route.js"

const textOf = (value: unknown): string => {
  if (Array.isArray(value)) return value.map(textOf).join("\n")
  return typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "")
}

// What does not fit its type is sent as it is, and the server says what is wrong.
const argumentOf = (shape: Shape, text: string): unknown => {
  if (shape.type === "array")
    return text
      .split(/\r?\n/)
      .filter(Boolean)
      .map((line) => argumentOf(shape.items, line))
  return shape.type === "string" ? text : (parseJson(text) ?? text)
}

const Control = ({ parameter: { name, shape, required }, text }: { parameter: Parameter; text: string }) => {
  const common = { name, required, id: `argument-${name}`, "aria-describedby": `about-${name}` }
  const choices = shape.type === "boolean" ? ["true", "false"] : shape.type === "string" && shape.choices
  if (choices) {
    return (
      <select {...common}>
        {["", ...choices].map((choice) => (
          <option key={choice} selected={choice === text}>
            {choice}
          </option>
        ))}
      </select>
    )
  }
  if (shape.type === "array")
    return <textarea {...common} rows={1} placeholder="One on each line" spellcheck={false} defaultValue={text} />
  return (
    <input
      {...common}
      inputMode={shape.type === "integer" ? "numeric" : "text"}
      spellcheck={false}
      autocomplete="off"
      defaultValue={text}
    />
  )
}

const Fields = ({ parameters, values }: { parameters: ReadonlyArray<Parameter>; values: Call["arguments"] }) =>
  parameters.length > 0 && (
    <div class="fields">
      {parameters.map((parameter) => (
        <div key={parameter.name}>
          <label for={`argument-${parameter.name}`}>{parameter.name}</label>
          {parameter.required && <small class="muted"> required</small>}
          <Control parameter={parameter} text={textOf(values[parameter.name])} />
          <small id={`about-${parameter.name}`} class="muted">
            {parameter.description}
          </small>
        </div>
      ))}
    </div>
  )

export const ToolForm = ({ tool, given }: { tool: Tool; given: Call["arguments"] | undefined }) => {
  const run = (data: FormData) => {
    const entries = tool.parameters.flatMap(({ name, shape }) => {
      const text = data.get(name)?.toString() ?? ""
      return text === "" ? [] : [[name, argumentOf(shape, text)]]
    })
    const link = toolLink({ name: tool.name, arguments: Object.fromEntries(entries) })
    if (link === route.value.hash) shown.value.forEach(reload)
    else go(link)
  }
  const start = given ?? callFor({ tool: tool.name }).arguments
  // Once there is a result, the unused fields make room for it.
  const isProminent = ({ name, required }: Parameter) => given === undefined || required || name in given
  const others = tool.parameters.filter((parameter) => !isProminent(parameter))
  return (
    <form
      class="card padded arguments"
      onSubmit={(event) => {
        event.preventDefault()
        run(new FormData(event.currentTarget))
      }}
    >
      <Fields parameters={tool.parameters.filter(isProminent)} values={start} />
      {others.length > 0 && (
        <details>
          <summary class="muted">{count(others.length, "more argument")}</summary>
          <Fields parameters={others} values={start} />
        </details>
      )}
      <button type="submit" class="primary">
        Run
      </button>
    </form>
  )
}
