// Where the server's pages begin in a list that is filtered on this side, or paged by cursor.

/** One of the server's pages: its number from 1, and the cursor that leads to it if the server gave one. */
export interface Place {
  readonly page: number
  readonly after?: string | undefined
  /** The items that the page before it handed on. */
  readonly carried?: ReadonlyArray<unknown> | undefined
}

/** A page, and how many of the list's items lie before it. */
export interface Bookmark extends Place {
  readonly offset: number
}

/** The bookmarks of one list, in order. */
export interface Memory {
  readonly bookmarks: () => Array<Bookmark>
  /** The memory of a list that is derived from this one. `key` is any JSON that tells it from others. */
  readonly narrow: (key: unknown) => Memory
}

/** For a list that nothing identifies. */
export const forgetful: Memory = { bookmarks: () => [], narrow: () => forgetful }

const MOST_LISTS = 256

/** The memory of one server's lists. It keeps those that were read last. */
export const makeMemory = (): Memory => {
  const lists = new Map<string, Array<Bookmark>>()
  const at = (name: string): Memory => ({
    bookmarks: () => {
      const marks = lists.get(name) ?? []
      lists.delete(name)
      lists.set(name, marks)
      const [oldest = name] = lists.keys()
      if (lists.size > MOST_LISTS) lists.delete(oldest)
      return marks
    },
    narrow: (key) => at(`${name}\n${JSON.stringify(key)}`),
  })
  return at("")
}
