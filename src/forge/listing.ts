import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { makeCache } from "../process/cache.js"
import type { Failure, ForgeEffect } from "./ForgeEffect.js"

/** A slice of a list. `total` is null when the forge does not say, and `nextOffset` at the end. */
export interface Page<A> {
  readonly items: ReadonlyArray<A>
  readonly total: number | null
  readonly nextOffset: number | null
}

/** A list on a forge. Nothing is fetched before it is needed. */
export interface Listing<A> {
  readonly stream: Stream.Stream<A, Failure>
  /** Without a limit, everything from the offset on. */
  readonly page: (window?: {
    readonly offset?: number | undefined
    readonly limit?: number | undefined
  }) => ForgeEffect<Page<A>>
  /** The server's own pages, which let a filter resume at an offset. Without them, the list is one page. */
  readonly pages?: ForgeEffect<Pages<A>> | undefined
}

/** Addresses one of the server's pages: its number from 1, and the server's cursor if it gave one. */
interface PageCursor {
  readonly page: number
  readonly after?: string | undefined
  /** The items that the previous page carried over. */
  readonly carried?: ReadonlyArray<unknown> | undefined
}

/** Where a list's pages begin. In a list that is filtered here or paged by cursor, an offset does not tell that. */
export interface Bookmarks {
  /** A cursor for each page from the second, with the number of items before it. The caller updates the array. */
  readonly get: () => Array<PageCursor & { readonly offset: number }>
  /** The bookmarks of a list that is derived from this one. `key` is any JSON that tells it from others. */
  readonly derive: (key: unknown) => Bookmarks
}

const noBookmarks: Bookmarks = { get: () => [], derive: () => noBookmarks }

const BOOKMARKED_LISTS = 256

/** The bookmarks of one server's most recently read lists. */
export const makeBookmarks = (): Bookmarks => {
  const lists = makeCache<ReturnType<Bookmarks["get"]>>(BOOKMARKED_LISTS)
  const at = (name: string): Bookmarks => ({
    get: () => {
      const marks = lists.get(name) ?? []
      lists.set(name, marks)
      return marks
    },
    derive: (key) => at(`${name}\n${JSON.stringify(key)}`),
  })
  return at("")
}

interface PageItems<A> {
  readonly items: ReadonlyArray<A>
  readonly next: PageCursor | null
}

/** How to read a list page by page. */
export interface Pages<A> {
  readonly read: (cursor: PageCursor) => ForgeEffect<PageItems<A>>
  readonly bookmarks: Bookmarks
}

/** One of the server's own pages. */
export interface ServerPage<A> {
  readonly items: ReadonlyArray<A>
  readonly total: number | null
  readonly more: boolean
  /** The cursor of the next page. */
  readonly after?: string | undefined
}

const streamOf = <A>({ read }: Pages<A>): Stream.Stream<A, Failure> =>
  Stream.paginateChunkEffect({ page: 1 }, (cursor: PageCursor) =>
    Effect.map(read(cursor), ({ items, next }) => [Chunk.unsafeFromArray(items), Option.fromNullable(next)]),
  )

/** A list whose offsets do not tell the page. It bookmarks each page that it passes, and resumes from the nearest. */
export const resumable = <A>(pages: Pages<A>): Listing<A> => ({
  stream: streamOf(pages),
  pages: Effect.succeed(pages),
  page: ({ offset = 0, limit = Number.POSITIVE_INFINITY } = {}) =>
    Effect.gen(function* () {
      const marks = pages.bookmarks.get()
      // The start is always read afresh: the list may since have gained items on a page that had none.
      const start = marks.findLast((mark) => offset > 0 && mark.offset <= offset) ?? { page: 1, offset: 0 }
      const wanted: Array<A> = []
      let seen = start.offset
      let cursor: PageCursor | null = start
      while (cursor !== null && seen <= offset + limit) {
        const { items, next }: PageItems<A> = yield* pages.read(cursor)
        wanted.push(...items.slice(Math.max(0, offset - seen), offset + limit - seen))
        seen += items.length
        // Once a page has changed, the bookmarks behind it are wrong.
        if (marks[cursor.page - 1]?.offset !== seen || next === null) marks.splice(cursor.page - 1)
        if (next !== null && marks.length >= cursor.page - 1) marks[cursor.page - 1] = { ...next, offset: seen }
        cursor = next
      }
      const more = seen > offset + limit
      return { items: wanted, total: more ? null : seen, nextOffset: more ? offset + limit : null }
    }),
})

/** A list that the server cuts into pages of exactly `size`, numbered from 1, so that an offset can skip pages. */
export const paged = <A>(
  size: number,
  fetch: (page: number, after?: string) => ForgeEffect<ServerPage<A>>,
  bookmarks: Bookmarks = noBookmarks,
): Listing<A> => {
  const read: Pages<A>["read"] = (cursor) =>
    Effect.map(fetch(cursor.page, cursor.after), ({ items, more, after }) => ({
      items,
      next: more && items.length > 0 ? { page: cursor.page + 1, after } : null,
    }))
  return {
    stream: streamOf({ read, bookmarks }),
    pages: Effect.succeed({ read, bookmarks }),
    page: ({ offset = 0, limit = Number.POSITIVE_INFINITY } = {}) =>
      Effect.gen(function* () {
        const skip = offset % size
        const fetched: Array<A> = []
        for (let page = Math.floor(offset / size) + 1; ; page++) {
          const batch = yield* fetch(page)
          fetched.push(...batch.items)
          const more = batch.more && batch.items.length > 0
          if (more && fetched.length < skip + limit) continue
          const items = fetched.slice(skip, skip + limit)
          const nextOffset = more || fetched.length > skip + limit ? offset + items.length : null
          return { items, total: batch.total, nextOffset }
        }
      }),
  }
}

