#!/usr/bin/env bash
# Builds the image with buildah on a Debian base, which needs no Docker engine, and runs the main workflow in it
# as a user that the image does not know. Arguments go to `buildah bud`.
set -euo pipefail
cd "$(dirname "$0")/.."
export BUILDAH_ISOLATION=chroot STORAGE_DRIVER=vfs

work=$(mktemp -d)
trap 'buildah rm ocrd-eval-check >/dev/null 2>&1 || true; rm -rf "$work"' EXIT

if ! buildah inspect --type image localhost/bookworm >/dev/null 2>&1; then
    mmdebstrap --variant=apt bookworm "$work/base.tar"
    base=$(buildah from scratch)
    buildah add --quiet "$base" "$work/base.tar" /
    buildah commit --quiet --rm "$base" localhost/bookworm
fi
buildah bud --tag localhost/ocrd-eval --build-arg DOCKER_BASE_IMAGE=localhost/bookworm "$@" .

cp -r tests/assets/book "$work"
chmod -R a+rwX "$work"
buildah from --name ocrd-eval-check localhost/ocrd-eval
# Without an engine, the image's own volume would hide a mount at /data itself.
buildah run --user 12345:12345 --volume "$work/book:/data/book" ocrd-eval-check -- sh -exc '
    ocrd-eval run book/mets.xml --gt OCR-D-GT-PAGE --pdf -o out
    ocrd-eval train calamari book/OCR-D-GT-PAGE --start print -o trained
    cd book
    ocrd process \
        "eval-recognize -I OCR-D-GT-PAGE -O OCR -P model Fraktur" \
        "eval-normalize -I OCR -O OCR-NORM -P profile ocrd-level2" \
        "eval-evaluate -I OCR-D-GT-PAGE,OCR-NORM -O EVAL -P profile ocrd-level2" \
        "eval-export -I OCR -O FULLTEXT -P format alto"
    ocrd workspace validate
    test -s EVAL/report.html'
