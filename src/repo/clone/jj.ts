import * as Effect from "effect/Effect"
import { currentFiles } from "../../files/Files.js"
import * as Jj from "../../jj/Jj.js"
import { makeWriter } from "../git/context.js"
import { mapGitErrors } from "../git/errors.js"
import { mapJjErrors, notFound } from "../jj/errors.js"
import { savePosition } from "../jj/savedPosition.js"
import { checkOutEndings } from "../jj/transaction/lineEndings.js"

/** Clones, and starts on a local branch as git does. jj makes one only for the remote's default branch. */
export const cloneJj = (url: string, dir: string, options: Jj.CloneOptions) =>
  Effect.gen(function* () {
    const jj = yield* Jj.clone(url, dir, options)
    const fs = yield* currentFiles
    const workspace = { jj, view: jj.readOnly, layout: yield* jj.layout, fs }
    const store = makeWriter(yield* mapGitErrors(jj.store), fs)
    yield* checkOutEndings({ ...workspace, store: Effect.succeed(store) })
    if (options.branch !== undefined) yield* jj.bookmarks.track(options.branch, "origin")
    const { parent } = yield* jj.status()
    const branch = options.branch ?? parent?.bookmarks[0]
    if (branch === undefined) return
    if (!parent?.bookmarks.includes(branch)) return yield* notFound("remote branch", branch)
    yield* savePosition(workspace, { branch, head: parent.id })
  }).pipe(Effect.scoped, mapJjErrors)

/** Starts a repository on a branch as git does. A colocated one is on git's, unless another is named. */
export const initJj = (dir: string, options: Jj.InitOptions & { readonly branch: string | undefined }) =>
  Effect.gen(function* () {
    const jj = yield* Jj.init(dir, options)
    const layout = yield* jj.layout
    const branch = options.branch ?? (layout.colocated ? undefined : "main")
    if (branch === undefined) return
    yield* savePosition({ jj, view: jj.readOnly, layout, fs: yield* currentFiles }, { branch, head: null })
  }).pipe(mapJjErrors)
