"""The report's page as a PDF. Qt draws it off screen, so this needs no display."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from app.system import require_qt

if TYPE_CHECKING:
    from PySide6.QtGui import QPdfWriter, QTextDocument, QTextTable

_ROOM = 80
"""In pixels: enough for the first lines of a paragraph, or the first rows of a table."""
_FOOT = 28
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
    writer.setPageMargins(QMarginsF(20, 16, 20, 12), QPageLayout.Unit.Millimeter)
    face = QFont("sans-serif", 9)
    # Or "effect" is copied out with one sign for its "ff". Scripts that need shaping still get it.
    face.setStyleStrategy(QFont.StyleStrategy.PreferNoShaping)
    document = QTextDocument(defaultFont=face)
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(writer.pageLayout().paintRectPixels(96).adjusted(0, 0, 0, -_FOOT).size())
    document.setHtml(html)
    mend_page_breaks(document)
    _print(document, writer)
    return bytes(buffer.data().data())


def _print(document: QTextDocument, writer: QPdfWriter) -> None:
    """Page by page, each with its number."""
    from PySide6.QtCore import QPointF, QRectF, Qt
    from PySide6.QtGui import QPainter

    size, count = document.pageSize(), document.pageCount()
    with QPainter(writer) as painter:
        painter.setFont(document.defaultFont())
        for page in range(count):
            if page:
                writer.newPage()
            top = QPointF(0, page * size.height())
            painter.save()
            painter.translate(-top)
            document.drawContents(painter, QRectF(top, size))
            painter.restore()
            foot = QRectF(0, size.height(), size.width(), _FOOT)
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(foot, corner, f"Page {page + 1} of {count}")


def mend_page_breaks(document: QTextDocument) -> None:
    """Qt would end a page on a heading or inside a row, or leave most of one blank."""
    from PySide6.QtGui import QTextCursor, QTextFormat

    layout, page = document.documentLayout(), document.pageSize().height()
    always, auto = (
        QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore,
        QTextFormat.PageBreakFlag.PageBreak_Auto,
    )
    document.pageCount()  # Qt lays out lazily.
    block = document.begin()
    while (block := block.next()).isValid():
        style, cursor = block.blockFormat(), QTextCursor(block)
        if (table := cursor.currentTable()) and not (cell := table.cellAt(cursor)).column():
            _keep_whole(document, table, cell.row())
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
            cursor.setBlockFormat(style)
            document.markContentsDirty(0, document.characterCount())


def _keep_whole(document: QTextDocument, table: QTextTable, row: int) -> None:
    """Qt moves a row only if none of it fits, so the row above takes up the room that is left."""
    layout, page = document.documentLayout(), document.pageSize().height()
    for column in range(table.columns() if row else 0):
        block = table.cellAt(row, column).firstCursorPosition().block()
        top, text = layout.blockBoundingRect(block).top(), block.layout()
        lines = [text.lineAt(number) for number in range(text.lineCount())]
        fitting = [line for line in lines if (top + line.y()) // page == top // page]
        if len(fitting) < len(lines):
            room = sum(line.height() for line in fitting)
            for above in (table.cellAt(row - 1, each) for each in range(table.columns())):
                style = above.format().toTableCellFormat()
                style.setBottomPadding(style.bottomPadding() + room)
                above.setFormat(style)
            document.markContentsDirty(0, document.characterCount())
            return
