// Lists of files, and a file's lines a part at a time.
import type { ComponentChild } from "preact"
import { isCut } from "../format.js"
import { href, hrefWith, route } from "../route.js"
import { Empty } from "./basics.js"
import { highlight, languageOf } from "./highlight.js"

export const Paths = ({ paths, to, rev }: { paths: ReadonlyArray<string>; to: string; rev: string | undefined }) => (
  <div class="card">
    {paths.map((path) => {
      const name = path.lastIndexOf("/") + 1
      return (
        <a key={path} class="row compact" href={href(to, { path, rev })}>
          <code>
            <span class="muted">{path.slice(0, name)}</span>
            {path.slice(name)}
          </code>
        </a>
      )
    })}
  </div>
)

export const WINDOW = 500

/** The arguments for the part from the address's `start`. One line more than is shown tells whether the file goes on. */
export const linesFrom = (start: string | undefined) => {
  const first = Number(start) || 1
  return { start_line: first, end_line: first + WINDOW }
}

export const Earlier = ({ first }: { first: number }) =>
  first > 1 && <a href={hrefWith({ start: Math.max(1, first - WINDOW), line: null })}>Earlier lines</a>

export const Lines = ({ code, first }: { code: ReadonlyArray<ComponentChild>; first: number }) =>
  code.map((text, index) => (
    <div
      key={index}
      class={String(first + index) === route.value.params.line ? "line marked" : "line"}
      ref={revealIfMarked}
    >
      <a class="number" tabIndex={-1} href={hrefWith({ line: first + index })}>
        {first + index}
      </a>
      <code>{text}</code>
    </div>
  ))

const revealIfMarked = (line: HTMLElement | null): void => {
  if (line?.matches(".marked")) requestAnimationFrame(() => line.scrollIntoView({ block: "center" }))
}

export const Later = ({ start }: { start: number }) => (
  <p class="more">
    <a href={hrefWith({ start, line: null })}>From line {start}</a>
  </p>
)

export const Source = ({ text, path, first }: { text: string; path: string; first: number }) => {
  if (text === "") return <Empty>The file is empty.</Empty>
  const lines = highlight(text.replace(/\r?\n$/, ""), languageOf(path))
  // After a cut, the last two lines are a part of one and the mark.
  const whole = isCut(text) ? Math.max(1, lines.length - 2) : WINDOW
  return (
    <>
      <div class="card code">
        <Lines code={lines.slice(0, WINDOW)} first={first} />
      </div>
      {lines.length > whole && <Later start={first + whole} />}
    </>
  )
}
