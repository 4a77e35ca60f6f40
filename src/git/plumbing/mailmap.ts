// The names and addresses that `.mailmap` and git's `mailmap` settings give authors.
import * as Effect from "effect/Effect"
import type { Plumbing, ProcessEffect } from "../command.js"
import { asLines, outputLines } from "../output.js"

/** An author, after `.mailmap` and git's `mailmap` settings. */
export interface Person {
  readonly name: string
  readonly email: string
}

/** The settings with which git reads a mailmap beside its own. */
export const withMailmap = (file: string | undefined): Readonly<Record<string, string>> =>
  file === undefined ? {} : { "mailmap.file": file }

const contact = ({ name, email }: Person): string => `${name} <${email}>`

/** Gives a function that learns how some people are mapped, and asks git about each only once. */
export const mailmapper = (
  git: Plumbing,
  file: string | undefined,
): ((people: ReadonlyArray<Person>) => ProcessEffect<(person: Person) => Person>) => {
  const known = new Map<string, Person>()
  return (people) =>
    Effect.gen(function* () {
      const asked = [...new Set(people.map(contact))].filter((it) => !known.has(it) && /^[^<>\n]*<[^<>\n]*>$/.test(it))
      if (asked.length > 0) {
        const command = { config: withMailmap(file), args: ["check-mailmap", "--stdin"], stdin: asLines(asked) }
        for (const [at, row] of (yield* outputLines(git, command)).entries()) {
          const [, name = "", email = ""] = /^(.*?) ?<(.*)>$/s.exec(row) ?? []
          known.set(asked[at] ?? "", { name, email })
        }
      }
      return (person) => known.get(contact(person)) ?? person
    })
}
