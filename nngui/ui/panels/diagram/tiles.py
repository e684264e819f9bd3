"""Each neuron's own response, as a small square of values from -1 to 1."""

from collections.abc import Sequence

import numpy as np

from nngui.analysis.input_slice import InputSlice
from nngui.core.arrays import Array
from nngui.core.network import forward
from nngui.data.column import spread_rows
from nngui.training.records.snapshot import Snapshot


def responses(
    snapshot: Snapshot, plane: InputSlice | None, units: Sequence[list[int]], side: int
) -> Array:
    """(tiles, side, side) for the `units` of each layer in turn, the input's included.

    Over a plane, a tile is the unit's activation. For images, it is how the images that excite
    the unit differ from the rest.
    """
    network, part, picture = (
        snapshot.network,
        snapshot.dataset.training,
        snapshot.dataset.encoding.picture,
    )
    with np.errstate(all="ignore"):
        if plane:
            x = plane.grid(side)
        elif not len(part):  # With no images to go by, each pixel is lit in turn.
            x = np.eye(network.sizes[0], dtype=np.float32)
        else:
            x = part.x[
                spread_rows(len(part), max(24, min(128, 10_000_000 // snapshot.plan.parameters)))
            ].T
        a = forward(network, x).a
        # A unit that runs from 0 to 1 is shown about its middle.
        middle = {l: 0.5 * (g.name in ("sigmoid", "softmax")) for l, g in network.g.items()}
        tiles = np.vstack(
            [
                a[l][chosen] - middle[l] if middle.get(l) else a[l][chosen]
                for l, chosen in enumerate(units)
            ]
        )
        if picture and not plane:
            images = picture.fold(
                (tiles - tiles.sum(axis=1, keepdims=True) / max(1, x.shape[1])) @ x.T
            )
            down, across = (np.arange(side) * size // side for size in images.shape[1:])
            tiles = images[:, down][:, :, across].reshape(len(tiles), -1)
        tiles = tiles / np.maximum(np.abs(tiles).max(axis=1, keepdims=True), 0.2)
        tiles[: len(units[0])] *= (
            np.ptp(tiles[: len(units[0])], axis=1, keepdims=True) > 0
        )  # Held still.
    return np.broadcast_to(tiles.reshape(len(tiles), -1, side), (len(tiles), side, side))
