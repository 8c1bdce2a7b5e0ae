"""Projects in Go and Rust, and those that Maven, Gradle or make builds."""

import re

from judge_hook.onboarding.projects.project import Commands, Project


def go_commands(project: Project) -> Commands | None:
    """Return the commands of a Go module or workspace that has tests."""
    if not project.ending_in("_test.go"):
        return None
    if project.has("go.mod"):
        return Commands("go test ./...", "go mod download")
    if project.has("go.work"):
        return Commands("go test $(go list -m -f '{{.Path}}/...')", "go mod download")
    return None


def cargo_commands(project: Project) -> Commands | None:
    """Return the commands of a Rust crate or workspace."""
    if not project.has("Cargo.toml"):
        return None
    is_workspace = "workspace" in project.toml("Cargo.toml")
    return Commands("cargo test --workspace" if is_workspace else "cargo test", "cargo fetch")


def jvm_commands(project: Project) -> Commands | None:
    """Return the test and setup commands of a Maven or Gradle project.

    The setup runs the tests too, because both tools download their test runners only when the tests run.
    """
    if project.has("pom.xml"):
        maven = "./mvnw" if project.has("mvnw") else "mvn"
        return Commands(f"{maven} test", f"{maven} --batch-mode test -Dmaven.test.failure.ignore=true")
    if project.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        gradle = "./gradlew" if project.has("gradlew") else "gradle"
        setup = f"{gradle} --no-daemon testClasses && ({gradle} --no-daemon --continue test || true)"
        return Commands(f"{gradle} --offline --no-daemon --continue test", setup)
    return None


def make_commands(project: Project) -> Commands | None:
    """Return the command of a makefile's usual target for tests."""
    makefile = project.text("GNUmakefile") or project.text("makefile") or project.text("Makefile")
    for target in ("test", "tests", "check"):
        if re.search(rf"(?m)^(?:[\w-]+ +)*{target}(?: +[\w-]+)* *::?(?![:=])", makefile):
            return Commands(f"make {target}")
    return None
