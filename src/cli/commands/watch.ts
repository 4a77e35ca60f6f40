import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { makeSession } from "../../operations/session.js"
import { harmless, inline, type Paint } from "../../render/text.js"
import type { Change } from "../../repo/model.js"
import { commandSettings, globalFlags, numberValue } from "../flags.js"
import type { Subcommand } from "../Subcommand.js"
import { currentPaint, print } from "../terminal.js"

const line = ({ _tag, ...fields }: Change, paint: Paint): string => {
  const details = Object.entries(fields).map(([key, value]) => `${paint("dim", key)} ${harmless(String(value ?? "-"))}`)
  return inline([paint("bold", _tag), ...details].join("  "))
}

export const watch: Subcommand = {
  words: "watch",
  description: "Print each change to the repository as it happens, until interrupted. With --json, as JSON lines.",
  example: "--json",
  positionals: [],
  flags: () => [
    { name: "poll", value: "SECONDS", description: "Look at this interval, in place of listening to file events" },
    ...globalFlags,
  ],
  run: (given) =>
    Effect.gen(function* () {
      const seconds = yield* numberValue(given, "poll")
      const paint = yield* currentPaint
      const repo = yield* (yield* makeSession(yield* commandSettings(given))).repo
      yield* Stream.runForEach(repo.watch({ poll: seconds ? seconds * 1000 : undefined }), (change) =>
        print(given.has("json") ? JSON.stringify(change) : line(change, paint)),
      )
      return 0
    }),
}
