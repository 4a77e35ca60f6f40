const NEWLINE = 10
const EDGE = 256

/** Splits bytes into lines. Of one that is longer than `maxBytes`, only the two ends are held and passed on. */
export const splitLines = (
  maxBytes: number,
  onLine: (line: string, isWhole: boolean) => void,
): ((bytes: Buffer) => void) => {
  let pieces: Array<Buffer> = []
  let size = 0
  const add = (piece: Buffer): void => {
    pieces.push(piece)
    size += piece.length
    if (size <= maxBytes) return
    const all = Buffer.concat(pieces)
    pieces = [Buffer.concat([all.subarray(0, EDGE), all.subarray(-EDGE)])]
  }
  const endLine = (): void => {
    const [line, isWhole] = [Buffer.concat(pieces).toString(), size <= maxBytes]
    pieces = []
    size = 0
    onLine(line, isWhole)
  }
  return (bytes) => {
    let start = 0
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      add(bytes.subarray(start, end))
      endLine()
      start = end + 1
    }
    add(bytes.subarray(start))
  }
}
