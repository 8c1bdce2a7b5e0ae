from pathlib import Path

import pytest

from support.repo import Repo
from support.sandbox import output_of, use_programs

PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
MAIN = 'fn main() {{ println!("{} {{}}", helper_crate::WORD); }}\n'
WRITES_THE_WORD = """fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(out + "/word.rs", r#"pub const WORD: &str = "helped";"#).unwrap();
    println!("cargo:rerun-if-changed=build.rs");
}"""


@pytest.mark.parametrize("stacks_layers", [True, False], ids=["overlay", "copy"])
def test_a_run_gets_the_compiled_dependencies_and_none_of_the_projects_code(
    repo, sandbox, monkeypatch, tmp_path, stacks_layers
):
    use_programs(["cargo", "cc"], monkeypatch)
    helper = Repo.create(tmp_path / "helper")
    library = 'include!(concat!(env!("OUT_DIR"), "/word.rs"));'
    helper.commit(
        {"Cargo.toml": PACKAGE.format("helper-crate"), "src/lib.rs": library, "build.rs": WRITES_THE_WORD}
    )
    manifest = (
        PACKAGE.format("app") + f'[dependencies]\nhelper-crate = {{ git = "{helper.path.as_uri()}" }}\n'
    )
    repo.write(
        {"Cargo.toml": manifest, ".gitignore": "target\n", "src/main.rs": MAIN.format("in-the-work-tree")}
    )
    assert repo.run("cargo", "build").returncode == 0
    repo.git("add", "-A")
    repo.commit({"src/main.rs": MAIN.format("committed")})
    built = {path: path.read_bytes() for path in Path(repo.path, "target").rglob("*.rlib")}

    script = """grep -rl in-the-work-tree target; cargo run
        for file in target/debug/deps/*.rlib; do echo spoilt > $file; done"""
    output = output_of(repo, script, stacks_layers=stacks_layers)
    assert output.split()[:2] == ["Compiling", "app"]
    assert output.endswith("committed helped\n")
    assert built
    assert all(path.read_bytes() == content for path, content in built.items())
