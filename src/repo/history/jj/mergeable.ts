// Whether hunks can be absorbed. jj cannot merge without recording an operation, so git tries the merges.
import * as Effect from "effect/Effect"
import { fromRaw } from "../../../git/plumbing/rawPaths.js"
import { type Entry, editTree, entryAt } from "../../../git/plumbing/treeObjects.js"
import { commitId, union } from "../../../jj/quote.js"
import type { RepoEffect } from "../../common.js"
import { mapGitErrors } from "../../git/errors.js"
import { merger } from "../../git/merge.js"
import { chooseAll, editsFor, type FileHunk } from "../../hunks/select.js"
import type { JjContext } from "../../jj/context.js"
import { type Reader, treeOf } from "../../reader.js"
import { inFiles, type Targets } from "../absorb.js"

/** The files whose hunks merge cleanly into their commits, and from there into each descendant. */
export const mergeableFiles = (
  context: JjContext,
  reader: Reader,
  head: string,
  targets: Targets,
): RepoEffect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { store } = reader
    const { merge } = merger({ ...(yield* context.store), store })
    const revset = `${union(targets.map(({ id }) => commitId(id)))}:: ~ @:: ~ conflicts()`
    const commits = yield* context.view.commits({ revset, reversed: true })
    // Alone in a tree and under another name, a file meets no renames and no merge driver, as in jj.
    const alone = (entry: Entry | null) => editTree(store, store.emptyTree, new Map([["file", entry]]))

    const fits = (path: string) =>
      Effect.gen(function* () {
        const versionIn = (id: string) =>
          Effect.flatMap(treeOf(reader, id), (tree) => Effect.flatMap(entryAt(store, tree, path), alone))
        const versions = new Map<string, string>()
        const given: Array<FileHunk> = []
        for (const target of inFiles(targets, [fromRaw(path)])) {
          given.push(...target.hunks)
          const to = yield* alone((yield* editsFor(store, chooseAll(given))).get(path) ?? null)
          const first = { from: versions.get(head) ?? (yield* versionIn(head)), to }
          const changes = new Map<string, typeof first>()
          for (const { id, parents } of commits) {
            const change = id === target.id ? first : parents.map((parent) => changes.get(parent)).find(Boolean)
            if (change === undefined) continue
            const from = versions.get(id) ?? (yield* versionIn(id))
            const { clean, tree } = yield* mapGitErrors(merge(from, change))
            if (!clean) return false
            changes.set(id, { from, to: tree })
            versions.set(id, tree)
          }
          if ((versions.get(head) ?? to) !== to) return false
        }
        return true
      })

    const paths = new Set(targets.flatMap(({ hunks }) => hunks.map(({ file }) => file.path)))
    return (yield* Effect.filter(paths, fits)).map(fromRaw)
  })
