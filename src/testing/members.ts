// What the doubles know of the services' types at run time. scripts/members.mjs asks the compiler for it.
import type { Forge } from "../forge/service.js"
import type { Git } from "../git/service.js"
import type { Jj } from "../jj/Jj.js"
import type { Repo } from "../repo/service.js"

/** The services that can be scripted. */
export interface Services {
  readonly Repo: Repo
  readonly Git: Git
  readonly Jj: Jj
  readonly Forge: Forge
}
export type ServiceName = keyof Services

/** The required fields of an object. */
export interface Fields {
  readonly is: "object"
  readonly fields: Readonly<Record<string, Member>>
}

/** The type of a member or of an answer. */
export type Member =
  | { readonly is: "value" | "void" }
  | { readonly is: "array" | "effect" | "stream" | "listing"; readonly of: Member }
  | Fields
  | { readonly is: "function"; readonly gives: Member }
  | { readonly is: "service"; readonly name: ServiceName }

declare const MEMBERS: string

/** The bundler puts the table in, as JSON. */
export const readMembers = (): Readonly<Record<ServiceName, Fields>> => JSON.parse(MEMBERS)
