"""The report's page as a PDF. Qt draws it off screen, so this needs no display."""

from app.system import require_qt


def to_pdf(html: str) -> bytes:
    require_qt(on_screen=False)
    from PySide6.QtCore import QBuffer, QMarginsF
    from PySide6.QtGui import (
        QFont,
        QGuiApplication,
        QPageLayout,
        QPageSize,
        QPdfWriter,
        QTextDocument,
    )

    _application = QGuiApplication.instance() or QGuiApplication(
        ["whichway", "-platform", "offscreen"]
    )
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(20, 18, 20, 18), QPageLayout.Unit.Millimeter)
    document = QTextDocument(defaultFont=QFont("sans-serif", 9))
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(writer.pageLayout().paintRectPixels(96).size().toSizeF())
    document.setHtml(html)
    document.print_(writer)
    return bytes(buffer.data().data())
