/** Chooses the paths to rehearse: the likeliest one, and then each open test turned the other way. */

/** The outcomes of the open tests on one path. A test keeps its outcome for the whole path. */
export class Path {
  readonly outcomes = new Map<string, boolean>();
  /** The tests whose other outcome could change what the rules see. */
  readonly forks = new Set<string>();

  constructor(readonly forced: ReadonlyMap<string, boolean>) {}

  decide(key: string, likely: boolean, matters: boolean): boolean {
    const outcome = this.outcomes.get(key) ?? this.forced.get(key) ?? likely;
    this.outcomes.set(key, outcome);
    if (matters) this.forks.add(key);
    return outcome;
  }
}

/**
 * `walk` follows a path, and tells whether it got as far as the results of a reply, or that no more paths can be
 * afforded. Returns whether all were followed. Their number grows with the tests, not with their combinations.
 */
export function explore(walk: (path: Path) => "fruitful" | "barren" | "spent"): boolean {
  const promising = [new Map<string, boolean>()];
  const doubtful: Map<string, boolean>[] = [];
  const seen = new Set<string>();
  const turned = new Set<string>();
  for (let forced = promising.pop(); forced; forced = promising.pop() ?? doubtful.pop()) {
    const path = new Path(forced);
    const result = walk(path);
    if (result === "spent") return false;
    for (const key of path.forks) {
      // A test that was only turned on a path that led nowhere has not shown what it does.
      const isNew = result === "fruitful" ? !turned.has(key) : !seen.has(key);
      seen.add(key);
      if (result === "fruitful") turned.add(key);
      if (!isNew || forced.has(key)) continue;
      (result === "fruitful" ? promising : doubtful).push(new Map(forced).set(key, !path.outcomes.get(key)));
    }
  }
  return true;
}
