"""Small files, written as the tests need them."""

from xml.sax.saxutils import escape

PAGE_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/{}"


def equiv(text, attributes=""):
    return "" if text is None else f"<TextEquiv {attributes}><Unicode>{escape(text)}</Unicode></TextEquiv>"


def element(tag, name, text=None, inner="", attributes="", left=0):
    coords = f'<Coords points="{left},0 {left + 9},0 {left + 9},9 {left},9"/>'
    return f'<{tag} id="{name}" {attributes}>{coords}{inner}{equiv(text)}</{tag}>'


def page(body, version="2019-07-15", attributes="", prolog=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{prolog}<PcGts xmlns="{PAGE_NAMESPACE.format(version)}">\n'
        f'<Page imageFilename="a.png" imageWidth="900" imageHeight="800" {attributes}>\n{body}\n</Page>\n</PcGts>\n'
    )


def one_line(text, **options):
    return page(element("TextRegion", "r", inner=element("TextLine", "l", text)), **options)


ALTO = """<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Description><MeasurementUnit>pixel</MeasurementUnit></Description>
<Tags><OtherTag ID="t" LABEL="heading"/></Tags>
<Layout><Page ID="p" WIDTH="500" HEIGHT="100"><PrintSpace><TextBlock ID="b" TAGREFS="t">
<TextLine ID="l1" HPOS="0" VPOS="0" WIDTH="300" HEIGHT="20" BASELINE="0 18 300 18">
<String ID="w1" CONTENT="Grüße," HPOS="0" VPOS="0" WIDTH="60.4" HEIGHT="20" WC="0.5"/><SP WIDTH="9"/>
<String CONTENT="Waſ" HPOS="70" VPOS="0" WIDTH="60" HEIGHT="20" SUBS_TYPE="HypPart1" SUBS_CONTENT="Waſſer"/>
<HYP CONTENT="⸗"/></TextLine>
<TextLine ID="l2" HPOS="0" VPOS="30" WIDTH="300" HEIGHT="20">
<String CONTENT="ſer" HPOS="0" VPOS="30" WIDTH="30" HEIGHT="20" SUBS_TYPE="HypPart2" SUBS_CONTENT="Waſſer"/><SP/>
<String ID="w4" CONTENT="und/oder" HPOS="40" VPOS="30" WIDTH="80" HEIGHT="20"/></TextLine>
</TextBlock></PrintSpace></Page></Layout></alto>
"""

HOCR_BODY = """<body><div class="ocr_page" title='image "a;b.png"; bbox 0 0 500 100'><p class="ocr_par" lang="deu">
<span class="ocr_line" id="l1" title="bbox 0 0 300 20; baseline 0 -2">
<span class="ocrx_word" id="w1" title="bbox 0 0 60 20; x_wconf 50"><em>Grüße,</em></span>
<span class="ocrx_word" title="bbox 70 0 130 20">Waſ⸗</span></span>
<span class="ocr_line" id="l2" title="bbox 0 30 300 50">
<span class="ocrx_word" title="bbox 0 30 30 50">ſer</span>
<span class="ocrx_word" id="w4" title="bbox 40 30 120 50; x_wconf 90">und/oder</span></span>
</p></div></body></html>
"""
XHTML = f'<?xml version="1.0" encoding="UTF-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml"><head/>\n{HOCR_BODY}'
HTML = f"<!DOCTYPE html>\n<html><head><title>Scan</title></head>\n{HOCR_BODY}"
TEXT = "Grüße, Waſ⸗\nſer und/oder"
