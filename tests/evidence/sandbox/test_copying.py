import pytest

from support.sandbox import output_of, use_programs


@pytest.mark.parametrize("stacks_layers", [True, False], ids=["overlay", "copy"])
def test_workspace_links_reach_the_judged_side_and_tools_get_empty_caches(
    repo, sandbox, monkeypatch, stacks_layers
):
    use_programs(["node"], monkeypatch)
    repo.land({".gitignore": "node_modules\n", "packages/own/index.js": "module.exports = 'committed'"})
    repo.write(
        {
            "packages/own/index.js": "module.exports = 'uncommitted'",
            "node_modules/outer/index.js": "module.exports = require('@scope/inner')",
            "node_modules/@scope/inner/index.js": "module.exports = 'installed'",
            "node_modules/.cache/babel/old.js": "uncommitted",
            "node_modules/.modules.yaml": "",
        }
    )
    (repo.path / "node_modules/@scope/own").symlink_to("../../packages/own")
    script = """node -p "require('@scope/own') + ' ' + require('outer')"
        grep -r uncommitted .
        mkdir node_modules/.vite-temp node_modules/.cache && echo writable"""
    assert output_of(repo, script, stacks_layers=stacks_layers).split() == [
        "committed",
        "installed",
        "writable",
    ]
    assert not (repo.path / "node_modules/.vite-temp").exists()
