#!/usr/bin/env node
// In .git/hooks/pre-commit: exec node pre-commit.mjs
import { openRepo } from "vcs-toolkit/promises"

// Text is read as Latin-1, which keeps every byte of any encoding.
const format = async (text) => text.replace(/(?<![ \t])[ \t]+(?=\r?\n|$)/g, "")

const { git } = await openRepo()
const changes = await git.diffStat({ staged: true })
// A name that is not UTF-8 comes with U+FFFD in it, and cannot be handed back.
const texts = new Set(changes.filter(({ binary, path }) => !binary && !path.includes("\uFFFD")).map(({ path }) => path))
const indexed = texts.size === 0 ? [] : await git.indexedFiles({ paths: [...texts] })
const files = indexed.filter(({ path, mode }) => texts.has(path) && mode.startsWith("100"))
const contents = await git.readObjects(files.map(({ id }) => id))

// The staged versions are formatted in memory, so a formatter that throws has changed nothing.
const fixes = []
for (const [at, { path }] of files.entries()) {
  const staged = Buffer.from(contents[at]).toString("latin1")
  const formatted = await format(staged)
  if (formatted !== staged) fixes.push({ path, content: Buffer.from(formatted, "latin1") })
}
// A file on disk follows only if it has no unstaged edit.
await git.stageContents(fixes, { updateFiles: true })
