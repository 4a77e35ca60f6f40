import * as Model from "../../forge/model.js"
import { day, inline, joined, type Paint, table } from "../text.js"
import { block, row, type View } from "../view.js"
import { section } from "./parts.js"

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

export const releaseViews: ReadonlyArray<View> = [
  block(Model.Release, release),
  row(Model.ReleaseSummary, (release, paint) => [
    paint("bold", release.tag),
    release.title ?? "",
    joined(" ", release.draft && "draft", release.prerelease && "prerelease"),
    day(release.publishedAt),
  ]),
]
