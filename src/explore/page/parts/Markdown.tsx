// Markdown as elements made from its tokens. HTML in it is shown as text, comments too: a model reads those.
import { decodeHTMLStrict } from "entities/decode"
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked"
import { type ComponentChild, h } from "preact"
import { useErrorBoundary, useMemo } from "preact/hooks"
import { ExternalLink } from "./basics.js"
import { highlighted } from "./highlight.js"

// Only an extension makes other tokens, and none is in use.
const isBuiltIn = (_: Token): _ is MarkedToken => true

const all = (tokens: ReadonlyArray<Token>): ReadonlyArray<ComponentChild> => tokens.filter(isBuiltIn).map(one)

const row = (tag: "th" | "td", cells: ReadonlyArray<Tokens.TableCell>) =>
  h(
    "tr",
    null,
    cells.map(({ tokens, align }) => h(tag, { class: align ?? undefined }, all(tokens))),
  )

const one = (token: MarkedToken): ComponentChild => {
  switch (token.type) {
    case "space":
      return null
    case "text":
      return token.tokens ? all(token.tokens) : decodeHTMLStrict(token.raw)
    case "escape":
      return token.text
    case "paragraph":
      return <p>{all(token.tokens)}</p>
    case "heading":
      return h(`h${Math.min(6, token.depth + 2)}`, null, all(token.tokens))
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, all(token.tokens))
    case "br":
    case "hr":
      return h(token.type, null)
    case "codespan":
      return <code>{token.text}</code>
    case "code":
      return <pre>{highlighted(token.text, token.lang ?? "")}</pre>
    case "link":
      return <ExternalLink url={token.href}>{all(token.tokens)}</ExternalLink>
    case "image":
      return <ExternalLink url={token.href}>[image: {token.text || token.href}]</ExternalLink>
    case "list":
      return token.ordered ? <ol start={token.start || 1}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>
    case "list_item":
      return <li>{all(token.tokens)}</li>
    case "checkbox":
      return <input type="checkbox" checked={token.checked} disabled />
    case "table":
      return (
        <table>
          <thead>{row("th", token.header)}</thead>
          <tbody>{token.rows.map((cells) => row("td", cells))}</tbody>
        </table>
      )
    default:
      return <span class={token.type === "html" && !token.block ? "source" : "source block"}>{token.raw}</span>
  }
}

const Rendered = ({ text }: { text: string }) =>
  useMemo(() => all(Lexer.lex(text, { gfm: true, breaks: true })), [text])

export const Markdown = ({ text }: { text: string }) => {
  // Quotes within quotes can be nested deeper than the stack.
  const [failed] = useErrorBoundary()
  return <div class="markdown">{failed ? <pre>{text}</pre> : <Rendered text={text} />}</div>
}
