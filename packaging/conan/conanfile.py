"""The Conan 2 recipe. It packages the headers of the checkout that it lies in."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy


class Limpid(ConanFile):
    name = "limpid"
    description = "A header-only C++20 library that explains any model's predictions"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"
    requires = "eigen/[>=3.4 <6]", "nlohmann_json/[>=3.11 <4]"
    implements = ("auto_header_only",)
    no_copy_source = True

    @property
    def _checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        header = (self._checkout / "include/limpid/version.hpp").read_text(encoding="utf-8")
        self.version = ".".join(re.findall(r"#define LIMPID_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)", header))

    def export_sources(self) -> None:
        copy(self, "LICENSE", self._checkout, Path(self.export_sources_folder, "licenses"))
        copy(self, "*.hpp", self._checkout / "include", Path(self.export_sources_folder, "include"))
        for exporter in ("export_sklearn.py", "limpid_export/*.py"):
            copy(self, exporter, self._checkout / "examples", Path(self.export_sources_folder, "share/limpid"))

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def package(self) -> None:
        copy(self, "*", self.export_sources_folder, self.package_folder)

    def package_info(self) -> None:
        methods = self.cpp_info.components["methods"]
        methods.set_property("cmake_target_name", "limpid::limpid")
        methods.set_property("pkg_config_name", "limpid")
        methods.requires = ["eigen::eigen"]
        if self.settings.os in ("Linux", "FreeBSD"):
            methods.system_libs = ["pthread"]

        io = self.cpp_info.components["io"]
        io.requires = ["methods", "nlohmann_json::nlohmann_json"]

        # The package as a whole is its widest component, and so does not take the name limpid::limpid.
        for whole in (io, self.cpp_info):
            whole.set_property("cmake_target_name", "limpid::io")
            whole.set_property("pkg_config_name", "limpid-io")
        for part in (methods, io, self.cpp_info):
            part.bindirs = []
            part.libdirs = []
