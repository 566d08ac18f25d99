import subprocess
import sys


def run(file):
    return subprocess.run([sys.executable, "count_words.py", str(file)], capture_output=True, text=True, timeout=2)


def count(folder, text):
    (folder / "text.txt").write_text(text)
    return run(folder / "text.txt").stdout


def test_one_line(tmp_path):
    assert count(tmp_path, "to be or not") == "4\n"


def test_spaces_and_lines(tmp_path):
    assert count(tmp_path, "to  be\n\nor not\n") == "4\n"


def test_no_file():
    done = run("absent.txt")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.strip() and "Traceback" not in done.stderr


def test_a_long_file(tmp_path):
    assert count(tmp_path, " one\ttwo three\n" * 500) == "1500\n"
