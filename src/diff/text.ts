// Views of the same text: as bytes, as lines, and as a subject and a body.

/** A view of the same bytes. */
export const toBuffer = (content: Uint8Array | string): Buffer =>
  typeof content === "string" ? Buffer.from(content) : Buffer.from(content.buffer, content.byteOffset, content.length)

/** A commit message's first line, and the rest without blank lines around it. */
export const splitMessage = (message: string): { readonly subject: string; readonly body: string } => {
  const text = message.trim()
  const lineEnd = text.indexOf("\n")
  return {
    subject: lineEnd === -1 ? text : text.slice(0, lineEnd).trimEnd(),
    body: lineEnd === -1 ? "" : text.slice(lineEnd).replace(/^\s*\n/, ""),
  }
}

/** The lines of a text, each with its ending. */
export const splitLines = (text: string): Array<string> => text.match(/[^\n]*\n|[^\n]+/g) ?? []

/** git takes a file for binary if this many bytes at its start hold a NUL. */
export const BINARY_PROBE = 8000
