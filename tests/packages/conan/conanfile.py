"""Stands in for Conan Center's eigen or nlohmann_json, as --name says, with Debian's headers."""

from pathlib import Path

from conan import ConanFile
from conan.tools.files import copy

HEADERS = {"eigen": ("/usr/include/eigen3", "Eigen/*"), "nlohmann_json": ("/usr/include", "nlohmann/*")}


class StandIn(ConanFile):
    package_type = "header-library"

    def package(self) -> None:
        folder, pattern = HEADERS[self.name]
        copy(self, pattern, folder, Path(self.package_folder, "include"))

    def package_info(self) -> None:
        if self.name == "eigen":
            self.cpp_info.set_property("cmake_file_name", "Eigen3")
            self.cpp_info.components["eigen3"].set_property("cmake_target_name", "Eigen3::Eigen")
