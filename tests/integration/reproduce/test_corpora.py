def test_reproduce_lists_every_missing_corpus(run, tmp_path):
    message = run("reproduce", "castillo", "--data", tmp_path).stderr
    assert message.count("tac.nist.gov") == 2
    assert f"xentail reproduce download rte3-fr --data {tmp_path}" in message
    assert "download rte3-it" in run("reproduce", "pakray", "--data", tmp_path).stderr
