"""The cursors and the targets' weights, as OSC."""

import numpy as np

from spatialkey.base.names import unique_names
from spatialkey.control.layout import Layout
from spatialkey.stage.frame import ActorFrame
from spatialkey.tracking.osc.packets import Template, address_part


class CursorEncoder:
    """`/spatialkey/space/<space>/cursor x y z`, and `.../weight/<target> w` for each target."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._template = layout, _template(layout)

    def datagrams(self, lead: ActorFrame) -> list[memoryview]:
        values = [v[name] for name in self.layout.space_names for v in (lead.cursors, lead.weights)]
        return self._template.filled(np.concatenate(values))


def _template(layout: Layout) -> Template:
    rows: list[tuple[str, tuple[()], int]] = []
    names = unique_names(map(address_part, layout.space_names))
    for name, space in zip(names, layout.spaces, strict=True):
        rows.append((f"/spatialkey/space/{name}/cursor", (), 3))
        targets = unique_names(map(address_part, space.names))
        rows += [(f"/spatialkey/space/{name}/weight/{target}", (), 1) for target in targets]
    return Template(rows)
