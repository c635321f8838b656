"""Cutting ground that is too large for one part, where the fewest signals cross."""

import numpy as np
from scipy.sparse import csgraph, csr_array
from scipy.sparse.linalg import eigsh

from wayfix.core.arrays import Floats, Ints, blocks, first_rows, group_ids
from wayfix.core.places import MAX_PLACES
from wayfix.core.readings import loudness
from wayfix.core.scans import Scans

LINKS = 12  # Each patch is linked to this many that sound most like it.
# Buildings are cheaper apart, so a smaller piece is cut too if hardly any links cross:
GAP_LINK_SHARE, LEAST_CELLS = 0.01, 100  # of those of the lesser side, which must be this large.


def cut(survey: Scans, rows: Ints, cells: Ints) -> Ints:
    """Number some scans by pieces of at most `MAX_PLACES` cells. `cells` numbers theirs.

    The cells where one access point is the loudest form a patch. The graph of patches that sound
    alike is halved again and again by its normalised cut (Shi and Malik, 2000), which finds the
    gaps between buildings and needs no coordinates.
    """
    sounds = _sounds(survey, rows, cells)
    loudest = group_ids(sounds.argmax(axis=1))
    patches = group_ids(first_rows(loudest)[loudest])  # Numbered whatever the order of columns.
    links, sizes = _links(_members(patches) @ sounds), np.bincount(patches)
    pieces, waiting, n_pieces = np.zeros(len(sizes), int), [np.arange(len(sizes))], 0
    while waiting:
        ours = waiting.pop()
        if halves := _halves(links[ours][:, ours], sizes[ours]):
            waiting += [ours[half] for half in halves]
        else:
            pieces[ours], n_pieces = n_pieces, n_pieces + 1
    return pieces[patches[cells]]


def _sounds(survey: Scans, rows: Ints, cells: Ints) -> csr_array:
    """(n_cells, n_aps) summed squared loudness, less for what is loud all over, like a hotspot."""
    order, found = np.argsort(cells, kind="stable"), []
    for block in blocks(len(rows), 16_384):
        readings = survey.readings_of(rows[order[block]])
        at = cells[order[block]][readings.scan], readings.ap
        found.append(csr_array((loudness(readings.rss_dbm) ** 2, at)).tocoo())
    power, cell, ap = (
        np.concatenate([getattr(some, name) for some in found]) for name in ("data", "row", "col")
    )
    totals = np.bincount(ap, power)
    power /= np.maximum(totals[ap], np.average(totals, weights=np.sqrt(totals)))
    return csr_array((power, (cell, ap)))


def _members(groups: Ints) -> csr_array:
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))


def _links(sounds: csr_array) -> csr_array:
    """The cosine of each row with its likest others, both ways."""
    units = csr_array(sounds / np.sqrt((sounds * sounds).sum(axis=1))[:, None])
    found = []
    for rows in blocks(units.shape[0]):
        alike = (units[rows] @ units.T).tocsr()
        for row, own in enumerate(map(slice, alike.indptr, alike.indptr[1:]), rows.start):
            best = np.argsort(-alike.data[own], kind="stable")[: LINKS + 1]
            found.append((alike.data[own][best], np.full(len(best), row), alike.indices[own][best]))
    cosines, first, second = map(np.concatenate, zip(*found, strict=True))
    links = csr_array((cosines, (first, second)))
    return links + links.T


def _halves(links: csr_array, sizes: Ints) -> list[Ints]:
    """The patches on either side of the best cut; nothing if they are better left together."""
    if len(sizes) < 2:
        return []
    order = np.argsort(_lined_up(links), kind="stable")
    ranks, pairs = np.argsort(order), links.tocoo()
    first, second = ranks[pairs.row], ranks[pairs.col]
    crossing = np.bincount(first, pairs.data * np.sign(second - first), len(order)).cumsum()[:-1]
    before = sizes[order].cumsum()[:-1]
    # The constant makes the most even of several clean cuts win.
    best = ((crossing + 1) / (before * (sizes.sum() - before))).argmin()
    halves: list[Ints] = np.split(order, [best + 1])
    is_gap = all(
        sizes[half].sum() >= LEAST_CELLS and crossing[best] < GAP_LINK_SHARE * links[half].sum()
        for half in halves
    )
    return halves if is_gap or sizes.sum() > MAX_PLACES else []


def _lined_up(links: csr_array) -> Floats:
    """A number for each patch, such that linked ones get similar numbers."""
    n_islands, islands = csgraph.connected_components(links)
    numbers: Floats = islands
    if n_islands == 1 and len(islands) > 2:
        laplacian = csgraph.laplacian(links).tocsc()
        start = np.random.default_rng(0).random(len(islands))
        values, vectors = eigsh(laplacian, 2, sigma=-1e-3, v0=start)
        numbers = vectors[:, values.argmax()]
    return numbers
