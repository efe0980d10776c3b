"""The Slurm profile as Snakemake reads it, at made-up sites."""

import pytest
from snakemake.profiles import ProfileConfigFileParser

from sie.workflow import HOME


@pytest.fixture
def status_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))

    def at_site(age, accounting):
        lines = [f"AccountingStorageType   = {accounting}", f"MinJobAge               = {age} sec"]
        for tool in ("scontrol", "sacct") if age is not None else ():
            (tmp_path / tool).write_text("#!/bin/sh\n" + "".join(f"echo '{s}'\n" for s in lines))
            (tmp_path / tool).chmod(0o755)
        with (HOME / "profiles/slurm/config.yaml").open() as profile:
            return ProfileConfigFileParser().parse(profile)["slurm-status-command"]

    return at_site


@pytest.mark.parametrize("age", [2, 15, 60, 120, 180])
def test_squeue_is_not_asked_where_it_may_forget_a_job_between_two_checks(status_command, age):
    assert status_command(age, "accounting_storage/slurmdbd") == "sacct"


def test_slurm_s_defaults_need_no_accounting_database(status_command):
    assert status_command(300, "(null)") == "squeue"


@pytest.mark.parametrize(("age", "message"), [(60, "MinJobAge of at least"), (None, "scontrol")])
def test_a_run_that_could_wait_for_ever_does_not_start(status_command, age, message):
    with pytest.raises(SystemExit, match=message):
        status_command(age, "accounting_storage/none")
