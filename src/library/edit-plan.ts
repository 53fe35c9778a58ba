/** Applies fixes to data, as `source/write/` does to text. */
import { stringifyExact } from "../api/json";
import { type Data, type DataObject, type Path, isList, isObject, valueAt } from "../lint/data";
import { Copy, type Edit, type Fix, type NewValue, Placeholder } from "../lint/edits";

/** What happens at one path, and below it. */
class Change {
  readonly below = new Map<string | number, Change>();
  readonly before: Data[] = [];
  readonly after: Data[] = [];
  isClaimed = false;
  isRemoved = false;
  key?: string;
  value?: Data;
}

/** Fixes that keep out of each other's paths, applied in one go. What they do not touch is shared, not copied. */
export class EditPlan {
  private readonly root = new Change();

  constructor(private readonly request: DataObject) {}

  /** False if the fix reaches into what an earlier one changes. */
  add({ edits }: Fix): boolean {
    const paths = edits.flatMap(pathsOf);
    if (paths.some((path) => this.isTaken(path))) return false;
    for (const path of paths) this.at(path).isClaimed = true;
    for (const edit of edits) this.plan(edit);
    return true;
  }

  apply(): DataObject {
    return changed(this.request, this.root) as DataObject;
  }

  private plan(edit: Edit): void {
    switch (edit.op) {
      case "insert":
        for (const value of edit.values) this.at(edit.anchor)[edit.side].push(this.resolve(value));
        return;
      case "move":
        for (const item of edit.items) {
          this.at(edit.anchor)[edit.side].push(this.read(item));
          this.at(item).isRemoved = true;
        }
        return;
      case "remove":
        this.at(edit.path).isRemoved = true;
        return;
      case "set":
      case "redefine":
        this.at(edit.path).value = this.resolve(edit.value);
        return;
      case "rename":
        this.at(edit.path).key = edit.key;
        return;
      case "stringify":
        this.at(edit.path).value = stringifyExact(this.read(edit.path));
    }
  }

  private resolve(value: NewValue): Data {
    if (value instanceof Copy) return this.read(value.path);
    if (value instanceof Placeholder) return value.text;
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.resolve(member)]));
  }

  private read(path: Path): Data {
    return valueAt(this.request, path) as Data;
  }

  private at(path: Path): Change {
    return path.reduce((change, step) => {
      const next = change.below.get(step) ?? new Change();
      change.below.set(step, next);
      return next;
    }, this.root);
  }

  private isTaken(path: Path): boolean {
    let change: Change | undefined = this.root;
    for (const step of path) {
      if (change.isClaimed) return true;
      change = change.below.get(step);
      if (!change) return false;
    }
    return true;
  }
}

function pathsOf(edit: Edit): Path[] {
  if (edit.op === "move") return [edit.anchor, ...edit.items];
  return [edit.op === "insert" ? edit.anchor : edit.path];
}

function changed(original: Data | undefined, change: Change | undefined): Data | undefined {
  if (!change) return original;
  if (change.value !== undefined) return change.value;
  if (change.below.size === 0) return original;
  if (isList(original)) {
    return (original as Data[]).flatMap((item, index) => {
      const own = change.below.get(index);
      return own ? [...own.before, ...(own.isRemoved ? [] : [changed(item, own) as Data]), ...own.after] : [item];
    });
  }
  const object = isObject(original) ? original : {};
  const keys = [...new Set([...Object.keys(object), ...change.below.keys()])];
  return Object.fromEntries(
    keys.flatMap((key) => {
      const own = change.below.get(key);
      return own?.isRemoved ? [] : [[own?.key ?? key, changed(object[key], own)]];
    }),
  );
}
