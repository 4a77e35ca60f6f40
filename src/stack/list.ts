// The list of a stack in each of its pull requests. It holds numbers alone, which the forge shows with their titles.
import type { Platform } from "../forge/model.js"

const [START, END] = ["<!-- vcs-stack -->", "<!-- /vcs-stack -->"]
// Only lines that we write count, so that a marker which the author quotes or half deletes takes no text with it.
const LIST = new RegExp(`^${START}\\r?\\n(?:(?:Stack, bottom first:|- [#!]\\d+[ \\w#!()*,]*|)\\r?\\n)*${END}`, "m")

/** A pull request, and the one that it is built on. */
export interface Listed {
  readonly number: number
  readonly below: number | undefined
}

/** A description with the list in its place, or else at the end. A stack of one has no list. */
export const withList = (body: string, platform: Platform, stack: ReadonlyArray<Listed>, own: number): string => {
  const mark = platform === "gitlab" ? "!" : "#"
  const lines = stack.map(({ number, below }, index) => {
    const fork = below !== undefined && below !== stack[index - 1]?.number ? ` (on ${mark}${below})` : ""
    return `- ${mark}${number}${fork}${number === own ? " **(this one)**" : ""}`
  })
  const list = stack.length < 2 ? "" : [START, "Stack, bottom first:", "", ...lines, "", END].join("\n")
  const old = LIST.exec(body)
  if (old === null) return list === "" ? body : body === "" ? list : `${body}\n\n${list}`
  // A web form saves with CRLF.
  if (old[0].replaceAll("\r", "") === list) return body
  const [before, after] = [body.slice(0, old.index), body.slice(old.index + old[0].length)]
  return (list === "" ? before.replace(/(\r?\n){2}$/, "") : before) + list + after
}

/** The numbers in a description's list. */
export const listedIn = (body: string): ReadonlyArray<number> =>
  Array.from(LIST.exec(body)?.[0].matchAll(/^- [#!](\d+)/gm) ?? [], ([, number]) => Number(number))
