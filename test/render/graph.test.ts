import { expect, it } from "vitest"
import { layOut } from "../../src/render/graph.js"
import { withGraph } from "../../src/render/graphText.js"
import { plain } from "../../src/render/text.js"

// "m:ab" is the commit m, whose parents are a and b.
const history = (text) => text.split(" ").map(([id, , ...parents]) => ({ id, parents }))
const drawn = (text, show = ({ id }) => id) =>
  `\n${withGraph({ items: ([commit]) => show(commit) }, plain).items(history(text))}`

it("draws merges, crossings, and a history that goes on out of sight", () => {
  expect(drawn("m:ab b:r a:r r:x")).toBe(`
●   m
├─╮
│ ● b
● │ a
├─╯
● r
~`)
  expect(drawn("o:abc c:a b:a a")).toBe(`
●     o
├─┬─╮
│ │ ● c
├─│─╯
│ ● b
├─╯
● a`)
  expect(drawn("b:a a", ({ id }) => `${id}\nfile`)).toBe(`
● b
│ file
● a
  file`)
})

it("in random histories, given in any order, each line leads from a commit to its parent and meets no other", () => {
  let seed = 1
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647
    return seed % limit
  }
  for (let round = 0; round < 300; round++) {
    const commits = Array.from({ length: 30 }, (_, index) => ({
      id: `${index}`,
      // Those from 30 on are not shown.
      parents: Array.from({ length: [0, 1, 1, 1, 1, 2, 2, 3][below(8)] }, () => `${index + 1 + below(8)}`),
      date: index + below(10),
    })).sort((a, b) => a.date - b.date)
    const rows = layOut(commits)
    expect(rows.map(({ commit }) => commit.id).sort()).toEqual(commits.map(({ id }) => id).sort())

    const follow = (index, lane) => {
      if (rows[index].lane === lane) return rows[index].commit.id
      const onward = rows[index].edges.filter(({ from }) => from === lane)
      expect(onward).toHaveLength(1)
      return follow(index + 1, onward[0].to)
    }
    rows.forEach(({ commit, lane, edges }, index) => {
      const reached = edges.filter(({ from }) => from === lane).map(({ to }) => follow(index + 1, to))
      expect(reached).toEqual([...new Set(commit.parents)].filter((id) => id < 30))
      expect(edges.filter(({ from, to }) => from !== to && from !== lane && to !== lane)).toEqual([])
    })
  }
})
