// A stash's message, by which a merge or a rebase also finds the edits that it has put aside.

/** A stash's message, worded as git does. */
export const stashMessage = (branch: string | null, message = ""): string => {
  const [where, text] = [branch ?? "(no branch)", message.replace(/[\s\0]+/g, " ").trim()]
  return text === "" ? `WIP on ${where}` : `On ${where}: ${text}`
}

/** The message of the autostash for a merge or a rebase that starts at `head`. */
export const autostashMessage = (operation: AutostashOperation, branch: string | null, head: string): string =>
  stashMessage(branch, `edits during the ${operation === "merge" ? "merge into" : "rebase of"} ${head.slice(0, 12)}`)

/** The autostash of the operation that started at `head`, as a field that is missing if there is none. */
export const autostashAmong = (
  stashes: ReadonlyArray<{ readonly id: string; readonly message: string }>,
  operation: AutostashOperation,
  branch: string | null,
  head: string | null,
): { readonly autostash?: string } => {
  const found = stashes.find(({ message }) => head !== null && message === autostashMessage(operation, branch, head))
  return found === undefined ? {} : { autostash: found.id }
}

/** Whether a merge or a rebase made this stash. */
export const isAutostash = ({ message }: { readonly message: string }): boolean =>
  /: edits during the (merge into|rebase of) \w+$/.test(message)

/** The operations that stash uncommitted edits while they run. */
export type AutostashOperation = "merge" | "rebase"
