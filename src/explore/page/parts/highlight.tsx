// Colours source code. The result is elements made from tokens, never HTML.
import bash from "highlight.js/lib/languages/bash"
import c from "highlight.js/lib/languages/c"
import cpp from "highlight.js/lib/languages/cpp"
import csharp from "highlight.js/lib/languages/csharp"
import css from "highlight.js/lib/languages/css"
import go from "highlight.js/lib/languages/go"
import ini from "highlight.js/lib/languages/ini"
import java from "highlight.js/lib/languages/java"
import javascript from "highlight.js/lib/languages/javascript"
import json from "highlight.js/lib/languages/json"
import kotlin from "highlight.js/lib/languages/kotlin"
import markdown from "highlight.js/lib/languages/markdown"
import python from "highlight.js/lib/languages/python"
import ruby from "highlight.js/lib/languages/ruby"
import rust from "highlight.js/lib/languages/rust"
import sql from "highlight.js/lib/languages/sql"
import typescript from "highlight.js/lib/languages/typescript"
import xml from "highlight.js/lib/languages/xml"
import yaml from "highlight.js/lib/languages/yaml"
import { createLowlight } from "lowlight"
import type { ComponentChild } from "preact"

const lowlight = createLowlight({
  bash,
  c,
  cpp,
  csharp,
  css,
  go,
  ini,
  java,
  javascript,
  json,
  kotlin,
  markdown,
  python,
  ruby,
  rust,
  sql,
  typescript,
  xml,
  yaml,
})

type Node = ReturnType<typeof lowlight.highlight>["children"][number]

// Other grammars than JSON's can take quadratic time in the length of a line.
const LONG_LINE = /^.{500}/m

/** A file's extension names its language, as far as any is known. */
export const languageOf = (path: string): string => path.split(".").at(-1) ?? ""

/** The lines of `code`. */
export const highlight = (code: string, language: string): ReadonlyArray<ComponentChild> => {
  if (!lowlight.registered(language) || (language !== "json" && LONG_LINE.test(code))) return code.split("\n")
  const lines: Array<Array<ComponentChild>> = [[]]
  const add = (node: Node, classes?: string): void => {
    if (node.type === "element") {
      for (const child of node.children) add(child, [node.properties.className].flat().join(" "))
    } else if (node.type === "text") {
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index > 0) lines.push([])
        if (text !== "") lines.at(-1)?.push(classes === undefined ? text : <span class={classes}>{text}</span>)
      }
    }
  }
  for (const node of lowlight.highlight(language, code).children) add(node)
  return lines
}

/** The same as one text, for a `pre`. */
export const highlighted = (code: string, language: string): ComponentChild =>
  highlight(code, language).map((line) => [line, "\n"])
