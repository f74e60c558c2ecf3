import json
import re
import subprocess
import time

import pytest
from ocrd import Resolver, run_processor
from ocrd_utils import initLogging
from ocrd_validators import OcrdToolValidator
from workspaces import GT, assert_valid, cer, files_of, replace_in, report, rewritten, snapshot, texts, versions

from ocrd_eval.processors.normalize import NormalizeProcessor
from ocrd_eval.processors.preprocess import PreprocessProcessor
from ocrd_eval.processors.recognize import RecognizeProcessor
from ocrd_eval.tool import description
from ocrd_eval.workspace.mets import parse_mets, read_groups
from ocrd_eval.workspace.mets_file import MetsDocument, revision_of

RECOGNIZE = ["ocrd-eval-recognize", "-I", GT, "-O", "OCR", "-P", "model", "eng"]
NORMALIZE = ["ocrd-eval-normalize", "-I", GT, "-O", "NORM", "-P", "profile", "case"]
PAGES = ["PHYS_0001", "PHYS_0002", "PHYS_0003"]


@pytest.fixture
def perform(monkeypatch):
    """A processor with --overwrite in this process, which saves loading OCR-D core."""

    def perform(processor, folder, inputs, output, page_id=None, **parameters):
        workspace = Resolver().workspace_from_url(str(folder / "mets.xml"))
        groups = {"input_file_grp": inputs, "output_file_grp": output}
        run_processor(processor, workspace=workspace, page_id=page_id, parameter=parameters, **groups)

    initLogging()
    monkeypatch.setenv("OCRD_EXISTING_OUTPUT", "OVERWRITE")
    return perform


def unlist(folder, *file_ids):
    mets = MetsDocument(folder / "mets.xml", parse_mets(folder / "mets.xml"), revision_of(folder / "mets.xml"))
    mets.remove(file_ids)
    mets.save()


def test_the_tool_description_is_valid():
    assert OcrdToolValidator.validate(json.loads(json.dumps(description()))).is_valid


@pytest.mark.parametrize("executable", description()["tools"])
def test_each_processor_is_installed_and_describes_itself_as_core_would(executable, call):
    with_defaults = json.loads(json.dumps(description()))
    OcrdToolValidator.validate(with_defaults)
    assert json.loads(call(executable, "--dump-json").stdout) == with_defaults["tools"][executable]


def test_the_main_workflow(sample, call):
    before = snapshot(sample / GT)
    call(
        *("ocrd", "process", f"eval-recognize -I {GT} -O OCR -P model Fraktur -P textequiv_level glyph"),
        "eval-normalize -I OCR -O OCR-NORM -P profile ocrd-level2",
        f"eval-evaluate -I {GT},OCR-NORM -O EVAL -P profile ocrd-level2",
        cwd=sample,
    )
    assert_valid(sample)
    assert cer(sample / "EVAL" / "report.json") < 0.03
    assert list(files_of(sample, "EVAL")) == PAGES
    assert snapshot(sample / GT) == before
    assert "ocrd-eval-recognize v" in (sample / "mets.xml").read_text()
    assert 'value="onnx" type="runtime"' in files_of(sample, "OCR-NORM")["PHYS_0001"].read_text()
    compared = call(
        "ocrd-eval", "compare", GT, "OCR-NORM", "--mets", "mets.xml", "--profile=ocrd-level2", "--json=-", cwd=sample
    )
    plain, detailed = json.loads(compared.stdout), report(sample / "EVAL" / "report.json")
    for unit in ("characters", "words"):
        assert plain["systems"][0]["total"][unit] == detailed["systems"][0]["total"][unit]


def test_from_bare_images(small, perform):
    perform(PreprocessProcessor, small, "OCR-D-IMG", "PRE", binarize=True)
    perform(RecognizeProcessor, small, "PRE", "OCR", model="eng")
    assert_valid(small)
    assert texts(small, "OCR")["PHYS_0001"] == "The Lighthouse Ledger"


def test_the_accurate_mode_reads_as_it_does_in_run(small, out, perform, run):
    perform(RecognizeProcessor, small, GT, "OCR", "PHYS_0001", model="eng", accurate=True)
    unlist(small, f"{GT}_0002", f"{GT}_0003")
    run(small, accurate=True, lines_from=GT)
    ours, theirs = (files_of(folder, "OCR")["PHYS_0001"].read_text() for folder in (small, out))
    assert re.findall('conf="[^"]*"', ours) == re.findall('conf="[^"]*"', theirs) != []


