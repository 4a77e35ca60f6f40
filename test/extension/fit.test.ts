import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { describe, expect, it } from "@effect/vitest"
import { FastCheck } from "effect"
import stringWidth from "string-width"
import { fit } from "../../src/extension/display.js"
import { hasTools, toolsDir } from "../support/tools.js"

const pieces = [
  "a",
  " ",
  "\t",
  "\n",
  "漢",
  "ｱﾞ",
  "🙂",
  "👩‍👩‍👧",
  "❤️",
  "1️⃣",
  "🇩🇪",
  "🇩",
  "e\u0301",
  "กำ",
  "क्षि",
  "ि",
  "한",
  "\u200b",
  "\x1b[31m",
  "\x1b[39m",
]
const texts = FastCheck.array(FastCheck.constantFrom(...pieces), { maxLength: 60, size: "max" }).map((all) =>
  all.join(""),
)
const widths = FastCheck.integer({ min: 1, max: 20 })
const seeded = { fastCheck: { seed: 1, numRuns: 300 } }

it.prop(
  "no row is too wide",
  [texts, widths],
  ([text, width]) => fit(text, width).every((row) => stringWidth(row) <= width),
  seeded,
)

describe.skipIf(!hasTools)("by Pi's own measure", async () => {
  const utils = join(toolsDir, "pi/node_modules/@earendil-works/pi-tui/dist/utils.js")
  const { visibleWidth } = hasTools ? await import(utils) : {}
  it.prop(
    "no row is too wide",
    [texts, widths],
    ([text, width]) => fit(text, width).every((row) => visibleWidth(row) <= width),
    seeded,
  )
})

it.prop(
  "wrapping loses nothing",
  [texts],
  ([text]) => {
    const ink = (shown) => stripVTControlCharacters(shown).replace(/\s/g, "")
    expect(ink(fit(text, 20).join(""))).toBe(ink(text))
  },
  seeded,
)

it("expands tabs, drops the CR of a CRLF, and carries a colour over a break", () => {
  expect(fit("a\tb\r\n\tc", 10)).toEqual(["a   b", "    c"])
  expect(fit("\x1b[31mabc漢\x1b[39m", 4)).toEqual(["\x1b[31mabc\x1b[22;39m", "\x1b[31m漢\x1b[39m"])
  expect(fit("abcdef\ng", 2, 2)).toEqual(["ab", "cd"])
})
