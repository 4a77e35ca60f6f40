import * as Model from "../../forge/model.js"
import { Overview } from "../../forge/review/overview.js"
import { totalsLine } from "../repo/diff.js"
import { indent, inline, joined, type Paint, table } from "../text.js"
import { block, type View } from "../view.js"
import { checks } from "./ci.js"
import { comment, heading, section, state } from "./conversations.js"

const thread = ({ id, path, line, resolved, outdated, comments }: Model.Thread, paint: Paint): string =>
  joined(
    "\n",
    joined(
      "  ",
      path && paint("cyan", inline(joined(":", path, line?.toString()))),
      state(resolved ? "resolved" : "unresolved", paint),
      outdated && "outdated",
      paint("dim", `thread ${id}`),
    ),
    ...comments.map((each) => indent(comment(each, paint))),
  )

const review = ({ author, state: verdict, body }: Model.Review, paint: Paint): string =>
  joined("\n", joined("  ", state(verdict, paint), author), indent(body.trimEnd()))

const overview = (pull: Overview, paint: Paint): string =>
  joined(
    "\n\n",
    joined("\n", heading(pull, paint), pull.totals && totalsLine(pull.totals, paint)),
    joined(
      "  ",
      pull.neighbours.below !== null && `Stacked on #${pull.neighbours.below}.`,
      pull.neighbours.above.length > 0 && `Under #${pull.neighbours.above.join(", #")}.`,
    ),
    pull.queueEntry && joined("  ", "In the merge queue", pull.queueEntry.position?.toString(), pull.queueEntry.state),
    pull.state === "open" && pull.blockers.length === 0 && paint("green", "Nothing blocks the merge."),
    section("In the way", table(pull.blockers.map(({ message }) => [paint("red", message)])), paint),
    pull.checks && checks(pull.checks, paint),
    section("Reviews", (pull.reviews ?? []).map((each) => review(each, paint)).join("\n"), paint),
    section("Unresolved threads", (pull.unresolvedThreads ?? []).map((each) => thread(each, paint)).join("\n"), paint),
  )

export const reviewViews: ReadonlyArray<View> = [
  block(Model.Review, (submitted, paint) => joined("\n", review(submitted, paint), paint("dim", submitted.url ?? ""))),
  block(Model.Thread, thread),
  block(Overview, overview),
]
