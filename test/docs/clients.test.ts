// Generates the references of the typed clients. Rewrite them with `npx vitest run test/docs -u`.
import { join } from "node:path"
import { API } from "typescript/sync"
import { expect, it, onTestFinished } from "vitest"
import { projectRoot } from "../support/tools.js"
import { clientSections } from "./clientPage.js"

const notes = {
  Git: "Paths are literal, and start at the root. A write takes the repository's lock only inside `repo.exclusive`, and `repo.undo()` does not take it back.",
  Jj: "Names are exact, paths are literal and start at the root, and revisions are revsets.",
}

it("docs/git-client.md and docs/jj-client.md are the declarations", async () => {
  const api = new API({ cwd: projectRoot })
  onTestFinished(() => api.close())
  const config = join(projectRoot, "tsconfig.json")
  const { checker } = api.createSnapshot({ openProjects: [config] }).getConfiguredProject(config)
  for (const [name, note] of Object.entries(notes)) {
    const tool = name.toLowerCase()
    const page = [
      `# The \`${name}\` client`,
      `Generated from the declarations of \`vcs-toolkit/${name}\`. \`${tool}\` is the client, which is also \`repo.${tool}\`. ${note}`,
      "`?` marks what is optional, and a call's options are listed below it. Errors and required services are left out: see [library.md](library.md#failures). " +
        "With [`async` and `await`](promises.md#from-the-librarys-types-to-these), each Effect and Stream is a method to call and await.",
      ...clientSections(checker, join(projectRoot, "src", tool, `${name}.ts`), name),
    ]
    await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot(`../../docs/${tool}-client.md`)
  }
})
