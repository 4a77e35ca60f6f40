// git's revision syntax that jj lacks: `:/text`, `@{-1}`, `@{upstream}`, `main@{1}` and the like.

import * as Effect from "effect/Effect"
import { findByMessage } from "../../git/plumbing/history.js"
import { previousCheckoutNumber } from "../../git/revisionSyntax.js"
import { exact } from "../../jj/quote.js"
import type { RepoEffect } from "../common.js"
import { mapGitErrors } from "../git/errors.js"
import { expandPrevious as expandOnGit, noPrevious } from "../git/revisions.js"
import { quoted, repoError } from "../RepoError.js"
import { preferOrigin } from "./bookmarks.js"
import { type JjContext, resolveInGit } from "./context.js"
import { locate } from "./position.js"
import { attachedBranch, switchedByGit } from "./preconditions.js"
import { previousCheckouts } from "./savedPosition.js"

/** The branch or commit that `-` or `@{-2}` stands for, or else the name itself. */
export const expandPrevious = (context: JjContext, name: string): RepoEffect<string> =>
  Effect.gen(function* () {
    const back = previousCheckoutNumber(name)
    if (back === undefined) return name
    const places = yield* previousCheckouts(context)
    const gitWasLast =
      context.layout.colocated &&
      (places.length === 0 || ((yield* attachedBranch(context)) !== null && (yield* switchedByGit(context))))
    if (gitWasLast) return yield* expandOnGit(yield* context.store, name)
    return places[back - 1] ?? (yield* noPrevious(name))
  })

/** `name@{selector}`. Without a name it is about the current branch. */
const resolveAtSelector = (context: JjContext, name: string, selector: string): RepoEffect<string | null> =>
  Effect.gen(function* () {
    const { branch, status } = yield* locate(context)
    if (/^(u|upstream|push)$/i.test(selector)) {
      const wanted = ["", "HEAD", "@"].includes(name) ? branch : name
      const tracked = status.tracking.filter((remote) => remote.name === wanted)
      const pushedTo = selector.toLowerCase() === "push" ? yield* context.view.config.get("git.push") : null
      return (pushedTo === null ? preferOrigin(tracked) : tracked.find(({ remote }) => remote === pushedTo))?.id ?? null
    }
    const ref = name === "" ? branch : name
    // jj adds to the reflogs of the branches that it shares with git, and moves git's HEAD for reasons of its own.
    if (context.layout.colocated && ref !== null && !["HEAD", "@"].includes(ref)) {
      return yield* resolveInGit(context, `${ref}@{${selector}}`)
    }
    return yield* repoError(
      "Unsupported",
      `jj keeps no reflog in which to find ${quoted(`${name}@{${selector}}`)}; take the commit's id from the reflog of its change.`,
    )
  })

/** The commit that a name in this syntax means: null if there is none, and undefined for any other syntax. */
export const resolveGitSyntax = (context: JjContext, name: string): RepoEffect<string | null | undefined> =>
  Effect.gen(function* () {
    if (name.startsWith(":/")) {
      const blank = '(working_copies() & description(exact:""))'
      const revset = `((visible_heads() ~ ${blank}) | parents(${blank})) ~ root()`
      const tips = (yield* context.jj.commits({ revset })).map(({ id }) => id)
      return yield* mapGitErrors(findByMessage((yield* context.store).git, tips, name.slice(2)))
    }
    const [, ref = "", selector] = /^([^\s"()]*)@\{([^{}]+)\}$/.exec(name) ?? []
    return selector === undefined ? undefined : yield* resolveAtSelector(context, ref, selector)
  })

/** The commit of a name that jj did not find: `origin`, `FETCH_HEAD`, `refs/pull/7/head` or `v1-2-g3f2a9c1`. */
export const resolveGitRef = (context: JjContext, name: string): RepoEffect<string | null> =>
  Effect.gen(function* () {
    if (!/^\w[\w./+-]*$/.test(name) || name.includes("..")) return null
    // git's branches and tags can lag behind jj's, so it is not asked about those.
    if (/^[A-Z_]+_HEAD$|^refs\/(?!heads\/|tags\/|remotes\/)|-g[0-9a-f]{4,}$/.test(name))
      return yield* resolveInGit(context, name)
    const remote = name.replace(/^(refs\/)?remotes\/|\/HEAD$/g, "")
    const known = yield* resolveInGit(context, `refs/remotes/${remote}/HEAD`)
    if (known !== null) return known
    // jj's own clone records the remote's head as `trunk()`.
    const revset = `trunk() & remote_bookmarks(remote=${exact(remote)})`
    const [trunk] = yield* Effect.orElseSucceed(context.view.commits({ revset }), () => [])
    return trunk?.id ?? null
  })

/** The commit that a suffix such as `^{/text}` leads to from another. */
export const stepsFrom = (context: JjContext, id: string, steps: string): RepoEffect<string | null> =>
  resolveInGit(context, `${id}${steps}`)
