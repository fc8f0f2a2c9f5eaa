"""Walks of directed graphs, without recursion: call chains can be thousands deep."""

from collections.abc import Callable, Hashable, Iterable, Iterator


def reach[Node: Hashable](
    roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> dict[Node, Node | None]:
    """All that the roots reach, nearest first, each with the node it was first reached from."""
    parents: dict[Node, Node | None] = dict.fromkeys(roots)
    queue = list(parents)
    for node in queue:
        for successor in successors(node):
            if successor not in parents:
                parents[successor] = node
                queue.append(successor)
    return parents


def components[Node: Hashable](
    nodes: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> Iterator[list[Node]]:
    """The strongly connected components, each after all that it reaches (Tarjan's method)."""
    lowest: dict[Node, float] = {}
    open_nodes: list[Node] = []
    walk: list[tuple[Node, int, Iterator[Node]]] = []

    def enter(node: Node) -> None:
        lowest[node] = len(open_nodes)
        walk.append((node, len(open_nodes), iter(successors(node))))
        open_nodes.append(node)

    for start in nodes:
        if start not in lowest:
            enter(start)
        while walk:
            node, position, remaining = walk[-1]
            for successor in remaining:
                if successor not in lowest:
                    enter(successor)
                    break
                lowest[node] = min(lowest[node], lowest[successor])
            else:
                walk.pop()
                if lowest[node] == position:
                    group, open_nodes[position:] = open_nodes[position:], []
                    lowest.update(dict.fromkeys(group, float("inf")))
                    yield group
                elif walk:
                    lowest[walk[-1][0]] = min(lowest[walk[-1][0]], lowest[node])


def is_cycle[Node: Hashable](
    component: list[Node], successors: Callable[[Node], Iterable[Node]]
) -> bool:
    return len(component) > 1 or component[0] in successors(component[0])


def on_cycles[Node: Hashable](
    nodes: Iterable[Node], successors: Callable[[Node], Iterable[Node]]
) -> set[Node]:
    """Of all that the nodes reach, those that can reach themselves."""
    groups = components(nodes, successors)
    return {node for group in groups if is_cycle(group, successors) for node in group}
