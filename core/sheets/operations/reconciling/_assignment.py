"""The cheapest way overall to pair two sets, where a place may stand for several equal things."""

import heapq
from collections.abc import Sequence
from itertools import pairwise

_UNPAIRED = -1


def assign(
    supply: Sequence[int], room: Sequence[int], costs: Sequence[dict[int, int]], unpaired: int
) -> list[dict[int, int]]:
    """For each right place, how many come to it from each left place.

    `costs[left][right]` is the cost of one pair, and `unpaired` that of leaving one on the left alone.
    This is the method of shortest augmenting paths, which stays near its start where the costs are sparse.
    """
    free, flows = list(room), [dict[int, int]() for _ in room]
    prices = [0] * len(room)
    for start, waiting in enumerate(supply):
        while waiting and costs[start]:
            path = _cheapest_path(start, costs, flows, free, prices, unpaired)
            last = path[0][1]
            given_up = [flows[right][left] for (left, _), (_, right) in pairwise(path)]
            moved = min(waiting, waiting if last == _UNPAIRED else free[last], *given_up)
            for at, (left, right) in enumerate(path):
                if right != _UNPAIRED:
                    flows[right][left] = flows[right].get(left, 0) + moved
                if at:
                    flows[right][path[at - 1][0]] -= moved
                    if not flows[right][path[at - 1][0]]:
                        del flows[right][path[at - 1][0]]
            if last != _UNPAIRED:
                free[last] -= moved
            waiting -= moved
    return flows


def _cheapest_path(
    start: int,
    costs: Sequence[dict[int, int]],
    flows: Sequence[dict[int, int]],
    free: Sequence[int],
    prices: list[int],
    unpaired: int,
) -> list[tuple[int, int]]:
    """Each left place that moves and where to, ending with `start`. The places passed get dearer."""
    settled: dict[int, int] = {}
    known: dict[int, int] = {}
    reached_from: dict[int, int] = {}
    leaves = {start: _UNPAIRED}
    heap: list[tuple[int, int]] = []
    best, end = unpaired, (start, _UNPAIRED)
    movers = [(start, 0)]
    while True:
        for left, base in movers:
            if base + unpaired < best:
                best, end = base + unpaired, (left, _UNPAIRED)
            for right, cost in costs[left].items():
                total = base + cost + prices[right]
                if total < best and total < known.get(right, best):
                    known[right], reached_from[right] = total, left
                    if free[right]:
                        best, end = total, (left, right)
                    else:
                        heapq.heappush(heap, (total, right))
        while heap and heap[0][1] in settled:
            heapq.heappop(heap)
        if not heap or heap[0][0] >= best:
            break
        total, right = heapq.heappop(heap)
        settled[right] = total
        movers = [
            (left, total - costs[left][right] - prices[right]) for left in flows[right] if left not in leaves
        ]
        leaves.update((left, right) for left, _ in movers)
    for right, total in settled.items():
        prices[right] += best - total
    path = [end]
    while (left := path[-1][0]) != start:
        path.append((reached_from[leaves[left]], leaves[left]))
    return path
