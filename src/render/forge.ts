import * as topics from "./forge/topics.js"
import type { View } from "./view.js"

/** The views of a forge's models. */
export const forgeViews: ReadonlyArray<View> = Object.values(topics).flat()
