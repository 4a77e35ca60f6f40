// Generates the references of the services. Rewrite them with `npx vitest run test/docs -u`.
import { join } from "node:path"
import { expect, it } from "vitest"
import { withChecker } from "../../scripts/signatures.mjs"
import { projectRoot } from "../support/tools.js"
import { clientSections } from "./clientPage.js"

const client = (name, note) => {
  const tool = name.toLowerCase()
  const about = `\`${tool}\` is the client, which is also \`repo.${tool}\`. ${note}`
  return { name, file: `${tool}-client.md`, title: `The \`${name}\` client`, about }
}

const pages = [
  client(
    "Git",
    "Paths are literal, and start at the root unless they are absolute. A write takes the repository's lock only inside `repo.exclusive`, and `repo.undo()` does not take it back.",
  ),
  client(
    "Jj",
    "Names are exact, paths are literal and start at the root unless they are absolute, and revisions are revsets.",
  ),
  {
    name: "Repo",
    file: "repo-reference.md",
    title: "`Repo` reference",
    about:
      "`repo` is a git or jj repository. Paths are literal and start at the root unless they are absolute, and dates are ISO 8601. Each write holds the repository's lock. [`repo.git`](git-client.md) and [`repo.jj`](jj-client.md) have what only one of them can do.",
    isComplete: true,
  },
  {
    name: "Forge",
    file: "forge-reference.md",
    title: "`Forge` reference",
    about:
      "`forge` is a repository on GitHub, GitLab or Gitea, and a `ForgeHost` has those of its members that need no repository. A `Listing` has `stream` and `page({ offset, limit })`. People are user names, dates are ISO 8601, and what a platform does not say is null. [forges.md](forges.md) says what each platform lacks.",
    isComplete: true,
  },
]

it("the references of Git, Jj, Repo and Forge are the declarations", async () => {
  const sourceOf = (name) => join(projectRoot, "src", name.toLowerCase(), `${name}.ts`)
  const generated = withChecker(
    (checker) => pages.map((page) => ({ ...page, ...clientSections(checker, sourceOf(page.name), page.name) })),
    projectRoot,
  )
  for (const { name, file, title, about, sections } of generated) {
    const page = [
      `# ${title}`,
      `Generated from the declarations of \`vcs-toolkit/${name}\`. ${about}`,
      "`?` marks what is optional, and a call's options are listed below it. Errors and required services are left out: see [library.md](library.md#failures). " +
        "With [`async` and `await`](promises.md#from-the-librarys-types-to-these), each Effect and Stream is a method to call and await.",
      ...sections,
    ]
    await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(`../../docs/${file}`)
  }
  expect(generated.flatMap(({ isComplete, undocumented }) => (isComplete ? undocumented : []))).toEqual([])
})
