// The calls behind a view: their answers page by page, cached for Back and polled while they are live.
import { computed, type Signal, signal } from "@preact/signals"
import { useEffect } from "preact/hooks"
import type { Call, CallResponse } from "../protocol.js"
import { send, toolNamed } from "./client.js"

/** One call and its answer. */
export interface Page extends CallResponse {
  readonly call: Call
}

export interface Query {
  readonly call: Call
  readonly pages: Signal<ReadonlyArray<Page>>
  /** The request that is under way. */
  readonly running: Signal<AbortController | null>
}

const MAX_CACHED = 60
const POLL_MILLIS = 1500
// Where a read is slow, polling must leave the machine to the agent.
const REST_PER_WORK = 10

const cache = new Map<string, Query>()

const uses = signal<ReadonlyArray<{ readonly query: Query; readonly minor: boolean }>>([])

/** The queries of the present view. */
export const shown = computed(() => [
  ...new Set(uses.value.toSorted((a, b) => Number(a.minor) - Number(b.minor)).map(({ query }) => query)),
])

const queryOf = (call: Call): Query => {
  const key = JSON.stringify(call)
  const query = cache.get(key) ?? { call, pages: signal([]), running: signal(null) }
  cache.delete(key)
  cache.set(key, query)
  const unused = cache.size > MAX_CACHED && [...cache].find(([, old]) => old !== query && !shown.peek().includes(old))
  if (unused) cache.delete(unused[0])
  return query
}

const callAfter = ({ call }: Query, last: Page | undefined): Call | undefined => {
  if (last === undefined) return call
  if (last.isError || toolNamed(call.name)?.form !== "List") return undefined
  const offset: number | null = JSON.parse(last.text).nextOffset
  return offset === null ? undefined : { ...call, arguments: { ...call.arguments, offset } }
}

/** Adds pages to `start` until there are `count`. */
const load = async (query: Query, start: ReadonlyArray<Page>, count: number): Promise<void> => {
  const controller = new AbortController()
  query.running.peek()?.abort()
  query.running.value = controller
  try {
    const pages = [...start]
    while (pages.length < count) {
      const call = callAfter(query, pages.at(-1))
      if (call === undefined) break
      const answer = await send(call, controller.signal)
      if (answer === undefined || controller.signal.aborted) return
      pages.push({ ...answer, call })
    }
    const before = query.pages.peek()
    if (pages.length !== before.length || pages.some(({ text }, index) => text !== before[index]?.text)) {
      query.pages.value = pages
    }
  } finally {
    if (query.running.peek() === controller) query.running.value = null
  }
}

export const reload = (query: Query): Promise<void> => load(query, [], Math.max(1, query.pages.peek().length))

export const loadMore = (query: Query): Promise<void> => load(query, query.pages.peek(), query.pages.peek().length + 1)

const keepLoaded = (query: Query, live: boolean): (() => void) => {
  let timer: number | undefined
  let stopped = false
  const poll = async (isDue: boolean) => {
    const start = performance.now()
    if (isDue) await reload(query)
    if (!live || stopped) return
    const rest = Math.max(POLL_MILLIS, REST_PER_WORK * (performance.now() - start))
    timer = window.setTimeout(() => poll(!document.hidden && query.running.peek() === null), rest)
  }
  void poll(true)
  return () => {
    stopped = true
    clearTimeout(timer)
  }
}

export interface QueryOptions {
  /** Ask again from time to time. */
  readonly live?: boolean | undefined
  /** Not what the view is about, and so listed after the calls that are. */
  readonly minor?: boolean | undefined
  /** No part of any view. */
  readonly unlisted?: boolean | undefined
}

export const useQuery = (call: Call, { live = false, minor = false, unlisted = false }: QueryOptions = {}): Query => {
  const query = queryOf(call)
  useEffect(() => {
    const use = { query, minor }
    if (!unlisted) uses.value = [...uses.value, use]
    const stop = keepLoaded(query, live)
    return () => {
      stop()
      uses.value = uses.value.filter((other) => other !== use)
      if (!shown.value.includes(query)) query.running.peek()?.abort()
    }
  }, [query, live, minor, unlisted])
  return query
}
