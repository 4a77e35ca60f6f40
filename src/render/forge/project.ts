// Repositories, with their commits, refs and releases.
import * as Model from "../../forge/model.js"
import { ComparedCommits } from "../../operations/forge/project.js"
import { fileRow } from "../repo/diff.js"
import { day, indent, inline, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { section } from "./conversations.js"

const commitRow = ({ id, date, subject, author }: Model.CommitSummary, paint: Paint): ReadonlyArray<string> => [
  paint("yellow", shortId(id)),
  day(date),
  subject,
  paint("dim", author.name),
]

const repositoryRow = (repository: Model.RepositorySummary, paint: Paint): ReadonlyArray<string> => [
  paint("bold", repository.fullName),
  paint(
    "dim",
    joined(" ", repository.private && "private", repository.fork && "fork", repository.archived && "archived"),
  ),
  repository.description ?? "",
]

const release = ({ tag, title, notes, assets, ...rest }: Model.Release, paint: Paint): string =>
  joined(
    "\n\n",
    joined(
      "\n",
      paint("bold", inline(joined("  ", tag, title !== tag && title))),
      joined("  ", rest.draft && "draft", rest.prerelease && "prerelease", rest.author, day(rest.publishedAt)),
      paint("dim", rest.url ?? ""),
    ),
    notes.trimEnd(),
    section("Assets", table(assets.map(({ name, url }) => [name, paint("dim", url)])), paint),
  )

export const projectViews: ReadonlyArray<View> = [
  row(Model.RepositorySummary, repositoryRow),
  row(Model.CommitSummary, commitRow),
  row(Model.Ref, (ref, paint) => [
    ref.name,
    paint("yellow", shortId(ref.id)),
    paint("dim", ref.protected ? "protected" : ""),
  ]),
  block(Model.Commit, (commit, paint) =>
    joined(
      "\n\n",
      table([commitRow(commit, paint)]),
      indent(commit.body),
      table(commit.files.map((file) => fileRow(file, paint))),
    ),
  ),
  block(ComparedCommits, ({ commits, totalCommits }, paint) =>
    joined(
      "\n",
      table(commits.map(({ id, subject }) => [paint("yellow", shortId(id)), subject])),
      totalCommits > commits.length && paint("dim", `and ${totalCommits - commits.length} earlier`),
    ),
  ),
  block(Model.CodeMatch, ({ path, fragments }, paint) =>
    joined("\n", paint("cyan", inline(path)), ...fragments.map((fragment) => indent(fragment.trimEnd()))),
  ),
  block(Model.Template, ({ content }) => content.trimEnd()),
  block(Model.Release, release),
  row(Model.ReleaseSummary, (release, paint) => [
    paint("bold", release.tag),
    release.title ?? "",
    joined(" ", release.draft && "draft", release.prerelease && "prerelease"),
    day(release.publishedAt),
  ]),
]
