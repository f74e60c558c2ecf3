import json
from pathlib import Path

from setuptools import find_packages, setup

HERE = Path(__file__).parent
TOOL = json.loads((HERE / "ocrd_eval" / "ocrd-tool.json").read_text(encoding="utf-8"))

setup(
    name="ocrd-eval",
    version=TOOL["version"],
    description="OCR-D processors that recognize, normalize and evaluate text",
    long_description=(HERE / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["ocrd_eval*"]),
    package_data={
        "": ["*.json", "*.toml", "*.tsv", "*.html", "*.css", "*.js", "py.typed"],
        "ocrd_eval": ["models/*", "models/*/*"],
        "ocrd_eval.normalization": ["profiles/*"],
        "ocrd_eval.review": ["static/*"],
        "ocrd_eval.report": ["templates/*"],
    },
    install_requires=[
        "click>=8.1.3",
        "filelock",
        "flask>=3.1",
        "fonttools",
        "h5py",
        "jinja2",
        "lightgbm>=4.4",
        "lxml>=6.1.3",  # older ones load external parameter entities
        "markdown-it-py>=3",
        "msgspec>=0.21",  # whose errors are ValueErrors
        "numpy",
        "ocrd>=3.13,<3.14",  # the processors use its private members
        "onnx",
        "onnxruntime>=1.19",
        "opencv-python-headless",
        "pikepdf>=9",
        "pillow>=11.3",
        "pugixml>=0.8",
        "pypdfium2>=5",
        "python-bidi",
        "rapidfuzz>=3.9",
        "regex>=2024.7.24",
        "requests",
        "scipy",
        "shapely>=2.0.6",
        "tesserocr>=2.8",
        "tomli",
        "tqdm",
        "waitress>=3.0.1",
    ],
    extras_require={
        "calamari": [
            "calamari-ocr==2.3.1",
            "numpy<2",
            "onnx<1.19",
            "opencv-python-headless<4.12",
            "tensorflow>=2.15,<2.16",
        ],
        "train": ["torch>=2.4"],
        "fuzz": ["atheris"],
        "dev": [
            "apted",
            "hocr-tools",
            "hypothesis",
            "import-linter",
            "pandas",
            "mypy",
            "playwright",
            "pycocotools",
            "pytest",
            "pytest-xdist",
            "ruff",
            "types-regex",
            "types-requests",
            "types-tqdm",
            "types-waitress",
        ],
    },
    entry_points={
        "console_scripts": [
            "ocrd-eval=ocrd_eval.cli:main",
            *(f"{name}=ocrd_eval.processors.launch:{name.removeprefix('ocrd-eval-')}" for name in TOOL["tools"]),
        ]
    },
)
