from pathlib import Path

from tests.support.bundles import rows


def test_a_backup_moves_from_sqlite_to_postgresql_and_back(new_cluster, system_one, tmp_path):
    old = new_cluster(scaled_out=False)
    old.web(old.port)
    team = old.new_team()
    team.use_judge(system_one, mode="enforce", deadline_ms=20_000)
    team.consent()
    call = team.bash("echo é \0")
    team.agent.post(f"calls/{call['id']}/output", json={"output": "ok"})
    team.bash("rm -rf ~", can_ask=False)
    team.api.delete("consent")
    before = rows(team.api.get("calls/export.jsonl").text)
    place = {key: old.env[key] for key in ("JEVWEB_DATA_DIR", "JEVWEB_URL")}

    for scaled_out in (True, False):
        team.api.get("audit/checkpoint")
        assert old.run("backup", tmp_path / "backup.gz").returncode == 0
        old.stop()
        if not scaled_out:
            for file in Path(place["JEVWEB_DATA_DIR"]).glob("jevweb.sqlite3*"):
                file.unlink()
        new = new_cluster(scaled_out, REDIS_URL="", **place)
        restored = new.run("restore", tmp_path / "backup.gz")
        assert restored.returncode == 0, restored.stderr
        assert "in use" in new.run("restore", tmp_path / "backup.gz").stderr
        new.web(team.site.port)
        assert rows(team.api.get("calls/export.jsonl").text)[:2] == before
        assert team.bash("rm -rf /")["action"] == "ask"
        assert new.verifies(team)
        old = new
