"""The report's page as a PDF. Qt draws it off screen, so this needs no display."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from app.system import require_qt

if TYPE_CHECKING:
    from PySide6.QtGui import QTextDocument

_ROOM = 80
"""In pixels: enough for the first lines of a paragraph, or the first rows of a table."""
_GAP = 12
"""Between a heading and its picture."""


def to_pdf(html: str) -> bytes:
    require_qt(on_screen=False)
    import matplotlib
    from PySide6.QtCore import QBuffer, QMarginsF
    from PySide6.QtGui import (
        QFont,
        QFontDatabase,
        QGuiApplication,
        QPageLayout,
        QPageSize,
        QPdfWriter,
        QTextDocument,
    )

    if sys.platform == "win32":  # Off screen, Qt doesn't ask Windows for its fonts.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    _application = QGuiApplication.instance() or QGuiApplication(
        ["whichway", "-platform", "offscreen"]
    )
    # The plots' own font comes with matplotlib, so the page has text on any machine.
    for font in Path(matplotlib.get_data_path(), "fonts", "ttf").glob("DejaVuSans*.ttf"):
        QFontDatabase.addApplicationFont(str(font))
    QFont.insertSubstitution("sans-serif", "DejaVu Sans")
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 18), QPageLayout.Unit.Millimeter)
    face = QFont("sans-serif", 9)
    # Or "effect" is copied out with one sign for its "ff". Scripts that need shaping still get it.
    face.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
    document = QTextDocument(defaultFont=face)
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(writer.pageLayout().paintRectPixels(96).size().toSizeF())
    document.setHtml(html)
    _mend_page_breaks(document)
    document.print_(writer)
    return bytes(buffer.data().data())


def _mend_page_breaks(document: QTextDocument) -> None:
    """Qt would end a page on a heading, or leave most of one blank before a chapter."""
    from PySide6.QtGui import QTextCursor, QTextFormat

    layout, page = document.documentLayout(), document.pageSize().height()
    always, auto = (
        QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore,
        QTextFormat.PageBreakFlag.PageBreak_Auto,
    )
    document.pageCount()  # Qt lays out lazily.
    block = document.begin()
    while (block := block.next()).isValid():
        style = block.blockFormat()
        if not style.headingLevel():
            continue
        before, heading, after = map(
            layout.blockBoundingRect, (block.previous(), block, block.next())
        )
        if style.pageBreakPolicy() == always:
            breaks = before.bottom() % page > page / 2
        else:
            is_picture = "\N{OBJECT REPLACEMENT CHARACTER}" in block.next().text()
            end = heading.bottom() + (after.height() + _GAP if is_picture else _ROOM)
            end = max(end, after.bottom()) if is_picture else end
            breaks = end // page > heading.top() // page
        if breaks != (style.pageBreakPolicy() == always):
            style.setPageBreakPolicy(always if breaks else auto)
            QTextCursor(block).setBlockFormat(style)
            document.markContentsDirty(0, document.characterCount())
