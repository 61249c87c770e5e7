"""QR codes, drawn into the page itself."""

import segno
from markupsafe import Markup


def qr_code(address: str, label: str) -> Markup:
    """Black on white in any theme, as scanners need. It fills the width of its parent."""
    drawing = segno.make_qr(address, error="m").svg_inline(light="#fff", omitsize=True, svgclass="qr")
    opening = Markup('<svg role="img" aria-label="{}" ').format(label)
    return opening + Markup(drawing.removeprefix("<svg "))
