// Components that make a call and show its answer, or that it is loading, empty or failed.
import type { ComponentChildren } from "preact"
import { useMemo } from "preact/hooks"
import type { Call } from "../../protocol.js"
import { toolNamed } from "../client.js"
import { loadMore, type Query, type QueryOptions, reload, useQuery } from "../query.js"
import type { AnswerNotes, Items, Listed, Values } from "../results.js"
import { target } from "../route.js"
import { Empty, Message } from "./basics.js"

interface CallProps<Name> extends QueryOptions {
  readonly tool: Name
  readonly args?: Call["arguments"]
}

/** The call, aimed at the repository in the address and without the arguments that are not set. */
export const callFor = ({ tool, args }: CallProps<string>): Call => {
  const takes = (argument: string) => toolNamed(tool)?.parameters.some(({ name }) => name === argument)
  const entries = [...Object.entries(args ?? {}), ...Object.entries(target.value).filter(([name]) => takes(name))]
  return { name: tool, arguments: Object.fromEntries(entries.filter(([, value]) => (value ?? "") !== "")) }
}

/** The pages that succeeded, parsed. */
export const useParsed = <A,>({ pages: { value: pages } }: Query): ReadonlyArray<A> =>
  useMemo(() => pages.filter(({ isError }) => !isError).map(({ text }) => JSON.parse(text)), [pages])

const Status = ({ query }: { query: Query }) => {
  const last = query.pages.value.at(-1)
  if (last === undefined)
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    )
  if (!last.isError) return null
  return (
    <div class="failure" role="alert">
      <p>
        <Message text={last.text} />
      </p>
      <button type="button" onClick={() => reload(query)}>
        Try again
      </button>
    </div>
  )
}

const Notices = ({ answers }: { answers: ReadonlyArray<AnswerNotes> }) =>
  [...new Set(answers.flatMap(({ notices = [], hint = [] }) => notices.concat(hint)))].map((text) => (
    <p class="notice" key={text}>
      <Message text={text} />
    </p>
  ))

export const ValueOf = <A,>(props: { query: Query; children: (value: A) => ComponentChildren }) => {
  const [value] = useParsed<A & AnswerNotes>(props.query)
  if (value === undefined) return <Status query={props.query} />
  return (
    <>
      <Notices answers={[value]} />
      {props.children(value)}
    </>
  )
}

interface Listing<A> {
  /** What to say, and to do, when there are no items. */
  readonly empty: ComponentChildren
  /** Shown above the items, even when there are none. */
  readonly head?: (first: Listed<A>) => ComponentChildren
  readonly children: (items: ReadonlyArray<A>) => ComponentChildren
}

export const ListOf = <A,>({ query, empty, head, children }: Listing<A> & { query: Query }) => {
  const pages = useParsed<Listed<A>>(query)
  const items = useMemo(() => pages.flatMap((page) => page.items), [pages])
  const [first, last] = [pages[0], pages.at(-1)]
  return (
    <>
      {first && head?.(first)}
      <Notices answers={pages} />
      {first && (items.length > 0 ? children(items) : empty && <Empty>{empty}</Empty>)}
      <Status query={query} />
      {last && last.nextOffset !== null && pages.length === query.pages.value.length && (
        <p class="more">
          <button type="button" onClick={() => loadMore(query)}>
            Show more
          </button>
          <span>
            {items.length} of {last.total ?? "more"}
          </span>
        </p>
      )}
    </>
  )
}

export const TextOf = ({ query, children }: { query: Query; children: (text: string) => ComponentChildren }) => {
  const [page] = query.pages.value
  if (page === undefined || page.isError) return <Status query={query} />
  // A text's notices are its first lines, and would shift a file's line numbers.
  const [head = ""] = /^(\[notice: .*\]\n)*/.exec(page.text) ?? []
  return (
    <>
      <Notices answers={[{ notices: head.split("\n").filter(Boolean) }]} />
      {children(page.text.slice(head.length))}
    </>
  )
}

export const Value = <Name extends keyof Values>(
  props: CallProps<Name> & { children: (value: Values[Name]) => ComponentChildren },
) => <ValueOf query={useQuery(callFor(props), props)}>{props.children}</ValueOf>

export const List = <Name extends keyof Items>(props: CallProps<Name> & Listing<Items[Name]>) => (
  <ListOf {...props} query={useQuery(callFor(props), props)} />
)

export const Text = (props: CallProps<string> & { children: (text: string) => ComponentChildren }) => (
  <TextOf query={useQuery(callFor(props), props)}>{props.children}</TextOf>
)
