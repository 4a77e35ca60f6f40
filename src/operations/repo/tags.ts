import * as Schema from "effect/Schema"
import * as Model from "../../repo/model.js"
import { choice, flag, list, optional, prose, word } from "../arguments.js"
import { listOf, type Operation, value } from "../Operation.js"
import { likeGit, onRepo, rev, sortKeys } from "./define.js"

const orders = ["name", "version", "date"] as const

const filters = {
  pattern: optional(word("A glob")),
  sort: optional(choice(orders, "The last two put the newest first")),
  reverse: flag(),
  contains: optional(word("Only tags that have this commit")),
  merged: optional(word("Only tags in this revision's history")),
}

export const tagOperations: ReadonlyArray<Operation> = [
  onRepo({
    name: "repo_tags",
    description: "The tags, with their commits, dates and messages.",
    access: "read",
    command: ["tag list", "pattern"],
    example: "'v*' --contains HEAD~9 --sort version",
    output: listOf(Model.Tag),
    input: Schema.Struct(filters),
    run: (repo, { pattern, sort, reverse, contains, merged }) =>
      repo.listTags({ pattern, sort, reverse, contains, merged }),
    asCommand: {
      aliases: [
        { words: "tag", sets: { like_git: true } },
        { words: "tag", flag: ["l", "list"], sets: { like_git: true } },
      ],
      input: Schema.Struct({
        ...filters,
        pattern: optional(list(word(), "A glob")),
        contains: optional(list(word(), "Only tags that have this commit")),
        merged: optional(list(word(), "Only tags in this revision's history")),
        sort: sortKeys("name, or version or date for the newest first, or git's keys such as -creatordate"),
        like_git: likeGit,
      }),
      run: (repo, { pattern, sort: keys, reverse, contains, merged }) => {
        const sort = orders.find((order) => order === keys?.join().toLowerCase())
        return repo.listTags({
          pattern,
          sort,
          sortKeys: sort === undefined ? keys : undefined,
          reverse,
          contains,
          merged,
        })
      },
    },
  }),
  onRepo({
    name: "repo_tag_create",
    description: "Create a tag.",
    access: "localWrite",
    command: ["tag create", "name", "rev"],
    example: "v1.0",
    input: Schema.Struct({ name: word(), rev, message: optional(prose("Makes it an annotated tag (git only)")) }),
    output: value(Model.Ref),
    run: (repo, { name, rev, message }) => repo.createTag(name, { rev, message: message || undefined }),
  }),
  onRepo({
    name: "repo_tag_delete",
    description: "Delete a local tag. Answers the id that brings it back.",
    access: "localWrite",
    destructive: true,
    command: ["tag delete", "name"],
    example: "v1.0",
    aliases: [{ words: "tag", flag: ["d", "delete"] }],
    input: Schema.Struct({ name: word() }),
    output: value(Model.Ref),
    run: (repo, { name }) => repo.deleteTag(name),
  }),
]
