"""The primitives that have no spelling in the dialect, by family.

The others are emitted as prims, which --expand-composites knows by name.
"""

from graph_opt.mindspore.ops import (  # noqa: F401
    activations,
    arithmetic,
    attention,
    collectives,
    elementwise_losses,
    experts,
    indexing,
    losses,
    normalization,
    padded_pools,
    parts,
    random,
    recurrent,
    resampling,
    shapes,
    sizes,
    slices,
    sync_norm,
    updates,
    windows,
)
