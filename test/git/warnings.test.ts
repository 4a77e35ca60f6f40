import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { noticeSkipped } from "../../src/git/command.js"
import * as Feedback from "../../src/process/Feedback.js"

// Permissions do not bind root, so these are git's lines as it printed them for another user.
it.each([
  [
    "warning: could not open directory 'a: b/': Permission denied\n",
    /^git could not read "a: b\/" \(Permission denied\)/,
  ],
  ["error: unable to unlink old 'f': Permission denied\n", /^git could not update "f" \(Permission denied\)/],
  ["warning: in the working copy of 'f', LF will be replaced by CRLF\n", /^$/],
])("notices %j as %s", (stderr, notice) => {
  expect(Effect.runSync(Feedback.collectNotices(noticeSkipped({ stderr }))).notices.join()).toMatch(notice)
})
