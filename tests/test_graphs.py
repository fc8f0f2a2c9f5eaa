import random

from ptxtool.support.graphs import components, reach


def test_components_are_the_mutually_reachable_nodes_with_callees_first():
    rng = random.Random(1)
    for _ in range(200):
        nodes = range(rng.randint(1, 12))
        edges = {node: rng.choices(nodes, k=rng.randrange(3)) for node in nodes}
        reached = {node: set(reach([node], edges.get)) for node in nodes}
        done = set()
        for group in components(nodes, edges.get):
            assert set(group) == {
                other for other in reached[group[0]] if group[0] in reached[other]
            }
            done |= set(group)
            assert reached[group[0]] <= done
        assert done == set(nodes)


def test_a_long_chain_needs_no_recursion():
    assert len(list(components([0], lambda node: [node + 1] * (node < 20000)))) == 20001
