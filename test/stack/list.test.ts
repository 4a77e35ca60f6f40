import { expect, it } from "vitest"
import { listedIn, withList } from "../../src/stack/list.js"

const two = [
  { number: 4, below: undefined },
  { number: 5, below: 4 },
]
const three = [...two, { number: 9, below: 4 }]

it.each(["", "Text", "Text\r\n\r\n", "`<!-- vcs-stack -->` $& $1", "<!-- vcs-stack -->\nMine\n<!-- /vcs-stack -->"])(
  "leaves the author's %j alone",
  (text) => {
    const body = withList(withList(text, "github", two, 5), "github", three, 5)
    expect([body.startsWith(text), listedIn(body)]).toEqual([true, [4, 5, 9]])
    expect(withList(body, "github", two.slice(1), 5)).toBe(text)
  },
)

it("names a second child's parent, in GitLab's spelling", () => {
  expect(withList("", "gitlab", three, 4)).toContain("- !4 **(this one)**\n- !5\n- !9 (on !4)\n")
})

it("takes a list that a web form saved for the same one", () => {
  const saved = withList("Text", "github", two, 4).replaceAll("\n", "\r\n")
  expect(withList(saved, "github", two, 4)).toBe(saved)
})
