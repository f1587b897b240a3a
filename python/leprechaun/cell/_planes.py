"""From planes to sets: where the pieces are, and who will reach which leprechaun first."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from leprechaun._config.encoding import usual_encoding
from leprechaun.cell._description import CELL
from leprechaun.cell._native import COLORS, STEPS

_planes, _features = map(usual_encoding(CELL, obs="board").labels, ("observation", "features"))
GROUND = _planes.between(COLORS[0], COLORS[-1])
SELF, RIVALS, LEPRECHAUNS = map(_planes.index, ("self", "rivals", "leprechauns"))
SACK, SUPPLY, RATES = map(_features.starting, ("sack_", "supply_", "rate_"))
SITUATION, POSITION = _features.between("trading", "crowded"), _features.between("row", "col")
TRADING = _features.index("trading")
MOST = 8
FAR = 100.0


def find_sets(planes: Tensor, features: Tensor, with_colors: bool) -> dict[str, Tensor]:
    """The inputs of a `SetNetwork`. Inside, rows are the last axis, along which torch is quickest."""
    here = _locate(planes[:, SELF], None)[0][:, :1]
    targets, present = _locate(planes[:, LEPRECHAUNS], here)
    rivals, is_rival = _locate(planes[:, RIVALS], here)
    own = _distance(targets, here)
    present &= own > 0  # the one that the agent stands on is about to leave
    theirs = _distance(targets[:, None], rivals[:, :, None]) + FAR * ~(is_rival[:, None] & present)
    # A rival with a nearer leprechaun will probably not come for this one.
    keen = theirs + FAR * (theirs > theirs.amin(dim=1, keepdim=True))
    apart = _distance(targets[:, None], targets[:, :, None])
    onward = (apart + FAR * ((apart == 0) | ~present[:, None])).amin(dim=0)
    described = [1 / own.clamp(min=1), own.clamp(max=32) / 8, onward.clamp(max=16) / 8]
    for rival in (theirs.amin(dim=0), keen.amin(dim=0)):
        described += [
            ((rival - own) / 3).clamp(-1, 1),
            (rival == own).float(),
            (rival > own).float(),
        ]
    described.append((own == (own + FAR * ~present).amin(dim=0)).float())

    neighbours = here + torch.tensor(STEPS, device=planes.device).T[:, :, None]
    gains = own[:, None] - _distance(targets[:, :, None], neighbours[:, None])
    supply, (row, col) = features[:, SUPPLY], features[:, POSITION].T
    # The gradient of the distance from the centre, in the features' units.
    middle = torch.stack([row, col])[:, None]
    nudged = middle + 0.01 * (neighbours - here)
    off_centre = _distance(middle, 0 * middle)
    inward = (100 * (off_centre - _distance(nudged, 0 * nudged))).T
    summary = [
        off_centre.T,
        supply.amin(dim=1, keepdim=True),
        supply.mean(dim=1, keepdim=True),
        features[:, SACK].amin(dim=1, keepdim=True),
    ]
    sets = {
        "own": torch.cat([features[:, SITUATION], *summary], dim=1),
        "present": _rows_first(present),
        "targets": _rows_first(torch.stack(described, dim=1)),
        "routes": _rows_first(gains)[..., None],
        "steps": torch.stack([supply, (supply > 0.13).float(), inward], dim=2),
    }
    if with_colors:
        rates = features[:, RATES]
        area = planes[:, GROUND].flatten(2).sum(dim=2, dtype=torch.float32)
        premium = rates - rates.amin(dim=1, keepdim=True)
        colors = [
            area / area.sum(dim=1, keepdim=True),
            rates,
            premium,
            (premium == 0).float(),
            features[:, SACK],
        ]
        sets |= {
            "trading": features[:, TRADING] > 0,
            "colors": torch.stack(colors, dim=2),
            "costs": supply.new_zeros(len(supply), MOST, 6),
        }
    return sets


def _locate(plane: Tensor, here: Tensor | None) -> tuple[Tensor, Tensor]:
    """Finds pieces: `(2, pieces, rows)` coordinates, and whether each is real. If there are too many, the
    nearest count."""
    # numpy does this several times faster than torch.
    rows, height, width = plane.shape
    row, cell = np.divmod(
        np.flatnonzero(plane.cpu().numpy().reshape(rows, height * width) != 0), height * width
    )
    counts = np.bincount(row, minlength=rows)
    place = np.arange(len(row)) - (counts.cumsum() - counts)[row]
    found = np.zeros((2, most := counts.max(initial=1), rows), np.float32)
    found[0, place, row], found[1, place, row] = np.divmod(cell, width)
    cells, present = (
        torch.as_tensor(each, device=plane.device)
        for each in (found, np.arange(most)[:, None] < counts)
    )
    if here is not None and most > MOST:
        nearest = (_distance(cells, here) + 10 * FAR * ~present).argsort(dim=0, stable=True)[:MOST]
        return cells.gather(1, nearest.expand(2, -1, -1)), present.gather(0, nearest)
    return cells, present


def _distance(first: Tensor, second: Tensor) -> Tensor:
    rows, cols = (first - second).unbind()
    return (rows.abs() + cols.abs() + (rows - cols).abs()) / 2


def _rows_first(values: Tensor) -> Tensor:
    """Turns `(pieces, ..., rows)` into rows first, padded to `MOST` pieces."""
    return pad(values, (0, 0) * (values.ndim - 1) + (0, MOST - len(values))).movedim(-1, 0)
