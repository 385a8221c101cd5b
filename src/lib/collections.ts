export { chunk, countBy, maxBy, minBy, partition, sortBy, sum, sumBy, uniq, uniqBy } from "es-toolkit";

/**
 * `Map.groupBy`, which Node 20 lacks: es-toolkit's gives an object, which reorders keys that are numbers.
 * Keys come in the order that they first appear.
 */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, [Item, ...Item[]]> {
  const groups = new Map<Key, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const groupsOf = <Row>(
  items: Iterable<Row>,
  keyOf: (row: Row) => string,
): { first: Row; last: Row; rows: Row[] }[] =>
  [...groupBy(items, keyOf).values()].map((rows) => ({ first: rows[0], last: rows.at(-1) ?? rows[0], rows }));
