/** Chooses the paths to rehearse: the likeliest one, and then each open test turned the other way. */

/** The outcomes of the open tests on one path. A test keeps its outcome for the whole path. */
export class Path {
  readonly outcomes = new Map<string, boolean>();
  /** The tests whose other outcome could change what the rules see. */
  readonly forks = new Set<string>();

  /** The tests that matter only if the path never comes to a reply. */
  readonly gates = new Set<string>();

  constructor(readonly forced: ReadonlyMap<string, boolean>) {}

  decide(key: string, likely: boolean, matters: boolean): boolean {
    const outcome = this.outcomes.get(key) ?? this.forced.get(key) ?? likely;
    this.outcomes.set(key, outcome);
    if (matters) this.forks.add(key);
    return outcome;
  }
}

const MOST_GATES = 4;

/**
 * `walk` follows a path, and tells how far it got: to the results of a reply, only to the reply, not even there, or to
 * the end of what can be afforded. Returns whether all paths were followed. Their number grows with the tests, not with
 * their combinations.
 */
export function explore(walk: (path: Path) => "fruitful" | "barren" | "lost" | "spent"): boolean {
  const promising = [new Map<string, boolean>()];
  const doubtful: Map<string, boolean>[] = [];
  const seen = new Set<string>();
  const turned = new Set<string>();
  for (let forced = promising.pop(); forced; forced = promising.pop() ?? doubtful.pop()) {
    const path = new Path(forced);
    const result = walk(path);
    if (result === "spent") return false;
    const gates = result === "lost" && turned.size === 0 ? [...path.gates].slice(-MOST_GATES) : [];
    for (const key of [...gates, ...path.forks]) {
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
