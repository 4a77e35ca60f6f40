// What the server and the page say to each other. Types only, so that the page can share them.
import type { Result } from "../operations/Operation.js"
import type { Parameter } from "../operations/parameters.js"

/** An entry of `GET /api/tools`. */
export interface Tool {
  readonly name: string
  readonly description: string
  readonly toolset: string
  readonly form: Result["_tag"]
  /** The subcommand's words, then the arguments that it takes by position. */
  readonly command: ReadonlyArray<string>
  readonly parameters: ReadonlyArray<Parameter>
}

/** The body of `POST /api/call`, as in MCP. */
export interface Call {
  readonly name: string
  readonly arguments: Readonly<Record<string, unknown>>
}

/** Its answer. `text` is what a model gets, byte for byte. */
export interface CallResponse {
  readonly text: string
  readonly isError: boolean
}
