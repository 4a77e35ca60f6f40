// What the steps of one rewrite share.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { revision } from "../../../git/arguments.js"
import { currentCommitter, readCommit } from "../../../git/commitObjects.js"
import { isOn, setting } from "../../../git/config.js"
import { listTips } from "../../../git/history.js"
import { objectStore } from "../../../git/objectStore.js"
import { hookNames } from "../../../process/platform.js"
import { type Context, requireIdle } from "../../git/context.js"
import { unknownRevision } from "../../git/errors.js"
import { prepareIndex } from "../../git/recover.js"
import { resolve } from "../../git/revisions.js"
import { merger } from "./merge.js"

/** Reads where the repository stands, and refuses while a merge or the like is in progress. */
export const openSession = (context: Context) =>
  Effect.gen(function* () {
    const { client, git } = context
    yield* Effect.zipRight(prepareIndex(context), requireIdle(context))
    const [tips, settings, committer, current] = yield* Effect.all(
      [listTips(git), client.listConfig, currentCommitter(git), client.objectInfo("HEAD")],
      { concurrency: 4 },
    )
    if (current === null) return yield* unknownRevision("HEAD")
    const store = objectStore(client)
    const byLines = (setting(settings, "merge.default") ?? "text") === "text" && !isOn(settings, "merge.renormalize")
    return {
      ...context,
      ...tips,
      store,
      committer,
      // The kept process answers sooner. What it cannot, the usual way answers or explains.
      resolve: (rev: string) =>
        revision(rev).pipe(
          Effect.flatMap(() => (rev.includes(":") ? Effect.succeed(null) : client.objectInfo(`${rev}^{commit}`))),
          Effect.flatMap(Effect.fromNullable),
          Effect.map(({ id }) => id),
          Effect.orElse(() => resolve(client, rev)),
        ),
      /** False where git would certainly find no such hook, which saves a process. */
      mayHaveHook: (name: string) =>
        settings.some(({ key }) => /^(core\.hookspath$|hook\.)/.test(key))
          ? Effect.succeed(true)
          : Effect.exists(hookNames(name), (file) =>
              Effect.isSuccess(context.fs.access(join(client.commonDir, "hooks", file))),
            ),
      head: yield* readCommit(store, current.id),
      signs: isOn(settings, "commit.gpgsign"),
      choosesNotes: setting(settings, "notes.rewriteref") !== undefined,
      ...merger(context, store, { byLines }),
    }
  })

export type Session = Effect.Effect.Success<ReturnType<typeof openSession>>
