import * as topics from "./repo/topics.js"
import type { View } from "./view.js"

/** The views of a repository's models. */
export const repoViews: ReadonlyArray<View> = Object.values(topics).flat()
