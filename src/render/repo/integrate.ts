// Merges, rebases and stashes, and the conflicts that they stop on.
import * as Model from "../../repo/model.js"
import { count, indent, inline, inWords, joined, type Paint, shortId, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { movedLine } from "./branches.js"

/** Between git's own markers and with no indent, so that the lines can be copied as they are. */
const regionText = ({ region, startLine, endLine, before, sides, base, after }: Model.ConflictRegion, paint: Paint) => {
  const [ours, ...others] = sides.map(({ label, text }, index) => {
    const word = ["ours", "theirs"][index] ?? `side ${index}`
    return { text, name: label === word ? word : `${word} (${inline(label)})` }
  })
  const lines = (text = "") => (text === "" ? [] : [text.replace(/\r?\n$/, "")])
  const marker = (character: string, name?: string | false) => paint("bold", joined(" ", character.repeat(7), name))
  return [
    paint("cyan", joined(", ", region !== undefined && `region ${region}`, `lines ${startLine}-${endLine}`)),
    ...[...lines(before), marker("<", ours?.name), ...lines(ours?.text)],
    ...(base === null ? [] : [marker("|", "base"), ...lines(base)]),
    ...others.flatMap(({ name, text }, index) => [marker("=", index < others.length - 1 && name), ...lines(text)]),
    ...[marker(">", others.at(-1)?.name), ...lines(after)],
  ].join("\n")
}

const conflictRow = ({ kind, path }: Model.ConflictedPath, paint: Paint) => [paint("magenta", inWords(kind)), path]

const fileText = (file: Model.ConflictedFile, paint: Paint): string =>
  joined(
    "\n",
    table([conflictRow(file, paint)]),
    indent(inline(file.note ?? "")),
    ...file.regions.map((each) => regionText(each, paint)),
  )

const MAX_LISTED = 50

const filesText = (
  sides: Partial<Model.ConflictSides> | undefined,
  files: ReadonlyArray<Model.ConflictedFile>,
  paint: Paint,
): string =>
  joined(
    "\n",
    ...(["ours", "theirs"] as const).map((side) => sides?.[side] && `${paint("bold", side)}: ${inline(sides[side])}`),
    ...files.slice(0, MAX_LISTED).map((file) => fileText(file, paint)),
    files.length > MAX_LISTED && `And ${files.length - MAX_LISTED} more; \`vcs conflict list\` has them all.`,
    files.some(({ truncated }) => truncated) && "`vcs conflict show PATH` has the regions that are left out.",
  )

/** Conflicted files with their regions. */
export const conflictsText = (files: ReadonlyArray<Model.ConflictedFile>, paint: Paint): string =>
  filesText(files[0], files, paint)

const nextCalls = ({ operation }: Model.Stop, stash: string | undefined): string =>
  `Next: \`vcs conflict resolve PATH... ours|theirs|both\` or \`--text LINES\`, with \`--region N\` for just one; ${
    operation === null
      ? `after an edit, \`file\` is the side.${stash === undefined ? "" : ` Then \`vcs stash drop ${shortId(stash)}\`.`}`
      : "or edit the markers away. Then `vcs continue`, or `vcs abort`."
  }`

const stopText = (
  { conflicts, stop, stash }: Pick<Model.Integration, "conflicts" | "stop" | "stash">,
  paint: Paint,
): string => {
  const unread = conflicts.slice(stop?.files.length).map((it) => ({ ...it, regions: [], truncated: true }))
  return joined(
    "\n",
    filesText(stop, [...(stop?.files ?? []), ...unread], paint),
    stop && paint("dim", nextCalls(stop, stash)),
  )
}

const outcomes = { completed: "Done", upToDate: "Already up to date", conflicts: "Stopped on conflicts" }

const integration = (result: Model.Integration, paint: Paint): string => {
  const { step, steps } = result.stop ?? {}
  const progress = step === undefined ? "" : ` at commit ${step} of ${steps}`
  return joined("\n", `${outcomes[result.outcome]}${progress}.  ${movedLine(result, paint)}`, stopText(result, paint))
}

const resolvedText = ({ path, paths = [path], openRegions, remaining }: Model.Resolved): string => {
  const names = joined(" ", paths.slice(0, 10).join(", "), paths.length > 10 && `and ${paths.length - 10} more`)
  if (openRegions !== undefined)
    return inline(`Settled the region in ${names}.  Still open: ${openRegions.join(", ")}.`)
  const rest = remaining.length === 0 ? "No conflicts remain." : `${count(remaining.length, "file")} to go.`
  return inline(`Resolved ${names}.  ${rest}`)
}

const stashOutcomes = { applied: "Brought back", conflicts: "Conflicts; kept", discarded: "Discarded" }

const stashSummary = (verb: string, { id, message, paths }: Model.Stashed, paint: Paint): string =>
  joined("\n", `${verb} ${paint("yellow", shortId(id))}  ${inline(message)}`, indent(paths.map(inline).join("\n")))

/** What is left to do for a branch. */
export const stackState = ({ merged, needsRestack, pushed, behind }: Model.StackBranch, paint: Paint): string =>
  merged
    ? paint("magenta", "merged")
    : paint(
        "yellow",
        joined(", ", needsRestack && "needs a restack", behind ? "behind the remote" : !pushed && "not pushed"),
      )

export const integrateViews: ReadonlyArray<View> = [
  row(Model.ConflictedPath, conflictRow),
  block(Model.ConflictedFile, fileText),
  block(Model.Resolved, resolvedText),
  block(
    Model.Aborted,
    ({ aborted, ...moved }, paint) =>
      `${aborted === null ? "Nothing was in progress." : `Aborted the ${inWords(aborted)}.`}  ${movedLine(moved, paint)}`,
  ),
  block(Model.Integration, integration),
  block(Model.TrialMerge, ({ clean, conflicts }) =>
    joined("\n", clean ? "It would merge cleanly." : "It would conflict.", indent(conflicts.map(inline).join("\n"))),
  ),
  row(Model.Stash, ({ id, message }, paint) => [paint("yellow", shortId(id)), message]),
  block(Model.Stashed, (stash, paint) => stashSummary("Put aside", stash, paint)),
  block(Model.Unstashed, ({ outcome, ...stash }, paint) =>
    joined(
      "\n",
      stashSummary(stashOutcomes[outcome], outcome === "conflicts" ? { ...stash, paths: [] } : stash, paint),
      stopText({ ...stash, stash: stash.id }, paint),
    ),
  ),
  row(Model.StackBranch, (branch, paint) => [
    paint("bold", branch.name),
    paint("yellow", shortId(branch.id)),
    branch.merged ? "" : `${count(branch.commits, "commit")} on ${branch.parent}`,
    stackState(branch, paint),
  ]),
  block(Model.Restacked, (result, paint) =>
    joined(
      "\n",
      integration(result, paint),
      !!result.branches?.length && inline(`Moved ${result.branches.map(({ name }) => name).join(", ")}.`),
      result.merged.length > 0 && inline(`Left out ${result.merged.join(", ")}, whose work has merged.`),
    ),
  ),
]