/** A list that arrives whole. */
export const fromAll = <A>(all: ForgeEffect<ReadonlyArray<A>>): Listing<A> => ({
  stream: Stream.fromIterableEffect(all),
  page: ({ offset = 0, limit = Number.POSITIVE_INFINITY } = {}) =>
    Effect.map(all, (items) => ({
      items: items.slice(offset, offset + limit),
      total: items.length,
      nextOffset: offset + limit < items.length ? offset + limit : null,
    })),
})

const singlePage = <A>(items: ForgeEffect<ReadonlyArray<A>>): Pages<A> => ({
  read: () => Effect.map(items, (items) => ({ items, next: null })),
  bookmarks: noBookmarks,
})

const pagesOf = <A>(listing: Listing<A>): ForgeEffect<Pages<A>> =>
  listing.pages ?? Effect.sync(() => singlePage(all(listing)))

const mapItems =
  <A, B>({ read }: Pages<A>, f: (items: ReadonlyArray<A>) => ForgeEffect<ReadonlyArray<B>>): Pages<B>["read"] =>
  (cursor) =>
    Effect.flatMap(read(cursor), ({ items, next }) => Effect.map(f(items), (made) => ({ items: made, next })))

/** A list that can only be described after a request, or that fails. */
export const unwrap = <A>(listing: ForgeEffect<Listing<A>>): Listing<A> => ({
  stream: Stream.unwrap(Effect.map(listing, ({ stream }) => stream)),
  page: (window) => Effect.flatMap(listing, ({ page }) => page(window)),
  pages: Effect.flatMap(listing, pagesOf),
})

export const map = <A, B>(listing: Listing<A>, f: (item: A) => B): Listing<B> => ({
  stream: Stream.map(listing.stream, f),
  page: (window) => Effect.map(listing.page(window), (page) => ({ ...page, items: page.items.map((item) => f(item)) })),
  pages: Effect.map(pagesOf(listing), (pages) => ({
    ...pages,
    read: mapItems(pages, (items) => Effect.succeed(items.map((item) => f(item)))),
  })),
})

/** A list that is made from another's pages. */
const derived = <A, B>(listing: Listing<A>, key: unknown, read: (pages: Pages<A>) => Pages<B>["read"]): Listing<B> =>
  unwrap(
    Effect.map(pagesOf(listing), (pages) =>
      resumable({ read: read(pages), bookmarks: key === undefined ? noBookmarks : pages.bookmarks.derive(key) }),
    ),
  )

/** `key` is any JSON that tells this filter from others on the same list. Without it, no offset can be resumed. */
export const filterEffect = <A>(
  listing: Listing<A>,
  keep: (item: A) => ForgeEffect<boolean>,
  key?: unknown,
): Listing<A> => derived(listing, key, (pages) => mapItems(pages, (items) => Effect.filter(items, keep)))

/** A list whose items depend on both sides of a page's end. Each page gets the items that the one before carried. */
export const mapPages = <A, B>(
  listing: Listing<A>,
  { key, isItem }: { readonly key: unknown; readonly isItem: (item: unknown) => item is A },
  stitch: (page: {
    readonly carried: ReadonlyArray<A>
    readonly items: ReadonlyArray<A>
    readonly isLast: boolean
  }) => { readonly items: ReadonlyArray<B>; readonly carry: ReadonlyArray<A> },
): Listing<B> =>
  derived(
    listing,
    key,
    ({ read }) =>
      (cursor) =>
        Effect.map(read(cursor), ({ items, next }) => {
          const made = stitch({ carried: cursor.carried?.filter(isItem) ?? [], items, isLast: next === null })
          return { items: made.items, next: next && { ...next, carried: made.carry } }
        }),
  )

export const filter = <A>(listing: Listing<A>, keep: (item: A) => boolean, key?: unknown): Listing<A> =>
  filterEffect(listing, (item) => Effect.succeed(keep(item)), key)

export const all = <A>(listing: Listing<A>): ForgeEffect<ReadonlyArray<A>> =>
  Effect.map(listing.page(), ({ items }) => items)

/** An empty list in place of a failure that means only that there is nothing to list. */
export const emptyWhen = <A>(listing: Listing<A>, meansEmpty: (error: Failure) => ForgeEffect<boolean>): Listing<A> => {
  const ignoreIfEmpty = (error: Failure) => Effect.filterOrFail(meansEmpty(error), Boolean, () => error)
  return {
    stream: Stream.catchAll(listing.stream, (error) => Stream.execute(ignoreIfEmpty(error))),
    page: (window) =>
      Effect.catchAll(listing.page(window), (error) =>
        Effect.as(ignoreIfEmpty(error), { items: [], total: 0, nextOffset: null }),
      ),
    pages: pagesOf(listing).pipe(
      Effect.map(
        ({ read, bookmarks }): Pages<A> => ({
          bookmarks,
          read: (cursor) =>
            Effect.catchAll(read(cursor), (error) => Effect.as(ignoreIfEmpty(error), { items: [], next: null })),
        }),
      ),
      Effect.catchAll((error) => Effect.as(ignoreIfEmpty(error), singlePage<A>(Effect.succeed([])))),
    ),
  }
}
