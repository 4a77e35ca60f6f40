// Removes secrets from a command line that someone else wrote, before it is stored. It goes by the look of the text,
// so it errs towards removing. Each pattern starts only at the start of a word, which keeps the time linear.
import { REDACTED, withoutCredentials } from "./invocation.js"

// Stands for `REDACTED` until the end, since a later pattern would take its angle brackets for redirections.
const MARK = "\uE000"

const SECRET_NAME =
  /passw(?:or)?d|pass_?(?:phrase|code)|secret|credential|(?:token|apikey|authorization|cookie|webhook)(?:_|$)|(?:^|_|ssh|store|key|db)pass(?:in|out)?$|(?:^|_)(?:auth|bearer|dsn|jwt|otp|pat|pw|salt)$|[a-z]_(?:keys?|pwd)(?:_|$)/
/** Names that say where a secret is or how it is used, and keys that open nothing. */
const HARMLESS_NAME =
  /_(?:dir|file|helper|name|path|stdin|type)$|^_*no_|(?:cache|foreign|primary|public|sort)_key|^git_config_key/

const isSecretName = (name: string): boolean => {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[-.]/g, "_")
    .toLowerCase()
  return name === "KEY" || (SECRET_NAME.test(words) && !HARMLESS_NAME.test(words))
}

const pattern = (parts: TemplateStringsArray, ...inserted: ReadonlyArray<string>): RegExp =>
  new RegExp(String.raw(parts, ...inserted), "g")

const QUOTED = String.raw`\$?'[^']*'?|"[^"\\]*(?:\\[^][^"\\]*)*"?`
// A quote after the start belongs to the word only if more of the word follows. Otherwise it closes an outer string.
const WORD = String.raw`(?:\\"[^"]*"?|${QUOTED}|[^\s;&|<>'"])(?:\\.|[^\s;&|<>'"\\]+|'[^\s']+'|"[^\s"]+")*`
const NAME = String.raw`(?<![\w.-])([\w.-]+)`

const VALUE = new RegExp(WORD, "y")
const HEADER_VALUE = /[^\n'"]+/y
const FIELD_VALUE = new RegExp(String.raw`\\"[^"]*"?|${QUOTED}|[^\s,}'"]+`, "y")

/** What leads up to a value, with the name that tells whether it is a secret, and then the value. */
const NAMED: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [pattern`${NAME}(?:=| = )(?!=)`, VALUE],
  [pattern`(?<![\w.-])(--?[\w-]+)[ \t]+(?!-)`, VALUE],
  [
    pattern`\b(?:config(?! set)|set|setenv|setx)(?= +(?:--?[\w-]+ +){0,3}(?:\S{0,200}:)?([\w.-]+) )(?: +-\S+){0,3} +\S+ +`,
    VALUE,
  ],
  [pattern`${NAME}\\?["'] ?: *`, FIELD_VALUE],
  [pattern`(?<=["']| -H ?|--header[ =])([\w-]+):(?!//) *`, HEADER_VALUE],
  [pattern`${NAME}: +(?:(?:Basic|Bearer|[Tt]oken) +)?`, FIELD_VALUE],
]

/** `$TOKEN` tells what ran, and gives nothing away. */
const isReference = (value: string): boolean => /^(?:\w+ )?"?\$(?:[A-Z_][A-Z_\d]*|\{\w+\})"?$/.test(value)

const withoutNamed = (text: string, [lead, value]: readonly [RegExp, RegExp]): string => {
  let [kept, from] = ["", 0]
  for (const { 0: whole, 1: name = "", index } of text.matchAll(lead)) {
    if (index < from || !isSecretName(name)) continue
    const start = index + whole.length
    value.lastIndex = start
    const [found] = value.exec(text) ?? []
    if (found === undefined) continue
    kept += text.slice(from, start) + (isReference(found) ? found : MARK)
    from = start + found.length
  }
  return kept + text.slice(from)
}

const SECRET_FILE = String.raw`(?:\.env|\.(?:netrc|npmrc|pgpass|pypirc|pem|key|tfvars)\b|\.dev\.vars|credential|passw|secret|token\b|\bid_[a-z]{2})`
const TAKES_SECRET = new RegExp(
  String.raw`(?:>|\b(?:tee|Out-File|(?:Add|Set)-Content) (?:-\w+ )?) ?[^\s>]{0,200}${SECRET_FILE}|-stdin\b|--with-token|\b(?:sudo -S|chpasswd|passwd|login|secret)\b(?<=(?:\||sudo)[^|]{0,80})`,
  "i",
)

