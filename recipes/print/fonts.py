"""The typefaces of the rendered lines, from Debian and npm. All are under free licences."""

from __future__ import annotations

import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

DEBIAN = """fonts-gotico-antiqua fonts-gamaliel fonts-blankenburg fonts-gnutypewriter fonts-elstob fonts-junicode
fonts-ebgaramond-extra fonts-cardo fonts-oldstandard fonts-goudybookletter fonts-adf-baskervald fonts-urw-base35
fonts-liberation fonts-linuxlibertine fonts-cmu fonts-dejavu-core fonts-gfs-didot fonts-gfs-porson
texlive-fonts-extra"""
NPM = """unifrakturmaguntia unifrakturcook pirata-one grenze-gotisch germania-one im-fell-english im-fell-dw-pica
im-fell-double-pica im-fell-french-canon im-fell-great-primer special-elite courier-prime cutive-mono libre-baskerville
libre-caslon-text libre-bodoni playfair-display sorts-mill-goudy cormorant-garamond besley pt-serif oswald
libre-franklin abril-fatface jost alegreya stix-two-text arvo unna manufacturing-consent new-rocker fruktur
texturina almendra"""

# Patterns of file names. A pattern counts once, however many files it matches.
STYLES = {
    "fraktur": """yfrak.otf yfrak.otf yswab.otf yswab.otf unifrakturmaguntia-latin-400* unifrakturmaguntia-latin-400*
        unifrakturcook-latin-700* Blankenburg* ygoth.otf manufacturing-consent-latin-400*""",
    "gothic": """*GoticoAntiqua*.otf Zainer-Gotico* Rusch-Gotico* Fust*.otf Jessen* Gamaliel.ttf Missaali* ygoth.otf
        ygoth.otf yswab.otf Blankenburg* pirata-one-latin-400* grenze-gotisch-latin-[4-8]00* germania-one-latin-400*
        manufacturing-consent-latin-400* new-rocker-latin-400* fruktur-latin-400-normal* almendra-latin-700-normal*
        texturina-latin-[5-8]00-normal* Missaali* Zainer-Gotico* Fust*.otf""",
    "early": """*ProtoRoman*.otf *ProtoRoman*.otf *-Hybrid*.otf Hamlet* Ptolemy* im-fell*-latin-400-normal*
        im-fell*-latin-400-normal* im-fell*-latin-400-normal* EBGaramond??-Regular.ttf Junicode*-Regular.otf Cardo104s*
        Coelacanth.otf ElstobD-*pt.otf fbb-Regular.otf libre-caslon-text-latin-400-normal*""",
    "roman": """OldStandard-[RB]* Theano*.ttf Theano*.ttf cmunrm* cmunbx.* C059-[RB]o* NimbusRoman-Regular.otf
        NimbusRoman-Bold.otf LiberationSerif-Regular* P052-Roman* URWBookman-Light.otf URWBookman-Demi.otf
        BaskervaldADFStd.otf LinLibertine_R.otf LinLibertine_RB.otf GoudyBook* DejaVuSerif* GFSDidot.otf
        libre-b*-latin-?00-normal* playfair*-latin-?00-normal* sorts*-latin-400-normal* cormorant*-latin-700-normal*
        besley-latin-?00-normal* pt-serif-latin-?00-normal* abril*-latin-400* alegreya-latin-400-normal*
        stix*-latin-?00-normal* arvo-latin-?00-normal* unna-latin-?00-normal*""",
    "italic": """im-fell*-latin-400-italic* im-fell*-latin-400-italic* EBGaramond??-Italic.ttf Junicode*-Italic.otf
        Cardoi* CoelacanthItalic* ElstobD-*ptItalic.otf OldStandard-Italic* OldStandard-Italic* cmunti* C059-Italic*
        NimbusRoman-*Italic.otf P052-Italic* BaskervaldADFStd-Italic* libre-[bc]*-latin-400-italic* Z003*
        playfair*-latin-?00-italic* sorts*-latin-400-italic* unna-latin-400-italic*""",
    "sans": """NimbusSans-*.otf NimbusSansNarrow-*.otf LiberationSans*.ttf DejaVuSans.ttf DejaVuSans-Bold.ttf cmunss.*
        URWGothic-*.otf LinBiolinum_R.otf oswald-latin-?00* libre-franklin-latin-?00* jost-latin-?00*""",
    "typewriter": """GNUTypewriter* GNUTypewriter* special-elite-latin-400* courier-prime-latin-?00-normal* cmuntt*
        cutive-mono-latin-400* NimbusMonoPS-Regular.otf NimbusMonoPS-Bold.otf LiberationMono-Regular*""",
    "spare": "Junicode*-Regular.otf Junicode*-Semibold.otf Cardo104s* EBGaramond12-Regular.ttf ElstobD-Medium.otf",
    "greek": "GFSDidot*.otf GFSPorson* OldStandard-[RI]* EBGaramond12-Italic.ttf",
    "initial": "EBGaramond-Initials.ttf Zainer-Initials* yswab.otf yfrak.otf Missaali* im-fell-french*-400-normal*",
}
# Where a font shows something else than the character's usual meaning.
MISLEADING = {
    "Missaali": "0123456789=*()[]%+<>#${}",
    "115R": "s",
    "frak": "=*",
    "yswab": "=",
    "ygoth": "=",
    "Blank": "=",
}


def fetch(folder: Path) -> None:
    """Unpack the packages that are not there yet, each into a folder of its name. Nothing is installed."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*DEBIAN.split(), *NPM.split()):
        if not (folder / name).exists():
            with TemporaryDirectory(dir=folder) as scratch:
                _unpacked(name, Path(scratch)).rename(folder / name)


def _unpacked(name: str, scratch: Path) -> Path:
    if name in DEBIAN.split():
        subprocess.run(["apt-get", "download", name], cwd=scratch, check=True)
        subprocess.run(["dpkg", "-x", *scratch.glob("*.deb"), scratch / "package"], check=True)
    else:
        subprocess.run(["npm", "pack", f"@fontsource/{name}"], cwd=scratch, check=True)
        with tarfile.open(next(scratch.glob("*.tgz"))) as archive:
            archive.extractall(scratch, filter="data")
    return scratch / "package"


def find(folder: Path) -> dict[str, list[list[Path]]]:
    """For each style, the files of each of its patterns."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in (".otf", ".ttf", ".woff") and path.is_file())
    styles = {}
    for style, patterns in STYLES.items():
        styles[style] = [[path for path in files if path.match(pattern)] for pattern in patterns.split()]
        if not all(styles[style]):
            raise SystemExit(f"{folder} has no font {patterns.split()[styles[style].index([])]}")
    return styles
