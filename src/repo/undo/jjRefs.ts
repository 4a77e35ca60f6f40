// What one of jj's operations moved. It takes four commands, so the log leaves it out.
import * as Effect from "effect/Effect"
import type { Operation } from "../../jj/Jj.js"
import { atOperation } from "../../jj/quote.js"
import type { Answer } from "../common.js"
import type { Workspace } from "../jj/workspace.js"
import { differences } from "./journal/entry.js"
import type { OpLogEntry } from "./undo.js"

const refsAt = ({ view }: Workspace, operation: string) =>
  Effect.zipWith(
    view.commits({ revset: atOperation(operation, "present(@)") }),
    view.operations.bookmarksAt(operation),
    ([workingCopy], bookmarks): ReadonlyArray<readonly [string, string | null]> => [
      ["HEAD", workingCopy?.parents[0] ?? null],
      ["@", workingCopy?.id ?? null],
      ...bookmarks.map(({ name, targets }) => [`refs/heads/${name}`, targets[0] ?? null] as const),
    ],
  )

export const movedRefs = (
  workspace: Workspace,
  { id, parents: [parent = id] }: Operation,
): Answer<OpLogEntry["refs"]> =>
  Effect.zipWith(
    refsAt(workspace, parent),
    refsAt(workspace, id),
    (before, after) => differences(before, after, () => null),
    {
      concurrent: true,
    },
  )
