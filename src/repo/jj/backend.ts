import { join } from "node:path"
import type { CommandExecutor } from "@effect/platform/CommandExecutor"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { currentFiles } from "../../files/Files.js"
import type { Jj } from "../../jj/Jj.js"
import { cachedSuccess } from "../../process/cache.js"
import * as Runner from "../../process/Runner.js"
import { servicesToKeep } from "../../process/spans.js"
import type { RepoBackend } from "../assemble.js"
import { jjBranches } from "../branches/jj.js"
import { makeCheckpoints } from "../checkpoint/checkpoints.js"
import { jjSource } from "../checkpoint/jj.js"
import { reviewOnJj } from "../checkpoint/jjReview.js"
import { jjCommit } from "../commit/jj.js"
import { jjConflicts } from "../conflicts/jj.js"
import { jjDiff } from "../diff/jj.js"
import { jjFiles } from "../files/jj.js"
import { makeWriter } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { Grouping } from "../guard.js"
import { jjHistory } from "../history/jj.js"
import { jjHunks } from "../hunks/jj.js"
import { jjIntegrate } from "../integrate/jj.js"
import { jjLog } from "../log/jj.js"
import { jjOverview } from "../overview/jj.js"
import { jjPatch } from "../patch/jj.js"
import { jjPull } from "../pull/jj.js"
import { type Failure, repoError } from "../RepoError.js"
import { jjRemotes } from "../remotes/jj.js"
import { jjRestore } from "../restore/jj.js"
import { jjStack } from "../stack/jj.js"
import { jjStash } from "../stash/jj.js"
import { jjStatus } from "../status/jj.js"
import { jjTags } from "../tags/jj.js"
import { betweenCheckpoints, jjTimeline } from "../undo/jj/entries.js"
import { jjSavepoint, jjUndo } from "../undo/jj.js"
import { quietReads } from "../watch/jj.js"
import { jjWorktrees } from "../worktrees/jj.js"
import { mapJjErrors } from "./errors.js"
import { stateDirectory } from "./savedPosition.js"
import { makeContext, namedInLog } from "./transaction/transaction.js"

type Needs = CommandExecutor | FileSystem | Scope.Scope

/** `Repo`'s reads and writes on a jj workspace. Opening it starts no process. */
export const jjBackend = (jj: Jj): Effect.Effect<RepoBackend, Failure, Needs> =>
  Effect.gen(function* () {
    const services = yield* servicesToKeep<Needs>()
    const fs = yield* currentFiles
    const layout = yield* Effect.mapError(jj.layout, ({ message }) => repoError("NotARepository", message))
    const open = Effect.provide(mapGitErrors(jj.store), services)
    const store = cachedSuccess(Effect.map(open, (git) => makeWriter(git, fs)))
    const { environment } = yield* Runner.current
    const context = makeContext({ jj, view: jj.readOnly, layout, fs }, store, environment)
    const linked = Effect.flatMap(store, ({ client }) => Effect.provide(mapGitErrors(client.at(jj.root)), services))
    const here = layout.headDir === layout.gitDir ? store : Effect.map(linked, (git) => makeWriter(git, fs))
    const source = jjSource(context, here, environment)
    const history = { ...context, jj, source, checkpoints: makeCheckpoints(source, reviewOnJj(context, source.copies)) }
    const remotes = jjRemotes(context)
    const sources = { ...jjConflicts(context), ...jjHunks(context), ...jjStatus(context) }
    return {
      backend: "jj",
      client: { git: null, jj },
      root: jj.root,
      storeDir: layout.repoDir,
      watchDirs: [
        join(layout.repoDir, "op_heads"),
        stateDirectory(context),
        ...(layout.colocated ? [layout.gitDir] : []),
      ],
      features: { tagMessage: false },
      store,
      quietReads: quietReads(context),
      methods: {
        ...sources,
        ...jjBranches(context),
        ...jjCommit(context),
        ...jjDiff(context),
        ...jjFiles(context),
        ...jjHistory(context),
        ...jjIntegrate(context),
        ...jjLog(context),
        ...jjOverview(context, sources, environment),
        ...jjPatch(context),
        ...remotes,
        ...jjPull(context, remotes),
        ...jjRestore(history),
        ...jjStash(context),
        ...jjStack(context),
        ...jjTags(context),
        ...jjUndo(history),
        ...jjWorktrees(context),
      },
      timeline: jjTimeline(history),
      savepoint: jjSavepoint(history),
      aroundWrite: ({ description, isOnLog }, write) =>
        Effect.flatMap(Grouping, (group) => {
          const name = group?.description ?? description
          return namedInLog(name)(isOnLog ? mapJjErrors(write) : betweenCheckpoints(history, name, write))
        }),
      at: (root) =>
        Effect.flatMap(Effect.scope, (scope) =>
          Effect.flatMap(jj.at(root), jjBackend).pipe(Scope.extend(scope), Effect.provide(services)),
        ),
    }
  })
