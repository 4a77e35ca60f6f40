// What a real Gitea does only now and then, so that no test can make it happen.
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import * as Gitea from "../../../src/forge/gitea/Gitea.js"
import * as ScriptedTransport from "../../../src/testing/ScriptedTransport.js"
import { fails } from "../contract/harness.js"

const request = { method: "POST", path: ["repos", "o", "r", "releases"], body: { tag_name: "v1" } }
const release = (...answers) =>
  Effect.flatMap(
    ScriptedTransport.make(
      "gitea",
      answers.map((answer) => ({ request, ...answer })),
    ),
    (transport) => Gitea.host(transport).at({ owner: "o", name: "r" }).releases.create("v1"),
  )

it.scoped("a release that meets Gitea's recording of its tag is sent once more", () =>
  Effect.gen(function* () {
    const made = { body: { id: 1, tag_name: "v1", draft: false, prerelease: false } }
    expect(yield* release({ status: 500 }, made)).toMatchObject({ tag: "v1" })
    // After a 409 the release may be the first request's, so the doubt stands.
    for (const status of [500, 409]) yield* fails(release({ status: 500 }, { status }), "Unavailable")
  }),
)
