def test_error_names_flag_instead_of_library_option(run, tmp_path):
    (path := tmp_path / "pairs.csv").write_text("a,label_order\nIt rains.,It is wet.\n")
    message = run("batch", path).stderr
    assert "--text-column" in message
    assert "'label_order'" in message
