import * as Effect from "effect/Effect"
import { flag, type ProcessEffect } from "../git/command.js"
import { tagName } from "../git/refName.js"
import { type Commands, revsets } from "./command.js"
import { quote } from "./quote.js"
import { existingName, listRefs, type Ref } from "./refs.js"

/** Tags, which have no message in jj. */
export interface Tags {
  readonly list: ProcessEffect<ReadonlyArray<Ref>>
  readonly set: (
    name: string,
    revision: string,
    options?: { readonly allowMove?: boolean | undefined },
  ) => ProcessEffect<void>
  readonly delete: (name: string) => ProcessEffect<void>
}

export const tags = (jj: Commands): Tags => ({
  list: Effect.map(listRefs(jj, ["tag", "list"]), (refs) => refs.filter(({ remote }) => remote === null)),
  set: (name, revision, { allowMove } = {}) =>
    jj.write("tag", "set", Effect.map(tagName(name), quote), revsets("-r", revision), flag("--allow-move", allowMove)),
  delete: (name) => jj.write("tag", "delete", existingName("tag name", name)),
})
