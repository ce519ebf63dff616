// Algorithms on a directed graph whose nodes are integers. `edges[node]` lists the successors of `node`.

/** Returns the nodes reachable from `start` that are not in `visited`, in postorder, and adds them to `visited`. */
export function listPostorder(start: number, edges: number[][], visited: Set<number>): number[] {
  const order: number[] = [];
  const stack: [node: number, next: number][] = visited.has(start) ? [] : [[start, 0]];
  visited.add(start);
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const successor = edges[top[0]]?.[top[1]++];
    if (successor === undefined) {
      order.push(top[0]);
      stack.pop();
    } else if (!visited.has(successor)) {
      visited.add(successor);
      stack.push([successor, 0]);
    }
  }
  return order;
}

/** Returns the strongly connected components that have a cycle and that `roots` reach, by Kosaraju's algorithm. */
export function findCycles(roots: number[], successors: number[][], predecessors: number[][]): number[][] {
  const [visited, assigned] = [new Set<number>(), new Set<number>()];
  return roots
    .flatMap((root) => listPostorder(root, successors, visited))
    .reverse()
    .map((node) => listPostorder(node, predecessors, assigned))
    .filter(([first = -1, second]) => second !== undefined || successors[first]?.includes(first));
}
