// Finds conflict markers in bytes. What the lines between an opening and a closing marker mean is up to each style.

/** A line that starts with a run of one marker character, followed by a space or the end of the line. */
export interface Marker {
  readonly character: string
  readonly size: number
  readonly label: string
  /** Counted from 1. */
  readonly line: number
  /** The offsets of the line's first byte and of the byte after its ending. */
  readonly start: number
  readonly end: number
}

/** An opening marker, its closing marker, and the other markers of their size between them. */
export interface Block {
  /** The whole file. */
  readonly file: Buffer
  readonly open: Marker
  readonly inner: ReadonlyArray<Marker>
  readonly close: Marker
}

const LF = 0x0a
const characters = new Set(Buffer.from("<|=>%+-\\"))
const boundaries = new Set([...Buffer.from(" \t\r\n"), undefined])

/** Every marker of at least `minimum` characters. */
export const findMarkers = (file: Buffer, minimum: number): ReadonlyArray<Marker> => {
  const markers: Array<Marker> = []
  for (let start = 0, end = 0, line = 1; start < file.length; start = end, line++) {
    end = file.indexOf(LF, start) + 1 || file.length
    const first = file[start]
    if (first === undefined || !characters.has(first)) continue
    let size = 1
    while (file[start + size] === first) size++
    if (size < minimum || !boundaries.has(file[start + size])) continue
    const label = file.toString("utf8", start + size, end).trim()
    markers.push({ character: String.fromCharCode(first), size, label, line, start, end })
  }
  return markers
}

/** Pairs the markers of each size, in the order in which the blocks open. Blocks may overlap. */
export const findBlocks = (file: Buffer, minimum: number): ReadonlyArray<Block> => {
  const blocks: Array<Block> = []
  const unclosed = new Map<number, Array<{ readonly open: Marker; readonly inner: Array<Marker> }>>()
  for (const marker of findMarkers(file, minimum)) {
    const stack = unclosed.get(marker.size) ?? []
    unclosed.set(marker.size, stack)
    if (marker.character === "<") stack.push({ open: marker, inner: [] })
    else if (marker.character !== ">") stack.at(-1)?.inner.push(marker)
    else {
      const opened = stack.pop()
      if (opened !== undefined) blocks.push({ file, ...opened, close: marker })
    }
  }
  return blocks.sort((a, b) => a.open.start - b.open.start)
}
