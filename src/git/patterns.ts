// The expressions that `git grep` and `git log` share.

/** How git reads a pattern. `configured` is as `grep.patternType` and `grep.extendedRegexp` say, or else `basic`. */
export type PatternSyntax = "fixed" | "basic" | "extended" | "perl" | "configured"

export const syntaxFlags: Readonly<Record<PatternSyntax, ReadonlyArray<string>>> = {
  fixed: ["--fixed-strings"],
  basic: ["--basic-regexp"],
  extended: ["--extended-regexp"],
  perl: ["--perl-regexp"],
  configured: [],
}

/** In the C locale git would match bytes, and fold only ASCII letters. Without LANGUAGE its messages stay English. */
export const UTF8_LOCALE = { LC_ALL: "C.UTF-8", LANGUAGE: undefined }
