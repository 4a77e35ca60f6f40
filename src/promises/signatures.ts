// What is left of the services' types at run time. scripts/signatures.mjs asks the compiler for it.
import type { Services } from "./services.js"

/** One thing that an argument may be. A `task` stands in for an Effect, and a `listener` for a function to one. */
export type Form =
  | { readonly is: "string" | "number" | "boolean" | "undefined" | "null" | "function" | "task" | "listener" }
  | { readonly is: "bytes" | "signal" | "date" | "duration" | "redacted" | "anything" }
  | { readonly is: "literal"; readonly value: string | number | boolean }
  | { readonly is: "array" | "set" | "map" | "record"; readonly of: Shape }
  | { readonly is: "object"; readonly fields: Readonly<Record<string, Shape>> }

/** All that it may be. */
export type Shape = ReadonlyArray<Form>

export interface Parameter {
  readonly name: string
  readonly shape: Shape
  /** Whether it takes every further argument, each of that shape. */
  readonly rest?: true
}

/** How a member or a result is turned into its Promise form. A group lists only the members that are not data. */
export type Signature =
  | { readonly is: "data" | "stream" }
  | { readonly is: "service"; readonly name: keyof Services }
  | { readonly is: "group"; readonly members: Readonly<Record<string, Signature>> }
  | { readonly is: "effect"; readonly gives: Signature }
  | { readonly is: "listing"; readonly page: Signature }
  | { readonly is: "function"; readonly parameters: ReadonlyArray<Parameter>; readonly gives: Signature }

declare const SIGNATURES: string

interface Signatures {
  readonly services: Readonly<Record<keyof Services, Signature>>
  /** The functions that `vcs-toolkit/promises` exports. */
  readonly functions: Readonly<Record<string, ReadonlyArray<Parameter>>>
  readonly callOptions: Shape
}

/** The bundler puts the table in, as JSON. */
export const signatures: Signatures = JSON.parse(SIGNATURES)
