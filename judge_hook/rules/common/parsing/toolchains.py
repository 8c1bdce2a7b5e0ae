"""How each language's own tool is made to parse a file without running any of it."""

import sys
from typing import NamedTuple

from judge_hook.rules.common.parsing.versions import Version


class Reading(NamedTuple):
    """One way to parse a file. The file is valid if any of its tool's readings takes it."""

    file_name: str  # under which the text is saved; it is also given as standard input
    arguments: str  # separated by spaces
    frame: str = "{}"  # the text is put in place of the braces


class Tool(NamedTuple):
    """A program that parses a language."""

    programs: tuple[str, ...]  # the first that is installed is used
    readings: tuple[Reading, ...]
    error: str  # finds `line` and `message` in what the program prints
    latest_syntax: Version  # the version that it must have if the project names none
    version_argument: str = "--version"
    version_program: str = ""  # beside the program, if that does not know the language's version


_NEWER_PYTHONS = tuple(f"python3.{minor}" for minor in range(20, sys.version_info.minor, -1))
# 8192 allows `await` at the top level.
_COMPILE = "compile(open('source.py',encoding='utf-8').read(),'source.py','exec',8192)"
_JAVAC = (
    "-J-Xmx200m -J-XX:TieredStopAtLevel=1 -J-Duser.language=en -encoding UTF-8 -proc:none -nowarn"
    " -XDshould-stop.ifError=PARSE -XDshould-stop.ifNoError=PARSE Source.java"
)
_TSC = "--listFilesOnly --noLib --noResolve --target esnext --jsx preserve --pretty false"
_TSC_ERROR = r"^source[.\w]*+\((?P<line>\d+),\d+\): error TS\d+: (?P<message>.*)"
_PHP = "-n -d display_errors=stderr -d log_errors=0 -d short_open_tag"

TOOLS = {
    "python": Tool(
        programs=_NEWER_PYTHONS,
        readings=(Reading("source.py", f"-I -S -c {_COMPILE}"),),
        error=r'File "source\.py", line (?P<line>\d+)\n(?:.*\n)*?\w+Error: (?P<message>.*)',
        latest_syntax=(3, 15),
    ),
    "bash": Tool(
        programs=("bash",),
        readings=(Reading("source.sh", "-O extglob -n source.sh"),),
        error=r"^source\.sh: line (?P<line>\d+): (?P<message>(?!warning).*)",
        latest_syntax=(4, 4),
    ),
    "javascript": Tool(
        programs=("node",),
        readings=(Reading("source.mjs", "--check source.mjs"), Reading("source.cjs", "--check source.cjs")),
        error=r"source\.[cm]js:(?P<line>\d+)\n(?:.*\n)*?SyntaxError: (?P<message>.*)",
        latest_syntax=(20,),
    ),
    "typescript": Tool(
        programs=("tsc",),
        readings=(Reading("source.ts", f"{_TSC} source.ts"), Reading("source.d.ts", f"{_TSC} source.d.ts")),
        error=_TSC_ERROR,
        latest_syntax=(5, 9),
    ),
    "tsx": Tool(
        programs=("tsc",),
        readings=(Reading("source.tsx", f"{_TSC} source.tsx"),),
        error=_TSC_ERROR,
        latest_syntax=(5, 9),
    ),
    "go": Tool(
        programs=("gofmt",),
        readings=(Reading("source.go", "-l source.go"),),
        error=r"^source\.go:(?P<line>\d+):\d+: (?P<message>.*)",
        latest_syntax=(1, 27),
        version_program="go",
        version_argument="version",
    ),
    "rust": Tool(
        programs=("rustfmt",),  # from standard input, so that it opens no module that the file names
        readings=(
            Reading("source.rs", "--color never --edition 2024"),
            Reading("source.rs", "--color never --edition 2021"),
            Reading("source.rs", "--color never --edition 2015"),
            Reading("source.rs", "--color never --edition 2021", "fn included() { {}\n}"),
        ),
        error=r"^error(?:\[\w+\])?: (?P<message>.*)\n\s*--> <stdin>:(?P<line>\d+)",
        latest_syntax=(1, 95),
        version_program="rustc",
    ),
    "java": Tool(
        programs=("javac",),
        readings=(Reading("Source.java", _JAVAC),),
        error=r"^Source\.java:(?P<line>\d+): error: (?P<message>(?!.*(?:preview|not supported)).*)",
        latest_syntax=(25,),
    ),
    "ruby": Tool(
        programs=("ruby",),
        readings=(Reading("source.rb", "--disable=gems -c source.rb"),),
        error=r"source\.rb:(?P<line>\d+): (?P<message>syntax error.*)",
        latest_syntax=(4, 0),
    ),
    "php": Tool(
        programs=("php",),
        readings=(
            Reading("source.php", f"{_PHP}=0 -l source.php"),
            Reading("source.php", f"{_PHP}=1 -l source.php"),
        ),
        error=r"Parse error: +(?P<message>.*) in source\.php on line (?P<line>\d+)",
        latest_syntax=(8, 5),
    ),
}
