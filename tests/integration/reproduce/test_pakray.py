import json
import shutil

from xentail.config import JudgeConfig
from xentail.reproduce import pakray
from xentail.reproduce.corpora import get_corpus


def test_reproduce_prints_four_tables_deterministically(run, data_directory):
    arguments = (
        "reproduce",
        "pakray",
        "--data",
        data_directory,
        "--translator",
        "apertium",
        "--no-cache",
    )
    output = run(*arguments).stdout
    assert "RTE-3 in Italian (FBK, CC BY 3.0) stands in for EVALITA" in output
    assert run(*arguments).stdout == output
    report = json.loads(run(*arguments, "--json").stdout)
    assert [table["name"] for table in report["tables"]] == [
        f"Table {number}" for number in (1, 2, 3, 4)
    ]
    counts = report["tables"][2]["rows"]
    assert counts["lexical"]["total"] == {"ours": 30, "published": 400}
    assert counts["lexical"]["accuracy, %"]["published"] == 66
    assert min(counts[system]["correct"]["ours"] for system in ("lexical", "fused")) >= 27


def test_run_experiments_prefers_evalita_files(data_directory, tmp_path):
    (tmp_path / "EVALITA-2009").mkdir()
    for split in "dev", "test":
        shutil.copy(
            get_corpus("rte3-it").get_path(data_directory, split),
            tmp_path / "EVALITA-2009" / f"{split}.xml",
        )
    report = pakray.run_experiments(
        tmp_path, config=JudgeConfig(translator="apertium", cache=False)
    )
    assert report.substitutions[0] == "The pairs are EVALITA's, from dev.xml and test.xml."
