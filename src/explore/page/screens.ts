// Which screen each address shows.
import type { FunctionComponent } from "preact"
import type { Children } from "./parts/basics.js"
import type { Params } from "./route.js"
import { Activity } from "./screens/activity/Activity.js"
import * as Ci from "./screens/forge/ci.js"
import { Issue, Issues } from "./screens/forge/conversation.js"
import { ForgeFrame } from "./screens/forge/Frame.js"
import { ForgeFile, ForgeFiles } from "./screens/forge/files.js"
import { Pull, Pulls } from "./screens/forge/pulls.js"
import { Release, Releases } from "./screens/forge/releases.js"
import { Commit, Compare } from "./screens/history/changes.js"
import { HistoryFrame } from "./screens/history/Frame.js"
import { File, Files } from "./screens/history/files.js"
import { Log } from "./screens/history/Log.js"
import { Search } from "./screens/history/Search.js"
import { Tools } from "./screens/tools/Tools.js"

interface Section {
  readonly name: string
  /** What stands around each of its screens. */
  readonly frame?: FunctionComponent<Children>
  /** By path. The first is where the section's link leads. */
  readonly screens: Readonly<Record<string, FunctionComponent<Params>>>
}

export const sections: ReadonlyArray<Section> = [
  { name: "Activity", screens: { "/": Activity } },
  {
    name: "History",
    frame: HistoryFrame,
    screens: {
      "/history": Log,
      "/history/commit": Commit,
      "/history/compare": Compare,
      "/history/files": Files,
      "/history/file": File,
      "/history/search": Search,
    },
  },
  {
    name: "Forge",
    frame: ForgeFrame,
    screens: {
      "/forge/pulls": Pulls,
      "/forge/pulls/view": Pull,
      "/forge/issues": Issues,
      "/forge/issues/view": Issue,
      "/forge/ci": Ci.Runs,
      "/forge/ci/run": Ci.Run,
      "/forge/ci/log": Ci.Log,
      "/forge/releases": Releases,
      "/forge/releases/view": Release,
      "/forge/files": ForgeFiles,
      "/forge/files/view": ForgeFile,
    },
  },
  { name: "Tools", screens: { "/tools": Tools } },
]
