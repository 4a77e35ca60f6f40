// Commits, file lists, blames and matches.
import * as Schema from "effect/Schema"
import { type CommitItem, LogItem } from "../../operations/repo/commitItems.js"
import { ShownCommit } from "../../operations/repo/diff.js"
import * as Model from "../../repo/model.js"
import { day, indent, inline, joined, type Paint, shortId } from "../text.js"
import { block, type View } from "../view.js"
import { kindOf, pathOf } from "./diff.js"

const labels = ({ refs, conflicted }: CommitItem, paint: Paint): string =>
  joined("  ", refs.length > 0 && paint("green", `[${refs.join(", ")}]`), conflicted && paint("red", "conflicted"))

const changeOf = ({ changeId }: CommitItem, paint: Paint) => changeId && paint("magenta", changeId.slice(0, 8))

/** A commit in full, as it stands above its patches. */
const commitHeading = (commit: CommitItem, paint: Paint): string =>
  [
    joined("  ", paint("yellow", commit.id), changeOf(commit, paint), labels(commit, paint)),
    paint("dim", `${commit.author.name} <${commit.author.email}>  ${commit.date}`),
    "",
    indent(joined("\n\n", commit.subject, commit.body), "    "),
    "",
  ].join("\n")

const commitLine = (commit: CommitItem, paint: Paint): string =>
  joined(
    "  ",
    paint("yellow", shortId(commit.id)),
    changeOf(commit, paint),
    day(commit.date),
    commit.subject,
    paint("dim", `(${commit.author.name})`),
    labels(commit, paint),
  )

export const logViews: ReadonlyArray<View> = [
  block(ShownCommit, ({ commit }, paint) => commitHeading(commit, paint)),
  block(Model.ReflogEntry, ({ id, date, description }, paint) =>
    inline(`${paint("yellow", shortId(id))}  ${date.slice(0, 16).replace("T", " ")}  ${description}`),
  ),
  block(LogItem, (commit, paint) =>
    [
      "author" in commit ? commitLine(commit, paint) : `${paint("yellow", commit.id)} ${commit.subject}`,
      ...(commit.files ?? []).map((file) => `  ${kindOf(file.kind, paint)}  ${pathOf(file)}`),
    ]
      .map(inline)
      .join("\n"),
  ),
  block(Schema.String, inline),
  block(Model.AnnotatedRun, ({ id, date, author, subject, startLine, lines }, paint) =>
    [
      inline(`${paint("yellow", shortId(id))}  ${day(date)}  ${subject}  ${paint("dim", `(${author.name})`)}`),
      ...lines.map((line, index) => `${paint("dim", String(startLine + index).padStart(6))}  ${line}`),
    ].join("\n"),
  ),
  block(Model.Match, ({ path, line, text, context, truncated }, paint) => {
    const mark = context ? "-" : ":"
    const shown = truncated ? `${text} [part of a long line]` : text
    return `${paint("magenta", inline(path))}${mark}${paint("green", String(line))}${mark}${shown}`
  }),
]
