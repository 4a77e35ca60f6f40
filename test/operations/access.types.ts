// Compiled by gate.test.ts, never run.

import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { setEntries } from "../../src/git/plumbing/indexFile.js"
import { swapRefs } from "../../src/git/plumbing/refs.js"
import { choice, flag } from "../../src/operations/arguments.js"
import { value } from "../../src/operations/Operation.js"
import { none, onRepo } from "../../src/operations/repo/define.js"
import type { RepoBackend } from "../../src/repo/assemble.js"
import { type Guard, noPaths } from "../../src/repo/guard.js"
import type { JjContext } from "../../src/repo/jj/context.js"
import type { Repo } from "../../src/repo/service.js"
import type { Transaction } from "../../src/repo/transaction/transaction.js"

const definition = {
  name: "repo_nothing",
  description: "Nothing.",
  toolset: "repo",
  command: ["nothing"],
  input: none,
  output: value(none),
  run: () => Effect.succeed({}),
} as const

onRepo({ ...definition, access: "read" })
// @ts-expect-error: access has no default
onRepo(definition)
// @ts-expect-error: nor can it be left open
onRepo({ ...definition, access: undefined })

const aliased = {
  ...definition,
  access: "read",
  input: Schema.Struct({ all: flag(), side: choice(["a", "b"]) }),
} as const
onRepo({
  ...aliased,
  aliases: [
    { flag: ["a"], sets: { all: true, side: "a" } },
    { flag: ["s"], takes: "side" },
  ],
})
// @ts-expect-error: an alias sets only arguments of its operation
onRepo({ ...aliased, aliases: [{ flag: ["a"], sets: { all: true, every: true } }] })
// @ts-expect-error: to values of their types
onRepo({ ...aliased, aliases: [{ flag: ["c"], sets: { side: "c" } }] })
// @ts-expect-error: and gives its value to one of them
onRepo({ ...aliased, aliases: [{ flag: ["s"], takes: "sides" }] })

declare const methods: RepoBackend["methods"]
declare const guard: Guard
const offer = (_: Partial<Repo>) => {}

offer({ status: (options) => guard.read(guard.check.options(options), methods.status) })
offer({ deleteTag: (name) => guard.write({ description: "" }, noPaths, () => methods.deleteTag(name)) })
// @ts-expect-error: a read that no path check has seen
offer({ status: methods.status })
// @ts-expect-error: nor a stream
offer({ log: methods.log })
// @ts-expect-error: nor a write
offer({ deleteTag: methods.deleteTag })
// @ts-expect-error: a write that is guarded as a read takes no lock
offer({ deleteTag: (name) => guard.read(noPaths, () => methods.deleteTag(name)) })

declare const tx: Transaction
declare const onJj: JjContext
tx.run({ refs: ["refs/tags/v1"] }, ({ client }) => client.deleteTag("v1"))
tx.run({}, ({ git }) => swapRefs(git, [], ""))
// @ts-expect-error: outside a step, the client only reads
tx.client.deleteTag("v1")
// @ts-expect-error: and runs no command as given
tx.client.run(["tag", "-d", "v1"])
// @ts-expect-error: the plumbing moves no ref
swapRefs(tx.git, [], "")
// @ts-expect-error: and changes no index
setEntries(tx.git, [])
onJj.jj.status()
// @ts-expect-error: on jj, only the body of a transaction can write
onJj.jj.abandon("@")

export const commits = (repo: Repo, maybe: ReadonlyArray<string> | undefined) => [
  repo.commit({ message: "m", paths: ["a"], hunks: maybe }),
  repo.commit({ message: "m", hunks: ["id"], allowEmpty: false }),
  repo.commit({ message: "m", untrack: ["a"] }),
  repo.commit({ message: "m", allowEmpty: true }),
  // @ts-expect-error: a commit names what it holds
  repo.commit({ message: "m" }),
  // @ts-expect-error: and the name cannot be left open
  repo.commit({ message: "m", paths: maybe }),
  // @ts-expect-error: nor does a commit that may not be empty name anything
  repo.commit({ message: "m", allowEmpty: false }),
]