def test_the_text_of_the_input_makes_no_difference(sample, perform):
    def outputs():
        return [re.sub(r"<LastChange>.*<", "", path.read_text()) for path in files_of(sample, "OCR").values()]

    perform(RecognizeProcessor, sample, GT, "OCR", model="eng")
    first = outputs()
    for path, text in zip(files_of(sample, GT).values(), ["SECRET", "", "x y z"], strict=True):
        path.write_text(re.sub(r"(?s)<Unicode>.*?</Unicode>", f"<Unicode>{text}</Unicode>", path.read_text()))
    perform(RecognizeProcessor, sample, GT, "OCR", model="eng")
    assert outputs() == first


def test_a_fallback_copy_has_no_text(sample, call):
    files_of(sample, "OCR-D-IMG")["PHYS_0002"].unlink()
    done = call(*RECOGNIZE, cwd=sample, env={"OCRD_MISSING_OUTPUT": "COPY", "OCRD_MAX_MISSING_OUTPUTS": "0.5"})
    assert "Page PHYS_0002 failed" in done.stderr
    content = files_of(sample, "OCR")["PHYS_0002"].read_text()
    assert "<TextLine" in content
    assert "Unicode" not in content


def test_overwrite_does_only_what_has_changed(sample, call, perform):
    profile = sample / "mine.toml"
    profile.write_text('extends = ["case"]\n')
    command = ["ocrd-eval-normalize", "-I", GT, "-O", "NORM", "-P", "profile", "mine.toml"]
    perform(NormalizeProcessor, sample, GT, "NORM", profile=str(profile))
    first = versions(sample, "NORM")
    assert "already" in call(*command, cwd=sample, ok=False).stderr
    replace_in(files_of(sample, GT)["PHYS_0002"], "Quiet", "Stormy")
    files_of(sample, "NORM")["PHYS_0003"].write_text("<PcGts")
    call(*command, "--overwrite", cwd=sample)
    assert rewritten(first, versions(sample, "NORM")) == ["PHYS_0002", "PHYS_0003"]
    assert texts(sample, "NORM")["PHYS_0002"].startswith("a stormy week")
    profile.write_text('extends = ["punctuation"]\n')
    perform(NormalizeProcessor, sample, GT, "NORM", profile=str(profile))
    assert texts(sample, "NORM")["PHYS_0001"].startswith("The Lighthouse")


def test_overwrite_keeps_edits_and_leaves_no_stale_page(sample, perform):
    perform(NormalizeProcessor, sample, GT, "NORM", profile="case")
    replace_in(files_of(sample, "NORM")["PHYS_0001"], "lighthouse", "beacon")
    unlist(sample, f"{GT}_0002")
    replace_in(sample / "mets.xml", 'TYPE="page" ID="PHYS_0003"', 'TYPE="removed" ID="PHYS_0003"')
    perform(NormalizeProcessor, sample, GT, "NORM")
    assert [path.name for path in (sample / "NORM").iterdir()] == ["NORM_0001.xml"]
    assert [file.id for file in read_groups(sample / "mets.xml").by_id.values() if file.group == "NORM"] == [
        "NORM_0001"
    ]
    assert "beacon" in texts(sample, "NORM")["PHYS_0001"]


def test_page_ranges_and_parallel_pages(sample, call):
    call(*NORMALIZE, "--page-id", "PHYS_0002..PHYS_0003", cwd=sample, env={"OCRD_MAX_PARALLEL_PAGES": "2"})
    assert list(texts(sample, "NORM")) == PAGES[1:]


