// Edits JSON with comments. jsonc-parser's own `modify` lays out the neighbouring lines anew, which cannot be undone.
import { createScanner, getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser"
import { endingOf, type Format, type Path, type Shape, splice } from "./format.js"

const treeOf = (text: string, errors: Array<ParseError> = []): Node | undefined =>
  parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true })

const endOf = ({ offset, length }: Node): number => offset + length

// Of two equal keys the last counts, as it does for the hosts.
const childOf = ({ type, children = [] }: Node, key: string | number): Node | undefined =>
  typeof key === "number"
    ? children[key]
    : children.findLast((member) => type === "object" && member.children?.[0]?.value === key)?.children?.[1]

/** The nodes from the root along a path, as far as they exist. */
const nodesAlong = (node: Node | undefined, [key, ...rest]: Path): ReadonlyArray<Node> =>
  node === undefined ? [] : [node, ...(key === undefined ? [] : nodesAlong(childOf(node, key), rest))]

const nested = (path: Path, value: unknown): unknown =>
  path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value)

const lineBefore = (text: string, offset: number): string => text.slice(text.lastIndexOf("\n", offset - 1) + 1, offset)

const indentAt = (text: string, offset: number): string => /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? ""

const startsLine = (text: string, { offset }: Node): boolean => lineBefore(text, offset).trim() === ""

/** Where the white space before an offset starts. */
const spaceBefore = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length

const insideOf = (text: string, container: Node): string => text.slice(container.offset + 1, endOf(container) - 1)

const commaAfter = (text: string, member: Node): number | undefined => {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(member))
  scanner.scan()
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined
}

const addMember = (text: string, root: Node, container: Node, key: string | number, value: unknown): string => {
  const first = root.children?.find((member) => startsLine(text, member))
  const step = (first && indentAt(text, first.offset)) || "  "
  const last = container.children?.at(-1)
  const inside = insideOf(text, container)
  const isBlank = inside.trim() === ""
  const ownLine = isBlank ? container === root || insideOf(text, root).includes("\n") : inside.includes("\n")

  const outer = endingOf(text) + indentAt(text, container.offset)
  const inner = last && startsLine(text, last) ? endingOf(text) + indentAt(text, last.offset) : outer + step
  const name = typeof key === "number" ? "" : `${JSON.stringify(key)}: `
  const member = ownLine
    ? `\n${name}${JSON.stringify(value, null, step)}`.replaceAll("\n", inner)
    : `${isBlank ? "" : " "}${name}${JSON.stringify(value)}`

  const close = endOf(container) - 1
  const at = spaceBefore(text, close)
  if (isBlank) return splice(text, at, close, ownLine ? member + outer : member)
  if (last === undefined) return splice(text, at, at, member)
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`)
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ",")
}

const removeMember = (text: string, container: Node, member: Node): string => {
  const comma = commaAfter(text, member)
  const rest = comma === undefined ? text : splice(text, comma, comma + 1)
  const start = spaceBefore(text, member.offset)
  const previous = container.children?.findLast(({ offset }) => offset < member.offset)
  const gap = text.slice(previous ? endOf(previous) : container.offset, start)
  // What follows on the member's line must not move up into a comment.
  const keepsLine = /\/\/.*$/.test(gap) && /^[ \t]*\S/.test(rest.slice(endOf(member)))
  const without = splice(rest, keepsLine ? member.offset : start, endOf(member))
  const separator = comma === undefined && previous !== undefined ? commaAfter(text, previous) : undefined
  return separator === undefined ? without : splice(without, separator, separator + 1)
}

const remove = (text: string, path: Path, shape: Shape): string => {
  const nodes = nodesAlong(treeOf(text), path)
  const [node, container] = [nodes[path.length], nodes[path.length - 1]]
  if (node === undefined) return text
  if (container === undefined) return text.slice(0, node.offset) + text.slice(endOf(node)).replace(/^\r?\n/, "")

  const rest = removeMember(text, container, node.parent?.type === "property" ? node.parent : node)
  const [start, end] = [container.offset + 1, endOf(container) - 1 - (text.length - rest.length)]
  if (rest.slice(start, end).trim() !== "") return rest
  if (path.length > shape.depth) return remove(rest, path.slice(0, -1), shape)
  return splice(rest, start, end, shape.space)
}

/** JSON, which may have comments and trailing commas. */
export const jsonc: Format = {
  parse: (text) => {
    const errors: Array<ParseError> = []
    const root = treeOf(text, errors)
    const [error] = errors
    if (error === undefined) return root && getNodeValue(root)
    throw new SyntaxError(`line ${text.slice(0, error.offset).split("\n").length} is not valid JSON`)
  },
  insert: (text, path, value) => {
    const nodes = nodesAlong(treeOf(text), path.slice(0, -1))
    const depth = nodes.length
    const [root, container, key] = [nodes[0], nodes.at(-1), path[depth - 1]]
    if (root === undefined || container === undefined || key === undefined) {
      const document = `${JSON.stringify(nested(path, value), null, 2)}\n`
      return { text: document.replaceAll("\n", endingOf(text)) + text, shape: { depth } }
    }
    const inside = insideOf(text, container)
    return {
      text: addMember(text, root, container, key, nested(path.slice(depth), value)),
      shape: inside.trim() === "" ? { depth, space: inside } : { depth },
    }
  },
  remove,
}
