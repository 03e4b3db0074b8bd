# Stands in for the registry's port with Debian's files.
file(COPY /usr/include/nlohmann DESTINATION "${CURRENT_PACKAGES_DIR}/include")
file(COPY /usr/share/cmake/nlohmann_json DESTINATION "${CURRENT_PACKAGES_DIR}/share/cmake")
vcpkg_install_copyright(FILE_LIST /usr/share/doc/nlohmann-json3-dev/copyright)
