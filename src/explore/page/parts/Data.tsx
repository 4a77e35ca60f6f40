// Any JSON value, for a tool that has no screen of its own.
import type { ComponentChild } from "preact"
import type { FileDiff } from "../../../diff/model.js"
import { isRecord } from "../callText.js"
import { shortRev } from "../format.js"
import { Diff } from "./Diff.js"

const isFileDiff = (item: unknown): item is FileDiff => isRecord(item) && "patch" in item && "additions" in item

/** Keeps a row to one line where it can. The whole value is in the cell's title. */
const Cell = ({ value }: { value: unknown }) => {
  const parts = isRecord(value) ? Object.values(value) : [value].flat()
  if (parts.length === 0 || !parts.every((part) => typeof part === "string")) return <Data value={value} />
  return (
    <span title={JSON.stringify(value)}>
      <Data value={parts.map(shortRev).join(", ")} />
    </span>
  )
}

const Table = ({ rows }: { rows: ReadonlyArray<Record<string, unknown>> }) => {
  const columns = [...new Set(rows.flatMap(Object.keys))]
  return (
    <div class="scroll">
      <table class="data">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {columns.map((column) => (
                <td key={column}>
                  <Cell value={row[column]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

export const Data = ({ value }: { value: unknown }): ComponentChild => {
  if (Array.isArray(value) && value.length > 0) {
    if (value.every(isFileDiff)) return <Diff files={value} />
    if (value.every(isRecord)) return <Table rows={value} />
    return value.map((item, index) => (
      <div key={index}>
        <Data value={item} />
      </div>
    ))
  }
  if (isRecord(value)) {
    return (
      <dl class="data">
        {Object.entries(value).map(([name, field]) => [
          <dt key={name}>{name}</dt>,
          <dd key={`${name} value`}>
            <Data value={field} />
          </dd>,
        ])}
      </dl>
    )
  }
  if (typeof value !== "string") return <span class="literal">{JSON.stringify(value)}</span>
  return <span class={value.includes("\n") ? "source block" : "string"}>{value}</span>
}
