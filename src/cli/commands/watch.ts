import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { makeSession } from "../../operations/session.js"
import { harmless, inline, type Paint } from "../../render/text.js"
import type { Change } from "../../repo/model.js"
import { amountOption, commandSettings, GlobalFlags } from "../flags.js"
import { subcommand } from "../Subcommand.js"
import { currentPaint, print } from "../terminal.js"

const line = ({ _tag, ...fields }: Change, paint: Paint): string => {
  const details = Object.entries(fields).map(([key, value]) => `${paint("dim", key)} ${harmless(String(value ?? "-"))}`)
  return inline([paint("bold", _tag), ...details].join("  "))
}

export const watch = subcommand({
  words: "watch",
  description: "Print each change to the repository as it happens, until interrupted. With --json, as JSON lines.",
  example: "--json",
  input: Schema.Struct({
    poll: amountOption("SECONDS", "Look at this interval, in place of listening to file events"),
    ...GlobalFlags.fields,
  }),
  run: (flags) =>
    Effect.gen(function* () {
      const paint = yield* currentPaint
      const repo = yield* (yield* makeSession(yield* commandSettings(flags))).repo
      yield* Stream.runForEach(repo.watch({ poll: flags.poll ? flags.poll * 1000 : undefined }), (change) =>
        print(flags.json ? JSON.stringify(change) : line(change, paint)),
      )
      return 0
    }),
})
