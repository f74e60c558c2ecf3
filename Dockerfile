ARG DOCKER_BASE_IMAGE=docker.io/ocrd/core:latest
FROM $DOCKER_BASE_IMAGE

ARG DOCKER_BASE_IMAGE
ARG VCS_REF
ARG VCS_URL
ARG BUILD_DATE
# [train,calamari] adds TensorFlow, for the few Calamari networks that ONNX Runtime does not cover.
ARG EXTRAS=[train]
# What pip is given for PyTorch. The build on PyPI would bring several GB of CUDA.
ARG TORCH="torch --index-url https://download.pytorch.org/whl/cpu"
ARG TESSERACT_MODELS="eng deu fra lat frk script-frak script-latn"

LABEL maintainer="The ocrd-eval maintainers" \
    org.label-schema.vcs-ref=$VCS_REF \
    org.label-schema.vcs-url=$VCS_URL \
    org.label-schema.build-date=$BUILD_DATE \
    org.opencontainers.image.vendor="The ocrd-eval maintainers" \
    org.opencontainers.image.title="ocrd-eval" \
    org.opencontainers.image.description="OCR-D processors that recognize, normalize and evaluate text" \
    org.opencontainers.image.source=$VCS_URL \
    org.opencontainers.image.documentation=$VCS_URL \
    org.opencontainers.image.revision=$VCS_REF \
    org.opencontainers.image.created=$BUILD_DATE \
    org.opencontainers.image.base.name=$DOCKER_BASE_IMAGE

ENV LANG=C.UTF-8 \
    PATH=/opt/ocrd-eval/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin \
    XDG_DATA_HOME=/usr/local/share \
    XDG_CONFIG_HOME=/usr/local/share/ocrd-resources \
    XDG_CACHE_HOME=/tmp/cache

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates git python3-venv libmagic1 libfribidi0 fontconfig tesseract-ocr tesseract-ocr-osd \
        $(printf 'tesseract-ocr-%s ' $TESSERACT_MODELS) \
    && rm -rf /var/lib/apt/lists/*

COPY . /build/ocrd-eval
RUN python3 -m venv /opt/ocrd-eval \
    && case "$EXTRAS" in *train*) pip install --no-cache-dir $TORCH ;; esac \
    && pip install --no-cache-dir "/build/ocrd-eval$EXTRAS" \
    && python /build/ocrd-eval/deploy/register_tools.py \
    && mkdir -p /data /usr/local/share/ocrd-resources \
    && chmod -R a+rwX /data /usr/local/share/ocrd-resources \
    && ln -s /usr/local/share/ocrd-resources /models \
    && rm -rf /build/ocrd-eval /tmp/*

WORKDIR /data
VOLUME /data
