"""Trains models/scripts.npz, which tells the script of a line: python recipes/scripts/train.py CLONES WORK

CLONES holds the corpora as OWNER+NAME. The words are those of the system's translations (Debian's iso-codes and
others). Fonts are unpacked into WORK, not installed. It takes about three minutes on one core.
"""

import gettext
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from torch import nn

from ocrd_eval.engines.scripts import HAN, HEIGHT, JAPANESE, LATIN, LAYERS, SCRIPTS, WEIGHTS, network_input
from ocrd_eval.engines.scripts import letter_counts as count_letters
from ocrd_eval.imaging.lines import cut_image
from ocrd_eval.imaging.load import load_gray

FONTS = """fonts-noto-core fonts-noto-cjk fonts-arphic-uming fonts-ipafont-mincho fonts-nanum fonts-freefont-ttf culmus
fonts-hosny-amiri fonts-sil-scheherazade fonts-cmu fonts-oldstandard fonts-ebgaramond fonts-urw-base35 fonts-blankenburg
fonts-gotico-antiqua fonts-gfs-porson fonts-gfs-didot fonts-sahadeva fonts-nakula fonts-tlwg-kinnari-ttf"""
SCANS = {  # pairs of line image and text
    "jbaiter+archiscribe-corpus": 300,
    "AjaxMultiCommentary+GT-commentaries-OCR": 900,
    "e-ditiones+OCR17/Training_data": 200,
}
LINES = {"Latn": 1500, "Cyrl": 1500, "Grek": 900, "Arab": 600, "Hebr": 600, "Hans": 500, "Jpan": 400, "Deva": 400}
FEWEST_LINES, STEPS, BATCH, WIDTH = 250, 2600, 48, 6 * HEIGHT
chance = Random(0)


def fonts(work):
    """Each file with the characters that it has."""
    for package in FONTS.split():
        if not (work / package).exists():
            subprocess.run(["apt-get", "download", package], cwd=work, check=True)
            subprocess.run(["dpkg", "-x", *work.glob(f"{package}_*.deb"), work / package], check=True)
    paths = sorted(path for path in work.rglob("*.[ot]t[fc]") if path.is_file())
    return {path: set(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ())) for path in paths}


def vocabulary():
    words = {script: set() for script in SCRIPTS}
    for name in ("iso_3166-1", "coreutils", "gtk30", "gtk20", "glib20"):
        for path in sorted(Path("/usr/share/locale").glob(f"*/LC_MESSAGES/{name}.mo")):
            with suppress(ValueError, LookupError), path.open("rb") as file:
                for text in list(gettext.GNUTranslations(file)._catalog.values())[1:200]:
                    if len(counts := +count_letters(text)) == 1 and None not in counts:
                        words[next(iter(counts))].update(word for word in text.split() if "%" not in word)
    for script in SCRIPTS:  # made-up words, where nothing is translated
        if len(words[script]) < 100:
            letters = [chr(code) for code in range(0x370, 0x1800) if count_letters(chr(code))[script]][:45]
            words[script].update("".join(chance.choices(letters, k=chance.randint(2, 7))) for _ in range(500))
    return {script: sorted(found) for script, found in words.items()}


@cache
def face(path):
    return ImageFont.truetype(path, 36)


def rendered(script, words, faces):
    path, characters = chance.choice(faces)
    usable = [word for word in chance.choices(words, k=12) if characters.issuperset(word)]
    text = ("" if script in (HAN, JAPANESE) else " ").join(usable)[: 14 if script in (HAN, JAPANESE) else 32]
    text = text.upper() if chance.random() < 0.08 and script.code != "Geor" else text
    image = Image.new("L", (700, 80), 255)
    ImageDraw.Draw(image).text((10, 52), text, 0, face(path), anchor="ls")
    pixels = cv2.GaussianBlur(np.asarray(image, np.float32), (0, 0), chance.uniform(0.5, 1.3))
    grain = cv2.resize(np.random.normal(0, chance.uniform(3, 30), (40, 350)).astype(np.float32), (700, 80))
    pixels = (pixels + grain * (pixels < 245) - chance.uniform(120, 205)) * chance.uniform(1, 6) + 128
    return pixels.clip(0, 255).astype(np.uint8)


def images(clones, work):
    available = fonts(work)
    for script, words in vocabulary().items():
        sample = chance.choices(words, k=100)
        faces = [(path, own) for path, own in available.items() if sum(map(own.issuperset, sample)) > 40]
        if script is LATIN:  # most of Noto's fonts repeat the same Latin letters
            faces = [(path, own) for path, own in faces if "Noto" not in path.name or "-" in path.name[:10]]
        print(script.code, len(words), "words", len(faces), "fonts", flush=True)
        yield from ((rendered(script, words, faces), script) for _ in range(LINES.get(script.code, FEWEST_LINES)))
    for folder, count in SCANS.items():
        for path in chance.sample(sorted((clones / folder).rglob("*.png")), count):
            for truth in filter(Path.exists, (path.with_suffix(".gt.txt"), path.with_suffix(".txt"))):
                if len(counts := +count_letters(truth.read_text())) == 1 and None not in counts:
                    yield load_gray(path), next(iter(counts))


def crop(line):
    width = round(WIDTH * chance.uniform(0.75, 1.3))
    line = np.tile(line, (1, -(-width // line.shape[1])))
    left, zoom, slant = chance.randint(0, line.shape[1] - width), chance.uniform(0.72, 1.15), chance.gauss(0, 0.06)
    shift = (1 - zoom) * HEIGHT * chance.random()
    warp = np.array([[WIDTH / width, slant, -left * WIDTH / width], [0, zoom, shift]])
    return cv2.warpAffine(line, warp, (WIDTH, HEIGHT)) * np.float32(chance.uniform(0.8, 1.1) / 255)


def train(samples):
    blocks, channels = [], 1
    for filters, size, stride in LAYERS:
        blocks += [nn.Conv2d(channels, filters, size, stride, (stride - 1, 1)), nn.BatchNorm2d(filters), nn.ReLU()]
        channels = filters
    network = nn.Sequential(*blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, len(SCRIPTS)))
    network = network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.008, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        lines, labels = zip(*chance.choices(samples, k=BATCH), strict=True)
        scores = network(torch.from_numpy(np.stack(list(map(crop, lines))))[:, None])
        loss = nn.functional.cross_entropy(scores, torch.tensor(labels), label_smoothing=0.02)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if step % 200 == 199:
            print(step + 1, round(loss.item(), 2), flush=True)
    network.eval()
    fused = [nn.utils.fuse_conv_bn_eval(*blocks[first : first + 2]) for first in range(0, len(blocks), 3)]
    return [part.detach().half().numpy() for layer in (*fused, network[-1]) for part in (layer.weight, layer.bias)]


def main(clones, work):
    torch.manual_seed(0)
    np.random.seed(0)
    work.mkdir(parents=True, exist_ok=True)
    kept = work / "lines.pickle"
    if not kept.exists():
        cuts = ((cut_image(image).image, script) for image, script in images(clones, work))
        kept.write_bytes(pickle.dumps([(network_input(cut), SCRIPTS.index(s)) for cut, s in cuts if cut.size]))
    np.savez_compressed(WEIGHTS, *train(pickle.loads(kept.read_bytes())))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
