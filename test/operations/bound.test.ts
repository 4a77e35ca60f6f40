import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Stream } from "effect"
import { bound } from "../../src/operations/bound.js"
import { briefText } from "../../src/operations/forge/conversations.js"
import { lineRange } from "../../src/operations/lines.js"

const answer = (result, budget, notices = []) =>
  Effect.runSync(Effect.flatMap(bound(result, budget, { whenCut: "Go on." }), (draft) => draft(notices)))
const page = (all, window, budget, notices = []) =>
  answer({ _tag: "List", window, total: null, items: Stream.fromIterable(all.slice(window.offset)) }, budget, notices)
const seeded = { fastCheck: { seed: 1, numRuns: 150 } }
const awkward = fc.tuple(fc.constantFrom("a", "é", "😀", '"', "\n", "\x01"), fc.nat(3000)).map(([c, n]) => c.repeat(n))

it.prop(
  "paging any list under any budget yields each item once, as valid JSON within the budget",
  [
    fc.array(awkward, { maxLength: 25 }),
    fc.integer({ min: 1, max: 8000 }),
    fc.option(fc.integer({ min: 1, max: 9 }), { nil: undefined }),
    fc.array(fc.constant("Hooks were skipped."), { maxLength: 1 }),
  ],
  ([texts, budget, limit, notices]) => {
    const all = texts.map((text, id) => ({ id, text }))
    const seen = []
    for (let offset = 0; offset !== null; ) {
      const text = page(all, { offset, limit }, budget, notices)
      // Below this, the fields around one item do not fit.
      if (budget >= 500) expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget)
      const { items, shown, nextOffset, total } = JSON.parse(text)
      expect(shown).toBe(items.length)
      expect(total ?? all.length).toBe(all.length)
      seen.push(...items.map(({ id }) => id))
      expect(nextOffset ?? seen.length).toBe(seen.length)
      offset = nextOffset
    }
    expect(seen).toEqual(all.map(({ id }) => id))
  },
  seeded,
)

it.prop(
  "plain text is cut at a character boundary, within the budget, and says so",
  [awkward, fc.integer({ min: 60, max: 5000 })],
  ([text, budget]) => {
    const cut = answer({ _tag: "Text", bytes: Stream.make(Buffer.from(text)) }, budget)
    expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(budget)
    if (Buffer.byteLength(text) <= budget) return void expect(cut).toBe(text)
    const [, shown, n, m] = /^(.*)\n\[truncated: showing (\d+) of (\d+) bytes\]$/s.exec(cut)
    expect([text.startsWith(shown), Number(n), Number(m)]).toEqual([
      true,
      Buffer.byteLength(shown),
      Buffer.byteLength(text),
    ])
  },
  seeded,
)

it.prop(
  "a range of lines is the same however the bytes are cut into pieces",
  [fc.array(fc.stringOf(fc.constantFrom("a", "\r", "\n"))), fc.integer({ min: 1, max: 6 }), fc.nat(4)],
  ([pieces, first, more]) => {
    const bytes = lineRange(Stream.fromIterable(pieces.map((piece) => Buffer.from(piece))), first, first + more)
    const lines = pieces.join("").split(/(?<=\n)/)
    expect(Buffer.concat([...Effect.runSync(Stream.runCollect(bytes))]).toString()).toBe(
      lines.slice(first - 1, first + more).join(""),
    )
  },
  seeded,
)

it("cuts the long texts of one item evenly, and keeps every comment and id", () => {
  const comments = Array.from({ length: 10 }, (_, id) => ({ id: String(id).repeat(40), body: "x".repeat(5000) }))
  const { items, truncated, hint, nextOffset } = JSON.parse(page([{ comments }], { offset: 0 }, 5000))
  expect(items[0].comments.map(({ id }) => id)).toEqual(comments.map(({ id }) => id))
  expect(items[0].comments[9].body).toMatch(/^x{300,}\n\[truncated: showing \d+ of 5000 bytes\]$/)
  expect({ truncated, hint, nextOffset }).toEqual({ truncated: true, hint: "Go on.", nextOffset: null })
})

it("cuts a value's list when cutting text is not enough", () => {
  const value = { id: "abc", paths: Array.from({ length: 20_000 }, (_, n) => `file-${n}`) }
  const text = answer({ _tag: "Value", value }, 1000)
  expect(text.length).toBeLessThanOrEqual(1000)
  expect(JSON.parse(text)).toMatchObject({ id: "abc", truncated: true })
  expect(JSON.parse(text).paths.at(-1)).toMatch(/^\[truncated: showing \d+ of 20000 items\]$/)
})

it("refuses a value that must stay whole", () => {
  expect(() => answer({ _tag: "Value", whole: true, value: { text: "x".repeat(999) } }, 500)).toThrow(/over the budget/)
})

it("reads no more of a list than the answer needs", () => {
  const endless = { _tag: "List", window: {}, total: null, items: Stream.iterate(0, (n) => n + 1) }
  expect(JSON.parse(answer(endless, 200))).toMatchObject({ truncated: true, total: null })
})

it("bounds a listed comment to 12 lines and 4,000 characters", () => {
  expect(briefText("a\n".repeat(12))).toBe("a\n".repeat(12))
  expect(briefText("a\n".repeat(13))).toBe(`${"a\n".repeat(12)}[truncated: showing 23 of 26 bytes]`)
  expect(briefText("😀".repeat(4001))).toBe(`${"😀".repeat(4000)}\n[truncated: showing 16000 of 16004 bytes]`)
})
