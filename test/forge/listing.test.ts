import { expect, it } from "@effect/vitest"
import { Effect, FastCheck, Stream } from "effect"
import * as Gitea from "../../src/forge/gitea/Gitea.js"
import * as GitHub from "../../src/forge/github/GitHub.js"
import * as GitLab from "../../src/forge/gitlab/GitLab.js"
import * as Listing from "../../src/forge/listing.js"
import * as Lab from "./gitlab/script.js"

const upTo = (count) => Array.from({ length: count }, (_, index) => index)
const onServer = (count, size, asked = []) =>
  Listing.paged(size, (page) =>
    Effect.sync(() => {
      asked.push(page)
      return { items: upTo(count).slice((page - 1) * size, page * size), total: count, more: page * size < count }
    }),
  )
const between = (min, max) => FastCheck.integer({ min, max })

it.effect.prop(
  "following nextOffset, or the stream, gives each item once",
  [between(0, 40), between(1, 9), between(1, 12)],
  ([count, size, limit]) =>
    Effect.gen(function* () {
      const all = upTo(count)
      for (const [listing, expected] of [
        [onServer(count, size), all],
        [Listing.fromAll(Effect.succeed(all)), all],
        [Listing.unwrap(Effect.succeed(Listing.map(onServer(count, size), String))), all.map(String)],
        [Listing.filter(onServer(count, size), (item) => item % 3 === 0), all.filter((item) => item % 3 === 0)],
      ]) {
        const pages = []
        for (let offset = 0; offset !== null; offset = pages.at(-1).nextOffset) {
          pages.push(yield* listing.page({ offset, limit }))
        }
        expect(pages.flatMap(({ items }) => items)).toEqual(expected)
        expect(pages).toHaveLength(Math.max(1, Math.ceil(expected.length / limit)))
        expect(pages.at(-1).total).toBe(expected.length)
        expect([...(yield* Stream.runCollect(listing.stream))]).toEqual(expected)
        expect(yield* Listing.all(listing)).toEqual(expected)
      }
    }),
  { fastCheck: { seed: 1, numRuns: 60 } },
)

it.effect("fetches only the pages that are needed", () =>
  Effect.gen(function* () {
    const asked = []
    const listing = onServer(100, 10, asked)
    expect(yield* listing.page({ offset: 58, limit: 3 })).toEqual({ items: [58, 59, 60], total: 100, nextOffset: 61 })
    yield* Stream.runDrain(Stream.take(listing.stream, 10))
    expect(asked).toEqual([6, 7, 1])
  }),
)

it.effect("ends at an empty page, whatever the server says of more", () =>
  Effect.gen(function* () {
    const listing = Listing.paged(2, (page) =>
      Effect.succeed({ items: page === 1 ? [1, 2] : [], total: null, more: true }),
    )
    expect(yield* listing.page()).toEqual({ items: [1, 2], total: null, nextOffset: null })
    expect(yield* Stream.runCount(listing.stream)).toBe(2)
  }),
)

it.effect("walks GitHub's issues by cursor, and resumes at each offset without the pages before it", () =>
  Effect.gen(function* () {
    let numbers = upTo(1000)
    const asked = []
    const send = ({ query }) =>
      Effect.sync(() => {
        const { page, after } = query
        asked.push(page)
        expect(after).toBe(page === 1 ? undefined : `cursor=${page}`)
        const items = numbers.slice((page - 1) * 100, page * 100).map((number) => ({
          ...{ number, title: "T", state: "open", html_url: "u", created_at: "t", updated_at: "t" },
          pull_request: number % 3 === 0 ? {} : undefined,
        }))
        const rel = page * 100 < numbers.length ? "next" : "prev"
        const link = `<https://elsewhere.example/x?page=${page + 1}&after=cursor%3D${page + 1}>; rel="${rel}"`
        return { status: 200, headers: { link }, body: JSON.stringify(items) }
      })
    const host = GitHub.host({ platform: "github", send })
    const walk = Effect.gen(function* () {
      const seen = []
      for (let offset = 0; offset !== null; ) {
        asked.length = 0
        const page = yield* host.at({ owner: "o", name: "r" }).issues.list().page({ offset, limit: 30 })
        // The last item, or the one that tells that there is more, may lie on the next page.
        expect(asked.length).toBeLessThanOrEqual(2)
        seen.push(...page.items.map(({ number }) => number))
        offset = page.nextOffset
      }
      expect(seen).toEqual(numbers.filter((number) => number % 3 !== 0))
    })
    yield* walk
    numbers = [1001, 1003, 1004, ...numbers.filter((number) => number < 700)]
    yield* walk
  }),
)

