PYTHON ?= python3
VENV ?= .venv
TARGETS = $(basename $(notdir $(wildcard tests/fuzz/targets/*.py)))
SECONDS = 600
# What pip is given for PyTorch. Add --index-url https://download.pytorch.org/whl/cpu to leave out CUDA.
TORCH ?= torch==2.13.0
export PATH := $(abspath $(VENV))/bin:$(PATH)

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
MODELS := eng deu fra lat frk script-frak script-latn osd
PACKAGES := git python3-venv libmagic1 libfribidi0 fontconfig tesseract-ocr $(addprefix tesseract-ocr-,$(MODELS))
TEST_PACKAGES := chromium libatomic1 time poppler-utils qpdf fonts-dejavu-core fonts-noto-core fonts-noto-cjk \
	$(addprefix tesseract-ocr-,rus hin ara heb chi-sim)
IMAGE_ARGUMENTS := --build-arg VCS_REF=$$(git rev-parse --short HEAD) --build-arg BUILD_DATE=$$(date -u +%FT%TZ) \
	--build-arg VCS_URL=$$(sed -n 's/.*"git_url": "\(.*\)",/\1/p' ocrd-tool.json)

# Installs the Debian packages that are missing.
apt = missing=$$(for name in $(1); do dpkg -s $$name 2>/dev/null | grep -q 'ok installed' || echo $$name; done); \
	test -z "$$missing" || { $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $$missing; }

.PHONY: help install install-train demo test lint test-floors test-kills test-calamari test-peers test-network test-image fuzz print-model layout-model docker benchmarks

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / {printf "%-14s %s\n", $$1, $$2}' Makefile

install: $(VENV)/installed ## Install Tesseract's models, and the package into .venv

$(VENV)/installed: setup.py ocrd_eval/ocrd-tool.json
	@$(call apt,$(PACKAGES))
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable '.[dev]'
	touch $@

$(VENV)/installed-train: $(VENV)/installed
	$(VENV)/bin/pip install --quiet $(TORCH)
	touch $@

install-train: $(VENV)/installed-train ## Add PyTorch, which training needs

demo: install ## Recognize and score the sample book, as one command and as OCR-D workflow
	rm -rf demo && mkdir demo && cp -r tests/assets/book demo/book
	cd demo/book && ocrd process \
		"eval-recognize -I OCR-D-GT-PAGE -O OCR" \
		"eval-normalize -I OCR -O OCR-NORM -P profile ocrd-level2" \
		"eval-evaluate -I OCR-D-GT-PAGE,OCR-NORM -O EVAL -P profile ocrd-level2"
	$(VENV)/bin/ocrd-eval run tests/assets/book/mets.xml --gt OCR-D-GT-PAGE --pdf -o demo/out

test: install-train ## Run the tests
	@$(call apt,$(TEST_PACKAGES))
	$(VENV)/bin/pytest --numprocesses auto --dist loadfile

lint: install-train ## Check style, types and the order of imports
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache

test-floors: install ## Run the tests with the oldest version of each dependency that setup.py allows
	@$(call apt,$(TEST_PACKAGES))
	sed -n '/install_requires/,/],/s/^ *"\([^>]*\)>=\([0-9.]*\).*/\1==\2/p' setup.py > $(VENV)/floors.txt
	$(PYTHON) -m venv $(VENV)/floors
	$(VENV)/floors/bin/pip install --quiet $(TORCH) --requirement $(VENV)/floors.txt --editable '.[dev]'
	$(VENV)/floors/bin/pytest --numprocesses auto --dist loadfile

test-kills: install ## Kill `run` and a processor at 100 random moments in all
	KILLS=50 $(VENV)/bin/pytest tests/workspace/test_faults.py -k random_kills

test-calamari: install ## Test against stock Calamari, in an environment of its own; needs Python 3.10 or 3.11
	$(PYTHON) -m venv $(VENV)/calamari
	$(VENV)/calamari/bin/pip install --quiet --editable '.[calamari,dev]'
	$(VENV)/calamari/bin/pytest tests/calamari
	PATH="$$PATH:$(abspath $(VENV))/calamari/bin" $(VENV)/bin/pytest tests/calamari/test_training.py -k calamari_predict

test-peers: install ## Chain our processors with ocrd_tesserocr and dinglehopper
	PATH="$$PATH:$$(cd benchmarks && python -c 'import harness; print(harness.peer(""))')" \
		$(VENV)/bin/pytest tests/workspace/test_peers.py

test-network: install ## Run the workflow on ocrd_network, on BOOKS or the sample; needs micromamba or mongod
	@$(call apt,rabbitmq-server)
	command -v mongod || test -d $(VENV)/mongodb || micromamba create -qy -p $(abspath $(VENV))/mongodb -c conda-forge mongodb
	PATH="$$PATH:$(abspath $(VENV))/mongodb/bin" $(VENV)/bin/python deploy/check_network.py $(BOOKS)

test-image: ## Build the image with buildah on a Debian base, and run the workflow in it
	@$(call apt,buildah mmdebstrap)
	deploy/check_image.sh $(IMAGE_ARGUMENTS) $(BUILD_FLAGS)

fuzz: install ## Fuzz the readers of models, profiles and tables: each of TARGETS for SECONDS of CPU time
	$(VENV)/bin/pip install --quiet --editable '.[fuzz]'
	for target in $(TARGETS); do \
		PYTHONPATH=tests $(VENV)/bin/python -m fuzz.run $$target --seconds $(SECONDS) || failed=1; done; test -z "$$failed"

print-model: install-train ## Train the model print from the repositories in CLONES; the same command resumes
	$(VENV)/bin/pip install --quiet wordfreq
	$(VENV)/bin/python recipes/print/build.py $(or $(CLONES),../corpora) build/print

layout-model: install-train ## Train the layout model from the repositories in CLONES; the same command resumes
	@$(call apt,$(addprefix fonts-,dejavu-core noto-core noto-cjk liberation urw-base35 ebgaramond oldstandard blankenburg cmu))
	$(VENV)/bin/python recipes/layout/build.py $(or $(CLONES),../corpora) \
		"$$(cd benchmarks && python -c 'import harness; print(harness.books()[0].parent)')" build/layout
	cp build/layout/layout.onnx ocrd_eval/models/

docker: ## Build the image with Docker
	docker build --tag ocrd-eval $(IMAGE_ARGUMENTS) $(BUILD_FLAGS) .

benchmarks: install-train ## Measure against the peers, and rewrite docs/figures.md
	@$(call apt,$(TEST_PACKAGES) wpolish)
	$(VENV)/bin/python benchmarks/run.py $(TOPICS)
