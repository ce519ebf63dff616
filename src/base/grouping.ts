export function addToGroup<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Like `Map.groupBy`, for items that belong to several groups. */
export function groupByKeys<Item, Key>(
  items: Iterable<Item>,
  getKeys: (item: Item) => Iterable<Key>,
): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) for (const key of getKeys(item)) addToGroup(groups, key, item);
  return groups;
}

/**
 * Like `filter`, for a long-lived result: `slice` drops the capacity for 17 items that V8 reserves in a
 * filtered array.
 */
export function filterCompact<Item>(items: readonly Item[], predicate: (item: Item) => boolean): Item[] {
  return items.filter(predicate).slice();
}

/** Returns the entries of `groups` in descending order of size, with ties sorted by key. */
export function sortGroupsBySize<Item>(groups: Map<string, Item[]>): [string, Item[]][] {
  return [...groups].sort(
    ([keyA, itemsA], [keyB, itemsB]) => itemsB.length - itemsA.length || (keyA < keyB ? -1 : 1),
  );
}

/** Returns the number of values in the ascending array `sorted` that are at most `limit`, by binary search. */
export function countAtMost<Value extends number | string>(sorted: readonly Value[], limit: Value): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as Value) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
