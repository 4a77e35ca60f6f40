// Each shell's script only hands the line back to `vcs`, so that it knows the aliases and the branches.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { choice } from "../../operations/arguments.js"
import { complete } from "../complete.js"
import { GlobalFlags, listOption } from "../flags.js"
import { type Subcommand, subcommand } from "../Subcommand.js"
import { print } from "../terminal.js"

const shells = ["bash", "zsh", "fish"] as const

/** The line of an answer that asks the shell for the names of files. */
const FILES = ":files"

const scripts: Readonly<Record<(typeof shells)[number], string>> = {
  bash: `_vcs() {
  local line file
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line != ${FILES} ]]; then
      COMPREPLY+=("$line")
    elif ((\${#COMPREPLY[@]} > 0)); then
      while IFS= read -r file; do COMPREPLY+=("$file"); compopt -o filenames; done < <(compgen -f -- "$2")
    fi
  done < <(vcs completions bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _vcs vcs`,

  zsh: `#compdef vcs
_vcs() {
  local -a lines=(\${(f)"$(vcs completions zsh -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  compadd -- \${lines:#${FILES}}
  if ((\${lines[(Ie)${FILES}]})); then compset -P 1 '--*='; _files; fi
  ((compstate[nmatches] > 0))
}
if [[ $funcstack[1] == _vcs ]]; then _vcs "$@"; else compdef _vcs vcs; fi`,

  fish: `function __vcs_complete
  set -l typed (commandline -opc)
  set -e typed[1]
  set -l current (commandline -ct)
  for line in (vcs completions fish -- $typed "$current" 2>/dev/null)
    if test "$line" = ${FILES}; __fish_complete_path "$current"; else; printf '%s\\n' $line; end
  end
end
complete -c vcs -f -a '(__vcs_complete)'`,
}

// bash makes three words of `--from=main`, and replaces only the last.
const withoutEquals = (words: ReadonlyArray<string>): ReadonlyArray<string> =>
  words.flatMap((word, index) => (word !== "=" ? [word] : index === words.length - 1 ? [""] : []))

/** `vcs completions`, for these commands. */
export const completions = (commands: () => ReadonlyArray<Subcommand>): Subcommand =>
  subcommand({
    words: "completions",
    description: "Print a completion script for a shell.",
    example: "bash > ~/.local/share/bash-completion/completions/vcs",
    positionals: ["shell", "line"],
    input: Schema.Struct({
      shell: choice(shells),
      line: listOption("WORD", "For the script: complete the last of these"),
      help: GlobalFlags.fields.help,
    }),
    run: ({ shell, line }) =>
      Effect.gen(function* () {
        if (line === undefined) return yield* print(scripts[shell])
        const { words, files } = yield* complete(commands(), shell === "bash" ? withoutEquals(line) : line)
        yield* print([...words, ...(files ? [FILES] : [])].join("\n"))
      }).pipe(Effect.as(0)),
  })
