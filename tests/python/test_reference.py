"""Takes comments out of a copy of the headers, and checks that the script of the reference misses exactly those."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class ReferenceTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.headers = self.root / "include/limpid"
        shutil.copytree(ROOT / "include", self.root / "include", ignore=shutil.ignore_patterns("detail"))
        shutil.copytree(ROOT / "docs/reference", self.root / "docs/reference")
        shutil.copy(ROOT / "docs/reference.md", self.root / "docs")

    def complaints(self):
        run = subprocess.run([sys.executable, self.root / "docs/reference/make.py"], capture_output=True, text=True)
        self.assertEqual(run.returncode, 1)
        return run.stderr

    def remove_comment(self, header, code):
        """Removes the comment above and the comment behind the first line that begins with `code`."""
        path = self.headers / header
        marks = r"(?: *(?:template|LIMPID_ENTRY).*\n)*"
        pattern = rf"^(?: *///.*\n)*({marks} *{re.escape(code)}.*?)(?: *///<.*)?$"
        path.write_text(re.sub(pattern, r"\1", path.read_text(), count=1, flags=re.MULTILINE))

    def test_each_kind_of_name_needs_a_comment(self):
        places = {
            "limpid::ale": ("global/ale.hpp", "[[nodiscard]] AleCurve ale("),
            "limpid::plot::roc": ("report/plot/performance.hpp", "[[nodiscard]] std::string roc("),
            "limpid::Grid": ("global/grid.hpp", "struct Grid"),
            "limpid::OutputPerformance::Lift": ("validation/performance.hpp", "struct Lift"),
            "limpid::Random::normal": ("core/random.hpp", "double normal("),
            "limpid::CsvWriter::CsvWriter": ("report/csv_writer.hpp", "explicit CsvWriter("),
            "limpid::AleOptions::weights": ("global/ale.hpp", "Values weights"),
            "limpid::ImportanceOptions::conditional_bins": ("global/importance.hpp", "Index conditional_bins"),
            "limpid::Attribution": ("shap/attribution.hpp", "enum class Attribution"),
            "limpid::Scale::logit": ("core/about.hpp", "logit,"),
            "limpid::Model": ("core/model.hpp", "concept Model"),
            "limpid::Row": ("core/types.hpp", "using Row"),
            "limpid::metrics::mae": ("global/metrics.hpp", "inline constexpr BuiltinMetric mae"),
            "LIMPID_VERSION": ("version.hpp", "#define LIMPID_VERSION "),
        }
        for header, code in places.values():
            self.remove_comment(header, code)
        found = re.findall(r"^include/limpid/(\S+):\d+: (.+) has no comment$", self.complaints(), re.MULTILINE)
        self.assertCountEqual(found, [(header, name) for name, (header, _) in places.items()])

    def test_a_comment_about_a_parameter_that_is_gone_fails(self):
        path = self.headers / "global/ale.hpp"
        path.write_text(path.read_text().replace("@param feature", "@param column"))
        self.assertIn("'column'", self.complaints())

    def test_a_new_header_needs_a_subject(self):
        (self.headers / "global/new.hpp").touch()
        self.assertIn("global/new.hpp must stand in exactly one row", self.complaints())