const numbers = upTo(1000).map((index) => 1000 - index)
const giteaPull = (number) => ({
  ...{ number, title: "T", state: "closed", html_url: "u", created_at: "t", updated_at: "t" },
  ...{ merged: number % 3 > 0, head: {}, base: {} },
})
const reviewer = { id: 2, username: "reviewer", web_url: "u" }

// Each has the route of its long list, that list, the other answers, the call, and what a walk must find.
const derivedLists = {
  "Gitea's merged pull requests": {
    connect: Gitea.host,
    route: "repos/o/r/pulls",
    items: numbers.map(giteaPull),
    others: () => ({ max_response_items: 100 }),
    list: (forge) => Listing.map(forge.pulls.list({ state: "merged" }), ({ number }) => number),
    expected: numbers.filter((number) => number % 3 > 0),
  },
  "GitLab's merge requests that await a reviewer": {
    connect: GitLab.host,
    route: "projects/o/r/merge_requests",
    items: numbers.map((iid) => Lab.mergeRequest({ iid, reviewers: iid % 5 === 0 ? [reviewer] : [] })),
    others: (path) => (path[0] === "users" ? [reviewer] : [{ user: reviewer, state: "unreviewed" }]),
    list: (forge) => Listing.map(forge.pulls.list({ reviewer: "reviewer" }), ({ number }) => number),
    expected: numbers.filter((number) => number % 5 === 0),
    limit: 15,
  },
  "GitLab's code search, whose files span pages": {
    connect: GitLab.host,
    route: "projects/o/r/search",
    items: upTo(999).map((index) => ({ path: `f${Math.floor(index / 3)}`, ref: "main", data: `${index % 3}` })),
    others: () => Lab.project(),
    list: (forge) => Listing.map(forge.code.search("x"), ({ path, fragments }) => `${path} ${fragments}`),
    expected: upTo(333).map((index) => `f${index} 0,1,2`),
  },
  "GitLab's runs of a branch and of its merge request": {
    connect: GitLab.host,
    route: "projects/o/r/pipelines",
    items: numbers.map((number) => Lab.pipeline({ id: number * 2 })),
    others: (path) =>
      path.at(-1) === "pipelines"
        ? [1, 1801, 1803, 2001].map((id) => Lab.pipeline({ id, ref: "refs/merge-requests/7/merge" }))
        : [Lab.mergeRequest()],
    list: (forge) => Listing.map(forge.ci.runs({ branch: "fix/it" }), ({ id }) => Number(id)),
    expected: [1, 1801, 1803, 2001, ...numbers.map((number) => number * 2)].sort((a, b) => b - a),
  },
}

for (const [name, { connect, route, items, others, list, expected, limit = 30 }] of Object.entries(derivedLists)) {
  it.effect(`resumes ${name} at each offset`, () =>
    Effect.gen(function* () {
      const asked = []
      const send = ({ path, query }) =>
        Effect.sync(() => {
          if (path.join("/") !== route) return { status: 200, headers: {}, body: JSON.stringify(others(path)) }
          const end = query.page * 100
          asked.push(query.page)
          const headers = { link: `<x>; rel="${end < items.length ? "next" : "prev"}"` }
          return { status: 200, headers, body: JSON.stringify(items.slice(end - 100, end)) }
        })
      const host = connect({ platform: connect === Gitea.host ? "gitea" : "gitlab", send })
      const seen = []
      for (let offset = 0; offset !== null; ) {
        asked.length = 0
        const page = yield* list(host.at({ owner: "o", name: "r" })).page({ offset, limit })
        expect(asked.length).toBeLessThanOrEqual(2)
        seen.push(...page.items)
        offset = page.nextOffset
      }
      expect(seen).toEqual(expected)
    }),
  )
}
