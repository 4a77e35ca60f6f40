// Compiled by gate.test.ts, never run.
import * as Effect from "effect/Effect"
import { value } from "../../src/operations/Operation.js"
import { none, onRepo } from "../../src/operations/repo/define.js"
import type { RepoBackend } from "../../src/repo/backend.js"
import { type Guard, noPaths } from "../../src/repo/guard.js"
import type { Repo } from "../../src/repo/service.js"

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
