// node release.mjs v1.2.0
import { readFile, writeFile } from "node:fs/promises"
import { openRepo } from "vcs-toolkit/promises"

const tag = process.argv[2]
const repo = await openRepo()
const { branch, head } = await repo.snapshot()
const [latest] = await repo.listTags({ pattern: "v*", sort: "version", merged: head })
const commits = await repo.log({ rev: latest ? `${latest.id}..${head}` : head })
const notes = commits.map(({ subject }) => `- ${subject}\n`).join("")
await writeFile("CHANGELOG.md", `## ${tag}\n\n${notes}\n${await readFile("CHANGELOG.md", "utf8")}`)
await repo.commit({ paths: ["CHANGELOG.md"], message: `Release ${tag}` })
await repo.createTag(tag)
await repo.pushTags([tag], { branch })