/** In a statement that matches the first, what follows the group of the second is a secret. */
const PLACED: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [/\b(?:mysql|mariadb|7z)/, pattern`(\s-p)${WORD}`],
  [/\b(?:login|sshpass|mongo(?:sh|dump|restore)?)\s/, pattern`(\s-p *)${WORD}`],
  [/\bredis-cli\s/, pattern`(\s-a +)${WORD}`],
  [/\b(?:sqlcmd|zip|unzip)\s/, pattern`(\s-P *)${WORD}`],
  [/\bsecret set\s/, pattern`(\s(?:-b|--body)[ =]+)${WORD}`],
  [/\bcreate secret\s/, pattern`(\s--from-literal[ =][\w.-]+=)${WORD}`],
  [/\bcurl\s/, pattern`(\s(?:-[a-zA-Z]{0,8}[uU]|-b) *)${WORD}`],
  [/:/, pattern`(\s(?:-u|-a|--user|--proxy-user)[ =]*)(?=[^\s:]{1,200}:(?!//|\d+\s))(?!["']?\$)${WORD}`],
  [TAKES_SECRET, pattern`(\b(?:echo|printf) +|<<< *)(?:${QUOTED}|\\.|[^|>'"\\])*[^\s|>]?(?<! )`],
  [new RegExp(SECRET_FILE, "i"), pattern`(\b(?:sed|perl)(?: +-[\w.]+| +''){1,5} +)${WORD}`],
]

const STATEMENT = pattern`(?:${QUOTED}|\\[^]|[^;&\n'"\\$]+|\$|(?<=>)&)+`

const withoutPlaced = (statement: string): string =>
  PLACED.reduce((rest, [when, place]) => (when.test(rest) ? rest.replace(place, `$1${MARK}`) : rest), statement)

const TOKEN = new RegExp(
  [
    String.raw`(?<![A-Za-z\d_-])(?:gh[oprsu]_|github_pat_|gl[a-z]{2,5}-(?=[\w-]{0,40}[A-Z\d])|xox[a-z]-|xapp-|sk-(?=[\w-]{0,40}[A-Z\d])|[rs]k_(?:live|test)_|whsec_|pypi-Ag|dckr_pat_|do[opr]_v1_|shpat_|AIza|ya29\.|SG\.|hvs\.|eyJ)[\w.-]{10,}`,
    String.raw`\b(?:npm|hf)_[A-Za-z\d]{20,}`,
    String.raw`\bA[KS]IA[A-Z\d]{16}\b`,
    String.raw`(?<=\bBearer )[\w.~+/=-]{8,}`,
    String.raw`(?<=hooks\.slack\.com/services/|/api/webhooks/)[\w/-]+`,
    "-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*",
    String.raw`(?<=\b(?:PASSWORD|IDENTIFIED BY) )'[^']*'`,
  ].join("|"),
  "g",
)

const count = (text: string, what: RegExp): number => text.match(what)?.length ?? 0

/** Names and paths are made of words. A key changes between cases and digits every few characters. */
const isMixedCaseKey = (run: string): boolean =>
  Math.min(count(run, /[A-Z]/g), count(run, /[a-z]/g)) >= run.length / 4 &&
  count(run, /[A-Z]?[a-z]+|[A-Z]+|\d+/g) >= run.length / 3.5

const isOneCaseKey = (run: string): boolean =>
  count(run, /\d+/g) >= 3 && !/^(?:[\da-f]{24,31}|[\da-f]{40}|[\da-f]{64})$/i.test(run)

const withoutRandom = (text: string): string =>
  text
    .replace(/[\w+/-]{24,}={0,2}/g, (run) => (isMixedCaseKey(run) ? MARK : run))
    .replace(/[A-Za-z\d]{24,}/g, (run) => (isMixedCaseKey(run) || isOneCaseKey(run) ? MARK : run))

// A shorter value, such as "true", would be found in ordinary words.
const SHORTEST_VALUE = 6

const withoutValues = (text: string, environment: NodeJS.ProcessEnv): string =>
  Object.entries(environment)
    .flatMap(([name, value = ""]) => (value.length >= SHORTEST_VALUE && isSecretName(name) ? [value] : []))
    .sort((a, b) => b.length - a.length)
    .reduce((rest, value) => rest.replaceAll(value, MARK), text)

/** A here-document is a file's content. */
const withoutDocument = (text: string): string => {
  const start = text.search(/(?<!<)<<[-~]? ?["'\\]?[A-Za-z_]/)
  const end = start === -1 ? -1 : text.indexOf("\n", start)
  return end === -1 ? text : `${text.slice(0, end)}\n${MARK}`
}

/** A shell command without what looks like a secret, and without the values of the environment's secrets. */
export const redactCommand = (text: string, environment: NodeJS.ProcessEnv = process.env): string => {
  const steps: ReadonlyArray<(text: string) => string> = [
    withoutDocument,
    (rest) => withoutValues(rest, environment),
    (rest) => withoutCredentials(rest).replaceAll(REDACTED, MARK),
    // A password with a slash in it is no valid URL, but people type it.
    (rest) => rest.replace(/(:\/\/)[^\s/:@]{0,200}:(?!\d+\/)[^\s@]{1,200}@/g, "$1"),
    (rest) => rest.replace(TOKEN, MARK),
    (rest) => rest.replace(STATEMENT, withoutPlaced),
    ...NAMED.map((named) => (rest: string) => withoutNamed(rest, named)),
    withoutRandom,
  ]
  return steps.reduce((rest, step) => step(rest), text).replaceAll(MARK, REDACTED)
}