def test_pages_that_one_side_lacks_are_listed(sample, call, perform):
    perform(NormalizeProcessor, sample, GT, "NORM", profile="case")
    unlist(sample, "NORM_0001", f"{GT}_0003")
    done = call("ocrd-eval-evaluate", "-I", f"{GT},NORM", "-O", "EVAL", "-P", "profile", "case", cwd=sample)
    assert "NORM has no file for PHYS_0001" in done.stderr
    [system] = report(sample / "EVAL" / "report.json")["systems"]
    assert (system["missing"], system["unpaired"]) == (["PHYS_0001"], ["PHYS_0003"])
    assert [page["characters"]["rate"] for page in system["pages"]] == [1, 0]
    strict = {"OCRD_MISSING_INPUT": "ABORT"}
    assert "PHYS_0003" in call("ocrd-eval-normalize", "-I", GT, "-O", "X", cwd=sample, env=strict, ok=False).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-I", GT, "-O", "OCR", "-P", "model", "klingon"], "klingon"),
        (["-I", GT, "-O", "../OCR", "-P", "model", "eng"], "cannot be the output group"),
        (["-I", "NONE", "-O", "OCR", "-P", "model", "eng"], "NONE"),
    ],
)
def test_bad_calls_get_a_message_and_change_nothing(sample, call, arguments, message):
    before = (sample / "mets.xml").read_bytes()
    assert message in call("ocrd-eval-recognize", *arguments, cwd=sample, ok=False).stderr
    assert (sample / "mets.xml").read_bytes() == before


def test_page_by_page_through_a_mets_server(sample, call):
    socket = sample / "socket"
    server = subprocess.Popen(["ocrd", "workspace", "-U", socket, "server", "start"], cwd=sample)
    try:
        while not socket.exists() and server.poll() is None:
            time.sleep(0.1)
        call(*RECOGNIZE, "-U", socket, cwd=sample, env={"OCRD_MAX_PARALLEL_PAGES": "2"})
        for page in PAGES[:2]:
            call("ocrd-eval-evaluate", "-I", f"{GT},OCR", "-O", "EVAL", "-g", page, "-U", socket, cwd=sample)
        assert not (sample / "EVAL" / "report.json").exists()
        done = call("ocrd-eval-report", "-I", "EVAL", "-O", "REPORT", "-U", socket, cwd=sample, ok=False)
        assert "Page PHYS_0003 failed" in done.stderr
        call("ocrd-eval-evaluate", "-I", f"{GT},OCR", "-O", "EVAL", "-U", socket, "--overwrite", cwd=sample)
        call("ocrd-eval-report", "-I", "EVAL", "-O", "REPORT", "-U", socket, "--overwrite", cwd=sample)
    finally:
        server.terminate()
        server.wait()
    assert report(sample / "REPORT" / "report.json") == report(sample / "EVAL" / "report.json")
    assert_valid(sample)


def test_in_process_the_workspace_shows_the_result_and_a_second_writer_loses_nothing(sample, call):
    initLogging()
    workspace = Resolver().workspace_from_url(str(sample / "mets.xml"))
    call(*NORMALIZE, cwd=sample)
    options = {"input_file_grp": GT, "output_file_grp": "MINE", "parameter": {"profile": "case"}}
    run_processor(NormalizeProcessor, workspace=workspace, **options)
    assert [file.pageId for file in workspace.mets.find_files(fileGrp="MINE")] == PAGES
    assert texts(sample, "MINE") == texts(sample, "NORM")
    assert (sample / "mets.xml").read_text().count("ocrd-eval-normalize v") == 2


def test_a_file_id_cannot_lead_out_of_the_workspace(sample, perform):
    replace_in(sample / "mets.xml", f'ID="{GT}_0001"', f'ID="../../{GT}_0001"')
    perform(NormalizeProcessor, sample, GT, "NORM")
    assert {path.parent for path in files_of(sample, "NORM").values()} == {sample / "NORM"}
    assert [path.name for path in sample.parent.iterdir()] == ["book"]


@pytest.mark.parametrize("name", ["OCR-D-IMG_0001.png", r"C:\Scans\OCR-D-IMG_0001.png"])
def test_editors_name_the_image_their_own_way(sample, perform, name):
    replace_in(files_of(sample, GT)["PHYS_0001"], "OCR-D-IMG/OCR-D-IMG_0001.png", name)
    perform(RecognizeProcessor, sample, GT, "OCR", "PHYS_0001", model="eng")
    [file] = read_groups(sample / "mets.xml").files("OCR").values()
    assert 'imageFilename="OCR-D-IMG/OCR-D-IMG_0001.png"' in file.path.read_text()
