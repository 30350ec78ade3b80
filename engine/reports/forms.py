"""Makes the contents of a report in the form that was asked for."""

from collections.abc import Sequence
from datetime import date

import msgspec

from engine import VERSION
from engine.figures.printing.fonts import fontless
from engine.reports.blocks import Image, ReportBlock, ReportContents
from engine.reports.brief_form import BriefForm
from engine.reports.chapter import Chapter
from engine.reports.form import ReportForm
from engine.reports.full_form import FullForm
from engine.reports.options import ReportOptions
from engine.reports.paper_form import PaperForm
from engine.reports.progress import Progress, unwatched
from engine.wording.printable import font_remarks

_FORMS: dict[str, type[ReportForm]] = {"brief": BriefForm, "paper": PaperForm, "full": FullForm}


def _fontless(blocks: Sequence[ReportBlock]) -> str:
    """Of the running text only the letters count, as a document can show coloured symbols that a picture cannot."""
    text = msgspec.json.encode([block for block in blocks if not isinstance(block, Image)]).decode()
    in_pictures = "".join(block.fontless for block in blocks if isinstance(block, Image))
    return in_pictures + fontless("".join(filter(str.isalpha, dict.fromkeys(text))))


def report_of(
    chapters: Sequence[Chapter], options: ReportOptions, picture_format: str, progress: Progress = unwatched
) -> ReportContents:
    today = date.today()
    form = _FORMS[options.form](chapters, options, picture_format, f"{today.day} {today:%B %Y}")
    blocks = list(form.blocks(progress))
    remarks = form.remarks + font_remarks(_fontless(blocks))
    return ReportContents(form.title, form.header, form.footer, f"Priorwise {VERSION}", form.layout, blocks, remarks)
