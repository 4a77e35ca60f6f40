// Which operations the settings enable.
import * as Effect from "effect/Effect"
import { type Metadata, toolsets } from "./Operation.js"
import { invalid, OperationError } from "./OperationError.js"
import type { Settings } from "./settings.js"

type Gated = Pick<Metadata, "name" | "access" | "toolset" | "core">

const mayRun = ({ allowWrite, allowTools }: Settings, { name, access }: Gated): boolean =>
  access === "read" || allowWrite === true || allowTools?.includes(name) === true

const inToolsets = (settings: Settings, { toolset, core }: Gated): boolean =>
  settings.toolsets?.some((name) => name === toolset || (name === "core" && core)) ?? true

export const isEnabled = (settings: Settings, operation: Gated): boolean =>
  mayRun(settings, operation) && inToolsets(settings, operation)

/** The tool without which a checkpoint is of no use to an agent. */
export const undoTool: Gated = { name: "repo_undo", access: "localWrite", toolset: "repo", core: true }

/** No tool gains through one of git's settings what it takes another tool to do. */
export const tagPowers = ({ allowWrite = false, allowTools = [] }: Settings) => ({
  push: allowWrite || allowTools.includes("repo_tag_push"),
  delete: allowWrite || allowTools.includes("repo_tag_delete"),
})

export const gate = (settings: Settings, operation: Metadata): Effect.Effect<void, OperationError> => {
  const { name, toolset } = operation
  if (isEnabled(settings, operation)) return Effect.void
  const flags = mayRun(settings, operation) ? `"${toolset}" in --toolsets` : `--allow-write or --allow-tools ${name}`
  return new OperationError({ reason: "Disabled", message: `${name} is disabled; start the server with ${flags}.` })
}

/** Refuses a tool or toolset that does not exist, so that a typing mistake is not taken for a policy. */
export const checkNames = (
  settings: Settings,
  operations: ReadonlyArray<Metadata>,
): Effect.Effect<void, OperationError> => {
  const tool = settings.allowTools?.find((name) => !operations.some((operation) => operation.name === name))
  if (tool !== undefined) return invalid(`There is no tool ${JSON.stringify(tool)} to allow; see docs/tools.md.`)
  const known = ["core", ...toolsets]
  const toolset = settings.toolsets?.find((name) => !known.includes(name))
  return toolset === undefined
    ? Effect.void
    : invalid(`There is no toolset ${JSON.stringify(toolset)}; use ${known.join(", ")}.`)
}
