// Predicates on root-relative paths.

/** The directories above root-relative paths. */
export const parentsOf = (paths: Iterable<string>): Set<string> => {
  const parents = new Set<string>()
  for (const path of paths) {
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
      if (parents.size === parents.add(path.slice(0, end)).size) break
    }
  }
  return parents
}

/** Whether `path` is one of `paths` or inside one. */
export const covering = (paths: ReadonlyArray<string>): ((path: string) => boolean) => {
  const all = new Set(paths.map((path) => path.replace(/\/$/, "")))
  const covers = (path: string): boolean =>
    all.has(path) || (path.includes("/") && covers(path.slice(0, path.lastIndexOf("/"))))
  return all.has(".") ? () => true : covers
}

/** Whether a path is one of some paths, inside one, or a directory above one. */
export const overlapping = (paths: ReadonlyArray<string>): ((path: string) => boolean) => {
  const [own, above] = [new Set(paths), parentsOf(paths)]
  return (path) => own.has(".") || above.has(path) || [path, ...parentsOf([path])].some((it) => own.has(it))
}

/** Orders entries by their paths. */
export const byPath = (a: { readonly path: string }, b: { readonly path: string }): number => (a.path < b.path ? -1 : 1)
