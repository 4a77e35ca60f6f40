import { describe, expect, it } from "vitest"
import { failing, get, issue, labels, page, play, post, project, put, refuses } from "./script.js"

describe("labels", () => {
  const unknown = { labels: ["bugg"], title: "Title", source: "fix/it" }
  refuses("an unknown one on a new issue", "Invalid", /no label "bugg"/, (forge) => forge.issues.create(unknown), [
    labels,
  ])
  refuses(
    "an unknown one on a new merge request",
    "Invalid",
    /no label "bugg"/,
    (forge) => forge.pulls.create(unknown),
    [labels],
  )
  refuses("an unknown one in a filter", "Invalid", /no label "bugg"/, (forge) => forge.issues.list(unknown), [labels])
  refuses("two that a comma joins", "Invalid", /no label "bug,new"/, (forge) => forge.pulls.addLabels(7, ["bug,new"]), [
    labels,
  ])
  refuses(
    "to report an ignored one as added",
    "Forbidden",
    /"Needs Work"/,
    (forge) => forge.issues.addLabels(7, ["Needs Work"]),
    [labels, put("~/issues/7", { add_labels: "Needs Work" }, issue())],
  )
  refuses(
    "to report an ignored one as removed",
    "Forbidden",
    /"bug"/,
    (forge) => forge.issues.removeLabels(7, ["bug"]),
    [labels, put("~/issues/7", { remove_labels: "bug" }, issue())],
  )

  it("says when a new issue lost one", async () => {
    const script = [labels, post("~/issues", { title: "Title", labels: "bug" }, issue({ labels: [] }))]
    const outcome = await play(script, (forge) => forge.issues.create({ title: "Title", labels: ["bug"] }))
    expect(outcome).toMatchObject({ value: { number: 7 }, notices: [expect.stringContaining('ignored "bug"')] })
  })

  it("filters by one named None, which GitLab would take for a keyword", async () => {
    const script = [
      labels,
      page("~/issues", [issue(), issue({ iid: 8, labels: ["bug", "None"] })], { state: "all", labels: "bug" }),
    ]
    const { value } = await play(script, (forge) => forge.issues.list({ state: "all", labels: ["none", "bug"] }))
    expect(value).toMatchObject([{ number: 8 }])
  })

  it("filters without a login, and still refuses a misspelt one", async () => {
    const used = (name, found) => get("~/issues", found, { state: "all", labels: name, per_page: 1 })
    const list = (name, ...steps) =>
      play([failing(401, labels), ...steps], (forge) => forge.issues.list({ labels: [name] }), { anonymous: true })
    const none = page("~/issues", [], { state: "opened", labels: "bug" })
    expect(await list("bug", used("bug", [issue()]), none)).toMatchObject({ value: [], notices: [] })
    expect((await list("bugg", used("bugg", []))).error.message).toContain('label "bugg"')
  })
})

describe("names that GitLab reads in its own way", () => {
  const milestones = (...titles) =>
    page(
      "~/milestones",
      titles.map((title, id) => ({ id, title })),
      { include_ancestors: true },
    )

  it.each(["None", "Any", "No Milestone", "Any Milestone", "#upcoming", "#started"])(
    "filters by the milestone %s",
    async (title) => {
      const script = [
        milestones(title),
        page("~/issues", [issue(), issue({ iid: 8, milestone: { title } })], { state: "opened" }),
      ]
      expect((await play(script, (forge) => forge.issues.list({ milestone: title }))).value).toMatchObject([
        { number: 8 },
      ])
    },
  )

  it("takes none for those without one, where nothing has that name", async () => {
    const script = [
      milestones("1.0"),
      get("users", [], { username: "none" }),
      page("~/issues", [issue()], { state: "opened", milestone: "None", assignee_id: "None" }),
    ]
    expect(
      (await play(script, (forge) => forge.issues.list({ milestone: "none", assignee: "none" }))).value,
    ).toHaveLength(1)
  })

  it("does not take an owner called 42 for an id", async () => {
    const groups = (...found) => page("groups", found, { search: "42", all_available: true, top_level_only: true })
    const list = async (...script) => (await play(script, (forge) => forge.repositories.list({ owner: "42" }))).value
    const ofGroup = page("groups/9/projects", [project()], { include_subgroups: true, with_shared: false })
    expect(await list(groups({ id: 8, full_path: "421" }, { id: 9, full_path: "42" }), ofGroup)).toHaveLength(1)
    const user = get("users", [{ id: 3, username: "42", web_url: "link" }], { username: "42" })
    expect(await list(groups(), user, page("users/3/projects", [project()]))).toHaveLength(1)
  })
})
