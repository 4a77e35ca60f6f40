// The small things that every screen is made of.
import { signal } from "@preact/signals"
import type { ComponentChildren } from "preact"
import { useEffect, useState } from "preact/hooks"
import { ago, inWords, shortId } from "../format.js"
import { href } from "../route.js"

export interface Children {
  readonly children?: ComponentChildren
}

export const Empty = ({ children }: Children) => <p class="empty">{children}</p>

/** One of the server's sentences, in which backticks mark a command. */
export const Message = ({ text }: { text: string }) =>
  text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 0 ? part : <code key={index}>{part}</code>))

/** A view's heading, which is also its name in the browser's history. */
export const Title = ({ text, children }: Children & { text: string }) => {
  useEffect(() => {
    document.title = `${text} · vcs explore`
  }, [text])
  return (
    <div class="title">
      <h1>{text}</h1>
      {children}
    </div>
  )
}

export const Section = ({ title, aside, children }: Children & { title: string; aside?: ComponentChildren }) => (
  <section aria-label={title}>
    <div class="heading">
      <h2>{title}</h2>
      {aside}
    </div>
    {children}
  </section>
)

const now = signal(Date.now())
setInterval(() => {
  now.value = Date.now()
}, 30_000)

export const Time = ({ date }: { date: string | null }) =>
  date === null ? null : (
    <time dateTime={date} title={date}>
      {ago(date, now.value)}
    </time>
  )

const tones = {
  good: ["open", "passing", "approved", "added", "resolved", "clean"],
  bad: ["failing", "changesRequested", "deleted", "conflicted", "lostWork"],
  warn: ["pending", "unresolved", "prerelease", "modified", "needsRestack"],
  done: ["merged", "renamed", "copied"],
}

/** A word for a state, in the colour of its meaning. */
export const State = ({ is }: { is: string }) => (
  <span class={`badge ${Object.entries(tones).find(([, states]) => states.includes(is))?.[0] ?? ""}`}>
    {inWords(is)}
  </span>
)

export const Ref = ({ name }: { name: string }) => <span class="ref">{name}</span>

export const CommitLink = ({ id }: { id: string }) => (
  <a class="id" href={href("/history/commit", { rev: id })}>
    {shortId(id)}
  </a>
)

/** A link that leaves the page. The address is somebody else's text, so any but a web or mail address stays text. */
export const ExternalLink = ({ url, children }: Children & { url: string | null }) =>
  url !== null && /^(https?:\/\/|mailto:)/i.test(url) ? (
    <a class="outside" href={url} title={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  )

export const Copy = ({ text, children }: Children & { text: string }) => {
  const [outcome, setOutcome] = useState<string>()
  const copy = async () => {
    setOutcome(
      await navigator.clipboard.writeText(text).then(
        () => "Copied",
        () => "Not allowed",
      ),
    )
    setTimeout(() => setOutcome(undefined), 1200)
  }
  return (
    <button type="button" aria-live="polite" onClick={copy}>
      {outcome ?? children}
    </button>
  )
}

export const Command = ({ line }: { line: string }) => (
  <div class="command">
    <code>{line}</code>
    <Copy text={line}>Copy</Copy>
  </div>
)

export type Tab = readonly [label: string, link: string, current: boolean]

export const Tabs = ({
  label,
  tabs,
  look = "tabs",
}: {
  label: string
  tabs: ReadonlyArray<Tab>
  look?: "tabs" | "switch"
}) => (
  <nav class={look} aria-label={label}>
    {tabs.map(([text, link, current]) => (
      <a key={text} href={link} aria-current={current ? "page" : undefined}>
        {text}
      </a>
    ))}
  </nav>
)

/** Opens to content that is made only then. */
export const Fold = (props: {
  summary: ComponentChildren
  open?: boolean
  class?: string
  children: () => ComponentChildren
}) => {
  const [open, setOpen] = useState(props.open ?? false)
  return (
    <details class={props.class} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{props.summary}</summary>
      {open && props.children()}
    </details>
  )
}
