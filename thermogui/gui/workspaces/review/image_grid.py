"""Several pictures side by side: the steps of recognition, or two frames and their difference."""

from html import escape

import numpy as np
import pyqtgraph as pg
import shiboken6

from thermogui.core.arrays import known
from thermogui.gui.views.colour_maps import (
    Colouring,
    Panel,
    colour_bar,
    colour_map,
    difference_panel,
    scale_of,
)
from thermogui.gui.widgets import theme
from thermogui.recognition.trait import Picture
from thermogui.station.review.comparison import Comparison

_LONGEST_TITLE = 32


class ImageGrid(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A grid of titled pictures."""

    def __init__(self) -> None:
        super().__init__()
        self.setBackground(theme.BACKDROP)
        self.panels: list[Panel] = []
        self.bars: list[pg.ColorBarItem] = []
        self.summary = ""

    @property
    def titles(self) -> list[str]:
        return [panel.title for panel in self.panels]

    def blank(self) -> None:
        cells = list(self.ci.items)
        self.clear()
        for cell in cells:  # or the garbage collector would take it apart while Qt still asks it
            shiboken6.delete(cell)
        self.panels, self.bars, self.summary = [], [], ""

    def show_steps(self, pictures: list[Picture]) -> None:
        self.blank()
        for index, picture in enumerate(pictures):
            low, high = np.nanpercentile(picture.values, [0.5, 99.9]).tolist()
            panel = Panel(picture.values, (low, max(high, low + 1e-6)), picture.palette, "", picture.title)
            self._add(*divmod(index, 3), panel)

    def show_comparison(self, comparison: Comparison, colouring: Colouring) -> None:
        self.blank()
        pictures, difference = (comparison.first, comparison.second), comparison.difference
        scales = [scale_of(picture) for picture in pictures]
        if len(set(comparison.are_calibrated)) == 1:
            # Of aligned hands the skin fills the scale, and not the wall.
            shared = pictures if difference is None else [one[np.isfinite(difference)] for one in pictures]
            both = known(np.concatenate([values.ravel() for values in shared]))
            scales = [np.array(colouring.fixed) if colouring.fixed else scale_of(both[None])] * 2
        for place, is_calibrated in enumerate(comparison.are_calibrated):
            low, high = colouring.shown(scales[place], is_calibrated).tolist()
            values, unit = colouring.shown(pictures[place], is_calibrated), colouring.unit(is_calibrated)
            self._add(0, place, Panel(values, (low, high), colouring.palette, unit, comparison.titles[place]))
        if difference is not None:
            self._add(
                1,
                0,
                difference_panel(difference, colouring, comparison.are_calibrated[0], "Second minus first"),
            )
        self.summary = comparison.summary
        text = self.addLabel(escape(self.summary).replace("\n", "<br>"), 1, 1, color=theme.TEXT, size="11pt")
        text.item.setTextWidth(220)
        text.updateMin()

    def _add(self, line: int, place: int, panel: Panel) -> None:
        cell = self.addLayout(line, place)
        cell.setContentsMargins(0, 0, 0, 0)
        self.panels.append(panel)
        title = panel.title if len(panel.title) <= _LONGEST_TITLE else "…" + panel.title[1 - _LONGEST_TITLE :]
        cell.addLabel(
            escape(title) + (f"  ({panel.unit})" if panel.unit else ""), 0, 0, color=theme.TEXT, size="9pt"
        )
        box = cell.addViewBox(1, 0, lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0)
        image = pg.ImageItem(panel.values.astype(np.float32), axisOrder="row-major", levels=panel.levels)
        box.addItem(image)
        image.setColorMap(colour_map(panel.palette))
        if panel.unit:
            bar = colour_bar(panel.palette, 9, panel.levels)
            cell.addItem(bar, 1, 1)
            self.bars.append(bar)
