import { annotationsOf } from "../operations/annotations.js"
import type { Operation } from "../operations/Operation.js"
import { jsonSchema, parametersOf } from "../operations/parameters.js"

/** An operation's entry in `tools/list`. */
export const toolOf = (operation: Operation) => ({
  name: operation.name,
  description: operation.description,
  inputSchema: jsonSchema(parametersOf(operation.input.ast)),
  annotations: annotationsOf(operation),
})
